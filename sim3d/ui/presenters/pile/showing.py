"""A pile's game as far as it has been shown: the host runs ahead, and is followed in time with the clock."""

from collections import deque

import numpy as np

from sim3d.core.events import Event
from sim3d.core.moves import Move
from sim3d.families.stacking.layout import Layout
from sim3d.host.messages import Seen
from sim3d.physics.steering import Aim, Phase, Snapshot
from sim3d.piles.film import FRAMES_PER_S, Frame
from sim3d.replay.filmed import snapshots_of
from sim3d.replay.noises import Noise, noises
from sim3d.ui.session import Session

BOT_TAP_PACE = 2.5  # a bot's taps are shown this much faster, so that its turn takes about five seconds


class Showing:
    """Call `advance` each frame."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.heard: list[Noise] = []  # since it was last cleared
        self.snapshot: Snapshot | None = None  # of the move being shown
        self.skipping = False
        self.turn = 0
        self._frames: deque[Frame] = deque(maxlen=3)
        self._filmed: deque[Snapshot] = deque()  # of a move that was not sent as it went
        self._clock, self._live, self._told = 0.0, False, 0
        self.past = self._take()  # the events before this sitting

    @property
    def seat(self) -> int | None:
        return next(iter(self.session.seen.to_move), None)

    @property
    def persons_turn(self) -> bool:
        return self.seat in self.session.people

    @property
    def waiting(self) -> bool:
        """For a person's move to come back."""
        return self.session.ordered is not None

    @property
    def safe(self) -> tuple[int, ...]:
        return self.session.seen.starred or ()

    def order(self, move: Move, aim: Aim | None = None) -> None:
        assert self.seat is not None
        self.session.play(self.seat, move, aim)
        self._live = aim is not None

    def advance(self, seconds: float, pace: float = 1) -> list[Event]:
        """Show so much more of the game. Returns what the players have newly witnessed."""
        snapshot = self.snapshot
        tapping = snapshot and snapshot.tap and not snapshot.fallen
        hurry = snapshot and tapping and (not self.persons_turn or snapshot.phase is Phase.RELEASED)
        calm = not (self.persons_turn or (snapshot and snapshot.fallen))
        self._clock += seconds * (BOT_TAP_PACE if hurry else 1) * (pace if calm else 1)
        while update := self._filmed[0] if self._filmed else self.session.peek():
            if isinstance(update, Seen):
                if self.snapshot or not (update.made and update.made.outcome):
                    return self._take()
                self._filmed += snapshots_of(update.made.outcome)
            elif update.seconds > self._clock and not (self._live or (self.skipping and not update.fallen)):
                return []
            else:
                self._filmed.popleft() if self._filmed else self.session.take()
                self._show(update)
        self._clock = self.snapshot.seconds if self.snapshot else 0.0  # the simulation is behind: wait for it
        return []

    def _show(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._clock = snapshot.seconds if self.skipping or self._live else self._clock
        self._frames.append(snapshot.frame)
        if len(self._frames) == 3 and (snapshot.fallen or not (self.skipping or snapshot.tap)):
            self.heard += noises(np.array(self._frames), snapshot.piece, round(snapshot.seconds * FRAMES_PER_S) - 2)

    def _take(self) -> list[Event]:
        self.session.take()
        self.snapshot, self._live, self._clock = None, False, 0.0
        self._frames.clear()
        self.view = view = self.session.view(self.seat)
        self.layout: Layout = view.setup.game.layout(view)
        self.skipping &= view.turns.begun == self.turn
        self.turn = view.turns.begun
        news, self._told = view.events[self._told :], len(view.events)
        return list(news)
