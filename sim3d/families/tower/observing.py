"""A tower as numbers from -1 to 1, for learning. docs/learning.md describes them."""

import numpy as np
from numpy.typing import NDArray

from sim3d.families.tower.moves import PLACES
from sim3d.families.tower.view import MAX_TAPS, TowerView

FEATURES = 13


def slot_rows(view: TowerView) -> NDArray[np.float32]:
    """A row for each slot, from 1a up, in the order of the actions. An empty slot's is all 0."""
    scene = view.setup.scene
    (length, width, _), toppings = scene.pieces.size_mm, [topping.name for topping in scene.topping]
    rows = np.zeros((len(scene.letters), len(PLACES), FEATURES), np.float32)
    for piece in view.pieces:
        slot = piece.slot
        feels = {tap.feel for tap in view.taps if tap.piece == piece.number}
        rows[slot.layer - 1, PLACES.index(slot.place)] = (
            1,
            slot.place == "b",
            (view.layers[slot.layer - 1].count("#") - 1) / 2,
            1 / (1 + len(view.layers) - slot.layer),
            view.margin_mm(slot) / (width / 2),
            piece.x_mm / length,
            piece.y_mm / length,
            *(feel in feels for feel in ("loose", "tight", "slides", "stuck")),
            view.tries / MAX_TAPS,
            (toppings.index(piece.topping) + 1) / len(toppings),
        )
    return np.clip(rows.reshape(-1, FEATURES), -1, 1)
