"""The sandbox's physics, in processes of their own so that the pointer never waits for it."""

import math
import time
from dataclasses import dataclass, replace

from sim3d.host.link import Link
from sim3d.physics.levels import find_level
from sim3d.physics.statics.balance import balance
from sim3d.physics.statics.flat import flat_pile
from sim3d.piles.film import Frame, as_frame
from sim3d.piles.pile import Pile
from sim3d.piles.scene import Scene
from sim3d.piles.scene_file import parse_scene
from sim3d.replay.idle import leave_alone
from sim3d.replay.joints import Joint, joint_of, weakest
from sim3d.system.child import Child, Gone, Pipe
from sim3d.system.errors import BadInput
from sim3d.toybox.build import Build

_WORTH_A_RESTART_S = 1.0  # a worker that has been on a stale question for this long is unlikely to be nearly done


@dataclass(frozen=True, eq=False)
class Reading:
    """What statics says of a pile."""

    stands: bool | None  # None if only the slow way can tell
    loads: tuple[float, ...] = ()
    joint: Joint | None = None  # the face that would go first
    whole: bool = True  # or else the slow way has more to say


@dataclass(frozen=True, eq=False)
class Moment:
    seconds: float
    frame: Frame


@dataclass(frozen=True)
class Ran:
    recording: bytes
    fault: str = ""


def quick_reading(scene: Scene, pile: Pile) -> Reading:
    """For a tower that stands it is whole."""
    if not ((flat := flat_pile(scene, pile)) and flat.bearing):
        return Reading(False if flat else None, whole=False)
    joint = weakest(scene, pile, as_frame(pile.poses), quick=True)
    return Reading(True, tuple(flat.loads.round(2).tolist()), joint, joint is not None)


def whole_reading(scene: Scene, pile: Pile) -> Reading:
    found = balance(scene, pile)
    return Reading(found.stands, found.carries or (), joint_of(scene, pile, found))


def _run(text: str, link: Link) -> Ran:
    """Just what `sushi simulate` would do with the file."""
    try:
        scene = parse_scene(text)
        idle = leave_alone(scene, scene.seconds, find_level(None), 0, lambda *now: link.send(Moment(*now)))
    except BadInput as error:
        return Ran(b"", str(error))
    return Ran(idle.recording.packed(), " ".join(idle.warnings))


def serve(pipe: Pipe) -> None:
    link = Link(pipe)
    while True:
        if isinstance(asked := link.receive(math.inf), str):
            link.send(_run(asked, link))
        else:
            link.send((whole_reading if asked[0] else quick_reading)(*asked[1:]))


class _Worker:
    """It has one question at a time."""

    def __init__(self) -> None:
        self._child = Child(f"{__name__}:serve", heard=True)
        self._link, self.asked_at = Link(self._child), 0.0
        self.about: Build | None = None

    def ask(self, about: Build, question: object) -> None:
        self.about, self.asked_at = about, time.monotonic()
        self._link.send(question)

    def poll(self) -> Reading | Moment | Ran | None:
        answer: Reading | Moment | Ran | None = self._link.receive(0) if self.about else None
        self.about = None if isinstance(answer, Reading | Ran) else self.about
        return answer

    def close(self) -> None:
        self._child.close()


class Workshop:
    """One worker keeps up with the pointer. The other has the linear programme, and the runs."""

    def __init__(self) -> None:
        self._quick, self._slow = _Worker(), _Worker()
        self._running: tuple[Build, str] | None = None
        self.read: tuple[Build, Reading] | None = None  # the latest, which may be of a build that has since changed

    def has_read(self, build: Build) -> bool:
        return not build.scene.piece or bool(self.read and self.read[0] is build and self.read[1].whole)

    def weigh(self, build: Build) -> None:
        """Call it every frame with what is shown."""
        try:
            for worker in (self._quick, self._slow):
                about, answer = worker.about, worker.poll()
                # A slow answer may be older than the quick one that is shown.
                if about and isinstance(answer, Reading) and (worker is self._quick or about is build):
                    self.read = about, answer
            if not self.has_read(build):
                slowly = bool(self.read and self.read[0] is build)
                stale = self._slow.about and self._slow.about is not build
                if slowly and stale and time.monotonic() - self._slow.asked_at > _WORTH_A_RESTART_S:
                    self._restart()
                if not (worker := self._slow if slowly else self._quick).about:
                    worker.ask(build, (slowly, replace(build.scene, piece=()), build.pile))
        except Gone:
            self.close()
            self._quick, self._slow, self.read = _Worker(), _Worker(), (build, Reading(None))

    def run(self, build: Build, text: str) -> None:
        if self._slow.about and time.monotonic() - self._slow.asked_at > _WORTH_A_RESTART_S:
            self._restart()
        self._running = build, text

    def news(self) -> Moment | Ran | None:
        """Of the run, which begins once the worker is free."""
        try:
            answer = self._slow.poll()
            if isinstance(answer, Ran):
                self._running = None
            elif self._running and not self._slow.about:
                self._slow.ask(*self._running)
        except Gone as gone:
            self._restart()
            return Ran(b"", f"The process that simulates {gone}.")
        return None if isinstance(answer, Reading) else answer

    def stop(self) -> None:
        if self._running:
            self._restart()

    def _restart(self) -> None:
        self._slow.close()
        self._slow, self._running = _Worker(), None

    def close(self) -> None:
        self._quick.close()
        self._slow.close()
