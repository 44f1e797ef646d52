"""What statics and the loads say of a task before it is tried. The figures are fitted to the stepped world."""

import enum
import math
from dataclasses import dataclass

import numpy as np

from sim3d.physics.gestures import FIRM_PUSH, LIGHT_PUSH, LIGHT_PUSH_S
from sim3d.physics.hand import FIRM_TAP, LIGHT_TAP
from sim3d.physics.resting import estimate
from sim3d.physics.task import Conditions
from sim3d.piles.geometry import GRAVITY, MM, Pose, add, footprint_gap, towards
from sim3d.piles.pile import Pile
from sim3d.piles.scene import Scene

FIRM_SLIDES = 0.15  # of its layer's load: under a firm tap a piece that bears more rocks the tower and stays put


@dataclass(frozen=True)
class _Limits:
    """Shares of a layer's load, at a friction of 0.4."""

    harmless: float  # no pull was seen to disturb a tower with less, and this leaves room
    drags_slowly: float  # with more, most pulls at 80 mm/s bring the tower down
    drags_briskly: float  # and at 300 mm/s


# Drawn lengthwise, a side piece twists what it bears, and so is far the worst.
_SIDEWAYS, _MIDDLE, _SIDE = _Limits(0.1, 0.4, 0.85), _Limits(0.06, 0.6, 0.85), _Limits(0.01, 0.25, 0.45)


@dataclass(frozen=True)
class Burden:
    """What a piece bears, and the friction that it must overcome, in piece weights."""

    piece: int
    load: float
    share: float  # of its layer's load, scaled to a friction of 0.4
    friction: float  # on both faces, with the hand bearing the piece's own weight
    own_friction: float  # more, if the hand does not
    fellows: tuple[int, ...]  # the other pieces of its layer


def burden_of(scene: Scene, pile: Pile, piece: int) -> Burden:
    (x, y, z), (length, _, thickness) = pile.poses[piece].at, scene.size
    fellows = tuple(
        other
        for other, (at, _) in enumerate(pile.poses)
        if abs(at[2] - z) < thickness / 2 and other != piece and math.hypot(at[0] - x, at[1] - y) < length
    )
    load, on_top = pile.loads[piece], scene.pieces.friction
    beneath = scene.table.friction if z < thickness else on_top
    share = load / max(load + sum(pile.loads[other] for other in fellows), 0.5)
    return Burden(piece, load, share * max(1.0, on_top / 0.4), load * (on_top + beneath), beneath, fellows)


def tap_slip(burden: Burden, firm: bool) -> float:
    """How far a tap slides the piece."""
    spare = (FIRM_TAP if firm else LIGHT_TAP).max_weights - burden.friction - burden.own_friction * (not firm)
    if firm:
        return 0.95 * FIRM_PUSH if spare > 0 and (burden.share < FIRM_SLIDES or burden.load < 0.1) else 0.0
    return min(0.92 * LIGHT_PUSH, max(spare, 0.0) * GRAVITY * LIGHT_PUSH_S**2 / 2)


def _limits(pile: Pile, burden: Burden, heading: float) -> _Limits:
    pose = pile.poses[burden.piece]
    if abs(math.cos(heading - pose.yaw)) < 0.5:
        return _SIDEWAYS
    sides = {pose.to_local(pile.poses[other].at)[1] > 0 for other in burden.fellows}
    return _SIDE if len(sides) == 1 else _MIDDLE


def pull_is_harmless(scene: Scene, pile: Pile, burden: Burden, heading: float) -> bool:
    """The piece bears next to nothing, and no neighbour is in its way."""
    start, length = pile.poses[burden.piece], scene.size[0]
    way = [Pose(add(start.at, towards(heading), share * length), start.turn) for share in (0.3, 0.9)]
    rubs = any(
        footprint_gap(pose, pile.poses[other], scene.size) < -0.5 * MM for pose in way for other in burden.fellows
    )
    return not rubs and burden.share <= _limits(pile, burden, heading).harmless and burden.friction < 3


def pull_drags_it_down(pile: Pile, burden: Burden, heading: float, speed: float) -> bool:
    limits = _limits(pile, burden, heading)
    return bool(burden.share > np.interp(speed, (0.08, 0.3), (limits.drags_slowly, limits.drags_briskly)))


class Fate(enum.Enum):
    COMES_OUT = enum.auto()
    PUSHED_BACK = enum.auto()
    FALLS = enum.auto()


def fate_of_pull(given: Conditions, piece: int, heading: float, speed: float, wary: bool) -> Fate:
    pile = given.pile.resting(estimate(given.scene, given.pile))
    drags = pull_drags_it_down(pile, burden_of(given.scene, pile, piece), heading, speed)
    return Fate.COMES_OUT if not drags else Fate.PUSHED_BACK if wary else Fate.FALLS
