"""Who sits at the table tonight, and the tally over their rematches."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sim3d.bots.roster import make_bot
from sim3d.engine.game import Game
from sim3d.engine.setup import Player, Setup
from sim3d.engine.turns import Result


@dataclass(frozen=True)
class Seat:
    name: str
    colour: int
    bot: str | None = None

    @property
    def player(self) -> Player:
        return Player(self.name, self.bot is None, self.colour)


def seats_for(game: type[Game], kinds: Sequence[str]) -> list[Seat]:
    """Seats for `you` and bots' names, each with a name of its own."""
    seats = []
    for index, kind in enumerate(kinds):
        twins, nth = kinds.count(kind), kinds[: index + 1].count(kind)
        if kind == "you":
            seats.append(Seat("You" if twins == 1 else f"Player {nth}", index))
        else:
            make_bot(game, kind)
            seats.append(Seat(kind.capitalize() + (f" {nth}" if twins > 1 else ""), index, kind))
    return seats


@dataclass
class Evening:
    setup: Setup
    seats: Sequence[Seat]
    results: list[Result] = field(default_factory=list)

    def wins(self, seat: int) -> int:
        return sum(seat in result.winners for result in self.results)

    def best_score(self, seat: int) -> int | None:
        """Where a low score is good, a game that was given up has none."""
        if self.setup.game.lowest_wins:
            return min((result.scores[seat] for result in self.results if result.payoffs[seat]), default=None)
        return max(result.scores[seat] for result in self.results)
