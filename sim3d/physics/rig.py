"""A world with its watcher and perhaps a hand, advanced tick by tick."""

from sim3d.engine.film import FRAMES_PER_S, Film
from sim3d.engine.geometry import Pose
from sim3d.engine.physical import TICKS_PER_S, Outcome
from sim3d.engine.pile import Pile
from sim3d.engine.scene import Scene
from sim3d.physics.hand import CARRYING, Hand
from sim3d.physics.solver import Solver
from sim3d.physics.watcher import Watcher
from sim3d.physics.world import World

TICKS_PER_FRAME = TICKS_PER_S // FRAMES_PER_S
_LOADED, _SLIDING_TICKS = 0.8, 8  # a pull of so many weights means that a load slides, for so long afterwards


class Rig:
    def __init__(self, scene: Scene, pile: Pile, solver: Solver) -> None:
        self.world = World(scene, pile, solver)
        self.watcher = Watcher(self.world.frame(), scene.size[2])
        self.hand: Hand | None = None
        self.ticks = self._sliding_until = 0
        self._steps = solver.steps_per_s // TICKS_PER_S

    def tick(self) -> None:
        if self.hand and self.hand.strain > _LOADED and self.hand.grip is not CARRYING:
            self._sliding_until = self.ticks + _SLIDING_TICKS
        self.world.expect_sliding(self.ticks < self._sliding_until or self.watcher.fell_s is not None)
        if self.hand:
            self.hand.drive(self._steps)
        else:
            self.world.step(self._steps)
        self.ticks += 1
        if self.ticks % TICKS_PER_FRAME == 0:
            self.watcher.see(self.world.frame())

    def run(self, seconds: float) -> None:
        for _ in range(round(seconds * FRAMES_PER_S) * TICKS_PER_FRAME):
            self.tick()

    def finish(self, piece: int | None = None, slip_mm: float = 0.0, spot: str | None = None) -> Outcome:
        """Close the world, and keep what happened in it."""
        # Ten nanometres are far below anything that matters, and halve the size of a recording.
        rows = self.world.frame().round(8).tolist()
        poses = tuple(Pose((x, y, z), (i, j, k, w)) for x, y, z, i, j, k, w in rows)
        loads = tuple(round(load, 1) for load in self.world.loads())
        self.world.close()
        film = Film.of(self.watcher.frames)
        return Outcome(poses, film, loads, piece, self.watcher.fell_s, round(slip_mm, 1), spot)
