"""The levels of physics, by name."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sim3d.engine.errors import unknown
from sim3d.engine.film import FRAMES_PER_S
from sim3d.engine.geometry import MM
from sim3d.engine.physical import Outcome, Physics, Stepper, Task
from sim3d.engine.pile import Pile
from sim3d.engine.scene import Scene
from sim3d.physics.solver import Solver, solver_for

if TYPE_CHECKING:
    from sim3d.physics.rig import Rig

# Uneven pieces take a second or two to find their seats. Play begins when they have stopped to within this.
SETTLED = 0.02 * MM
MAX_SETTLING_S = 4.0


@dataclass(frozen=True)
class Full:
    """Every piece free, always. Imports wait until there is something to simulate."""

    name: str = "full"
    solver: Solver | None = None  # chosen for each pile, unless a benchmark pins it

    def settle(self, scene: Scene, pile: Pile) -> Outcome:
        # Twice, since the first time leaves friction strained, and rebuilding the world releases that with a jolt.
        for _ in range(2):
            rig = self._rig(scene, pile)
            watcher = rig.watcher
            while watcher.seconds < MAX_SETTLING_S and watcher.fell_s is None and watcher.moved(0.3) > SETTLED:
                rig.run(0.1)
            outcome = rig.finish()
            if outcome.fell_s is not None:
                break
            pile = pile.resting_at(outcome.poses)
        return outcome

    def idle(
        self, scene: Scene, pile: Pile, seconds: float, progress: Callable[[float], None] | None = None
    ) -> Outcome:
        rig = self._rig(scene, pile)
        for _ in range(round(seconds * FRAMES_PER_S)):
            rig.run(1 / FRAMES_PER_S)
            if progress:
                progress(rig.watcher.seconds)
        return rig.finish()

    def begin(self, scene: Scene, pile: Pile, task: Task, tremor: random.Random) -> Stepper:
        from sim3d.physics.stepper import FullStepper

        if not pile.settled:
            pile = pile.resting_at(self.settle(scene, pile).poses)
        return FullStepper(scene, pile, task, tremor, self.solver or solver_for(scene, pile))

    def _rig(self, scene: Scene, pile: Pile) -> "Rig":
        from sim3d.physics.rig import Rig

        return Rig(scene, pile, self.solver or solver_for(scene, pile))


LEVELS: dict[str, Physics] = {"full": Full()}


def find_level(name: str | None) -> Physics:
    key = (name or "full").strip().lower()
    if key not in LEVELS:
        raise unknown("physics level", key, LEVELS)
    return LEVELS[key]
