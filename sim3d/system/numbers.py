"""Numbers in the texts of moves, and their limits."""

import math

NUMBER = r"([-+]?\d+\.?\d*(?:e[-+]?\d+)?)"


def number(value: float) -> str:
    """Every digit that matters, so that text gives back the very same move."""
    return repr(float(value) + 0.0).removesuffix(".0")


def within(value: object, low: float, high: float) -> bool:
    return isinstance(value, int | float) and math.isfinite(value) and low <= value <= high
