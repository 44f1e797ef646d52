"""The people at one screen, as the host sees them. All that their process learns of a game is made here."""

import contextlib
import copy
import math
import sys
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sim3d.core.events import Event, as_event
from sim3d.core.game import EVERYBODY, NOBODY, Game, Setup
from sim3d.core.match import Attempt, Match, recording_of
from sim3d.core.moves import Guided
from sim3d.core.owner import apply_step, game_of, last_step, reopen_match
from sim3d.core.recording import CONCEDE, Recording, Step
from sim3d.host.link import Link
from sim3d.host.messages import Made, Over, Play, Request, Seated, Seen, Undo
from sim3d.host.recorder import Recorder
from sim3d.physics.steering import TICKS_PER_S, Aim, Phase
from sim3d.system.errors import IllegalMove

_CATCH_UP_S = 0.03  # further behind the clock than this, play slows down; it never skips or hurries
_KEEP_EVERY_S = 1.0


class Audience:
    """They hold the seats of the set-up's people. With none they are only watching bots, and see everything."""

    def __init__(self, link: Link, setup: Setup, recorder: Recorder) -> None:
        self._link, self._setup, self._recorder = link, setup, recorder
        self.people = [seat for seat, player in enumerate(setup.players) if player.person]
        self._stops: list[tuple[Game, Event]] = []  # of the step under way
        self._waiting: deque[Request] = deque()  # requests that came during a move
        self._steps, self._may_undo, self._over = 0, False, False
        self.send = link.send

    def seat(self, recording: Recording, fresh: bool = False) -> Match:
        """The match as the recording leaves it, of which they are told from now on.

        A `fresh` game is not kept until somebody moves. One that had ended stays as it is, and goes on in a new file.
        """
        if self._over:
            self._recorder, self._over = Recorder(self._setup.game.id), False
        match, past = reopen_match(self._setup, recording.opening, self._stop), []
        self._steps, self._may_undo = 0, False
        for step in recording.steps:
            apply_step(match, step)
            past.append(self._made(match, step))
            self._stops.clear()
        if not fresh:  # an undo has shortened it, or a kill may have torn its last line
            self._recorder.keep(match, None)
        first, *others = self._seen(match, None)
        racing = tuple(made for made in past if made.clock_s is not None)
        for update in (Seated(self._setup, str(self._recorder.path), racing, first, self._take_up(match)), *others):
            self.send(update)
        self._end_if_over(match)
        return match

    def _take_up(self, match: Match) -> int | None:
        """A piece that was in the hand when they left is drawn out again just as it was. Returns the seat."""
        text, seat = self._recorder.held(self._steps), next(iter(match.to_move), -1)
        with contextlib.suppress(IllegalMove):
            if text and seat in self.people and isinstance(move := match.parse(seat, text), Guided) and move.path:
                self._waiting.append(Play(seat, move, move.path[-1]))
                return seat
        return None

    def receive(self, wait: bool) -> Request | None:
        request = self._waiting.popleft() if self._waiting else self._link.receive(math.inf if wait else 0)
        return request if isinstance(request, Request) else None  # or else an aim that came too late for its move

    def watch(self, attempt: Attempt, aim: Aim | None) -> bool:
        """A live hand is stepped in time with the clock; anything else as fast as it will go.

        Returns whether the move was made, and not cut short by an undo.
        """
        live, shown_s, unchanged, due = aim is not None, -1.0, 0, time.monotonic()
        kept_at = -math.inf
        while (stepper := attempt.stepper) and not attempt.done:
            if live and attempt.planned:  # up to where they left it, unseen
                attempt.step()
                continue
            if live and stepper.phase is Phase.HOVERING and time.monotonic() > kept_at + _KEEP_EVERY_S:
                kept_at = time.monotonic()
                self._keep_held(attempt)
            if aim and attempt.steerable:
                idle = unchanged > TICKS_PER_S and stepper.still
                while not aim.release and (message := self._link.receive(math.inf if idle else 0)):
                    if isinstance(message, Aim):
                        aim, unchanged, idle = message, 0, False
                        continue
                    self._waiting.append(message)
                    if isinstance(message, Undo) and self._may_undo:
                        return False
            attempt.step(aim)
            # Counted afresh after chopsticks have gone round: nothing moved meanwhile, but the pull is yet to begin.
            unchanged = 0 if stepper.busy else unchanged + 1
            if aim and aim.release and stepper.phase is not Phase.PULLING:
                aim = replace(aim, release=False)  # a release is one act; over no spot it does nothing
            if stepper.seconds > shown_s and not attempt.done:
                shown_s = stepper.seconds
                self.send(stepper.snapshot())
            if live:
                due = max(due + 1 / TICKS_PER_S, time.monotonic() - _CATCH_UP_S)
                time.sleep(max(0.0, due - time.monotonic()))
        return True

    def _keep_held(self, attempt: Attempt) -> None:
        if not self._steps:  # a fresh game is not yet on disk
            self._recorder.keep(attempt.match, None)
        self._recorder.hold(self._steps, str(attempt.so_far))

    def tell(self, match: Match) -> None:
        """Of the step just made, which is on disk before they hear of it."""
        self._recorder.keep(match, step := last_step(match))
        if step.move == CONCEDE and step.note:
            print(f"sushi: {step.note}", file=sys.stderr, flush=True)
        for update in self._seen(match, self._made(match, step)):
            self.send(update)
        self._end_if_over(match)

    def _end_if_over(self, match: Match) -> None:
        if match.result:
            self._over = True
            self.send(Over(recording_of(match).packed()))

    def _stop(self, game: Game, told: object) -> None:
        self._stops.append((copy.copy(game), as_event(told)))

    def _made(self, match: Match, step: Step) -> Made:
        seat, self._steps = step.seat or 0, self._steps + 1
        self._may_undo |= self._setup.players[seat].undo and self._setup.game.game_family.undo
        return Made(seat, step.outcome, game_of(match).clock_s(seat))

    def _seen(self, match: Match, made: Made | None) -> Iterator[Seen]:
        stops, self._stops = [*self._stops, (game_of(match), None)], []
        for game, event in stops:
            views: Any = {seat: game.seen_by(seat) for seat in (*(self.people or [EVERYBODY]), NOBODY)}
            helped = game.waiting and game.mover in self.people and self._setup.players[game.mover].helped
            pile, starred = replace(game.pile, thicknesses=()), game.starred_pieces() if helped else None
            unsaved = self._recorder.unsaved
            yield Seen(views, event, made, game.waiting, self._steps, pile, starred, self._may_undo, unsaved)
            made = None
