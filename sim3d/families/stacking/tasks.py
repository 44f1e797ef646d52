"""Moving a piece by plan or by steering, and the short cuts that towers and heaps have in common.

At `fast`, a carry runs with the pile held still. If the landing leaves any doubt, the whole move is run again in
full. So every fall is the one that `full` gives from the same poses.
"""

import math
from abc import abstractmethod
from dataclasses import dataclass

from sim3d.families.stacking.forecast import Fate, burden_of, fate_of_pull
from sim3d.physics.gestures import Gestures, Ticks
from sim3d.physics.handling import Handling
from sim3d.physics.held import HeldWorld
from sim3d.physics.proofs import holds
from sim3d.physics.rig import TICKS_PER_FRAME, outcome_of
from sim3d.physics.statics.flat import FlatPile, flat_pile
from sim3d.physics.steering import Phase
from sim3d.physics.stepper import HandAtWork
from sim3d.physics.stickwork import POKING_SPEED
from sim3d.physics.task import Conditions, Stepper
from sim3d.piles.film import FRAMES_PER_S, Film, Frame, as_frame
from sim3d.piles.footprints import is_uncovered
from sim3d.piles.geometry import MM, add, footprint_gap, skew, towards, turned
from sim3d.piles.pile import Outcome, blocks_of, sizes_of


@dataclass(frozen=True)
class Carry(Handling):
    """Draw a piece out towards `heading` at `speed` (m/s), if it is covered, and set it down on its first spot."""

    heading: float
    speed: float
    wary: bool = False

    def perform(self, gestures: Gestures, given: Conditions) -> Ticks:
        return gestures.carry(self.heading, self.speed, self.wary)

    @abstractmethod
    def is_sound(self, flat: FlatPile) -> bool:
        """Whether the pile, with the piece set down, has margin enough to count as proof."""

    @abstractmethod
    def stands_without(self, given: Conditions, after: FlatPile) -> bool | None:
        """While the piece is in the hand, by statics. None if statics cannot say."""

    def prove(self, given: Conditions) -> Stepper | Outcome | None:
        if self.pinch:  # nothing but contact says whether chopsticks hold
            return super().prove(given)
        return self.prove_by_fingers(given)

    def prove_by_fingers(self, given: Conditions) -> Outcome | None:
        """A piece that is lifted clear, off a pile that holds without it."""
        scene, pile = given.scene, given.pile
        lifted = is_uncovered(as_frame(pile.poses), sizes_of(scene, pile), self.piece)
        return self.slide_out(given) if lifted and holds(flat_pile(scene, pile.without(self.piece))) else None

    def slide_out(self, given: Conditions) -> Outcome | None:
        """The whole move, with the rest of the pile held still."""
        world = HeldWorld(given.scene, given.pile, as_frame(given.pile.poses), self.piece)
        world.slide(towards(self.heading), burden_of(given.scene, given.pile, self.piece).friction)
        work = self.work(world, given)
        while work.gestures.phase is Phase.PULLING:
            work.tick()
        world.slide(None)
        return self.land(given, work, world) if work.gestures.phase is Phase.RISING else None

    def land(self, given: Conditions, work: HandAtWork, world: HeldWorld) -> Outcome | None:
        """Over a still pile to the spot. None if the piece meets a neighbour, or leaves the pile short of margin."""
        scene, pile, piece, own = given.scene, given.pile, self.piece, work.hand.block
        while work.gestures.phase is Phase.RISING:
            work.tick()
        assert work.gestures.spot
        world.floor = work.gestures.follow(work.gestures.spot).at[2]
        others = [(world.pose(other), block) for other, block in enumerate(world.blocks) if other != piece]
        neighbours = [
            (pose, block.size, (own.size[2] + block.size[2]) / 2)
            for pose, block in others
            if pose.at[2] + block.size[2] / 2 > world.floor - own.size[2] / 2 + min(own.size[2], block.size[2]) / 2
            and math.dist(pose.at[:2], work.gestures.spot.pose.at[:2]) < (own.diagonal + block.diagonal) / 2
        ]
        while work.released_tick is None:
            work.tick()
            held = world.pose(piece)
            for pose, size, thickness in neighbours if work.rig.ticks % TICKS_PER_FRAME == 0 else ():
                # Lower down, a brush is no more than a nudge from the soft hand.
                above = held.at[2] - pose.at[2]
                if above < thickness and footprint_gap(held, pose, own.size, size) < (
                    0 if above > 0.7 * thickness else -0.3 * MM
                ):
                    return None
        frame = world.frame()
        frame[piece, 2] = world.floor
        flat = flat_pile(scene, pile, frame)
        if not (flat and flat.bearing and self.is_sound(flat)):
            return None
        frames = [*work.rig.watcher.frames, *[flat.bearing.seated] * (FRAMES_PER_S // 4)]
        return outcome_of(frames, flat.loads.tolist(), piece, None, work.gestures.slip(), work.seat(world.pose(piece)))

    def estimate(self, given: Conditions) -> Outcome | None:
        """By the pile's balance before and after, and the model of a pull. Statics has nothing to say of a light
        pinch, or of a pile that does not lie flat."""
        scene, pile, start = given.scene, given.pile, as_frame(given.pile.poses)
        if self.pinch:
            weight = blocks_of(scene, pile)[self.piece].weight
            if self.pinch.newtons < (4 + burden_of(scene, pile, self.piece).friction) * weight:
                return None
        after = flat_pile(scene, pile, self._landed(given, start))
        if not after or (stands := self.stands_without(given, after)) is None:
            return None
        speed = min(self.speed, POKING_SPEED) if self.pinch else self.speed
        doomed = not stands and not self.wary
        fate = Fate.FALLS if doomed else fate_of_pull(scene, pile, self.piece, self.heading, speed, self.wary)
        if fate is Fate.PUSHED_BACK:
            return Outcome(pile.poses, Film.still(pile.poses), pile.loads, self.piece)
        if stands and fate is Fate.COMES_OUT and after.bearing:
            return outcome_of([start, after.bearing.seated], after.loads.tolist(), self.piece, spot=self.spots[0].name)
        return Outcome(pile.poses, Film.still(pile.poses), pile.loads, self.piece, fell_s=0.0)

    def _landed(self, given: Conditions, frame: Frame) -> Frame:
        """The piece on its spot, give or take the hand's tremor."""
        goal, yaw, frame = self.spots[0].pose, given.pile.poses[self.piece].yaw, frame.copy()
        dx, dy, end = (given.rng.gauss(0, given.scene.hand.tremor_mm * MM) for _ in range(3))
        yaw += skew(goal.yaw, yaw) + math.atan2(end, given.scene.size[0] / 2)
        frame[self.piece] = (*add(goal.at, (dx, dy, 0.0)), *turned(yaw=yaw))
        return frame
