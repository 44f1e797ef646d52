"""Time let run: frames are shown at their own pace, as fast as they come."""

from sim3d.core.recording import unpack_recording
from sim3d.piles.film import FRAMES_PER_S, Frame, blend
from sim3d.replay.opening import replay_of
from sim3d.replay.pile import PileReplay
from sim3d.toybox.draft import Draft
from sim3d.toybox.workshop import Moment, Workshop

_MOST_A_FRAME = 240  # of moments taken in, so that a quick simulation cannot hold the window up


class Running:
    def __init__(self, workshop: Workshop, draft: Draft) -> None:
        self._workshop, self._frames = workshop, list[Frame]()
        self._order = draft.build.saved_order
        self._start = draft.build.frame
        self.seconds, self.playing, self.fault = 0.0, True, ""
        self.reel: PileReplay | None = None
        self.whole = False  # the simulation is over
        workshop.run(draft.build, draft.text)

    @property
    def known_s(self) -> float:
        return self.reel.seconds if self.reel else max(len(self._frames) - 1, 0) / FRAMES_PER_S

    @property
    def over(self) -> bool:
        return self.whole and self.seconds >= self.known_s

    @property
    def frame(self) -> Frame:
        """With the pieces in the build's order."""
        if self.reel:
            filed = self.reel.frame_at(self.seconds)
        elif len(self._frames) > 1:
            at = min(int(self.seconds * FRAMES_PER_S), len(self._frames) - 2)
            filed = blend(self._frames[at], self._frames[at + 1], self.seconds * FRAMES_PER_S - at)
        else:
            return self._start
        frame = filed.copy()
        frame[self._order] = filed
        return frame

    def advance(self, seconds: float) -> None:
        for _ in range(_MOST_A_FRAME):
            if self.whole or not (news := self._workshop.news()):
                break
            if isinstance(news, Moment):
                del self._frames[round(news.seconds * FRAMES_PER_S) :]  # it begins again when two heaps meet
                self._frames.append(news.frame)
            else:
                reel = replay_of(unpack_recording(news.recording)) if news.recording else None
                self.reel, self.fault, self.whole = reel if isinstance(reel, PileReplay) else None, news.fault, True
                if not self._frames:  # statics has proved that nothing will happen
                    self.seconds = self.known_s
        if self.playing:
            self.seconds = max(self.seconds, min(self.seconds + seconds, self.known_s))
