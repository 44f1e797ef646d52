"""Whether a layered tower balances, from centres of mass alone."""

import math
from collections.abc import Sequence

Point = tuple[float, float]


def tipping_margins(layers: Sequence[Sequence[Point]], width: float) -> list[float]:
    """For each layer but the top, how far inside its support the centre of mass of all above it lies.

    `layers` holds the pieces' centres, bottom first; the first layer lies along x. Crossed layers touch in a
    rectangle, bounded one way by the lower layer's outer pieces and the other way by the upper layer's.
    A negative margin tips. Any unit of length will do.
    """
    margins: list[float] = []
    total, count = [0.0, 0.0], 0
    for number in range(len(layers) - 1, 0, -1):
        for x, y in layers[number]:
            total, count = [total[0] + x, total[1] + y], count + 1
        margin = math.inf
        for layer in (number - 1, number):
            across = 0 if layer % 2 else 1
            places = [centre[across] for centre in layers[layer]]
            if not places:
                margin = -math.inf
                break
            load = total[across] / count
            margin = min(margin, load - min(places) + width / 2, max(places) + width / 2 - load)
        margins.append(margin)
    return margins[::-1]
