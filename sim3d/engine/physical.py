"""What a game asks of physics, and what physics answers. A game judges outcomes; it never steps a world."""

import enum
import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from sim3d.engine.film import Film, Frame
from sim3d.engine.geometry import MM, Pose, Vector, skew
from sim3d.engine.pile import Pile
from sim3d.engine.scene import Scene

TICKS_PER_S = 120  # the hand takes one target a tick, whatever the frame rate
MAX_PULL_MM_S = 300
STICK = (100 * MM, 4 * MM, 4 * MM)  # with its tip at -x
MIN_PINCH_N, MAX_PINCH_N = 0.02, 2.0
MAX_SKEW = math.radians(30)  # the hand squares a piece that is this near to the spot's direction


@dataclass(frozen=True)
class Spot:
    """Where a piece may be set down: its resting pose there, and the pieces it would rest on."""

    name: str
    pose: Pose
    on: tuple[int, ...]


def spot_under(spots: tuple[Spot, ...], point: Vector, yaw: float, size: Vector) -> Spot | None:
    """The spot that a piece at this point, turned this way, is near enough to be set down on."""

    def offsets(spot: Spot) -> tuple[float, float]:
        x, y, _ = spot.pose.to_local(point)
        return abs(y), abs(x)

    nearest = min(spots, key=offsets)
    across, along = offsets(nearest)
    near = across <= size[1] and along <= size[0] * 0.6
    return nearest if near and abs(skew(yaw, nearest.pose.yaw)) <= MAX_SKEW else None


@dataclass(frozen=True)
class Aim:
    """Where a guided hand wants its piece during one tick, as seen from above.

    `turn_deg` counts from the direction of the spots. `release` lets go of a piece that is still in the pile,
    once it has caught up with the aim, and sets down one that hovers over a spot.
    """

    x_mm: float
    y_mm: float
    turn_deg: float = 0.0
    release: bool = False


@dataclass(frozen=True)
class Probe:
    """Push a piece a little towards `heading`, feel it, and put it back."""

    piece: int
    heading: float
    firm: bool


@dataclass(frozen=True)
class Pinch:
    """The piece is to be moved with chopsticks. One that is in a tower is poked out first, and gripped at its end."""

    newtons: float  # of each stick
    along: float = 0.0  # from the piece's middle


@dataclass(frozen=True)
class Carry:
    """Draw a piece out towards `heading` at `speed` (m/s), if it is covered, and set it down on a spot."""

    piece: int
    heading: float
    speed: float
    spot: Spot
    pinch: Pinch | None = None
    anywhere: bool = False  # the pile is a loose heap, with no slots


@dataclass(frozen=True)
class Guide:
    """Hold a piece and follow an aim each tick, until it is let go or set down on one of the spots.

    With `anywhere`, the one spot gives only the height. A spot on the table needs no steering: the hand goes there.
    """

    piece: int
    spots: tuple[Spot, ...]
    pinch: Pinch | None = None
    anywhere: bool = False
    steadied: bool = False  # a pull that has begun goes on evenly to its end, and the piece is set down square


@dataclass(frozen=True)
class Whisk:
    """Bring a piece to any pose, in so many seconds. Only the pieces `among` are on this part of the table."""

    piece: int
    goal: Pose
    seconds: float
    among: range


@dataclass(frozen=True)
class Topple:
    """Push a standing piece over with a fingertip."""

    piece: int
    heading: float
    among: range


@dataclass(frozen=True)
class Toss:
    """Throw a card from the origin at `speed` (m/s). Its outcome has the card as its one piece."""

    speed: float
    heading: float
    trembles: bool


Task = Probe | Carry | Guide
Quick = Whisk | Topple  # tasks of a race, which nobody steers


class Phase(enum.Enum):
    PULLING = enum.auto()
    RISING = enum.auto()
    HOVERING = enum.auto()
    PLACING = enum.auto()
    RELEASED = enum.auto()


@dataclass(frozen=True)
class Outcome:
    """How an attempt ended."""

    poses: tuple[Pose, ...]
    film: Film
    loads: tuple[float, ...]  # as in a pile
    piece: int | None = None  # the one in the hand
    fell_s: float | None = None  # when the pile fell, from the start of the film
    slip_mm: float = 0.0  # how far the piece slid against the layers above and below
    spot: str | None = None  # where it now rests, if it was set down properly
    sticks: Film | None = None  # of the two chopsticks, frame for frame
    dropped: bool = False  # the piece slipped from them


@dataclass(frozen=True, eq=False)
class Glimpse:
    """An attempt at one moment, for drawing."""

    frame: Frame
    seconds: float
    piece: int
    phase: Phase
    strain: float  # the hand's force, in piece weights
    spots: tuple[Spot, ...]
    over: str | None  # the spot on which a release would set the piece down
    fallen: bool
    tap: bool
    sticks: Frame | None = None


class Stepper(Protocol):
    """A task being carried out, one tick at a time."""

    @property
    def phase(self) -> Phase: ...

    @property
    def seconds(self) -> float:
        """The time of the latest frame."""

    @property
    def busy(self) -> bool:
        """With something that needs no aim."""

    @property
    def still(self) -> bool:
        """Nothing has moved lately, so a live hand may wait without stepping."""

    @property
    def outcome(self) -> Outcome | None:
        """None until the attempt is over."""

    def step(self, aim: Aim | None) -> None:
        """Advance one tick. Only a `Guide` heeds the aim, and with none it lets go."""

    def glimpse(self) -> Glimpse: ...


class Physics(Protocol):
    """One level of physics. It keeps no state: each call rebuilds its world from the pile."""

    @property
    def name(self) -> str: ...

    def settle(self, scene: Scene, pile: Pile) -> Outcome:
        """Leave a newly built pile alone until it is at rest."""

    def idle(self, scene: Scene, pile: Pile, seconds: float, progress: Callable[[float], None] | None) -> Outcome:
        """Leave a pile alone. `progress` is told the simulated seconds so far."""

    def begin(self, scene: Scene, pile: Pile, task: Task | Quick, tremor: random.Random) -> Stepper | Outcome:
        """A task to step through, or its outcome if that is known at once."""

    def toss(self, scene: Scene, toss: Toss, tremor: random.Random) -> Outcome:
        """A card's flight has no short cut, so it is the same at every level."""


class Levels(Physics, Protocol):
    def other(self, name: str) -> "Levels":
        """The level of that name."""
