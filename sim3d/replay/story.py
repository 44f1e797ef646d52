"""A table game as a run of moments: the table at each event, and whenever it waits for a move."""

import copy
from dataclasses import dataclass, replace

from sim3d.engine.events import Event, as_event
from sim3d.engine.film import Film
from sim3d.engine.match import Match, game_of
from sim3d.engine.recording import Recording, Step
from sim3d.engine.table.game import TableGame
from sim3d.engine.table.spread import Spread
from sim3d.engine.table.table import EVERYBODY, spread_of
from sim3d.replay.resume import positions, setup_of


@dataclass(frozen=True)
class Moment:
    game: TableGame  # with all its secrets
    event: Event | None  # None if the table is at rest: a move is awaited, or the game is over
    flight: Film | None = None  # of a card that was tossed to bring this about
    before: "Moment | None" = None  # the rest from which it was tossed

    def spread(self, viewer: int, near: int, offering: bool = False) -> Spread:
        known = self.game if viewer == EVERYBODY else self.game.seen_by(viewer).game  # type: ignore[attr-defined]
        return spread_of(known, viewer, near, offering and not self.event)

    @property
    def caption(self) -> str:
        return f"{self.game.name(self.event.seat)} {self.event}" if self.event else ""


class Witness:
    """A match's onlooker."""

    def __init__(self) -> None:
        self._seen: list[Moment] = []
        self._rest: Moment | None = None

    def __call__(self, game: TableGame, told: object) -> None:
        self._seen.append(Moment(copy.copy(game), as_event(told)))

    def tell(self, match: Match, step: Step | None) -> list[Moment]:
        """The moments of the step just made, or of the deal."""
        moments, self._seen = [*self._seen, Moment(copy.copy(game_of(match)), None)], []
        if step and step.outcome:
            moments[0] = replace(moments[0], flight=step.outcome.film, before=self._rest)
        self._rest = moments[-1]
        return moments


class Story:
    """A whole recording, but for the rests between events."""

    def __init__(self, recording: Recording, game: type[TableGame] | None = None) -> None:
        self.setup, witness = setup_of(recording.opening, game), Witness()
        played = zip(positions(recording, game, witness), (None, *recording.steps), strict=True)
        told = [(moment, made) for made, (match, step) in enumerate(played) for moment in witness.tell(match, step)]
        told = [pair for place, pair in enumerate(told) if pair[0].event or place in (0, len(told) - 1)]
        self.recording, self.moments = recording, [moment for moment, _ in told]
        self.steps_made = [made for _, made in told]  # by each moment
