"""Cells of a table on which cards lie side by side."""

import functools
from collections.abc import Collection

from sim3d.cards import Cell


def cells(columns: int, rows: int) -> tuple[Cell, ...]:
    """In reading order."""
    return tuple((column, row) for row in range(rows) for column in range(columns))


@functools.cache
def beside(cell: Cell) -> tuple[Cell, ...]:
    column, row = cell
    return (column, row - 1), (column - 1, row), (column + 1, row), (column, row + 1)


def around(taken: Collection[Cell]) -> list[Cell]:
    """The empty cells that touch these."""
    return sorted({near for cell in taken for near in beside(cell) if near not in taken})


def box(taken: Collection[Cell]) -> tuple[int, int, int, int]:
    """The left column, the top row, the width and the height."""
    columns, rows = zip(*taken, strict=True)
    left, top = min(columns), min(rows)
    return left, top, max(columns) - left + 1, max(rows) - top + 1
