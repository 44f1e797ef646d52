"""A pile's replay on the stage: any moment of it, at any speed, with the cause of its fall drawn in."""

import bisect
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from sim3d.replay.noises import loudest
from sim3d.replay.pile import PileReplay
from sim3d.replay.replay import Account
from sim3d.toybox.draft import Draft
from sim3d.ui import hud
from sim3d.ui.app import App, Playback
from sim3d.ui.clip import Clip
from sim3d.ui.gfx import palette
from sim3d.ui.gfx.canvas import Box, Canvas
from sim3d.ui.gfx.icons import FALL_MARK
from sim3d.ui.gfx.orbit import Viewpoint, framing
from sim3d.ui.presenters.pile.camera import overview, wide
from sim3d.ui.presenters.pile.marks import draw_outline
from sim3d.ui.presenters.pile.stage import Stage
from sim3d.ui.presenters.pile.why import (
    LINGERS_S,
    Banner,
    Label,
    close_up,
    draw_joint,
    draw_label,
    draw_sentence,
    side_on,
)

SLOW_MOTION = 1 / 4
AFTER_FALL_S = 1.0  # the automatic replay stops here, when the best is over
_BANNER_TOP = 68
_FRAME_S = 1 / 60
_BAR_SHIFT = 0.14  # of the pile's height: the picture moves up, out from behind the bar


class PilePlayback(Playback):
    """Shows the replay from `start_s` to `end_s`."""

    heading, has_pile = "Replay", True
    overview = staticmethod(overview)

    def __init__(self, app: App, reel: PileReplay, stage: Stage | None = None) -> None:
        super().__init__(app, reel)
        self._loads = self._all_shown = False
        self.reel, self._banner = reel, Banner()
        self.start_s, self.end_s = 0.0, reel.seconds
        self.seconds, self.playing = 0.0, reel.seconds > 0
        if reel.fall is not None and len(reel.shots) == 1:  # nothing but a fall
            self.speed = SLOW_MOTION
        self.stage = stage = stage or app.set_scenery(Stage(app.display.world, reel.opening.scene, reel.opening.pile))
        stage.show(reel.frame_at(0))
        self._view, self._height = self.overview(stage, reel, app.orbit.goal), stage.height
        self._radius = min(stage.radius, 2.3 * stage.size[0]) if reel.opening.game else stage.radius
        stage.show(reel.frame_at(reel.fall.start_s if reel.fall else reel.seconds))
        self._height = max(self._height, stage.height)
        self._heap = reel.frame_at(reel.seconds)[:, :2].mean(axis=0) / 2 if reel.fall else np.zeros(2)
        self._centre()

    @property
    def share(self) -> float:
        return self._share(self.seconds)

    @property
    def captioned(self) -> bool:
        return self._banner.shown

    @property
    def account(self) -> Account:
        return self.reel.account

    def steps_before_now(self) -> int:
        """Back to the start of the turn; in a race, of the move."""
        shot = self.reel.shot_at(self.seconds)
        return next(each.step for each in self.reel.shots if each is shot or 0 < each.turn == shot.turn) if shot else 0

    def clip(self, marks: tuple[float, float] | None) -> Clip:
        """The marks are on this timeline, which may show only part of the reel."""
        span, whole = self.end_s - self.start_s, max(self.reel.seconds, 1e-9)
        first, last = ((self.start_s + mark * span) / whole for mark in marks or (0, 0))
        clip = Clip(view=self.app.orbit.goal, clean=not self.captioned)
        return replace(clip, shares=(first, last), speed=self.speed) if marks else clip

    def as_draft(self) -> Draft:
        shot = self.reel.shot_at(self.seconds)
        return Draft.of_replay(self.reel, shot.turn if shot and shot.turn else None)

    def begin_clip(self, clip: Clip, longest_s: float) -> None:
        reel, fall, whole = self.reel, self.reel.fall, max(self.reel.seconds, 1e-9)
        start_s, end_s, speed, self._banner.shown = 0.0, reel.seconds, 1.0, not clip.clean
        if clip.shares:
            start_s, end_s = (share * reel.seconds for share in clip.shares)
        elif fall and fall.fell_s is not None and self.account.cause:
            start_s = max(
                fall.start_s, min(fall.start_s + self.account.cause.gave_way_s, fall.fell_s) - 0.6, fall.fell_s - 1.5
            )
            end_s, speed = min(fall.fell_s + 0.9, reel.seconds), SLOW_MOTION
            end_s = reel.seconds if self.account.chain else end_s
        self.filming, self.seconds, self.playing = (start_s / whole, end_s / whole), start_s, end_s > start_s
        self.speed = max(clip.speed or speed, (end_s - start_s) / (longest_s if clip.shares else longest_s / 4))
        self.app.orbit.goal = clip.view or (side_on(reel, self.app.orbit.goal) if fall else self.app.orbit.goal)
        self.update(0)

    def show_share(self, share: float) -> None:
        super().show_share(share**1.7 if self.reel.fall else share)  # most of a fall happens early
        self.update(0)

    def _find(self) -> None:
        if self.reel.fall and self.account.cause:
            self.app.orbit.goal = close_up(self.reel, self.account, self.app.orbit.goal)
            self.seek(max(self.reel.fall.start_s, self.reel.fall.start_s + self.account.cause.gave_way_s - 0.3))
            self.speed, self.playing, self.backwards = SLOW_MOTION / 2, True, False

    @property
    def moving(self) -> bool:
        return self.playing

    def _whole(self) -> Viewpoint:
        like = replace(self.app.orbit.goal, pitch=self._view.pitch)
        return (wide if self.reel.fall else framing)(self._height * 1.12, self._radius, like)

    def _centre(self) -> None:
        orbit, height, view = self.app.orbit, self._height, self._whole()
        orbit.goal = replace(view, x=float(self._heap[0]), y=float(self._heap[1]), z=view.z - _BAR_SHIFT * height)

    def seek(self, seconds: float) -> None:
        self.seconds, self.touched = min(max(seconds, self.start_s), self.end_s), True

    def scrub(self, share: float) -> None:
        self.playing = False
        self.seek(self.start_s + share * (self.end_s - self.start_s))

    def toggle(self) -> None:
        self.seek(self.start_s if self.seconds >= self.end_s else self.seconds)
        self.playing, self.backwards = not self.playing, False

    def _step(self, frames: int) -> None:
        self.playing = False
        self.seek(self.seconds + frames * _FRAME_S)

    def _jump_turn(self, forward: bool) -> None:
        starts = [self.start_s, *self.reel.turn_starts, self.end_s]
        place = (
            bisect.bisect_right(starts, self.seconds + 1e-6)
            if forward
            else bisect.bisect_left(starts, self.seconds - 0.4) - 1
        )
        self.seek(starts[min(max(place, 0), len(starts) - 1)])

    def _to_fall(self) -> None:
        self.seek(self.reel.run_up_s)
        self.speed, self.playing, self.backwards = SLOW_MOTION, True, False

    def keys(self) -> dict[str, Callable[[], object]]:
        return {
            ",": partial(self._step, -1),
            ".": partial(self._step, 1),
            "p": partial(self._jump_turn, False),
            "n": partial(self._jump_turn, True),
            "home": partial(self.seek, self.start_s),
            "end": partial(self.seek, self.end_s),
            "f": self._to_fall,
            "c": self._centre,
            "g": self._find,
            "l": lambda: setattr(self, "_loads", not self._loads),
            "v": lambda: setattr(self, "_all_shown", not self._all_shown),
        }

    def update(self, seconds: float) -> None:
        if self.playing:
            before, last_s = self.seconds, self.filming[1] * self.reel.seconds if self.filming else self.end_s
            self.seconds = min(max(before + seconds * self.speed * (-1 if self.backwards else 1), self.start_s), last_s)
            self.playing = self.seconds > self.start_s if self.backwards else self.seconds < last_s
            for noise in loudest(self.reel.noises_between(before, self.seconds)):
                self.app.speaker.play(noise.name, noise.volume)
        shot = self.reel.shot_at(self.seconds)
        self.stage.show_loads(shot.before.loads if shot and self._loads else ())
        self.stage.show(self.reel.frame_at(self.seconds))
        hands_off_s = self.seconds - shot.start_s if shot and shot.piece is None else 0
        self.stage.stir(self.reel.opening.scene, hands_off_s)
        self.stage.show_sticks(self.reel.sticks_at(self.seconds))

    def draw(self, canvas: Canvas) -> None:
        labels = self._draw_why(canvas)
        if not self.filming:
            self._draw_caption(canvas)
        for label in labels:
            draw_label(canvas, label)

    def draw_on_bar(self, canvas: Canvas, line: Box, room: Box) -> None:
        for start_s in (start_s for start_s in self.reel.turn_starts if self.start_s < start_s < self.end_s):
            canvas.slab(
                Box(line.x + line.width * self._share(start_s) - 1, line.middle[1] - 6, 2, 12), palette.MUTED, 0
            )
        if self.reel.fall and self.reel.fall.fell_s is not None:
            x = line.x + line.width * self._share(self.reel.fall.fell_s)
            canvas.icon(FALL_MARK, x, line.middle[1] - 11, 12, palette.ALARM)
            canvas.button("The fall", Box(room.x, room.y, 74, 36), self._to_fall, size=14)
            if not self.account.chain:
                canvas.button("Where", Box(room.x + 80, room.y, 66, 36), self._find, size=14)
        clock = f"{self.seconds - self.start_s:.1f} / {self.end_s - self.start_s:.1f} s"
        canvas.text(clock, room.x + 158, room.middle[1], 14, palette.MUTED, fit=room.width - 160)

    def _draw_why(self, canvas: Canvas) -> list[Label]:
        reel, fall, stage, orbit = self.reel, self.reel.fall, self.stage, self.app.orbit
        shot, labels = reel.shot_at(self.seconds), []
        for piece, word in reel.secrets[shot.step].items() if shot and self._all_shown else ():
            hud.draw_tag(
                canvas, word, *canvas.to_points(tuple(orbit.project(stage.frame[piece, :3]))), palette.GREEN, 12, 0.5
            )
        if self.account.chain and not self.filming:
            if self.seconds >= reel.seconds:
                self._banner.draw(canvas, self.account.text, _BANNER_TOP)
        elif fall and shot is fall and fall.fell_s is not None:
            if self.seconds < fall.fell_s + LINGERS_S and self.captioned:
                labels = draw_joint(canvas, stage, orbit, self.account.cause.joint if self.account.cause else None)
            if not self.filming:
                self._banner.draw(canvas, self.account.text, _BANNER_TOP)
            elif self.captioned:
                draw_sentence(canvas, self.account.text, canvas.height - 14, 24)
        return labels

    def _share(self, seconds: float) -> float:
        return (seconds - self.start_s) / max(self.end_s - self.start_s, 1e-9)

    def _draw_caption(self, canvas: Canvas) -> None:
        reel, shot = self.reel, self.reel.shot_at(self.seconds)
        caption = shot.caption if shot else "No move was made."
        box = canvas.panel(Box(hud.MARGIN, hud.MARGIN, hud.SIDE_WIDTH, 84 + 24 * len(canvas.wrap(caption, 17, 264))))
        forfeited = self.seconds >= reel.seconds and reel.recording.steps and not reel.recording.steps[-1].outcome
        hud.draw_note(canvas, box.bottom + 8, reel.recording.steps[-1].note if forfeited else shot.note if shot else "")
        turn = f"   Turn {shot.turn}" if shot and shot.turn else ""
        canvas.text(reel.title + turn, box.x + 22, box.y + 22, 14, palette.MUTED)
        canvas.text(self.heading, box.x + 22, box.y + 52, 28, palette.GOLD)
        canvas.paragraph(caption, box.x + 22, box.y + 86, 17, 264)
        if shot and shot.seat is not None:
            colour = palette.seat_colour(reel.opening.players[shot.seat].colour)
            canvas.slab(Box(box.x, box.y, 6, box.height), colour, 3)
            if shot.piece is not None and not (shot.fell_s and self.seconds > shot.fell_s):
                draw_outline(canvas, self.stage, self.app.orbit, shot.piece, colour)
        self._draw_keys(canvas)

    def _draw_keys(self, canvas: Canvas) -> None:
        canvas.button(
            "Keys (H)", Box(canvas.width - hud.MARGIN - 104, hud.MARGIN, 104, 38), self.app.show_controls, size=15
        )


class FallPlayback(PilePlayback):
    """The last move again, in slow motion. It goes on by itself unless the viewer takes over."""

    heading = "Slow motion"
    close_label = "Skip (Space)"

    def __init__(self, app: App, reel: PileReplay, stage: Stage) -> None:
        super().__init__(app, reel, stage)
        assert reel.fall and reel.fall.fell_s is not None
        self.start_s, self._enough_s = reel.fall.start_s, min(reel.fall.fell_s + AFTER_FALL_S, reel.seconds)
        self.seconds, self.speed = reel.run_up_s, SLOW_MOTION

    def keys(self) -> dict[str, Callable[[], object]]:
        skips = ["enter"] if self.touched else ["enter", "space"]
        return super().keys() | dict.fromkeys(skips, partial(setattr, self, "finished", True))

    def update(self, seconds: float) -> None:
        super().update(seconds)
        if self.touched:
            self.close_label = "Go on"
        elif self.seconds >= self._enough_s:
            self.finished = True

    def _draw_keys(self, canvas: Canvas) -> None:
        if self.touched:
            super()._draw_keys(canvas)
