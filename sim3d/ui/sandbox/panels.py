"""The sandbox's panels: the box with the tools, what statics says, and the table's shakes and tilts."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from PIL import Image, ImageOps

from sim3d.core.words import counted
from sim3d.piles.geometry import MM
from sim3d.piles.scene import Poke, Scene, Shake, Tilt
from sim3d.replay.cause import STIRRED
from sim3d.replay.pile import PileReplay
from sim3d.toybox.build import Build
from sim3d.toybox.workshop import Reading
from sim3d.ui.gfx import palette
from sim3d.ui.gfx.canvas import Box, Canvas
from sim3d.ui.gfx.menu_sheet import portrait_of
from sim3d.ui.gfx.orbit import Orbit
from sim3d.ui.sandbox.tools import TURN_DEG, Tool, Tools, box_of

WIDTH, EDGE = 216, 14
_SHAKES_MM, _TILTS_DEG = (1, 3, 8), (5, 12, 25)


@dataclass(frozen=True)
class _Portrait:
    topping: str
    width: int
    height: int

    def paint(self) -> Image.Image:
        return ImageOps.pad(portrait_of(self.topping), (self.width, self.height), Image.Resampling.LANCZOS)


def _cell(top: float, place: int, columns: int, height: float = 34) -> Box:
    step = (WIDTH - 16) / columns
    return Box(EDGE + 10 + place % columns * step, top + place // columns * (height + 4), step - 4, height)


def draw_box(canvas: Canvas, tools: Tools, build: Build, first: Callable[[], object]) -> float:
    """Whatever is clicked calls `first`. Returns where the panel goes on."""

    def then(action: Callable[[], object]) -> Callable[[], object]:
        return lambda: (first(), action())

    canvas.panel(Box(EDGE, EDGE, WIDTH, 612))
    canvas.text("Sandbox", EDGE + 12, 40, 24, palette.GOLD)
    canvas.text(counted(len(build.frame), "pieces"), EDGE + WIDTH - 12, 44, 13, palette.MUTED, 1)
    box = box_of(build)
    usual = [topping.name for topping in build.scene.topping[:8]]
    in_use = tools.tool is Tool.DOMINOES or (tools.tool is Tool.MOVE and bool(tools.held))
    for name, single in box.items():
        plain, lit = name in usual, in_use and single == tools.like and not tools.moving
        cell = _cell(64, usual.index(name), 4, 38) if plain else _cell(150, list(box).index(name) - len(usual), 3, 30)
        pictured = plain and portrait_of(name).width > 2
        canvas.button("" if pictured else name, cell, then(partial(tools.take, single)), lit, 13, name)
        if pictured:
            canvas.picture(partial(_Portrait, name), Box(cell.x + 3, cell.y + 3, cell.width - 6, cell.height - 6))
    canvas.text("In the hand", EDGE + 12, 234, 13, palette.MUTED)
    turns: dict[str, Callable[[], object]] = {
        "Turn": partial(tools.turn, TURN_DEG),
        "Cross": partial(tools.turn, 90),
        "Stand": tools.stand,
    }
    for place, (label, click) in enumerate(turns.items()):
        canvas.button(label, _cell(248, place, 3), click, size=14)
    canvas.text("Tools", EDGE + 12, 302, 13, palette.MUTED)
    for place, tool in enumerate(Tool):
        lit = tools.tool is tool and not (tool is Tool.MOVE and tools.held and not tools.moving)
        canvas.button(tool.value[0], _cell(316, place, 2), then(partial(tools.choose, tool)), lit, 14)
    return 446


def draw_stirs(canvas: Canvas, y: float, build: Build, orbit: Orbit, edit: Callable[[Build], object]) -> None:
    """A shake or a tilt is towards the right of the picture, to the nearest axis."""
    stirs, heading = build.scene.stirs, float((round(math.degrees(orbit.goal.heading) / 90) + 1) % 4 * 90)
    offers: dict[str, dict[str, Shake | Tilt]] = {
        "Shake": {f"{mm} mm": Shake(float(mm), heading_deg=heading) for mm in _SHAKES_MM},
        "Tilt": {f"{deg}\N{DEGREE SIGN}": Tilt(float(deg), heading) for deg in _TILTS_DEG},
    }
    for title, choices in offers.items():
        canvas.text(f"{title} the table", EDGE + 12, y, 13, palette.MUTED)
        for place, (label, stir) in enumerate(choices.items()):
            others = [other for other in stirs if type(other) is not type(stir)]
            lit = any(type(other) is type(stir) and _strength(other) == _strength(stir) for other in stirs)
            click = partial(edit, build.stirred(others if lit else [*others, stir]))
            canvas.button(label, _cell(y + 14, place, 3, 30), click, lit, 13, f"{title} {_strength(stir):g}")
        y += 62
    if stirs:
        canvas.button("Clear pokes, shakes, tilts", _cell(y + 6, 0, 1), partial(edit, build.stirred(())), size=13)


def _strength(stir: Poke | Shake | Tilt) -> float:
    return stir.amplitude_mm if isinstance(stir, Shake) else stir.angle_deg if isinstance(stir, Tilt) else stir.depth_mm


def verdict_of(reading: Reading | None, scene: Scene) -> tuple[str, str, str]:
    """A headline, its colour, and a line more."""
    if not scene.piece:
        return "An empty table", palette.MUTED, "Take a piece from the box."
    if not reading or reading.stands is None:
        return "Statics cannot say" if reading and reading.whole else "Weighing…", palette.MUTED, ""
    if not (joint := reading.joint):
        return ("It stands", palette.GREEN, "") if reading.stands else ("It falls", palette.ALARM, "")
    where = f"on layer {joint.layer}" if joint.layer else "on the table"
    if not reading.stands:
        return "It falls", palette.ALARM, f"{abs(joint.margin_mm):.1f} mm past its support, {where}"
    colour = palette.GREEN if joint.margin_mm * MM > scene.size[1] / 15 else palette.GOLD
    return "It stands", colour, f"{joint.margin_mm:.1f} mm to spare, {where}"


def verdict_on_run(reel: PileReplay) -> tuple[str, str, str]:
    if reel.fall:
        return "It fell", palette.ALARM, reel.account.text
    moved = np.linalg.norm((reel.frame_at(reel.seconds) - reel.frame_at(0))[:, :3], axis=1).max()
    if moved > STIRRED:
        return "It slid", palette.GOLD, f"Nothing fell, but a piece went {moved / MM:.0f} mm."
    return "It stood", palette.GREEN, ""


def draw_verdict(canvas: Canvas, headline: str, colour: str, *lines: str) -> None:
    wrapped = [line for text in lines if text for line in canvas.wrap(text, 14, 268)]
    box = canvas.panel(Box(canvas.width - EDGE - 296, 60, 296, 52 + 20 * len(wrapped)))
    canvas.text(headline, box.x + 14, box.y + 26, 22, colour, fit=268)
    for row, line in enumerate(wrapped):
        canvas.text(line, box.x + 14, box.y + 54 + 20 * row, 14, fit=268)
