"""How a hand shakes."""

import math
import random


class Tremor:
    """A slow drift with a quick shake on it, in each of x, y, z and yaw. `size` is their standard deviation."""

    _WAVES = ((0.3, 0.7, 1.3), (6.0, 9.0, 0.55))  # lowest and highest Hz, and amplitude; the squares sum to 2
    _ONSET_S = 0.3

    def __init__(self, size: float, rng: random.Random) -> None:
        self._waves = [
            [
                (size * share, math.tau * rng.uniform(low, high), rng.uniform(0, math.tau))
                for low, high, share in self._WAVES
            ]
            for _ in range(4)
        ]

    def at(self, seconds: float) -> list[float]:
        onset = min(1.0, seconds / self._ONSET_S)
        return [onset * sum(a * math.sin(w * seconds + phase) for a, w, phase in axis) for axis in self._waves]
