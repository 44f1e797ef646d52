"""A pile that nobody touches, stepped in parts. What does not touch a part then cannot change its steps or its fate."""

import numpy as np
from numpy.typing import NDArray

from sim3d.physics.solver import Solver, path_of, solver_for
from sim3d.physics.statics.balance import needs_friction
from sim3d.physics.steering import TICKS_PER_S
from sim3d.physics.stirring import Stirrer
from sim3d.physics.world import World
from sim3d.piles.clusters import clusters_of
from sim3d.piles.film import Frame, as_frame
from sim3d.piles.geometry import MM
from sim3d.piles.pile import Pile, sizes_of
from sim3d.piles.scene import Scene

Part = tuple[list[int], Solver]

_STEADYING_TICKS = 36
_DROPPED = 0.4 * MM  # while it was steadied: then it is not taking up its weight, but falling
_STIRRED = 1 * MM


class Met(Exception):
    """Two parts have come near each other. All must be stepped again from the start, in these `parts`."""

    def __init__(self, parts: list[Part]) -> None:
        self.parts = parts


def parts_of(scene: Scene, pile: Pile) -> list[Part]:
    """Heaps that need the same steps share a world, where Bullet solves each by itself."""
    path, parts = path_of(scene, pile), dict[Solver, list[int]]()
    if scene.stirs and pile.poses:  # which may bring anything against anything, at any angle
        return [(list(range(len(pile.poses))), solver_for(path, skews=True, rubs=needs_friction(scene, pile)))]
    for cluster in clusters_of(as_frame(pile.poses), sizes_of(scene, pile)):
        solver = solver_for(path.only(cluster), rubs=needs_friction(scene, pile.only(cluster)))
        parts.setdefault(solver, []).extend(cluster)
    return [(members, solver) for solver, members in parts.items()]


class Islands:
    def __init__(self, scene: Scene, pile: Pile, parts: list[Part], new: bool) -> None:
        """A `new` pile is let go gently, or the jolt of taking up its weight would topple one near the brink."""
        self._scene, self._pile, self._parts, self._start = scene, pile, parts, as_frame(pile.poses)
        self._radii, self._part_of = np.linalg.norm(sizes_of(scene, pile), axis=1) / 2, np.zeros(len(pile.poses), int)
        self._last, self._worlds = self._start, []
        for number, (part, solver) in enumerate(parts):
            self._part_of[part] = number
            absent = set(range(len(pile.poses))) - set(part)
            world = World(scene, pile, solver, absent=absent)
            if new and not self._steady(world):
                world.close()
                world = World(scene, pile, solver, absent=absent)
            self._worlds.append(world)
        self._steppers = [Stirrer(w, scene.stirs, scene.block.weight) if scene.stirs else w for w in self._worlds]

    def _steady(self, world: World) -> bool:
        world.steady(True)
        for _ in range(_STEADYING_TICKS):
            world.step(round(1 / TICKS_PER_S / world.step_s))
            if (self._start[:, 2] - world.frame()[:, 2]).max() > _DROPPED:
                return False
        world.steady(False)
        return True

    def run(self, seconds: float, falling: bool) -> Frame:
        """Returns the poses after so much longer. Raises Met."""
        frame = self._start.copy()
        for world, stepper, (part, _) in zip(self._worlds, self._steppers, self._parts, strict=True):
            world.expect_sliding(falling and bool((np.abs(self._last - self._start)[part, :3] > _STIRRED).any()))
            stepper.step(round(seconds / world.step_s))
            frame[part] = world.frame()[part]
        if len(self._parts) > 1:
            self._keep_apart(frame[:, :3], np.linalg.norm(frame[:, :3] - self._last[:, :3], axis=1))
        self._last = frame
        return frame

    def _keep_apart(self, at: NDArray[np.float64], strides: NDArray[np.float64]) -> None:
        stirred = np.flatnonzero(np.linalg.norm(at - self._start[:, :3], axis=1) > _STIRRED)
        reach = self._radii + strides
        near = np.linalg.norm(at[stirred, None] - at, axis=2) < reach[stirred, None] + reach
        for one, other in np.argwhere(near & (self._part_of[stirred, None] != self._part_of))[:1].tolist():
            met = {int(self._part_of[stirred[one]]), int(self._part_of[other])}
            rest = [part for number, part in enumerate(self._parts) if number not in met]
            joined = sorted(piece for number in met for piece in self._parts[number][0])
            rubs = needs_friction(self._scene, pile := self._pile.only(joined))
            raise Met([*rest, (joined, solver_for(path_of(self._scene, pile), rubs=rubs))])

    def loads(self) -> list[float]:
        return [sum(loads) for loads in zip(*(world.loads() for world in self._worlds), strict=True)]

    def forces(self) -> NDArray[np.float64]:
        return np.concatenate([np.empty((0, 11)), *(world.forces() for world in self._worlds)])

    def close(self) -> None:
        for world in self._worlds:
            world.close()
