"""The process that thinks and simulates, so that the window never waits. Stepping holds the GIL, so no thread would do.

It keeps a match of its own, and reports the opening, then for each move its finished step. A move that
takes time to simulate is also reported as it goes, a glimpse a frame.
"""

import contextlib
import multiprocessing
import queue
import signal
import sys
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection

from sim3d.bots.guest import Forfeit
from sim3d.bots.host import Host
from sim3d.bots.roster import ask, make_bot, read_entrant
from sim3d.engine.errors import BadInput
from sim3d.engine.match import Attempt, Match, annotate, forfeit, last_step, open_match, recording_of
from sim3d.engine.moves import Move
from sim3d.engine.physical import TICKS_PER_S, Aim, Glimpse, Phase
from sim3d.engine.recording import Opening, Step
from sim3d.engine.setup import Setup
from sim3d.render.evening import Past
from sim3d.replay.resume import resume

_CATCH_UP_S = 0.03  # further behind the clock than this, play slows down; it never skips or hurries


@dataclass(frozen=True)
class Order:
    """A person's move. A guided one begins with `aim`, and later aims follow as they change."""

    seat: int
    move: Move
    aim: Aim | None = None


@dataclass(frozen=True)
class Advise:
    """Asks what the expert would do in a person's seat. The answer is an `Advice`."""

    seat: int


@dataclass(frozen=True)
class Advice:
    move: Move


@dataclass(frozen=True)
class Trouble:
    message: str
    bad_input: bool = False


Report = Opening | Glimpse | Step | Advice | Trouble


class Backstage:
    """The window's end."""

    def __init__(self, setup: Setup, seed: int, bots: Sequence[str | None], past: Past | None) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, setup, seed, bots, past), daemon=True)
        # Ctrl-C is the window's to handle. The process inherits this, and so is deaf to it from its first moment.
        hearing = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            self._process.start()
        finally:
            signal.signal(signal.SIGINT, hearing)
        theirs.close()
        # A pipe may hold only two or three glimpses, so reading it once a frame would hold the simulation back.
        self._reports: queue.SimpleQueue[Report] = queue.SimpleQueue()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self) -> None:
        with contextlib.suppress(EOFError, OSError):
            while True:
                self._reports.put(self._pipe.recv())
        self._reports.put(Trouble("The simulation's process has stopped."))

    def send(self, message: Order | Advise | Aim) -> None:
        with contextlib.suppress(OSError):  # `receive` will say that it has gone
            self._pipe.send(message)

    def receive(self) -> Report | None:
        """The next report, if one is ready."""
        return None if self._reports.empty() else self._reports.get()

    def close(self) -> None:
        self._process.terminate()
        self._process.join()
        self._reader.join()
        self._pipe.close()


def _serve(pipe: Connection, setup: Setup, seed: int, bots: Sequence[str | None], past: Past | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with contextlib.suppress(EOFError, OSError):  # the window has gone
        try:
            _host(pipe, resume(setup, past.recording) if past else open_match(setup, seed), bots)
        except BadInput as error:
            pipe.send(Trouble(str(error), bad_input=True))
        while True:
            pipe.recv()


def _host(pipe: Connection, match: Match, bots: Sequence[str | None]) -> None:
    game = match.view(0).setup.game
    movers = Host(game).seat([read_entrant(game, bot) if bot else None for bot in bots])
    pipe.send(recording_of(match).opening)
    while match.to_move:
        seat = min(match.to_move, key=lambda seat: not movers[seat])  # bots seal their moves while people think
        mover = movers[seat]
        try:
            move, note = mover(match, seat) if mover else (None, "")
        except Forfeit as fault:
            print(f"sushi: {fault}", file=sys.stderr, flush=True)
            forfeit(match, seat, str(fault))
            pipe.send(last_step(match))
            continue
        order = Order(seat, move) if move else pipe.recv()
        if isinstance(order, Advise):
            pipe.send(Advice(ask(match, order.seat, make_bot(game, "expert"))))
        elif isinstance(order, Order):  # anything else is an aim that came too late for its move
            _perform(pipe, Attempt(match, order.seat, order.move), order.aim)
            annotate(match, note)
            pipe.send(last_step(match))


def _perform(pipe: Connection, attempt: Attempt, aim: Aim | None) -> None:
    """A live hand is stepped in time with the clock; anything else as fast as it will go."""
    live, shown_s, unchanged = aim is not None, -1.0, 0
    due = time.monotonic()
    while attempt.stepper and not attempt.done:
        if aim and attempt.steerable:
            if unchanged > TICKS_PER_S and not aim.release and attempt.stepper.still:
                pipe.poll(None)
            while pipe.poll() and not aim.release:
                message = pipe.recv()
                if isinstance(message, Aim):
                    aim, unchanged = message, 0
        attempt.step(aim)
        # Counted afresh after chopsticks have gone round: nothing moved meanwhile, but the pull is yet to begin.
        unchanged = 0 if attempt.stepper.busy else unchanged + 1
        if aim and aim.release and attempt.stepper.phase is not Phase.PULLING:
            aim = replace(aim, release=False)  # a release is one act; over no spot it does nothing
        if attempt.stepper.seconds > shown_s and not attempt.done:
            shown_s = attempt.stepper.seconds
            pipe.send(attempt.stepper.glimpse())
        if live:
            due = max(due + 1 / TICKS_PER_S, time.monotonic() - _CATCH_UP_S)
            time.sleep(max(0.0, due - time.monotonic()))
