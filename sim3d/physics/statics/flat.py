"""A pile whose pieces all lie flat, at any heading: who rests on whom, with what force, and how the pile seats itself.

This is the statics that runs at every move, so it is all whole-array arithmetic. Lengths are in metres and forces
in piece weights.
"""

import functools
import math
from dataclasses import dataclass

import numpy as np
import scipy  # which loads each of its parts when that is first used

from sim3d.physics.solver import solver_for
from sim3d.physics.statics.springs import Array, Indices, Links, bear, sums
from sim3d.piles.film import Frame, as_frame
from sim3d.piles.geometry import FLAT, GRAVITY, MM, Vector
from sim3d.piles.pile import Pile
from sim3d.piles.scene import Scene

MICRON = 1e-6
TABLE = -1
_SLOP = 1 * MICRON  # Bullet lets pieces overlap by this much for nothing
_RESTING = 0.4 * MM  # a piece that is further than this from all beneath it would land with a knock
_ROUND = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]])
_NEXT = [1, 2, 3, 0]


@dataclass(frozen=True, eq=False)
class Bearing:
    forces: Array  # at each point of the pile
    seated: Frame  # the poses at which the pieces bear them


class FlatPile:
    """`points` are the corners of the patches where one piece lies over another, or over the table."""

    def __init__(self, frame: Frame, thicknesses: Array, size: Vector, sink: float) -> None:
        """`sink` is how far one piece's weight presses one corner in."""
        self.frame, self.thicknesses, self.size, self._sink = frame, thicknesses, size, sink
        x, y, z, w = frame[:, 3:].T
        up = np.stack([2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)], axis=1)
        self._slopes = -up[:, :2] / up[:, 2:]
        self._yaws = np.arctan2(2 * (x * y + z * w), 1 - 2 * (y * y + z * z))
        self.along = np.stack([np.cos(self._yaws), np.sin(self._yaws)], axis=1)
        self.across = self.along[:, ::-1] * (-1, 1)
        self._find_points()

    def _find_points(self) -> None:
        frame, (length, width, thickness) = self.frame, self.size
        stretch = math.hypot(length, width) / (1.4 * thickness)
        pairs = scipy.spatial.cKDTree(frame[:, :3] * (1, 1, stretch)).query_pairs(
            math.hypot(length, width), np.inf, output_type="ndarray"
        )
        rise = frame[pairs[:, 1], 2] - frame[pairs[:, 0], 2]
        pairs = np.where(rise[:, None] > 0, pairs, pairs[:, ::-1])[np.abs(np.abs(rise) - thickness) < thickness / 4]
        pairs = pairs[np.lexsort(pairs.T)]
        half = _ROUND * (length / 2, width / 2)
        corners = frame[:, None, :2] + half[:, :1] * self.along[:, None] + half[:, 1:] * self.across[:, None]
        which, points = self._overlaps(pairs, corners)
        grounded = np.flatnonzero(frame[:, 2] < 0.75 * thickness)
        self.points = np.concatenate([corners[grounded].reshape(-1, 2), points])
        self.lower = np.concatenate([np.full(4 * len(grounded), TABLE), pairs[which, 0]])
        self.upper = np.concatenate([np.repeat(grounded, 4), pairs[which, 1]])
        counts = np.bincount(which, minlength=len(pairs))
        # Bullet gives a patch four corners, so ours share that much stiffness however many there are.
        self._shares = np.concatenate([np.ones(4 * len(grounded)), 4 / np.maximum(counts[which], 4)])
        self.pairs = pairs[counts > 0]
        self._gaps = self._face(self.upper, -1) - np.where(self.lower == TABLE, 0, self._face(self.lower, 1))

    def _overlaps(self, pairs: Indices, corners: Array) -> tuple[Indices, Array]:
        """The corners of each pair's patch: where the upper piece's edges enter and leave the lower one, and any
        of the lower one's own corners that are covered."""
        lower, upper = pairs.T
        half = np.array(self.size[:2]) / 2
        axes = np.stack([self.along, self.across], axis=2)
        starts = (corners[upper] - self.frame[lower, None, :2]) @ axes[lower]
        runs = starts[:, _NEXT] - starts
        runs = np.where(np.abs(runs) < 1e-12, 1e-12, runs)
        near, far = (-np.copysign(half, runs) - starts) / runs, (np.copysign(half, runs) - starts) / runs
        enter = np.maximum(np.maximum(near[..., 0], near[..., 1]), 0)
        leave = np.minimum(np.minimum(far[..., 0], far[..., 1]), 1)
        crosses = enter < leave
        edges = corners[upper][:, _NEXT] - corners[upper]
        inside = np.abs((corners[lower] - self.frame[upper, None, :2]) @ axes[upper]) < half + 1e-9
        found = np.concatenate([crosses, crosses & (leave < 1), inside[..., 0] & inside[..., 1]], axis=1)
        ends = [corners[upper] + edges * share[..., None] for share in (enter, leave)]
        return np.nonzero(found)[0], np.concatenate([*ends, corners[lower]], axis=1)[found]

    def _face(self, pieces: Indices, side: int) -> Array:
        """The height of each piece's top or bottom at its point."""
        lean = np.einsum("ij,ij->i", self._slopes[pieces], self.points - self.frame[pieces, :2])
        return np.asarray(self.frame[pieces, 2] + lean + side * self.thicknesses[pieces] / 2)

    @functools.cached_property
    def heaps(self) -> Indices:
        """For each piece, the number of the heap that it is part of."""
        heap = list(range(len(self.frame)))

        def root(piece: int) -> int:
            while heap[piece] != piece:
                heap[piece] = heap[heap[piece]]
                piece = heap[piece]
            return piece

        for lower, upper in self.pairs.tolist():  # SciPy's graph search costs more to call than this takes
            heap[root(upper)] = root(lower)
        return np.array([root(piece) for piece in range(len(heap))], dtype=np.intp)

    @functools.cached_property
    def _springs(self) -> tuple[Links, Indices, Indices]:
        """Also each piece's place among the unknowns, and that of the two pieces at each point."""
        count, lever = len(self.frame), self.size[0] / 2
        rank = np.empty(count, np.intp)
        rank[np.lexsort((self.frame[:, 2], self.heaps))] = np.arange(count)
        on_piece = (self.lower != TABLE)[:, None]
        lower = np.where(on_piece[:, 0], self.lower, self.upper)
        ranks = np.stack([rank[self.upper], rank[lower]], axis=1)
        # A piece has three unknowns: its rise, and its slopes times a lever.
        ones = np.ones((len(lower), 1))
        above, beneath = ((self.points - self.frame[pieces, :2]) / lever for pieces in (self.upper, lower))
        values = np.concatenate([ones, above, -ones * on_piece, -beneath * on_piece], axis=1)
        return Links((3 * ranks[:, :, None] + np.arange(3)).reshape(-1, 6), values, 3 * count), rank, ranks

    def _bear(self, x: float, y: float) -> tuple[Array, Array] | None:
        """With every centre of mass shifted so far."""
        loads = np.tile([1, 2 * x / self.size[0], 2 * y / self.size[0]], len(self.frame))
        return bear(self._springs[0], (self._gaps + _SLOP) / MICRON, self._sink / MICRON / self._shares, loads)

    def holds(self, margin: float) -> bool:
        """Whether it would still stand with every centre of mass shifted this far, in any one direction."""
        shifted = (self._bear(x * margin, y * margin) for x, y in _ROUND.tolist())
        tilts = (np.inf if borne is None else np.abs(borne[1].reshape(-1, 3)[:, 1:]).max() for borne in shifted)
        return self.bearing is not None and all(tilt * MICRON < FLAT * self.size[0] / 2 for tilt in tilts)

    @functools.cached_property
    def bearing(self) -> Bearing | None:
        """None if the pile cannot stand, or if some piece is not resting at all."""
        count, lever = len(self.frame), self.size[0] / 2
        nearest = np.full(count, np.inf)
        np.minimum.at(nearest, self.upper, self._gaps)
        if nearest.max() > _RESTING or (borne := self._bear(0, 0)) is None:
            return None
        (_, rank, ranks), on_piece = self._springs, (self.lower != TABLE)[:, None]
        lower, ones = np.where(on_piece[:, 0], self.lower, self.upper), np.ones((len(ranks), 1))
        forces, movement = borne[0], borne[1].reshape(-1, 3)[rank] * MICRON
        tilts = movement[:, 1:] / lever
        if np.abs(tilts).max() > FLAT:
            return None
        # A piece that tilts rolls on what is beneath it, and carries what is above sideways.
        rolling = Links(ranks, np.concatenate([ones, -ones * on_piece], axis=1), count)
        wanted = -(tilts[self.upper] + tilts[lower] * on_piece) * self.size[2] / 2
        pulls = np.stack([rolling.spread(forces * wanted[:, axis]) for axis in (0, 1)], axis=1)
        shifts = rolling.solve(forces, pulls)
        assert shifts is not None
        places = self.frame[:, :3] + np.concatenate([shifts[rank], movement[:, :1]], axis=1)
        return Bearing(forces, np.concatenate([places, _turns(self._slopes + tilts, self._yaws)], axis=1))

    @functools.cached_property
    def loads(self) -> Array:
        """What presses on each piece from above."""
        assert self.bearing
        return sums(self.lower + 1, self.bearing.forces, len(self.frame) + 1)[1:]


def flat_pile(scene: Scene, pile: Pile, frame: Frame | None = None) -> FlatPile | None:
    """The pile, or the same pieces as they lie in `frame`. None unless they all lie flat and within the table."""
    frame = as_frame(pile.poses) if frame is None else frame
    if not len(frame) or (frame[:, 3] ** 2 + frame[:, 4] ** 2).max() > math.sin(FLAT / 2) ** 2:
        return None
    table = scene.table.size_mm
    if table and (np.abs(frame[:, :2]) + math.hypot(*scene.size[:2]) / 2 > np.array(table) * MM / 2).any():
        return None
    return FlatPile(frame, np.array(pile.thicknesses), scene.size, GRAVITY / solver_for(scene, frame).stiffness)


def _turns(slopes: Array, yaws: Array) -> Array:
    """Quaternions for a yaw, and then a small tilt."""
    x, y, cos, sin = slopes[:, 1] / 2, -slopes[:, 0] / 2, np.cos(yaws / 2), np.sin(yaws / 2)
    turns = np.stack([x * cos + y * sin, y * cos - x * sin, sin, cos], axis=1)
    return np.asarray(turns / np.sqrt(1 + x * x + y * y)[:, None])
