"""What happened, as one seat witnessed it."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, overload

from sim3d.engine.chain import Chain, roll, unroll

Aside = tuple[int, Sequence[int], Any]  # how many public events came before it, its audience, and the event


@dataclass(frozen=True)
class Event:
    """Something that happened on a seat's move. `str(event)` reads on from the player's name."""

    seat: int


@dataclass(frozen=True)
class Did(Event):
    """Anything that needs only telling. The things that it is `about` fill the braces of its wording."""

    wording: str
    about: tuple[object, ...] = ()

    def __str__(self) -> str:
        return self.wording.format(*map(_named, self.about)) if self.about else self.wording


def _named(thing: object) -> str:
    if isinstance(thing, tuple):
        *others, last = map(_named, thing)
        return f"{', '.join(others)} and {last}" if others else last
    return "you" if thing == "You" else str(getattr(thing, "name", thing))  # the window's name for a lone person


def as_event(told: Any) -> Event:
    """A game keeps a `Did` as its bare fields until somebody reads it, which in a search is never."""
    return told if isinstance(told, Event) else Did(*told)


class Events(Sequence[Event]):
    """Oldest first. It costs nothing until it is read, however long the game."""

    def __init__(self, public: Chain, asides: tuple[Aside, ...]) -> None:
        self.public, self.asides = public, asides

    @functools.cached_property
    def _merged(self) -> tuple[Event, ...]:
        told = unroll(self.public)
        for place, _, aside in reversed(self.asides):
            told.insert(place, aside)
        return tuple(map(as_event, told))

    @overload
    def __getitem__(self, index: int) -> Event: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Event, ...]: ...
    def __getitem__(self, index: int | slice) -> Event | tuple[Event, ...]:
        return self._merged[index]

    def __len__(self) -> int:
        return self.public[1] + len(self.asides)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self._merged == tuple(other)

    def __hash__(self) -> int:
        return hash(self._merged)

    def __repr__(self) -> str:
        return repr(self._merged)

    def __getstate__(self) -> tuple[list[Any], tuple[Aside, ...]]:
        return unroll(self.public), self.asides

    def __setstate__(self, state: tuple[list[Any], tuple[Aside, ...]]) -> None:
        self.public, self.asides = roll(state[0]), state[1]
