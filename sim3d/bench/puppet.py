"""A scripted person at the window's own pointer path: pixels go in, and the same code as in play turns them into aims.

Nothing is drawn, and the clock is simulated, so what comes of a gesture does not depend on the machine.
"""

import math
import random
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sim3d.core.game import NOBODY
from sim3d.core.match import Attempt, Match
from sim3d.core.owner import game_of, last_step
from sim3d.host.messages import Made, Play, Seated, Seen, Update
from sim3d.physics.rig import TICKS_PER_FRAME
from sim3d.physics.steering import Aim, Phase
from sim3d.piles.film import FRAMES_PER_S, as_frame
from sim3d.piles.pile import sizes_of
from sim3d.ui.gfx.orbit import Orbit, Pixel, Viewpoint
from sim3d.ui.gfx.pointer import Moved, Pressed, Released
from sim3d.ui.presenters.pile.camera import PileCamera
from sim3d.ui.presenters.pile.fingers import Fingers
from sim3d.ui.presenters.pile.showing import Showing
from sim3d.ui.session import Session

_WANDER_HZ = (0.7, 3.0)


class _Lockstep:
    """A host that steps only when it is told that a frame has passed."""

    def __init__(self, match: Match) -> None:
        self._match, self._attempt, self._aim = match, None, None
        self._updates = deque[Update]([Seated(game_of(match).setup, "", (), self._seen(None))])

    _attempt: Attempt | None
    _aim: Aim | None

    def _seen(self, made: Made | None) -> Seen:
        game = game_of(self._match)
        views: Any = {seat: game.seen_by(seat) for seat in (*game.everyone, NOBODY)}
        return Seen(views, None, made, game.waiting, 0, game.pile, None, False, None)

    def send(self, message: object) -> None:
        if isinstance(message, Play):
            self._aim, self._seat = message.aim, message.seat
            self._attempt = Attempt(self._match, message.seat, self._match.parse(message.seat, str(message.move)))
        elif isinstance(message, Aim) and not (self._aim and self._aim.release):
            self._aim = message

    def frame(self) -> None:
        for _ in range(TICKS_PER_FRAME):
            if (attempt := self._attempt) and attempt.stepper and not attempt.done:
                attempt.step(self._aim)
                if self._aim and attempt.stepper.phase is not Phase.PULLING:
                    self._aim = replace(self._aim, release=False)
        if self._attempt and self._attempt.done:
            self._updates.append(self._seen(Made(self._seat, last_step(self._match).outcome, None)))
            self._attempt = None
        elif self._attempt and self._attempt.stepper:
            self._updates.append(self._attempt.stepper.snapshot())

    def receive(self, patience_s: float = 0) -> Update | None:
        return self._updates.popleft() if self._updates else None

    def close(self) -> None:
        pass


class Puppet:
    """Its pointer wanders about where it is sent, by `wander_px` in each direction (a standard deviation)."""

    def __init__(
        self, match: Match, fingers: type[Fingers], rng: random.Random, wander_px: float = 3, line: Any = None
    ) -> None:
        """With a `line` to a real host, the match is only a copy of how that one begins."""
        self.match, self._host, self.orbit, game = match, line or _Lockstep(match), Orbit(), game_of(match)
        session = Session(self._host)
        while not (session.peek() or session.failure):
            self._host.frame()
        self.showing = Showing(session)
        sizes, frame = sizes_of(game.setup.scene, game.pile), as_frame(game.pile.poses)
        stage: Any = SimpleNamespace(
            frame=frame, sizes=sizes, size=game.setup.scene.size, height=frame[:, 2].max(), radius=sizes.max() / 2
        )
        pointer: Any = SimpleNamespace(at=(0.0, 0.0))
        self.stage, self._pointer = stage, pointer
        self.said: list[str] = []
        self.fingers = fingers(self.showing, self.stage, self.orbit, self._pointer, self.said.append)
        self._camera = PileCamera(self.orbit, self.stage)
        self._camera.frame(self.showing.layout.radius_mm, self.showing.layout.pitch_deg)
        self.orbit.jump(self.orbit.goal)
        self._waves = np.array([[rng.uniform(*_WANDER_HZ), rng.uniform(0, 1)] for _ in range(4)]).reshape(2, 2, 2)
        self.wander_px, self.sent, self.frames = wander_px, np.zeros(2), 0

    @property
    def fallen(self) -> bool:
        return self.match.result is not None or bool(self.showing.snapshot and self.showing.snapshot.fallen)

    @property
    def at(self) -> Pixel:
        x, y = self._pointer.at
        return x, y

    def look(self, **changes: float) -> Viewpoint:
        self.orbit.jump(replace(self.orbit.goal, **changes))
        return self.orbit.now

    def look_down(self) -> None:
        """As the window's camera does, once a piece has been carried to the top."""
        if snapshot := self.showing.snapshot:
            self._camera.follow(snapshot, self.showing.pile.poses[snapshot.piece].at[2])
            self.orbit.jump(self.orbit.goal)

    def frame(self) -> None:
        self.frames += 1
        phases = math.tau * (self._waves[..., 0] * self.frames / FRAMES_PER_S + self._waves[..., 1])
        self._pointer.at = tuple((self.sent + self.wander_px * np.sin(phases).sum(axis=1)).round().tolist())
        self.fingers.handle(Moved(self.at))
        self.fingers.update()
        self._host.frame()
        self.showing.advance(1 / FRAMES_PER_S)
        snapshot = self.showing.snapshot
        self.stage.frame = snapshot.frame if snapshot else as_frame(self.showing.pile.poses)

    def jump(self, to: ArrayLike) -> None:
        self.sent = np.array(to, float)
        self._pointer.at = tuple(self.sent.round().tolist())

    def glide(self, to: ArrayLike, seconds: float, until: Callable[[], object] = bool) -> None:
        """Gathering speed and losing it, as a hand does."""
        start, frames = self.sent, max(round(seconds * FRAMES_PER_S), 1)
        for frame in range(1, frames + 1):
            if self.fallen or until():
                return
            self.sent = start + (np.array(to) - start) * (1 - math.cos(math.pi * frame / frames)) / 2
            self.frame()

    def wait(self, seconds: float, until: Callable[[], object] = bool) -> None:
        self.glide(self.sent, seconds, until)

    def press(self) -> None:
        self.fingers.handle(Pressed(self.at, "left"))

    def release(self) -> None:
        self.fingers.handle(Released(self.at, "left"))

    def click(self) -> None:
        self.press()
        self.release()

    def finish(self) -> None:
        """Until the move is over, if it has been let go of."""
        for _ in range(12 * FRAMES_PER_S):
            if self.showing.waiting:
                self.frame()
