"""What the hand does at a tower: tap, pull and drag.

At `fast`, the tower is held still during a pull only if it has room to spare, and the piece bears next to nothing or
a wary hand is sure to give it up at once. Otherwise all is free until the piece is out, or back, and the tower is calm.
"""

from dataclasses import dataclass, replace

import numpy as np

from sim3d.families.stacking.forecast import burden_of, pull_is_harmless, surely_drags, tap_slip
from sim3d.families.stacking.tasks import Carry
from sim3d.families.tower.stack import Stack
from sim3d.physics.freehand import FreeHand
from sim3d.physics.gestures import DRAGS, Clearance, Gestures, Ticks
from sim3d.physics.handling import Handling
from sim3d.physics.held import HeldWorld
from sim3d.physics.proofs import SAFE, SAFE_WHEN_SHOVED, flat_of, has_room
from sim3d.physics.rig import TICKS_PER_FRAME, outcome_of
from sim3d.physics.statics.faces import faces_of
from sim3d.physics.statics.flat import FlatPile, flat_pile
from sim3d.physics.steering import Phase
from sim3d.physics.stepper import FullStepper, HandAtWork
from sim3d.physics.task import Conditions
from sim3d.piles.film import FRAMES_PER_S, Film, Frame, as_frame
from sim3d.piles.footprints import is_uncovered
from sim3d.piles.geometry import GRAVITY, MM, towards
from sim3d.piles.pile import Outcome, Pile
from sim3d.piles.scene import Scene

CALM = 0.2  # a tower's energy of motion, against the least that would rock any face over
CALM_HAND = 0.1 * 0.25  # m/s times millimetres of tremor: with more, the hand's own error can rock the tower
_CALM_FRAMES = 3  # in a row, since a sway is still at each end of its swing


def _there_and_back(given: Conditions, piece: int, heading: float, slip: float, count: int) -> Outcome:
    pile = given.pile
    frames = np.repeat(as_frame(pile.poses)[None], 1 if given.brief else FRAMES_PER_S // 2 + 1, axis=0)
    shares = 1 - np.abs(np.linspace(-1, 1, count))[: len(frames)]
    frames[: len(shares), piece, :3] += np.outer(shares * slip, towards(heading))
    return Outcome(pile.poses, Film.of(frames), pile.loads, piece, slip_mm=round(slip / MM, 1))


@dataclass(frozen=True)
class Tapping(Handling):
    heading: float
    firm: bool

    def perform(self, gestures: Gestures, given: Conditions) -> Ticks:
        return gestures.tap(self.heading, self.firm)

    def prove(self, given: Conditions) -> Outcome | None:
        """The piece slides as far as friction lets it, and is put back: so the pile is as it was."""
        scene, pile = given.scene, given.pile
        if not has_room(flat_of(scene, pile), self.piece, SAFE_WHEN_SHOVED if self.firm else SAFE):
            return None
        slip = tap_slip(burden_of(scene, pile, self.piece), self.firm)
        return _there_and_back(given, self.piece, self.heading, slip, 17 if self.firm else 9)

    def estimate(self, given: Conditions) -> Outcome:
        pile = given.pile
        slip = tap_slip(burden_of(given.scene, pile, self.piece), self.firm)
        return Outcome(pile.poses, Film.still(pile.poses), pile.loads, self.piece, slip_mm=round(slip / MM, 1))


@dataclass(frozen=True)
class Dragging(Handling):
    """A person's drag cannot be run again, so it has no short cut."""

    stack: Stack | None = None  # if the piece is bound for its top

    def perform(self, gestures: Gestures, given: Conditions) -> Ticks:
        if stack := self.stack:
            gestures.find_spots = lambda poses: stack.usable_spots(
                given.scene, replace(given.pile, poses=poses), self.piece
            )
        return gestures.guide(given.steadied)


class FreeDragging(Dragging):
    fingers, clearance = FreeHand, Clearance(free=8 * MM)


class Pulling(Carry):
    def is_sound(self, flat: FlatPile) -> bool:
        return has_room(flat, self.piece, SAFE)

    def stands_without(self, given: Conditions, after: FlatPile) -> bool | None:
        tower = after if self.spots[0].on else flat_pile(given.scene, given.pile)
        faces = faces_of(tower, self.piece, without=True) if tower else None
        return faces.margin > 0 if faces else None

    def prove_by_fingers(self, given: Conditions) -> Outcome | None:
        scene, pile, piece = given.scene, given.pile, self.piece
        if pile.poses[piece].at[2] < scene.size[2] and is_uncovered(as_frame(pile.poses), scene.size, piece):
            return super().prove_by_fingers(given)
        if not has_room(flat_of(scene, pile), piece, SAFE, without=True):
            return None
        calm_hand = self.speed * scene.hand.tremor_mm <= CALM_HAND
        if calm_hand and pull_is_harmless(scene, pile, burden_of(scene, pile, piece), self.heading):
            return self.slide_out(given)
        steady = calm_hand and self.wary and has_room(flat_of(scene, pile), piece, SAFE_WHEN_SHOVED)
        if steady and surely_drags(scene, pile, piece, self.heading):
            return _there_and_back(given, piece, self.heading, DRAGS, 21)
        stepper, calm = self.simulate(given), 0
        while calm < _CALM_FRAMES:
            for _ in range(TICKS_PER_FRAME):
                stepper.step(None)
            if stepper.phase not in (Phase.PULLING, Phase.RISING):
                return _left_to_rest(given, stepper)
            calm = calm + 1 if stepper.phase is Phase.RISING and _is_calm(scene, pile, stepper.work) else 0
        world = HeldWorld(scene, pile, stepper.world.frame(), piece, stepper.world.velocity(piece))
        stepper.world.close()
        stepper.work.move_to(world)
        return self.land(given, stepper.work, world)


def _left_to_rest(given: Conditions, stepper: FullStepper) -> Outcome:
    """Once a tower whose piece was pushed back is calm, statics says how it comes to rest."""
    scene, pile, work, calm = given.scene, given.pile, stepper.work, 0
    while not stepper.outcome:
        stepper.step(None)
        if work.rig.ticks % TICKS_PER_FRAME == 0 and not (stepper.outcome or work.gestures.spot):
            watcher = work.rig.watcher
            calm = calm + 1 if watcher.fell_s is None and _is_calm(scene, pile, work) else 0
            flat = flat_pile(scene, pile, watcher.frames[-1]) if calm >= _CALM_FRAMES else None
            if flat and flat.bearing and (slip := work.gestures.slip()) < 2 * MM:
                stepper.world.close()
                frames = [*watcher.frames, flat.bearing.seated]
                return outcome_of(frames, flat.loads.tolist(), work.piece, None, slip)
    return stepper.outcome


def _is_calm(scene: Scene, pile: Pile, work: HandAtWork) -> bool:
    (before, now), piece = work.rig.watcher.frames[-2:], work.piece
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
