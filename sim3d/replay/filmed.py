"""One move's film, with what is needed to tell of it."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sim3d.core.events import Event, Touch
from sim3d.physics.steering import Phase, Snapshot
from sim3d.piles.film import FRAMES_PER_S, Film, Frame, blend
from sim3d.piles.geometry import MM
from sim3d.piles.pile import Outcome, Pile
from sim3d.replay.noises import Noise, noises

_TAP_S = 0.28


@dataclass(frozen=True, eq=False)
class FilmedMove:
    start_s: float  # in the replay
    outcome: Outcome
    before: Pile
    events: Sequence[Event]  # that its mover witnessed
    step: int = 0  # of the recording
    turn: int = 0
    seat: int | None = None
    mover: str = ""  # their name
    note: str = ""

    @property
    def film(self) -> Film:
        return self.outcome.film

    @property
    def piece(self) -> int | None:
        return self.outcome.piece

    @property
    def fell_s(self) -> float | None:
        """On the reel."""
        return None if self.outcome.fell_s is None else self.start_s + self.outcome.fell_s

    @property
    def touch(self) -> Touch:
        return touch_of(self.events)

    @property
    def caption(self) -> str:
        return f"{self.mover} {self.events[0]}" if self.events else self.mover or "With no players"

    def frame_at(self, seconds: float) -> Frame:
        return frame_of(self.film, seconds - self.start_s)

    @functools.cached_property
    def noises(self) -> list[Noise]:
        """Timed from its own start."""
        if sound := next((event.sound for event in self.events if event.sound), None):
            return [Noise(0.08, sound, 1)]
        return noises(_unpacked(self.film), None if self.touch is Touch.PUSH else self.piece)


def touch_of(events: Sequence[Event]) -> Touch:
    return next((event.touch for event in events if event.touch is not Touch.HOLD), Touch.HOLD)


def frame_of(film: Film, seconds: float) -> Frame:
    frames = _unpacked(film)
    place = min(max(seconds * FRAMES_PER_S, 0), len(frames) - 1)
    index = int(place)
    return blend(frames[index], frames[min(index + 1, len(frames) - 1)], place - index)


@functools.lru_cache(maxsize=4)
def _unpacked(film: Film) -> NDArray[np.float64]:
    return film.unpack()


def snapshots_of(outcome: Outcome) -> list[Snapshot]:
    """A finished move, frame by frame, as if it were under way. The hand's phases are read off its piece."""
    frames, held = outcome.film.unpack(), outcome.piece is not None
    path = frames[:, outcome.piece or 0, :3]
    lifted = np.maximum.accumulate(path[:, 2] > path[0, 2] + 1 * MM)
    arrived = np.maximum.accumulate((np.linalg.norm(path - path[-1], axis=1) > 0.3 * MM)[::-1])[::-1] == 0
    tap = held and outcome.spot is None and outcome.fell_s is None
    snapshots = []
    for number, frame in enumerate(frames):
        seconds = number / FRAMES_PER_S
        fallen = outcome.fell_s is not None and seconds >= outcome.fell_s
        over = fallen or not held or (seconds > _TAP_S if tap else arrived[number])
        phase = Phase.RELEASED if over else Phase.PLACING if lifted[number] else Phase.PULLING
        snapshots.append(Snapshot(frame, seconds, outcome.piece or 0, phase, 0.0, (), None, fallen, tap))
    return snapshots
