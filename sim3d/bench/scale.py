"""How cost grows with the number of pieces: the same turns on a tower that stands alone, and among nine more."""

from collections.abc import Iterator

from sim3d.bench.figures import Bench, Figure, Stopwatch
from sim3d.bench.staged import forest
from sim3d.bots.roster import ask, make_bot
from sim3d.core.game import Setup
from sim3d.core.moves import Move
from sim3d.core.owner import open_match
from sim3d.core.player import Player
from sim3d.core.registry import find_game
from sim3d.physics.levels import find_level

TURNS = {"full": 1, "fast": 12, "statics": 12}
TOWERS = 10


def _growth(level: str) -> float:
    game, moves, seconds = find_game("sushi-tower"), list[Move](), []
    for towers in (1, TOWERS):
        options = {"die": False, "strict_top": False}
        match = open_match(Setup(game, (Player("expert"),), options, forest(towers), find_level(level)), 0)
        if not moves:
            rehearsal, expert = match.copy(), make_bot(game, "expert")
            while rehearsal.to_move and rehearsal.view(0).turns.begun <= TURNS[level]:
                moves.append(ask(rehearsal, 0, expert))
                rehearsal.play(0, moves[-1])
        with (watch := Stopwatch()).running():
            for move in moves:
                match.play(0, move)
        seconds.append(watch.seconds)
    return seconds[1] / seconds[0]


def measure(bench: Bench) -> Iterator[Figure]:
    for level, growth in zip(TURNS, bench.map(_growth, list(TURNS)), strict=True):
        yield Figure(f"Cost of 480 pieces, against 48, at {level}", growth, "x", at_most=TOWERS)
