"""What statics can prove safe, for the level `fast`. Whatever it cannot prove is stepped in full."""

import math

import numpy as np

from sim3d.physics.statics.faces import faces_of
from sim3d.physics.statics.flat import FlatPile, flat_pile
from sim3d.piles.geometry import FLAT
from sim3d.piles.pile import Pile
from sim3d.piles.scene import Scene
from sim3d.system.recent import recent

# The least margin against tipping that counts as proof, in widths of a piece: 1.5 mm and 2.4 mm for ours.
# The stepped tower sways by up to the first when nothing loaded is touched, and by the second under a firm tap.
SAFE, SAFE_WHEN_SHOVED = 0.1, 0.16


def has_room(flat: FlatPile | None, piece: int, widths: float, without: bool = False) -> bool:
    faces = faces_of(flat, piece, without) if flat and flat.grip > math.tan(FLAT) else None
    return flat is not None and faces is not None and faces.margin >= widths * flat.size[1]


def holds(flat: FlatPile | None) -> bool:
    return flat is not None and flat.grip > math.tan(FLAT) and flat.holds(SAFE * flat.size[1])


@recent
def flat_of(scene: Scene, pile: Pile) -> FlatPile | None:
    """A turn's taps all leave the same pile."""
    return flat_pile(scene, pile)


def proven_apart(scene: Scene, pile: Pile, piece: int) -> list[int]:
    """The tallest heap, if the piece lies on the table away from it and it has room to spare."""
    flat = flat_of(scene, pile)
    if flat is None or not has_room(flat, top := int(flat.frame[:, 2].argmax()), SAFE):
        return []
    heap = np.flatnonzero(flat.heaps == flat.heaps[top])
    apart = np.linalg.norm(flat.frame[heap, :3] - flat.frame[piece, :3], axis=1).min() > 1.5 * scene.size[0]
    return heap.tolist() if apart and len(heap) > 1 else []
