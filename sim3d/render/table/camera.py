"""Keeping the whole card table in the part of the window that the HUD leaves free."""

import math
from dataclasses import replace

import numpy as np

from sim3d.engine.geometry import MM
from sim3d.engine.table.spread import Point
from sim3d.render.canvas import Box, Canvas
from sim3d.render.orbit import Orbit, Viewpoint
from sim3d.render.table.stage import Bounds, TableStage

_PITCH_DEG = {"cards": 64, "pieces": 56, "lane": 25, "landing": 38}
_AROUND_LANDING_MM = (280, 420)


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


class TableCamera:
    """It moves only when there is more or less to fit in, and so leaves a view of the player's own alone."""

    def __init__(self, orbit: Orbit, stage: TableStage) -> None:
        self._orbit, self._stage = orbit, stage
        self._fitted: object = None
        self._landing: Point | None = None

    def centre(self) -> None:
        self._fitted = ()

    def fit(self, canvas: Canvas, room: Box) -> None:
        stage, orbit = self._stage, self._orbit
        self._landing = stage.flying or (self._landing if stage.spread.dwell_s else None)
        bounds, pitch_deg = (
            stage.bounds,
            _PITCH_DEG["lane" if stage.spread.lane else "cards" if stage.spread.of_cards else "pieces"],
        )
        if self._landing:
            (_, y), (across, along) = self._landing, _AROUND_LANDING_MM
            bounds, pitch_deg = ((-across, y - along), (across, y + along)), _PITCH_DEG["landing"]
        if self._fitted != (wanted := (bounds, room, orbit.size)):
            view = fitted(
                bounds, Box(*(points * canvas.scale for points in vars(room).values())), orbit.size, pitch_deg
            )
            turns = round((orbit.now.heading - view.heading) / math.tau)
            orbit.goal = replace(view, heading=view.heading + turns * math.tau)
            if self._fitted is None:
                orbit.jump(view)
            self._fitted = wanted
