"""The size of a headless process, and whether it grows from game to game."""

from collections.abc import Iterator
from dataclasses import replace

import psutil

from sim3d.engine.registry import find_game
from sim3d.lab.bench.figures import Bench, Figure
from sim3d.lab.bench.staged import tower
from sim3d.lab.series import Series, name_players, play_game
from sim3d.lab.workers import in_parallel
from sim3d.physics.levels import find_level

WARM_UP_GAMES = 5


def _sizes_mb(games: int) -> tuple[float, float, float]:
    """The most during a whole game; then after a few short games, and after many more."""
    process, sizes = psutil.Process(), []
    setup = find_game("sushi-tower").set_up(name_players(["novice", "random"]), {}, None, find_level("fast"))
    play_game(Series(setup, ("novice", "novice"), 0, 1), 0, lambda _: sizes.append(process.memory_info().rss))
    short = Series(replace(setup, scene=tower(["###", "#.#", ".#.", "##."], ideal=False)), ("random",) * 2, 0, games)
    for seed in range(WARM_UP_GAMES + games):
        play_game(short, seed)
        sizes.append(process.memory_info().rss)
    return max(sizes) / 1e6, sizes[-games - 1] / 1e6, sizes[-1] / 1e6


def measure(bench: Bench) -> Iterator[Figure]:
    games = bench.size(30, 300)
    ((_, (peak, warm, last)),) = in_parallel(_sizes_mb, [games], 1, apart=True)
    yield Figure("A headless process at its largest", peak, "MB", at_most=250)
    yield Figure("Its size after many games, against after five", last / warm, "x", at_most=1.05, note=f"{games} games")
