"""What the hand does in a heap: it puts a piece at a place, or is steered to one."""

import functools
from dataclasses import dataclass, replace

import numpy as np

from sim3d.families.stacking.tasks import Carry
from sim3d.physics import resting
from sim3d.physics.gestures import Clearance, Gestures, Ticks
from sim3d.physics.handling import Handling
from sim3d.physics.proofs import holds
from sim3d.physics.statics.flat import FlatPile, flat_pile
from sim3d.physics.steering import BACK, TABLE, Outlook, Spot
from sim3d.physics.task import Conditions, Task
from sim3d.piles.clusters import clusters_of
from sim3d.piles.film import as_frame, as_poses
from sim3d.piles.footprints import TOUCHING, is_uncovered, landing
from sim3d.piles.geometry import MM, Pose, turned
from sim3d.piles.pile import Outcome, Pile, true_sizes_of
from sim3d.piles.scene import Scene

_SPARE = 1 * MM  # of margin, for a ghost to be green


class _InAHeap(Handling):
    clearance = Clearance(free=0.2 * MM, stand_off=0.0, range_lengths=5.0)  # a heap is low, and does not sway
    skews = True


class Putting(_InAHeap, Carry):
    def is_sound(self, flat: FlatPile) -> bool:
        return holds(flat)

    def stands_without(self, given: Conditions, after: FlatPile) -> bool:
        rest = flat_pile(given.scene, given.pile.without(self.piece))
        return bool(rest and rest.bearing)


@dataclass(frozen=True)
class Guiding(_InAHeap):
    bearers: frozenset[int]  # the pieces on which the rules let it lie

    clearance = replace(_InAHeap.clearance, headroom=14 * MM)  # or it would hide its own ghost

    def perform(self, gestures: Gestures, given: Conditions) -> Ticks:
        scene, pile, piece = given.scene, given.pile, self.piece
        frame, sizes, home = as_frame(pile.poses), true_sizes_of(scene, pile), pile.poses[piece]
        shake = scene.hand.tremor_mm * MM
        lifted = is_uncovered(frame, sizes, piece)

        @functools.lru_cache(maxsize=1)
        def judged(pose: Pose, level: bool) -> Spot:
            along, across, _ = np.abs(home.to_local(pose.at)) / sizes[piece]
            if lifted and max(along, across) < 0.6:
                return Spot(BACK, Pose(home.at, turned(yaw=home.yaw)), ())
            z, on = landing(frame, sizes, pose, piece, TOUCHING + 3 * shake)
            pose = Pose((*pose.at[:2], z), pose.turn)
            if not self.bearers.issuperset(on or [TABLE if z < sizes[piece, 2] / 2 + TOUCHING else None]):
                return Spot("here", pose, on, Outlook.REFUSED)
            after = frame.copy()
            after[piece] = as_frame([pose])[0]
            heap = next(cluster for cluster in clusters_of(after, sizes) if piece in cluster)
            outlook = _outlook(scene, replace(pile, poses=as_poses(after)).only(heap), max(_SPARE, 2.5 * shake))
            return Spot("here", pose, on, Outlook.DOUBTFUL if outlook is Outlook.RESTS and not level else outlook)

        return gestures.guide(spot_at=lambda pose: judged(pose, gestures.hand.pose.flat))


class Testing(Task):
    """Hands off, for the scene's pokes, shakes and tilts."""

    def simulate(self, given: Conditions) -> Outcome:
        return resting.simulate(given.scene, given.pile, given.scene.seconds, given.tuning)


def _outlook(scene: Scene, pile: Pile, spare: float) -> Outlook:
    if not (flat := flat_pile(scene, pile)):
        return Outlook.DOUBTFUL
    return Outlook.FALLS if not flat.bearing else Outlook.RESTS if flat.holds(spare) else Outlook.DOUBTFUL
