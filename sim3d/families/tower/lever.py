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
    x_sum, y_sum, count = 0.0, 0.0, 0
    spans = [[centre[1 - number % 2] for centre in layer] or [math.inf] for number, layer in enumerate(layers)]
    for number in range(len(layers) - 1, 0, -1):
        for x, y in layers[number]:
            x_sum, y_sum, count = x_sum + x, y_sum + y, count + 1
        xs, ys = (spans[number], spans[number - 1]) if number % 2 else (spans[number - 1], spans[number])
        x, y = x_sum / (count or 1), y_sum / (count or 1)
        margins.append(min(x - min(xs), max(xs) - x, y - min(ys), max(ys) - y) + width / 2)
    return margins[::-1]
