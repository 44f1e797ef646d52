"""Whom a game waits for, and how it ended."""

from collections.abc import Sequence
from dataclasses import dataclass

from sim3d.engine.moves import Move


@dataclass(frozen=True)
class Turns:
    """As one seat knows them."""

    seats: int
    waiting: tuple[int, ...]
    begun: int
    mover: int  # whose turn it is, or last was
    together: bool = False  # those waited for choose at once, in secret
    sealed: Move | None = None  # this seat's choice, if it has made it


@dataclass(frozen=True)
class Result:
    scores: tuple[int, ...]  # for each seat, as the rules count
    payoffs: tuple[float, ...]  # from 0 to 1, higher is better
    winners: tuple[int, ...]  # none in a draw, or alone
    reason: str
    turns: int  # turns begun, the last included


def one_more(scores: Sequence[int], seat: int) -> tuple[int, ...]:
    return tuple(score + (other == seat) for other, score in enumerate(scores))


def one_loser(loser: int, scores: Sequence[int], best_score: int, reason: str, turns: int) -> Result:
    """Everybody else wins. A player alone beats nobody, and is paid by the score."""
    seats = range(len(scores))
    winners = tuple(seat for seat in seats if seat != loser)
    payoffs = tuple(float(seat != loser) for seat in seats) if winners else (min(1.0, scores[0] / best_score),)
    return Result(tuple(scores), payoffs, winners, reason, turns)
