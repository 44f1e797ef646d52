"""The winning strategy for the ideal game, in which any piece that the tower can spare comes out.

All that matters there is how many layers are full, how many have a middle and one side, and how many pieces lie on the
unfinished top. See Uri Zwick, "Jenga", SODA 2002, whose rules are those of `strict_top` with no die.
"""

import functools
import random
from collections.abc import Sequence

from sim3d.tower import Move, Pull, Slot, Tap, TowerView

Position = tuple[int, int, int]  # full layers that may be taken from, layers of a middle and a side, pieces on top


def after(position: Position, full: int, pairs: int, strict: bool) -> Position:
    """A piece has gone on top, which in time frees the layer beneath it."""
    top = (position[2] + 1) % 3
    return position[0] + full + (top == (0 if strict else 1)), position[1] + pairs, top


@functools.cache
def wins(position: Position, strict: bool) -> bool:
    """For the player to move, who takes a full layer's middle, a full layer's side, or a pair's side."""
    ways = [(-1, 0), (-1, 1)] * (position[0] > 0) + [(0, -1)] * (position[1] > 0)
    return any(not wins(after(position, *way, strict), strict) for way in ways)


def leaves_a_loss(view: TowerView, slot: Slot) -> bool:
    strict, top = bool(view.setup.options.get("strict_top")), view.layers[-1].count("#") % 3
    free = view.layers[: -2 if strict and top else -1]
    now = free.count("###"), free.count("##.") + free.count(".##"), top
    way = (-1, slot.place != "b") if view.layers[slot.layer - 1] == "###" else (0, -1)
    return not wins(after(now, *way, strict), strict)


def choose(view: TowerView, moves: Sequence[Move], rng: random.Random) -> Move:
    pulls = [move for move in moves if isinstance(move, Pull)]
    if not pulls:  # in the wasabi tower, a piece is waiting to be stacked
        return moves[0]
    pulls.sort(key=lambda pull: (pull.way != "sideways", -view.margin_mm(pull)))
    pulls = [pull for pull in pulls if view.margin_mm(pull) > 0] or pulls
    winning = [pull for pull in pulls if leaves_a_loss(view, pull.slot)]
    view.note("wins the ideal game" if winning else "the ideal game is lost")
    for pull in winning or pulls:
        felt = view.felt(pull.slot)
        if felt and felt.slip_mm >= 1:  # one that slides less has something resting on it
            return pull
        if not felt and Tap(pull.slot) in moves:
            return Tap(pull.slot)
    best = (winning or pulls)[0]
    return Pull(best.slot, best.way, best.to, speed_mm_s=300)
