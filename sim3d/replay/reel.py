"""A recording as one stretch of time, which can be looked at anywhere."""

import bisect
import dataclasses
import functools
import itertools
import math
import os
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sim3d.engine.errors import BadInput
from sim3d.engine.film import FRAMES_PER_S, Film, Frame, as_frame, blend
from sim3d.engine.geometry import MM
from sim3d.engine.match import game_of, layout_of
from sim3d.engine.physical import Glimpse, Outcome, Phase
from sim3d.engine.recording import Recording, read_recording
from sim3d.engine.registry import find_game
from sim3d.engine.table.game import TableGame
from sim3d.replay.resume import positions
from sim3d.replay.story import Story

RUN_UP_S = 1.2  # a fall is shown from this long before the first piece drops
_TAP_S = 0.28


@dataclass(frozen=True)
class Shot:
    """One move's stretch of the reel."""

    start_s: float
    film: Film
    piece: int | None
    seat: int | None
    turn: int
    caption: str
    fell_s: float | None  # on the reel
    sticks: Film | None = None


class Reel:
    def __init__(self, recording: Recording) -> None:
        self.opening = recording.opening
        self.title = find_game(self.opening.game).title if self.opening.game else "Scene"
        self.shots: list[Shot] = []
        self.seconds = 0.0
        for step, (turn, caption) in zip(recording.steps, _captions(recording), strict=True):
            if outcome := step.outcome:
                fell_s = None if outcome.fell_s is None else self.seconds + outcome.fell_s
                self.shots.append(
                    Shot(self.seconds, outcome.film, outcome.piece, step.seat, turn, caption, fell_s, outcome.sticks)
                )
                self.seconds += outcome.film.seconds
        self._starts = [shot.start_s for shot in self.shots]
        self.turn_starts = [next(shots).start_s for _, shots in itertools.groupby(self.shots, lambda shot: shot.turn)]
        self.fall = next((shot for shot in self.shots if shot.fell_s is not None), None)

    @property
    def run_up_s(self) -> float:
        """Where to begin watching the fall; the start, if there is none."""
        return max(self.fall.start_s, self.fall.fell_s - RUN_UP_S) if self.fall and self.fall.fell_s else 0.0

    def shot_at(self, seconds: float) -> Shot | None:
        return self.shots[max(0, bisect.bisect_right(self._starts, seconds) - 1)] if self.shots else None

    def frame_at(self, seconds: float) -> Frame:
        shot = self.shot_at(seconds)
        if shot is None:
            return as_frame(self.opening.pile.poses)
        return _frame_of(shot.film, seconds - shot.start_s)

    def sticks_at(self, seconds: float) -> Frame | None:
        shot = self.shot_at(seconds)
        return (
            _frame_of(shot.sticks, seconds - shot.start_s) if shot and shot.sticks and seconds < self.seconds else None
        )


class RaceReel(Reel):
    """Every seat's moves run side by side, each ending at the time on its own clock."""

    def __init__(self, recording: Recording) -> None:
        super().__init__(dataclasses.replace(recording, steps=()))
        matches = list(positions(recording))
        self.lanes: list[range] = [layout_of(matches[0], seat).pieces for seat in range(len(self.opening.players))]
        self.finish_s = math.inf  # of the first seat that has no more to do
        for step, (before, match) in zip(recording.steps, itertools.pairwise(matches), strict=True):
            seat = step.seat or 0
            was_s, clock_s = (game_of(each).clock_s(seat) for each in (before, match))
            self.finish_s = self.finish_s if seat in match.to_move else min(self.finish_s, clock_s)
            self.seconds = max(self.seconds, clock_s)
            if outcome := step.outcome:
                caption = f"{self.opening.players[seat].name} {match.view(seat).events[-1]}"
                self.shots.append(
                    Shot(max(clock_s - outcome.film.seconds, was_s), outcome.film, None, seat, 0, caption, None)
                )
        self.shots.sort(key=lambda shot: shot.start_s)
        self.seconds, self._starts = min(self.seconds, self.finish_s), [shot.start_s for shot in self.shots]

    def frame_at(self, seconds: float) -> Frame:
        frame, begun = as_frame(self.opening.pile.poses), self.shots[: bisect.bisect_right(self._starts, seconds)]
        for seat, shot in {shot.seat or 0: shot for shot in begun}.items():
            frame[self.lanes[seat]] = _frame_of(shot.film, seconds - shot.start_s)[self.lanes[seat]]
        return frame


def _frame_of(film: Film, seconds: float) -> Frame:
    frames = _unpacked(film)
    place = min(max(seconds * FRAMES_PER_S, 0), len(frames) - 1)
    index = int(place)
    return blend(frames[index], frames[min(index + 1, len(frames) - 1)], place - index)


@functools.lru_cache(maxsize=4)
def _unpacked(film: Film) -> NDArray[np.float64]:
    return film.unpack()


def _captions(recording: Recording) -> list[tuple[int, str]]:
    """For each step, its turn and what its mover did."""
    if recording.opening.game is None:
        return [(0, step.move.capitalize()) for step in recording.steps]
    captions = []
    views = (match.view(0) for match in positions(recording))
    for step, (before, after) in zip(recording.steps, itertools.pairwise(views), strict=True):
        deed = next(iter(after.events[len(before.events) :]), step.move)
        captions.append((before.turns.begun, f"{recording.opening.players[step.seat or 0].name} {deed}"))
    return captions


def read_reel(path: str | os.PathLike[str]) -> Reel | Story:
    recording = read_recording(path)
    try:
        game = find_game(recording.opening.game) if recording.opening.game else None
        if game and issubclass(game, TableGame):
            return Story(recording)
        return RaceReel(recording) if game and game.race else Reel(recording)
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None


def glimpses_of(outcome: Outcome) -> list[Glimpse]:
    """A finished move, frame by frame, as if it were under way. The hand's phases are read off its piece."""
    assert outcome.piece is not None
    frames = outcome.film.unpack()
    path = frames[:, outcome.piece, :3]
    lifted = np.maximum.accumulate(path[:, 2] > path[0, 2] + 1 * MM)
    arrived = np.maximum.accumulate((np.linalg.norm(path - path[-1], axis=1) > 0.3 * MM)[::-1])[::-1] == 0
    tap = outcome.spot is None and outcome.fell_s is None
    glimpses = []
    for number, frame in enumerate(frames):
        seconds = number / FRAMES_PER_S
        fallen = outcome.fell_s is not None and seconds >= outcome.fell_s
        over = fallen or (seconds > _TAP_S if tap else arrived[number])
        phase = Phase.RELEASED if over else Phase.PLACING if lifted[number] else Phase.PULLING
        glimpses.append(Glimpse(frame, seconds, outcome.piece, phase, 0.0, (), None, fallen, tap))
    return glimpses
