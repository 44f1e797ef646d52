"""What a game's author writes: the rules, as a class whose instance is one game's state."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Self

from sim3d.core.chain import EMPTY, Chain, roll, unroll
from sim3d.core.events import Aside, Event, Events, Said, as_event
from sim3d.core.family import Family
from sim3d.core.moves import Move
from sim3d.core.options import Option, resolve
from sim3d.core.player import Player
from sim3d.core.turns import Result, Turns
from sim3d.physics.levels import Level
from sim3d.physics.task import Task
from sim3d.piles.penalties import read_penalties
from sim3d.piles.pile import Outcome, Pile, lay_out
from sim3d.piles.scene import Scene
from sim3d.piles.scene_file import SceneSource, our_scene, read_scene
from sim3d.system.chance import Chance
from sim3d.system.errors import BadInput, IllegalMove, whole_number

NOBODY, EVERYBODY = -1, -2  # watchers, who see no secret and all of them
BUILDINGS = 40

Strategy = Callable[[Any, Sequence[Any], random.Random], Move]  # (view, moves, rng) -> move


@dataclass(frozen=True)
class Setup:
    """What everybody at the table agrees on before a game. Nothing here is secret, so the seed is elsewhere."""

    game: "type[Game]"
    players: tuple[Player, ...]
    options: Mapping[str, Any]
    scene: Scene
    physics: Level


@dataclass(frozen=True)
class Known:
    """What a seat knows in any game. Each family's `View` adds the fields of its own table."""

    seat: int  # or one of the two who only watch
    turns: Turns
    result: Result | None
    events: Events = field(repr=False)  # those that this seat witnessed, oldest first
    setup: Setup = field(repr=False)


class Game(ABC):
    """Keep only immutable values in attributes, and replace them: a copy of a game is then a shallow one."""

    id: ClassVar[str]
    title: ClassVar[str]
    japanese: ClassVar[str]
    summary: ClassVar[str]
    rules: ClassVar[str]  # Markdown: the one source for the window, `sushi rules` and the docs
    rules_version: ClassVar[int] = 1  # raise it when old recordings would be judged differently
    seats: ClassVar[range]
    scene: ClassVar[str | Path]  # one of ours by its name, or a file
    physical: ClassVar[bool] = True  # whether any move has a task
    game_family: ClassVar[Family]
    wasabi: ClassVar[bool] = False  # whether the scene needs the penalties
    toppings_matter: ClassVar[bool] = False
    lowest_wins: ClassVar[bool] = False
    options: ClassVar[tuple[Option, ...]] = ()
    bots: ClassVar[Mapping[str, Any]] = {}  # strategies by name, besides `random`
    shelf: ClassVar[Mapping[str, Any]] = {}  # more of them, which are examples, and which the menu does not offer
    minutes: ClassVar[int | None] = None  # an estimate, for a usual game among people
    for_children: ClassVar[bool] = False  # a child of five can choose a move: it takes no reading and no sums

    waiting: tuple[int, ...] = ()  # the seats to move
    mover = 0  # whose turn it is, or last was
    begun = 0  # turns
    sealed: tuple[tuple[int, Move], ...] | None = None  # while several choose at once, the moves made so far
    result: Result | None = None
    chance: Chance | None = None  # set it, and `happen` is called before anybody moves
    told: Chain = EMPTY
    asides: tuple[Aside, ...] = ()
    onlooker: Callable[[Any, Any], None] | None = None  # is shown the game wherever it stops to be seen

    def __init__(self, setup: Setup, pile: Pile) -> None:
        self.setup = setup
        self.pile = pile
        self.everyone = range(len(setup.players))

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__ = self.__dict__.copy()
        return twin

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"told": unroll(self.told)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ = state | {"told": roll(state["told"])}

    # Setting up

    @classmethod
    def seating(cls) -> str:
        least, most = cls.seats[0], cls.seats[-1]
        return f"{least} to {most} players" if least < most else f"{least} player{'s' * (least > 1)}"

    @classmethod
    def usual_seats(cls) -> int:
        return min(max(2, cls.seats[0]), cls.seats[-1])

    @classmethod
    def check_seats(cls, count: int) -> None:
        if count not in cls.seats:
            raise BadInput(f"{cls.title} seats {cls.seating()}, not {count}.")

    @classmethod
    def set_up(
        cls,
        players: int | Sequence[Player] | None,
        options: Mapping[str, object],
        scene: SceneSource | None,
        physics: Level,
    ) -> Setup:
        """Check what was asked for, and fill in the rest."""
        if not isinstance(players, Sequence):
            players = cls.usual_seats() if players is None else whole_number("players", players)
            cls.check_seats(players)
            players = [Player(f"Player {seat + 1}", colour=seat) for seat in range(players)]
        if not all(isinstance(player, Player) for player in players):
            raise BadInput(f"players is a number or a list of sim3d.Player, not {players!r:.60}.")
        cls.check_seats(len(players))
        if scene is not None and not (cls.physical or cls.toppings_matter):
            raise BadInput(f"Nothing is simulated in {cls.title}, so it takes no scene.")
        chosen = resolve(cls.options, options)
        named = cls.usual_scene(chosen) if scene is None else scene
        table = our_scene(named) if scene is None and isinstance(named, str) else read_scene(named)
        if table.pieces.wooden and (cls.toppings_matter or cls.wasabi):
            raise BadInput(f"{cls.title} needs pieces with toppings, and that scene's are wooden.")
        if cls.wasabi:
            table = replace(table, penalties=read_penalties())
        return Setup(cls, tuple(players), chosen, table, physics)

    @classmethod
    def usual_scene(cls, options: Mapping[str, Any]) -> str | Path:
        return cls.scene

    @classmethod
    def lay_table(cls, scene: Scene, seed: int) -> Pile:
        """Its pieces, before they have settled."""
        return lay_out(scene, seed)

    @classmethod
    def set_table(cls, setup: Setup, seed: int) -> Self:
        """The game before anybody has been chosen to start, with its pieces laid out and at rest."""
        scene = setup.scene
        game = cls(setup, lay_out(scene, seed))
        settled = setup.physics.settle(scene, game.pile)
        ideal = replace(scene, pieces=replace(scene.pieces, tolerance_mm=0))
        if settled.fell_s is not None and setup.physics.settle(ideal, lay_out(ideal, seed)).fell_s is not None:
            raise BadInput("The scene falls before anybody has touched it. `sushi simulate` shows how.")
        for building in range(1, BUILDINGS):  # only its uneven pieces were to blame, so it is built again
            if settled.fell_s is None:
                game.pile = game.pile.resting(settled)
                return game
            game = cls(setup, lay_out(scene, seed, building))
            settled = setup.physics.settle(scene, game.pile)
        raise BadInput(
            f"Pieces with a tolerance of {scene.pieces.tolerance_mm:g} mm are too uneven for this scene to stand."
        )

    def open(self, first: int) -> None:
        self.turn_to(first)

    # Turns

    def turn_to(self, seat: int) -> None:
        self.mover, self.waiting = seat, (seat,)
        self.begun += 1
        self.begin_turn()

    def next_turn(self) -> None:
        """The turn passes to the left."""
        self.turn_to((self.mover + 1) % len(self.everyone))

    def together(self, seats: Iterable[int]) -> None:
        """These seats choose at once, in secret. When all have chosen, `reveal` is called in place of `apply`."""
        self.waiting, self.sealed = tuple(seats), ()

    def seal(self, seat: int, move: Move) -> None:
        self.sealed = sealed = (*(self.sealed or ()), (seat, move))
        self.waiting = tuple([other for other in self.waiting if other != seat])
        if not self.waiting:
            self.sealed = None
            self.reveal(dict(sorted(sealed)))

    def end(self, result: Result) -> None:
        self.result, self.waiting, self.sealed, self.chance = result, (), None, None

    # What the players know

    def name(self, seat: int) -> str:
        return self.setup.players[seat].name

    def tell(self, event: Event, audience: Sequence[int] | None = None) -> None:
        """With an audience, only those seats ever learn of the event."""
        if audience is not None:
            self.asides += ((self.told[1], audience, event),)
            return
        self.told = (self.told, self.told[1] + 1, event)

    def say(self, seat: int, wording: str, *about: object) -> None:
        """Tell everybody what the seat did, in the game's own words."""
        self.tell(Said(seat, wording, about))

    def told_since(self, earlier: "Game", seat: int) -> list[Event]:
        """What the seat has witnessed since an earlier copy of this game."""
        asides = [event for _, audience, event in self.asides[len(earlier.asides) :] if seat in audience]
        return [*map(as_event, unroll(self.told, earlier.told[1])), *asides]

    def seen_by(self, seat: int) -> Known:
        """A rival's sealed move changes nothing here, not even who is waited for."""
        own = next((move for mover, move in self.sealed or () if mover == seat), None)
        waiting = sorted([*self.waiting, *(mover for mover, _ in self.sealed or () if mover != seat)])
        turns = Turns(len(self.everyone), tuple(waiting), self.begun, self.mover, self.sealed is not None, own)
        events = Events(self.told, tuple(aside for aside in self.asides if seat in aside[1]))
        return self.view(Known(seat, turns, self.result, events, self.setup))

    def resume(self, view: Known) -> None:
        """Take up the turns and the events of a view."""
        turns = view.turns
        self.waiting, self.begun, self.mover, self.result = turns.waiting, turns.begun, turns.mover, view.result
        self.sealed = (((view.seat, turns.sealed),) if turns.sealed else ()) if turns.together else None
        self.told, self.asides = view.events.public, view.events.asides

    def draw_key(self, seat: int, steps: int) -> int:
        """Keys a move's tremor, and its bot's draws. In a race it must not depend on how far the rivals have got."""
        return steps

    # What a game defines

    def secrets(self) -> Mapping[int, str]:
        """For a replay with all shown: a word for each piece that hides something."""
        return {}

    def clock_s(self, seat: int) -> float | None:
        """Where each seat has a clock of its own, what this one's shows."""
        return None

    def starred_pieces(self) -> tuple[int, ...] | None:
        """For the screen of a helped seat that is to move, the pieces that are safe. None if the game has no stars."""
        return None

    def built_layers(self) -> Sequence[Sequence[int | None]]:
        """For an exported scene: the pieces that stand as a `[tower]` does, slot by slot."""
        return ()

    def action_count(self) -> int:
        """For learning: how many numbers the standard moves need, with this set-up. 0 if they have none."""
        return 0

    def actions(self, seat: int) -> Mapping[int, Move]:
        """Each of `moves` by its number, which means the same move in every position."""
        return {}

    def begin_turn(self) -> None:  # noqa: B027 (optional by design)
        """Called whenever a new turn has begun, the first included."""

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
        raise IllegalMove(f"{text!r:.60} is not a legal move now. One that is: {self.moves(seat)[0]}.")

    def task(self, seat: int, move: Move) -> Task | None:
        """What physics must do for a legal move; None for a move that needs none."""
        return None

    def apply(self, seat: int, move: Any) -> None:
        """Carry out a legal move that has no task."""
        raise NotImplementedError(f"{move} has no task, so {type(self).__name__} must define apply()")

    def judge(self, seat: int, move: Any, outcome: Outcome) -> None:
        """Take the outcome of a move's task. `pile` already shows it."""
        raise NotImplementedError(f"{move} has a task, so {type(self).__name__} must define judge()")

    def reveal(self, moves: dict[int, Any]) -> None:
        """Carry out the moves that were made together, by seat."""
        raise NotImplementedError(f"{type(self).__name__} has seats choose together, so it must define reveal()")

    @abstractmethod
    def concede(self, seat: int) -> None: ...

    @abstractmethod
    def view(self, common: Known) -> Known:
        """Add what `common.seat` can see of the table."""

    @classmethod
    @abstractmethod
    def imagine(cls, view: Any, rng: random.Random) -> Self:
        """A table that fits one of this game's views. The engine restores turns and events."""
