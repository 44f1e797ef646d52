"""One attempt from first touch to rest: the same code for a bot's plan, a live drag and a recorded path."""

import dataclasses
import random

from sim3d.engine.geometry import MM
from sim3d.engine.physical import TICKS_PER_S, Aim, Glimpse, Outcome, Phase, Probe, Task
from sim3d.engine.pile import Pile
from sim3d.engine.scene import Scene
from sim3d.physics.gestures import Gestures
from sim3d.physics.hand import Hand, Tremor
from sim3d.physics.rig import TICKS_PER_FRAME, Rig
from sim3d.physics.solver import Solver
from sim3d.physics.watcher import REST, REST_S

BLAME_S = 5.0  # the longest that the mover answers for a pile that will not come to rest
FALL_S = 3.0  # the longest that a fall is followed
_CHECK_TICKS = 3 * TICKS_PER_FRAME  # looking for rest at every frame would cost a tenth of the stepping


class FullStepper:
    """Every piece is free, always."""

    def __init__(self, scene: Scene, pile: Pile, task: Task, tremor: random.Random, solver: Solver) -> None:
        self.outcome: Outcome | None = None
        self.rig = rig = Rig(scene, pile, solver)
        self._task = task
        self._hand = rig.hand = Hand(rig.world, task.piece, Tremor(scene.hand.tremor_mm * MM, tremor))
        rig.watcher.excuse(task.piece)
        self._gestures = Gestures(rig.world, pile, self._hand, task)
        self._ticks = self._gestures.perform()
        self._released_tick = 0
        next(self._ticks)

    @property
    def phase(self) -> Phase:
        return self._gestures.phase

    @property
    def seconds(self) -> float:
        return self.rig.watcher.seconds

    @property
    def still(self) -> bool:
        return self.phase in (Phase.PULLING, Phase.HOVERING) and self.rig.watcher.moved(2 * REST_S) < 1.5 * REST

    def step(self, aim: Aim | None) -> None:
        rig = self.rig
        rig.tick()
        if rig.hand:
            try:
                self._ticks.send(aim)
            except StopIteration:
                self._let_go()
        if rig.hand and rig.watcher.fell_s is not None:
            self._let_go()
        if not rig.hand and rig.ticks % _CHECK_TICKS == 0 and self._is_over():
            self.outcome = rig.finish(self._task.piece, self._gestures.slip() / MM, self._seat())

    def glimpse(self) -> Glimpse:
        gestures, watcher = self._gestures, self.rig.watcher
        return Glimpse(
            frame=watcher.frames[-1],
            seconds=self.seconds,
            piece=self._task.piece,
            phase=self.phase,
            strain=self._hand.strain if self.rig.hand else 0.0,
            spots=tuple(dataclasses.replace(spot, pose=gestures.follow(spot)) for spot in gestures.spots),
            over=gestures.spot.name if gestures.spot else None,
            fallen=watcher.fell_s is not None,
        )

    def _let_go(self) -> None:
        rig, spot = self.rig, self._gestures.spot
        height = self._hand.pose.at[2]
        # A piece that catches on its neighbour and then slips into its place has not fallen.
        rig.watcher.expect(self._task.piece, min(height, spot.pose.at[2]) if spot else height)
        rig.hand, self._released_tick, self._gestures.phase = None, rig.ticks, Phase.RELEASED

    def _is_over(self) -> bool:
        watcher = self.rig.watcher
        waited_s = (self.rig.ticks - self._released_tick) / TICKS_PER_S
        if watcher.fell_s is not None:
            fallen_s = watcher.seconds - watcher.fell_s
            return fallen_s >= FALL_S or (fallen_s >= REST_S and watcher.moved() < REST)
        if isinstance(self._task, Probe):  # it changes no support, so its own time counts towards the half second
            return waited_s >= BLAME_S or (waited_s >= REST_S / 2 and watcher.moved(but=self._task.piece) < REST)
        return waited_s >= BLAME_S or (waited_s >= REST_S and watcher.moved() < REST)

    def _seat(self) -> str | None:
        """The spot in which the piece lies flat, if it does."""
        spot = self._gestures.spot
        if spot is None or self.rig.watcher.fell_s is not None:
            return None
        _, width, thickness = self.rig.world.size
        _, across, up = self._gestures.follow(spot).to_local(self._hand.pose.at)
        return spot.name if abs(across) < width / 2 and abs(up) < thickness / 6 else None
