"""The window as a host's client. It knows what it has been sent, which is only what its seats may know."""

from dataclasses import replace
from typing import Any

from sim3d.core.game import EVERYBODY, NOBODY
from sim3d.core.moves import Move
from sim3d.core.player import Player
from sim3d.core.recording import Recording, unpack_recording
from sim3d.host.link import Connection
from sim3d.host.messages import (
    AskHint,
    Calling,
    Company,
    Concede,
    Failed,
    GiveSeat,
    Hint,
    Invite,
    Over,
    Play,
    Refused,
    Seated,
    Seen,
    Undo,
    Visit,
)
from sim3d.physics.steering import Aim, Snapshot
from sim3d.ui.evening import Evening


class Session:
    """A presenter takes the snapshots and sights one by one, at the pace at which it can show them."""

    evening: Evening
    seen: Seen  # the latest that was taken

    def __init__(self, connection: Connection, evening: Evening | None = None, visit: Visit | None = None) -> None:
        self.connection, self.visit = connection, visit
        self.company: Company | None = None  # at a table with guests
        self.calling = False  # the link to the host is down
        self._afresh: Seated | None = None  # held back from a presenter that was made for an earlier seating
        self._tally = evening
        self.seated: Seated | None = None  # None until the table has been set, or set again after an undo
        self.ordered: int | None = None  # the seat whose move has yet to come back
        self.advice: Move | None = None
        self.advising = False
        self.steady: set[int] = set()  # the seats whose hand is on a rail
        self.refusal: str | None = None  # until somebody has said it
        self.failure: Failed | None = None
        self.recording: Recording | None = None  # once the game is over
        self.new_best = False  # at a challenge
        self._next: Snapshot | Seen | None = None

    @property
    def players(self) -> tuple[Player, ...]:
        return self.evening.setup.players

    @property
    def people(self) -> list[int]:
        """The seats that are played from this window."""
        return [seat for seat in self.seen.views if seat >= 0]

    @property
    def onlooker(self) -> int:
        return EVERYBODY if EVERYBODY in self.seen.views else NOBODY

    def view(self, seat: int | None) -> Any:
        """The seat's own if it is played from here, and otherwise an onlooker's."""
        return self.seen.views[seat if seat is not None and seat in self.seen.views else self.onlooker]

    # Requests

    def play(self, seat: int, move: Move | str, aim: Aim | None = None) -> None:
        self.connection.send(Play(seat, str(move), aim))
        self.ordered, self.advice, self.advising = seat, None, False

    def steer(self, aim: Aim) -> None:
        self.connection.send(aim)

    def concede(self, seat: int) -> None:
        self.connection.send(Concede(seat))
        self.ordered = seat

    def ask_advice(self, seat: int) -> None:
        if not (self.advising or self.advice):
            self.connection.send(AskHint(seat))
            self.advising = True

    def give_seat(self, seat: int) -> None:
        self.connection.send(GiveSeat(seat))

    def undo(self) -> None:
        self.connection.send(Undo())
        self.seated = self._next = self.recording = None

    # Updates

    def poll(self) -> None:
        """For the screen, which makes a new presenter whenever `seated` changes."""
        self.peek()
        if self._afresh:
            self._sit(self._afresh)

    def _sit(self, seated: Seated) -> None:
        if not hasattr(self, "evening"):
            self.steady = {seat for seat, player in enumerate(seated.setup.players) if player.steady or player.helped}
        self.evening = self._tally = evening = self._tally or Evening(seated.setup)
        if company := self.company:  # the guests have brought their own names, and a rematch is at the same table
            evening.setup, evening.visit = seated.setup, self.visit
            if company.code:
                host, _, port = company.address.rpartition(":")
                evening.invite = replace(
                    evening.invite or Invite(), host=host.strip("[]"), port=int(port), code=company.code
                )
        self.seated, self.seen, self._next, self._afresh = seated, seated.seen, seated.seen, None
        self.ordered, self.advice, self.advising, self.recording = seated.holding, None, False, None

    def peek(self) -> Snapshot | Seen | None:
        while not (self._next or self.failure or self._afresh) and (update := self.connection.receive()):
            match update:
                case Failed():
                    self.failure = update
                case Company():
                    self.company, self.calling = update, False
                case Calling():
                    self.calling = True
                case Seated() if self.seated:
                    self._afresh = update
                case Seated():
                    self._sit(update)
                case _ if not self.seated:
                    pass  # it has been taken back
                case Hint():
                    self.advice, self.advising = update.move if self.advising else None, False
                case Refused():
                    self.refusal, self.ordered, self.advising = update.reason, None, False
                case Over():
                    self.recording = unpack_recording(update.recording)
                case _:
                    self._next = update
        return self._next

    def take(self) -> Snapshot | Seen | None:
        update, self._next = self.peek(), None
        if isinstance(update, Seen):
            self.seen = update
            self.ordered = None if update.made and update.made.seat == self.ordered else self.ordered
        return update
