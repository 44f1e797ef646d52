"""The die's tumble. The engine has already drawn the face; this only shows it."""

import math

from sim3d.piles.geometry import Pose, add, compose, reach, towards, turned
from sim3d.ui.gfx.orbit import Viewpoint
from sim3d.ui.gfx.room import BOARD_HALF
from sim3d.ui.presenters.pile.stage import DIE_SIZE

ROLL_S = 0.9

# The turn that brings each face of models/meshes/die.glb to the top.
FACE_UP = {
    "red": turned(pitch=-math.pi / 2),
    "white": turned(pitch=math.pi / 2),
    "orange": turned(roll=math.pi / 2),
    "blue": turned(roll=-math.pi / 2),
    "yellow": turned(),
    "black": turned(roll=math.pi),
}


def die_pose(face: str, seconds: float, heading: float, scale: float) -> Pose:
    """The die so long after it was thrown from the right of a camera that looks from `heading`."""
    left = 1 - min(seconds / ROLL_S, 1.0)
    right = heading + math.pi / 2
    lands = add(add((0.0, 0.0, 0.0), towards(right), BOARD_HALF[0] * 0.8 * scale), towards(heading), 0.012 * scale)
    upright = compose(turned(yaw=Viewpoint().heading + 0.4 - right), FACE_UP.get(face, turned()))
    turn = compose(turned(pitch=13 * left**1.7, yaw=right - 0.5 + 1.5 * left**2), upright)
    x, y, _ = add(lands, towards(right - 0.5), 0.13 * scale * left**1.7)
    bounce = 0.06 * scale * left**2 * abs(math.sin(3.5 * math.pi * left**0.7))
    size = DIE_SIZE * scale
    corner = reach(Pose((x, y, 0.0), turn), (size, size, size), (0.0, 0.0, 1.0))
    return Pose((x, y, size / 2 + (corner - size / 2) * 0.7 + bounce), turn)
