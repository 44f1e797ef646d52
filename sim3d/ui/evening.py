"""The tally over an evening's rematches."""

from dataclasses import dataclass, field

from sim3d.core.game import Setup
from sim3d.core.turns import Result
from sim3d.host.messages import Invite, Visit


@dataclass
class Evening:
    setup: Setup
    results: list[Result] = field(default_factory=list)
    taught: bool = False  # the coach has been thanked
    invite: Invite | None = None  # if it is hosted here
    visit: Visit | None = None  # if somewhere else

    @property
    def guided(self) -> bool:
        return any(player.coached for player in self.setup.players)

    def wins(self, seat: int) -> int:
        return sum(seat in result.winners for result in self.results)

    def best_score(self, seat: int) -> int | None:
        """Where a low score is good, a game that was given up has none."""
        if self.setup.game.lowest_wins:
            return min((result.scores[seat] for result in self.results if result.payoffs[seat]), default=None)
        return max(result.scores[seat] for result in self.results)
