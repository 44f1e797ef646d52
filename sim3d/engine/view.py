"""All that one seat knows. A player gets this, never the match."""

import random
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from sim3d.engine.moves import Event
from sim3d.engine.setup import Setup
from sim3d.engine.turns import Result, Turns

if TYPE_CHECKING:
    from sim3d.engine.match import Match


@dataclass(frozen=True)
class View:
    """Each game adds the fields of its own table."""

    seat: int
    turns: Turns
    result: Result | None
    events: tuple[Event, ...] = field(repr=False)  # those that this seat witnessed, oldest first
    setup: Setup = field(repr=False)

    def imagine(self, rng: random.Random) -> "Match":
        """A freshly seeded match that fits this view, with whatever the seat cannot know drawn anew."""
        from sim3d.engine.match import Match  # a match makes views, so this cannot stand at the top

        game = self.setup.game.imagine(self, rng)
        game.turns, game.result = self.turns, self.result
        game.told = tuple((event, (self.seat,)) for event in self.events)
        return Match(game, rng.getrandbits(48))
