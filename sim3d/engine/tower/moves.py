"""The moves of a tower game, and their text."""

import itertools
import math
import re
from dataclasses import dataclass

from sim3d.engine.errors import IllegalMove
from sim3d.engine.moves import Guided, Move
from sim3d.engine.physical import MAX_PULL_MM_S, TICKS_PER_S, Aim

PLACES = "abc"
WAYS = ("forward", "back", "sideways")
STANDARD_MM_S = 80
MIN_PULL_MM_S = 5
MAX_SHIFT_MM = 10
MAX_PATH_S = 3600


@dataclass(frozen=True, order=True)
class Slot:
    """A place in the tower, written like `5b`: layers count from 1 at the bottom, and `b` is the middle."""

    layer: int
    place: str

    def __str__(self) -> str:
        return f"{self.layer}{self.place}"


@dataclass(frozen=True)
class Tap(Move):
    """Push a piece along its length to feel it, and put it back. The turn goes on."""

    slot: Slot
    firm: bool = False

    def __str__(self) -> str:
        return f"tap {self.slot}" + (" firmly" if self.firm else "")


@dataclass(frozen=True)
class Pull(Move):
    """Draw a piece out and stack it on top, at the place `to`, moved `shift_mm` forward along its length."""

    slot: Slot
    way: str
    to: str
    speed_mm_s: float = STANDARD_MM_S
    shift_mm: float = 0

    def __str__(self) -> str:
        speed = f" at {_number(self.speed_mm_s)} mm/s" if self.speed_mm_s != STANDARD_MM_S else ""
        shift = f" shifted {_number(self.shift_mm)} mm" if self.shift_mm else ""
        return f"pull {self.slot} {self.way}{speed} to {self.to}{shift}"


@dataclass(frozen=True)
class Drag(Guided):
    """Steer a piece by hand. It may end stacked, or be let go while still in the tower."""

    slot: Slot

    def __str__(self) -> str:
        words = [f"drag {self.slot}"]
        for aim, run in itertools.groupby(self.path):
            ticks = len(list(run))
            numbers = ",".join(map(_number, (aim.x_mm, aim.y_mm, aim.turn_deg)))
            words.append(numbers + "!" * aim.release + (f"*{ticks}" if ticks > 1 else ""))
        return " ".join(words)


def beyond_the_hand(move: Move) -> str | None:
    """Why no hand could make this move on any tower; None if one could."""
    if isinstance(move, Pull):
        if move.way not in WAYS:
            return f"A piece is pulled forward, back or sideways, not {move.way!r}."
        if move.way == "sideways" and move.slot.place == "b":
            return "Only a side piece can be pulled sideways."
        if not _within(move.speed_mm_s, MIN_PULL_MM_S, MAX_PULL_MM_S):
            return f"The hand pulls at {MIN_PULL_MM_S} to {MAX_PULL_MM_S} mm/s, not {move.speed_mm_s!r}."
        if not _within(move.shift_mm, -MAX_SHIFT_MM, MAX_SHIFT_MM):
            return f"A piece may be shifted by up to {MAX_SHIFT_MM} mm, not {move.shift_mm!r}."
    if isinstance(move, Drag):
        if len(move.path) > MAX_PATH_S * TICKS_PER_S:
            return f"A drag may last up to {MAX_PATH_S} seconds."
        for aim in move.path:
            if not isinstance(aim, Aim) or not all(_within(v, -1e6, 1e6) for v in (aim.x_mm, aim.y_mm, aim.turn_deg)):
                return f"A drag's path is made of aims on the table, not {aim!r:.80}."
    return None


_NUMBER = r"([-+]?\d+\.?\d*(?:e[-+]?\d+)?)"
_SLOT = r"(\d{1,4})([abc])"
_TAP = re.compile(rf"tap {_SLOT}( firmly)?")
_PULL = re.compile(rf"pull {_SLOT} (\w+)(?: at {_NUMBER} ?mm/s)? to ([abc])(?: shifted {_NUMBER} ?mm)?")
_DRAG = re.compile(rf"drag {_SLOT}(?: (.*))?")
_AIM = re.compile(rf"{_NUMBER},{_NUMBER},{_NUMBER}(!)?(?:\*(\d{{1,6}}))?")


def parse_move(text: str) -> Move:
    text = text.lower()
    if found := _TAP.fullmatch(text):
        return Tap(Slot(int(found[1]), found[2]), firm=bool(found[3]))
    if found := _PULL.fullmatch(text):
        slot = Slot(int(found[1]), found[2])
        return Pull(slot, found[3], found[5], float(found[4] or STANDARD_MM_S), float(found[6] or 0))
    if found := _DRAG.fullmatch(text):
        return Drag(Slot(int(found[1]), found[2]), path=_parse_path(found[3] or ""))
    raise IllegalMove(f"Cannot read the move {text!r:.60}. Moves look like 'tap 5b firmly' or 'pull 5b forward to a'.")


def _parse_path(text: str) -> tuple[Aim, ...]:
    path: list[Aim] = []
    for word in text.split():
        found = _AIM.fullmatch(word)
        if not found:
            raise IllegalMove(f"Cannot read {word!r:.40} in a drag. An aim looks like '12.5,0,0', or '12.5,0,0*30'.")
        path += [Aim(float(found[1]), float(found[2]), float(found[3]), bool(found[4]))] * int(found[5] or 1)
        if len(path) > MAX_PATH_S * TICKS_PER_S:
            raise IllegalMove(f"A drag may last up to {MAX_PATH_S} seconds.")
    return tuple(path)


def _number(value: float) -> str:
    """Every digit that matters, so that text gives back the very same move."""
    return repr(float(value) + 0.0).removesuffix(".0")


def _within(value: object, low: float, high: float) -> bool:
    return isinstance(value, int | float) and math.isfinite(value) and low <= value <= high
