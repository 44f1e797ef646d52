"""The tasks in which the hand takes hold of one piece. A family says what it then does with it."""

from abc import abstractmethod
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import ClassVar

from sim3d.physics.bodies import Bodies
from sim3d.physics.chopsticks import Chopsticks
from sim3d.physics.gestures import Clearance, Gestures, Ticks
from sim3d.physics.hand import SpringHand
from sim3d.physics.proofs import proven_apart
from sim3d.physics.solver import Solver, path_of, solver_for, tuned
from sim3d.physics.statics.balance import needs_friction
from sim3d.physics.steering import Pinch, Spot
from sim3d.physics.stepper import FullStepper, HandAtWork
from sim3d.physics.stickwork import StickWork
from sim3d.physics.task import Conditions, Stepper, Task
from sim3d.physics.world import World, lone_pieces
from sim3d.piles.film import as_frame
from sim3d.piles.pile import Outcome


@dataclass(frozen=True)
class Handling(Task):
    piece: int
    spots: tuple[Spot, ...] = field(default=(), kw_only=True)  # where it may be set down
    pinch: Pinch | None = field(default=None, kw_only=True)  # with chopsticks

    clearance: ClassVar[Clearance] = Clearance()
    fingers: ClassVar[type[Gestures]] = Gestures
    skews: ClassVar[bool] = False  # it may set the piece down at any angle

    @abstractmethod
    def perform(self, gestures: Gestures, given: Conditions) -> Ticks:
        """All that the hand does before it lets go."""

    def solver(self, given: Conditions) -> Solver:
        """For the pile as it is, or as it will be with the piece on its spot, whichever needs more."""
        now = as_frame(given.pile.poses)
        then = now.copy()
        then[self.piece] = as_frame([self.spots[0].pose])[0] if self.spots else now[self.piece]
        rubs = needs_friction(given.scene, given.pile)
        solvers = [solver_for(path_of(given.scene, given.pile, frame), self.skews, rubs) for frame in (now, then)]
        return max(solvers, key=lambda solver: solver.stiffness)

    def work(self, world: Bodies, given: Conditions) -> HandAtWork:
        gestures: Gestures
        if self.pinch and isinstance(world, World):
            sticks = Chopsticks(world, self.piece, given.tremor, self.pinch.newtons)
            gestures = StickWork(given.pile, sticks, self.spots, self.clearance, self.pinch)
        else:
            gestures = self.fingers(given.pile, SpringHand(world, self.piece, given.tremor), self.spots, self.clearance)
        return HandAtWork(gestures, self.perform(gestures, given))

    def simulate(self, given: Conditions, proven: Collection[int] = ()) -> FullStepper:
        """A heap that is `proven` to stand is left out of the world until the hand comes near it."""
        lone = lone_pieces(given.scene, given.pile, self.piece) - set(proven)
        dormant = [*([piece] for piece in lone), proven]
        world = World(given.scene, given.pile, tuned(self.solver(given), given.tuning), dormant)
        return FullStepper(world, self.work(world, given), given.brief)

    def prove(self, given: Conditions) -> Stepper | Outcome | None:
        """With no proof of its own, all that can be spared is a heap that stands well away."""
        return self.simulate(given, proven_apart(given.scene, given.pile, self.piece))
