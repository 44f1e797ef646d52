"""What both kinds of replay have: play and pause, a speed, a timeline, and a way back."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from sim3d.engine.errors import BadInput
from sim3d.engine.recording import Recording
from sim3d.render import palette
from sim3d.render.canvas import Box, Canvas, Control
from sim3d.render.clip import Clip, Saving
from sim3d.render.evening import Past
from sim3d.render.icons import PAUSE, PLAY
from sim3d.render.pointer import Input, Key
from sim3d.render.screens.hud import MARGIN, draw_tag
from sim3d.render.screens.screen import Screen
from sim3d.render.screens.sheets import REPLAY_CONTROLS

if TYPE_CHECKING:
    from sim3d.render.window import Window

Keys = dict[str, Callable[[], object]]

SPEEDS = {1 / 16: "1/16", 1 / 8: "1/8", 1 / 4: "1/4", 1 / 2: "1/2", 1: "1", 2: "2", 4: "4"}


class TransportScreen(Screen):
    """With nowhere to go `back` to, closing it quits."""

    controls = REPLAY_CONTROLS
    close_label = "Close"

    def __init__(self, window: "Window", recording: Recording, back: Callable[[], None] | None) -> None:
        super().__init__(window)
        self._back = back or window.quit
        self.speed, self.playing = 1.0, True
        self.touched = False  # the viewer has taken control
        self.backwards = False
        self.filming: tuple[float, float] | None = None  # the shares of the timeline, while it is drawn for a clip
        self.marks: tuple[float, float] | None = None  # the shares that the viewer has chosen for one
        self.saving: Saving | None = None
        self.notice = ""
        self._recording = recording

    def toggle(self) -> None:
        raise NotImplementedError

    def scrub(self, share: float) -> None:
        raise NotImplementedError

    @property
    def share(self) -> float:
        """How far along the timeline it is."""
        raise NotImplementedError

    def steps_before_now(self) -> int:
        raise NotImplementedError

    def clip(self) -> Clip:
        return Clip(self.marks, self.speed if self.marks else None, self.window.orbit.goal)

    def begin_clip(self, clip: Clip, longest_s: float) -> None:
        """Go to the clip's start with the controls hidden, and play."""
        raise NotImplementedError

    def show_share(self, share: float) -> None:
        """So far through the clip."""
        assert self.filming
        self.scrub(self.filming[0] + share * (self.filming[1] - self.filming[0]))

    @property
    def clip_share(self) -> float:
        assert self.filming
        return (self.share - self.filming[0]) / max(self.filming[1] - self.filming[0], 1e-9)

    @property
    def busy(self) -> bool:
        return self.playing or bool(self.saving and not self.saving.done)

    def _reverse(self) -> None:
        self.backwards, self.playing, self.touched = not (self.backwards and self.playing), True, True

    def _mark(self, end: int) -> None:
        first, last = self.marks or (0.0, 1.0)
        first, last = (first, self.share) if end else (self.share, last)
        self.marks, self.touched = (first, last) if first < last else (0.0, last) if end else (first, 1.0), True

    def _save_clip(self) -> None:
        self.touched = True
        if not self.saving or self.saving.done:
            self.saving = Saving(self._recording, self.clip())

    def _take_over(self) -> None:
        try:
            self.window.resume(
                Past(Recording(self._recording.opening, self._recording.steps[: self.steps_before_now()]))
            )
        except BadInput as error:
            self.notice = str(error)

    def keys(self) -> Keys:
        speeds: Keys = {"[": partial(self._change_speed, -1), "]": partial(self._change_speed, 1)}
        marks: Keys = {"i": partial(self._mark, 0), "o": partial(self._mark, 1)}
        return speeds | marks | {"space": self.toggle, "escape": self._back, "r": self._reverse}

    def _change_speed(self, steps: int) -> None:
        speeds = list(SPEEDS)
        self.speed, self.touched = speeds[min(max(speeds.index(self.speed) + steps, 0), len(speeds) - 1)], True

    def handle(self, event: Input) -> bool:
        if action := self.keys().get(event.name) if isinstance(event, Key) else None:
            action()
        return action is not None

    def draw_bar(self, canvas: Canvas) -> tuple[Box, Box]:
        """Returns the timeline, and the room that is left for more buttons."""
        bar = canvas.panel(Box(MARGIN, canvas.height - 104, canvas.width - 2 * MARGIN, 86))
        line, x, y = Box(bar.x + 22, bar.y + 6, bar.width - 44, 34), bar.x + 16, bar.bottom - 46
        share = self.share
        if self.marks:
            first, last = (line.x + line.width * mark for mark in self.marks)
            canvas.slab(Box(first, line.middle[1] - 9, last - first, 18), "#7fe3ff50", 4)
        canvas.slab(Box(line.x, line.middle[1] - 3, line.width, 6), palette.BUTTON_HOVERED, 3)
        canvas.slab(Box(line.x, line.middle[1] - 3, line.width * share, 6), palette.GOLD, 3)
        canvas.dot(line.x + line.width * share, line.middle[1], 9, palette.CREAM)
        canvas.controls.append(Control("Timeline", line, slide=self.scrub))
        canvas.button("", Box(x, y, 54, 36), self.toggle, lit=True, name="Pause" if self.playing else "Play")
        canvas.icon(PAUSE if self.playing else PLAY, x + 27, y + 18, 18, palette.CREAM)
        canvas.button("Reverse", Box(x + 60, y, 72, 36), self._reverse, self.backwards and self.playing, 14)
        canvas.button("Slower", Box(x + 140, y, 64, 36), partial(self._change_speed, -1), size=14)
        canvas.text(f"{SPEEDS[self.speed]} \N{MULTIPLICATION SIGN}", x + 235, y + 18, 17, palette.GOLD, 0.5)
        canvas.button("Faster", Box(x + 266, y, 64, 36), partial(self._change_speed, 1), size=14)
        right = bar.right - 16
        lasts = [(self.close_label, self._back), ("Save clip", self._save_clip), ("Take over", self._take_over)]
        for label, click in lasts if self._recording.opening.game else lasts[:2]:
            width = canvas.measure(label, 14) + 24
            canvas.button(label, Box(right := right - width, y, width, 36), click, size=14)
            right -= 6
        if self.saving:
            self.saving.poll()
        if news := self.notice or (self.saving.news if self.saving else ""):
            draw_tag(canvas, news, canvas.width / 2, 62, palette.HINT, 14, 0.5)
        return line, Box(x + 340, y, right - x - 340, 36)
