"""Knocks and clatters, made from decaying tones and noise."""

import wave
from pathlib import Path

import numpy as np

from tools.art.paint import Array

RATE = 22050


def _knock(pitch: float, ring_s: float, rng: np.random.Generator) -> Array:
    t = np.arange(int(RATE * ring_s * 7)) / RATE
    partials = ((1, 1), (2.3, 0.5), (3.9, 0.25))
    tone = sum(level * np.sin(2 * np.pi * pitch * ratio * t) * np.exp(-t * ratio / ring_s) for ratio, level in partials)
    return np.asarray(tone + 0.4 * rng.normal(size=len(t)) * np.exp(-t / 0.002))


def _clatter(knocks: list[tuple[float, float, float, float]], rng: np.random.Generator) -> Array:
    """Each knock is its time, pitch, ring and level."""
    sound = np.zeros(int(RATE * max(at + 7.1 * ring for at, _, ring, _ in knocks)) + 1)
    for at, pitch, ring, level in knocks:
        knock = _knock(pitch, ring, rng) * level
        sound[int(at * RATE) :][: len(knock)] += knock
    return sound


def write_sounds(folder: Path) -> None:
    rng = np.random.default_rng(0)
    tumble = [(0.9 * (1 - 0.72**n), rng.uniform(1100, 1500), 0.012, 0.75**n) for n in range(1, 9)]
    grain = [(t, rng.uniform(1500, 3500), 0.0012, np.sin(t / 0.11 * np.pi)) for t in rng.uniform(0, 0.11, 90)]
    scores: dict[str, tuple[list[tuple[float, float, float, float]], float]] = {
        "loose": ([(0, 1350, 0.02, 1), (0.06, 1750, 0.025, 0.7)], 0.5),  # a light, hollow rattle
        "tight": ([(0, 240, 0.018, 1)], 0.6),  # a dull thud
        "click": ([(0, 900, 0.011, 1)], 0.8),
        "die": (tumble, 0.45),
        "slide": (grain, 0.16),
        "card": ([(0, 2600, 0.003, 0.6), (0.025, 420, 0.005, 1)], 0.25),
        "creak": ([(0.2 * (n / 14) ** 0.8, 190 + 9 * n, 0.006, 1 - n / 18) for n in range(14)], 0.45),  # stick and slip
    }
    for name, (knocks, peak) in scores.items():
        sound = _clatter(knocks, rng)
        with wave.open(str(folder / f"{name}.wav"), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            file.writeframes((sound / np.abs(sound).max() * peak * 32767).astype("<i2").tobytes())
