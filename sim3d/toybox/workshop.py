"""The sandbox's physics, in processes of their own so that the pointer never waits for it."""

import math
from dataclasses import dataclass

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


@dataclass(frozen=True, eq=False)
class Reading:
    """What statics says of a pile."""

    number: int  # of the question
    stands: bool
    loads: tuple[float, ...] = ()
    joint: Joint | None = None  # the face that would go first
    whole: bool = True  # or else the joint is still being looked for


@dataclass(frozen=True, eq=False)
class Moment:
    seconds: float
    frame: Frame


@dataclass(frozen=True)
class Ran:
    recording: bytes
    fault: str = ""


class Worker:
    """It is sent questions, and polled for answers. A process that has died is started again for the next."""

    def __init__(self, job: str) -> None:
        self._job = job
        self._start()

    def _start(self) -> None:
        self._child = Child(f"{__name__}:{self._job}", heard=True)
        self._link = Link(self._child)

    def ask(self, question: object) -> None:
        self._link.send(question)

    def poll(self) -> Reading | Moment | Ran | None:
        try:
            answer: Reading | Moment | Ran | None = self._link.receive(0)
        except Gone as gone:
            self._start()
            return Ran(b"", f"The process that simulates {gone}.")
        return answer

    def stop(self) -> None:
        self.close()
        self._start()

    def close(self) -> None:
        self._child.close()


def quick_reading(number: int, scene: Scene, pile: Pile) -> Reading | None:
    """Of a pile that lies square, and stands. For a tower it is whole."""
    if not ((flat := flat_pile(scene, pile)) and flat.bearing):
        return None
    joint = weakest(scene, pile, as_frame(pile.poses), quick=True)
    return Reading(number, True, tuple(flat.loads.round(2).tolist()), joint, joint is not None)


def whole_reading(number: int, scene: Scene, pile: Pile) -> Reading:
    found = balance(scene, pile)
    return Reading(number, found.stands, found.carries or (), joint_of(scene, pile, found))


def weigh(pipe: Pipe) -> None:
    """Only the latest question is answered, and its slow part only if no other has come meanwhile."""
    link, waiting = Link(pipe), None
    while True:
        asked = waiting or link.receive(math.inf)
        while waiting := link.receive(0):
            asked = waiting
        if quick := quick_reading(*asked):
            link.send(quick)
        if not (quick and quick.whole) and not (quick and (waiting := link.receive(0))):
            link.send(whole_reading(*asked))


def let_run(pipe: Pipe) -> None:
    """It is sent a scene's text, and does with it just what `sushi simulate` would."""
    link = Link(pipe)
    while (text := link.receive(math.inf)) is not None:
        try:
            scene = parse_scene(text)
            idle = leave_alone(scene, scene.seconds, find_level(None), 0, lambda *now: link.send(Moment(*now)))
            link.send(Ran(idle.recording.packed(), " ".join(idle.warnings)))
        except BadInput as error:
            link.send(Ran(b"", str(error)))
