"""Whom a game waits for, and how it ended."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Turns:
    """`waiting` is one seat for a turn, and would be several for sealed moves or a race."""

    seats: int
    waiting: tuple[int, ...] = ()
    begun: int = 0

    def to(self, seat: int) -> "Turns":
        return Turns(self.seats, (seat,), self.begun + 1)

    def next(self) -> "Turns":
        """The turn passes to the left."""
        return self.to((self.waiting[0] + 1) % self.seats)

    def over(self) -> "Turns":
        return Turns(self.seats, (), self.begun)


@dataclass(frozen=True)
class Result:
    scores: tuple[int, ...]  # for each seat, as the rules count
    payoffs: tuple[float, ...]  # from 0 to 1, higher is better
    winners: tuple[int, ...]  # none in a draw, or alone
    reason: str
    turns: int  # turns begun, the last included


def one_loser(loser: int, scores: Sequence[int], best_score: int, reason: str, turns: int) -> Result:
    """Everybody else wins. A player alone beats nobody, and is paid by the score."""
    seats = range(len(scores))
    winners = tuple(seat for seat in seats if seat != loser)
    payoffs = tuple(float(seat != loser) for seat in seats) if winners else (min(1.0, scores[0] / best_score),)
    return Result(tuple(scores), payoffs, winners, reason, turns)
