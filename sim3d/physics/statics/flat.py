"""A pile whose pieces all lie flat, at any heading: who rests on whom, with what force, and how the pile seats itself.

This is the statics that runs at every move, so it is all whole-array arithmetic. Lengths are in metres and forces
in piece weights.
"""

import functools
import math
from dataclasses import dataclass

import numpy as np
import scipy  # which loads each of its parts when that is first used
from numpy.typing import NDArray

from sim3d.physics.solver import path_of, solver_for
from sim3d.physics.statics.springs import Array, Indices, Links, bear, sums
from sim3d.piles.attitudes import as_they_stood, laid_flat, lie_square
from sim3d.piles.film import Frame, as_frame
from sim3d.piles.geometry import FLAT, GRAVITY, MM, Vector
from sim3d.piles.pile import Pile, true_sizes_of, weights_of
from sim3d.piles.scene import Scene

MICRON = 1e-6
TABLE = -1
_SLOP = 1 * MICRON  # Bullet lets pieces overlap by this much for nothing
_RESTING = 0.4 * MM  # a piece that is further than this from all beneath it would land with a knock
_SLIVER = 10 * MICRON
_WIDEST_BAND = 16
_ROUND = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]])
_NEXT = [1, 2, 3, 0]


@dataclass(frozen=True, eq=False)
class Bearing:
    forces: Array  # at each point of the pile
    seated: Frame  # the poses at which the pieces bear them


class FlatPile:
    """`points` are the corners of the patches where one piece lies over another, or over the table."""

    def __init__(self, frame: Frame, sizes: Array, weights: Array, size: Vector, sink: float, grip: float) -> None:
        """`size` is the usual piece's, `sink` is how far its weight presses one corner in, and `grip` is the least
        friction of any piece. A piece that stands on its side or end is taken as another box, lying flat."""
        frame, sizes, self._attitudes = laid_flat(frame, sizes)
        self.frame, self.sizes, self.weights, self.size, self._sink = frame, sizes, weights, size, sink
        self.grip = grip
        self.thicknesses = sizes[:, 2]
        x, y, z, w = frame[:, 3:].T
        up = np.stack([2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)], axis=1)
        self._slopes = -up[:, :2] / up[:, 2:]
        self._yaws = np.arctan2(2 * (x * y + z * w), 1 - 2 * (y * y + z * z))
        self.along = np.stack([np.cos(self._yaws), np.sin(self._yaws)], axis=1)
        self.across = self.along[:, ::-1] * (-1, 1)
        self._find_points()

    def _find_points(self) -> None:
        frame, thicknesses, (length, width, thickness) = self.frame, self.thicknesses, self.sizes.max(axis=0)
        stretch = math.hypot(length, width) / (1.4 * thickness)
        pairs = scipy.spatial.cKDTree(frame[:, :3] * (1, 1, stretch)).query_pairs(
            math.hypot(length, width), np.inf, output_type="ndarray"
        )
        rise = frame[pairs[:, 1], 2] - frame[pairs[:, 0], 2]
        one, other = thicknesses[pairs.T]
        stacked = np.abs(np.abs(rise) - (one + other) / 2) < np.minimum(one, other) / 4
        pairs = np.where(rise[:, None] > 0, pairs, pairs[:, ::-1])[stacked]
        pairs = pairs[np.lexsort(pairs.T)]
        half = _ROUND * self.sizes[:, None, :2] / 2
        corners = frame[:, None, :2] + half[..., :1] * self.along[:, None] + half[..., 1:] * self.across[:, None]
        which, points = self._overlaps(pairs, corners)
        grounded = np.flatnonzero(frame[:, 2] < 0.75 * thicknesses)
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
        half, upper_half = self.sizes[lower, None, :2] / 2, self.sizes[upper, None, :2] / 2
        axes = np.stack([self.along, self.across], axis=2)
        starts = (corners[upper] - self.frame[lower, None, :2]) @ axes[lower]
        runs = starts[:, _NEXT] - starts
        runs = np.where(np.abs(runs) < 1e-12, 1e-12, runs)
        near, far = (-np.copysign(half, runs) - starts) / runs, (np.copysign(half, runs) - starts) / runs
        enter = np.maximum(np.maximum(near[..., 0], near[..., 1]), 0)
        leave = np.minimum(np.minimum(far[..., 0], far[..., 1]), 1)
        crosses = enter < leave
        edges = corners[upper][:, _NEXT] - corners[upper]
        theirs = (corners[lower] - self.frame[upper, None, :2]) @ axes[upper]
        inside = np.abs(theirs) < upper_half + 1e-9
        found = np.concatenate([crosses, crosses & (leave < 1), inside[..., 0] & inside[..., 1]], axis=1)
        # Pieces that only meet along an edge, as in a packed box, do not bear on each other.
        for ours, its in ((starts, half), (theirs, upper_half)):
            clear = np.maximum(ours.min(axis=1), -ours.max(axis=1)) > its[:, 0] - _SLIVER
            found &= ~clear.any(axis=1, keepdims=True)
        ends = [corners[upper] + edges * share[..., None] for share in (enter, leave)]
        return np.nonzero(found)[0], np.concatenate([*ends, corners[lower]], axis=1)[found]

    def _face(self, pieces: Indices, side: int) -> Array:
        """The height of each piece's top or bottom at its point."""
        lean = np.einsum("ij,ij->i", self._slopes[pieces], self.points - self.frame[pieces, :2])
        return np.asarray(self.frame[pieces, 2] + lean + side * self.thicknesses[pieces] / 2)

    @functools.cached_property
    def usual(self) -> NDArray[np.bool_]:
        """Which pieces have the usual one's size, but for their unevenness."""
        off = np.abs(self.sizes - self.size)
        return np.asarray((off[:, 0] + off[:, 1] < MICRON) & (off[:, 2] < self.size[2] / 8))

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
        if np.abs(np.diff(rank[self.pairs])).max(initial=0) > _WIDEST_BAND:  # a pile that is wide, and not tall
            graph = scipy.sparse.csr_array((np.ones(len(self.pairs)), tuple(self.pairs.T)), (count, count))
            rank[scipy.sparse.csgraph.reverse_cuthill_mckee(graph)] = np.arange(count)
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
        loads = np.outer(
            self.weights[np.argsort(self._springs[1])], [1, 2 * x / self.size[0], 2 * y / self.size[0]]
        ).ravel()
        return bear(self._springs[0], (self._gaps + _SLOP) / MICRON, self._sink / MICRON / self._shares, loads)

    def slides(self, slopes: Array | None = None) -> bool:
        """Whether a face that bears a piece is too steep for friction. With no friction at all, any is."""
        steepest = np.abs(self._slopes if slopes is None else slopes)[self.pairs[:, 0]].max(initial=-np.inf)
        return bool(self.grip <= steepest)

    def touching(self, near: float) -> NDArray[np.bool_] | None:
        """The points that are this near to bearing their piece. None if some piece is not resting at all."""
        nearest = np.full(len(self.frame), np.inf)
        np.minimum.at(nearest, self.upper, self._gaps)
        return None if nearest.max() > _RESTING else np.asarray(self._gaps <= np.maximum(nearest, 0)[self.upper] + near)

    def holds(self, margin: float) -> bool:
        """Whether it would still stand with every centre of mass shifted this far, in any one direction."""
        shifted = (self._bear(x * margin, y * margin) for x, y in _ROUND.tolist())
        tilts = (np.inf if borne is None else np.abs(borne[1].reshape(-1, 3)[:, 1:]).max() for borne in shifted)
        return self.bearing is not None and all(tilt * MICRON < FLAT * self.size[0] / 2 for tilt in tilts)

    @functools.cached_property
    def bearing(self) -> Bearing | None:
        """None if the pile cannot stand, or if some piece is not resting at all."""
        count, lever = len(self.frame), self.size[0] / 2
        if self.touching(0) is None or (borne := self._bear(0, 0)) is None:
            return None
        (_, rank, ranks), on_piece = self._springs, (self.lower != TABLE)[:, None]
        lower, ones = np.where(on_piece[:, 0], self.lower, self.upper), np.ones((len(ranks), 1))
        forces, movement = borne[0], borne[1].reshape(-1, 3)[rank] * MICRON
        tilts = movement[:, 1:] / lever
        if np.abs(tilts).max() > FLAT or self.slides(self._slopes + tilts):
            return None
        # A piece that tilts rolls on what is beneath it, and carries what is above sideways.
        rolling = Links(ranks, np.concatenate([ones, -ones * on_piece], axis=1), count)
        rolls = tilts * self.thicknesses[:, None] / 2
        wanted = -(rolls[self.upper] + rolls[lower] * on_piece)
        pulls = np.stack([rolling.spread(forces * wanted[:, axis]) for axis in (0, 1)], axis=1)
        shifts = rolling.solve(forces, pulls)
        assert shifts is not None
        places = self.frame[:, :3] + np.concatenate([shifts[rank], movement[:, :1]], axis=1)
        seated = np.concatenate([places, _turns(self._slopes + tilts, self._yaws)], axis=1)
        return Bearing(forces, as_they_stood(seated, self._attitudes))

    @functools.cached_property
    def loads(self) -> Array:
        """What presses on each piece from above."""
        assert self.bearing
        return sums(self.lower + 1, self.bearing.forces, len(self.frame) + 1)[1:]


def flat_pile(scene: Scene, pile: Pile, frame: Frame | None = None) -> FlatPile | None:
    """The pile, or the same pieces as they lie in `frame`. None unless they all lie square and within the table."""
    frame = as_frame(pile.poses) if frame is None else frame
    if not len(frame) or not lie_square(frame).all():
        return None
    table, sizes = scene.table.size_mm, true_sizes_of(scene, pile)
    if table and (np.abs(frame[:, :2]) + np.linalg.norm(sizes, axis=1)[:, None] / 2 > np.array(table) * MM / 2).any():
        return None
    sink = GRAVITY / solver_for(path_of(scene, pile, frame)).stiffness
    grip = min(block.friction for block in pile.blocks or (scene.block,))
    return FlatPile(frame, sizes, weights_of(scene, pile), scene.size, sink, grip)


def _turns(slopes: Array, yaws: Array) -> Array:
    """Quaternions for a yaw, and then a small tilt."""
    x, y, cos, sin = slopes[:, 1] / 2, -slopes[:, 0] / 2, np.cos(yaws / 2), np.sin(yaws / 2)
    turns = np.stack([x * cos + y * sin, y * cos - x * sin, sin, cos], axis=1)
    return np.asarray(turns / np.sqrt(1 + x * x + y * y)[:, None])
