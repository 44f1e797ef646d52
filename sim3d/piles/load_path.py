"""Roughly how a pile's weight comes down to the table, for pieces in any attitude. It is quick, and proves nothing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sim3d.piles.film import Frame, axes_of
from sim3d.piles.geometry import MM

Array = NDArray[np.float64]

_LEAST_MARGIN = 0.2 * MM  # nobody builds more finely
_SKEW = 2e-4  # radians: any less, and the edges of two pieces do not cross
_AT_ONCE = 256  # rows of a table of pairs


@dataclass(frozen=True, eq=False)
class LoadPath:
    """An entry for each piece. Any unit of mass will do."""

    masses: Array
    depths: NDArray[np.intp]  # how many pieces lie between it and the table
    loads: Array  # on each of its supports, its own mass included
    sways: Array  # times gravity over a corner's stiffness, how far the path to it leans, as a share of its margins
    ratios: Array  # its mass over that of its lightest support
    skewed: NDArray[np.bool_]  # it lies along its support but not quite, so their patch has more than four corners

    def only(self, pieces: Sequence[int] | NDArray[np.intp]) -> "LoadPath":
        return LoadPath(*(values[np.asarray(pieces, np.intp)] for values in vars(self).values()))


def load_path(frame: Frame, sizes: Array, masses: Array) -> LoadPath:
    """Each piece shares what it bears evenly among those beneath it, keeping its moment."""
    count, axes = len(frame), axes_of(frame)
    level = np.argsort(np.abs(axes[:, :, 2]), axis=1, kind="stable")[:, :2]  # each piece's two most level axes
    sides, ways = np.take_along_axis(sizes, level, 1), np.take_along_axis(axes, level[:, :, None], 1)[:, :, :2]
    extents = np.einsum("pij,pi->pj", np.abs(axes), sizes) / 2
    supports, skewed = _supports(frame[:, :3], extents, sides / 2, ways)
    order, at, mass = np.argsort(frame[:, 2]).tolist(), frame[:, :3].tolist(), masses.tolist()
    floors, widths, halves = (frame[:, 2] - extents[:, 2]).tolist(), sides.min(axis=1).tolist(), (sides / 2).tolist()
    borne, moments, directions = list(mass), (frame[:, :3] * masses[:, None]).tolist(), ways.tolist()
    loads, sways, ratios, depths = [0.0] * count, [0.0] * count, [1.0] * count, [0] * count
    for piece in reversed(order):
        under = supports[piece]
        x, y, z = (moment / borne[piece] for moment in moments[piece])
        share = loads[piece] = borne[piece] / max(len(under), 1)
        width = min([widths[piece], *(widths[other] for other in under)])
        margin = width / 2
        if len(under) == 1:
            dx, dy = x - at[under[0]][0], y - at[under[0]][1]
            edges = zip(halves[under[0]], directions[under[0]], strict=True)
            margin = min(margin, abs(min(half - abs(dx * a + dy * b) for half, (a, b) in edges)))
        sways[piece] = share * (z - floors[piece]) / (2 * width * max(margin, min(_LEAST_MARGIN, width / 2)))
        mean_x, mean_y = (sum(at[other][axis] for other in under) / max(len(under), 1) for axis in (0, 1))
        for other in under:
            borne[other] += share
            moments[other][0] += share * (x + at[other][0] - mean_x)
            moments[other][1] += share * (y + at[other][1] - mean_y)
            moments[other][2] += share * z
    for piece in order:
        if under := supports[piece]:
            depths[piece] = 1 + max(depths[other] for other in under)
            sways[piece] += max(sways[other] for other in under)
            ratios[piece] = mass[piece] / min(mass[other] for other in under)
    return LoadPath(masses, np.array(depths, np.intp), np.array(loads), np.array(sways), np.array(ratios), skewed)


def _supports(at: Array, extents: Array, halves: Array, ways: Array) -> tuple[list[list[int]], NDArray[np.bool_]]:
    """For each piece, the highest of those that it covers. One in the air will land on them."""
    found: list[list[int]] = [[] for _ in at]
    skewed, tops = np.zeros(len(at), bool), at[:, 2] + extents[:, 2]
    for first in range(0, len(at), _AT_ONCE):
        rows = slice(first, first + _AT_ONCE)
        near = (np.abs(at[rows, None, :2] - at[:, :2]) < extents[rows, None, :2] + extents[:, :2]).all(axis=2)
        upper, lower = np.nonzero(near & (tops < at[rows, None, 2]))
        upper += first
        between = at[upper, :2] - at[lower, :2]
        cosines = np.abs(np.einsum("pik,pjk->pij", ways[upper], ways[lower]))
        ours, theirs = (np.abs(np.einsum("pik,pk->pi", ways[each], between)) for each in (upper, lower))
        our_reach = np.einsum("pij,pi->pj", cosines, halves[upper])
        their_reach = np.einsum("pij,pj->pi", cosines, halves[lower])
        gaps = np.maximum(ours - halves[upper] - their_reach, theirs - halves[lower] - our_reach)
        covers = gaps.max(axis=1, initial=-math.inf) < -0.01 * extents[upper].min(axis=1)
        highest = np.full(len(at), -np.inf)
        np.maximum.at(highest, upper[covers], tops[lower[covers]])
        bears = covers & (tops[lower] > highest[upper] - extents[upper, 2] / 4)
        crossing = (halves[upper].argmax(axis=1), halves[lower].argmax(axis=1))
        square = cosines[np.arange(len(upper)), *crossing] < 0.1  # then each one's long edges cross the other's
        skewed[upper[bears & ~square & (cosines.min(axis=(1, 2), initial=1) > _SKEW)]] = True
        for piece, other in zip(upper[bears].tolist(), lower[bears].tolist(), strict=True):
            found[piece].append(other)
    return found, skewed
