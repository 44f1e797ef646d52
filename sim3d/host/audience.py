"""The people at the screens, as the host sees them. All that their processes learn of a game is made here."""

import contextlib
import copy
import math
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from sim3d.core.events import Event, as_event
from sim3d.core.game import EVERYBODY, NOBODY, Game, Setup
from sim3d.core.match import Attempt, Match, recording_of
from sim3d.core.moves import Guided
from sim3d.core.owner import apply_step, game_of, last_step, reopen_match
from sim3d.core.recording import CONCEDE, Recording, Step
from sim3d.host.link import Link
from sim3d.host.messages import Made, Over, Play, Request, Seated, Seen, Undo, Update
from sim3d.host.recorder import Recorder
from sim3d.physics.steering import TICKS_PER_S, Aim, Phase
from sim3d.system.errors import IllegalMove

_CATCH_UP_S = 0.03  # further behind the clock than this, play slows down; it never skips or hurries
_KEEP_EVERY_S = 1.0


@dataclass(eq=False)
class Party:
    """Those at one screen."""

    seats: tuple[int, ...]
    send: Callable[[object], None]
    trusted: bool = True  # it is the only screen, so it may be sent the loads; and all the hands, if it has no seat
    shown: bool = True  # or else it is a program, which has no use for sights
    local: bool = True


class Audience:
    """One party, which holds the seats of the set-up's people."""

    def __init__(self, link: Link | None, setup: Setup, recorder: Recorder) -> None:
        self._link, self._setup, self._recorder = link, setup, recorder
        people = tuple(seat for seat, player in enumerate(setup.players) if player.person)
        self._parties = [Party(people, link.send)] if link else []
        self._asker = next(iter(self._parties), Party((), lambda _: None))  # of the latest request
        self._match: Match | None = None
        self._past: list[Made] = []  # every step so far
        self._stops: list[tuple[Game, Event]] = []  # of the step under way
        self._waiting: deque[tuple[Party, Request]] = deque()  # requests that came during a move
        self._may_undo = self._over = False

    @property
    def people(self) -> tuple[int, ...]:
        """The seats for which the latest request may speak."""
        return self._asker.seats

    def answer(self, update: Update) -> None:
        self._asker.send(update)

    def seat(self, recording: Recording, fresh: bool = False) -> Match:
        """The match as the recording leaves it, of which they are told from now on.

        A `fresh` game is not kept until somebody moves. One that had ended stays as it is, and goes on in a new file.
        """
        if self._over:
            self._recorder = Recorder(self._setup.game.id)
        self._match = match = reopen_match(self._setup, recording.opening, self._stop)
        self._past, self._may_undo = [], False
        for step in recording.steps:
            apply_step(match, step)
            self._made(match, step)
            self._stops.clear()
        if not fresh:  # an undo has shortened it, or a kill may have torn its last line
            self._recorder.keep(match, None)
        self._over, holding = match.result is not None, self._take_up(match)
        for party in self._parties:
            self._welcome(party, match, holding)
        self._stops.clear()
        return match

    def _welcome(self, party: Party, match: Match, holding: int | None = None) -> None:
        if party.shown:
            first, *others = self._seen(party, match, None)
            racing = tuple(_for(party, made) for made in self._past if made.clock_s is not None)
            for update in (
                Seated(self._setup, str(self._recorder.path) * party.local, racing, first, holding),
                *others,
            ):
                party.send(update)
        self._go_on(party, match)

    def _take_up(self, match: Match) -> int | None:
        """A piece that was in the hand when they left is drawn out again just as it was. Returns the seat."""
        text, seat = self._recorder.held(len(self._past)), next(iter(match.to_move), -1)
        with contextlib.suppress(IllegalMove):
            if text and seat in self.people and isinstance(move := match.parse(seat, text), Guided) and move.path:
                self._waiting.append((self._asker, Play(seat, move, move.path[-1])))
                return seat
        return None

    def _listen(self, patience_s: float) -> tuple[Party, Request | Aim] | None:
        assert self._link
        return (self._asker, message) if (message := self._link.receive(patience_s)) else None

    def receive(self, wait: bool) -> Request | None:
        if not (heard := self._waiting.popleft() if self._waiting else self._listen(math.inf if wait else 0)):
            return None
        self._asker, request = heard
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
                while not aim.release and (heard := self._listen(math.inf if idle else 0)):
                    if isinstance(message := heard[1], Aim):
                        aim, unchanged, idle = message, 0, False
                        continue
                    self._waiting.append((heard[0], message))
                    if isinstance(message, Undo) and self._may_undo:
                        return False
            attempt.step(aim)
            # Counted afresh after chopsticks have gone round: nothing moved meanwhile, but the pull is yet to begin.
            unchanged = 0 if stepper.busy else unchanged + 1
            if aim and aim.release and stepper.phase is not Phase.PULLING:
                aim = replace(aim, release=False)  # a release is one act; over no spot it does nothing
            if stepper.seconds > shown_s and not attempt.done:
                shown_s, snapshot = stepper.seconds, stepper.snapshot()
                for party in (party for party in self._parties if party.shown):
                    party.send(snapshot)
            if live:
                due = max(due + 1 / TICKS_PER_S, time.monotonic() - _CATCH_UP_S)
                time.sleep(max(0.0, due - time.monotonic()))
        return True

    def _keep_held(self, attempt: Attempt) -> None:
        if not self._past:  # a fresh game is not yet on disk
            self._recorder.keep(attempt.match, None)
        self._recorder.hold(len(self._past), str(attempt.so_far))

    def tell(self, match: Match) -> None:
        """Of the step just made, which is on disk before they hear of it."""
        self._recorder.keep(match, step := last_step(match))
        if step.move == CONCEDE and step.note:
            print(f"sushi: {step.note}", file=sys.stderr, flush=True)
        made, self._over = self._made(match, step), match.result is not None
        for party in self._parties:
            for update in self._seen(party, match, _for(party, made)) if party.shown else ():
                party.send(update)
            self._go_on(party, match)
        self._stops.clear()

    def _go_on(self, party: Party, match: Match) -> None:
        if match.result:
            party.send(Over(self._recording_for(party, match).packed()))
        else:
            self._prompt(party, match)

    def _prompt(self, party: Party, match: Match) -> None:
        """People see for themselves whose turn it is."""

    def _recording_for(self, party: Party, match: Match) -> Recording:
        return recording_of(match)

    def _stop(self, game: Game, told: object) -> None:
        self._stops.append((copy.copy(game), as_event(told)))

    def _made(self, match: Match, step: Step) -> Made:
        seat = step.seat or 0
        self._may_undo |= self._setup.players[seat].undo and self._setup.game.game_family.undo
        self._past.append(made := Made(seat, step.outcome, game_of(match).clock_s(seat)))
        return made

    def _seen(self, party: Party, match: Match, made: Made | None) -> Iterator[Seen]:
        viewers = (*(party.seats or [EVERYBODY] * party.trusted), NOBODY)
        for game, event in (*self._stops, (game_of(match), None)):
            views: Any = {seat: game.seen_by(seat) for seat in viewers}
            helped = game.waiting and game.mover in party.seats and self._setup.players[game.mover].helped
            pile = replace(game.pile, thicknesses=(), loads=game.pile.loads if party.trusted else ())
            starred, unsaved = (
                game.starred_pieces() if helped else None,
                self._recorder.unsaved if party.local else None,
            )
            yield Seen(views, event, made, game.waiting, len(self._past), pile, starred, self._may_undo, unsaved)
            made = None


def _for(party: Party, made: Made) -> Made:
    return made if party.trusted or not made.outcome else replace(made, outcome=replace(made.outcome, loads=()))
