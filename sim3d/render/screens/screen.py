"""What the window asks of a screen."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sim3d.render.canvas import Canvas
from sim3d.render.pointer import Input
from sim3d.render.screens.sheets import MENU_CONTROLS

if TYPE_CHECKING:
    from sim3d.render.window import Window


class Screen:
    controls: Sequence[tuple[str, str]] = MENU_CONTROLS  # what H shows

    def __init__(self, window: "Window") -> None:
        self.window = window

    @property
    def busy(self) -> bool:
        """Whether it needs updating with no input. A window that is not busy barely uses the processor."""
        return False

    @property
    def moving(self) -> bool:
        """Whether the table is about to change again, so that a slow, fine frame would be felt as a stutter."""
        return False

    @property
    def keys_steer(self) -> bool:
        """Whether the keys may move the camera."""
        return True

    def handle(self, event: Input) -> bool:
        """Whether the event was used. If not, the camera gets it."""
        return False

    def update(self, seconds: float) -> None:
        pass

    def draw(self, canvas: Canvas) -> None:
        pass

    def leave(self) -> None:
        pass
