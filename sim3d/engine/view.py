"""All that one seat knows. A player gets this, never the match."""

import random
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from sim3d.engine.errors import BadInput
from sim3d.engine.events import Events
from sim3d.engine.notes import jot
from sim3d.engine.setup import Setup
from sim3d.engine.turns import Result, Turns

if TYPE_CHECKING:
    from sim3d.engine.match import Match

# What an eye can make out. Exact heights are never shown, since they would give the thicknesses away.
SEEN_MM = 0.25
SEEN_DEG = 0.25


@dataclass(frozen=True)
class View:
    """Each game adds the fields of its own table."""

    seat: int
    turns: Turns
    result: Result | None
    events: Events = field(repr=False)  # those that this seat witnessed, oldest first
    setup: Setup = field(repr=False)

    def note(self, text: object) -> None:
        """Leave a note on the move that is being chosen. The replay shows it; no rival sees it."""
        jot(text)

    def imagine(self, rng: random.Random, physics: str | None = None) -> "Match":
        """A freshly seeded match that fits this view, with whatever the seat cannot know drawn anew."""
        from sim3d.engine.match import Match  # a match makes views, so this cannot stand at the top

        if not isinstance(rng, random.Random):
            raise BadInput(f"imagine needs a random.Random, not {rng!r:.60}.")
        view = replace(self, setup=replace(self.setup, physics=self.setup.physics.other(physics))) if physics else self
        game = self.setup.game.imagine(view, rng)
        game.resume(self)
        return Match(game, rng.getrandbits(48))
