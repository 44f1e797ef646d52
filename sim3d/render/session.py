"""A game in the window: the match as far as it has been shown, and what is still to be shown."""

from collections import deque

import numpy as np

from sim3d.engine.events import Event
from sim3d.engine.film import FRAMES_PER_S, Frame
from sim3d.engine.layout import Layout
from sim3d.engine.match import Match, apply_step, layout_of, pile_of
from sim3d.engine.moves import Move, Rolled
from sim3d.engine.physical import Aim, Glimpse, Phase
from sim3d.engine.recording import CONCEDE, Opening, Recording, Step
from sim3d.render.backstage import Backstage, Order, Report, Trouble
from sim3d.render.evening import Evening, Past
from sim3d.render.recorder import Recorder
from sim3d.replay.noises import Noise, noises
from sim3d.replay.reel import glimpses_of
from sim3d.replay.resume import resume

BOT_TAP_PACE = 2.5  # a bot's taps are shown this much faster, so that its turn takes about five seconds


class Session:
    """Call `advance` each frame. `match` is None until the table has been set."""

    def __init__(self, evening: Evening, seed: int, past: Past | None) -> None:
        self.evening, self._past = evening, past
        self.heard: list[Noise] = []  # since it was last cleared
        self._frames: deque[Frame] = deque(maxlen=3)
        self.match: Match | None = None
        self.glimpse: Glimpse | None = None  # of the move being shown
        self.trouble: Trouble | None = None
        self.waiting = False  # for a person's move to come back
        self.skipping = False
        self.turn = 0
        self.safe: set[int] = set()  # pieces, on a helped seat's turn
        self.recorder = Recorder(evening.setup.game.id, seed, past)
        self._backstage = Backstage(evening.setup, seed, [seat.bot for seat in evening.seats], past)
        self._reports: deque[Report] = deque()
        self._clock, self._live, self._told = 0.0, False, 0

    @property
    def seat(self) -> int | None:
        return self.match.to_move[0] if self.match and self.match.to_move else None

    @property
    def loads(self) -> tuple[float, ...]:
        return pile_of(self.match).loads if self.match else ()

    @property
    def persons_turn(self) -> bool:
        return self.seat is not None and self.evening.seats[self.seat].bot is None

    @property
    def helping(self) -> bool:
        """Whether safe pieces are starred now."""
        return self.seat is not None and self.evening.seats[self.seat].helped and self.evening.setup.game.starred

    def _safe_pieces(self, match: Match) -> set[int]:
        from sim3d.physics.aid import safe_pieces  # SciPy is slow to import

        allowed = [piece for piece, handle in self.layout.handles.items() if not handle.refusal]
        return safe_pieces(self.evening.setup.scene, pile_of(match), allowed)

    def order(self, move: Move, aim: Aim | None = None) -> None:
        assert self.seat is not None
        self._backstage.send(Order(self.seat, move, aim))
        self.waiting, self._live = True, aim is not None

    def steer(self, aim: Aim) -> None:
        self._backstage.send(aim)

    def concede(self) -> None:
        self._reports = deque([Step(self.seat, CONCEDE)])

    def advance(self, seconds: float, pace: float = 1) -> list[Event]:
        """Show so much more of the game. Returns what the players have newly witnessed."""
        if not self._reports:
            self._fetch()
        glimpse = self.glimpse
        hurry = (
            glimpse
            and glimpse.tap
            and not glimpse.fallen
            and (not self.persons_turn or glimpse.phase is Phase.RELEASED)
        )
        calm = not (self.persons_turn or (glimpse and glimpse.fallen))
        self._clock += seconds * (BOT_TAP_PACE if hurry else 1) * (pace if calm else 1)
        while self._reports:
            report = self._reports[0]
            if isinstance(report, Glimpse):
                if report.seconds > self._clock and not (self._live or (self.skipping and not report.fallen)):
                    return []
                self.glimpse = report
                self._listen(report)
                self._reports.popleft()
                if self.skipping:
                    self._clock = report.seconds
            else:
                self._reports.popleft()
                return self._take(report)
        self._clock = self.glimpse.seconds if self.glimpse else 0.0  # the simulation is behind: wait for it
        return []

    def _listen(self, glimpse: Glimpse) -> None:
        self._frames.append(glimpse.frame)
        if len(self._frames) == 3 and (glimpse.fallen or not (self.skipping or glimpse.tap)):
            self.heard += noises(np.array(self._frames), glimpse.piece, round(glimpse.seconds * FRAMES_PER_S) - 2)

    def _fetch(self) -> None:
        """All that is ready, to the end of one move. One that was not reported as it went is shown from its film."""
        streamed = self.glimpse is not None
        while report := self._backstage.receive():
            if isinstance(report, Step) and report.outcome and not streamed:
                self._reports += glimpses_of(report.outcome)
            self._reports.append(report)
            streamed = True
            if not isinstance(report, Glimpse):
                break

    def close(self) -> None:
        self._backstage.close()

    def _take(self, report: Report) -> list[Event]:
        if isinstance(report, Trouble):
            self.trouble = report
            return []
        if isinstance(report, Opening):
            self.match = resume(self.evening.setup, self._past.recording if self._past else Recording(report, ()))
            if self._past:  # of all that has happened, only the die still matters
                events = self.match.view(0).events
                self._told = len(events) - sum(isinstance(event, Rolled) for event in events[-1:])
            if self._past and self._past.path:  # an undo has shortened it
                self.recorder.keep(self.match, None)
        else:
            assert self.match and isinstance(report, Step)
            apply_step(self.match, report)
            self.recorder.keep(self.match, report)
        self.glimpse, self.waiting, self._live, self._clock = None, False, False, 0.0
        self._frames.clear()
        self.layout: Layout = layout_of(self.match, self.seat or 0)
        self.safe = self._safe_pieces(self.match) if self.helping else set()
        view = self.match.view(self.seat or 0)
        self.skipping &= view.turns.begun == self.turn or isinstance(report, Opening)
        self.turn = view.turns.begun
        news, self._told = view.events[self._told :], len(view.events)
        return list(news)
