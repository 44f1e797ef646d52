"""All that passes between a host and its clients: requests one way, and updates the other."""

import enum
from dataclasses import dataclass

from sim3d.core.events import Event
from sim3d.core.game import Game, Setup
from sim3d.core.match import View
from sim3d.core.moves import Move
from sim3d.physics.steering import Aim, Snapshot
from sim3d.piles.pile import Outcome, Pile

USUAL_PORT = 28474
LOOPBACK = "127.0.0.1"

# How a window asks for a game


@dataclass(frozen=True)
class Invite:
    """Where a host listens for its guests."""

    host: str = LOOPBACK
    port: int = USUAL_PORT
    patience_s: float = 300.0  # for a guest's move, before a bot stands in
    code: str = ""  # by default, a new one


@dataclass(frozen=True)
class Visit:
    address: str
    code: str
    name: str = ""
    watches: bool = False
    again: bool = False  # for a rematch, which the host may not have begun yet


@dataclass(frozen=True)
class Begin:
    setup: Setup
    seed: int | None = None  # by default the host draws one, and keeps it to itself
    first: int | None = None  # the seat that must begin
    invite: Invite | None = None


@dataclass(frozen=True)
class Continue:
    path: str  # only the host opens it


@dataclass(frozen=True)
class TakeOver:
    """As a new game, in which the seat to move is a person's."""

    recording: bytes


# Requests


@dataclass(frozen=True)
class Play:
    seat: int
    move: Move | str  # from another process, always its text
    aim: Aim | None = None  # the first of a live hand; later ones follow by themselves, as they change
    note: str = ""
    origin: str = ""  # of a strategy's answer, which forfeits if it is illegal


@dataclass(frozen=True)
class Concede:
    seat: int


@dataclass(frozen=True)
class AskHint:
    seat: int


@dataclass(frozen=True)
class Undo:
    pass


@dataclass(frozen=True)
class GiveSeat:
    """A guest's empty seat, to a bot."""

    seat: int


# Updates. A move that takes time to simulate is also sent as it goes, a `Snapshot` a frame.


@dataclass(frozen=True)
class Made:
    """A move that was made. Its text and its draws could give secrets away, so only its motion is told."""

    seat: int
    outcome: Outcome | None
    clock_s: float | None  # the seat's own, if it has one


@dataclass(frozen=True)
class Seen:
    """The table at rest, or at an event for which it stops."""

    views: dict[int, View]  # for each of the client's seats, and for `NOBODY`; with no seats, also for `EVERYBODY`
    event: Event | None
    made: Made | None  # with the first sight that follows a move
    to_move: tuple[int, ...]
    steps: int  # made so far
    pile: Pile  # as it is drawn, with no thicknesses
    starred: tuple[int, ...] | None  # on a helped seat's turn
    may_undo: bool
    unsaved: str | None  # why the game is not being recorded


@dataclass(frozen=True)
class Seated:
    """The game begins, goes on, or has gone back."""

    setup: Setup
    path: str  # where it is kept
    past: tuple[Made, ...]  # where seats have clocks, the moves that others still race against
    seen: Seen
    holding: int | None = None  # the seat that was left with a piece in its hand, and has it again


@dataclass(frozen=True)
class Hint:
    move: Move


@dataclass(frozen=True)
class Refused:
    reason: str


@dataclass(frozen=True)
class Over:
    """Nothing is secret any more."""

    recording: bytes


@dataclass(frozen=True)
class Failed:
    message: str
    bad_input: bool = False


class Presence(enum.Enum):
    HERE = enum.auto()
    AWAY = enum.auto()
    BOT = enum.auto()


@dataclass(frozen=True)
class Company:
    """Who is at a table that has guests, whenever that changes. Only the host's own screen gets the way in."""

    game: type[Game]
    seats: tuple[tuple[str, Presence], ...]  # each with its name
    watchers: int
    yours: tuple[int, ...] = ()
    address: str = ""
    code: str = ""


@dataclass(frozen=True)
class Calling:
    """A guest's link is down. When it is back, the guest is seated afresh."""


@dataclass(frozen=True)
class YourMove:
    """All that a strategy on another machine is sent of the game."""

    view: View
    moves: tuple[Move, ...]
    luck: int
    made: int  # the seat's moves so far


Start = Begin | Continue | TakeOver
Request = Play | Concede | AskHint | Undo
Update = Seated | Snapshot | Seen | Hint | Refused | Over | Failed | Company | Calling
