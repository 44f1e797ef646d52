"""A tower as numbers from -1 to 1, for learning. docs/learning.md describes them."""

import numpy as np
from numpy.typing import NDArray

from sim3d.families.tower.moves import PLACES
from sim3d.families.tower.view import MAX_TAPS, TowerView

FEATURES = 13
_FEELS = ("loose", "tight", "slides", "stuck")


def slot_rows(view: TowerView) -> NDArray[np.float32]:
    """A row for each slot, from 1a up, in the order of the actions. An empty slot's is all 0."""
    scene = view.setup.scene
    (length, width, _), toppings = scene.pieces.size_mm, [topping.name for topping in scene.topping]
    rows, layers, levers = np.zeros((len(scene.letters) * len(PLACES), FEATURES), np.float32), view.layers, view._levers
    places = [levers.rows[piece.slot.layer, piece.slot.place] for piece in view.pieces]
    at = np.array(places)
    rows[at, 0], rows[at, 1], rows[at, 11] = 1, at % 3 == 1, view.tries / MAX_TAPS
    rows[at, 2] = np.array([(layer.count("#") - 1) / 2 for layer in layers])[at // 3]
    rows[at, 3] = 1 / (len(layers) - at // 3)
    rows[at, 4] = np.array(levers.least(None, 0))[at] / (width / 2)
    rows[at, 5] = [piece.x_mm / length for piece in view.pieces]
    rows[at, 6] = [piece.y_mm / length for piece in view.pieces]
    rows[at, 12] = [(toppings.index(piece.topping) + 1) / len(toppings) for piece in view.pieces]
    place_of = {piece.number: place for piece, place in zip(view.pieces, places, strict=True)} if view.taps else {}
    for tap in view.taps:
        if tap.piece in place_of:
            rows[place_of[tap.piece], 7 + _FEELS.index(tap.feel)] = 1
    return np.clip(rows, -1, 1)
