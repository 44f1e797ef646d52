"""A person at the window: real pointer and key events, sent through the X server."""

import os
import subprocess
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageGrab

from sim3d.core.owner import open_match
from sim3d.core.recording import Recording, read_recording
from sim3d.core.registry import find_game
from sim3d.host.company import players_for
from sim3d.physics.levels import find_level
from sim3d.piles.film import axes_of
from sim3d.replay.resume import positions
from sim3d.ui.evening import Evening
from sim3d.ui.presenters.pile.playback import FallPlayback

PATIENCE_S = 90  # only ends a test that would hang


class Sitting:
    """A game in the window, with what the window itself cannot know: the match, read from the host's file."""

    def __init__(self, presenter, seed):
        self._presenter, self._session, self._seed, self._read = presenter, presenter.session, seed, (None, None)
        self.path = Path(self._session.seated.path)

    def __getattr__(self, name):
        showing = getattr(self._presenter, "showing", None)
        return getattr(showing if hasattr(showing, name) else self._session, name)

    @property
    def loads(self):
        return self._session.seen.pile.loads

    @property
    def match(self):
        """As far as it has been shown."""
        steps = self._session.seen.steps
        if self._read[0] != steps:
            if steps or self._seed is None:
                whole = read_recording(self.path)
                *_, match = positions(Recording(whole.opening, whole.steps[:steps]))
            else:
                match = open_match(self._session.evening.setup, self._seed)
            self._read = steps, match
        return self._read[1]


class Desk:
    def __init__(self, window):
        self.window = window
        self.frames(3)
        self.id = str(window.display.window.get_window_handle().get_int_handle())
        self.root = subprocess.check_output(["xdotool", "search", "--maxdepth", "0", "--name", ""], text=True).split()[
            0
        ]
        self.xdo("windowmove", self.id, 0, 0)
        self.xdo("windowfocus", self.id)

    @property
    def screen(self):
        return self.window.screen

    @property
    def presenter(self):
        return getattr(self.screen, "presenter", None)

    @property
    def stage(self):
        return self.window.scenery

    @property
    def ready(self):
        return bool(self.presenter and self.presenter.ready)

    @property
    def falling(self):
        return isinstance(getattr(self.screen, "playback", None), FallPlayback)

    def xdo(self, *words, frames=2):
        subprocess.run(["xdotool", *map(str, words)], check=True)
        self.frames(frames)

    def frames(self, count):
        for _ in range(count):
            self.window.frame()

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            assert time.monotonic() < deadline, "the window never got there"
            self.window.frame()

    def settle(self):
        self.frames(1)
        self.until(lambda: self.window.orbit.now == self.window.orbit.goal)

    def move(self, at):
        self.xdo("mousemove", "--", round(at[0]), round(at[1]))

    def glide(self, to, steps=8):
        for at in np.linspace(self.window.pointer.at, to, steps + 1)[1:]:
            self.move(at)

    def press(self, button=1):
        self.xdo("mousedown", button)

    def release(self, button=1):
        self.xdo("mouseup", button)

    def click(self, at):
        self.move(at)
        self.xdo("click", 1)

    def key(self, name):
        self.xdo("key", name)

    def control(self, name, across=0.5):
        canvas = self.window.canvas
        box = next(control.box for control in reversed(canvas.controls) if control.name == name)
        return np.array([box.x + box.width * across, box.middle[1]]) * canvas.scale

    def push(self, name):
        self.click(self.control(name))

    def end_of(self, piece, out_mm=0):
        """The pixel at the middle of a piece's nearer end, or so far out from it."""
        stage, orbit = self.stage, self.window.orbit
        along = axes_of(stage.frame)[piece, 0]
        along = along * -np.sign(along @ orbit.axes[2])
        return orbit.project(stage.frame[piece, :3] + along * (stage.size[0] / 2 + out_mm / 1000))

    def ghost(self, name):
        spot = next(spot for spot in self.presenter.showing.snapshot.spots if spot.name == name)
        return self.window.orbit.project(np.add(spot.pose.at, (0, 0, self.stage.size[2] / 2)))

    def look(self, name=None) -> Image.Image:
        """What the X server shows. With SUSHI_SHOTS set to a folder, it is kept there."""
        self.frames(1)
        image = ImageGrab.grab((0, 0, *self.window.display.size), xdisplay=os.environ["DISPLAY"])
        if name and (folder := os.environ.get("SUSHI_SHOTS")):
            Path(folder).mkdir(parents=True, exist_ok=True)
            image.save(Path(folder) / f"{name}.png")
        return image

    def begin(self, kinds="you", seed=0, scene=None, physics=None, game="sushi-tower", free=False, **options):
        """Begins a game, as `sushi play` would, with the steady hand unless it is `free`."""
        options = {"die": False, **options} if game == "sushi-tower" else options
        game = find_game(game)
        players = [replace(player, steady=player.person and not free) for player in players_for(kinds.split(","))]
        setup = game.set_up(players, options, scene, find_level(physics))
        self.window.begin(Evening(setup), seed)

    def sit(self, *arguments, **named):
        self.begin(*arguments, **named)
        sitting = self.sitting(seed=named.get("seed", 0))
        self.settle()
        return sitting

    def sitting(self, seed=None):
        self.until(lambda: self.presenter)
        return Sitting(self.presenter, seed)

    def hold(self, piece, out_mm, steps=8):
        """Presses on a piece's end and drags it outwards, leaving the button down."""
        target = self.end_of(piece, out_mm)
        self.move(self.end_of(piece))
        self.press()
        self.glide(target, steps)

    def sharp(self, name):
        self.settle()
        self.until(lambda: self.window.display.fine)
        return self.look(name)
