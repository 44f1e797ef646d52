"""A table game in the window: its match, the moments still to be shown, and whose eyes they are shown to."""

from collections import deque

from sim3d.engine.match import Match, apply_step, open_match, recording_of
from sim3d.engine.moves import Move
from sim3d.engine.recording import CONCEDE, Step
from sim3d.engine.table.spread import Spread
from sim3d.engine.table.table import EVERYBODY, NOBODY
from sim3d.render.backstage import Advice, Advise, Backstage, Order, Trouble
from sim3d.render.evening import Evening, Past
from sim3d.render.recorder import Recorder
from sim3d.replay.resume import resume
from sim3d.replay.story import Moment, Witness


class TableSession:
    """One person sees their own hand throughout, and an audience of bots sees all.

    Among several people a hand is shown only after a curtain has been lifted for its owner, until their move is over.
    """

    def __init__(self, evening: Evening, seed: int, past: Past | None) -> None:
        self.evening, self.recorder = evening, Recorder(evening.setup.game.id, seed, past)
        self.people = [number for number, seat in enumerate(evening.seats) if not seat.bot]
        self.trouble: Trouble | None = None
        self.advice: Move | None = None
        self.advising = False
        self.curtain: int | None = None  # whom it waits for: a seat, or EVERYBODY
        self._backstage = Backstage(evening.setup, seed, [seat.bot for seat in evening.seats], past)
        self._witness = Witness()
        # A deal costs nothing, so it need not wait for the other process to start.
        recording = past.recording if past else recording_of(open_match(evening.setup, seed))
        self.match: Match = resume(evening.setup, recording, self._witness)
        self._moments = deque(self._witness.tell(self.match, None)[-1 if recording.steps else 0 :])
        if past and past.path:  # an undo has shortened it
            self.recorder.keep(self.match, None)
        self._near = self.people[0] if self.people else 0
        self._alone_with: int | None = None  # the person for whom the others are looking away
        self._ordered: int | None = None  # the seat whose move has yet to come back
        self.moment: Moment
        self.spread: Spread
        self.go_on()

    @property
    def seat(self) -> int | None:
        """The person whose move is wanted now."""
        if self.moment.event or self._moments or self._ordered is not None:
            return None
        return next((seat for seat in self.match.to_move if seat in self.people), None)

    @property
    def over(self) -> bool:
        return bool(self.match.result) and not self._moments

    @property
    def coming(self) -> Moment | None:
        """The next moment, if it is ready."""
        while not self._moments and not self.match.result and (report := self._backstage.receive()):
            if isinstance(report, Trouble):
                self.trouble = report
            elif isinstance(report, Advice) and self.advising:
                self.advice, self.advising = report.move, False
            elif isinstance(report, Step):
                self._take(report)
        return self._moments[0] if self._moments and self.curtain != EVERYBODY else None

    def go_on(self) -> bool:
        """Returns whether it has. Something that all should see first waits for those who are looking away."""
        if self._alone_with is not None:
            coming = self._moments[0].spread(self._alone_with, self._near)
            if coming.dwell_s and not coming.private:
                self._call_everybody()
                return False
        self.moment = self._moments.popleft()
        self._look()
        return True

    def _call_everybody(self) -> None:
        self._alone_with, self.curtain, self.spread = None, EVERYBODY, self.moment.spread(NOBODY, self._near)

    def lift_curtain(self) -> None:
        self._alone_with, self.curtain = None if self.curtain == EVERYBODY else self.curtain, None
        self._look()

    def order(self, move: Move) -> None:
        assert self.seat is not None
        self._backstage.send(Order(self.seat, move))
        self._ordered, self.advice, self.advising = self.seat, None, False

    def ask_advice(self) -> None:
        if self.seat is not None and not (self.advising or self.advice):
            self._backstage.send(Advise(self.seat))
            self.advising = True

    def concede(self) -> None:
        self._take(Step(self.seat, CONCEDE))
        self._alone_with = self.curtain = None

    def close(self) -> None:
        self._backstage.close()

    def _take(self, step: Step) -> None:
        sealed = self.moment.game.sealed is not None
        apply_step(self.match, step)
        self.recorder.keep(self.match, step)
        self._moments += self._witness.tell(self.match, step)
        if step.seat == self._ordered:
            self._ordered = None
            if sealed and self._alone_with is not None:
                self._alone_with = None
                if not any(seat in self.people for seat in self.match.to_move) or self._moments[0].event:
                    self._call_everybody()

    def _look(self) -> None:
        moment, seat = self.moment, self.seat
        if len(self.people) < 2:
            self.spread = moment.spread(self.people[0] if self.people else EVERYBODY, self._near, seat is not None)
            return
        if self._alone_with not in (moment.game.waiting or (moment.game.mover,)) or moment.game.result:
            self._alone_with = None
        if seat is not None and seat != self._alone_with and moment.spread(seat, self._near).private:
            self.curtain = self._near = seat
            seat = None
        viewer = next((viewer for viewer in (seat, self._alone_with) if viewer is not None), NOBODY)
        self.spread = moment.spread(viewer, self._near, seat is not None)
