"""The level `statics`: no time steps. A move is judged by the pile's balance before and after, and by the load on
its piece. Nothing is seen to move, or to fall."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass, replace

from sim3d.engine.film import Film, Frame, as_frame
from sim3d.engine.geometry import GRAVITY, MM, skew, turned
from sim3d.engine.physical import Carry, Outcome, Probe, Quick, Stepper, Task, Toss
from sim3d.engine.pile import Pile
from sim3d.engine.scene import Scene
from sim3d.physics.forecast import burden_of, pull_drags_it_down, tap_slip
from sim3d.physics.levels import find_level
from sim3d.physics.rig import outcome_of
from sim3d.physics.statics.balance import balance
from sim3d.physics.statics.faces import faces_of
from sim3d.physics.statics.flat import flat_pile
from sim3d.physics.stickwork import POKING_SPEED


@dataclass(frozen=True)
class Stepless:
    name: str = "statics"

    def settle(self, scene: Scene, pile: Pile) -> Outcome:
        start, flat = as_frame(pile.poses), flat_pile(scene, pile)
        if flat and flat.bearing:
            return outcome_of([start, flat.bearing.seated], flat.loads.tolist())
        found = balance(scene, pile)
        return outcome_of([start], found.carries or [0.0] * len(start), fell_s=None if found.stands else 0.0)

    def idle(self, scene: Scene, pile: Pile, seconds: float, progress: Callable[[float], None] | None) -> Outcome:
        return self.settle(scene, pile)

    def toss(self, scene: Scene, toss: Toss, tremor: random.Random) -> Outcome:
        return find_level("full").toss(scene, toss, tremor)

    def begin(self, scene: Scene, pile: Pile, task: Task | Quick, tremor: random.Random) -> Stepper | Outcome:
        if isinstance(task, Probe):
            slip = tap_slip(burden_of(scene, pile, task.piece), task)
            return Outcome(pile.poses, Film.still(pile.poses), pile.loads, task.piece, slip_mm=round(slip / MM, 1))
        judged = _pull(scene, pile, task, tremor) if isinstance(task, Carry) and _is_sure(scene, pile, task) else None
        # Statics has nothing to say of a hand's path, a race or a light pinch, or of a pile that does not lie flat.
        return judged or find_level("fast").begin(scene, pile, task, tremor)


def _is_sure(scene: Scene, pile: Pile, carry: Carry) -> bool:
    """Whether the grip cannot slip."""
    weight = scene.pieces.mass_g / 1000 * GRAVITY
    return not carry.pinch or carry.pinch.newtons >= (4 + burden_of(scene, pile, carry.piece).friction) * weight


def _pull(scene: Scene, pile: Pile, carry: Carry, tremor: random.Random) -> Outcome | None:
    start = as_frame(pile.poses)
    after = flat_pile(scene, pile, _landed(scene, pile, start, carry, tremor))
    tower = after if carry.spot.on else flat_pile(scene, pile)
    if after and carry.anywhere:
        rest = flat_pile(scene, pile.without(carry.piece))
        stands = bool(rest and rest.bearing)
    elif tower and after and (meanwhile := faces_of(tower, carry.piece, without=True)):
        stands = meanwhile.margin > 0
    else:
        return None
    if carry.pinch:
        carry = replace(carry, speed=min(carry.speed, POKING_SPEED))
    dragged = pull_drags_it_down(pile, burden_of(scene, pile, carry.piece), carry)
    if stands and not dragged and after.bearing:
        return outcome_of([start, after.bearing.seated], after.loads.tolist(), carry.piece, spot=carry.spot.name)
    return Outcome(pile.poses, Film.still(pile.poses), pile.loads, carry.piece, fell_s=0.0)


def _landed(scene: Scene, pile: Pile, frame: Frame, carry: Carry, tremor: random.Random) -> Frame:
    """The piece on its spot, give or take the hand's tremor."""
    (x, y, z), size = carry.spot.pose.at, scene.hand.tremor_mm * MM
    dx, dy, end = (tremor.gauss(0, size) for _ in range(3))
    yaw = pile.poses[carry.piece].yaw
    yaw += skew(carry.spot.pose.yaw, yaw) + math.atan2(end, scene.size[0] / 2)
    frame = frame.copy()
    frame[carry.piece] = (x + dx, y + dy, z, *turned(yaw=yaw))
    return frame
