"""A tower cut at each of its layers: how near each face is to tipping, and how hard a knock it would take."""

from dataclasses import dataclass

import numpy as np

from sim3d.physics.statics.flat import TABLE, FlatPile
from sim3d.physics.statics.springs import Array, sums
from sim3d.piles.film import layers_of


@dataclass(frozen=True, eq=False)
class Faces:
    """An entry for the table and for the top of each layer but the last. Masses are in pieces."""

    margins: Array  # from the centre of mass of all above to the nearest edge of its support; negative tips
    masses: Array  # of all above
    arms: Array  # the height of their centre of mass over the face

    @property
    def margin(self) -> float:
        return float(self.margins.min(initial=np.inf))

    @property
    def barriers(self) -> Array:
        """The work that it takes to rock each face past its balance, in piece weights times metres."""
        return np.asarray(self.masses * (np.hypot(self.arms, np.maximum(self.margins, 0)) - self.arms))


def faces_of(pile: FlatPile, piece: int, without: bool = False) -> Faces | None:
    """The faces of the tower that a piece is in, with or without that piece.

    None unless each piece is of the usual size, and lies on every piece of the layer beneath. Only then does a layer
    move as one; in a looser heap some part could tip by itself, which no cut would show.
    """
    thickness, weights = pile.size[2], pile.weights
    members = pile.heaps == pile.heaps[piece]
    members[piece] = not without
    layer = layers_of(pile.frame, thickness)
    pieces = np.flatnonzero(members)
    if not pile.usual[pieces].all():
        return None
    sizes = np.bincount(layer[pieces])
    joined = int((members[pile.pairs[:, 0]] & members[pile.pairs[:, 1]]).sum())
    if not len(pieces) or joined != sizes[:-1] @ sizes[1:]:
        return None
    heights = np.arange(len(sizes), dtype=np.float64) * thickness
    if not sizes.all():  # a layer has gone altogether
        return Faces(np.array([-np.inf]), np.ones(1), np.ones(1))

    def above(values: Array) -> Array:
        return np.cumsum(sums(layer[pieces], (weights * values)[pieces])[::-1])[::-1]

    x, y, z = pile.frame[:, :3].T
    masses = above(np.ones(len(weights)))
    centres = np.stack([above(x), above(y)], axis=1) / masses[:, None]
    arms = above(z) / masses - heights
    # A support's edges run along the pieces of the two layers that meet there.
    first = np.empty(len(sizes), np.intp)
    first[layer[pieces]] = pieces
    beneath = np.append(first[0], first[:-1])
    sides = np.stack([way[each] for way in (pile.along, pile.across) for each in (first, beneath)], axis=1)
    held = members[pile.upper] & ((pile.lower == TABLE) | members[pile.lower])
    face = layer[pile.upper[held]]
    reach = np.einsum("ijk,ik->ij", sides[face], pile.points[held] - centres[face])
    furthest = np.full((len(sizes), 8), -np.inf)
    np.maximum.at(furthest, face, np.concatenate([reach, -reach], axis=1))
    return Faces(furthest.min(axis=1), masses, arms)
