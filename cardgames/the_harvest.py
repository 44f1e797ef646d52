import functools
from itertools import combinations, permutations

from sim3d.cards import (
    DECK,
    Card,
    CardGame,
    Cards,
    Draw,
    Gesture,
    Move,
    Pass,
    Row,
    Stack,
    Table,
    TableMove,
    changed,
    searching,
    total,
)

SEVENS = [cards for size in range(2, 6) for cards in combinations(DECK, size) if total(cards) == 7]


class Trade(TableMove):
    mine: Card
    theirs: Card
    text = "trade {mine} for {theirs}"


class Reap(TableMove):
    cards: Cards

    def __str__(self) -> str:
        return f"lay down {' '.join(map(str, self.cards))}"


@functools.lru_cache(maxsize=1 << 14)
def sevens(held: frozenset[Card]) -> list[Move]:
    return [Reap(cards) for cards in SEVENS if held.issuperset(cards)]


class TheHarvest(CardGame):
    id, title, japanese = "the-harvest", "The Harvest", "あつまり"
    summary = "Trade cards across the table to gather sets that add up to seven."
    minutes = 10
    seats = range(2, 4)
    rules = """
Each player is dealt two cards face up. On your turn:

1. Trade one of your cards for one of a rival's.
2. Lay down your cards that add up to 7, as sets.
3. Draw a card, or two if you have none left.

The most sets win.

- **Ruling:** you must trade if both sides have a card. You choose both, and the rival cannot refuse.
- **Ruling:** a set may have any number of cards. You must lay sets until you have none, and only in that step, so a 7
  that you draw can be broken up before your turn.
- **Ruling:** with the deck empty, the game ends when all the cards held cannot make a 7, or after a whole round
  without a set. A tie is a shared win.
"""
    bots = searching(2500)
    zones = ("deck", "hands", "reaped")
    unit = "sets"

    def deal(self) -> None:
        self.hands = tuple([self.show(self.take(2)) for _ in self.everyone])
        self.reaped: tuple[tuple[Cards, ...], ...] = ((),) * len(self.everyone)
        self.traded = False
        self.barren = 0  # turns in a row that began with an empty deck and have laid no set

    def begin_turn(self) -> None:
        self.traded = False
        self.barren += not self.deck

    def repertoire(self) -> list[Move]:
        return [Pass(), Draw(), *(Trade(*cards) for cards in permutations(DECK, 2)), *map(Reap, SEVENS)]

    def moves(self, seat: int) -> list[Move]:
        hand = self.hands[seat]
        theirs = () if self.traded else sum(changed(self.hands, seat, ()), ())
        trades: list[Move] = [Trade(mine, card) for mine in hand for card in theirs]
        return trades or sevens(frozenset(hand)) or [Draw() if self.deck else Pass()]

    def why_not(self, seat: int, move: Move) -> str:
        if isinstance(self.moves(seat)[0], Trade):
            return "First trade: one card of yours for one of a rival's."
        return "Pick cards of your own that add up to 7."

    def gestures(self, seat: int, move: TableMove) -> list[Gesture]:
        if isinstance(move, Reap):
            return list(permutations(move.cards))
        return [move.gesture, move.gesture[::-1]] if isinstance(move, Trade) else [move.gesture]

    def apply(self, seat: int, move: Move) -> None:
        self.traded = True
        if isinstance(move, Trade):
            swap = {move.mine: move.theirs, move.theirs: move.mine}
            self.hands = tuple([tuple([swap.get(card, card) for card in hand]) for hand in self.hands])
            self.say(seat, "traded {} for {}", move.mine, move.theirs)
        elif isinstance(move, Reap):
            self.hands = changed(self.hands, seat, tuple([card for card in self.hands[seat] if card not in move.cards]))
            self.reaped, self.barren = changed(self.reaped, seat, (*self.reaped[seat], move.cards)), 0
            self.say(seat, "laid down {}", move.cards)
        elif move is Pass():
            self.say(seat, "passed")
        if not sevens(frozenset(self.hands[seat])):
            self.end_turn(seat)

    def end_turn(self, seat: int) -> None:
        if drawn := self.show(self.take(1 if self.hands[seat] else 2)):
            self.give(seat, drawn)
            self.say(seat, "drew {}", drawn)
        if not self.deck and not sevens(frozenset(sum(self.hands, ()))):
            self.finish("No 7 was left to make")
        elif self.barren == len(self.everyone):
            self.finish("A round went by without a set")
        else:
            self.next_turn()

    def score(self, seat: int) -> int:
        return len(self.reaped[seat])

    def lay(self, table: Table) -> None:
        table.middle(3, 1.8)
        table.deck((1, 0.3))
        for seat, reaped in enumerate(self.reaped):
            count = f"{len(reaped)} set{'s' * (len(reaped) > 1)}"
            table.seat(seat, Row(self.hands[seat]), Stack(sum(reaped, ()), count, up=False))
            table.explain(seat, ", ".join("+".join(str(card.number) for card in cards) for cards in reaped))
        asked: dict[type, str] = {Trade: "Trade a card of yours for a rival's", Reap: "Pick cards that add up to 7"}
        table.prompt = asked.get(type(self.moves(self.mover)[0]), "You have nothing to trade")
