"""A race as it is watched: every seat's moves run side by side, each ending at the time on its own clock."""

import functools
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from sim3d.core.events import Touch
from sim3d.piles.film import Film, Frame, as_frame
from sim3d.replay.account import chain_of
from sim3d.replay.filmed import FilmedMove
from sim3d.replay.pile import PileReplay
from sim3d.replay.replay import Account


def lanes_of(pieces: int, seats: int) -> list[range]:
    return [range(seat * pieces // seats, (seat + 1) * pieces // seats) for seat in range(seats)]


def start_of(film: Film, was_s: float, clock_s: float) -> float:
    return max(clock_s - film.seconds, was_s)


def side_by_side(start: Frame, lanes: Sequence[range], shots: Iterable[FilmedMove], seconds: float) -> Frame:
    """Each seat's shots come in their order."""
    frame = start.copy()
    for seat, shot in {shot.seat or 0: shot for shot in shots if shot.start_s <= seconds}.items():
        frame[lanes[seat]] = shot.frame_at(seconds)[lanes[seat]]
    return frame


class RaceReplay(PileReplay):
    def _film(self) -> None:
        self.lanes, finish_s = lanes_of(len(self.opening.pile.poses), len(self.opening.players)), math.inf
        for step, (shot, before, after) in zip(self.recording.steps, self._moves(), strict=True):
            was_s, clock_s = (game.clock_s(step.seat or 0) or 0.0 for game in (before, after))
            finish_s = finish_s if step.seat in after.waiting else min(finish_s, clock_s)
            self.seconds = max(self.seconds, clock_s)
            if shot:
                self.shots.append(replace(shot, start_s=start_of(shot.film, was_s, clock_s), turn=0))
        self.shots.sort(key=lambda shot: shot.start_s)
        self._begun = [
            shot for shot in self.shots if shot.start_s <= finish_s
        ]  # which end, so nothing hangs in the air
        self.seconds = max([min(self.seconds, finish_s), *(shot.start_s + shot.film.seconds for shot in self._begun)])

    def frame_at(self, seconds: float) -> Frame:
        return side_by_side(as_frame(self.opening.pile.poses), self.lanes, self._begun, seconds)

    @functools.cached_property
    def account(self) -> Account:
        told = [
            f"{shot.mover}, at {shot.start_s:.1f} s: {chain_of(self.opening.scene, shot, self.lanes[shot.seat or 0])}"
            for shot in self.shots
            if shot.touch is Touch.PUSH
        ]
        return Account(" ".join(told) or "Nobody pushed a line over.", bool(told), chain=True)
