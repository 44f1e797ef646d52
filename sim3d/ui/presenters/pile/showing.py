"""A pile's game as far as it has been shown: the host runs ahead, and is followed in time with the clock."""

import itertools
from collections import deque

import numpy as np

from sim3d.core.events import Event
from sim3d.core.moves import Move
from sim3d.families.stacking.layout import Layout
from sim3d.host.messages import Seen
from sim3d.physics.steering import Aim, Phase, Snapshot
from sim3d.piles.film import FRAMES_PER_S, Frame, as_frame
from sim3d.piles.geometry import MM
from sim3d.piles.pile import Pile
from sim3d.replay.filmed import snapshots_of
from sim3d.replay.noises import Noise, noises
from sim3d.ui.session import Session

BOT_TAP_PACE = 2.5  # a bot's taps are shown this much faster, so that its turn takes about five seconds
NEAR_MISS = 4 * MM  # a tower that has swayed this far was worth watching
_CALM, _CALM_FRAMES = 0.4 * MM, 24
_CREAK_FRAMES = 12


class Showing:
    """Call `advance` each frame."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.heard: list[Noise] = []  # since it was last cleared
        self.snapshot: Snapshot | None = None  # of the move being shown
        self.skipping = False
        self.hands_off = False  # in the move being shown, the pile is left to its scene's pokes, shakes and tilts
        self.turn = 0
        self._frames: deque[Frame] = deque(maxlen=3)
        self._filmed: deque[Snapshot] = deque()  # of a move that was not sent as it went
        self._clock, self._live, self._told = 0.0, False, 0
        self.sway = 0.0  # how far the move has taken any other piece, just now
        self.near_miss: list[Snapshot] = []  # the moments round the worst of the last move, if that was close
        self._shown: deque[tuple[float, Snapshot]] = deque(maxlen=30 * FRAMES_PER_S)  # each with its sway
        self.past = self._take()  # the events before this sitting
        self._live = self.waiting  # for a piece that was left in the hand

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
    def steering(self) -> bool:
        return self._live and self.waiting

    @property
    def pile(self) -> Pile:
        """As it last rested."""
        return self.session.seen.pile

    @property
    def calm(self) -> bool:
        latest = [sway for sway, _ in itertools.islice(reversed(self._shown), _CALM_FRAMES)]
        return len(latest) == _CALM_FRAMES and max(latest) - min(latest) < _CALM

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
        pace = pace if self.seat is None or self.session.players[self.seat].bot else 1
        hurry = snapshot and tapping and (not self.persons_turn or snapshot.phase is Phase.RELEASED)
        calm = not (self.persons_turn or (snapshot and snapshot.fallen))
        self._clock += seconds * (BOT_TAP_PACE if hurry else 1) * (pace if calm else 1)
        while update := self._filmed[0] if self._filmed else self.session.peek():
            if isinstance(update, Seen):
                if self.snapshot or not (update.made and update.made.outcome):
                    return self._take()
                self._filmed += snapshots_of(update.made.outcome)
                self.hands_off = update.made.outcome.piece is None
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
        moved = np.linalg.norm(snapshot.frame[:, :3] - self._resting[:, :3], axis=1)
        moved[snapshot.piece], self.near_miss = 0, []
        self.sway = float(moved.max())
        self._shown.append((self.sway, snapshot))
        strain = max(snapshot.strain / 12, self.sway / NEAR_MISS) * (self._live and snapshot.phase is Phase.PULLING)
        if strain > 0.15 and round(snapshot.seconds * FRAMES_PER_S) % _CREAK_FRAMES == 0:
            self.heard.append(Noise(snapshot.seconds, "creak", round(min(strain, 1), 2)))
        if len(self._frames) == 3 and (snapshot.fallen or not (self.skipping or snapshot.tap)):
            self.heard += noises(np.array(self._frames), snapshot.piece, round(snapshot.seconds * FRAMES_PER_S) - 2)

    def _take(self) -> list[Event]:
        self.session.take()
        self.snapshot, self._live, self._clock, self.hands_off = None, False, 0.0, False
        self._frames.clear()
        if (
            self._shown
            and not self._shown[-1][1].fallen
            and max(sways := [sway for sway, _ in self._shown]) > NEAR_MISS
        ):
            worst = next(frame for frame, sway in enumerate(sways) if sway > 0.9 * max(sways))
            self.near_miss = [shot for _, shot in self._shown][max(worst - 45, 0) : worst + 60]
        self._shown.clear()
        self.sway, self._resting = 0.0, as_frame(self.pile.poses)
        self.view = view = self.session.view(self.seat)
        self.layout: Layout = view.setup.game.layout(view)
        self.skipping &= view.turns.begun == self.turn
        self.turn = view.turns.begun
        news, self._told = view.events[self._told :], len(view.events)
        return list(news)
