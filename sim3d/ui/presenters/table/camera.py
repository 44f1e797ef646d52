"""Keeping the whole card table in the part of the window that the HUD leaves free."""

import math
from dataclasses import replace

from sim3d.families.table.spread import Point
from sim3d.ui.gfx.canvas import Box, Canvas
from sim3d.ui.gfx.fitting import fitted
from sim3d.ui.gfx.orbit import Orbit
from sim3d.ui.presenters.table.stage import TableStage

_PITCH_DEG = {"cards": 64, "pieces": 56, "lane": 25, "landing": 38}
_AROUND_LANDING_MM = (280, 420)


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
