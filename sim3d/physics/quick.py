"""The tasks of a race: whisking a piece to its place against the clock, and pushing a line over."""

import math
import random

import numpy as np

from sim3d.engine.film import FRAMES_PER_S, as_frame, as_poses, blend
from sim3d.engine.geometry import GRAVITY, MM, Pose, Vector, add, compose, reach, towards, turned
from sim3d.engine.physical import Outcome, Quick, Topple, Whisk
from sim3d.engine.pile import Pile
from sim3d.engine.scene import Scene
from sim3d.physics.gestures import UP, ease, shares
from sim3d.physics.hand import WHISKING, Hand, Tremor
from sim3d.physics.rig import TICKS_PER_FRAME, Rig, outcome_of
from sim3d.physics.solver import Solver
from sim3d.physics.world import World, lone_pieces

UNHURRIED_S = 1.2  # more time than this does not steady the hand any further
LONGEST_S = 10.0
_SOLVER = Solver(1920, 6)
_AFTER_S = 0.1  # of a placing's time is spent letting go, and seeing that the piece stands
_STILL = 0.15 * MM  # in that time
_FINGERTIP_WEIGHTS = 0.3  # at the top: twice what tips a piece, and less than slides it


def hurry(scene: Scene, pile: Pile, task: Quick, tremor: random.Random) -> Outcome:
    absent = set(range(len(pile.poses))) - set(task.among)
    world = World(scene, pile, _SOLVER, [[piece] for piece in lone_pieces(scene, pile, task.piece) - absent], absent)
    rig = Rig(world)
    if isinstance(task, Whisk):
        rig.watcher.excuse(task.piece)
        size = scene.hand.tremor_mm * MM * (UNHURRIED_S / min(task.seconds, UNHURRIED_S)) ** 2
        _whisk(rig, task, _askew(task.goal, scene.size, tremor.gauss(0, size)), Tremor(size, tremor))
    else:
        _topple(rig, world, task)
    frames, count = rig.watcher.frames, round(_AFTER_S * FRAMES_PER_S) * (1 if isinstance(task, Whisk) else 3)
    rig.run(_AFTER_S)
    while (
        rig.watcher.seconds < LONGEST_S
        and np.ptp(frames[-count:], axis=0).max(axis=0) @ ((1,) * 3 + (scene.size[0],) * 4) > _STILL
    ):
        rig.run(1 / FRAMES_PER_S)
    outcome = outcome_of(frames, world.loads(), task.piece)
    world.close()
    return outcome


def _askew(goal: Pose, size: Vector, error: float) -> Pose:
    """A hurried hand does not hold a piece square: one end is out by the error."""
    tilted = Pose(goal.at, compose(goal.turn, turned(pitch=math.atan2(error, 0.4 * size[0]))))
    return Pose((*goal.at[:2], reach(tilted, size, UP)), tilted.turn)


def _whisk(rig: Rig, task: Whisk, goal: Pose, tremor: Tremor) -> None:
    """Up, over the standing pieces, and down, each stretch running into the next."""
    hand = rig.hand = Hand(rig.world, task.piece, tremor)
    hand.grip, start = WHISKING, hand.pose
    over = 1.62 * rig.world.size[0]
    frames = round((min(task.seconds, UNHURRIED_S) - _AFTER_S) * FRAMES_PER_S)

    def stretch(share: float, begins: float, ends: float) -> float:
        return ease(min(max((share - begins) / (ends - begins), 0.0), 1.0))

    for share in shares(frames * TICKS_PER_FRAME):
        x, y, _ = add(start.at, add(goal.at, start.at, -1.0), stretch(share, 0.16, 0.72))
        z = start.at[2] + (over - start.at[2]) * stretch(share, 0, 0.36) - (over - goal.at[2]) * stretch(share, 0.58, 1)
        hand.at, hand.turn = (
            (x, y, z),
            as_poses(blend(as_frame([start]), as_frame([goal]), stretch(share, 0.14, 0.62)))[0].turn,
        )
        rig.tick()
    rig.hand = None


def _topple(rig: Rig, world: World, task: Topple) -> None:
    (length, _, thickness), start = world.size, world.pose(task.piece)
    top = start.to_local(add(start.at, UP, 0.45 * length))
    force = add((0.0, 0.0, 0.0), towards(task.heading), _FINGERTIP_WEIGHTS * world.mass * GRAVITY)
    rig.finger = lambda: world.push(task.piece, world.pose(task.piece).to_world(top), force, (0.0, 0.0, 0.0))
    while rig.watcher.seconds < 1 and world.pose(task.piece).lean < 1.4 * math.atan2(thickness, length):
        rig.run(1 / FRAMES_PER_S)
    rig.finger = None
