"""A recording as one stretch of time, which can be looked at anywhere."""

import bisect
import functools
import itertools
import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from sim3d.engine.errors import BadInput
from sim3d.engine.events import as_event
from sim3d.engine.film import FRAMES_PER_S, Film, Frame, as_frame, blend
from sim3d.engine.geometry import MM
from sim3d.engine.match import game_of, layout_of
from sim3d.engine.physical import Glimpse, Outcome, Phase
from sim3d.engine.pile import Pile
from sim3d.engine.recording import Recording, read_recording
from sim3d.engine.registry import find_game
from sim3d.engine.table.game import TableGame
from sim3d.replay.noises import Noise, noises
from sim3d.replay.resume import positions
from sim3d.replay.story import Story

RUN_UP_S = 1.2  # a fall is shown from this long before the first piece drops
_TAP_S = 0.28


@dataclass(frozen=True, eq=False)
class Shot:
    """One move's stretch of the reel."""

    start_s: float
    step: int  # of the recording
    move: str
    outcome: Outcome
    seat: int | None
    turn: int
    caption: str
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


class Reel:
    def __init__(self, recording: Recording) -> None:
        self.recording, self.opening = recording, recording.opening
        self.title = find_game(self.opening.game).title if self.opening.game else "Scene"
        self.shots: list[Shot] = []
        self.seconds = 0.0
        for number, (step, (turn, caption)) in enumerate(zip(recording.steps, _captions(recording), strict=True)):
            if outcome := step.outcome:
                self.shots.append(Shot(self.seconds, number, step.move, outcome, step.seat, turn, caption, step.note))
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
        sticks = shot.outcome.sticks if shot and seconds < self.seconds else None
        return _frame_of(sticks, seconds - shot.start_s) if shot and sticks else None

    @functools.cached_property
    def secrets(self) -> list[Mapping[int, str]]:
        """Before each step, what some pieces hide from every seat."""
        return [game_of(match).secrets() for match in positions(self.recording)] if self.opening.game else [{}]

    def pile_before(self, shot: Shot) -> Pile:
        steps = self.recording.steps
        earlier = next((steps[at].outcome for at in range(shot.step - 1, -1, -1) if steps[at].outcome), None)
        return self.opening.pile.resting(earlier) if earlier else self.opening.pile

    def noises_between(self, start_s: float, end_s: float) -> list[Noise]:
        """Their times are on the reel. A race has two shots going at once, so it looks a little way back."""
        first, last = (bisect.bisect_right(self._starts, seconds) for seconds in (start_s, end_s))
        heard = (
            replace(noise, seconds=shot.start_s + noise.seconds)
            for shot in self.shots[max(first - 6, 0) : last]
            if shot.start_s + shot.film.seconds > start_s
            for noise in _noises_of(shot)
        )
        return [noise for noise in heard if start_s < noise.seconds <= end_s]


class RaceReel(Reel):
    """Every seat's moves run side by side, each ending at the time on its own clock."""

    def __init__(self, recording: Recording) -> None:
        super().__init__(replace(recording, steps=()))
        self.recording, matches = recording, list(positions(recording))
        self.lanes: list[range] = [layout_of(matches[0], seat).pieces for seat in range(len(self.opening.players))]
        self.finish_s = math.inf  # of the first seat that has no more to do
        for number, (step, (before, match)) in enumerate(
            zip(recording.steps, itertools.pairwise(matches), strict=True)
        ):
            seat = step.seat or 0
            was_s, clock_s = (game_of(each).clock_s(seat) for each in (before, match))
            self.finish_s = self.finish_s if seat in match.to_move else min(self.finish_s, clock_s)
            self.seconds = max(self.seconds, clock_s)
            if outcome := step.outcome:
                caption = f"{self.opening.players[seat].name} {match.view(seat).events[-1]}"
                start_s = max(clock_s - outcome.film.seconds, was_s)
                self.shots.append(Shot(start_s, number, step.move, outcome, seat, 0, caption, step.note))
        self.shots.sort(key=lambda shot: shot.start_s)
        self.seconds, self._starts = min(self.seconds, self.finish_s), [shot.start_s for shot in self.shots]

    def frame_at(self, seconds: float) -> Frame:
        frame, begun = as_frame(self.opening.pile.poses), self.shots[: bisect.bisect_right(self._starts, seconds)]
        for seat, shot in {shot.seat or 0: shot for shot in begun}.items():
            frame[self.lanes[seat]] = _frame_of(shot.film, seconds - shot.start_s)[self.lanes[seat]]
        return frame


@functools.lru_cache(maxsize=8)
def _noises_of(shot: Shot) -> list[Noise]:
    if shot.move.startswith("tap") and shot.fell_s is None:
        return [Noise(0.08, "loose" if shot.caption.endswith(("loose", "slides")) else "tight", 1)]
    return noises(_unpacked(shot.film), None if shot.move.startswith("push") else shot.piece)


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
    captions, told = [], list[object]()
    matches = positions(recording, onlooker=lambda _, event: told.append(event))
    turn = game_of(next(matches)).begun
    for step in recording.steps:
        told.clear()
        match, name = next(matches), recording.opening.players[step.seat or 0].name
        captions.append((turn, f"{name} {as_event(told[0]) if told else step.move}"))
        turn = game_of(match).begun
    return captions


def reel_of(recording: Recording) -> Reel | Story:
    game = find_game(recording.opening.game) if recording.opening.game else None
    if game and issubclass(game, TableGame):
        return Story(recording)
    return RaceReel(recording) if game and game.race else Reel(recording)


def read_reel(path: str | os.PathLike[str]) -> Reel | Story:
    recording = read_recording(path)
    try:
        return reel_of(recording)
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
