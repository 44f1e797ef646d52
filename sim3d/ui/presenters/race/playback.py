"""A race's replay and its end, both of which are seen whole, from the side."""

import math
from dataclasses import replace

from sim3d.core.turns import Result
from sim3d.replay.pile import PileReplay
from sim3d.ui.app import App, Playback
from sim3d.ui.gfx.orbit import Viewpoint, framing
from sim3d.ui.presenters.pile.finale import PileFinale
from sim3d.ui.presenters.pile.playback import PilePlayback
from sim3d.ui.presenters.pile.stage import Stage


class RacePlayback(PilePlayback):
    @staticmethod
    def overview(stage: Stage, reel: PileReplay, like: Viewpoint) -> Viewpoint:
        return replace(framing(0, stage.radius * 0.62, like), pitch=math.radians(42), heading=-math.pi / 2)

    def _whole(self) -> Viewpoint:
        return self._view


class RaceFinale(PileFinale):
    playback = RacePlayback

    def __init__(self, app: App, reel: PileReplay, result: Result, seen: bool) -> None:
        super().__init__(app, reel, result)
        self.reason, self._seen = f"{result.reason}.", seen

    def prelude(self) -> Playback | None:
        """A race among bots is run out of sight."""
        return None if self._seen else RacePlayback(self.app, self._reel, self.stage)
