"""The cause of a fall, drawn on the pile: what bore it, and its centre of mass going over the edge."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sim3d.replay.joints import Joint
from sim3d.replay.pile import PileReplay
from sim3d.replay.replay import Account
from sim3d.ui import hud
from sim3d.ui.gfx import palette
from sim3d.ui.gfx.boxes import outline
from sim3d.ui.gfx.canvas import Box, Canvas
from sim3d.ui.gfx.orbit import Orbit, Viewpoint
from sim3d.ui.presenters.pile.stage import Stage

LINGERS_S = 0.15  # after the fall, by when there is no pile left to draw on
_LABEL_SIZE = 16


class Label(NamedTuple):
    text: str
    x: float
    y: float
    colour: str
    align: float


def side_on(reel: PileReplay, like: Viewpoint) -> Viewpoint:
    """Turned as little as will make the pile fall across the picture."""
    assert reel.fall and reel.fall.fell_s is not None
    x, y, _ = (reel.frame_at(reel.fall.fell_s + 0.1) - reel.frame_at(reel.fall.start_s))[:, :3].sum(axis=0).tolist()
    return replace(
        like, heading=like.heading + math.remainder(math.atan2(y, x) + math.pi / 2 - 0.3 - like.heading, math.pi)
    )


def close_up(reel: PileReplay, account: Account, like: Viewpoint) -> Viewpoint:
    assert account.cause and reel.fall
    joint, (length, _, thickness) = account.cause.joint, reel.opening.scene.size
    x, y, _ = joint.support.mean(axis=0).tolist() if joint and len(joint.support) else (0.0, 0.0, 0.0)
    z = (account.cause.layer + 1) * thickness
    return replace(side_on(reel, like), x=x, y=y, z=z, distance=7.5 * length, pitch=math.radians(14))


def draw_joint(canvas: Canvas, stage: Stage, orbit: Orbit, joint: Joint | None) -> list[Label]:
    """Returns its labels, to be drawn once the panels have their places."""
    if not joint or len(joint.support) < 3:
        return []
    hull, centre = outline(joint.support[:, :2]), stage.frame[list(joint.above), :3].mean(axis=0)
    corners = [tuple(orbit.project((x, y, joint.support[0, 2]))) for x, y in hull]
    edges = zip(hull, [*hull[1:], hull[0]], strict=True)
    over = all((bx - ax) * (centre[1] - ay) >= (by - ay) * (centre[0] - ax) for (ax, ay), (bx, by) in edges)
    colour, plumb = (
        palette.GREEN if over else palette.ALARM,
        orbit.project([centre, (*centre[:2], joint.support[0, 2])]),
    )
    canvas.stroke([*corners, corners[0]], palette.GOLD, 3)
    canvas.stroke([tuple(end) for end in plumb], colour, 3)
    (x, y), foot = (canvas.to_points(tuple(end)) for end in plumb)
    canvas.dot(x, y, 9, colour, palette.INK)
    canvas.dot(*foot, 5, colour, palette.INK)
    reach = 0.88 * stage.size[0] * orbit.focal_px / orbit.distance / canvas.scale
    middle, level = canvas.to_points(tuple(np.mean(corners, axis=0)))
    return [
        Label("centre of mass" + ", past the edge" * (not over), x + reach, y, colour, 0),
        Label(f"support: layer {joint.layer}" if joint.layer else "support", middle - reach, level, palette.GOLD, 1),
    ]


def draw_label(canvas: Canvas, label: Label) -> None:
    """Moved down into the picture, and from behind any panel or button."""
    box = hud.tag_box(canvas, label.text, label.x, max(label.y, 2 * _LABEL_SIZE), _LABEL_SIZE, label.align)
    for other in sorted((control.box for control in canvas.controls), key=lambda other: other.y):
        if box.x < other.right and other.x < box.right and box.y < other.bottom and other.y < box.bottom:
            box = replace(box, y=other.bottom + 4)
    hud.draw_tag(canvas, label.text, *box.middle, label.colour, _LABEL_SIZE, 0.5)


def draw_sentence(canvas: Canvas, text: str, bottom: float, size: float) -> None:
    lines = canvas.wrap(text, size, canvas.width - 120)
    width, height = max(canvas.measure(line, size) for line in lines) + 36, len(lines) * size * 1.42 + 16
    box = Box((canvas.width - width) / 2, bottom - height, width, height)
    canvas.slab(box, palette.SHEET, 10)
    for row, line in enumerate(lines):
        canvas.text(line, canvas.width / 2, box.y + 8 + (row + 0.5) * size * 1.42, size, align=0.5)


class Banner:
    """The cause in words, in the top corner, since rubble lies at the bottom. It can be put away."""

    def __init__(self) -> None:
        self.shown = True

    def draw(self, canvas: Canvas, text: str, top: float = hud.MARGIN) -> None:
        right, width = canvas.width - hud.MARGIN, min(400.0, canvas.width - 500)
        if self.shown:
            box = Box(right - width, top, width, len(canvas.wrap(text, 16, width - 32)) * 16 * 1.42 + 58)
            canvas.paragraph(text, canvas.panel(box, palette.SHEET).x + 16, top + 22, 16, width - 32)
            right, top = right - 8, box.bottom - 38
        canvas.button("Hide" if self.shown else "Why?", Box(right - 64, top, 64, 30), self._toggle, size=14)

    def _toggle(self) -> None:
        self.shown = not self.shown
