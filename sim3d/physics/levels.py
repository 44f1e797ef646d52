"""The three levels of physics. None keeps any state: each call rebuilds its world from the pile."""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace

from msgspec import UNSET

from sim3d.physics.solver import Tuning
from sim3d.physics.task import Conditions, Stepper, Task
from sim3d.piles.film import Frame
from sim3d.piles.pile import Outcome, Pile
from sim3d.piles.scene import Scene
from sim3d.system.errors import unknown

Progress = Callable[[float, Frame], None]  # is told the seconds so far, and how things then lie

NAMES = ("full", "fast", "statics")
DEFAULT = "fast"
VERSION = 2  # raise it when a seed no longer gives the game that it gave: runs then judge their games apart


@dataclass(frozen=True)
class Level:
    name: str
    tuning: Tuning = None
    brief: bool = False  # for a game that is not recorded

    def settle(self, scene: Scene, pile: Pile) -> Outcome:
        """Leave a newly built pile alone until it is at rest."""
        return self.idle(replace(scene, poke=UNSET, shake=UNSET, tilt=UNSET) if scene.stirs else scene, pile, None)

    def idle(self, scene: Scene, pile: Pile, seconds: float | None, progress: Progress | None = None) -> Outcome:
        """Leave a pile alone for so long, or else until it is at rest."""
        from sim3d.physics import resting  # a game of cards never loads the world or statics

        if scene.stirs:  # nothing but stepping says what comes of them
            return resting.simulate(scene, pile, seconds, self.tuning, progress)
        if self.name == "statics":
            return resting.estimate(scene, pile)
        proven = resting.prove(scene, pile, seconds) if self.name == "fast" else None
        return proven or resting.simulate(scene, pile, seconds, self.tuning, progress)

    def begin(
        self, scene: Scene, pile: Pile, task: Task, rng: random.Random, steadied: bool = False
    ) -> Stepper | Outcome:
        """A task to step through, or its outcome if that is known at once."""
        if pile.poses and not pile.loads:  # an imagined pile has yet to settle
            pile = pile.resting(self.settle(scene, pile))
        given = Conditions(scene, pile, rng, steadied, self.tuning, self.brief)
        estimated = task.estimate(given) if self.name == "statics" else None
        return estimated or (task.prove(given) if self.name != "full" else None) or task.simulate(given)


def find_level(name: str | None) -> Level:
    key = (name or DEFAULT).strip().lower()
    if key not in NAMES:
        raise unknown("physics level", key, NAMES)
    return Level(key)
