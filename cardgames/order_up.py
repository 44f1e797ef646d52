import functools

from cardgames.experts.memory import guess_the_next
from sim3d.cards import DECK, SUITS, Card, CardGame, Cards, Move, Option, Table, TableMove, bots_from

MAX_RESTARTS = 1000


class Guess(TableMove):
    kind: str
    text = "{kind}"

    @property
    def gesture(self) -> tuple[str]:
        return (self.kind.capitalize(),)


def kind_of(card: Card, mode: str) -> str:
    if mode == "parity":
        return "odd" if card.number % 2 else "even"
    return {"suit": SUITS[card.suit], "number": str(card.number), "both": card.name}[mode].lower()


@functools.cache
def guesses(mode: str) -> dict[Card, Guess]:
    """The right one for each card."""
    return {card: Guess(kind_of(card, mode)) for card in DECK}


class OrderUp(CardGame):
    id, title, japanese = "order-up", "Order Up", "注文"
    summary = "Call the deck card by card. One slip, and you start again."
    minutes = 5
    seats = range(1, 2)
    options = (
        Option("goal", 6, "Goal", "How many cards to call in a row.", range(1, 19)),
        Option(
            "mode",
            "parity",
            "Call",
            "What you must say of each card. Parity is odd or even.",
            ("parity", "suit", "number", "both"),
        ),
    )
    rules = """
The deck is shuffled once. Say whether the top card is odd or even, and turn it up. If you were right, go on to the
next. If not, the cards go back on the deck in the same order, and you start again. Reach your goal with as few
restarts as you can. For a harder game, call the suit, the number, or both.

- **Ruling:** the card that you missed is shown, and goes back in its place.
- **House rule:** you may give up, and the game stops at 1,000 restarts.
"""
    bots = bots_from(guess_the_next, slips=0)
    zones = ("deck", "called")
    memory, lowest_wins, unit = True, True, "restarts"

    def deal(self) -> None:
        self.called: Cards = ()
        self.missed = False
        self.restarts = 0
        self.goal: int = self.setup.options["goal"]
        self.mode: str = self.setup.options["mode"]

    def right_call(self, card: Card) -> Guess:
        return guesses(self.mode)[card]

    def repertoire(self) -> list[Move]:
        return list(dict.fromkeys(guesses(self.mode).values()))

    def moves(self, seat: int) -> list[Move]:
        return self.repertoire()

    def apply(self, seat: int, move: Guess) -> None:
        (card,) = turned = self.show(self.take())
        self.called += turned
        self.missed = move is not self.right_call(card)
        self.say(seat, "called {}, and missed: {}" if self.missed else "called {}: {}", move.kind, card)
        if self.missed:
            self.deck, self.called, self.missed = self.order, (), False
            self.restarts += 1
            self.say(seat, "started again")
        if len(self.called) == self.goal:
            self.finish("The order was complete")
        elif self.restarts == MAX_RESTARTS:
            self.finish(f"The cap of {MAX_RESTARTS:,} restarts was reached")
        else:
            self.next_turn()

    def score(self, seat: int) -> int:
        return self.restarts

    def achievement(self) -> float:
        return (len(self.called) == self.goal) / (1 + self.restarts)

    def lay(self, table: Table) -> None:
        rows = (self.goal + 5) // 6
        table.middle(8, max(rows, 2), (0, -0.3 * (rows == 1)))
        table.deck((0.2, (rows - 1) / 2))
        for place in range(self.goal):
            table.spot(cell := (2 + place % 6, place // 6))
            if place < len(self.called):
                table.put(self.called[place], cell, dim=self.missed and place == len(self.called) - 1)
        table.status = f"{len(self.called) - self.missed} of {self.goal}"
        table.prompt = "Call the top card of the deck"
        table.dwell_s = 1.6 * self.missed
