"""A view as numbers from -1 to 1, always as many for one set-up. docs/learning.md describes them."""

import dataclasses
import math
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim3d.core.match import View

Numbers = NDArray[np.float32]

BUCKETS = 2048


def observe(view: View) -> Numbers:
    """Unless the family has a way of its own, each fact has a bucket, found by hashing its name. A few share one."""
    if own_way := view.setup.game.game_family.observe:
        return np.asarray(own_way(view))
    common = {field.name for field in dataclasses.fields(View)}
    return hashed(view, {name: value for name, value in vars(view).items() if name not in common})


def hashed(view: View, own: dict[str, Any]) -> Numbers:
    turns = {"seat": view.seat, "turn": view.turns.begun, "mover": view.turns.mover, "sealed": str(view.turns.sealed)}
    numbers = np.zeros(BUCKETS, np.float32)
    for name, value in _facts("", own | turns):
        numbers[zlib.crc32(name.encode()) % BUCKETS] += value
    return np.clip(numbers, -1, 1)


def _facts(path: str, value: object) -> Iterator[tuple[str, float]]:
    if as_facts := getattr(value, "as_facts", None):
        yield from as_facts(path)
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
