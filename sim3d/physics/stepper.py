"""One attempt from first touch to rest: the same code for a bot's plan, a live drag and a recorded path."""

import dataclasses

from sim3d.engine.geometry import Pose
from sim3d.engine.physical import TICKS_PER_S, Aim, Glimpse, Outcome, Phase, Probe, Task
from sim3d.engine.pile import Pile
from sim3d.physics.bodies import Bodies
from sim3d.physics.gestures import Gestures
from sim3d.physics.hand import Hand, Tremor
from sim3d.physics.rig import TICKS_PER_FRAME, Rig, outcome_of
from sim3d.physics.watcher import REST, REST_S
from sim3d.physics.world import World

BLAME_S = 5.0  # the longest that the mover answers for a pile that will not come to rest
FALL_S = 3.0  # the longest that a fall is followed
_CHECK_TICKS = 3 * TICKS_PER_FRAME  # looking for rest at every frame would cost a tenth of the stepping


class HandAtWork:
    """The hand doing a task in some world, until it lets go."""

    def __init__(self, world: Bodies, pile: Pile, task: Task, tremor: Tremor) -> None:
        self.rig, self.task = Rig(world), task
        self.hand = self.rig.hand = Hand(world, task.piece, tremor)
        self.gestures = Gestures(pile, self.hand, task)
        self.released_tick: int | None = None
        self.rig.watcher.excuse(task.piece)
        self._ticks = self.gestures.perform()
        next(self._ticks)

    def move_to(self, world: Bodies) -> None:
        self.rig.world = self.hand.world = world

    def tick(self, aim: Aim | None = None) -> None:
        rig = self.rig
        rig.tick()
        if rig.hand:
            try:
                self._ticks.send(aim)
            except StopIteration:
                self._let_go()
        if rig.hand and rig.watcher.fell_s is not None:
            self._let_go()

    def _let_go(self) -> None:
        rig, spot = self.rig, self.gestures.spot
        height = self.hand.pose.at[2]
        # A piece that catches on its neighbour and then slips into its place has not fallen.
        rig.watcher.expect(self.task.piece, min(height, spot.pose.at[2]) if spot else height)
        rig.hand, self.released_tick, self.gestures.phase = None, rig.ticks, Phase.RELEASED

    def seat(self, pose: Pose) -> str | None:
        """The spot in which the piece lies flat at this pose, if it does."""
        spot = self.gestures.spot
        if spot is None or self.rig.watcher.fell_s is not None:
            return None
        _, width, thickness = self.rig.world.size
        _, across, up = self.gestures.follow(spot).to_local(pose.at)
        return spot.name if abs(across) < width / 2 and abs(up) < thickness / 6 else None


class FullStepper:
    """Every piece is free, always."""

    def __init__(self, world: World, pile: Pile, task: Task, tremor: Tremor) -> None:
        self.outcome: Outcome | None = None
        self.world, self.work = world, HandAtWork(world, pile, task, tremor)
        self._watcher = self.work.rig.watcher

    @property
    def phase(self) -> Phase:
        return self.work.gestures.phase

    @property
    def seconds(self) -> float:
        return self._watcher.seconds

    @property
    def still(self) -> bool:
        return self.phase in (Phase.PULLING, Phase.HOVERING) and self._watcher.moved(2 * REST_S) < 1.5 * REST

    def step(self, aim: Aim | None) -> None:
        work, watcher = self.work, self._watcher
        work.tick(aim)
        if work.released_tick is not None and work.rig.ticks % _CHECK_TICKS == 0 and self._is_over(work.released_tick):
            slip, spot = work.gestures.slip(), work.seat(work.hand.pose)
            self.outcome = outcome_of(watcher.frames, self.world.loads(), work.task.piece, watcher.fell_s, slip, spot)
            self.world.close()

    def finish(self) -> Outcome:
        while self.outcome is None:
            self.step(None)
        return self.outcome

    def glimpse(self) -> Glimpse:
        work, gestures = self.work, self.work.gestures
        return Glimpse(
            frame=self._watcher.frames[-1],
            seconds=self.seconds,
            piece=work.task.piece,
            phase=self.phase,
            strain=work.hand.strain if work.rig.hand else 0.0,
            spots=tuple(dataclasses.replace(spot, pose=gestures.follow(spot)) for spot in gestures.spots),
            over=gestures.spot.name if gestures.spot else None,
            fallen=self._watcher.fell_s is not None,
            tap=isinstance(work.task, Probe),
        )

    def _is_over(self, released_tick: int) -> bool:
        watcher, task = self._watcher, self.work.task
        waited_s = (self.work.rig.ticks - released_tick) / TICKS_PER_S
        if watcher.fell_s is not None:
            fallen_s = watcher.seconds - watcher.fell_s
            return fallen_s >= FALL_S or (fallen_s >= REST_S and watcher.moved() < REST)
        if isinstance(task, Probe):  # it changes no support, so its own time counts towards the half second
            return waited_s >= BLAME_S or (waited_s >= REST_S / 2 and watcher.moved(but=task.piece) < REST)
        return waited_s >= BLAME_S or (waited_s >= REST_S and watcher.moved() < REST)
