"""Who sits at the table tonight, and the tally over their rematches."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from sim3d.bots.roster import is_ours, short_name
from sim3d.engine.errors import BadInput
from sim3d.engine.recording import Recording
from sim3d.engine.setup import Player, Setup
from sim3d.engine.turns import Result
from sim3d.physics.levels import find_level
from sim3d.replay.resume import positions, setup_of


@dataclass(frozen=True)
class Seat:
    name: str
    colour: int
    bot: str | None = None
    undo: bool = False
    helped: bool = False

    @property
    def player(self) -> Player:
        return Player(
            self.name, self.bot is None, self.colour, self.bot, self.undo and not self.bot, self.helped and not self.bot
        )


def _title(bot: str) -> str:
    name = short_name(bot)
    return name[:1].upper() + name[1:]


def seats_for(kinds: Sequence[str]) -> list[Seat]:
    """Seats for `you`, `child` and bots' names, each with a name of its own."""
    seats = []
    for index, kind in enumerate(kinds):
        twins, nth = kinds.count(kind), kinds[: index + 1].count(kind)
        if kind == "you":
            seats.append(Seat("You" if twins == 1 else f"Player {index + 1}", index))
        elif kind == "child":
            seats.append(Seat("Child" + f" {nth}" * (twins > 1), index, undo=True, helped=True))
        else:
            seats.append(Seat(_title(kind) + (f" {nth}" if twins > 1 else ""), index, kind))
    return seats


@dataclass(frozen=True)
class Past:
    """A game to go on with."""

    recording: Recording
    path: Path | None = None  # where it is kept; None to begin a new file and leave the old one whole


@dataclass
class Evening:
    setup: Setup
    seats: Sequence[Seat]
    results: list[Result] = field(default_factory=list)
    guided: bool = False  # until the coach has been thanked

    def wins(self, seat: int) -> int:
        return sum(seat in result.winners for result in self.results)

    def best_score(self, seat: int) -> int | None:
        """Where a low score is good, a game that was given up has none."""
        if self.setup.game.lowest_wins:
            return min((result.scores[seat] for result in self.results if result.payoffs[seat]), default=None)
        return max(result.scores[seat] for result in self.results)


def evening_of(past: Past) -> Evening:
    """The same company. In a game that is taken over, the seat to move becomes a person's."""
    setup = setup_of(past.recording.opening)
    if setup.physics.name == "statics":  # at which nothing moves, so there would be nothing to watch
        setup = replace(setup, physics=find_level(None))
    *_, match = positions(past.recording)
    if not match.to_move:
        raise BadInput("That game is over. Take it over from an earlier turn.")
    seats = []
    for player in setup.players:
        # A recording may name a user's file, and opening one must never run code.
        bot = None if player.person else player.bot if is_ours(setup.game, player.bot or "") else "expert"
        name = f"Expert for {player.name}" if bot and player.bot and bot != player.bot else player.name
        seats.append(Seat(name, player.colour, bot, player.undo, player.helped))
    if past.path is None and all(seats[seat].bot for seat in match.to_move):
        seat = seats[match.to_move[0]]
        seats[match.to_move[0]] = Seat(seat.name if any(not other.bot for other in seats) else "You", seat.colour)
    return Evening(replace(setup, players=tuple(seat.player for seat in seats)), seats)
