"""Sides first. A layer then gives two pieces, and is left standing on its narrow middle."""

import random
from collections.abc import Sequence

from sim3d.tower import Move, Pull, Tap, TowerView


def choose(view: TowerView, moves: Sequence[Move], rng: random.Random, taps: int = 8) -> Move:
    pulls = [move for move in moves if isinstance(move, Pull) and move.way in ("forward", "sideways")]
    if not pulls:  # in the wasabi tower, a piece is waiting to be stacked
        return moves[0]
    rng.shuffle(pulls)
    pulls = [pull for pull in pulls if view.margin_mm(pull) > 3] or [max(pulls, key=view.margin_mm)]
    pulls.sort(key=lambda pull: (pull.slot.place == "b", pull.way != "sideways"))
    for pull in pulls:
        felt = view.felt(pull.slot)
        if felt and felt.slip_mm >= 1:  # one that slides less has something resting on it
            view.note(f"{pull.slot} is loose, and leaves {view.margin_mm(pull):.1f} mm")
            return pull
        if not felt and len(view.taps) < taps and Tap(pull.slot) in moves:
            return Tap(pull.slot)
    view.note("nothing felt loose")
    return Pull(pulls[0].slot, pulls[0].way, pulls[0].to, speed_mm_s=300)
