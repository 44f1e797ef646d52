"""Pieces that lie flat, as seen from above: which cover which, for many at once."""

import numpy as np
from numpy.typing import NDArray

from sim3d.piles.film import Frame, as_frame, axes_of
from sim3d.piles.geometry import MM, Pose, Vector

Array = NDArray[np.float64]

TOUCHING = 0.2 * MM


def gaps(ours: Frame, theirs: Frame, size: Vector) -> Array:
    """The gap between each of our footprints and each of theirs; negative where one covers the other."""
    between, half = theirs[None, :, :2] - ours[:, None, :2], np.array(size[:2]) / 2
    our_axes, their_axes = axes_of(ours)[:, :2, :2], axes_of(theirs)[:, :2, :2]
    cosines = np.abs(np.einsum("aik,bjk->abij", our_axes, their_axes))
    by_ours = np.abs(np.einsum("abk,aik->abi", between, our_axes)) - half - cosines @ half
    by_theirs = np.abs(np.einsum("abk,bjk->abj", between, their_axes)) - half - half @ cosines
    return np.asarray(np.maximum(by_ours.max(axis=2), by_theirs.max(axis=2)))


def is_uncovered(frame: Frame, size: Vector, piece: int) -> bool:
    above = frame[frame[:, 2] > frame[piece, 2] + size[2] / 2]
    return bool(gaps(frame[[piece]], above, size).min(initial=1) >= TOUCHING)


def supports(frame: Frame, size: Vector, pose: Pose, held: int) -> tuple[int, ...]:
    """What the held piece would rest on, if lowered to this pose. Nothing, if another piece is in the way."""
    rise, apart = (pose.at[2] - frame[:, 2]) / size[2], gaps(as_frame([pose]), frame, size)[0]
    apart[held] = 1
    if (apart[rise < 0.5] < TOUCHING).any():
        return ()
    return tuple(np.flatnonzero((apart < -1 * MM) & (np.abs(rise - 1) < 0.5)).tolist())
