"""The bots that can sit at a game."""

import random
from collections.abc import Sequence

from sim3d.engine.errors import unknown
from sim3d.engine.game import Game, Strategy
from sim3d.engine.match import Match, bot_stream
from sim3d.engine.moves import Move
from sim3d.engine.view import View


def choose_at_random(view: View, moves: Sequence[Move], rng: random.Random) -> Move:
    return rng.choice(moves)


def bot_names(game: type[Game]) -> list[str]:
    return ["random", *game.bots]


def make_bot(game: type[Game], name: str) -> Strategy:
    """A fresh strategy for one seat. A class keeps its memory in the instance."""
    found = {"random": choose_at_random, **game.bots}.get(name.strip().lower())
    if found is None:
        raise unknown("bot", name, bot_names(game))
    strategy: Strategy = found().choose if isinstance(found, type) else found
    return strategy


def ask(match: Match, seat: int, strategy: Strategy) -> Move:
    """A bot's next move."""
    return strategy(match.view(seat), match.moves(seat), bot_stream(match, seat))
