"""Piles left alone stand when statics says that they should, and fall when it says that they should not."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

from sim3d.engine.pile import lay_out
from sim3d.engine.scene import Scene
from sim3d.engine.scene_file import our_scene
from sim3d.lab.bench.figures import Bench, Figure
from sim3d.lab.bench.staged import FRESH, legal_tower, overhang, tower
from sim3d.lab.idle import leave_alone
from sim3d.physics.levels import find_level


@dataclass(frozen=True)
class Trial:
    scene: Scene
    seconds: float = 4
    seed: int = 0
    settled: bool = False
    level: str = "full"


def run(trial: Trial) -> tuple[float, bool]:
    """How far the pile moved, and whether it fell."""
    physics, pile = find_level(trial.level), lay_out(trial.scene, trial.seed)
    if trial.settled:
        pile = pile.resting_at(physics.settle(trial.scene, pile).poses)
    idle = leave_alone(trial.scene, trial.seconds, physics, pile=pile)
    return idle.moved_mm, idle.fell


def measure(bench: Bench) -> Iterator[Figure]:
    def moved(name: str, trials: list[Trial], at_most: float) -> Figure:
        note = f"the worst of {len(trials)}" if len(trials) > 1 else ""
        return Figure(name, max(mm for mm, _ in bench.map(run, trials)), "mm", at_most, note=note)

    def fell(name: str, trials: list[Trial], should: bool) -> Figure:
        right = sum(fell == should for _, fell in bench.map(run, trials))
        return Figure(name, right, f"of {len(trials)}", at_least=len(trials))

    rng = random.Random(0)
    yield moved("A fresh ideal tower moves in 10 s", [Trial(tower(FRESH), 10)], 0.2)
    settled = [Trial(tower(FRESH, ideal=False), 10, seed, settled=True) for seed in range(bench.size(4, 20))]
    yield moved("Fresh towers with tolerances, once settled, move in 10 s", settled, 0.2)
    yield moved("The late tower moves in 4 s", [Trial(our_scene("late-tower"))], 3)
    legal = [Trial(tower(legal_tower(26 - number % 8, rng))) for number in range(20)]
    yield moved("Legal towers of 19 to 26 layers, with margins of 4 mm or more, move in 4 s", legal, 3)
    yield fell("A tower on one side piece falls", [Trial(tower(["###", "###", "..#", *FRESH[:8]]))], True)
    yield fell("A four-piece overhang stands at 95%", [Trial(overhang(4, 0.95))], False)
    yield fell("A four-piece overhang falls at 105%", [Trial(overhang(4, 1.05))], True)
