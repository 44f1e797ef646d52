"""The window's loop: take input, let the screen act, and draw only if something has changed."""

import time
from collections.abc import Callable
from functools import partial
from typing import Protocol, TypeVar

from PIL import Image

from sim3d.engine.chance import fresh_seed
from sim3d.engine.game import Game
from sim3d.engine.pile import Pile
from sim3d.engine.scene import Scene
from sim3d.engine.table.game import TableGame
from sim3d.render.canvas import Canvas, Control
from sim3d.render.display import Display
from sim3d.render.evening import Evening, Past, evening_of
from sim3d.render.orbit import Array, Orbit, Viewpoint
from sim3d.render.pointer import Input, Key, Moved, Pointer, Pressed, Released
from sim3d.render.screens.guide import GuideScreen, first_evening
from sim3d.render.screens.menu import MenuScreen
from sim3d.render.screens.options import draw_settings
from sim3d.render.screens.play import PlayScreen
from sim3d.render.screens.race import RaceScreen
from sim3d.render.screens.replay import ReplayScreen
from sim3d.render.screens.screen import Screen
from sim3d.render.screens.seats import SeatScreen
from sim3d.render.screens.sheets import draw_controls
from sim3d.render.screens.table import TableScreen
from sim3d.render.screens.table_replay import TableReplayScreen
from sim3d.render.settings import Settings
from sim3d.render.sound import Speaker
from sim3d.render.stage import Stage
from sim3d.render.steering import Steering
from sim3d.replay.reel import Reel
from sim3d.replay.resume import before_last_turn
from sim3d.replay.story import Story

REFINE_AFTER_S = 0.2  # a fine frame is slow in software, so it waits until the table has really stopped
_FRAME_S = {"high": 1 / 60, "light": 1 / 30}  # light leaves a core for the simulation
_IDLE_FRAME_S = 1 / 25
_REPAINT_S = 1.0  # Panda3D does not say when the window has been uncovered
_LONGEST_STEP_S = 0.15
_HELP = (Key("h"), Key("f1"))


class Scenery(Protocol):
    """What stands in the room: pieces or cards."""

    changed: bool  # set whenever the picture would differ, and cleared by whoever draws it
    scale: float  # of the room

    @property
    def height(self) -> float: ...
    @property
    def radius(self) -> float: ...
    def light(self, eye: Array) -> None:
        """Called before a changed table is drawn."""

    def remove(self) -> None: ...


S = TypeVar("S", bound=Scenery)


class Window:
    def __init__(
        self, quality: str | None = None, size: tuple[int, int] | None = None, tape: Speaker | None = None
    ) -> None:
        """With a `tape` to take its sounds, it is never shown, and only photographed."""
        self.settings = settings = Settings() if tape else Settings.users()
        quality = quality or (None if settings["quality"] == "auto" else settings["quality"])
        self.display = Display(quality, size or (settings["width"], settings["height"]), offscreen=tape is not None)
        self.sheet: Callable[[Canvas], None] | None = None  # a page over a screen that has none of its own
        self._first_size = self._size = self.display.size
        self.pointer = Pointer(self.display.window)
        self.canvas = Canvas(self.display.overlay)
        self.speaker = tape or Speaker()
        self.orbit = Orbit()
        self.steering = Steering(self.orbit)
        self.screen = Screen(self)
        self.running = True
        self._scenery: Scenery | None = None
        self._pressed: Control | None = None
        self._drawn: tuple[Viewpoint, tuple[int, int]] | None = None
        self._frame_at = self._changed_at = self._drawn_at = self._painted_at = time.monotonic()

    @property
    def stage(self) -> Stage:
        assert isinstance(self._scenery, Stage)
        return self._scenery

    def set_stage(self, scene: Scene, pile: Pile) -> Stage:
        return self.set_scenery(Stage(self.display.world, scene, pile))

    def set_scenery(self, scenery: S) -> S:
        if self._scenery:
            self._scenery.remove()
        self._scenery, self.orbit.scale = scenery, scenery.scale
        return scenery

    def show(self, screen: Screen) -> None:
        self.screen.leave()
        self.steering.let_go()
        self.screen, self.sheet, self._pressed, self.canvas.controls = screen, None, None, []

    def menu(self) -> None:
        self.show(MenuScreen(self))

    def guide(self) -> None:
        self.play(first_evening(), from_menu=True)

    def show_settings(self) -> None:
        self.sheet = partial(draw_settings, settings=self.settings, close=self._close_sheet)

    def show_controls(self) -> None:
        self.sheet = partial(draw_controls, controls=self.screen.controls, close=self._close_sheet)

    def _close_sheet(self) -> None:
        self.sheet = None

    def seats(self, game: type[Game], evening: Evening | None = None, players: int | None = None) -> None:
        self.show(SeatScreen(self, game, evening, players))

    def play(
        self, evening: Evening, seed: int | None = None, from_menu: bool = False, past: Past | None = None
    ) -> None:
        game = evening.setup.game
        screen = TableScreen if issubclass(game, TableGame) else RaceScreen if game.race else PlayScreen
        screen = GuideScreen if evening.guided else screen
        self.show(screen(self, evening, fresh_seed() if seed is None else seed, from_menu, past))

    def resume(self, past: Past) -> None:
        self.play(evening_of(past), past.recording.opening.seed, True, past)

    def undo(self, evening: Evening, past: Past) -> bool:
        """Whether a seat that may undo had a turn to take back."""
        earlier = before_last_turn(past.recording, [number for number, seat in enumerate(evening.seats) if seat.undo])
        if earlier:
            self.play(evening, earlier.opening.seed, True, Past(earlier, past.path))
        return earlier is not None

    def replay(self, reel: Reel | Story, back: Callable[[], None] | None = None) -> None:
        if isinstance(reel, Story):
            self.show(TableReplayScreen(self, reel, back))
            return
        self.set_stage(reel.opening.scene, reel.opening.pile)
        self.show(ReplayScreen(self, reel, back))

    def quit(self) -> None:
        self.running = False

    def run(self) -> None:
        try:
            while self.running:
                self.frame()
        finally:
            self.close()

    def close(self) -> None:
        if self._size != self._first_size:
            for name, pixels in zip(("width", "height"), self._size, strict=True):
                self.settings.change(name, min(max(pixels, 320), 16384))
        self.screen.leave()
        self.speaker.close()
        self.display.close()

    def frame(self) -> None:
        busy = time.monotonic() - self._drawn_at < 0.5 or self.screen.busy
        interval = _FRAME_S[self.display.quality] if busy else _IDLE_FRAME_S
        time.sleep(max(0.0, self._frame_at + interval - time.monotonic()))
        self.display.listen()
        if self.display.closed:
            self.running = False
            return
        now = time.monotonic()
        seconds, self._frame_at = min(now - self._frame_at, _LONGEST_STEP_S), now
        self.orbit.size = self._size = self.display.size
        self.speaker.muted = not self.settings["sound"]
        events = self.pointer.poll()
        for event in events:
            self._dispatch(event)
        if not (events or busy or self.pointer.keys or self._drawn != (self.orbit.goal, self.orbit.size)):
            self._draw(hud_changed=False)
            return
        if self.screen.keys_steer:
            self.steering.hold(self.pointer.keys, seconds)
        self.screen.update(seconds)
        self.orbit.advance(seconds)
        self.canvas.begin(self.display.size, self.pointer.at)
        self.screen.draw(self.canvas)
        if self.sheet:
            self.sheet(self.canvas)
        self._draw(self.canvas.finish())

    def photograph(self) -> Image.Image:
        """The screen as it is now, with the camera wherever it was going."""
        assert self._scenery
        self.canvas.begin(self.display.size, (-1, -1))
        self.screen.draw(self.canvas)
        if self.orbit.now != self.orbit.goal:  # what lies on the table was drawn for where the camera was
            self.orbit.jump(self.orbit.goal)
            return self.photograph()
        self.canvas.finish()
        self._scenery.light(self.orbit.eye)
        self.display.aim(self.orbit, self._scenery.height, self._scenery.radius)
        return self.display.photograph()

    def _dispatch(self, event: Input) -> None:
        """Whatever takes a press keeps the pointer until the release, so a drag never changes meaning."""
        control = self._pressed
        if isinstance(event, Pressed) and event.button == "left" and not self.steering.dragging:
            control = self._pressed = self.canvas.control_at(event.at)
        if control and isinstance(event, Pressed | Moved | Released):
            if control.slide:
                across = (self.canvas.to_points(event.at)[0] - control.box.x) / control.box.width
                control.slide(min(max(across, 0.0), 1.0))
            if isinstance(event, Released) and event.button == "left":
                self._pressed = None
                if control.click and not event.cancelled and control.box.holds(*self.canvas.to_points(event.at)):
                    control.click()
        elif self.steering.dragging and isinstance(event, Pressed | Moved | Released):
            self.steering.handle(event)
        elif self.sheet:
            self.sheet = None if event in (Key("escape"), Key("enter"), *_HELP) else self.sheet
        elif not self.screen.handle(event):
            if event == Key("m"):
                self.settings.change("sound", not self.settings["sound"])
            elif event in _HELP:
                self.show_controls()
            self.steering.handle(event)

    def _draw(self, hud_changed: bool) -> None:
        display, stage, now = self.display, self._scenery, time.monotonic()
        assert stage, "every screen sets its scenery before it is shown"
        changed = stage.changed or self._drawn != (self.orbit.now, display.size)
        if changed:
            stage.changed, self._drawn, self._changed_at = False, (self.orbit.now, display.size), now
            stage.light(self.orbit.eye)
            display.aim(self.orbit, stage.height, stage.radius)
        still = now - self._changed_at > REFINE_AFTER_S and not (self.screen.moving or self.steering.dragging)
        refined = (display.quality == "high" or (still and not hud_changed)) and display.refine()
        if changed or hud_changed or refined:
            self._drawn_at = now
        if self._drawn_at == now or now - self._painted_at > _REPAINT_S:
            self._painted_at = now
            display.draw()
