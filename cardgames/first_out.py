from sim3d.cards import DECK, Card, CardGame, Cards, Draw, Hand, Move, Table, TableMove, searching


class Discard(TableMove):
    card: Card
    text = "discard {card}"


class FirstOut(CardGame):
    id, title, japanese = "first-out", "First Out", "あがり"
    summary = "Shed your hand by playing one higher or one lower than the pile."
    minutes, for_children = 3, True
    seats = range(2, 4)
    rules = """
Each player is dealt three cards, and one more is turned up to begin the pile. On your turn, discard a card whose
number is one away from the top of the pile. If you have none, draw a card.

Whoever empties their hand wins. If the deck runs out first, the fewest cards win.

- **Ruling:** you must discard if you can, and only one card. A card that you draw waits until your next turn.
- **Ruling:** the game stops the moment that the last card is drawn, and that card counts. A tie is a shared win.
"""
    bots = searching(2000)
    zones = ("deck", "hands", "discards")
    lowest_wins, unit = True, "cards"

    def deal(self) -> None:
        self.deal_hands(3)
        self.discards: Cards = self.show(self.take())

    def repertoire(self) -> list[Move]:
        return [Draw(), *map(Discard, DECK)]

    def moves(self, seat: int) -> list[Move]:
        top = self.discards[-1].number
        return [Discard(card) for card in self.hands[seat] if abs(card.number - top) == 1] or [Draw()]

    def why_not(self, seat: int, move: Move) -> str:
        if not isinstance(move, Discard):
            return "You have a card to discard, so you may not draw."
        held = move.card in self.hands[seat]
        return f"Only {self.wanted()} goes on a {self.discards[-1].number}." if held else "Play from your own hand."

    def wanted(self) -> str:
        top = self.discards[-1].number
        return " or ".join(f"a {number}" for number in (top - 1, top + 1) if 1 <= number <= 6)

    def apply(self, seat: int, move: Move) -> None:
        if isinstance(move, Discard):
            self.spend(seat, move.card)
            self.discards += self.show((move.card,))
            self.say(seat, "discarded {}", move.card)
        else:
            top = self.discards[-1].number
            self.vouch(self.hands[seat], (top - 1, top + 1), most=0)
            self.draw(seat)
            self.say(seat, "drew a card")
        if not self.hands[seat]:
            self.finish(f"{self.name(seat)} went out")
        elif not self.deck:
            self.finish("The deck ran out")
        else:
            self.next_turn()

    def score(self, seat: int) -> int:
        return len(self.hands[seat])

    def lay(self, table: Table) -> None:
        table.middle(3, 2)
        table.deck((0.2, 0.4))
        table.pile(self.discards, (1.8, 0.4), up=True)
        for seat, hand in enumerate(self.hands):
            table.seat(seat, Hand(hand))
        table.prompt = f"Discard {self.wanted()}, or draw if you cannot"
