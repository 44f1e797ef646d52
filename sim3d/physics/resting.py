"""A pile that nobody touches, at each level."""

from collections.abc import Callable

import numpy as np

from sim3d.physics.proofs import SAFE, has_room
from sim3d.physics.rig import Rig, outcome_of
from sim3d.physics.solver import Solver
from sim3d.physics.statics.balance import balance
from sim3d.physics.statics.flat import flat_pile
from sim3d.physics.watcher import Watcher
from sim3d.physics.world import World
from sim3d.piles.film import FRAMES_PER_S, as_frame
from sim3d.piles.geometry import MM
from sim3d.piles.pile import Outcome, Pile
from sim3d.piles.scene import Scene

# Uneven pieces take a second or two to find their seats. Play begins when they have stopped to within this.
SETTLED = 0.02 * MM
MAX_SETTLING_S = 4.0
_LARGEST_PROGRAMME = 150  # pieces; beyond that stepping is cheaper than the linear programme


def simulate(
    scene: Scene,
    pile: Pile,
    seconds: float | None,
    solver: Solver | None = None,
    progress: Callable[[float], None] | None = None,
) -> Outcome:
    """Every piece is free. With no `seconds`, it runs until the pile is at rest."""

    def going_on(watcher: Watcher) -> bool:
        if progress:
            progress(watcher.seconds)
        if seconds is not None:
            return len(watcher.frames) <= round(seconds * FRAMES_PER_S)
        return watcher.seconds < MAX_SETTLING_S and watcher.fell_s is None and watcher.moved(0.3) > SETTLED

    def leave(pile: Pile) -> Outcome:
        rig = Rig(world := World(scene, pile, solver))
        while going_on(rig.watcher):
            rig.run(1 / FRAMES_PER_S)
        outcome = outcome_of(rig.watcher.frames, world.loads(), fell_s=rig.watcher.fell_s)
        world.close()
        return outcome

    # It settles twice, since the first time leaves friction strained, and rebuilding releases that with a jolt.
    first = leave(pile)
    return first if seconds is not None or first.fell_s is not None else leave(pile.resting(first))


def prove(scene: Scene, pile: Pile, seconds: float | None) -> Outcome | None:
    if seconds is not None and seconds < 0.5:
        return None
    frames = round((seconds or 0) * FRAMES_PER_S)
    start, flat = as_frame(pile.poses), flat_pile(scene, pile)
    if flat and flat.bearing:
        flat = flat_pile(scene, pile, flat.bearing.seated)  # a tower that has seated itself leans, and so seats again
    if flat and flat.bearing:
        one_of_each = np.unique(flat.heaps, return_index=True)[1].tolist()
        if all(has_room(flat, piece, SAFE) for piece in one_of_each) or (
            len(start) <= _LARGEST_PROGRAMME and balance(scene, pile).margin_mm * MM >= SAFE * scene.size[1]
        ):
            return outcome_of([start, *[flat.bearing.seated] * max(frames, 1)], flat.loads.tolist())
    return None


def estimate(scene: Scene, pile: Pile) -> Outcome:
    start, flat = as_frame(pile.poses), flat_pile(scene, pile)
    if flat and flat.bearing:
        return outcome_of([start, flat.bearing.seated], flat.loads.tolist())
    found = balance(scene, pile)
    return outcome_of([start], found.carries or [0.0] * len(start), fell_s=None if found.stands else 0.0)
