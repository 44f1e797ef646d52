"""Piles whose fate is known from statics, for the bench and the tests."""

import json
import random
from collections.abc import Sequence

from sim3d.engine.geometry import MM
from sim3d.engine.pile import TOWER_GAP
from sim3d.engine.scene import Scene
from sim3d.engine.scene_file import parse_scene
from sim3d.physics.statics import tipping_margins

PIECES = 48
LENGTH_MM, WIDTH_MM, THICKNESS_MM = 45, 15, 12
FRESH = ("###",) * 16


def tower(layers: Sequence[str], ideal: bool = True) -> Scene:
    return parse_scene("[pieces]\ntolerance_mm = 0\n" * ideal + f"[tower]\nlayers = {json.dumps(list(layers))}")


def overhang(pieces: int, share: float) -> Scene:
    """So many pieces lean out from one more, each by `share` of its limit, L/2i for the i-th from the top."""
    text, x = "[pieces]\ntolerance_mm = 0\n", 0.0
    for level in range(pieces + 1):
        x += share * LENGTH_MM / (2 * (pieces + 1 - level)) if level else 0
        text += f"[[piece]]\nat_mm = [{x}, 0, {THICKNESS_MM * (level + 0.5)}]\n"
    return parse_scene(text)


def margin_mm(layers: Sequence[str]) -> float:
    pitch = WIDTH_MM + TOWER_GAP / MM
    offsets = [[(slot - 1) * pitch for slot, letter in enumerate(layer) if letter != "."] for layer in layers]
    centres = [[(a, 0.0) if number % 2 else (0.0, a) for a in layer] for number, layer in enumerate(offsets)]
    return min(tipping_margins(centres, WIDTH_MM))


def legal_tower(height: int, rng: random.Random, least_margin_mm: float = 4) -> list[str]:
    """A tower that 48 pieces can reach by legal moves, whose every load lies this far inside its support."""
    while True:
        layers = [list(layer) for layer in FRESH]
        while len(layers) < height or (layers[-1].count("#") < 3 and rng.random() < 0.5):
            spare = [
                (number, slot)
                for number, layer in enumerate(layers[: -1 if layers[-1].count("#") == 3 else -2])
                for slot in range(3)
                if layer[slot] == "#" and (layer[1] == "#" if slot != 1 else layer[0] == layer[2] == "#")
            ]
            if not spare:
                break
            # Middles leave nothing more to take, so the tallest towers are reached by taking sides.
            number, slot = rng.choices(spare, [1 if slot != 1 else 4 / (height - 15) ** 0.7 for _, slot in spare])[0]
            layers[number][slot] = "."
            if "." not in layers[-1]:
                layers.append(list("..."))
            layers[-1][rng.choice([slot for slot in range(3) if layers[-1][slot] == "."])] = "#"
        rows = ["".join(layer) for layer in layers]
        if len(rows) == height and margin_mm(rows) >= least_margin_mm:
            return rows
