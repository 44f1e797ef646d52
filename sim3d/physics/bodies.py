"""What the hand and the watcher need of a world, whichever kind it is."""

from typing import Protocol

from sim3d.piles.block import Block
from sim3d.piles.film import Frame
from sim3d.piles.geometry import Pose, Vector


class Bodies(Protocol):
    blocks: tuple[Block, ...]  # by piece
    size: Vector  # of the scene's usual piece
    step_s: float

    def pose(self, piece: int) -> Pose: ...

    def velocity(self, piece: int) -> tuple[Vector, Vector]: ...

    def push(self, piece: int, at: Vector, force: Vector, torque: Vector) -> None: ...

    def step(self, steps: int = 1) -> None: ...

    def frame(self) -> Frame: ...

    def rouse(self) -> None: ...

    def expect_sliding(self, sliding: bool) -> None: ...

    def expect_feeling(self, feeling: bool) -> None: ...
