"""A user's strategy at work in a process of its own, where it can reach no secret and spoil nothing."""

import contextlib
import faulthandler
import random
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import FrameType
from typing import Any, ClassVar, TypeVar

import numpy as np

from sim3d.bots.roster import Entrant, parameters_of
from sim3d.engine.errors import BadInput
from sim3d.engine.game import Game, Strategy
from sim3d.engine.moves import Move
from sim3d.engine.notes import one_line, taking_notes
from sim3d.engine.view import View

R = TypeVar("R")


class Forfeit(Exception):
    """A strategy crashed, hung or broke the rules. The message begins with its file and line."""


@dataclass(frozen=True)
class Answer:
    """Plain data, so that nothing of a strategy's making is run outside its process."""

    move: int | str | None  # its place among the moves, or else its text; None if it is no move at all
    shown: str  # what was returned, for a message
    where: str  # the file and the line that returned it
    note: str


def place(path: str, line: int | str | None) -> str:
    return f"{Path(path).name}, line {line}"


def consult(strategy: Strategy, view: View, moves: Sequence[Move], luck: int, paths: Sequence[str]) -> Answer:
    called: list[FrameType] = []
    profiler = sys.getprofile()

    def catch_frame(frame: FrameType, event: str, argument: object) -> None:
        """A frame that has returned still knows its last line."""
        if frame.f_code.co_filename in paths:
            called.append(frame)
            sys.setprofile(profiler)

    _seed_globals(luck)
    with taking_notes() as notes:
        sys.setprofile(catch_frame if paths else profiler)
        try:
            move: object = strategy(view, list(moves), random.Random(luck))
        finally:
            sys.setprofile(profiler)
    where = place(called[0].f_code.co_filename, called[0].f_lineno) if called else ""
    note = one_line(" ".join(notes))
    if not isinstance(move, Move | str):
        return Answer(None, f"{move!r:.60}", where, note)
    return Answer(moves.index(move) if move in moves else str(move), f"{str(move)!r:.80}", where, note)


class _Visit:
    """What this process keeps between calls."""

    strategy: Strategy
    paths: tuple[str, ...] = ()
    limit_s = 0.0
    log: Any = None
    known: ClassVar[set[object]] = set()


def _watched(work: Callable[[], R]) -> R:
    """The watchdog is a thread in C, so it names the line even of a loop that never lets Python run."""
    faulthandler.dump_traceback_later(_Visit.limit_s, exit=True, file=_Visit.log)
    try:
        return work()
    except BaseException as error:
        lines = [line for line in traceback.extract_tb(error.__traceback__) if line.filename in _Visit.paths]
        if isinstance(error, BadInput) and not lines:
            raise Forfeit(str(error)) from None
        where = place(lines[-1].filename, lines[-1].lineno) if lines else Path(_Visit.paths[0]).name
        raise Forfeit(one_line(f"{where}: {type(error).__name__}: {error}".removesuffix(": "))) from None
    finally:
        faulthandler.cancel_dump_traceback_later()


def arrive(log: str, limit_s: float) -> None:
    _Visit.log, _Visit.limit_s = Path(log).open("w"), limit_s  # noqa: SIM115 (for as long as the process lives)
    faulthandler.enable(_Visit.log)
    sys.breakpointhook = lambda *arguments, **named: None  # there is no terminal to stop in


def _seed_globals(luck: int) -> None:
    """A strategy that uses the modules' own generators then still repeats."""
    random.seed(luck + 1)
    np.random.seed(luck % 2**32)


@contextlib.contextmanager
def sparing_globals() -> Iterator[None]:
    """For a strategy in its caller's process, whose own draws must not be reset."""
    states = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])


def make(entrant: Entrant, game: type[Game], luck: int) -> Strategy:
    if entrant.source not in _Visit.known:  # what its imports draw must not depend on which game comes first
        _seed_globals(0)
        entrant.load(game)
        _Visit.known.add(entrant.source)
    _seed_globals(luck)
    return entrant.make(game)


def sit_down(entrant: Entrant, game: type[Game], luck: int) -> None:
    assert entrant.source
    _Visit.paths = entrant.source.paths
    _Visit.strategy = _watched(lambda: make(entrant, game, luck))


def name_parameters(entrant: Entrant, game: type[Game]) -> list[str]:
    assert entrant.source
    _Visit.paths = entrant.source.paths
    return _watched(lambda: list(parameters_of(entrant.load(game))))


def choose(view: View, moves: Sequence[Move], luck: int) -> Answer:
    return _watched(lambda: consult(_Visit.strategy, view, moves, luck, _Visit.paths))
