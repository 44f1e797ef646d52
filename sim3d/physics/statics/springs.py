"""How loads spread over contacts that are springs, and that only push.

Rigid pieces would leave the answer open wherever more than three points bear one. Springs settle it, and let a
few hundredths of a millimetre decide which piece is loose, as they do in the stepped world.
"""

import functools
from dataclasses import dataclass

import numpy as np
import scipy  # which loads each of its parts when that is first used
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.intp]

_MOST_ROUNDS = 40
_CLOSE = 1e-3  # of a force, and of a force times a gap; callers use piece weights and micrometres


def sums(groups: Indices, values: Array, count: int = 0) -> Array:
    """The total of the values in each group."""
    return np.asarray(np.bincount(groups, values, count), dtype=np.float64)


@functools.cache
def _lower_triangle(width: int) -> tuple[Indices, Indices]:
    return np.tril_indices(width)


@dataclass(frozen=True)
class Links:
    """A sparse matrix with a row for each contact: what it has in `values` at the unknowns `columns`.

    Unknowns that share a contact should be numbered close together: the cost goes as the square of how far apart
    they are, and only linearly with how many there are.
    """

    columns: Indices
    values: Array
    unknowns: int

    def times(self, unknowns: Array) -> Array:
        return np.asarray(np.einsum("ij,ij->i", self.values, unknowns[self.columns]))

    def spread(self, forces: Array) -> Array:
        return sums(self.columns.ravel(), (self.values * forces[:, None]).ravel(), self.unknowns)

    @functools.cached_property
    def _band(self) -> tuple[Indices, Array, int]:
        one, other = _lower_triangle(self.columns.shape[1])
        a, b = self.columns[:, one], self.columns[:, other]
        apart = np.abs(a - b)
        rows = int(apart.max(initial=0)) + 1
        return (np.minimum(a, b) * rows + apart).ravel(), self.values[:, one] * self.values[:, other], rows

    def solve(self, stiffness: Array, forces: Array) -> Array | None:
        """The movement of the unknowns under `forces`, with every contact a spring that also pulls."""
        places, products, rows = self._band
        band = sums(places, (products * stiffness[:, None]).ravel(), rows * self.unknowns).reshape(-1, rows)
        band[:, 0] += 1e-9
        _, movement, failed = scipy.linalg.lapack.dpbsv(band.T, forces, lower=1, overwrite_ab=1)
        return None if failed else np.asarray(movement)


def bear(links: Links, gaps: Array, give: Array, loads: Array) -> tuple[Array, Array] | None:
    """Each contact's force, and how far the unknowns move to bring it about. None if nothing can bear the loads.

    A contact's gap becomes `gaps + links.times(movement)`, and it pushes with its overlap over `give`.
    This is a primal-dual interior-point method, which takes about a dozen rounds whatever the pile.
    """
    forces, slack = np.full(len(gaps), 2.0), np.maximum(gaps, 0) + 10
    movement, boldness = np.zeros(links.unknowns), 0.2
    unbalanced, mismatch, left = links.spread(forces) - loads, gaps + give * forces - slack, 1.0
    for _ in range(_MOST_ROUNDS):
        tightness = float(forces @ slack) / max(len(gaps), 1)
        if tightness < _CLOSE and left < _CLOSE / 100:
            return forces, movement
        stiffness = 1 / (slack / forces + give)
        wanted = boldness * tightness / forces - slack - mismatch * left
        step = links.solve(stiffness, unbalanced * left + links.spread(stiffness * wanted))
        if step is None or not np.abs(step).max(initial=0) < 1e7:
            return None
        opened = links.times(step)
        more = stiffness * (wanted - opened)
        looser = opened + give * more + mismatch * left
        share = min(1.0, 0.98 / max(-(more / forces).min(initial=0), -(looser / slack).min(initial=0), 1e-9))
        forces, slack, movement = forces + share * more, slack + share * looser, movement + share * step
        left, boldness = left * (1 - share), 0.06 if share > 0.7 else 0.25
    return None
