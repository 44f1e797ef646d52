"""A stacking-game simulator. `start` a match, ask it for `moves`, and `play` them; see docs/python.md."""

import functools
import os
from collections.abc import Mapping, Sequence

from sim3d.bots.roster import make_bot
from sim3d.engine.chance import fresh_seed
from sim3d.engine.errors import BadInput, IllegalMove, whole_number
from sim3d.engine.game import Strategy
from sim3d.engine.match import Match, open_match
from sim3d.engine.registry import find_game
from sim3d.engine.setup import Player, Setup
from sim3d.engine.turns import Result
from sim3d.engine.view import View
from sim3d.physics.levels import find_level
from sim3d.replay.resume import load_match

__all__ = ["BadInput", "IllegalMove", "Match", "Player", "Result", "View", "bot", "load", "start"]


def start(
    game: str,
    players: int | Sequence[Player] | None = None,
    seed: int | None = None,
    *,
    options: Mapping[str, object] | None = None,
    scene: str | os.PathLike[str] | None = None,
    physics: str | None = None,
) -> Match:
    """Begin a game. By default it has two players, a fresh seed, and its own scene."""
    if options is None and scene is None and (players is None or type(players) is int) and not find_game(game).wasabi:
        setup = _usual_setup(game, players, physics)
    else:
        setup = find_game(game).set_up(players, options or {}, scene, find_level(physics))
    return open_match(setup, fresh_seed() if seed is None else whole_number("seed", seed))


@functools.lru_cache(maxsize=256)
def _usual_setup(game: str, players: int | None, physics: str | None) -> Setup:
    """Working one out takes longer than a whole card game."""
    return find_game(game).set_up(players, {}, None, find_level(physics))


def load(path: str | os.PathLike[str]) -> Match:
    """A saved game or a recording, as it stood after its last move. Nothing is simulated."""
    return load_match(path)


def bot(game: str, name: str) -> Strategy:
    """A fresh strategy for one seat: call it as `choose(view, moves, rng)`."""
    return make_bot(find_game(game), name)
