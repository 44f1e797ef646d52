"""Whether a layered tower balances, from centres of mass alone."""

import functools
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from sim3d.families.tower.moves import PLACES, Slot


class Levers:
    """A tower's margins, worked out for every piece at once: a strategy asks about hundreds of moves."""

    def __init__(self, pieces: Iterable[tuple[Slot, float, float]], height: int, width: float) -> None:
        self._centres, self._width = np.full((height, len(PLACES), 2), np.nan), width
        for slot, x, y in pieces:
            self._centres[slot.layer - 1, PLACES.index(slot.place)] = x, y
        self._top = height - bool(np.isnan(self._centres[-1]).any())
        self.rows = {(layer + 1, place): 3 * layer + at for layer in range(height) for at, place in enumerate(PLACES)}
        self.margins = functools.lru_cache(maxsize=64)(self._margins)
        self.least = functools.lru_cache(maxsize=64)(self._least)

    def _margins(self, to: str | None, shift: float) -> NDArray[np.float64]:
        return margins_without_each(self._centres, self._width, (self._top, PLACES.index(to), shift) if to else None)

    def _least(self, to: str | None, shift: float) -> list[float]:
        """By row, both while the piece is in the hand and once it is stacked."""
        least = self.margins(to, shift).min(axis=1, initial=np.inf)
        return list((np.minimum(least, self.least(None, 0)) if to else least).tolist())


def margins_without_each(
    centres: NDArray[np.float64], width: float, added: tuple[int, int, float] | None
) -> NDArray[np.float64]:
    """For each layer but the top, how far inside its support the centre of mass of all above it lies. There is a row
    for each slot with its piece out, and a last with none out. Any unit of length will do.

    Crossed layers touch in a rectangle, bounded one way by the lower layer's outer pieces and the other way by the
    upper layer's. The first layer lies along x. `centres` is layers x 3 x 2, with NaN for a gap. `added` has the layer
    and the place of one more piece, and its shift.
    """
    slots = 3 * len(centres)
    at = np.full((2, 4, max(len(centres), added[0] + 1 if added else 0), slots + 1), np.nan)
    at[:, :3, : len(centres)] = centres.T[..., None]
    out = np.arange(slots)
    at[:, out % 3, out // 3, out] = np.nan
    if added:
        layer, place, shift = added
        beneath, offset = at[:, :, layer - 1], (shift, (place - 1) * width)
        middle = np.nansum(beneath, axis=1) / np.maximum(np.isfinite(beneath[0]).sum(axis=0), 1)
        at[:, 3, layer] = middle + np.array(offset[::-1] if layer % 2 else offset)[:, None]
    there = at == at
    counts, sums = (np.cumsum(each.sum(axis=1)[:, :0:-1], axis=1)[:, ::-1] for each in (there, np.where(there, at, 0)))
    centre, layers = sums / np.maximum(counts, 1), np.arange(at.shape[2] - 1)
    bounding = np.arange(2)[:, None], layers + np.stack([1 - layers % 2, layers % 2])
    low, high = np.fmin.reduce(at, axis=1, initial=np.inf), np.fmax.reduce(at, axis=1, initial=-np.inf)
    return np.asarray(np.minimum(centre - low[bounding], high[bounding] - centre).min(axis=0).T + width / 2)
