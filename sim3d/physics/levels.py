"""The levels of physics, by name. pybullet and SciPy are imported only when there is something to work out."""

import functools
import importlib
import random
from collections.abc import Callable
from dataclasses import dataclass

from sim3d.engine.errors import unknown
from sim3d.engine.physical import Outcome, Physics, Quick, Stepper, Task, Toss
from sim3d.engine.pile import Pile
from sim3d.engine.scene import Scene

_HOMES = {"full": ("full", "Full"), "fast": ("fast", "Fast"), "statics": ("stepless", "Stepless")}
DEFAULT = "fast"


@functools.cache
def _load(name: str) -> Physics:
    module, kind = _HOMES[name]
    level: Physics = getattr(importlib.import_module(f"sim3d.physics.{module}"), kind)()
    return level


@dataclass(frozen=True)
class Level:
    name: str

    def other(self, name: str) -> "Level":
        return find_level(name)

    def settle(self, scene: Scene, pile: Pile) -> Outcome:
        return _load(self.name).settle(scene, pile)

    def idle(self, scene: Scene, pile: Pile, seconds: float, progress: Callable[[float], None] | None) -> Outcome:
        return _load(self.name).idle(scene, pile, seconds, progress)

    def begin(self, scene: Scene, pile: Pile, task: Task | Quick, tremor: random.Random) -> Stepper | Outcome:
        if not pile.loads:  # an imagined pile has yet to settle
            pile = pile.resting(self.settle(scene, pile))
        return _load(self.name).begin(scene, pile, task, tremor)

    def toss(self, scene: Scene, toss: Toss, tremor: random.Random) -> Outcome:
        return _load(self.name).toss(scene, toss, tremor)


def find_level(name: str | None) -> Level:
    key = (name or DEFAULT).strip().lower()
    if key not in _HOMES:
        raise unknown("physics level", key, _HOMES)
    return Level(key)
