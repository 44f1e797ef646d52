"""The level `full`: every piece free, always. It is the reference for the other two."""

import random
from collections.abc import Callable, Collection
from dataclasses import dataclass

from sim3d.engine.film import FRAMES_PER_S, as_frame
from sim3d.engine.geometry import MM
from sim3d.engine.physical import Outcome, Probe, Quick, Task, Toss
from sim3d.engine.pile import Pile
from sim3d.engine.scene import Scene
from sim3d.physics.flight import fly
from sim3d.physics.hand import Tremor
from sim3d.physics.quick import hurry
from sim3d.physics.rig import Rig, outcome_of
from sim3d.physics.solver import Solver, column_solver
from sim3d.physics.stepper import FullStepper
from sim3d.physics.world import World, lone_pieces

# Uneven pieces take a second or two to find their seats. Play begins when they have stopped to within this.
SETTLED = 0.02 * MM
MAX_SETTLING_S = 4.0


@dataclass(frozen=True)
class Full:
    name: str = "full"
    solver: Solver | None = None  # chosen for each pile, unless a benchmark pins it

    def settle(self, scene: Scene, pile: Pile) -> Outcome:
        def restless(rig: Rig) -> bool:
            watcher = rig.watcher
            return watcher.seconds < MAX_SETTLING_S and watcher.fell_s is None and watcher.moved(0.3) > SETTLED

        # Twice, since the first time leaves friction strained, and rebuilding the world releases that with a jolt.
        first = self._leave(scene, pile, restless)
        return first if first.fell_s is not None else self._leave(scene, pile.resting(first), restless)

    def idle(self, scene: Scene, pile: Pile, seconds: float, progress: Callable[[float], None] | None) -> Outcome:
        def early(rig: Rig) -> bool:
            if progress:
                progress(rig.watcher.seconds)
            return len(rig.watcher.frames) <= round(seconds * FRAMES_PER_S)

        return self._leave(scene, pile, early)

    def begin(self, scene: Scene, pile: Pile, task: Task | Quick, tremor: random.Random) -> FullStepper | Outcome:
        if isinstance(task, Quick):
            return hurry(scene, pile, task, tremor)
        return self.stepper(scene, pile, task, Tremor(scene.hand.tremor_mm * MM, tremor))

    def toss(self, scene: Scene, toss: Toss, tremor: random.Random) -> Outcome:
        return fly(scene, toss, tremor)

    def stepper(
        self, scene: Scene, pile: Pile, task: Task, tremor: Tremor, proven: Collection[int] = ()
    ) -> FullStepper:
        """A heap that is `proven` to stand is left out of the world until the hand comes near it."""
        column = not isinstance(task, Probe) and task.anywhere and task.pinch
        solver = self.solver or (column_solver(scene, as_frame(pile.poses)) if column else None)
        world = World(
            scene, pile, solver, [*([piece] for piece in lone_pieces(scene, pile, task.piece) - set(proven)), proven]
        )
        return FullStepper(world, pile, task, tremor)

    def _leave(self, scene: Scene, pile: Pile, going_on: Callable[[Rig], bool]) -> Outcome:
        world = World(scene, pile, self.solver)
        rig = Rig(world)
        while going_on(rig):
            rig.run(1 / FRAMES_PER_S)
        outcome = outcome_of(rig.watcher.frames, world.loads(), fell_s=rig.watcher.fell_s)
        world.close()
        return outcome
