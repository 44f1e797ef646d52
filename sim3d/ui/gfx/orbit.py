"""The camera: it circles a target, eases to where it is sent, and maps between the table and the screen."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sim3d.piles.geometry import UNMOVED, inverse, rotate

Array = NDArray[np.float64]
Pixel = tuple[float, float]  # from the top left

_HALF_LENS = math.radians(25.5) / 2
_NARROWEST = 0.8  # in a window narrower than this, the width sets the lens
_EASE_S = 0.13


@dataclass(frozen=True)
class Viewpoint:
    x: float = 0.0
    y: float = 0.0
    z: float = 0.1
    distance: float = 0.6
    heading: float = math.radians(-58)  # of the eye, as seen from the target
    pitch: float = math.radians(14)
    shift: float = 0.0  # moves the picture right by this share of the window's width, to make room for a panel


def framing(height: float, radius: float, like: Viewpoint) -> Viewpoint:
    """The whole of a pile, with room to carry a piece over it, from the side that `like` looks from."""
    half = max(height * 0.56 + radius * 0.5, radius * 1.5)
    distance = half / math.tan(_HALF_LENS) + radius * 0.3
    return replace(like, x=0.0, y=0.0, z=height * 0.5, distance=distance, shift=0.0)


class Orbit:
    def __init__(self) -> None:
        self.now = self.goal = Viewpoint()
        self.size = (1280, 720)
        self.scale = 1.0  # of the room, which bounds how far the camera may go
        self.table = UNMOVED  # all is drawn in the table's frame, so when that moves, the camera goes the other way

    def jump(self, to: Viewpoint) -> None:
        self.now = self.goal = to

    def advance(self, seconds: float) -> None:
        now, goal = (np.array(list(vars(point).values())) for point in (self.now, self.goal))
        arrived = np.abs(goal - now).max() < 6e-4
        self.now = self.goal if arrived else Viewpoint(*(now + (goal - now) * -math.expm1(-seconds / _EASE_S)).tolist())

    @property
    def distance(self) -> float:
        return self.now.distance

    @property
    def focal_px(self) -> float:
        return min(self.size[1], self.size[0] / _NARROWEST) / 2 / math.tan(_HALF_LENS)

    @property
    def shift_px(self) -> float:
        return self.now.shift * self.size[0]

    @property
    def target(self) -> Array:
        return np.array(self.table.to_local((self.now.x, self.now.y, self.now.z)))

    @property
    def axes(self) -> Array:
        """Right, up and forward."""
        ch, sh, cp, sp = (f(angle) for angle in (self.now.heading, self.now.pitch) for f in (math.cos, math.sin))
        axes, back = ((-sh, ch, 0.0), (-ch * sp, -sh * sp, cp), (-ch * cp, -sh * cp, -sp)), inverse(self.table.turn)
        return np.array(axes if self.table == UNMOVED else [rotate(back, axis) for axis in axes])

    @property
    def eye(self) -> Array:
        return np.asarray(self.target - self.axes[2] * self.now.distance)

    def project(self, points: ArrayLike) -> Array:
        seen = (np.asarray(points) - self.eye) @ self.axes.T
        centre = (self.size[0] / 2 + self.shift_px, self.size[1] / 2)
        return np.asarray(seen[..., :2] * (self.focal_px, -self.focal_px) / np.maximum(seen[..., 2:], 1e-3) + centre)

    def ray(self, pixel: Pixel) -> Array:
        """The direction from the eye through a pixel, one unit deep."""
        x, y = pixel[0] - self.size[0] / 2 - self.shift_px, self.size[1] / 2 - pixel[1]
        return np.asarray(np.array([x / self.focal_px, y / self.focal_px, 1]) @ self.axes)

    def on_level(self, pixel: Pixel, z: float) -> Array:
        """Where a pixel lies on a level plane below the eye. Above the horizon, far away."""
        ray = self.ray(pixel)
        return np.asarray(self.eye + ray * max(self.eye[2] - z, 1e-3) / max(-ray[2], 1e-2))

    def turn(self, heading: float, pitch: float) -> None:
        self._nudge(heading=self.now.heading + heading, pitch=min(max(self.now.pitch + pitch, 0.0), 1.45))

    def pan(self, right_px: float, up_px: float) -> None:
        moved = self.target + (self.axes[0] * right_px + self.axes[1] * up_px) * self.distance / self.focal_px
        self._nudge(**self._within_room(np.array(self.table.to_world(tuple(moved)))))

    def zoom(self, factor: float, pixel: Pixel | None = None) -> None:
        """Whatever is under the pixel stays under it."""
        distance = min(max(self.goal.distance * factor, 0.12 * self.scale), 1.6 * self.scale)
        target = np.array([self.goal.x, self.goal.y, self.goal.z])
        if pixel:
            target += (self.ray(pixel) - self.axes[2]) * (self.goal.distance - distance)
        self.goal = replace(self.goal, distance=distance, **self._within_room(target))

    def _nudge(self, **changes: float) -> None:
        """A drag moves the camera at once; easing would feel like lag."""
        self.now, self.goal = replace(self.now, **changes), replace(self.goal, **changes)

    def _within_room(self, target: Array) -> dict[str, float]:
        x, y, z = np.clip(target / self.scale, (-0.4, -0.4, 0.005), (0.4, 0.4, 0.6)) * self.scale
        return {"x": float(x), "y": float(y), "z": float(z)}
