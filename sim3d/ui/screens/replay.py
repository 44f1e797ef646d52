"""Watching a recording: its family's playback, with play and pause, a speed, a timeline, and a way back."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from sim3d.core.recording import Recording
from sim3d.host.company import OVER
from sim3d.host.messages import TakeOver
from sim3d.replay.resume import positions
from sim3d.ui.app import App, Back, Playback, Screen
from sim3d.ui.clip import Saving
from sim3d.ui.gfx import palette
from sim3d.ui.gfx.canvas import Box, Canvas, Control
from sim3d.ui.gfx.icons import PAUSE, PLAY
from sim3d.ui.gfx.pointer import Input, Key
from sim3d.ui.hud import MARGIN, draw_tag
from sim3d.ui.sheets import REPLAY_CONTROLS, Choice, draw_choices

SPEEDS = {1 / 16: "1/16", 1 / 8: "1/8", 1 / 4: "1/4", 1 / 2: "1/2", 1: "1", 2: "2", 4: "4"}


class ReplayScreen(Screen):
    controls = REPLAY_CONTROLS

    def __init__(self, app: App, playback: Playback, back: Back) -> None:
        super().__init__(app)
        self.playback, self._back = playback, back
        self.saving: Saving | None = None
        self.notice, self._offering = "", False

    @property
    def busy(self) -> bool:
        return self.moving or bool(self.saving and not self.saving.done)

    @property
    def moving(self) -> bool:
        return self.playback.moving

    def _reverse(self) -> None:
        shown = self.playback
        shown.backwards, shown.playing, shown.touched = not (shown.backwards and shown.playing), True, True

    def _change_speed(self, steps: int) -> None:
        shown, speeds = self.playback, list(SPEEDS)
        shown.speed, shown.touched = speeds[min(max(speeds.index(shown.speed) + steps, 0), len(speeds) - 1)], True

    def _mark(self, end: int) -> None:
        shown = self.playback
        first, last = shown.marks or (0.0, 1.0)
        first, last = (first, shown.share) if end else (shown.share, last)
        shown.marks, shown.touched = (first, last) if first < last else (0.0, last) if end else (first, 1.0), True

    def _offer(self, shown: bool) -> None:
        self._offering, self.playback.touched = shown, True
        self.playback.playing &= not shown

    def _save(self, suffix: str) -> None:
        shown = self.playback
        self._offer(False)
        if not self.saving or self.saving.done:
            clip = replace(shown.clip((shown.share,) * 2), clean=True) if suffix == ".png" else shown.clip(shown.marks)
            self.saving, self.notice = Saving(shown.recording, clip, suffix), ""
            self.app.savings.append(self.saving)

    def _build(self) -> None:
        if draft := self.playback.as_draft():
            self.app.sandbox(draft)

    def _draw_offers(self, canvas: Canvas) -> None:
        kinds = {"GIF": ".gif", "MP4, with sound": ".mp4", "A clean picture of now": ".png"}
        kinds |= {"glTF, for 3D viewers": ".glb"} if self.playback.has_pile else {}
        choices: list[Choice] = [("Back", partial(self._offer, False))]
        choices += [(label, partial(self._save, suffix)) for label, suffix in kinds.items()]
        choices += [("This turn, to the sandbox", self._build)] * self.playback.has_pile
        note = "The stretch that you marked." if self.playback.marks else "I and O mark where a clip begins and ends."
        draw_choices(
            canvas, "Export", choices, note + " Hide the cause first, for a clip without it." * self.playback.has_pile
        )

    def _take_over(self) -> None:
        whole = self.playback.recording
        so_far = Recording(whole.opening, whole.steps[: self.playback.steps_before_now()])
        if deque(positions(so_far), 1)[0].to_move:
            self.app.resume(TakeOver(so_far.packed()))
        else:
            self.notice = OVER

    def handle(self, event: Input) -> bool:
        keys: dict[str, Callable[[], object]] = {
            "[": partial(self._change_speed, -1),
            "]": partial(self._change_speed, 1),
            "i": partial(self._mark, 0),
            "o": partial(self._mark, 1),
            "space": self.playback.toggle,
            "escape": partial(self._offer, False) if self._offering else self._back,
            "r": self._reverse,
            **self.playback.keys(),
            **self.playback.more_keys,
        }
        if action := keys.get(event.name) if isinstance(event, Key) else None:
            action()
        return action is not None

    def update(self, seconds: float) -> None:
        self.playback.update(seconds)
        if self.playback.finished:
            self._back()

    def draw(self, canvas: Canvas) -> None:
        shown = self.playback
        shown.draw(canvas)
        if shown.filming:
            return
        bar = canvas.panel(Box(MARGIN, canvas.height - 104, canvas.width - 2 * MARGIN, 86))
        line, x, y = Box(bar.x + 22, bar.y + 6, bar.width - 44, 34), bar.x + 16, bar.bottom - 46
        share = shown.share
        if shown.marks:
            first, last = (line.x + line.width * mark for mark in shown.marks)
            canvas.slab(Box(first, line.middle[1] - 9, last - first, 18), "#7fe3ff50", 4)
        canvas.slab(Box(line.x, line.middle[1] - 3, line.width, 6), palette.BUTTON_HOVERED, 3)
        canvas.slab(Box(line.x, line.middle[1] - 3, line.width * share, 6), palette.GOLD, 3)
        canvas.dot(line.x + line.width * share, line.middle[1], 9, palette.CREAM)
        canvas.controls.append(Control("Timeline", line, slide=shown.scrub))
        canvas.button("", Box(x, y, 54, 36), shown.toggle, lit=True, name="Pause" if shown.playing else "Play")
        canvas.icon(PAUSE if shown.playing else PLAY, x + 27, y + 18, 18, palette.CREAM)
        canvas.button("Reverse", Box(x + 60, y, 72, 36), self._reverse, shown.backwards and shown.playing, 14)
        canvas.button("Slower", Box(x + 140, y, 64, 36), partial(self._change_speed, -1), size=14)
        canvas.text(f"{SPEEDS[shown.speed]} \N{MULTIPLICATION SIGN}", x + 235, y + 18, 17, palette.GOLD, 0.5)
        canvas.button("Faster", Box(x + 266, y, 64, 36), partial(self._change_speed, 1), size=14)
        right = bar.right - 16
        lasts: list[Choice] = [
            (shown.close_label, self._back),
            ("Export", partial(self._offer, True)),
            ("Take over", self._take_over),
        ]
        for label, click in lasts if shown.recording.opening.game else lasts[:2]:
            width = canvas.measure(label, 14) + 24
            canvas.button(label, Box(right := right - width, y, width, 36), click, size=14)
            right -= 6
        if self.saving:
            self.saving.poll()
        if news := self.notice or (self.saving.news if self.saving else ""):
            draw_tag(canvas, news, canvas.width / 2, 62, palette.HINT, 14, 0.5)
        shown.draw_on_bar(canvas, line, Box(x + 340, y, right - x - 340, 36))
        if self._offering:
            self._draw_offers(canvas)
