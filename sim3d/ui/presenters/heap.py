"""A game at a heap: a piece is lifted or slid out, and set down wherever there is something under it."""

from sim3d.physics.steering import Aim, Phase
from sim3d.piles.film import axes_of
from sim3d.piles.footprints import supports
from sim3d.piles.geometry import MM, Pose
from sim3d.ui.gfx.boxes import Hit
from sim3d.ui.gfx.orbit import Pixel
from sim3d.ui.presenters.pile.fingers import Fingers
from sim3d.ui.presenters.pile.grasp import free_aim
from sim3d.ui.presenters.pile.presenter import StackingPresenter
from sim3d.ui.sheets import CAMERA_CONTROLS, GAME_CONTROLS

CONTROLS = (
    ("Click or drag a piece", "Pick it up. With chopsticks, they grip where you press"),
    ("Drag a covered piece", "Slide it out, lengthwise or sideways"),
    ("Wheel, Q, E", "Turn the piece in your hand"),
    ("Release or click", "Set it down where its ghost is. A green ghost has something under it"),
    ("1, 2, 3", "With chopsticks: a light, firm or hard pinch"),
    ("Right-drag, WASD, arrows", "Orbit"),
    *CAMERA_CONTROLS,
    ("Space", "Skip a bot's turn, or the replay of a fall"),
    *GAME_CONTROLS,
)


class HeapFingers(Fingers):
    covered = "That piece is covered: drag it out."

    def grip_mm(self, hit: Hit) -> float:
        """They keep a little way in from its end."""
        frame, most = self._stage.frame, self._stage.size[0] / 2 / MM - 2
        along = float(axes_of(frame)[hit.piece, 0] @ (hit.point - frame[hit.piece, :3])) / MM
        return round(min(max(along, -most), most), 1)

    def _hover_aim(self, at: Pixel, release: bool = False) -> Aim:
        assert self._showing.snapshot
        return free_aim(self._showing.snapshot.spots[0], self._stage.size, self._orbit, at, self.turn_deg, release)

    def _may_press(self, at: Pixel) -> bool:
        return True

    def _set_down(self, at: Pixel) -> None:
        snapshot, aim = self._showing.snapshot, self._hover_aim(at, release=True)
        assert snapshot
        ghost = snapshot.spots[0].pose
        pose = Pose((aim.x_mm * MM, aim.y_mm * MM, ghost.at[2]), ghost.turn)
        if supports(self._stage.frame, self._stage.size, pose, snapshot.piece):
            self._steer(aim)
        else:
            self._say("There is nothing for it to rest on there, or something is in the way.")


class HeapPresenter(StackingPresenter):
    controls, fingers_of, placing = CONTROLS, HeapFingers, "Set it down"

    def _goes_up(self) -> bool:
        return bool(self.showing.layout.pinch_n)  # any other heap is low

    def _hint(self) -> str:
        if self.fingers.phase is not Phase.HOVERING:
            return super()._hint()
        resting = self.showing.snapshot and self.showing.snapshot.over
        return f"{'Release or click to set it down' if resting else 'It cannot rest here'}     Wheel, Q, E: turn"

    def _invitation(self) -> str:
        return "Click or drag a piece to pick it up     Drag elsewhere: orbit     Wheel: zoom"

    def _advice(self, hit: Hit) -> str:
        if self.showing.layout.pinch_n:
            return f"Grip it {abs(self.fingers.grip_mm(hit)):.0f} mm from its middle"
        return super()._advice(hit)
