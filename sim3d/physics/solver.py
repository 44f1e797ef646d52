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
    # Each step starts from the last one's contact forces, which fade over this time. With a short memory a sway
    # goes on for ever, and in a tall tower can feed itself. With a long one it dies within a second or two.
    memory_s: float = 0.13
    # How fast overlap is pushed out, against that fading. Near 1 the tower is stiffest, and has no damping left.
    firmness: float = 0.5

    @property
    def forgetting(self) -> float:
        """The share of a contact's force that is forgotten at each step."""
        return 1 / (self.memory_s * self.steps_per_s)


# The yardstick for speed: plain pybullet at the cheapest settings that hold a late tower.
BASELINE = Solver(1920, 6, memory_s=10 / 1920, firmness=0.8)

# Up to so many layers. Tall towers have fewer contacts, which pays for much of their finer steps.
_BY_HEIGHT = ((18, Solver(2400, 4)), (21, Solver(2880, 4)), (26, Solver(3840, 4)))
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
