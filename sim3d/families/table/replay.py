"""A table game as a run of moments: the table at each event, and whenever it waits for a move."""

import copy
import functools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from sim3d.core.events import Event, as_event
from sim3d.core.game import NOBODY, Game
from sim3d.core.match import Match
from sim3d.core.owner import game_of
from sim3d.core.recording import Recording, Step
from sim3d.families.table.spread import Spread
from sim3d.families.table.table import spread_of
from sim3d.piles.film import Film
from sim3d.replay.replay import Account, Replay
from sim3d.replay.resume import positions, setup_of


@dataclass(frozen=True)
class Moment:
    view_of: Callable[[int], Any]  # a seat's, or a watcher's
    event: Event | None  # None if the table is at rest: a move is awaited, or the game is over
    flight: Film | None = None  # of a card that was tossed to bring this about
    before: "Moment | None" = None  # the rest from which it was tossed

    @functools.cached_property
    def game(self) -> Any:
        """As everybody knows it."""
        return self.view_of(NOBODY).game

    def spread(self, viewer: int, near: int, offering: bool = False) -> Spread:
        return spread_of(self.view_of(viewer).game, viewer, near, offering and not self.event)

    @property
    def caption(self) -> str:
        return f"{self.game.name(self.event.seat)} {self.event}" if self.event else ""


class Witness:
    """A match's onlooker."""

    def __init__(self) -> None:
        self._seen: list[Moment] = []
        self._rest: Moment | None = None

    def __call__(self, game: Game, told: object) -> None:
        self._seen.append(Moment(copy.copy(game).seen_by, as_event(told)))

    def tell(self, match: Match, step: Step | None) -> list[Moment]:
        """The moments of the step just made, or of the deal."""
        moments, self._seen = [*self._seen, Moment(copy.copy(game_of(match)).seen_by, None)], []
        if step and step.outcome:
            moments[0] = replace(moments[0], flight=step.outcome.film, before=self._rest)
        self._rest = moments[-1]
        return moments


class TableReplay(Replay):
    """A whole recording, but for the rests between events."""

    def __init__(self, recording: Recording, game: type[Game] | None = None) -> None:
        self.setup, witness = setup_of(recording.opening, game), Witness()
        super().__init__(recording, self.setup.game)
        played = zip(positions(recording, game, witness), (None, *recording.steps), strict=True)
        told = [(moment, made) for made, (match, step) in enumerate(played) for moment in witness.tell(match, step)]
        told = [pair for place, pair in enumerate(told) if pair[0].event or place in (0, len(told) - 1)]
        self.moments = [moment for moment, _ in told]
        self.steps_made = [made for _, made in told]  # by each moment

    @property
    def account(self) -> Account:
        result = self.moments[-1].game.result
        return Account(f"Nothing can fall in this game. {result.reason if result else 'It is not over'}.")
