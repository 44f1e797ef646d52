"""One picture of a pile or a table, with no window and no HUD."""

import atexit
import io
import math
import numbers
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from sim3d.core.game import NOBODY
from sim3d.core.match import Match
from sim3d.core.owner import game_of
from sim3d.piles.film import Frame, as_frame
from sim3d.piles.geometry import MM
from sim3d.piles.pile import Pile
from sim3d.piles.scene import Scene
from sim3d.system.errors import BadInput, Unavailable, unknown
from sim3d.ui.app import Scenery
from sim3d.ui.gfx.boxes import corners_of
from sim3d.ui.gfx.canvas import Canvas
from sim3d.ui.gfx.display import Display
from sim3d.ui.gfx.orbit import Array, Orbit, Viewpoint
from sim3d.ui.presenters.pile.stage import Stage
from sim3d.ui.presenters.registry import presenter_of

Pixels = NDArray[np.uint8]

SIDES = range(16, 4097)
_QUALITIES = ("light", "high")
_FILLED = 0.86  # of the picture, by a pile
_OVER_A_LOW_PILE = math.radians(32)
_FURTHEST_MM = 1e6


@dataclass(frozen=True)
class Camera:
    """What is None is chosen so that everything is in the picture."""

    size: tuple[int, int] = (640, 480)
    heading_deg: float | None = None  # of the eye as seen from the target, from +x towards +y
    pitch_deg: float | None = None
    distance_mm: float | None = None
    target_mm: Sequence[float] | None = None
    quality: str = "high"

    def __post_init__(self) -> None:
        if not (
            _several(self.size, 2) and all(isinstance(side, numbers.Integral) and side in SIDES for side in self.size)
        ):
            raise BadInput(f"size is a width and a height of {SIDES[0]} to {SIDES[-1]} pixels, not {self.size!r:.60}.")
        for name, least, most in (("heading_deg", -3600, 3600), ("pitch_deg", 0, 90), ("distance_mm", 1, _FURTHEST_MM)):
            if (value := getattr(self, name)) is not None and not _between(value, least, most):
                raise BadInput(f"{name} is a number from {least} to {most:.0f}, not {value!r:.60}.")
        if (at := self.target_mm) is not None and not (
            _several(at, 3) and all(_between(mm, -_FURTHEST_MM, _FURTHEST_MM) for mm in at)
        ):
            raise BadInput(f"target_mm is an x, a y and a z, not {at!r:.60}.")
        if self.quality not in _QUALITIES:
            raise unknown("quality", str(self.quality), _QUALITIES)

    def aimed(self, view: Viewpoint) -> Viewpoint:
        """The view, but for what has been chosen."""
        if self.heading_deg is not None:
            view = replace(view, heading=math.radians(self.heading_deg))
        if self.pitch_deg is not None:  # from straight above, the heading would no longer say which way is up
            view = replace(view, pitch=math.radians(min(self.pitch_deg, 89.9)))
        if self.distance_mm is not None:
            view = replace(view, distance=self.distance_mm * MM)
        if self.target_mm is not None:
            x, y, z = (float(mm) * MM for mm in self.target_mm)
            view = replace(view, x=x, y=y, z=z)
        return view


def _several(values: object, count: int) -> bool:
    return isinstance(values, tuple | list | np.ndarray) and len(values) == count


def _between(value: object, least: float, most: float) -> bool:
    return isinstance(value, numbers.Real) and least <= float(value) <= most


class _Studio:
    """Opening a display costs more than many pictures, so the last one is kept."""

    def __init__(self) -> None:
        self._open: tuple[object, Display, Canvas] | None = None
        atexit.register(self.close)

    def ready(self, camera: Camera) -> tuple[Display, Canvas, Orbit]:
        orbit = Orbit()
        orbit.size = size = int(camera.size[0]), int(camera.size[1])
        if not self._open or self._open[0] != (size, camera.quality):
            self.close()
            display = Display(camera.quality, size, offscreen=True)
            self._open = (size, camera.quality), display, Canvas(display.overlay)
        _, display, canvas = self._open
        canvas.begin(size, (-1, -1))
        return display, canvas, orbit

    def close(self) -> None:
        if self._open:
            self._open[1].close()
        self._open = None


studio = _Studio()


def pile_picture(scene: Scene, pile: Pile, camera: Camera, frame: Frame | None = None) -> Pixels:
    """The pile, or the same pieces as they lie in `frame`."""
    display, canvas, orbit = studio.ready(camera)
    stage = Stage(display.world, scene, pile)
    stage.show(as_frame(pile.poses) if frame is None else frame)
    orbit.jump(_framing(corners_of(stage.frame, stage.sizes).reshape(-1, 3), orbit, camera))
    return _photograph(display, canvas, orbit, stage)


def match_picture(match: Match, camera: Camera, seat: int | None = None) -> Pixels:
    """It shows what the seat can see, and with none what an onlooker can."""
    game = game_of(match)
    viewer = NOBODY if seat is None else match.view(seat).seat
    display, canvas, orbit = studio.ready(camera)
    stage = presenter_of(type(game)).portray(display.world, canvas, orbit, game.seen_by, viewer, camera.aimed)
    if not stage:
        return pile_picture(game.setup.scene, game.pile, camera)
    return _photograph(display, canvas, orbit, stage)


def for_notebook(draw: Callable[[], Pixels]) -> bytes | None:
    """A PNG. On a machine that cannot draw there is none, and the notebook shows text."""
    try:
        pixels, file = draw(), io.BytesIO()
    except Unavailable:
        return None
    Image.fromarray(pixels).save(file, "PNG")
    return file.getvalue()


def _framing(corners: Array, orbit: Orbit, camera: Camera) -> Viewpoint:
    """The nearest view that has every corner in the picture."""
    if not len(corners):
        return camera.aimed(Viewpoint(z=0, pitch=_OVER_A_LOW_PILE))
    low, high = corners.min(axis=0), corners.max(axis=0)
    (x, y, z), (width, depth, height) = ((low + high) / 2).tolist(), (high - low).tolist()
    view = Viewpoint(x, y, z)
    orbit.jump(view := camera.aimed(replace(view, pitch=_OVER_A_LOW_PILE) if height < max(width, depth) / 2 else view))
    seen = (corners - orbit.target) @ orbit.axes.T
    away = np.abs(seen[:, :2]) * orbit.focal_px / (np.array(orbit.size) / 2 * _FILLED) - seen[:, 2:]
    return camera.aimed(replace(view, distance=float(away.max())))


def _photograph(display: Display, canvas: Canvas, orbit: Orbit, stage: Scenery) -> Pixels:
    try:
        canvas.finish()
        stage.light(orbit.eye)
        display.aim(orbit, stage.height, stage.radius)
        return np.array(display.photograph())
    finally:
        stage.remove()
