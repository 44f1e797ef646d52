"""Sides first. A layer then gives two pieces, and is left standing on its narrow middle."""

import random
from collections.abc import Sequence

from sim3d.tower import Move, Pull, Tap, TowerView


def choose(view: TowerView, moves: Sequence[Move], rng: random.Random, taps: int = 6) -> Move:
    """So many taps go to the pieces that it prefers, and the rest to the others."""
    pulls = [move for move in moves if isinstance(move, Pull) and move.way in ("forward", "sideways")]
    if not pulls:  # in the wasabi tower, a piece is waiting to be stacked
        return moves[0]
    rng.shuffle(pulls)
    pulls = [pull for pull in pulls if view.margin_mm(pull) > 3] or [max(pulls, key=view.margin_mm)]
    pulls.sort(key=lambda pull: (pull.way != "sideways", view.margin_mm(pull) < 6))
    slots = sorted({pull.slot for pull in pulls})
    rng.shuffle(slots)
    wanted = [slot for slot in slots if slot.place != "b"]
    others = [slot for slot in slots if slot not in wanted]
    for pull in pulls:
        if (felt := view.felt(pull.slot)) and felt.slip_mm >= 1:  # less, and something is resting on it
            view.note(f"{pull.slot} is loose, and leaves {view.margin_mm(pull):.1f} mm")
            return pull
    for slot in wanted + others if len(view.taps) < taps else others + wanted:
        if not view.felt(slot) and Tap(slot) in moves:
            return Tap(slot)
    view.note("nothing felt loose")
    return Pull(pulls[0].slot, pulls[0].way, pulls[0].to, speed_mm_s=300)
