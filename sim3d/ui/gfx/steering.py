"""Moving the camera by pointer and keys, with whatever input a screen has not used."""

from sim3d.ui.gfx.orbit import Orbit, Pixel
from sim3d.ui.gfx.pointer import Input, Key, Moved, Pressed, Released, Scrolled

_TURN_PER_HEIGHT = 4.0  # radians for a drag as long as the window is high
_ZOOM_PER_NOTCH = 0.93
_KEY_TURN = 1.8  # radians a second
_KEY_TAP_S = 0.04  # a tap shorter than a frame still counts for this long


class Steering:
    def __init__(self, orbit: Orbit) -> None:
        self._orbit = orbit
        self._drag: tuple[str, Pixel] | None = None
        self._tapped: set[str] = set()

    @property
    def dragging(self) -> bool:
        return self._drag is not None

    def let_go(self) -> None:
        self._drag = None

    def handle(self, event: Input) -> None:
        orbit = self._orbit
        if isinstance(event, Pressed) and not self._drag:
            self._drag = (event.button, event.at)
        elif isinstance(event, Released) and self._drag and event.button == self._drag[0]:
            self._drag = None
        elif isinstance(event, Moved) and self._drag:
            button, last = self._drag
            right, down = event.at[0] - last[0], event.at[1] - last[1]
            if button == "middle":
                orbit.pan(-right, down)
            else:
                orbit.turn(-right * _TURN_PER_HEIGHT / orbit.size[1], down * _TURN_PER_HEIGHT / orbit.size[1])
            self._drag = (button, event.at)
        elif isinstance(event, Scrolled):
            orbit.zoom(_ZOOM_PER_NOTCH**event.notches, event.at)
        elif isinstance(event, Key):
            self._tapped.add(event.name)

    def hold(self, held: set[str], seconds: float) -> None:
        """WASD and the arrows orbit, or with Shift pan; + and - zoom."""
        keys, self._tapped = held | self._tapped, set()
        seconds = seconds if held else _KEY_TAP_S

        def axis(less: set[str], more: set[str]) -> float:
            return (bool(keys & more) - bool(keys & less)) * seconds

        right, up = axis({"a", "arrow_left"}, {"d", "arrow_right"}), axis({"s", "arrow_down"}, {"w", "arrow_up"})
        if (right or up) and "shift" in keys:
            self._orbit.pan(right * self._orbit.size[1] * 0.6, up * self._orbit.size[1] * 0.6)
        elif right or up:
            self._orbit.turn(right * _KEY_TURN, up * _KEY_TURN / 2)
        if closer := axis({"-", "page_down"}, {"=", "+", "page_up"}):
            self._orbit.zoom(0.3**closer)
