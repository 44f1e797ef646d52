"""How finely a pile must be stepped for it to stand when a real one would.

An iterative solver leaves every contact slightly springy, with a stiffness that goes as iterations x (steps/s)^2.
A springy tower buckles under its own weight, and the stiffness that it needs grows steeply with its height.
"""

from dataclasses import dataclass

from sim3d.engine.pile import Pile
from sim3d.engine.scene import Scene


@dataclass(frozen=True)
class Solver:
    steps_per_s: int  # a multiple of the hand's ticks
    iterations: int


BASELINE = Solver(1920, 6)

# Up to so many layers. Tall towers have fewer contacts, which pays for much of their finer steps.
_BY_HEIGHT = ((19, BASELINE), (22, Solver(2880, 4)), (27, Solver(3840, 4)))
_TALLEST = Solver(5760, 4)

# A stack in single file, such as an overhang, balances on tiny margins. It has few contacts, so it can afford this.
_SINGLE_FILE = Solver(3840, 100)


def solver_for(scene: Scene, pile: Pile) -> Solver:
    thickness = scene.size[2]
    layers = round(max((pose.at[2] for pose in pile.poses), default=0.0) / thickness + 0.5)
    levels = len({round(pose.at[2] / thickness - 0.5) for pose in pile.poses})
    if levels > 1 and len(pile.poses) < 1.3 * levels:
        return _SINGLE_FILE
    return next((solver for height, solver in _BY_HEIGHT if layers <= height), _TALLEST)
