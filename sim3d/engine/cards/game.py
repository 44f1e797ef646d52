"""The base of a card game. It keeps the secrets, so a game's own code is written as if all cards were face up."""

import random
from abc import abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, ClassVar, Self, TypeVar

from sim3d.engine.cards.card import DECK, Back, Card, Cards, without
from sim3d.engine.cards.secrets import Clue, guess, swapped
from sim3d.engine.cards.shuffle import SHUFFLE, order_of
from sim3d.engine.cards.spread import Gesture, Spread
from sim3d.engine.cards.table import Table, spread_of
from sim3d.engine.cards.view import CardView
from sim3d.engine.game import Game
from sim3d.engine.moves import Move
from sim3d.engine.pile import Pile
from sim3d.engine.setup import Setup
from sim3d.engine.turns import Result
from sim3d.engine.view import View

T = TypeVar("T")

_NO_PIECES = Pile("", (), ())
_ENGINE = frozenset(Game.__annotations__) | {"setup", "pile", "everyone", "mover", "begun"}  # not part of the table


def changed(values: tuple[T, ...], place: int, value: T) -> tuple[T, ...]:
    return values[:place] + (value,) + values[place + 1 :]  # noqa: RUF005 (unpacking is slower)


class CardGame(Game):
    """A card is secret until it is shown or peeked at. Attributes hold cards, numbers, text, tuples and dicts."""

    scene = "cards"
    physical = False
    zones: ClassVar[tuple[str, ...]] = ("deck", "hands")  # the attributes that between them hold each card once
    shuffled: ClassVar[bool] = True  # at the start; if not, everybody knows every card
    memory: ClassVar[bool] = False  # the window shows no history
    unit: ClassVar[str] = "points"  # of the score

    order: Cards = DECK  # as last shuffled
    deck: Cards = DECK  # top first
    hands: tuple[Cards, ...]
    shown: Cards = DECK  # the cards that everybody can place
    seen: tuple[Cards, ...]  # and those that each seat alone can
    clues: tuple[Clue, ...] = ()
    first = 0
    passes = 0  # in a row

    def __init__(self, setup: Setup, pile: Pile = _NO_PIECES) -> None:
        self.setup, self.pile = setup, pile
        self.everyone = range(count := len(setup.players))
        self.hands = self.seen = ((),) * count

    @classmethod
    def set_table(cls, setup: Setup, seed: int) -> Self:
        return cls(setup)

    def open(self, first: int) -> None:
        self.first = self.mover = first
        if self.shuffled:
            self.chance = SHUFFLE
        else:
            self.deal()
            self.turn_to(first)

    def shuffle(self) -> None:
        """Gather all the cards into the deck. It is shuffled once this move is over."""
        self.deck, self.chance = self.order, SHUFFLE

    def happen(self, drawn: int) -> None:
        self.order = self.deck = order_of(drawn)
        self.shown, self.seen, self.clues = (), ((),) * len(self.seen), ()
        if not self.begun:
            self.deal()
            self.turn_to(self.first)

    # Moving cards

    def take(self, count: int = 1) -> Cards:
        """From the top of the deck, unseen; fewer if it runs short."""
        taken, self.deck = self.deck[:count], self.deck[count:]
        return taken

    def deal_hands(self, count: int) -> None:
        """Each seat looks at its own."""
        self.hands = self.seen = tuple([self.take(count) for _ in self.everyone])

    def deal_suits(self) -> None:
        self.hands = tuple([self.take(6) for _ in self.everyone])

    def give(self, seat: int, cards: Cards) -> None:
        self.hands = changed(self.hands, seat, self.hands[seat] + cards)

    def spend(self, seat: int, card: Card) -> None:
        self.hands = changed(self.hands, seat, without(self.hands[seat], card))

    def draw(self, seat: int) -> Card:
        """Into the seat's hand, for its eyes only."""
        (card,) = drawn = self.take()
        self.give(seat, drawn)
        self.peek(seat, drawn)
        return card

    # What the players know

    def show(self, cards: Cards) -> Cards:
        for card in cards:
            if card not in self.shown:
                self.shown += (card,)
        return cards

    def peek(self, seat: int, cards: Cards) -> None:
        self.seen = changed(self.seen, seat, self.seen[seat] + cards)

    def vouch(self, cards: Cards, numbers: Iterable[int], least: int = 0, most: int = 0) -> None:
        """The rules have let on that these cards hold each of these numbers from `least` to `most` times."""
        self.clues += ((cards, tuple(numbers), least, most),)

    def say(self, seat: int, wording: str, *about: object) -> None:
        """Tell everybody what the seat did. The window stops here to show the table, so say it once it is true."""
        event = (seat, wording, about)
        self.told = (self.told, self.told[1] + 1, event)
        if self.onlooker:
            self.onlooker(self, event)

    def name(self, seat: int) -> str:
        return self.setup.players[seat].name

    def view(self, common: View) -> CardView:
        known = {*self.shown, *(self.seen[common.seat] if common.seat in self.everyone else ())}
        backs = {card: Back(place) for place, card in enumerate(self.order) if card not in known}
        state = {name: swapped(value, backs) for name, value in vars(self).items() if name not in _ENGINE}
        return CardView(common.seat, common.turns, common.result, common.events, common.setup, state)

    @classmethod
    def imagine(cls, view: CardView, rng: random.Random | None) -> Self:
        """With no generator, the unseen cards stay unseen."""
        game, state = cls(view.setup), view.state
        order = state.get("order", DECK)
        if rng and (backs := [card for card in order if isinstance(card, Back)]):
            faces = guess(backs, [card for card in DECK if card not in order], state["clues"], rng)
            state = {name: swapped(value, faces) for name, value in state.items()}
        vars(game).update(state)
        game.resume(view)
        return game

    # Passing and ending

    @property
    def round(self) -> int:
        """From 1, if the turn always passes to the left."""
        return (self.begun - 1) // len(self.everyone) + 1

    def pass_turn(self, seat: int) -> None:
        """The game ends when all have passed in a row. A move that is no pass sets `passes` to 0."""
        self.passes += 1
        self.say(seat, "passed")
        if self.passes < len(self.everyone):
            self.next_turn()
        else:
            self.finish("Everybody passed" if len(self.everyone) > 1 else "No card could be played")

    def finish(self, reason: str) -> None:
        """The best score wins, and a tie is shared. All cards are shown."""
        self.shown = self.order
        scores = tuple([self.score(seat) for seat in self.everyone])
        payoff = self.achievement()
        if payoff is not None:
            self.end(Result(scores, (payoff,) * len(scores), (), reason, self.begun))
            return
        among = [seat for seat in self.everyone if self.may_win(seat)]
        best = (min if self.lowest_wins else max)([scores[seat] for seat in among], default=None)
        self.crown(scores, tuple([seat for seat in among if scores[seat] == best]), reason)

    def crown(self, scores: tuple[int, ...], winners: tuple[int, ...], reason: str) -> None:
        payoffs = tuple([1 / len(winners) if seat in winners else 0.0 for seat in self.everyone])
        self.end(Result(scores, payoffs, winners, reason, self.begun))

    def concede(self, seat: int) -> None:
        """Everybody else wins, unless they were playing together."""
        self.shown, rivals = self.order, self.achievement() is None
        self.say(seat, deed := "conceded" if rivals else "gave up")
        winners = tuple(other for other in self.everyone if rivals and other != seat)
        self.crown(tuple(map(self.score, self.everyone)), winners, f"{self.name(seat)} {deed}")

    def refusal(self, seat: int, move: Move) -> str | None:
        if move in self.moves(seat):
            return None
        return (move in self.repertoire() and self.why_not(seat, move)) or f"{str(move)!r:.60} is not a legal move now."

    def parse(self, seat: int, text: str) -> Move:
        """Illegal moves too, so that `play` can say what is wrong with them."""
        for moves in (self.moves(seat), self.repertoire()):
            for move in moves:
                if str(move).lower() == text.lower():
                    return move
        return super().parse(seat, text)

    @classmethod
    def layout(cls, view: CardView) -> Spread:
        return spread_of(view.game, view.seat, view.seat)

    # What a card game defines, besides `moves` and `apply`

    @abstractmethod
    def deal(self) -> None:
        """Set the table from the deck, before the first turn."""

    @abstractmethod
    def repertoire(self) -> Iterable[Move]:
        """Every standard move that the game can have with this set-up, in a fixed order."""

    @abstractmethod
    def score(self, seat: int) -> int: ...

    @abstractmethod
    def lay(self, table: Table) -> None:
        """Say what lies where. It is called on the game as one seat knows it, and after every `say`."""

    def may_win(self, seat: int) -> bool:
        return True

    def achievement(self) -> float | None:
        """For a player alone or a team, the payoff from 0 to 1. None among rivals."""
        return None

    def why_not(self, seat: int, move: Any) -> str | None:
        """What is wrong with a move of the repertoire that is not among `moves`. It must not give a secret away."""
        return None

    def gestures(self, seat: int, move: Any) -> Sequence[Gesture]:
        """The ways in which a person can make the move."""
        return [move.gesture]

    def position(self) -> Hashable:
        """For exact search: equal where different orders of play have led to the same thing. None if they seldom do."""
        return None
