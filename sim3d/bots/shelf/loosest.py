"""Loosest first. Feel as many pieces as is allowed, and take the one that slid furthest, wherever it lies."""

import random
from collections.abc import Sequence

from sim3d.tower import Move, Pull, Tap, TowerView


def choose(view: TowerView, moves: Sequence[Move], rng: random.Random, taps: int = 12, speed: float = 150) -> Move:
    pulls = [move for move in moves if isinstance(move, Pull)]
    if not pulls:  # in the wasabi tower, a piece is waiting to be stacked
        return moves[0]
    pulls = [pull for pull in pulls if view.margin_mm(pull) > 3] or [max(pulls, key=view.margin_mm)]
    untapped = [Tap(pull.slot) for pull in pulls if not view.felt(pull.slot) and Tap(pull.slot) in moves]
    if untapped and len(view.taps) < taps:
        return rng.choice(untapped)
    slips = {tap.place: tap.slip_mm for tap in view.taps}
    best = max(pulls, key=lambda pull: (slips.get(str(pull.slot), 0.1), pull.way == "sideways"))
    view.note(f"the loosest of {len(slips)} tapped")
    return Pull(best.slot, best.way, best.to, speed_mm_s=speed)
