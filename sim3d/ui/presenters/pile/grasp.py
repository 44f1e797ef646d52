"""What a pointer's drag means for the piece that it has taken hold of."""

import math
from dataclasses import dataclass, replace

import numpy as np

from sim3d.physics.steering import FREE_HEADROOM, Aim, Spot, spot_under
from sim3d.piles.film import Frame, as_frame, axes_of
from sim3d.piles.footprints import gaps
from sim3d.piles.geometry import MM, Vector, add, towards
from sim3d.ui.gfx.boxes import Hit, pick
from sim3d.ui.gfx.orbit import Array, Orbit, Pixel

# A level pull towards the camera hardly shows on screen. People then drag downwards, as if seeing it from above.
_IMAGINED_TILT = 0.6
_GRIPPED_FACE_BONUS = 0.05  # settles a gesture that lies between two ways, in favour of pulling the face that is held
_CLOSES_IN = 0.08  # of the window's height: the pointer's travel in which a carried piece comes under it
_SQUARE_WITHIN = 0.25  # of a length: a piece this near the middle of a spot is drawn to it


@dataclass(frozen=True, eq=False)
class Rail:
    """The level line along which a piece is being drawn."""

    start: Array  # the piece's centre
    direction: Array
    pressed: Pixel
    on_screen: Array  # metres along the line for each pixel of drag
    one_way: bool
    pictures: tuple[Array, ...]  # on screen, the directions that count as straight: the true one, and the imagined one
    crooked: Array  # metres across the line, for each pixel of drag to the side of it
    before: float = 0.0  # metres drawn by earlier presses

    def travel(self, pointer: Pixel) -> float:
        metres = self.before + float((np.array(pointer) - self.pressed) @ self.on_screen)
        return max(metres, 0.0) if self.one_way else metres

    def astray(self, pointer: Pixel) -> float:
        """Pixels to the side. There are none between the two directions that count as straight."""
        x, y = np.array(pointer) - self.pressed
        sides = [float(y * across - x * down) for across, down in self.pictures]
        return 0.0 if min(sides) < 0 < max(sides) else min(sides, key=abs)

    def aim(self, pointer: Pixel, release: bool = False, free: bool = False) -> Aim:
        at = self.start + self.direction * self.travel(pointer) + self.crooked * self.astray(pointer) * free
        return _aim(at[0], at[1], 0.0, release, at[2] if free else None)

    def taken_up(self, left: Pixel, pressed: Pixel) -> "Rail":
        """After the button was lifted at one place, and pressed again at another."""
        return replace(self, pressed=pressed, before=self.travel(left))


def choose_rail(
    frame: Frame, size: Vector, hit: Hit, orbit: Orbit, pressed: Pixel, pointer: Pixel, lengthwise: bool = False
) -> Rail:
    """Lengthwise either way, or sideways where no neighbour stands: whichever is most like the gesture."""
    centre = frame[hit.piece, :3].copy()
    along, across = (axis * (1, 1, 0) / max(np.hypot(*axis[:2]), 1e-6) for axis in axes_of(frame)[hit.piece, :2])
    others = frame[:, :3] - centre
    beside = (np.abs(others[:, 2]) < size[2] / 2) & (np.abs(others @ along) < size[0])
    sideways = [
        side for side in (across, -across) if not (beside & (np.abs(others @ side - size[1]) < size[1] / 2)).any()
    ]
    gesture = np.array(pointer) - pressed
    gesture /= max(float(np.linalg.norm(gesture)), 1e-9)
    right, up, forward = orbit.axes
    per_metre = orbit.focal_px / float((hit.point - orbit.eye) @ forward)
    away = forward * (1, 1, 0) / max(np.hypot(*forward[:2]), 1e-6)
    choices = []
    for direction, one_way in [(along, False), (-along, False), *((side, True) for side in sideways if not lengthwise)]:
        seen = (orbit.project(hit.point + direction * MM) - orbit.project(hit.point)) / MM
        imagined = np.array([direction @ right, -_IMAGINED_TILT * (direction @ away)]) * per_metre
        straight = tuple(
            each / np.linalg.norm(each) for each in (seen, imagined) if each @ imagined > per_metre**2 / 20
        )
        for picture in (seen, imagined):
            length = float(np.linalg.norm(picture))
            if length > 0.5 * per_metre:
                likeness = gesture @ picture / length + _GRIPPED_FACE_BONUS * (direction @ hit.normal > 0.7)
                crooked = -(picture[1] * right + picture[0] * up) / length
                crooked -= direction * (crooked @ direction)
                crooked /= np.linalg.norm(crooked) * per_metre
                rail = Rail(centre, direction, pressed, picture / length**2, one_way, straight, crooked)
                choices.append((likeness, rail))
    return max(choices, key=lambda choice: choice[0])[1]


def _among_ghosts(spots: tuple[Spot, ...], size: Vector, orbit: Orbit, pointer: Pixel) -> list[float]:
    """What the pointer shows at the height of their tops. The side of a ghost stands for the top of it."""
    hit = pick(as_frame([spot.pose for spot in spots]), size, orbit.eye, orbit.ray(pointer))
    level = spots[0].pose.at[2] + size[2] / 2
    x, y, _ = (hit.point - hit.normal * size[1] / 2 if hit else orbit.on_level(pointer, level)).tolist()
    return [x, y, level]


def hover_aim(
    spots: tuple[Spot, ...], size: Vector, orbit: Orbit, pointer: Pixel, turn_deg: float, release: bool = False
) -> Aim:
    """Above whatever the pointer shows at the height of the ghosts' tops, and drawn to a ghost that is near."""
    x, y, z = _among_ghosts(spots, size, orbit, pointer)
    if spot := spot_under(spots, (x, y, z), spots[0].pose.yaw, size):
        along = spot.pose.to_local((x, y, z))[0]
        beyond = math.copysign(max(0.0, abs(along) - _SQUARE_WITHIN * size[0]), along)
        x, y, _ = add(spot.pose.at, towards(spot.pose.yaw), beyond * 0.6)
        return _aim(round(x / 5e-4) * 5e-4, round(y / 5e-4) * 5e-4, turn_deg, release)
    return _aim(x, y, turn_deg, release)


def surface_aim(frame: Frame, sizes: Array, held: int, orbit: Orbit, pointer: Pixel, turn_deg: float) -> Aim:
    """Over whatever the pointer shows. The side of a piece stands for the top of it, just inside that edge."""
    others = np.arange(len(frame)) != held
    hit = pick(frame[others], sizes[others], orbit.eye, orbit.ray(pointer))
    if hit:
        at = hit.point - hit.normal * sizes[others][hit.piece].min() / 3
    else:
        at = _across_a_gap(frame, sizes, held, orbit, pointer)
    return _aim(at[0], at[1], turn_deg, False)


def _across_a_gap(frame: Frame, sizes: Array, held: int, orbit: Orbit, pointer: Pixel) -> Array:
    """The pointer shows the table, unless on the way it passes between two tops that the piece would span."""
    tops, row = frame[:, 2] + sizes[:, 2] / 2, frame[[held]]
    raised = (np.arange(len(frame)) != held) & (frame[:, 2] > sizes[:, 2] / 2 + MM)
    for height in np.unique(tops[raised].round(3))[::-1].tolist():
        row[0, :3], level = orbit.on_level(pointer, height), raised & (np.abs(tops - height) < MM)
        under = frame[level][gaps(row, frame[level], sizes[held], sizes[level])[0] < 0, :2] - row[0, :2]
        if (under @ under.T < 0).any():
            return np.asarray(row[0, :3])
    return orbit.on_level(pointer, 0.0)


def _aim(x: float, y: float, turn_deg: float, release: bool, z: float | None = None) -> Aim:
    z_mm = None if z is None else round(float(z) / MM, 1)
    return Aim(round(float(x) / MM, 1), round(float(y) / MM, 1), turn_deg, release, z_mm)


class Carriage:
    """A piece in a free hand. Beside the tower it keeps its distance from the camera, and goes where the pointer
    does. Once it has been lifted to the top it keeps its height, and the pointer moves it as on a map."""

    def __init__(self, at: Array, orbit: Orbit, pointer: Pixel) -> None:
        self.above = False
        self._orbit, self._rising = orbit, False
        self._anchor(at, pointer)

    def _anchor(self, at: Array, pointer: Pixel) -> None:
        self._at, self._view, self._pointer = at.copy(), self._orbit.now, pointer
        self._offset = self._orbit.project(at) - pointer  # a pull seldom ends with the pointer just on the piece

    def aim(self, at: Array, top: float, spots: tuple[Spot, ...], size: Vector, pointer: Pixel, turn_deg: float) -> Aim:
        """`at` is where the piece is, and `top` the height of the tower."""
        orbit, hover = self._orbit, top + FREE_HEADROOM + size[2] / 2
        self.above |= self._rising and at[2] > hover - FREE_HEADROOM / 2
        if self.above:
            x, y, z = _among_ghosts(spots, size, orbit, pointer)
            along, across = (np.abs([spot.pose.to_local((x, y, z))[axis] for spot in spots]) for axis in (0, 1))
            if ((along < size[0] * 0.6) & (across < size[1] * 0.6)).any():
                return replace(hover_aim(spots, size, orbit, pointer, turn_deg), z_mm=round(hover / MM, 1))
            return _aim(x, y, turn_deg, False, hover)
        if orbit.now != self._view:  # the piece stays put while the camera goes round
            self._anchor(self._at, pointer)
        self._offset *= math.exp(-math.dist(pointer, self._pointer) / (_CLOSES_IN * orbit.size[1]))
        self._pointer, facing = pointer, orbit.axes[2] * (1, 1, 0)
        x, y = np.add(pointer, self._offset).tolist()
        ray = orbit.ray((x, y))
        self._at = orbit.eye + ray * float((self._at - orbit.eye) @ facing) / max(float(ray @ facing), 1e-3)
        self._rising = self._at[2] > spots[0].pose.at[2] - size[2] / 2
        return _aim(self._at[0], self._at[1], turn_deg, False, hover if self._rising else max(self._at[2], size[2] / 2))
