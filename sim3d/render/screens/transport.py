"""What both kinds of replay have: play and pause, a speed, a timeline, and a way back."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from sim3d.render import palette
from sim3d.render.canvas import Box, Canvas, Control
from sim3d.render.icons import PAUSE, PLAY
from sim3d.render.pointer import Input, Key
from sim3d.render.screens.hud import MARGIN
from sim3d.render.screens.screen import Screen

if TYPE_CHECKING:
    from sim3d.render.window import Window

Keys = dict[str, Callable[[], object]]

SPEEDS = {1 / 16: "1/16", 1 / 8: "1/8", 1 / 4: "1/4", 1 / 2: "1/2", 1: "1", 2: "2", 4: "4"}


class TransportScreen(Screen):
    """With nowhere to go `back` to, closing it quits."""

    close_label = "Close"

    def __init__(self, window: "Window", back: Callable[[], None] | None) -> None:
        super().__init__(window)
        self._back = back or window.quit
        self.speed, self.playing = 1.0, True
        self.touched = False  # the viewer has taken over

    def toggle(self) -> None:
        raise NotImplementedError

    def scrub(self, share: float) -> None:
        raise NotImplementedError

    def keys(self) -> Keys:
        speeds: Keys = {"[": partial(self._change_speed, -1), "]": partial(self._change_speed, 1)}
        return speeds | {"space": self.toggle, "escape": self._back}

    def _change_speed(self, steps: int) -> None:
        speeds = list(SPEEDS)
        self.speed, self.touched = speeds[min(max(speeds.index(self.speed) + steps, 0), len(speeds) - 1)], True

    def handle(self, event: Input) -> bool:
        if action := self.keys().get(event.name) if isinstance(event, Key) else None:
            action()
        return action is not None

    def draw_bar(self, canvas: Canvas, share: float) -> tuple[Box, Box]:
        """Returns the timeline, and the room that is left for more buttons."""
        bar = canvas.panel(Box(MARGIN, canvas.height - 104, canvas.width - 2 * MARGIN, 86))
        line, x, y = Box(bar.x + 22, bar.y + 6, bar.width - 44, 34), bar.x + 16, bar.bottom - 46
        canvas.slab(Box(line.x, line.middle[1] - 3, line.width, 6), palette.BUTTON_HOVERED, 3)
        canvas.slab(Box(line.x, line.middle[1] - 3, line.width * share, 6), palette.GOLD, 3)
        canvas.dot(line.x + line.width * share, line.middle[1], 9, palette.CREAM)
        canvas.controls.append(Control("Timeline", line, slide=self.scrub))
        canvas.button("", Box(x, y, 54, 36), self.toggle, lit=True, name="Pause" if self.playing else "Play")
        canvas.icon(PAUSE if self.playing else PLAY, x + 27, y + 18, 18, palette.CREAM)
        canvas.button("Slower", Box(x + 70, y, 76, 36), partial(self._change_speed, -1), size=14)
        canvas.text(f"{SPEEDS[self.speed]} \N{MULTIPLICATION SIGN}", x + 182, y + 18, 17, palette.GOLD, 0.5)
        canvas.button("Faster", Box(x + 218, y, 76, 36), partial(self._change_speed, 1), size=14)
        canvas.button(self.close_label, Box(bar.right - 156, y, 140, 36), self._back, size=15)
        return line, Box(x + 310, y, bar.right - 166 - x - 310, 36)
