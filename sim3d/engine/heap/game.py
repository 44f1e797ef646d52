"""What the heap games share: a piece is lifted or slid out, and set down wherever there is something under it."""

import math
import random
from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from sim3d.engine.events import Did
from sim3d.engine.film import Frame, as_frame
from sim3d.engine.footprints import is_uncovered, supports
from sim3d.engine.game import Game
from sim3d.engine.geometry import MM, Pose, turned
from sim3d.engine.heap.moves import Put, Steer, beyond_the_hand, parse_move
from sim3d.engine.heap.sight import Sighting, pile_from, sight
from sim3d.engine.layout import Handle, Layout
from sim3d.engine.moves import Move
from sim3d.engine.physical import Carry, Guide, Outcome, Pinch, Spot, Task
from sim3d.engine.pile import Pile
from sim3d.engine.setup import Setup
from sim3d.engine.turns import one_loser, one_more
from sim3d.engine.view import View

SLIDING_SPEED = 0.15


@dataclass(frozen=True)
class HeapView(View):
    pieces: tuple[Sighting, ...]
    scores: tuple[int, ...]
    mishaps: int  # this turn's moves that placed nothing
    committed: int | None  # the piece that the mover has begun to take


class HeapGame(Game):
    """What is legal is judged from the pieces as they are seen, so that a player can always tell."""

    seats = range(1, 7)
    pinch_n: ClassVar[float | None] = None  # the usual, if it is played with chopsticks
    best_score: ClassVar[int]
    mishaps = 0
    committed: int | None = None

    def __init__(self, setup: Setup, pile: Pile) -> None:
        super().__init__(setup, pile)
        self.scores = (0,) * len(self.everyone)
        self.pieces: tuple[Sighting, ...] = ()

    def open(self, first: int) -> None:
        self.look()
        super().open(first)

    def look(self) -> None:
        self.pieces = sight(self.setup.scene, self.pile, range(len(self.pile.poses)))

    @property
    def frame(self) -> Frame:
        return as_frame([piece.pose for piece in self.pieces])

    def begin_turn(self) -> None:
        self.mishaps, self.committed = 0, None

    # What a game defines

    @abstractmethod
    def untouchable(self, piece: Sighting) -> str | None:
        """Why this piece may not be taken now."""

    @abstractmethod
    def landing(self, piece: Sighting) -> tuple[int, Sighting]:
        """The layer that it must join, and a piece of the layer beneath that."""

    def counts(self, piece: Sighting) -> bool:
        """Whether a piece that has come to rest in its layer is where it should be."""
        return True

    @abstractmethod
    def missed(self, seat: int, before: Sighting, outcome: Outcome) -> None:
        """Nothing has fallen, but the piece is not in its layer."""

    @abstractmethod
    def describe(self) -> dict[str, Any]:
        """Its own parts of the layout."""

    # Moves

    def refusal(self, seat: int, move: Move) -> str | None:
        size = self.setup.scene.size
        if not isinstance(move, Put | Steer):
            return f"{move} is not a move in {self.title}."
        if move.piece not in range(len(self.pieces)):
            return f"There is no piece {move.piece!r}."
        if not self.pinch_n and (move.pinch_n is not None or move.grip_mm):
            return "A grip and a pinch are for chopsticks, and this game is played with the fingers."
        if fault := self.untouchable(self.pieces[move.piece]) or beyond_the_hand(move, size[0] / MM):
            return fault
        if isinstance(move, Put) and move.slide_deg is None and not is_uncovered(self.frame, size, move.piece):
            return "That piece is covered. Say which way it slides out, such as: sliding 90."
        if isinstance(move, Put) and not self.spot(move.piece, move.x_mm, move.y_mm, move.yaw_deg).on:
            return f"A piece put there would not come to rest on layer {self.landing(self.pieces[move.piece])[0] - 1}."
        return None

    def spot(self, piece: int, x_mm: float, y_mm: float, yaw_deg: float) -> Spot:
        size, turn = self.setup.scene.size, turned(yaw=math.radians(yaw_deg))
        layer, beneath = self.landing(self.pieces[piece])
        on = supports(self.frame, size, Pose((x_mm * MM, y_mm * MM, (layer - 0.5) * size[2]), turn), piece)
        z = max(self.pile.poses[other].at[2] for other in on or (beneath.number,)) + size[2]
        return Spot("here", Pose((x_mm * MM, y_mm * MM, z), turn), on)

    def parse(self, seat: int, text: str) -> Move:
        return parse_move(text)

    def task(self, seat: int, move: Move) -> Task:
        assert isinstance(move, Put | Steer)
        pinch = Pinch(move.pinch_n or self.pinch_n, move.grip_mm * MM) if self.pinch_n else None
        if isinstance(move, Put):
            spot = self.spot(move.piece, move.x_mm, move.y_mm, move.yaw_deg)
            return Carry(move.piece, math.radians(move.slide_deg or 0), SLIDING_SPEED, spot, pinch, anywhere=True)
        piece = self.pieces[move.piece]
        beneath = self.landing(piece)[1]
        start = self.spot(move.piece, beneath.x_mm, beneath.y_mm, piece.yaw_deg)
        return Guide(move.piece, (Spot("here", start.pose, ()),), pinch, anywhere=True)

    def judge(self, seat: int, move: Put | Steer, outcome: Outcome) -> None:
        before = self.pieces[move.piece]
        layer = self.landing(before)[0]
        self.look()
        after = self.pieces[move.piece]
        if outcome.fell_s is not None:
            self.tell(Did(seat, f"moved the {before.topping}"))
            self.lose(seat, "toppled the tower")
        elif after.layer == layer and self.counts(after):
            self.scores = one_more(self.scores, seat)
            self.tell(Did(seat, f"put the {before.topping} in layer {layer}"))
            self.next_turn()
        elif after.z_mm > before.z_mm + self.setup.scene.pieces.size_mm[2] / 2 and not outcome.dropped:
            self.lose(seat, "left a piece askew")
        else:
            self.mishaps += 1
            self.missed(seat, before, outcome)

    def concede(self, seat: int) -> None:
        self.lose(seat, "conceded")

    def lose(self, seat: int, deed: str) -> None:
        self.tell(Did(seat, deed))
        self.end(one_loser(seat, self.scores, self.best_score, f"{self.name(seat)} {deed}", self.begun))

    # What the players know

    def view(self, common: View) -> HeapView:
        return HeapView(
            **vars(common), pieces=self.pieces, scores=self.scores, mishaps=self.mishaps, committed=self.committed
        )

    @classmethod
    def imagine(cls, view: HeapView, rng: random.Random) -> Self:
        game = cls(view.setup, pile_from(view.setup.scene, view.pieces, rng))
        game.pieces, game.scores, game.mishaps, game.committed = view.pieces, view.scores, view.mishaps, view.committed
        return game

    @classmethod
    def layout(cls, view: HeapView) -> Layout:
        game, handles = cls.imagine(view, random.Random(0)), {}
        for piece in view.pieces:
            refusal = game.untouchable(piece)
            label = piece.topping.capitalize() + (f", layer {piece.layer}" if not cls.pinch_n and piece.layer else "")
            handles[piece.number] = Handle(label, refusal, drag=None if refusal else Steer(piece.number))
        parts = game.describe()
        return Layout(handles=handles, scores=view.scores, unit="placed", pinch_n=cls.pinch_n, anywhere=True, **parts)
