"""A view as numbers from -1 to 1, always as many for one set-up. docs/learning.md describes them."""

import dataclasses
import functools
import math
import zlib
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from sim3d.engine.table.card import Back, Card
from sim3d.engine.table.view import TableView
from sim3d.engine.tower.moves import PLACES
from sim3d.engine.tower.view import MAX_TAPS, TowerView
from sim3d.engine.view import View

Numbers = NDArray[np.float32]

BUCKETS = 2048
SLOT_FEATURES = (
    "piece",
    "middle",
    "fellows",
    "near top",
    "margin",
    "x",
    "y",
    "loose",
    "tight",
    "slides",
    "stuck",
    "taps",
    "topping",
)


@functools.singledispatch
def observe(view: View) -> Numbers:
    """Any game's: each fact has a bucket, found by hashing its name. A few will share one."""
    common = {field.name for field in dataclasses.fields(View)}
    own = view.state if isinstance(view, TableView) else {k: v for k, v in vars(view).items() if k not in common}
    turns = {"seat": view.seat, "turn": view.turns.begun, "mover": view.turns.mover, "sealed": str(view.turns.sealed)}
    numbers = np.zeros(BUCKETS, np.float32)
    for name, value in _facts("", own | turns):
        numbers[zlib.crc32(name.encode()) % BUCKETS] += value
    return np.clip(numbers, -1, 1)


def _facts(path: str, value: object) -> Iterator[tuple[str, float]]:
    if isinstance(value, Card | Back):
        face = repr(value) if isinstance(value, Card) else "?"
        yield f"{path}={face}", 1
        yield f"{path.rpartition('/')[0]} holds {face}", 1 if isinstance(value, Card) else 0.1
    elif isinstance(value, float):
        yield path, math.tanh(value / 100)
    elif isinstance(value, int) and not isinstance(value, bool):
        yield f"{path}={value}", 1
        yield path, math.tanh(value / 20)
    elif isinstance(value, str) and len(value) > 1 and all(letter.isupper() or letter == "." for letter in value):
        for place, letter in enumerate(value):  # pieces, by their letters
            yield f"{path}/{place}={letter}", 1
            yield f"{path} holds {letter}", 0.125
    elif isinstance(value, tuple | dict):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _facts(f"{path}/{key}", part)
    elif dataclasses.is_dataclass(value):
        yield from _facts(path, {field.name: getattr(value, field.name) for field in dataclasses.fields(value)})
    elif value is not None:
        yield f"{path}={value}", 1


@observe.register
def _(view: TowerView) -> Numbers:
    """A row for each slot, from 1a up, in the order of the actions. An empty slot's is all 0."""
    scene = view.setup.scene
    (length, width, _), toppings = scene.pieces.size_mm, [topping.name for topping in scene.topping]
    rows = np.zeros((len(scene.letters), len(PLACES), len(SLOT_FEATURES)), np.float32)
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
    return np.clip(rows.reshape(-1, len(SLOT_FEATURES)), -1, 1)
