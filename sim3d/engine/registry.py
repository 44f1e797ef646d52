"""The installed games: ours and anybody's, through the entry-point group `sushi_table.games`."""

import functools
from importlib.metadata import EntryPoint, entry_points

from sim3d.engine.errors import unknown
from sim3d.engine.game import Game


@functools.cache
def _entries() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in sorted(entry_points(group="sushi_table.games"), key=lambda e: e.name)}


@functools.cache
def find_game(name: str) -> type[Game]:
    entry = _entries().get("-".join(name.lower().replace("_", " ").split()))
    if entry is None:
        raise unknown("game", name, _entries())
    game: type[Game] = entry.load()
    return game


def all_games() -> list[type[Game]]:
    return [find_game(name) for name in _entries()]
