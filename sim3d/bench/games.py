"""Whole games between bots, with no die, at the default level."""

from collections.abc import Iterator
from statistics import median

from sim3d.bench.figures import Bench, Figure
from sim3d.core.registry import find_game
from sim3d.lab.plan import make_plan
from sim3d.lab.rows import Row
from sim3d.lab.run import new_rows

FIRST_SEED = 1000  # the expert was tuned on lower ones


def _play(bench: Bench, bots: tuple[str, ...], games: int) -> list[Row]:
    rows: list[Row] = []
    for row in new_rows(
        make_plan(find_game("sushi-tower"), bots, games, FIRST_SEED, options={"die": False}), None, bench.jobs
    ):
        rows.append(row)
        bench.progress(len(rows), games)
    return rows


def measure(bench: Bench) -> Iterator[Figure]:
    turns = [row.turns for row in _play(bench, ("expert",), bench.size(16, 40))]
    note = f"the median of {len(turns)} games, from {min(turns)} to {max(turns)}"
    yield Figure("An expert alone lasts", median(turns), "turns", at_least=35, note=note)
    rows = _play(bench, ("expert", "random"), bench.size(6, 40))
    wins = sum(0 in row.winners for row in rows)
    yield Figure("Expert beats random", 100 * wins / len(rows), "%", at_least=85, note=f"{len(rows)} games")
