"""Colours and pictures as arrays of red, green and blue from 0 to 1."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

Array = NDArray[Any]


def rgb(code: str) -> Array:
    return np.array([byte / 255 for byte in bytes.fromhex(code)])


def mix(a: Array | str, b: Array | str, share: ArrayLike) -> Array:
    first, second = (rgb(colour) if isinstance(colour, str) else colour for colour in (a, b))
    t = np.clip(np.asarray(share), 0, 1)[..., None]
    return np.asarray(first * (1 - t) + second * t)


def ramp(low: float, high: float, x: Array) -> Array:
    """0 at `low` and 1 at `high`, smoothly."""
    t = np.clip((x - low) / (high - low), 0, 1)
    return np.asarray(t * t * (3 - 2 * t))


def noise(shape: tuple[int, ...], rows: int, columns: int, seed: int) -> Array:
    """Smooth noise from -0.5 to 0.5, with so many bumps down and across."""
    coarse = Image.fromarray(np.random.default_rng(seed).random((rows, columns)).astype("f"))
    return np.asarray(np.asarray(coarse.resize((shape[1], shape[0]), Image.Resampling.BICUBIC)) - 0.5)


def picture(colours: Array) -> Image.Image:
    return Image.fromarray((np.clip(colours, 0, 1) * 255).astype("u1"))


def wood(pale: str, dark: str, seed: int, size: int, rings: int = 46) -> Image.Image:
    shape = (size, size)
    across = np.linspace(0, 1, size)[:, None]
    year = (across * rings + 2.6 * noise(shape, 7, 3, seed) + 0.9 * noise(shape, 30, 3, seed + 3)) % 1
    late = year**3 * ramp(1.0, 0.85, year)
    fibres = 0.45 * noise(shape, size // 3, 14, seed + 1) + 0.35 * noise(shape, 9, 2, seed + 2)
    return picture(mix(pale, dark, 0.25 + 0.6 * late + fibres))
