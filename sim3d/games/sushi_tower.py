"""Sushi Tower: take a piece of the colour you roll, and stack it on top."""

import math
import random
from collections.abc import Mapping
from typing import Any, ClassVar, Self

from sim3d.bots.tower import Expert, Novice
from sim3d.engine.chance import Chance
from sim3d.engine.events import Did
from sim3d.engine.game import Game
from sim3d.engine.geometry import MM
from sim3d.engine.layout import Handle, Layout
from sim3d.engine.moves import Felt, Move, Rolled
from sim3d.engine.options import Option
from sim3d.engine.physical import Outcome, Task
from sim3d.engine.pile import Pile
from sim3d.engine.scene import Topping
from sim3d.engine.setup import Setup
from sim3d.engine.tower.moves import WAYS, Drag, Pull, Slot, Tap, beyond_the_hand, parse_move
from sim3d.engine.tower.stack import Stack
from sim3d.engine.tower.view import MAX_TAPS, TowerView, imagine_pile, see
from sim3d.engine.turns import one_loser
from sim3d.engine.view import View

COMMITS = 5 * MM
MAX_TRIES = MAX_TAPS + 3
LOOSE_MM = {False: 0.4, True: 1.0}  # the slip that counts as loose, for a light tap and for a firm one


class SushiTower(Game):
    id = "sushi-tower"
    title = "Sushi Tower"
    japanese = "寿司タワー"
    summary = "Slide a piece out, stack it on top, and do not be the one who brings it down."
    seats = range(1, 7)
    scene = "tower"
    options = (
        Option("die", True, "Roll the die", "The die names the topping to take. Without it, take any piece."),
        Option("strict_top", False, "Strict top", "The layer under an unfinished top layer is protected too."),
    )
    bots: ClassVar[Mapping[str, Any]] = {"novice": Novice, "expert": Expert}
    rules = """
The 48 pieces stand in 16 crossed layers of three. On your turn:

1. Roll the die. Red is tuna, white squid, yellow egg and blue mackerel. Orange is salmon or shrimp, and black is
   urchin or salmon eggs.
2. Slide out a piece of that colour from anywhere below the top layer.
3. Lay it on top, across the layer beneath. Finish a layer before you begin the next.

Whoever brings the tower down loses, and everybody else wins.

- **Ruling:** if no piece of the colour can be taken, roll again. If one can, you must try, however bad it looks.
- **House rule:** before you choose, you may tap pieces to feel which are loose. A tap is a real push, and can topple
  the tower. Bots get 12 taps a turn, and lose if three more tries do not stack a piece.
- **House rule:** a piece that you have slid 5 mm is the one you must take.
- **House rule:** the tower has fallen when a piece that you are not holding drops by more than half a layer. It is on
  your head until everything has been still for half a second.
- **House rule:** your score is the number of pieces you stacked. Alone, play for the highest score.
"""

    def __init__(self, setup: Setup, pile: Pile) -> None:
        super().__init__(setup, pile)
        self.stack = Stack.of(setup.scene)
        self.faces = tuple(dict.fromkeys(topping.die for topping in setup.scene.topping))
        self.scores = (0,) * len(self.everyone)
        self.die: str | None = None
        self.committed: Slot | None = None
        self.taps: tuple[Felt, ...] = ()
        self.tries = 0
        self.turn_began = pile

    def begin_turn(self) -> None:
        self.die, self.committed, self.taps, self.tries = None, None, (), 0
        self.turn_began = self.pile
        if all(self.untouchable(slot, piece) for slot, piece in self.stack):
            self.lose(self.mover, "had no piece to take")
        elif self.setup.options["die"]:
            self.chance = Chance("die", len(self.faces))

    def happen(self, drawn: int) -> None:
        self.die = self.faces[drawn]
        again = not self.eligible()
        self.tell(Rolled(self.mover, self.die, again))
        if again:
            self.chance = Chance("die", len(self.faces))

    def topping(self, piece: int) -> Topping:
        return self.setup.scene.topping_of(self.pile.toppings[piece])

    def untouchable(self, slot: Slot, piece: int) -> str | None:
        """Why this piece may not be taken now."""
        top = len(self.stack.layers)
        if self.committed:
            return None if slot == self.committed else f"You have begun on {self.committed}, so you must take it."
        if slot.layer == top:
            return "The top layer may not be taken."
        if slot.layer == top - 1 and self.setup.options["strict_top"] and None in self.stack.layers[-1]:
            return "The layer under an unfinished top is protected."
        if self.die and self.topping(piece).die != self.die:
            return f"The die shows {self.die}: take {self.wanted()}."
        return None

    def wanted(self) -> str:
        return " or ".join(topping.name for topping in self.setup.scene.topping if topping.die == self.die)

    def eligible(self) -> list[Slot]:
        return [slot for slot, piece in self.stack if not self.untouchable(slot, piece)]

    def may_tap(self, seat: int) -> bool:
        return not self.committed and (self.setup.players[seat].person or self.tries < MAX_TAPS)

    def moves(self, seat: int) -> list[Move]:
        slots = self.eligible()
        taps = [Tap(slot, firm) for slot in slots for firm in (False, True)] if self.may_tap(seat) else []
        pulls = [Pull(slot, way, to.place) for slot in slots for way in WAYS for to in self.stack.open_slots()]
        return [*taps, *(pull for pull in pulls if not beyond_the_hand(pull))]

    def refusal(self, seat: int, move: Move) -> str | None:
        if not isinstance(move, Tap | Pull | Drag):
            return f"{move} is not a move in {self.title}."
        if not isinstance(move.slot, Slot) or self.stack.get(move.slot) is None:
            return f"There is no piece at {move.slot}."
        if isinstance(move, Tap) and not self.may_tap(seat):
            return "No more taps this turn: pull a piece."
        if isinstance(move, Pull) and move.to not in (places := [slot.place for slot in self.stack.open_slots()]):
            return f"The piece must go to {' or '.join(places)} on top, not {move.to!r}."
        return self.untouchable(move.slot, self.stack[move.slot]) or beyond_the_hand(move)

    def parse(self, seat: int, text: str) -> Move:
        return parse_move(text)

    def task(self, seat: int, move: Move) -> Task:
        assert isinstance(move, Tap | Pull | Drag)
        return self.stack.task(self.setup.scene, self.pile, move)

    def judge(self, seat: int, move: Tap | Pull | Drag, outcome: Outcome) -> None:
        piece = self.stack[move.slot]
        name = f"the {self.topping(piece).name} at {move.slot}"
        self.tries += 1
        if outcome.fell_s is not None:
            self.tell(Did(seat, f"{'tapped' if isinstance(move, Tap) else 'pulled'} {name}"))
            self.lose(seat, "toppled the tower")
        elif outcome.spot:
            self.stack = self.stack.moved(move.slot, Slot(self.stack.open_slots()[0].layer, outcome.spot))
            self.scores = tuple(score + (other == seat) for other, score in enumerate(self.scores))
            self.tell(Did(seat, f"stacked {name}"))
            self.next_turn()
        elif isinstance(move, Tap):
            felt = Felt(seat, piece, str(move.slot), move.firm, outcome.slip_mm, outcome.slip_mm >= LOOSE_MM[move.firm])
            self.taps += (felt,)
            self.tell(felt)
        else:
            self.tell(Did(seat, f"let go of {name}"))
            if math.dist(self.pile.poses[piece].at, self.turn_began.poses[piece].at) >= COMMITS:
                self.committed = move.slot
            if self.tries >= MAX_TRIES and not self.setup.players[seat].person:
                self.lose(seat, f"reached the cap of {MAX_TRIES} tries without stacking a piece")

    def concede(self, seat: int) -> None:
        self.lose(seat, "conceded")

    def lose(self, seat: int, deed: str) -> None:
        self.tell(Did(seat, deed))
        reason = f"{self.setup.players[seat].name} {deed}"
        self.end(one_loser(seat, self.scores, 2 * len(self.pile.poses), reason, self.begun))

    def view(self, common: View) -> TowerView:
        return TowerView(
            **vars(common),
            pieces=see(self.stack, self.pile, self.setup.scene),
            die=self.die,
            committed=self.committed,
            taps=self.taps,
            tries=self.tries,
            scores=self.scores,
        )

    @classmethod
    def imagine(cls, view: TowerView, rng: random.Random) -> Self:
        game = cls(view.setup, imagine_pile(view, rng))
        game.stack, game.die, game.committed = view.stack, view.die, view.committed
        game.taps, game.tries, game.scores = view.taps, view.tries, view.scores
        return game

    @classmethod
    def layout(cls, view: TowerView) -> Layout:
        game = cls.imagine(view, random.Random(0))  # what may be touched depends on nothing unseen
        felt = {tap.piece: tap for tap in view.taps}
        handles = {}
        for slot, piece in game.stack:
            label = f"{game.topping(piece).name.capitalize()} {slot}"
            if refusal := game.untouchable(slot, piece):
                handles[piece] = Handle(label, refusal)
            else:
                light, firm = (Tap(slot, firm) if game.may_tap(view.seat) else None for firm in (False, True))
                handles[piece] = Handle(label, None, light, firm, Drag(slot), felt.get(piece))
        prompt = f"Take {game.wanted()}" if view.die else "Take any piece below the top"
        return Layout(
            prompt=f"Finish taking {view.committed}" if view.committed else prompt,
            handles=handles,
            scores=view.scores,
            score_unit="stacked",
            status=f"{len(game.stack.layers)} layers",
            die_faces=game.faces if view.setup.options["die"] else (),
            die=view.die,
        )
