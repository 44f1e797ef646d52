"""What a pointer's drag means for the piece that it has taken hold of."""

import math
from dataclasses import dataclass

import numpy as np

from sim3d.physics.steering import Aim, Spot, spot_under
from sim3d.piles.film import Frame, axes_of
from sim3d.piles.geometry import MM, Vector, add, towards
from sim3d.ui.gfx.boxes import Hit
from sim3d.ui.gfx.orbit import Array, Orbit, Pixel

# A level pull towards the camera hardly shows on screen. People then drag downwards, as if seeing it from above.
_IMAGINED_TILT = 0.6
_GRIPPED_FACE_BONUS = 0.05  # settles a gesture that lies between two ways, in favour of pulling the face that is held
_SQUARE_WITHIN = 0.25  # of a length: a piece this near the middle of a spot is drawn to it


@dataclass(frozen=True, eq=False)
class Rail:
    """The level line along which a piece is being drawn."""

    start: Array  # the piece's centre
    direction: Array
    pressed: Pixel
    on_screen: Array  # metres along the line for each pixel of drag
    one_way: bool

    def travel(self, pointer: Pixel) -> float:
        metres = float((np.array(pointer) - self.pressed) @ self.on_screen)
        return max(metres, 0.0) if self.one_way else metres

    def aim(self, pointer: Pixel, release: bool = False) -> Aim:
        x, y, _ = self.start + self.direction * self.travel(pointer)
        return _aim(x, y, 0.0, release)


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
    right, _, forward = orbit.axes
    per_metre = orbit.focal_px / float((hit.point - orbit.eye) @ forward)
    away = forward * (1, 1, 0) / max(np.hypot(*forward[:2]), 1e-6)
    choices = []
    for direction, one_way in [(along, False), (-along, False), *((side, True) for side in sideways if not lengthwise)]:
        seen = (orbit.project(hit.point + direction * MM) - orbit.project(hit.point)) / MM
        imagined = np.array([direction @ right, -_IMAGINED_TILT * (direction @ away)]) * per_metre
        for picture in (seen, imagined):
            length = float(np.linalg.norm(picture))
            if length > 0.5 * per_metre:
                likeness = gesture @ picture / length + _GRIPPED_FACE_BONUS * (direction @ hit.normal > 0.7)
                choices.append((likeness, Rail(centre, direction, pressed, picture / length**2, one_way)))
    return max(choices, key=lambda choice: choice[0])[1]


def hover_aim(
    spots: tuple[Spot, ...], size: Vector, orbit: Orbit, pointer: Pixel, turn_deg: float, release: bool = False
) -> Aim:
    """Above whatever the pointer shows at the height of the ghosts' tops, and drawn to a ghost that is near."""
    x, y, z = orbit.on_level(pointer, spots[0].pose.at[2] + size[2] / 2).tolist()
    if spot := spot_under(spots, (x, y, z), spots[0].pose.yaw, size):
        along = spot.pose.to_local((x, y, z))[0]
        beyond = math.copysign(max(0.0, abs(along) - _SQUARE_WITHIN * size[0]), along)
        x, y, _ = add(spot.pose.at, towards(spot.pose.yaw), beyond * 0.6)
        return _aim(round(x / 5e-4) * 5e-4, round(y / 5e-4) * 5e-4, turn_deg, release)
    return _aim(x, y, turn_deg, release)


def free_aim(spot: Spot, size: Vector, orbit: Orbit, pointer: Pixel, turn_deg: float, release: bool = False) -> Aim:
    """Wherever the pointer shows, on the top of the ghost."""
    x, y, _ = orbit.on_level(pointer, spot.pose.at[2] + size[2] / 2).tolist()
    return _aim(x, y, turn_deg, release)


def _aim(x: float, y: float, turn_deg: float, release: bool) -> Aim:
    return Aim(round(float(x) / MM, 1), round(float(y) / MM, 1), turn_deg, release)
