"""The window's loop: take input, let the screen act, and draw only if something has changed."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PIL import Image

from sim3d.core.game import Game
from sim3d.host.messages import Begin, Continue, Start, TakeOver, Visit
from sim3d.host.serving import LocalHost
from sim3d.replay.replay import Replay
from sim3d.toybox.challenges import seed_of
from sim3d.toybox.draft import Draft
from sim3d.toybox.workshop import Workshop
from sim3d.ui.app import App, Back, Finale, Playback, Screen
from sim3d.ui.evening import Evening
from sim3d.ui.gfx.canvas import Canvas, Control
from sim3d.ui.gfx.display import Display
from sim3d.ui.gfx.orbit import Orbit, Pixel, Viewpoint
from sim3d.ui.gfx.outputs import USUAL_SIZE
from sim3d.ui.gfx.pointer import Input, Key, Moved, Pointer, Pressed, Released
from sim3d.ui.gfx.sound import Speaker
from sim3d.ui.gfx.steering import Steering
from sim3d.ui.options import draw_settings
from sim3d.ui.presenters.registry import presenter_of
from sim3d.ui.presenters.tower.coach import first_evening
from sim3d.ui.screens.challenges import ChallengeScreen
from sim3d.ui.screens.ending import EndScreen
from sim3d.ui.screens.joining import JoinScreen
from sim3d.ui.screens.menu import MenuScreen
from sim3d.ui.screens.play import PlayScreen
from sim3d.ui.screens.replay import ReplayScreen
from sim3d.ui.screens.sandbox import SandboxScreen
from sim3d.ui.screens.seats import SeatScreen
from sim3d.ui.session import Session
from sim3d.ui.settings import Settings
from sim3d.ui.sheets import draw_controls

REFINE_AFTER_S = 0.2  # a fine frame is slow in software, so it waits until the table has really stopped
_FRAME_S = {"high": 1 / 60, "light": 1 / 30}  # light leaves a core for the simulation
_IDLE_FRAME_S = 1 / 25
_REPAINT_S = 1.0  # Panda3D does not say when the window has been uncovered
_LONGEST_STEP_S = 0.15
_HELP = (Key("h"), Key("f1"))


class Window(App):
    def __init__(
        self, quality: str | None = None, size: tuple[int, int] | None = None, tape: Speaker | None = None
    ) -> None:
        """With a `tape` to take its sounds, it is never shown, and only photographed."""
        self.settings = settings = Settings() if tape else Settings.users()
        quality = quality or (None if settings["quality"] == "auto" else settings["quality"])
        left = settings["width"], settings["height"]
        self.display = Display(quality, size or (None if left == USUAL_SIZE else left), offscreen=tape is not None)
        self.sheet: Callable[[Canvas], None] | None = None  # a page over a screen that has none of its own
        self._first_size = self._size = self.display.size
        self.pointer = Pointer(self.display.window)
        self.canvas = Canvas(self.display.overlay)
        self.speaker = tape or Speaker()
        self.orbit = Orbit()
        self.steering = Steering(self.orbit)
        self.screen = Screen(self)
        self.running = True
        self.savings = []
        self._session: Session | None = None  # it lasts through the end screen, which may undo
        self._spare: LocalHost | None = None
        self._workshop: Workshop | None = None
        self._pressed: Control | None = None
        self._drawn: tuple[Viewpoint, tuple[int, int]] | None = None
        self._frame_at = self._changed_at = self._drawn_at = self._painted_at = time.monotonic()

    def show(self, screen: Screen) -> None:
        self.steering.let_go()
        self.screen, self.sheet, self._pressed, self.canvas.controls = screen, None, None, []

    def _leave_game(self) -> None:
        if self._session:
            self._session.connection.close()
        self._session = None

    def _warm_up(self) -> LocalHost:
        """The next game's host starts while people choose."""
        self._spare = self._spare or LocalHost()
        return self._spare

    def _host(self, start: Start, evening: Evening | None = None) -> Session:
        host, self._spare = self._warm_up(), None
        host.send(start)
        return Session(host, evening)

    def _leave_sandbox(self) -> None:
        if self._workshop:
            self._workshop.close()
        self._workshop = None

    def sandbox(self, draft: Draft) -> None:
        self._leave_game()
        self._workshop = self._workshop or Workshop()
        self.show(SandboxScreen(self, draft, self._workshop))

    def challenges(self) -> None:
        self._leave_game()
        self._warm_up()
        self.show(ChallengeScreen(self))

    def menu(self) -> None:
        self._leave_game()
        self._leave_sandbox()
        self._warm_up()
        self.show(MenuScreen(self))

    def guide(self) -> None:
        self.begin(first_evening())

    def show_settings(self) -> None:
        self.sheet = partial(draw_settings, settings=self.settings, close=self._close_sheet)

    def show_controls(self) -> None:
        self.sheet = partial(draw_controls, controls=self.screen.controls, close=self._close_sheet)

    def _close_sheet(self) -> None:
        self.sheet = None

    def seats(
        self, game: type[Game], evening: Evening | None = None, players: int | None = None, others: str = "novice"
    ) -> None:
        self._leave_game()
        self.show(SeatScreen(self, game, evening, players, others))

    def begin(self, evening: Evening, seed: int | None = None, commanded: bool = False) -> None:
        first = 0 if evening.guided else None  # the learner
        if seed is None and (goal := evening.setup.scene.challenge) and goal.key:
            seed = seed_of(goal)
        if evening.invite or evening.visit:
            self._leave_game()  # which frees its port, or its ticket
        if evening.visit:
            self.join(replace(evening.visit, again=True), evening)
        else:
            self.play(self._host(Begin(evening.setup, seed, first, evening.invite), evening), commanded)

    def ask_the_way(self, address: str = "") -> None:
        self._leave_game()
        self.show(JoinScreen(self, address))

    def join(self, visit: Visit, evening: Evening | None = None) -> None:
        from sim3d.host.network.guest import Guest  # a game at one screen loads nothing of the network

        self._leave_game()
        self.last_visit = visit
        self.play(Session(Guest(visit), evening, visit))

    def resume(self, start: Continue | TakeOver) -> None:
        self.play(self._host(start))

    def play(self, session: Session, commanded: bool = False) -> None:
        if session is not self._session:
            self._leave_game()
        self._session = session
        self.show(PlayScreen(self, session, commanded))

    def end(self, session: Session, finale: Finale) -> None:
        self._warm_up()
        self.show(EndScreen(self, session, finale))

    def replay(self, replay: Replay, back: Back | None = None) -> None:
        self.watch(presenter_of(replay.game).playback(self, replay), back or self.quit)

    def watch(self, playback: Playback, back: Back) -> None:
        self.show(ReplayScreen(self, playback, back))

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
        self._leave_game()
        self._leave_sandbox()
        if self._spare:
            self._spare.close()
        self.speaker.close()
        self.display.close()
        for saving in self.savings:
            saving.poll(math.inf)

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
        self._describe(self.pointer.at)
        if self.sheet:
            self.sheet(self.canvas)
        self._draw(self.canvas.finish())

    def photograph(self) -> Image.Image:
        """The screen as it is now, with the camera wherever it was going."""
        self._describe((-1, -1))
        if self.orbit.now != self.orbit.goal:  # what lies on the table was drawn for where the camera was
            self.orbit.jump(self.orbit.goal)
            return self.photograph()
        self.canvas.finish()
        self._aim()
        return self.display.photograph()

    def _describe(self, pointer: Pixel) -> None:
        if self.scenery:
            self.orbit.table = self.scenery.pose
        self.canvas.begin(self.display.size, pointer)
        self.screen.draw(self.canvas)

    def _aim(self) -> None:
        if stage := self.scenery:  # there is none until the first table has been set
            stage.changed = False
            stage.light(self.orbit.eye)
        self.display.aim(self.orbit, *((stage.height, stage.radius) if stage else (0.1, 0.1)))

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
        display, stage, now = self.display, self.scenery, time.monotonic()
        changed = (stage and stage.changed) or self._drawn != (self.orbit.now, display.size)
        if changed:
            self._drawn, self._changed_at = (self.orbit.now, display.size), now
            self._aim()
        still = now - self._changed_at > REFINE_AFTER_S and not (self.screen.moving or self.steering.dragging)
        refined = (display.quality == "high" or (still and not hud_changed)) and display.refine()
        if changed or hud_changed or refined:
            self._drawn_at = now
        if self._drawn_at == now or now - self._painted_at > _REPAINT_S:
            self._painted_at = now
            display.draw()
