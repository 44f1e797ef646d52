"""The level `fast`. Statics may only prove a thing safe; whatever it cannot prove is left to `full`.

A pull has two halves. While the piece is in the tower, the tower is held still only if the piece bears next to
nothing and the tower has room to spare without it. Otherwise all is free until the piece is out and the tower is
calm. The carry then runs with the tower held still. If the landing leaves any doubt, the whole move is run again
in full. So every fall is the one that `full` gives from the same poses.
"""

import functools
import math
import random
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sim3d.engine.film import FRAMES_PER_S, Film, Frame, as_frame
from sim3d.engine.footprints import is_uncovered
from sim3d.engine.geometry import GRAVITY, MM, footprint_gap, towards
from sim3d.engine.physical import Carry, Guide, Outcome, Phase, Probe, Quick, Stepper, Task, Toss
from sim3d.engine.pile import Pile
from sim3d.engine.scene import Scene
from sim3d.physics.forecast import burden_of, pull_is_harmless, tap_slip
from sim3d.physics.full import Full
from sim3d.physics.hand import Tremor
from sim3d.physics.held import HeldWorld
from sim3d.physics.rig import TICKS_PER_FRAME, outcome_of
from sim3d.physics.statics.balance import balance
from sim3d.physics.statics.faces import faces_of
from sim3d.physics.statics.flat import FlatPile, flat_pile
from sim3d.physics.stepper import HandAtWork

# The least margin against tipping that counts as proof, in widths of a piece: 1.5 mm and 2.4 mm for ours.
# The stepped tower sways by up to the first when nothing loaded is touched, and by the second under a firm tap.
SAFE, SAFE_WHEN_SHOVED = 0.1, 0.16
CALM = 0.2  # a tower's energy of motion, against the least that would rock any face over
_CALM_FRAMES = 3  # in a row, since a sway is still at each end of its swing
_LARGEST_PROGRAMME = 150  # pieces; beyond that stepping is cheaper than the linear programme
_FULL = Full()


@dataclass(frozen=True)
class Fast:
    name: str = "fast"

    def settle(self, scene: Scene, pile: Pile) -> Outcome:
        return _proven_at_rest(scene, pile, 0) or _FULL.settle(scene, pile)

    def idle(self, scene: Scene, pile: Pile, seconds: float, progress: Callable[[float], None] | None) -> Outcome:
        proven = _proven_at_rest(scene, pile, round(seconds * FRAMES_PER_S)) if seconds >= 0.5 else None
        return proven or _FULL.idle(scene, pile, seconds, progress)

    def toss(self, scene: Scene, toss: Toss, tremor: random.Random) -> Outcome:
        return _FULL.toss(scene, toss, tremor)

    def begin(self, scene: Scene, pile: Pile, task: Task | Quick, tremor: random.Random) -> Stepper | Outcome:
        if isinstance(task, Quick):
            return _FULL.begin(scene, pile, task, tremor)
        shake = Tremor(scene.hand.tremor_mm * MM, tremor)
        # A person's drag cannot be run again, and nothing but contact says whether chopsticks hold.
        if isinstance(task, Guide) or (isinstance(task, Carry) and task.pinch):
            return _FULL.stepper(scene, pile, task, shake, _proven_apart(scene, pile, task.piece))
        proven = _tap(scene, pile, task) if isinstance(task, Probe) else _pull(scene, pile, task, shake)
        return proven or _FULL.stepper(scene, pile, task, shake)


def _has_room(flat: FlatPile | None, piece: int, widths: float, without: bool = False) -> bool:
    faces = faces_of(flat, piece, without) if flat else None
    return flat is not None and faces is not None and faces.margin >= widths * flat.size[1]


def _proven_apart(scene: Scene, pile: Pile, piece: int) -> list[int]:
    """The tallest heap, if the piece lies on the table away from it and it has room to spare."""
    flat = _flat(scene, pile)
    if flat is None or not _has_room(flat, top := int(flat.frame[:, 2].argmax()), SAFE):
        return []
    heap = np.flatnonzero(flat.heaps == flat.heaps[top])
    apart = np.linalg.norm(flat.frame[heap, :3] - flat.frame[piece, :3], axis=1).min() > 1.5 * scene.size[0]
    return heap.tolist() if apart and len(heap) > 1 else []


def _holds(flat: FlatPile | None) -> bool:
    return flat is not None and flat.holds(SAFE * flat.size[1])


@functools.lru_cache(maxsize=4)
def _flat(scene: Scene, pile: Pile) -> FlatPile | None:
    """A turn's taps all leave the same pile."""
    return flat_pile(scene, pile)


def _proven_at_rest(scene: Scene, pile: Pile, frames: int) -> Outcome | None:
    start, flat = as_frame(pile.poses), flat_pile(scene, pile)
    if flat and flat.bearing:
        flat = flat_pile(scene, pile, flat.bearing.seated)  # a tower that has seated itself leans, and so seats again
    if flat and flat.bearing:
        one_of_each = np.unique(flat.heaps, return_index=True)[1].tolist()
        if all(_has_room(flat, piece, SAFE) for piece in one_of_each) or (
            len(start) <= _LARGEST_PROGRAMME and balance(scene, pile).margin_mm * MM >= SAFE * scene.size[1]
        ):
            return outcome_of([start, *[flat.bearing.seated] * max(frames, 1)], flat.loads.tolist())
    return None


def _tap(scene: Scene, pile: Pile, probe: Probe) -> Outcome | None:
    """The piece slides as far as friction lets it, and is put back: so the pile is as it was."""
    if not _has_room(_flat(scene, pile), probe.piece, SAFE_WHEN_SHOVED if probe.firm else SAFE):
        return None
    slip = tap_slip(burden_of(scene, pile, probe.piece), probe)
    frames = np.repeat(as_frame(pile.poses)[None], FRAMES_PER_S // 2 + 1, axis=0)
    there_and_back = 1 - np.abs(np.linspace(-1, 1, 17 if probe.firm else 9))
    frames[: len(there_and_back), probe.piece, :3] += np.outer(there_and_back * slip, towards(probe.heading))
    return Outcome(pile.poses, Film.of(frames), pile.loads, probe.piece, slip_mm=round(slip / MM, 1))


def _pull(scene: Scene, pile: Pile, carry: Carry, tremor: Tremor) -> Outcome | None:
    flat, burden = _flat(scene, pile), burden_of(scene, pile, carry.piece)
    lifted = is_uncovered(as_frame(pile.poses), scene.size, carry.piece)
    if carry.anywhere or (lifted and pile.poses[carry.piece].at[2] < scene.size[2]):
        if not (lifted and _holds(flat_pile(scene, pile.without(carry.piece)))):
            return None
    elif not _has_room(flat, carry.piece, SAFE, without=True):
        return None
    else:
        lifted = False
    if lifted or pull_is_harmless(scene, pile, burden, carry):
        world = HeldWorld(scene, as_frame(pile.poses), carry.piece)
        world.slide(towards(carry.heading), burden.friction)
        work = HandAtWork(world, pile, carry, tremor)
        while work.gestures.phase is Phase.PULLING:
            work.tick()
        world.slide(None)
        return _carry(scene, pile, work, world) if work.gestures.phase is Phase.RISING else None
    stepper = _FULL.stepper(scene, pile, carry, tremor)
    work, calm = stepper.work, 0
    while calm < _CALM_FRAMES:
        for _ in range(TICKS_PER_FRAME):
            stepper.step(None)
        if stepper.phase not in (Phase.PULLING, Phase.RISING):
            return stepper.finish()
        calm = calm + 1 if stepper.phase is Phase.RISING and _is_calm(scene, pile, work) else 0
    world = HeldWorld(scene, stepper.world.frame(), carry.piece, stepper.world.velocity(carry.piece))
    stepper.world.close()
    work.move_to(world)
    return _carry(scene, pile, work, world)


def _is_calm(scene: Scene, pile: Pile, work: HandAtWork) -> bool:
    (before, now), piece = work.rig.watcher.frames[-2:], work.task.piece
    speeds = np.delete(now[:, :3] - before[:, :3], piece, axis=0) * FRAMES_PER_S
    flat = flat_pile(scene, pile, _with_piece_at(now, piece, pile))
    faces = faces_of(flat, piece, without=True) if flat else None
    if faces is None or faces.margin < SAFE * scene.size[1]:
        return False
    return bool((speeds**2).sum() / 2 / GRAVITY < CALM * faces.barriers.min())


def _with_piece_at(frame: Frame, piece: int, pile: Pile) -> Frame:
    """The piece back where it was, which tells statics what tower it is out of."""
    frame = frame.copy()
    frame[piece] = pile.poses[piece].at + pile.poses[piece].turn
    return frame


def _carry(scene: Scene, pile: Pile, work: HandAtWork, world: HeldWorld) -> Outcome | None:
    """Over a still tower to the spot. None if the piece meets a neighbour, or leaves the tower short of margin."""
    piece, thickness = work.task.piece, scene.size[2]
    while work.gestures.phase is Phase.RISING:
        work.tick()
    assert work.gestures.spot
    world.floor = work.gestures.follow(work.gestures.spot).at[2]
    poses = [world.pose(other) for other in range(len(pile.poses)) if other != piece]
    neighbours = [pose for pose in poses if pose.at[2] > world.floor - thickness / 2]
    neighbours = [
        pose for pose in neighbours if math.dist(pose.at[:2], work.gestures.spot.pose.at[:2]) < 1.1 * scene.size[0]
    ]
    while work.released_tick is None:
        work.tick()
        held = world.pose(piece)
        for pose in neighbours if work.rig.ticks % TICKS_PER_FRAME == 0 else ():
            # Lower down, a brush is no more than a nudge from the soft hand.
            above = held.at[2] - pose.at[2]
            if above < thickness and footprint_gap(held, pose, scene.size) < (
                0 if above > 0.7 * thickness else -0.3 * MM
            ):
                return None
    frame = world.frame()
    frame[piece, 2] = world.floor
    flat = flat_pile(scene, pile, frame)
    anywhere = isinstance(work.task, Carry) and work.task.anywhere
    if not (flat and flat.bearing and (_holds(flat) if anywhere else _has_room(flat, piece, SAFE))):
        return None
    frames = [*work.rig.watcher.frames, *[flat.bearing.seated] * (FRAMES_PER_S // 4)]
    return outcome_of(frames, flat.loads.tolist(), piece, None, work.gestures.slip(), work.seat(world.pose(piece)))
