"""The tasks of a race: bringing a piece to its place against the clock, and pushing a line over."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from sim3d.families.race.lane import STANDS
from sim3d.physics.gestures import UP, ease, shares
from sim3d.physics.hand import HURRYING, SpringHand
from sim3d.physics.rig import TICKS_PER_FRAME, Rig, outcome_of
from sim3d.physics.solver import Solver
from sim3d.physics.task import Conditions, Task
from sim3d.physics.tremor import Tremor
from sim3d.physics.world import World, lone_pieces
from sim3d.piles.film import FRAMES_PER_S, as_frame, as_poses, blend
from sim3d.piles.geometry import MM, Pose, Vector, add, box_gap, compose, reach, rotate, towards, turned
from sim3d.piles.pile import Outcome

UNHURRIED_S = 1.2  # more time than this does not steady the hand any further
_FLAT, _DRAWING_FRAMES = math.radians(88), 8
_WATCHED_S = 10.0
_SOLVER = Solver(1920, 6)
_AFTER_S = 0.1  # of a placing's time is spent letting go, and seeing that the piece stands
_STILL = 0.15 * MM  # in that time
_FINGERTIP_WEIGHTS = 0.3  # at the top: twice what tips a piece, and less than slides it


@dataclass(frozen=True)
class _InALane(Task):
    """Nobody steers it, and it is the same at every level."""

    piece: int
    among: range  # the only pieces that are on this part of the table

    watched: ClassVar[int] = 1  # times `_AFTER_S`, in which nothing may move

    @abstractmethod
    def act(self, rig: Rig, given: Conditions) -> None: ...

    def simulate(self, given: Conditions) -> Outcome:
        scene, pile = given.scene, given.pile
        absent = set(range(len(pile.poses))) - set(self.among)
        lone = [[piece] for piece in lone_pieces(scene, pile, self.piece) - absent]
        rig = Rig(world := World(scene, pile, _SOLVER, lone, absent))
        self.act(rig, given)
        frames, count = rig.watcher.frames, round(_AFTER_S * FRAMES_PER_S) * self.watched
        rig.run(_AFTER_S)
        while (
            rig.watcher.seconds < _WATCHED_S
            and np.ptp(frames[-count:], axis=0).max(axis=0) @ ((1,) * 3 + (scene.size[0],) * 4) > _STILL
        ):
            rig.run(1 / FRAMES_PER_S)
        outcome = outcome_of(frames, world.loads(), self.piece)
        world.close()
        return outcome


@dataclass(frozen=True)
class QuickPlacing(_InALane):
    """Bring a piece to any pose, in so many seconds."""

    goal: Pose
    seconds: float

    def act(self, rig: Rig, given: Conditions) -> None:
        """Up, over the standing pieces, and down, each stretch running into the next."""
        rig.watcher.excuse(self.piece)
        size = given.scene.hand.tremor_mm * MM * (UNHURRIED_S / min(self.seconds, UNHURRIED_S)) ** 2
        goal, tremor = (
            _askew(self.goal, rig.world.blocks[self.piece].size, given.rng.gauss(0, size)),
            Tremor(size, given.rng),
        )
        hand = rig.hand = SpringHand(rig.world, self.piece, tremor)
        hand.grip = HURRYING
        self._draw_out(rig, hand, given)
        start = hand.pose
        over = 1.62 * rig.world.size[0]
        frames = round((min(self.seconds, UNHURRIED_S) - _AFTER_S) * FRAMES_PER_S)

        def stretch(share: float, begins: float, ends: float) -> float:
            return ease(min(max((share - begins) / (ends - begins), 0.0), 1.0))

        for share in shares(frames * TICKS_PER_FRAME):
            x, y, _ = add(start.at, add(goal.at, start.at, -1.0), stretch(share, 0.16, 0.72))
            z = (
                start.at[2]
                + (over - start.at[2]) * stretch(share, 0, 0.36)
                - (over - goal.at[2]) * stretch(share, 0.58, 1)
            )
            hand.at, hand.turn = (
                (x, y, z),
                as_poses(blend(as_frame([start]), as_frame([goal]), stretch(share, 0.14, 0.62)))[0].turn,
            )
            rig.tick()
        rig.hand = None

    def _draw_out(self, rig: Rig, hand: SpringHand, given: Conditions) -> None:
        """A piece on which another leans goes out sideways first. Lifted, it would lever that one upright."""
        poses, size = given.pile.poses, given.scene.size
        start, others = poses[self.piece], [poses[piece] for piece in self.among if piece != self.piece]
        near = [pose for pose in others if math.dist(pose.at, start.at) < 1.2 * size[0]]
        if not any(STANDS < pose.lean < _FLAT and box_gap(pose, start, size) < 0.5 * MM for pose in near):
            return
        x, y, _ = rotate(start.turn, (0.0, 1.0, 0.0))
        ends = [add(start.at, towards(math.atan2(y, x)), way * 1.6 * size[1]) for way in (1, -1)]
        end = max(ends, key=lambda at: min(box_gap(pose, Pose(at, start.turn), size) for pose in near))
        for share in shares(_DRAWING_FRAMES * TICKS_PER_FRAME):
            hand.at = add(start.at, add(end, start.at, -1.0), ease(share))
            rig.tick()


@dataclass(frozen=True)
class Toppling(_InALane):
    """Push a standing piece over with a fingertip."""

    heading: float

    watched = 3

    def act(self, rig: Rig, given: Conditions) -> None:
        world = rig.world
        (length, _, thickness), start = world.blocks[self.piece].size, world.pose(self.piece)
        top = start.to_local(add(start.at, UP, 0.45 * length))
        force = add((0.0, 0.0, 0.0), towards(self.heading), _FINGERTIP_WEIGHTS * world.blocks[self.piece].weight)
        rig.finger = lambda: world.push(self.piece, world.pose(self.piece).to_world(top), force, (0.0, 0.0, 0.0))
        while rig.watcher.seconds < 1 and world.pose(self.piece).lean < 1.4 * math.atan2(thickness, length):
            rig.run(1 / FRAMES_PER_S)
        rig.finger = None


def _askew(goal: Pose, size: Vector, error: float) -> Pose:
    """A hurried hand does not hold a piece square: one end is out by the error."""
    tilted = Pose(goal.at, compose(goal.turn, turned(pitch=math.atan2(error, 0.4 * size[0]))))
    return Pose((*goal.at[:2], reach(tilted, size, UP)), tilted.turn)
