"""The view from which a part of the table fills a part of the window."""

import math
from dataclasses import replace

import numpy as np

from sim3d.piles.geometry import MM
from sim3d.ui.gfx.canvas import Box
from sim3d.ui.gfx.orbit import Orbit, Viewpoint

Bounds = tuple[tuple[float, float], tuple[float, float]]  # in mm: the near left corner and the far right one


def fitted(bounds: Bounds, room: Box, size: tuple[int, int], pitch_deg: float) -> Viewpoint:
    """The nearest view from the viewer's side that has the bounds in the room, which is in pixels."""
    (left, near), (right, far) = bounds
    corners = np.array([(x, y, 0) for x in (left, right) for y in (near, far)]) * MM
    x, y, _ = corners.mean(axis=0).tolist()
    trial, pitch = Orbit(), math.radians(pitch_deg)
    trial.size = size
    trial.jump(Viewpoint(x, y, 0.0, 4.0, -math.pi / 2, pitch, room.middle[0] / size[0] - 0.5))
    for _ in range(24):  # half a correction at a time, or a long table makes it swing
        low, high = (extreme(trial.project(corners), axis=0) for extreme in (np.min, np.max))
        too_large = float(max((high - low) / (room.width, room.height)))
        too_low = float((low[1] + high[1]) / 2 - room.middle[1]) * trial.distance / trial.focal_px / math.sin(pitch)
        trial.jump(replace(trial.now, y=trial.now.y - too_low / 2, distance=trial.distance * math.sqrt(too_large)))
    return trial.now
