"""Whether any pile of resting pieces stands, by what margin, where it would give, and what each piece carries.

Pieces may lie, lean or stand on end. It is a linear programme over contact forces that only push, within friction.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy  # which loads each of its parts when that is first used

from sim3d.physics.statics.flat import TABLE, flat_pile
from sim3d.physics.statics.springs import Array, Links, bear, sums
from sim3d.physics.statics.touching import Touches, find_touches, tangents
from sim3d.piles.film import as_frame
from sim3d.piles.geometry import MM
from sim3d.piles.pile import Pile
from sim3d.piles.scene import Scene

_CONE_SIDES = 8  # friction's cone, as a pyramid: exact along and across a slope, and 8% mean at the worst
_HEADINGS = 8
_AMPLE_MM = 1000.0


@dataclass(frozen=True)
class Hinge:
    """Where a pile gives first: the pieces `moving` turn about the face on top of `under`, towards `heading`."""

    moving: tuple[int, ...]
    under: tuple[int | None, ...]  # None for the table
    height_mm: float
    heading_deg: float


@dataclass(frozen=True)
class Balance:
    """`margin_mm` is how far every centre of mass could shift, all in the worst level direction, before something
    tips: so never more than half a piece's width. If the pile tips already, it is minus the distance by which what
    tips overhangs its support; if it slides or drops, minus infinity."""

    margin_mm: float
    hinge: Hinge | None  # None if it slides or drops, or cannot tip at all
    carries: tuple[float, ...] | None  # what presses on each piece from above, in piece weights, if the pile stands

    @property
    def stands(self) -> bool:
        return self.margin_mm > 0


class _Programme:
    """Six equations a piece, in piece weights and millimetres, and an unknown for each edge of each friction cone."""

    def __init__(self, scene: Scene, pile: Pile) -> None:
        frame, self.count = as_frame(pile.poses), len(pile.poses)
        halves = np.array([(*scene.size[:2], thickness) for thickness in pile.thicknesses]).reshape(-1, 3) / 2
        table = scene.table.size_mm
        self.touches = touches = find_touches(frame, halves, (table[0] * MM / 2, table[1] * MM / 2) if table else None)
        friction = np.where(touches.lower == TABLE, scene.table.friction, scene.pieces.friction)[:, None, None]
        angles = np.arange(_CONE_SIDES)[:, None] * math.tau / _CONE_SIDES
        level, uphill = (direction[:, None] for direction in tangents(touches.normals))
        self.pushes = (
            touches.normals[:, None] + friction * (np.cos(angles) * level + np.sin(angles) * uphill)
        ).reshape(-1, 3)
        self.upper, self.lower = np.repeat(touches.upper, _CONE_SIDES), np.repeat(touches.lower, _CONE_SIDES)
        points, on_piece = np.repeat(touches.points, _CONE_SIDES, axis=0), (self.lower != TABLE)[:, None]
        pieces = np.stack([self.upper, np.where(on_piece[:, 0], self.lower, self.upper)], axis=1)
        wrenches = [np.hstack([self.pushes, np.cross((points - frame[p, :3]) / MM, self.pushes)]) for p in pieces.T]
        columns = (6 * pieces[:, :, None] + np.arange(6)).reshape(-1, 12)
        self.links = Links(columns, np.hstack([wrenches[0], -wrenches[1] * on_piece]), 6 * self.count)
        rows = np.repeat(np.arange(len(columns)), 12)
        self.matrix = scipy.sparse.csr_array(
            (self.links.values.ravel(), (columns.ravel(), rows)), (6 * self.count, len(columns))
        )
        self.weights = np.tile([0.0, 0, 1, 0, 0, 0], self.count)

    def shifted(self, heading: float) -> Any:
        """The furthest that every centre of mass can go towards `heading`."""
        moments = np.tile([0, 0, 0, -math.sin(heading), math.cos(heading), 0], self.count)
        bounds = [(0, None)] * self.matrix.shape[1] + [(0, _AMPLE_MM)]
        cost = np.append(np.zeros(self.matrix.shape[1]), -1)
        return scipy.optimize.linprog(
            cost, A_eq=scipy.sparse.hstack([self.matrix, moments[:, None]]), b_eq=self.weights, bounds=bounds
        )

    def rescued(self) -> Any:
        """The least turning force, applied to whichever pieces need it, that brings the pile into balance."""
        angles = np.arange(4 * _HEADINGS) * math.tau / (4 * _HEADINGS)
        turn = np.zeros((6, len(angles)))
        turn[3], turn[4] = -np.sin(angles), np.cos(angles)
        helps = scipy.sparse.kron(scipy.sparse.eye(self.count), turn)
        cost = np.append(np.zeros(self.matrix.shape[1]), np.ones(helps.shape[1]))
        return scipy.optimize.linprog(cost, A_eq=scipy.sparse.hstack([self.matrix, helps]), b_eq=self.weights)

    def hinge(self, solved: Any) -> Hinge | None:
        """The programme's dual is the way that the pile moves as it gives."""
        spins = -solved.eqlin.marginals.reshape(-1, 6)[:, 3:5]
        speeds = np.linalg.norm(spins, axis=1)
        if speeds.max() < 1e-9:
            return None
        turning = speeds > 0.01 * speeds.max()
        touches: Touches = self.touches
        edge = turning[touches.upper] & ((touches.lower == TABLE) | ~turning[touches.lower])
        if not edge.any():
            return None
        about_x, about_y = spins[turning].sum(axis=0)
        return Hinge(
            moving=tuple(np.flatnonzero(turning).tolist()),
            under=tuple(None if piece == TABLE else piece for piece in np.unique(touches.lower[edge]).tolist()),
            height_mm=float(touches.points[edge, 2].min()) / MM,
            heading_deg=math.degrees(math.atan2(-about_x, about_y)) % 360,
        )

    def carries(self) -> Array | None:
        """Of all the ways in which the contacts could bear the pile, the most even."""
        edges = len(self.upper)
        borne = bear(self.links, np.zeros(edges), np.ones(edges), self.weights)
        return None if borne is None else sums(self.lower + 1, borne[0] * self.pushes[:, 2], self.count + 1)[1:]


def balance(scene: Scene, pile: Pile) -> Balance:
    if not pile.poses:
        return Balance(math.inf, None, ())
    programme = _Programme(scene, pile)
    rescue = programme.rescued()
    if not rescue.success:
        return Balance(-math.inf, None, None)
    if rescue.fun > 1e-6:
        hinge = programme.hinge(rescue)
        return Balance(-float(rescue.fun) / (len(hinge.moving) if hinge else 1), hinge, None)
    tries = [programme.shifted(step * math.tau / _HEADINGS) for step in range(_HEADINGS)]
    # Each try ends against some edge. Straight towards that edge is the nearest that it comes.
    edges = {round(hinge.heading_deg, 2) for solved in tries if solved.success and (hinge := programme.hinge(solved))}
    tries += [programme.shifted(math.radians(heading)) for heading in sorted(edges) if heading % (360 / _HEADINGS)]
    worst = min((solved for solved in tries if solved.success), key=lambda solved: -solved.fun, default=None)
    if worst is None:
        return Balance(0.0, None, None)
    flat = flat_pile(scene, pile)
    carries = flat.loads if flat and flat.bearing else programme.carries()
    return Balance(-float(worst.fun), programme.hinge(worst), None if carries is None else tuple(carries.tolist()))
