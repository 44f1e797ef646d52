"""Middles first. A layer without its middle stays wide, but has nothing more to give."""

import random
from collections.abc import Sequence

from sim3d.tower import Move, Pull, Tap, TowerView


def choose(view: TowerView, moves: Sequence[Move], rng: random.Random, taps: int = 6) -> Move:
    """So many taps go to the pieces that it prefers, and the rest to the others."""
    pulls = [move for move in moves if isinstance(move, Pull) and move.way != "back"]
    if not pulls:  # in the wasabi tower, a piece is waiting to be stacked
        return moves[0]
    slots = [pull.slot for pull in pulls if pull.way == "forward" and pull.to == pulls[0].to]
    free = {tap.place for tap in view.taps if tap.slip_mm >= 1}  # less, and something is resting on it
    for slot in (slot for slot in slots if free and str(slot) in free):
        if view.margin_mm(pull := best(view, [pull for pull in pulls if pull.slot == slot], rng)) > 3:
            view.note(f"{slot} is loose, and leaves {view.margin_mm(pull):.1f} mm")
            return pull
    rng.shuffle(slots)
    slots.sort(key=lambda slot: (slot.place == "b") != (len(view.taps) < taps))
    for slot in slots if isinstance(moves[0], Tap) else ():
        if view.margin_mm(slot) > 3 and not view.felt(slot):
            return Tap(slot)
    view.note("nothing felt loose")
    pull = best(view, pulls, rng)
    return Pull(pull.slot, pull.way, pull.to, speed_mm_s=300)


def best(view: TowerView, pulls: list[Pull], rng: random.Random) -> Pull:
    """Safe before all; then sideways, which twists nothing; then with room to spare."""
    rng.shuffle(pulls)
    return max(pulls, key=lambda pull: (min(mm := view.margin_mm(pull), 3), pull.way == "sideways", mm >= 6))
