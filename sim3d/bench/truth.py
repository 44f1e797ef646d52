"""Piles left alone stand when statics says that they should, and fall when it says that they should not."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from sim3d.bench.figures import Bench, Figure
from sim3d.bench.staged import FRESH, TOP_HEAVY, legal_tower, overhang, tipping_pile, tower
from sim3d.lab.idle import leave_alone
from sim3d.physics.levels import find_level
from sim3d.piles.film import FRAMES_PER_S
from sim3d.piles.geometry import MM
from sim3d.piles.pile import lay_out
from sim3d.piles.scene import Scene
from sim3d.piles.scene_file import our_scene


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
        pile = pile.resting(physics.settle(trial.scene, pile))
    idle = leave_alone(trial.scene, trial.seconds, physics, pile=pile)
    return idle.moved_mm, idle.fell


def creep_mm(trial: Trial) -> float:
    """How much further a tower goes in the rest of a long wait, after its first ten seconds."""
    film = leave_alone(trial.scene, trial.seconds, find_level(trial.level), trial.seed).outcome.film
    frames = film.unpack()[10 * FRAMES_PER_S :, :, :3]
    return float(np.linalg.norm(frames - frames[0], axis=2).max()) / MM


def overhangs(bench: Bench) -> Iterator[Figure]:
    """Judged by movement, not by a fall: a lone piece that tips ends leaning on the table, hardly lower than it was."""
    counts = range(1, 13) if bench.long else (4, 6)
    for level in ("full", "fast"):
        standing = bench.map(run, [Trial(overhang(n, 0.95), level=level) for n in counts])
        tipping = bench.map(run, [Trial(overhang(n, 1.05), 1.5, level=level) for n in counts])
        for name, right in (
            (f"Overhangs of up to {counts[-1]} pieces stand at 95%", sum(mm < 2 for mm, _ in standing)),
            ("and tip at 105%", sum(mm > 4 for mm, _ in tipping)),
        ):
            yield Figure(name, right, f"of {len(counts)}", at_least=len(counts), note=level)


def measure(bench: Bench) -> Iterator[Figure]:
    def at_both(trials: list[Trial]) -> Iterator[tuple[str, list[tuple[float, bool]]]]:
        for level in ("full", "fast"):
            yield level, bench.map(run, [replace(trial, level=level) for trial in trials])

    def moved(name: str, trials: list[Trial], at_most: float) -> Iterator[Figure]:
        for level, results in at_both(trials):
            note = level + (f", the worst of {len(trials)}" if len(trials) > 1 else "")
            yield Figure(name, max(mm for mm, _ in results), "mm", at_most, note=note)

    def fell(name: str, trials: list[Trial], should: bool) -> Iterator[Figure]:
        for level, results in at_both(trials):
            right = sum(fell == should for _, fell in results)
            yield Figure(name, right, f"of {len(trials)}", at_least=len(trials), note=level)

    rng, many = random.Random(0), bench.size(4, 200)
    yield from moved("A fresh ideal tower moves in 10 s", [Trial(tower(FRESH), 10)], 0.2)
    settled = [Trial(tower(FRESH, ideal=False), 10, seed, settled=True) for seed in range(bench.size(2, 10))]
    yield from moved("Fresh uneven towers, once settled, move in 10 s", settled, 0.2)
    yield from moved("The late tower moves in 4 s", [Trial(our_scene("late-tower"))], 2)
    yield from moved("15 single middles under 11 full layers move in 4 s", [Trial(tower(TOP_HEAVY))], 2)
    legal = [Trial(tower(legal_tower(32 - number % 14, rng))) for number in range(many)]
    yield from moved("Legal towers of 19 to 32 layers, with margins of 4 mm or more, move in 4 s", legal, 2)
    yield from fell("A tower on one side piece falls", [Trial(tower(["###", "###", "..#", *FRESH[:8]]), 1)], True)
    yield from fell(
        "Towers whose load lies 1 mm outside tip", [Trial(tipping_pile(rng), 0.8) for _ in range(many)], True
    )
    yield from overhangs(bench)
    seconds = bench.size(14, 120)
    waits = [Trial(tower(layers, ideal=False), seconds) for layers in (FRESH, our_scene("late-tower").tower.layers)]
    yield Figure(
        f"A fresh and a late uneven tower creep, from 10 s to {seconds} s",
        max(bench.map(creep_mm, waits)),
        "mm",
        0.2,
        note="full",
    )
