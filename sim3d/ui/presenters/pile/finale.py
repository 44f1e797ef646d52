"""A pile when its game is over: what is left of it, and why it fell."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sim3d.core.turns import Result
from sim3d.replay.pile import PileReplay
from sim3d.ui.app import App, Finale, Playback
from sim3d.ui.gfx.canvas import Canvas
from sim3d.ui.gfx.orbit import framing
from sim3d.ui.hud import MARGIN
from sim3d.ui.presenters.pile.playback import FallPlayback, PilePlayback
from sim3d.ui.presenters.pile.stage import Stage
from sim3d.ui.presenters.pile.why import Banner

_UNDER_THE_CAUSE = 1.3  # of a pile's height: what still stands stays beneath the words


class PileFinale(Finale):
    playback = PilePlayback

    def __init__(self, app: App, reel: PileReplay, result: Result, explanations: Sequence[str] = ()) -> None:
        super().__init__(app, reel)
        self._reel, self.explanations = reel, explanations
        self.together, self.score = len(result.scores) == 1, f"A score of {result.scores[0]}"
        self.reason = result.reason + (f" on turn {result.turns}." if not reel.opening.scene.challenge else ".")
        self._why, self._banner = reel.account.text if reel.fall else "", Banner()

    @property
    def stage(self) -> Stage:
        """The game's, or its replay's."""
        assert isinstance(self.app.scenery, Stage)
        return self.app.scenery

    def prelude(self) -> Playback | None:
        return FallPlayback(self.app, self._reel, self.stage) if self._reel.fall else None

    def set_stage(self) -> None:
        stage, orbit = self.stage, self.app.orbit
        stage.show(self._reel.frame_at(self._reel.seconds))
        stage.stir(stage.scene, 0)
        stage.show_sticks(None)
        stage.show_loads(())
        view = self.playback.overview(stage, self._reel, orbit.goal)
        if self._reel.fall:  # the heap, but for its furthest strays
            low, high = np.percentile(stage.frame[:, :2], (10, 90), axis=0)
            x, y = ((low + high) / 2).tolist()
            view = framing(
                stage.height * _UNDER_THE_CAUSE,
                min(0.25 * math.dist(low, high) + stage.size[0], 0.125 * stage.scale),
                orbit.goal,
            )
            view = replace(view, x=x, y=y, pitch=0.42)
        orbit.goal = replace(view, shift=(self.width + MARGIN) / 2 / self.app.canvas.width)

    def draw(self, canvas: Canvas) -> None:
        if self._why:
            self._banner.draw(canvas, self._why)
