"""Counterbalance. Take what leaves the widest margin, and set it down where its weight pulls against the lean."""

import random
from collections.abc import Sequence
from dataclasses import replace

from sim3d.tower import Move, Pull, Tap, TowerView


def choose(view: TowerView, moves: Sequence[Move], rng: random.Random, shift: float = 2) -> Move:
    pulls = [move for move in moves if isinstance(move, Pull)]
    if not pulls:  # in the wasabi tower, a piece is waiting to be stacked
        return moves[0]
    pulls.sort(key=lambda pull: (-round(view.margin_mm(pull), 1), pull.way != "sideways"))
    pulls = [pull for pull in pulls if view.margin_mm(pull) > 3] or pulls[:1]
    best = replace(pulls[0], speed_mm_s=300)
    for pull in pulls:
        felt = view.felt(pull.slot)
        if felt and felt.slip_mm >= 1:  # one that slides less has something resting on it
            best = pull
            break
        if not felt and Tap(pull.slot) in moves:
            return Tap(pull.slot)
    best = max((replace(best, shift_mm=mm) for mm in (0, -shift, shift)), key=lambda pull: min(view.margins_mm(pull)))
    view.note(f"leaves a margin of {min(view.margins_mm(best)):.1f} mm")
    return best
