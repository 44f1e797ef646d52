"""The moves of a race. Each says how long it takes on its player's clock; a person's is the time since their last."""

import re
from dataclasses import dataclass

from sim3d.core.moves import Move
from sim3d.system.errors import IllegalMove
from sim3d.system.numbers import NUMBER, number

QUICKEST_S, LONGEST_S = 0.3, 600.0


@dataclass(frozen=True)
class Timed(Move):
    seconds: float

    def __str__(self) -> str:
        return f"{self.deed} in {number(self.seconds)} s"

    @property
    def deed(self) -> str:
        return "wait"


@dataclass(frozen=True)
class Stand(Timed):
    """Stand a piece on end, to fall towards `facing_deg` or away from it. The hand takes whichever is nearest."""

    x_mm: float
    y_mm: float
    facing_deg: float = 0.0

    @property
    def deed(self) -> str:
        return f"stand at {number(self.x_mm)},{number(self.y_mm)} facing {number(self.facing_deg)}"


@dataclass(frozen=True)
class PutBack(Timed):
    piece: int

    @property
    def deed(self) -> str:
        return f"put back {self.piece}"


@dataclass(frozen=True)
class Push(Timed):
    piece: int

    @property
    def deed(self) -> str:
        return f"push {self.piece}"


def parse_move(text: str) -> Timed:
    if timed := re.fullmatch(rf"(.*) in {NUMBER} ?s", text.lower()):
        deed, seconds = timed[1], float(timed[2])
        if found := re.fullmatch(rf"stand at {NUMBER}, ?{NUMBER}(?: facing {NUMBER})?", deed):
            return Stand(seconds, float(found[1]), float(found[2]), float(found[3] or 0))
        if found := re.fullmatch(r"(push|put back) (\d{1,4})", deed):
            return (Push if found[1] == "push" else PutBack)(seconds, int(found[2]))
        if deed == "wait":
            return Timed(seconds)
    raise IllegalMove(f"Cannot read the move {text!r:.60}. Moves look like 'stand at 30,-120 facing 0 in 0.5 s'.")
