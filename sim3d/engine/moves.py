"""Moves, and the events of the die and the hand."""

import dataclasses
from dataclasses import dataclass, field
from typing import Self

from sim3d.engine.events import Event
from sim3d.engine.physical import Aim


@dataclass(frozen=True)
class Move:
    """What a player does. `str(move)` is readable, and `match.parse` reads it back."""


@dataclass(frozen=True)
class Guided(Move):
    """A move made by steering the hand: one aim for each tick."""

    path: tuple[Aim, ...] = field(default=(), kw_only=True, repr=False)
    pinch_n: float | None = field(default=None, kw_only=True)  # of chopsticks; None for the game's usual
    grip_mm: float = field(default=0.0, kw_only=True)  # where they grip, from the piece's middle

    def along(self, path: tuple[Aim, ...]) -> Self:
        return dataclasses.replace(self, path=path)


@dataclass(frozen=True)
class Rolled(Event):
    face: str
    again: bool = False  # the roll does not count

    def __str__(self) -> str:
        return f"rolled {self.face}" + (", which is not to be had, and rolled again" if self.again else "")


@dataclass(frozen=True)
class Opened(Event):
    """A piece's topping was lifted."""

    piece: int
    penalty: str | None  # what was written on its wasabi, if it had any

    def __str__(self) -> str:
        return f'found wasabi: "{self.penalty}"' if self.penalty else "found no wasabi"


@dataclass(frozen=True)
class Felt(Event):
    """A piece was tapped."""

    piece: int
    place: str
    firm: bool
    slip_mm: float
    loose: bool

    @property
    def feel(self) -> str:
        if self.firm:
            return "slides" if self.loose else "stuck"
        return "loose" if self.loose else "tight"

    def __str__(self) -> str:
        return f"tapped {self.place}{' firmly' if self.firm else ''}: {self.feel}"
