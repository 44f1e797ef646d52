"""How finely a pile must be stepped for it to stand when a real one would.

An iterative solver can hold a contact only so stiffly: as iterations x (steps/s)^2. A tower on springy contacts
buckles under its own weight, and the stiffness that it needs grows steeply with its height.
"""

import math
from dataclasses import dataclass

import numpy as np

from sim3d.piles.film import Frame, axes_of, layers_of
from sim3d.piles.scene import Scene


@dataclass(frozen=True)
class Solver:
    """Each corner of a contact is a spring that only pushes, and that creeps to its depth and does not bounce.

    Left to itself, Bullet gets its springs from what it forgets between steps. Those are not quite symmetric, and
    a tower on them can rock itself apart. `plain` asks for them all the same, as the yardstick for speed.
    """

    steps_per_s: int  # a multiple of the hand's ticks
    iterations: int
    creep_s: float = 0.15  # any shorter and a tall tower sways on for seconds
    firmness: float = 0.2  # half as much again, and tall towers shiver
    plain: bool = False

    @property
    def stiffness(self) -> float:
        """Of one corner, in newtons a metre for each kilogram of a piece."""
        return self.firmness * self.iterations * self.steps_per_s**2


SLIDING_CREEP_S = 0.006  # the same springs, quick enough to keep sliding pieces within 0.05 mm of their faces

# Plain pybullet at the cheapest settings that hold a late tower.
BASELINE = Solver(1920, 6, plain=True)

# Up to so many layers. Tall towers have fewer contacts, which pays for much of their finer steps.
_BY_HEIGHT = ((20, Solver(1920, 6)), (25, Solver(2400, 6)), (29, Solver(2880, 6)))
_TALLEST = Solver(3840, 6)

# A stack in single file, such as an overhang, balances on tiny margins. It has few contacts, so it can afford this.
_SINGLE_FILE = Solver(3840, 200, firmness=0.02)
# A column built with chopsticks is in single file too, but it is not on the brink, and it must keep up with a person.
# Between two pieces that lie almost parallel Bullet keeps changing its corners, which rocks a column on slow springs.
_COLUMNS = ((14, Solver(1920, 20, plain=True)), (math.inf, Solver(3840, 12, plain=True)))
_LONGEST_FILE = 30


def solver_for(scene: Scene, frame: Frame) -> Solver:
    layers = layers_of(frame, scene.size[2])
    levels = np.unique(layers)
    if (
        len(levels) > _COLUMNS[0][0]
        and (layers > 0).sum() < len(levels)
        and _askew(frame[np.argsort(layers)][-len(levels) + 1 :])
    ):
        return column_solver(scene, frame)
    if len(levels) > 1 and len(frame) < min(1.3 * len(levels), _LONGEST_FILE + 1):
        return _SINGLE_FILE
    return next((solver for height, solver in _BY_HEIGHT if levels.max(initial=0) < height), _TALLEST)


def _askew(column: Frame) -> bool:
    """Whether most pieces lie almost along the one beneath, but not quite."""
    along = axes_of(column)[:, 0]
    cosines = np.abs((along[1:] * along[:-1]).sum(axis=1))
    return bool(((cosines > 0.9) & (cosines < 1 - 1e-6)).mean() > 0.5)


def column_solver(scene: Scene, frame: Frame) -> Solver:
    return next(solver for height, solver in _COLUMNS if layers_of(frame, scene.size[2]).max() < height)
