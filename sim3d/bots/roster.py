"""The bots that can sit at a game."""

import random
from collections.abc import Sequence

from sim3d.engine.chance import stream
from sim3d.engine.errors import unknown
from sim3d.engine.game import Game, Strategy
from sim3d.engine.match import Match, recording_of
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
    """A bot's next move. Its generator is keyed by the step, so a seed gives one game in the window and headless."""
    recording = recording_of(match)
    rng = stream(recording.opening.seed, f"bot {seat}", len(recording.steps))
    return strategy(match.view(seat), match.moves(seat), rng)
