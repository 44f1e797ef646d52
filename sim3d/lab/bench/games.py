"""Whole games between bots, with no die, at the default level."""

from collections.abc import Iterator
from functools import partial
from statistics import median

from sim3d.engine.registry import find_game
from sim3d.lab.bench.figures import Bench, Figure
from sim3d.lab.series import GameRow, Series, name_players, play_game
from sim3d.physics.levels import find_level


def _play(bench: Bench, bots: tuple[str, ...], games: int) -> list[GameRow]:
    setup = find_game("sushi-tower").set_up(name_players(bots), {"die": False}, None, find_level("fast"))
    return bench.map(partial(play_game, Series(setup, bots, 0, games)), range(games))


def measure(bench: Bench) -> Iterator[Figure]:
    turns = [row.turns for row in _play(bench, ("expert", "expert"), bench.size(4, 20))]
    note = f"the median of {len(turns)} games, from {min(turns)} to {max(turns)}"
    yield Figure("Expert against expert lasts", median(turns), "turns", at_least=22, note=note)
    rows = _play(bench, ("expert", "random"), bench.size(10, 40))
    wins = sum(0 in row.winners for row in rows)
    yield Figure("Expert beats random", 100 * wins / len(rows), "%", at_least=85, note=f"{len(rows)} games")
