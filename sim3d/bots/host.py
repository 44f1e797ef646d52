"""Seating strategies at a match: asking them for moves, checking the answers, and naming the line of a fault."""

import os
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from sim3d.bots import guest
from sim3d.bots.guest import Answer, Forfeit
from sim3d.bots.roster import Entrant, ask, parameters_of
from sim3d.engine.child import Child, Gone
from sim3d.engine.errors import BadInput, IllegalMove
from sim3d.engine.game import Game
from sim3d.engine.match import Match, bot_luck, game_of
from sim3d.engine.moves import Move
from sim3d.engine.notes import one_line, taking_notes

R = TypeVar("R")

LIMIT_S = 60.0  # for one move
_GRACE_S = 60.0  # for a process to start on a busy machine. It matters only if the guest's own watchdog has failed

Mover = Callable[[Match, int], tuple[Move, str]]  # a legal move for that seat, and a note on it; or raises Forfeit


class Lodging:
    """The process of one user's strategy. It lasts from game to game, and is started again after a fault."""

    def __init__(self, limit_s: float) -> None:
        self._limit_s = limit_s
        self._child: Child | None = None

    def call(self, entrant: Entrant, function: Callable[..., R], *arguments: Any) -> R:
        try:
            if self._child is None:
                handle, log = tempfile.mkstemp(prefix="sushi-", suffix=".log")
                self._log, self._child = os.fdopen(handle, errors="replace"), Child()
                self._path = Path(log)
                self._child.call(guest.arrive, log, self._limit_s)
                if os.name != "nt":  # both have it open, and a kill now leaves nothing behind
                    self._path.unlink()
            return self._child.call(function, *arguments, patience_s=self._limit_s + _GRACE_S)
        except Gone as gone:
            assert entrant.source
            said, paths = self._log.read(), entrant.source.paths
            self.close()
            # The watchdog writes a path in ASCII, with escapes.
            known = {path.encode("ascii", "backslashreplace").decode(): path for path in paths}
            lines = [found for found in re.findall(r'File "(.*)", line (\d+)', said) if found[0] in known]
            where = guest.place(known[lines[0][0]], lines[0][1]) if lines else Path(paths[0]).name
            if gone.overdue or said.startswith("Timeout"):
                raise Forfeit(f"{where}: no answer within {self._limit_s:g} s") from None
            raise Forfeit(f"{where}: its process {gone}") from None

    def close(self) -> None:
        if self._child:
            self._child.close()
            self._log.close()
            self._path.unlink(missing_ok=True)
        self._child = None


class Host:
    """With no limit, users' strategies run in this process, and their faults are raised as they are."""

    def __init__(self, game: type[Game], limit_s: float | None = LIMIT_S) -> None:
        self._game, self._limit_s = game, limit_s
        self._lodgings: dict[tuple[int, object], Lodging] = {}

    def __enter__(self) -> "Host":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for lodging in self._lodgings.values():
            lodging.close()

    def _lodging(self, entrant: Entrant, twin: int = 0) -> Lodging | None:
        if not entrant.source or self._limit_s is None:
            return None
        return self._lodgings.setdefault((twin, entrant.source), Lodging(self._limit_s))

    def parameters(self, entrant: Entrant) -> list[str]:
        if not (lodging := self._lodging(entrant)):
            return list(parameters_of(entrant.load(self._game)))
        try:
            return lodging.call(entrant, guest.name_parameters, entrant, self._game)
        except Forfeit as fault:
            raise BadInput(str(fault)) from None

    def check(self, entrant: Entrant) -> None:
        """Raises BadInput unless it can be loaded, and takes its parameters."""
        if not (lodging := self._lodging(entrant)):
            with guest.sparing_globals():
                guest.make(entrant, self._game, 0)
            return
        try:
            lodging.call(entrant, guest.sit_down, entrant, self._game, 0)
        except Forfeit as fault:
            raise BadInput(str(fault)) from None

    def seat(self, entrants: list[Entrant | None]) -> list[Mover | None]:
        """Fresh strategies for one game. Two seats never share a process, or they could compare their hands."""
        sources = [entrant and entrant.source for entrant in entrants]
        return [
            self._mover(entrant, sources[:seat].count(entrant.source)) if entrant else None
            for seat, entrant in enumerate(entrants)
        ]

    def _mover(self, entrant: Entrant, twin: int) -> Mover:
        lodging, made = self._lodging(entrant, twin), list[Any]()

        def ours(match: Match, seat: int) -> tuple[Move, str]:
            made[:] = made or [entrant.make(self._game)]
            with taking_notes() as notes:
                move = ask(match, seat, made[0])
            if entrant.parameters and (fault := game_of(match).refusal(seat, move)):
                raise Forfeit(f"{entrant.text}: {fault}")
            return move, one_line(" ".join(notes)) if notes else ""

        def theirs(match: Match, seat: int) -> tuple[Move, str]:
            assert entrant.source
            view, moves, luck = match.view(seat), match.moves(seat), bot_luck(match, seat)
            if lodging:
                made[:] = made or [lodging.call(entrant, guest.sit_down, entrant, self._game, luck)]
                answer = lodging.call(entrant, guest.choose, view, moves, luck)
            else:
                with guest.sparing_globals():
                    made[:] = made or [guest.make(entrant, self._game, luck)]
                    answer = guest.consult(made[0], view, moves, luck, entrant.source.paths)
            move = moves[answer.move] if isinstance(answer.move, int) else _legal(match, seat, entrant, answer)
            return move, answer.note

        return theirs if entrant.source else ours


def _legal(match: Match, seat: int, entrant: Entrant, answer: Answer) -> Move:
    fault = "Return one of `moves`."
    if isinstance(answer.move, str):
        try:
            move = match.parse(seat, answer.move)
            if not (fault := game_of(match).refusal(seat, move)):
                return move
        except IllegalMove as error:
            fault = str(error)
    raise Forfeit(one_line(f"{answer.where or entrant.base}: returned {answer.shown}. {fault}"))
