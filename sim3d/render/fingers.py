"""A person's turn at the pointer: hovering, tapping, pulling, carrying and setting down."""

import math
from collections.abc import Callable

from sim3d.engine.film import axes_of
from sim3d.engine.geometry import MM
from sim3d.engine.layout import Handle
from sim3d.engine.physical import Aim, Phase, spot_under
from sim3d.render.boxes import Hit, pick
from sim3d.render.grasp import Rail, choose_rail, hover_aim
from sim3d.render.orbit import Array, Orbit, Pixel
from sim3d.render.pointer import Input, Key, Moved, Pointer, Pressed, Released, Scrolled
from sim3d.render.session import Session
from sim3d.render.stage import Stage

DRAG_AFTER = 9 / 720  # of the window's height; less is a click, and too short to tell a direction from
KEY_TURN_DEG, WHEEL_TURN_DEG = 15, 5


class Fingers:
    def __init__(
        self, session: Session, stage: Stage, orbit: Orbit, pointer: Pointer, say: Callable[[str], None]
    ) -> None:
        self._session, self._stage, self._orbit, self._pointer, self._say = session, stage, orbit, pointer, say
        self.pressed: tuple[Hit, Pixel] | None = None
        self.rail: Rail | None = None  # while a piece is in the hand
        self.turn_deg = 0.0
        self._grip_on_piece: Array | None = None
        self._down = False  # the button, and it is ours
        self._letting_go = False
        self._sent: Aim | None = None

    @property
    def phase(self) -> Phase | None:
        """Of the piece in the hand."""
        if self.rail is None:
            return None
        return self._session.glimpse.phase if self._session.glimpse else Phase.PULLING

    def hit(self, at: Pixel) -> Hit | None:
        """Sushi is rounded, and shows its neighbour past the corner of its box. So the cores are tried first."""
        frame, size, eye, ray = self._stage.frame, self._stage.size, self._orbit.eye, self._orbit.ray(at)
        return pick(frame, (size[0] * 0.92, size[1] * 0.9, size[2]), eye, ray) or pick(frame, size, eye, ray)

    def handle_of(self, piece: int) -> Handle:
        return self._session.layout.handles.get(piece) or Handle("A piece", "That piece is not in play.")

    def strain_line(self) -> tuple[Pixel, Pixel] | None:
        """From where the piece is gripped to the pointer."""
        if self.phase is not Phase.PULLING or not self._down or not self.pressed or self._grip_on_piece is None:
            return None
        row = self._stage.frame[[self.pressed[0].piece]]
        x, y = self._orbit.project(row[0, :3] + self._grip_on_piece @ axes_of(row)[0])
        return (x, y), self._pointer.at

    def handle(self, event: Input) -> bool:
        if self.phase in (Phase.RISING, Phase.HOVERING):
            return self._carry(event)
        if isinstance(event, Pressed) and event.button == "left" and (hit := self.hit(event.at)):
            self._down = True
            self.pressed = self.pressed if self.rail else (hit, event.at)
        elif not self._down:
            return False
        elif isinstance(event, Moved):
            self._begin_drag(event.at)
        elif isinstance(event, Released) and event.button == "left":
            self._down = False
            if self.phase is Phase.PULLING and self.rail:
                self._letting_go = True
                self._steer(self.rail.aim(event.at, release=True))
            elif self.pressed and not self.rail:
                if not event.cancelled:
                    self._tap(self.pressed[0].piece, event.shift)
                self.pressed = None
        return not isinstance(event, Key)  # the camera holds still under a grip

    def update(self) -> None:
        if self.rail and not self._session.waiting:
            self.rail, self.pressed = None, None
        if self._down:
            self._begin_drag(self._pointer.at)
        if self.phase is Phase.PULLING and self.rail and not self._letting_go:
            self._steer(self.rail.aim(self._pointer.at))
        elif self.phase is Phase.HOVERING:
            self._steer(self._hover_aim(self._pointer.at))

    def _may_touch(self, piece: int) -> Handle | None:
        if not self._session.persons_turn:
            self._say("Wait for your turn.")
        elif (handle := self.handle_of(piece)).refusal:
            self._say(handle.refusal)
        else:
            return handle
        return None

    def _tap(self, piece: int, shift: bool) -> None:
        if not self._session.waiting and (handle := self._may_touch(piece)):
            firmly = shift or (handle.felt is not None and not handle.felt.loose)
            if tap := handle.firm_tap if firmly else handle.tap:
                self._session.order(tap)
            else:
                self._say("No more tapping: drag the piece out.")

    def _begin_drag(self, at: Pixel) -> None:
        """A drag that begins while a tap is still being felt starts when the tap is over."""
        if self.rail or not self.pressed or self._session.waiting:
            return
        hit, pressed = self.pressed
        if math.dist(at, pressed) < DRAG_AFTER * self._orbit.size[1]:
            return
        handle = self._may_touch(hit.piece)
        if not handle or not handle.drag:
            self.pressed = None
            return
        frame = self._stage.frame
        self.rail = choose_rail(frame, self._stage.size, hit, self._orbit, pressed, at)
        self._grip_on_piece = axes_of(frame)[hit.piece] @ (hit.point - frame[hit.piece, :3])
        self.turn_deg, self._letting_go, self._sent = 0.0, False, self.rail.aim(at)
        self._session.order(handle.drag, self._sent)

    def _carry(self, event: Input) -> bool:
        """A piece that is clear stays in the hand, button or no button, until it is put on a spot."""
        hovering = self.phase is Phase.HOVERING
        if isinstance(event, Scrolled):
            self.turn_deg += WHEEL_TURN_DEG * event.notches
        elif isinstance(event, Key) and event.name in ("q", "e"):
            self.turn_deg += KEY_TURN_DEG * (1 if event.name == "q" else -1)
        elif isinstance(event, Pressed) and event.button == "left" and hovering and self._near_spot(event.at, 0):
            self._down = True
        elif isinstance(event, Released) and event.button == "left" and self._down:
            self._down = False
            if hovering and not event.cancelled:
                if self._near_spot(event.at, self.turn_deg):
                    self._steer(self._hover_aim(event.at, release=True))
                elif self._near_spot(event.at, 0):
                    self._say("Turn the piece to lie along the ghost: wheel, Q or E.")
        else:
            return False
        return True

    def _hover_aim(self, at: Pixel, release: bool = False) -> Aim:
        assert self._session.glimpse
        return hover_aim(self._session.glimpse.spots, self._stage.size, self._orbit, at, self.turn_deg, release)

    def _near_spot(self, at: Pixel, turn_deg: float) -> bool:
        assert self._session.glimpse
        spots, aim = self._session.glimpse.spots, self._hover_aim(at)
        point = (aim.x_mm * MM, aim.y_mm * MM, spots[0].pose.at[2])
        return spot_under(spots, point, spots[0].pose.yaw + math.radians(turn_deg), self._stage.size) is not None

    def _steer(self, aim: Aim) -> None:
        if aim != self._sent:
            self._sent = aim
            self._session.steer(aim)
