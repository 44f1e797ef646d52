"""The pointer and the keyboard, as plain events in the order in which they happened."""

import itertools
from dataclasses import dataclass

from panda3d.core import ButtonEvent, GraphicsOutput, GraphicsWindow

from sim3d.ui.gfx.orbit import Pixel

_BUTTONS = {"mouse1": "left", "mouse2": "middle", "mouse3": "right"}
_WHEEL = {"wheel_up": 1, "wheel_down": -1}
_MOUSE = {*_BUTTONS, *_WHEEL}
_EDGES = (ButtonEvent.T_down, ButtonEvent.T_up)


@dataclass(frozen=True)
class Moved:
    at: Pixel


@dataclass(frozen=True)
class Pressed:
    at: Pixel
    button: str


@dataclass(frozen=True)
class Released:
    at: Pixel
    button: str
    shift: bool = False
    cancelled: bool = False  # the window lost the pointer, so this is no click


@dataclass(frozen=True)
class Scrolled:
    at: Pixel
    notches: int


@dataclass(frozen=True)
class Key:
    name: str


@dataclass(frozen=True)
class Typed:
    character: str


Input = Moved | Pressed | Released | Scrolled | Key | Typed


class Pointer:
    def __init__(self, window: GraphicsOutput) -> None:
        self.at: Pixel = (-1.0, -1.0)
        self.keys: set[str] = set()  # those held down
        self._buttons: set[str] = set()
        if isinstance(window, GraphicsWindow):  # one that is never shown is never polled
            self._window, self._focused = window, False
            self._device = window.get_input_device(0)
            self._device.enable_pointer_events()

    def poll(self) -> list[Input]:
        raw, path = self._read_buttons(), [self.at, *self._read_trail()]
        now = path[-1]
        # On a slow frame the pointer has long moved on from where a button went down. Panda3D gives a button no
        # position, but repeats the pointer's in its trail whenever one changes.
        repeats = [place for before, place in itertools.pairwise(path) if place == before]
        clicks = sum(name in _MOUSE and kind in _EDGES for name, kind, _ in raw)
        places = iter(repeats if len(repeats) == clicks else [])
        events: list[Input] = []
        for name, kind, code in raw:
            if kind == ButtonEvent.T_keystroke:
                events.append(Typed(chr(code)))
            elif name in _MOUSE:
                if kind in _EDGES:
                    events += self._move(next(places, now)) + self._mouse(name, kind == ButtonEvent.T_down)
            elif kind in (ButtonEvent.T_down, ButtonEvent.T_repeat):
                self.keys.add(name)
                events.append(Key(name))
            elif kind == ButtonEvent.T_up:
                self.keys.discard(name)
        return events + self._move(now) + self._check_focus()

    def _read_buttons(self) -> list[tuple[str, int, int]]:
        if not self._device.has_button_event():
            return []
        owner = self._device.get_button_events()  # its events are freed with it
        return [(event.button.name, event.type, event.keycode) for event in owner.events]

    def _read_trail(self) -> list[Pixel]:
        if not self._device.has_pointer_event():
            return []
        trail = self._device.get_pointer_events()
        known = [i for i in range(trail.get_num_events()) if trail.get_in_window(i)]
        return [(float(trail.get_xpos(i)), float(trail.get_ypos(i))) for i in known]

    def _move(self, to: Pixel) -> list[Input]:
        moved, self.at = to != self.at, to
        return [Moved(to)] if moved else []

    def _mouse(self, name: str, down: bool) -> list[Input]:
        if name in _WHEEL:
            return [Scrolled(self.at, _WHEEL[name])] if down else []
        button = _BUTTONS[name]
        if down == (button in self._buttons):
            return []
        self._buttons ^= {button}
        return [Pressed(self.at, button) if down else Released(self.at, button, "shift" in self.keys)]

    def _check_focus(self) -> list[Input]:
        """Releases that happen while another window has the focus never reach us."""
        was, self._focused = self._focused, self._window.get_properties().get_foreground()
        if not was or self._focused:
            return []
        held, self._buttons = self._buttons, set()
        self.keys.clear()
        return [Released(self.at, button, cancelled=True) for button in sorted(held)]
