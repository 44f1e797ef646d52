"""A game at a heap: a piece is lifted or slid out, and set down wherever there is something under it."""

import math
from dataclasses import replace

from sim3d.physics.steering import BACK, Aim, Outlook, Phase, Spot
from sim3d.piles.film import as_frame, axes_of
from sim3d.piles.footprints import is_uncovered
from sim3d.piles.geometry import MM
from sim3d.ui.gfx.boxes import Hit, corners_of, pick
from sim3d.ui.gfx.orbit import Pixel
from sim3d.ui.gfx.pointer import Input, Key
from sim3d.ui.presenters.pile.fingers import Fingers
from sim3d.ui.presenters.pile.grasp import surface_aim
from sim3d.ui.presenters.pile.presenter import StackingPresenter
from sim3d.ui.sheets import CAMERA_CONTROLS, GAME_CONTROLS

CONTROLS = (
    ("Click or drag a piece", "Pick it up. With chopsticks, they grip where you press"),
    ("Drag a covered piece", "Slide it out, lengthwise or sideways"),
    ("Wheel, Q, E; X", "Turn the piece in your hand; turn it a quarter"),
    ("Release or click", "Set it down on its ghost. Green will rest, gold only just, and red will not"),
    ("Esc, or click where it lay", "Put it back"),
    ("1, 2, 3", "With chopsticks: a light, firm or hard pinch"),
    ("Right-drag, WASD, arrows", "Orbit"),
    *CAMERA_CONTROLS,
    ("Space", "Skip a bot's turn, or the replay of a fall"),
    *GAME_CONTROLS,
)
_OUTLOOKS = {
    Outlook.RESTS: "It will rest here: click to set it down",
    Outlook.DOUBTFUL: "It would only just rest here",
    Outlook.FALLS: "It would fall here",
    Outlook.REFUSED: "It may not go here",
}


class HeapFingers(Fingers):
    covered = "That piece is covered: drag it out."
    _doubted: tuple[int, Aim] | None = None  # a turn, and a place that the player was warned off

    def grip_mm(self, hit: Hit) -> float:
        """They keep a little way in from its end."""
        frame, most = self._stage.frame, self._stage.sizes[hit.piece, 0] / 2 / MM - 2
        along = float(axes_of(frame)[hit.piece, 0] @ (hit.point - frame[hit.piece, :3])) / MM
        return round(min(max(along, -most), most), 1)

    def handle(self, event: Input) -> bool:
        if event == Key("escape") and self.phase is Phase.HOVERING and (snapshot := self._showing.snapshot):
            pile = self._showing.pile
            if is_uncovered(as_frame(pile.poses), self._stage.sizes, snapshot.piece):
                x, y, _ = pile.poses[snapshot.piece].at
                self._steer(Aim(round(x / MM, 1), round(y / MM, 1), self.turn_deg, release=True))
                return True
        return super().handle(event)

    def _hover_aim(self, at: Pixel) -> Aim:
        snapshot = self._showing.snapshot
        assert snapshot
        stage, home = self._stage, as_frame([self._showing.pile.poses[snapshot.piece]])
        if snapshot.over == BACK and pick(home, stage.sizes[snapshot.piece], self._orbit.eye, self._orbit.ray(at)):
            return Aim(round(home[0, 0] / MM, 1), round(home[0, 1] / MM, 1), self.turn_deg)
        return surface_aim(stage.frame, stage.sizes, snapshot.piece, self._orbit, at, self.turn_deg)

    def _may_press(self, at: Pixel) -> bool:
        return True

    def _set_down(self, at: Pixel, clicked: bool) -> None:
        """Only where the ghost is, and so only once the player has been able to see its colour."""
        assert self._showing.snapshot
        spot, aim = self._showing.snapshot.spots[0], self._hover_aim(at)
        if spot.name != BACK and math.dist((aim.x_mm * MM, aim.y_mm * MM), spot.pose.at[:2]) > 0.5 * MM:
            return
        if spot.outlook is Outlook.REFUSED:
            self._say("It may not go there, or something is in the way.")
        elif spot.outlook is Outlook.FALLS and self._doubted != (self._showing.turn, aim):
            self._doubted = (self._showing.turn, aim)
            self._say("It would fall there. Click again to set it down all the same.")
        elif clicked or spot.name != BACK:
            self._steer(replace(aim, release=True))


class HeapPresenter(StackingPresenter):
    controls, fingers_of, placing = CONTROLS, HeapFingers, "Set it down"

    def _goes_up(self) -> bool:
        return bool(self.showing.layout.pinch_n) and self.stage.height > 6 * self.stage.size[2]

    def update(self, seconds: float) -> None:
        super().update(seconds)
        self.stage.shade_layers()

    def _hint(self) -> str:
        if self.fingers.phase is not Phase.HOVERING:
            return super()._hint()
        spot = self.showing.snapshot.spots[0] if self.showing.snapshot else None
        words = "Click to put it back" if spot and spot.name == BACK else _OUTLOOKS[spot.outlook] if spot else ""
        if spot and spot.outlook is Outlook.REFUSED and not spot.on:
            words = "It may not go on the table, or against another piece"
        elif spot and spot.name != BACK and (goal := self.setup.scene.challenge) and goal.overhang_mm:
            words += f". It reaches out {self._reach_mm(spot):.1f} mm"
        return f"{words}     Wheel, Q, E: turn     X: cross     Esc: put it back"

    def _reach_mm(self, spot: Spot) -> float:
        assert self.showing.snapshot
        frame, sizes = (
            as_frame([self.showing.pile.poses[0], spot.pose]),
            self.stage.sizes[[0, self.showing.snapshot.piece]],
        )
        base, ghost = corners_of(frame, sizes)[:, :, 0].max(axis=1)
        return max(float(ghost - base) / MM, 0.0)

    def _invitation(self) -> str:
        return "Click or drag a piece to pick it up     Drag elsewhere: orbit     Wheel: zoom"

    def _advice(self, hit: Hit) -> str:
        if self.showing.layout.pinch_n:
            return f"Grip it {abs(self.fingers.grip_mm(hit)):.0f} mm from its middle"
        return super()._advice(hit)
