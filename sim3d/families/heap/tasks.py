"""What the hand does in a heap: it puts a piece at a place, or is steered to one."""

from sim3d.families.stacking.tasks import Carry
from sim3d.physics.gestures import Clearance, Gestures, Ticks
from sim3d.physics.handling import Handling
from sim3d.physics.proofs import holds
from sim3d.physics.solver import Solver, column_solver
from sim3d.physics.statics.flat import FlatPile, flat_pile
from sim3d.physics.steering import Spot
from sim3d.physics.task import Conditions
from sim3d.piles.film import as_frame
from sim3d.piles.footprints import supports
from sim3d.piles.geometry import MM, Pose


class _InAHeap(Handling):
    clearance = Clearance(free=0.2 * MM, stand_off=0.0, range_lengths=5.0)  # a heap is low, and does not sway

    def solver(self, given: Conditions) -> Solver | None:
        return column_solver(given.scene, as_frame(given.pile.poses)) if self.pinch else None


class Putting(_InAHeap, Carry):
    def is_sound(self, flat: FlatPile) -> bool:
        return holds(flat)

    def stands_without(self, given: Conditions, after: FlatPile) -> bool:
        rest = flat_pile(given.scene, given.pile.without(self.piece))
        return bool(rest and rest.bearing)


class Guiding(_InAHeap):
    def perform(self, gestures: Gestures, given: Conditions) -> Ticks:
        resting = as_frame(given.pile.poses)

        def spot_at(pose: Pose) -> Spot:
            """It rests on nothing if it is in the air, or if something is in the way."""
            return Spot("here", pose, supports(resting, given.scene.size, pose, self.piece))

        return gestures.guide(spot_at=spot_at)
