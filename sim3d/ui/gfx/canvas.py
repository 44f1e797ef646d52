"""The HUD, described afresh each frame. An unchanged description costs no drawing.

Lengths are in points: the window is at least 720 high and 1000 wide in them, whatever its size in pixels.
"""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from panda3d.core import CardMaker, NodePath, SamplerState, Texture

from sim3d.ui.gfx import palette
from sim3d.ui.gfx.icons import Polygons
from sim3d.ui.gfx.orbit import Pixel
from sim3d.ui.gfx.sprites import Icon, Lettering, Slab, Sprite, Stroke, text_width

_KEPT_SPRITES = 600


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def middle(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def holds(self, x: float, y: float) -> bool:
        return self.x <= x < self.right and self.y <= y < self.bottom


@dataclass(frozen=True)
class Control:
    """A part of the HUD that takes the pointer. `slide` is told how far across it the pointer is, from 0 to 1."""

    name: str
    box: Box
    click: Callable[[], object] | None = None
    slide: Callable[[float], object] | None = None


class Canvas:
    def __init__(self, overlay: NodePath) -> None:
        self.width, self.height, self.scale = 1280.0, 720.0, 1.0
        self.controls: list[Control] = []
        self._overlay = overlay
        self._pointer: Pixel = (-1, -1)
        self._wanted: list[tuple[Sprite, int, int]] = []
        self._shown: list[tuple[Sprite, int, int]] = []
        self._cards: OrderedDict[Sprite, NodePath] = OrderedDict()

    def begin(self, size: tuple[int, int], pointer: Pixel) -> None:
        self.scale = min(size[1] / 720, size[0] / 1000)
        self.width, self.height = size[0] / self.scale, size[1] / self.scale
        self._pointer, self._wanted, self.controls = pointer, [], []

    def finish(self) -> bool:
        """Whether the HUD has changed."""
        if self._wanted == self._shown:
            return False
        self._shown = self._wanted
        self._overlay.find_all_matches("sprite").detach()
        for order, (sprite, x, y) in enumerate(self._shown):
            card = self._card(sprite).copy_to(self._overlay)
            card.set_pos(x, 0, -y)
            card.set_bin("fixed", order)
        return True

    def control_at(self, pixel: Pixel) -> Control | None:
        x, y = self.to_points(pixel)
        return next((control for control in reversed(self.controls) if control.box.holds(x, y)), None)

    def to_points(self, pixel: Pixel) -> tuple[float, float]:
        return pixel[0] / self.scale, pixel[1] / self.scale

    def hovering(self, box: Box) -> bool:
        return box.holds(*self.to_points(self._pointer))

    def slab(self, box: Box, colour: str, radius: float = 8, edge: str | None = None) -> None:
        width, height = (max(1, self._pixels(side)) for side in (box.width, box.height))
        self._add(Slab(width, height, self._pixels(radius), colour, edge, 2 * self.scale), box.x, box.y)

    def panel(self, box: Box, colour: str = palette.PANEL) -> Box:
        """A backing that the pointer does not reach through."""
        self.slab(box, colour, 10)
        self.controls.append(Control("", box))
        return box

    def dot(self, x: float, y: float, radius: float, colour: str, edge: str | None = None) -> None:
        self.slab(Box(x - radius, y - radius, 2 * radius, 2 * radius), colour, radius, edge)

    def measure(self, text: str, size: float) -> float:
        return text_width(text, self._pixels(size)) / self.scale

    def text(
        self,
        text: str,
        x: float,
        y: float,
        size: float,
        colour: str = palette.CREAM,
        align: float = 0,
        fit: float = 1e9,
    ) -> float:
        """One line with its middle at `y`; `align` is 0 for left and 1 for right. Returns its width."""
        while len(text) > 1 and self.measure(text, size) > fit:
            text = text.removesuffix("…")[:-1] + "…" if len(text) > 2 else "…"
        width = self.measure(text, size)
        if text:
            self._add(Lettering(text, self._pixels(size), colour), x - width * align, y - size * 0.75)
        return width

    def wrap(self, text: str, size: float, width: float) -> list[str]:
        lines = [""]
        for word in text.split():
            if lines[-1] and self.measure(f"{lines[-1]} {word}", size) > width:
                lines.append("")
            lines[-1] = f"{lines[-1]} {word}".lstrip()
        return lines

    def paragraph(self, text: str, x: float, y: float, size: float, width: float, colour: str = palette.CREAM) -> float:
        """Returns the middle of the line that would come next."""
        for line in self.wrap(text, size, width):
            self.text(line, x, y, size, colour, fit=width)
            y += size * 1.42
        return y

    def icon(self, polygons: Polygons, x: float, y: float, size: float, colour: str) -> None:
        self._add(Icon(polygons, self._pixels(size), colour), x - size / 2, y - size / 2)

    def picture(self, make: Callable[[int, int], Sprite], box: Box) -> None:
        """`make` is told the width and height in pixels."""
        self._add(make(self._pixels(box.width), self._pixels(box.height)), box.x, box.y)

    def stroke(self, pixels: Sequence[Pixel], colour: str, width: float = 2.5) -> None:
        """A line through places on the screen, such as projected corners."""
        width *= self.scale
        limit = np.array([self.width, self.height]) * self.scale
        points = np.clip(np.round(np.array(pixels) * 2) / 2, -limit / 4, limit * 1.25)
        corner = np.floor(points.min(axis=0) - width - 3)
        local = tuple((x, y) for x, y in (points - corner).tolist())
        self._wanted.append((Stroke(local, width, colour), int(corner[0]), int(corner[1])))

    def button(
        self, label: str, box: Box, click: Callable[[], object], lit: bool = False, size: float = 17, name: str = ""
    ) -> None:
        """`lit` marks the main choice, or the one in force, by an edge as well as a colour."""
        hovered = self.hovering(box)
        fills = (palette.RED, palette.RED_HOVERED) if lit else (palette.BUTTON, palette.BUTTON_HOVERED)
        self.slab(box, fills[hovered], 8, palette.CREAM if lit else None)
        self.text(label, *box.middle, size, palette.CREAM, 0.5, box.width - min(10, box.width / 14))
        self.controls.append(Control(name or label, box, click))

    def _pixels(self, points: float) -> int:
        return round(points * self.scale)

    def _add(self, sprite: Sprite, x: float, y: float) -> None:
        self._wanted.append((sprite, self._pixels(x), self._pixels(y)))

    def _card(self, sprite: Sprite) -> NodePath:
        if sprite not in self._cards:
            image, texture, card = sprite.paint(), Texture(), CardMaker("sprite")
            texture.setup_2d_texture(max(image.width, 1), max(image.height, 1), Texture.T_unsigned_byte, Texture.F_rgba)
            if image.width and image.height:
                texture.set_ram_image(image.tobytes("raw", "BGRA", 0, -1))
            texture.set_minfilter(SamplerState.FT_nearest)
            texture.set_magfilter(SamplerState.FT_nearest)
            card.set_frame(0, image.width, -image.height, 0)
            self._cards[sprite] = NodePath(card.generate())
            self._cards[sprite].set_texture(texture)
        self._cards.move_to_end(sprite)
        if len(self._cards) > _KEPT_SPRITES:
            self._cards.popitem(last=False)
        return self._cards[sprite]
