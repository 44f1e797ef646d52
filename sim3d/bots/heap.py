"""Bots for the column and the packed square. They judge a move by statics, on the pieces as they see them."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sim3d.engine.geometry import MM, Pose, turned
from sim3d.engine.heap.game import HeapView
from sim3d.engine.heap.moves import Put
from sim3d.engine.heap.sight import column_of, pile_from
from sim3d.engine.moves import Move

OWN_MARGIN_MM = 4.5  # the piece being placed needs this much, whatever the column beneath it would like


def _puts(moves: Sequence[Move]) -> list[Put]:
    return [move for move in moves if isinstance(move, Put)]


def column_margins_mm(view: HeapView, places: Sequence[tuple[float, float, float]]) -> list[list[float]]:
    """For each x, y and yaw of a new piece, how far inside each joint its load would lie, from the top down."""
    stacked = column_of(view.pieces, view.setup.scene.size)[::-1]
    lower = np.broadcast_to([(p.x_mm, p.y_mm, p.yaw_deg) for p in stacked], (len(places), len(stacked), 3))
    upper = np.concatenate([np.array(places)[:, None], lower[:, :-1]], axis=1)
    loads = np.cumsum(upper[..., :2], axis=1) / np.arange(1, len(stacked) + 1)[:, None]
    length, width, _ = view.setup.scene.pieces.size_mm
    margins = []
    for side in (lower, upper):
        x, y, yaw = loads[..., 0] - side[..., 0], loads[..., 1] - side[..., 1], np.radians(side[..., 2])
        along, across = x * np.cos(yaw) + y * np.sin(yaw), y * np.cos(yaw) - x * np.sin(yaw)
        margins += [length / 2 - np.abs(along), width / 2 - np.abs(across)]
    return np.min(margins, axis=0).tolist()  # type: ignore[no-any-return]


def balance_the_column(view: HeapView, moves: Sequence[Move], rng: random.Random) -> Move:
    """Lays each piece along the last, so that only one direction can go wrong, and where it best corrects the lean."""
    puts = _puts(moves)
    top = column_of(view.pieces, view.setup.scene.size)[-1]
    steps = [step / 2 for step in range(-8, 9)]
    places = [(top.x_mm + dx, top.y_mm + dy, top.yaw_deg % 180) for dx in steps for dy in steps]

    def safety(index: int) -> float:
        own, *others = margins[index]
        off_centre = math.hypot(places[index][0] - top.x_mm, places[index][1] - top.y_mm)
        return -sum(math.exp(-margin) for margin in others) - 2 * math.exp(OWN_MARGIN_MM - 4 - own) - 1e-5 * off_centre

    margins = column_margins_mm(view, places)
    x_mm, y_mm, yaw_deg = places[max(range(len(places)), key=safety)]
    return Put(rng.choice(puts).piece, x_mm, y_mm, yaw_deg)


def aim_at_the_middle(view: HeapView, moves: Sequence[Move], rng: random.Random) -> Move:
    """A novice looks only at the top piece, misjudges it a little, and grips roughly."""
    puts = _puts(moves)
    x_mm, y_mm = (
        round(np.mean(axis) + rng.gauss(0, 1), 1) for axis in zip(*((p.x_mm, p.y_mm) for p in puts), strict=True)
    )
    return replace(rng.choice(puts), x_mm=float(x_mm), y_mm=float(y_mm), grip_mm=round(rng.gauss(0, 3), 1))


def _holds(view: HeapView, put: Put, margin_mm: float) -> bool:
    from sim3d.physics.statics.flat import flat_pile  # SciPy is slow to import

    scene = view.setup.scene
    pile, poses = pile_from(scene, view.pieces, None), [piece.pose for piece in view.pieces]
    z = poses[put.piece].at[2] + scene.size[2]
    poses[put.piece] = Pose((put.x_mm * MM, put.y_mm * MM, z), turned(yaw=math.radians(put.yaw_deg)))
    piles = (flat_pile(scene, each) for each in (pile.without(put.piece), replace(pile, poses=tuple(poses))))
    return all(flat and flat.holds(margin_mm * MM) for flat in piles)


def pack_with_care(view: HeapView, moves: Sequence[Move], rng: random.Random) -> Move:
    """Lifts before it slides, and takes the first move that leaves a wide margin; failing that, a narrower one."""
    puts = _puts(moves)
    rng.shuffle(puts)
    lifts, slides = ([put for put in puts if (put.slide_deg is None) is lifted][:25] for lifted in (True, False))
    for choices, margin_mm in ((lifts, 4), (lifts, 2), (slides, 3), (lifts, 0.7), (slides, 0.7)):
        if safe := next((put for put in choices if _holds(view, put, margin_mm)), None):
            return safe
    return puts[0]


def pack_by_eye(view: HeapView, moves: Sequence[Move], rng: random.Random) -> Move:
    """Lifts if it can, and sets the piece down without asking what is under the piece beneath."""
    puts = _puts(moves)
    return rng.choice([put for put in puts if put.slide_deg is None] or puts)
