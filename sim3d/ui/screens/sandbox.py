"""The sandbox: build while time is held, with statics looking on, and then let it run."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from sim3d.piles.geometry import MM
from sim3d.replay.noises import loudest
from sim3d.toybox.build import Build
from sim3d.toybox.draft import Draft
from sim3d.toybox.workshop import Reading, Workshop
from sim3d.ui import hud
from sim3d.ui.app import App, Screen
from sim3d.ui.gfx import palette
from sim3d.ui.gfx.canvas import Box, Canvas
from sim3d.ui.gfx.orbit import Viewpoint, framing
from sim3d.ui.gfx.pointer import Input, Key
from sim3d.ui.presenters.pile import marks
from sim3d.ui.presenters.pile.stage import Stage
from sim3d.ui.presenters.pile.why import draw_joint
from sim3d.ui.sandbox import panels
from sim3d.ui.sandbox.panels import EDGE
from sim3d.ui.sandbox.running import Running
from sim3d.ui.sandbox.shelves import Naming, Opening
from sim3d.ui.sandbox.tools import Tool, Tools
from sim3d.ui.sheets import CAMERA_CONTROLS, Choice

_LEAST_RADIUS = 2.4  # in lengths of a piece: the room to build in that the camera leaves
_MOST_OUTLINES = 60


class SandboxScreen(Screen):
    controls = (
        ("Click a piece in the box", "Take one. Each click on the table then sets one down"),
        ("Click or drag a piece", "Move it"),
        ("Wheel, Q, E", "Turn what is in the hand. With Shift, by one degree"),
        ("T", "Lay it flat, on its side, or on end"),
        ("Hold Shift", "Keep to the same height, past an edge or over a gap"),
        ("Esc, Delete", "Empty the hand; put a piece away"),
        ("U or Ctrl-Z, Y", "Undo and redo"),
        ("Space, R", "Let time run, or hold it; rewind"),
        ("L", "Show the loads"),
        ("Right-drag, WASD, arrows", "Orbit"),
        *CAMERA_CONTROLS,
    )

    def __init__(self, app: App, draft: Draft, workshop: Workshop) -> None:
        super().__init__(app)
        self.draft, self.workshop, self.tools = draft, workshop, Tools(app, draft, self._say)
        self.running: Running | None = None
        self._page: Opening | Naming | None = None
        self._notice, self._notice_s, self._loads = "", 0.0, False
        self._set_for: object = None
        self.stage = self._set_stage(draft.build)
        workshop.stop()
        self._centre()

    @property
    def busy(self) -> bool:
        return self.moving or self._notice_s > 0 or not (self.running or self.workshop.has_read(self.tools.shown))

    @property
    def moving(self) -> bool:
        return bool(self.running and not self.running.over and (self.running.playing or not self.running.whole))

    @property
    def keys_steer(self) -> bool:
        return not (self._page or "control" in self.app.pointer.keys)

    @property
    def reading(self) -> Reading | None:
        """It may be a frame or two behind the pointer, but is of the same pieces."""
        read = self.workshop.read
        return read[1] if read and len(read[0].frame) == len(self.tools.shown.frame) else None

    def _say(self, text: str) -> None:
        self._notice, self._notice_s = text, hud.NOTICE_S

    def _set_stage(self, build: Build) -> Stage:
        if (kind := (build.scene.letters, build.sizes.tobytes())) == self._set_for and self.app.scenery is self.stage:
            return self.stage
        self._set_for = kind
        return self.app.set_scenery(Stage(self.app.display.world, build.scene, build.pile))

    def _centre(self) -> None:
        stage = self.stage
        like = replace(self.app.orbit.goal, pitch=0.62 if stage.height < 1.5 * stage.radius else Viewpoint().pitch * 2)
        view = framing(stage.height * 1.15, max(stage.radius * 0.8, _LEAST_RADIUS * stage.size[0]), like)
        self.app.orbit.goal = replace(view, shift=0.04)

    def _edit(self, build: Build) -> None:
        self._rewind()
        self.draft.edit(build)
        self.tools.put_back()

    def _step(self, through: Callable[[], bool], refusal: str) -> None:
        self._rewind()
        if not through():
            self._say(refusal)
        self.tools.put_back()

    def _toggle(self) -> None:
        if self.running and not self.running.over:
            self.running.playing = not self.running.playing
        elif len(self.draft.build.frame):
            self._rewind()
            self.tools.choose(Tool.MOVE)
            self.running = Running(self.workshop, self.draft)

    def _rewind(self) -> None:
        self.workshop.stop()
        self.running = None

    def _keep(self) -> None:
        assert self.running
        self._edit(self.draft.build.as_in(self.running.frame).stirred(()))

    def _replay(self) -> None:
        assert self.running and self.running.reel
        self.app.replay(self.running.reel, partial(self._come_back, self.app.orbit.goal))

    def _come_back(self, view: Viewpoint) -> None:
        self.app.orbit.goal = view
        self.app.show(self)

    def _open(self, page: Opening | Naming | None) -> None:
        self.tools.put_back()
        self._page = page

    def _buttons(self) -> dict[str, Callable[[], object]]:
        close = partial(self._open, None)
        return {
            "Undo": partial(self._step, self.draft.undo, "There is nothing to undo."),
            "Redo": partial(self._step, self.draft.redo, "There is nothing to redo."),
            "Loads": lambda: setattr(self, "_loads", not self._loads),
            "Open": lambda: self._open(Opening(self.app, close)),
            "Save": lambda: self._open(Naming(self.draft, close, self._say)),
            "Help": self.app.show_controls,
            "Menu": self.app.menu,
        }

    def handle(self, event: Input) -> bool:
        if self._page:
            self._open(None) if event == Key("escape") else self._page.handle(event)
            return True
        buttons, held = self._buttons(), self.app.pointer.keys
        keys = {"u": buttons["Undo"], "y": buttons["Redo"], "l": buttons["Loads"]}
        keys |= {"space": self._toggle, "r": self._rewind, "c": self._centre}
        if held & {"control", "meta"}:
            keys |= {"z": buttons["Redo" if "shift" in held else "Undo"], "s": buttons["Save"], "o": buttons["Open"]}
        if isinstance(event, Key) and event.name in keys:
            keys[event.name]()
            return True
        if self.running and event == Key("escape"):
            self._rewind()
        return not self.running and self.tools.handle(event)

    def update(self, seconds: float) -> None:
        app, tools, running = self.app, self.tools, self.running
        self._notice_s -= seconds
        if running:
            before, was_whole = running.seconds, running.whole
            running.advance(seconds)
            for noise in loudest(running.reel.noises_between(before, running.seconds)) if running.reel else ():
                app.speaker.play(noise.name, noise.volume)
            if running.whole and not was_whole and not running.reel:
                self._say(running.fault)
                self._rewind()
        else:
            over_panel = self._page or app.canvas.control_at(app.pointer.at) or min(app.pointer.at) < 0
            tools.follow(None if over_panel else app.pointer.at)
            self.workshop.weigh(tools.shown)
        self.stage = self._set_stage(tools.shown)
        self.stage.show(running.frame if running else tools.shown.frame)
        self.stage.stir(self.draft.build.scene, self.running.seconds if self.running else 0)
        self.stage.show_loads(self.reading.loads if self.reading and self._loads and not running else ())

    def draw(self, canvas: Canvas) -> None:
        build, orbit = self.draft.build, self.app.orbit
        if not (self.running and self.running.seconds):
            marks.draw_stirs(canvas, [*build.scene.stirs, *filter(None, [self.tools.aimed])], self.stage, orbit)
        self._draw_run(canvas, self.running) if self.running else self._draw_held(canvas)
        y = panels.draw_box(canvas, self.tools, build, self._rewind)
        panels.draw_stirs(canvas, y, build, orbit, self._edit)
        for place, (label, click) in enumerate(reversed(self._buttons().items())):
            button = Box(canvas.width - EDGE - 66 - 72 * place, EDGE, 66, 36)
            canvas.button(label, button, click, label == "Loads" and self._loads, 15)
        if notice := self._notice if self._notice_s > 0 else self.draft.unsaved:
            hud.draw_notice(canvas, notice, canvas.width / 2 + 100, canvas.height - 110)
        if self._page:
            self._page.draw(canvas)

    def _draw_held(self, canvas: Canvas) -> None:
        tools, stage, orbit, reading = self.tools, self.stage, self.app.orbit, self.reading
        if len(stage.frame) != len(tools.shown.frame):  # it was photographed between an edit and its update
            return
        if reading and reading.joint and (reading.joint.layer or len(reading.joint.above) > 1 or not reading.stands):
            draw_joint(canvas, stage, orbit, reading.joint)
        colour = palette.ALARM if tools.tool is Tool.REMOVE else palette.CREAM
        for piece in [*tools.pointed, *tools.in_hand][-_MOST_OUTLINES:]:
            marks.draw_box(canvas, stage, orbit, piece, colour)
        about = ""
        if tools.aimed:
            about = f"A poke of {tools.aimed.depth_mm:g} mm."
        elif len(pieces := tools.in_hand or tools.pointed) == 1:
            (x, y, _), piece = stage.frame[pieces[0], :3] / MM, pieces[0]
            about = (
                f"At {x:.1f}, {y:.1f} mm, turned {tools.shown.scene.piece[piece].turn_deg[2] % 360:.0f}\N{DEGREE SIGN}."
            )
            if reading and reading.loads and tools.pointed:
                about += f" It bears {reading.loads[piece]:.1f} pieces' weight."
        elif pieces:
            about = f"{len(pieces)} pieces."
        panels.draw_verdict(canvas, *panels.verdict_of(reading, tools.shown.scene), about)
        held = "Click: set it down     Wheel: turn     T: stand     Shift: keep the height     Esc: done"
        hud.draw_hint(canvas, held if tools.held else tools.tool.value[1])
        self._draw_clock(canvas, [("Let it run", self._toggle)])

    def _draw_run(self, canvas: Canvas, running: Running) -> None:
        reel, choices = running.reel, list[Choice]([("Rewind", self._rewind), ("Keep it so", self._keep)])
        if running.over and reel:
            panels.draw_verdict(canvas, *panels.verdict_on_run(reel), running.fault)
            choices.insert(0, ("Replay", self._replay))  # where Hold was, and as harmless
        else:
            panels.draw_verdict(canvas, f"{running.seconds:.1f} s", palette.CREAM)
            choices.insert(0, ("Hold" if running.playing else "Go on", self._toggle))
        hud.draw_hint(canvas, "To go on building: rewind, or keep it as it lies")
        self._draw_clock(canvas, choices)

    def _draw_clock(self, canvas: Canvas, choices: list[Choice]) -> None:
        for place, (label, click) in enumerate(choices):
            box = Box(canvas.width - EDGE - 124 - 130 * place, canvas.height - 62, 124, 44)
            canvas.button(label, box, click, lit=not place)
