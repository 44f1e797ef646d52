"""A recording as one stretch of time, which can be looked at anywhere."""

import bisect
import functools
import itertools
from collections.abc import Iterator, Mapping
from dataclasses import replace

from sim3d.core.game import Game
from sim3d.core.owner import game_of
from sim3d.core.recording import Recording
from sim3d.piles.film import Frame, as_frame
from sim3d.replay.account import account_of
from sim3d.replay.filmed import FilmedMove, frame_of
from sim3d.replay.noises import Noise
from sim3d.replay.replay import Account, Replay
from sim3d.replay.resume import positions

RUN_UP_S = 1.2  # a fall is shown from this long before the first piece drops


class PileReplay(Replay):
    def __init__(self, recording: Recording) -> None:
        super().__init__(recording)
        self.shots: list[FilmedMove] = []
        self.seconds = 0.0
        self._film()
        self._starts = [shot.start_s for shot in self.shots]
        self.turn_starts = [next(shots).start_s for _, shots in itertools.groupby(self.shots, lambda shot: shot.turn)]
        self.fall = next((shot for shot in self.shots if shot.fell_s is not None), None)

    def _film(self) -> None:
        """One move after another."""
        for shot, _, _ in self._moves():
            if shot:
                self.shots.append(replace(shot, start_s=self.seconds))
                self.seconds += shot.film.seconds

    def _moves(self) -> Iterator[tuple[FilmedMove | None, Game, Game]]:
        """Each step's film, if it has one, with the game before and after it."""
        games = itertools.pairwise(map(game_of, positions(self.recording)))
        for number, (step, (before, after)) in enumerate(zip(self.recording.steps, games, strict=True)):
            seat, shot = step.seat or 0, None
            if step.outcome:
                about = number, before.begun, seat, after.name(seat), step.note
                shot = FilmedMove(0.0, step.outcome, before.pile, after.told_since(before, seat), *about)
            yield shot, before, after

    @functools.cached_property
    def account(self) -> Account:
        return account_of(self.opening.scene, self.shots)

    @property
    def run_up_s(self) -> float:
        """Where to begin watching the fall; the start, if there is none."""
        return max(self.fall.start_s, self.fall.fell_s - RUN_UP_S) if self.fall and self.fall.fell_s else 0.0

    def shot_at(self, seconds: float) -> FilmedMove | None:
        return self.shots[max(0, bisect.bisect_right(self._starts, seconds) - 1)] if self.shots else None

    def frame_at(self, seconds: float) -> Frame:
        shot = self.shot_at(seconds)
        if shot is None:
            return as_frame(self.opening.pile.poses)
        return shot.frame_at(seconds)

    def sticks_at(self, seconds: float) -> Frame | None:
        shot = self.shot_at(seconds)
        sticks = shot.outcome.sticks if shot and seconds < self.seconds else None
        return frame_of(sticks, seconds - shot.start_s) if shot and sticks else None

    @functools.cached_property
    def secrets(self) -> list[Mapping[int, str]]:
        """Before each step, what some pieces hide from every seat."""
        return [game_of(match).secrets() for match in positions(self.recording)] if self.opening.game else [{}]

    def noises_between(self, start_s: float, end_s: float) -> list[Noise]:
        """Their times are in the replay. Two moves may be going at once, so it looks a little way back."""
        first, last = (bisect.bisect_right(self._starts, seconds) for seconds in (start_s, end_s))
        heard = (
            replace(noise, seconds=shot.start_s + noise.seconds)
            for shot in self.shots[max(first - 6, 0) : last]
            if shot.start_s + shot.film.seconds > start_s
            for noise in shot.noises
        )
        return [noise for noise in heard if start_s < noise.seconds <= end_s]


class SceneReplay(PileReplay):
    """Of a scene that was left alone, with no players."""

    def _film(self) -> None:
        pile = self.opening.pile
        for number, outcome in enumerate(step.outcome for step in self.recording.steps if step.outcome):
            self.shots.append(FilmedMove(self.seconds, outcome, pile, (), number))
            self.seconds, pile = self.seconds + outcome.film.seconds, pile.resting(outcome)
