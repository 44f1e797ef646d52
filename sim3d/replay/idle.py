"""A scene left to itself, with no players."""

import math
from dataclasses import dataclass

import numpy as np

from sim3d.core.recording import Opening, Recording, Step
from sim3d.physics.levels import Level, Progress
from sim3d.physics.limits import doubts
from sim3d.piles.film import FRAMES_PER_S, MAX_VALUES, as_frame
from sim3d.piles.geometry import MM
from sim3d.piles.pile import Outcome, Pile, lay_out
from sim3d.piles.scene import Scene
from sim3d.system.errors import BadInput

MAX_SECONDS = 600  # every frame is kept in memory


@dataclass(frozen=True)
class Idle:
    recording: Recording
    outcome: Outcome
    warnings: tuple[str, ...]

    @property
    def fell(self) -> bool:
        return self.outcome.fell_s is not None

    @property
    def moved_mm(self) -> float:
        """The furthest that any piece was, at any time, from where it began."""
        start = as_frame(self.recording.opening.pile.poses)[:, :3]
        at_end = np.linalg.norm(as_frame(self.outcome.poses)[:, :3] - start, axis=1).max(initial=0)
        filmed = self.outcome.film.unpack()[:, :, :3]
        return float(max(at_end, np.linalg.norm(filmed - filmed[0], axis=2).max(initial=0))) / MM


def leave_alone(
    scene: Scene,
    seconds: float,
    physics: Level,
    seed: int = 0,
    progress: Progress | None = None,
    pile: Pile | None = None,
) -> Idle:
    pile = pile or lay_out(scene, seed)
    longest = min(MAX_SECONDS, MAX_VALUES // (7 * FRAMES_PER_S * max(len(pile.poses), 1)) - 1)
    if not (math.isfinite(seconds) and 0 <= seconds <= longest):
        raise BadInput(f"This scene can run for 0 to {longest} seconds, not {seconds:g}.")
    outcome = physics.idle(scene, pile, seconds, progress)
    opening = Opening(game=None, physics=physics.name, seed=seed, scene=scene, pile=pile)
    return Idle(
        Recording(opening, (Step(None, "left alone", outcome),)),
        outcome,
        doubts(scene, pile, physics.name != "statics"),
    )
