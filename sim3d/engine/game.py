"""What a game's author writes: the rules, as a class whose instance is one game's state."""

import os
import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Self

from sim3d.engine.chance import Chance
from sim3d.engine.errors import BadInput, IllegalMove, whole_number
from sim3d.engine.layout import Layout
from sim3d.engine.moves import Event, Move
from sim3d.engine.options import Option, resolve
from sim3d.engine.physical import Outcome, Physics, Task
from sim3d.engine.pile import Pile
from sim3d.engine.scene_file import our_scene, read_scene
from sim3d.engine.setup import Player, Setup
from sim3d.engine.turns import Result, Turns
from sim3d.engine.view import View

Strategy = Callable[[Any, Sequence[Any], random.Random], Move]  # (view, moves, rng) -> move


class Game(ABC):
    """Keep only immutable values in attributes, and replace them: a copy of a game is then a shallow one."""

    id: ClassVar[str]
    title: ClassVar[str]
    japanese: ClassVar[str]
    summary: ClassVar[str]
    rules: ClassVar[str]  # Markdown: the one source for the window and `sushi rules`
    rules_version: ClassVar[int] = 1  # raise it when old recordings would be judged differently
    seats: ClassVar[range]
    scene: ClassVar[str]
    options: ClassVar[tuple[Option, ...]] = ()
    bots: ClassVar[Mapping[str, Any]] = {}  # strategies by name, besides `random`

    def __init__(self, setup: Setup, pile: Pile) -> None:
        self.setup = setup
        self.pile = pile
        self.turns = Turns(len(setup.players))
        self.result: Result | None = None
        self.chance: Chance | None = None  # set it, and `happen` is called before anybody moves
        self.told: tuple[tuple[Event, Sequence[int]], ...] = ()

    @classmethod
    def check_seats(cls, count: int) -> None:
        if count not in cls.seats:
            raise BadInput(f"{cls.title} seats {cls.seats[0]} to {cls.seats[-1]} players, not {count}.")

    @classmethod
    def set_up(
        cls,
        players: int | Sequence[Player] | None,
        options: Mapping[str, object],
        scene: str | os.PathLike[str] | None,
        physics: Physics,
    ) -> Setup:
        """Check what was asked for, and fill in the rest."""
        if players is None:
            players = min(max(2, cls.seats[0]), cls.seats[-1])
        if not isinstance(players, Sequence):
            players = whole_number("players", players)
            cls.check_seats(players)
            players = [Player(f"Player {seat + 1}", colour=seat) for seat in range(players)]
        if not all(isinstance(player, Player) for player in players):
            raise BadInput(f"players is a number or a list of sim3d.Player, not {players!r:.60}.")
        cls.check_seats(len(players))
        table = our_scene(cls.scene) if scene is None else read_scene(scene)
        return Setup(cls, tuple(players), resolve(cls.options, options), table, physics)

    @property
    def everyone(self) -> range:
        return range(self.turns.seats)

    def tell(self, event: Event, audience: Sequence[int]) -> None:
        """Only the seats named ever learn of the event."""
        self.told += ((event, audience),)

    def end(self, result: Result) -> None:
        self.result, self.turns, self.chance = result, self.turns.over(), None

    def begin_turn(self) -> None:  # noqa: B027 (optional by design)
        """Called whenever a new turn has begun, the first included."""

    def next_turn(self) -> None:
        self.turns = self.turns.next()
        self.begin_turn()

    def happen(self, drawn: int) -> None:
        """Take the number that chance drew."""
        raise NotImplementedError(f"{type(self).__name__} asks for chance, so it must define happen()")

    @abstractmethod
    def moves(self, seat: int) -> Sequence[Move]:
        """The standard moves of a seat that is to move, in a stable order."""

    def refusal(self, seat: int, move: Move) -> str | None:
        """Why the seat may not make this move; None if it may."""
        return None if move in self.moves(seat) else f"{move} is not a legal move now."

    def parse(self, seat: int, text: str) -> Move:
        for move in self.moves(seat):
            if str(move).lower() == text.lower():
                return move
        raise IllegalMove(f"{text!r} is not a legal move now.")

    def task(self, seat: int, move: Move) -> Task | None:
        """What the hand must do for a legal move; None for a move that needs no physics."""
        return None

    @abstractmethod
    def apply(self, seat: int, move: Move, outcome: Outcome | None) -> None:
        """Carry out a legal move. For one with a task, judge its outcome; `pile` already shows it."""

    @abstractmethod
    def concede(self, seat: int) -> None: ...

    @abstractmethod
    def view(self, common: View) -> View:
        """Add what `common.seat` can see of the table."""

    @classmethod
    @abstractmethod
    def imagine(cls, view: Any, rng: random.Random) -> Self:
        """A table that fits one of this game's views. The engine restores turns and events."""

    @classmethod
    @abstractmethod
    def layout(cls, view: Any) -> Layout:
        """What the window shows of one of this game's views."""
