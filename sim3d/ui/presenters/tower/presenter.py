"""A game at a tower: pieces are tapped and pulled, and go to the spots on top."""

import math

from sim3d.physics.steering import Aim, spot_under
from sim3d.piles.geometry import MM
from sim3d.ui.gfx.orbit import Pixel
from sim3d.ui.presenters.pile.fingers import Fingers
from sim3d.ui.presenters.pile.grasp import hover_aim
from sim3d.ui.presenters.pile.presenter import StackingPresenter
from sim3d.ui.sheets import CAMERA_CONTROLS, GAME_CONTROLS

CONTROLS = (
    ("Gold dots", "The pieces that you may take. 13a is layer 13 from the bottom; b is the middle"),
    ("Click a piece", "Tap it. A tick then marks it as loose, a bar as tight"),
    ("Click it again, or Shift-click", "Push it firmly. A tick means that it slides, a cross that it is stuck"),
    ("Drag a piece", "Pull it out, lengthwise or sideways. A tight one comes best with a flick"),
    ("Release or click on a ghost", "Set the piece down there"),
    ("Wheel, Q, E", "Turn the piece in your hand"),
    ("Drag elsewhere, WASD, arrows", "Orbit"),
    *CAMERA_CONTROLS,
    ("Space", "Skip a bot's turn, or the replay of a fall"),
    ("L", "Tint the pieces by their load: an aid that bots do not have"),
    *GAME_CONTROLS,
)


class TowerFingers(Fingers):
    covered = "No more tapping: drag the piece out."

    def _hover_aim(self, at: Pixel, release: bool = False) -> Aim:
        assert self._showing.snapshot
        return hover_aim(self._showing.snapshot.spots, self._stage.size, self._orbit, at, self.turn_deg, release)

    def _may_press(self, at: Pixel, turn_deg: float = 0) -> bool:
        assert self._showing.snapshot
        spots, aim = self._showing.snapshot.spots, self._hover_aim(at)
        point = (aim.x_mm * MM, aim.y_mm * MM, spots[0].pose.at[2])
        return spot_under(spots, point, spots[0].pose.yaw + math.radians(turn_deg), self._stage.size) is not None

    def _set_down(self, at: Pixel) -> None:
        if self._may_press(at, self.turn_deg):
            self._steer(self._hover_aim(at, release=True))
        elif self._may_press(at):
            self._say("Turn the piece to lie along the ghost: wheel, Q or E.")


class TowerPresenter(StackingPresenter):
    controls, fingers_of, placing, tags = CONTROLS, TowerFingers, "Stack it on top", True
    aids = "stars on safe pieces, a steadied hand"

    def _goes_up(self) -> bool:
        snapshot = self.showing.snapshot
        return bool(snapshot and snapshot.spots and snapshot.spots[0].on)  # or else it is bound for the table

    def _invitation(self) -> str:
        if self.showing.safe:
            return "Drag a piece with a star     Drag elsewhere: look for more     U: undo"
        if self.session.seen.starred is not None:
            return "No piece is sure to be safe. Tap some, and drag the loosest"
        if not any(handle.tap for handle in self.showing.layout.handles.values()):
            return "Drag the outlined piece     Drag elsewhere: orbit"
        return "Click a piece: tap     Drag it: pull     Drag elsewhere: orbit     Wheel: zoom"
