from dataclasses import replace

from cardgames import sets
from sim3d.cards import DECK, Card, CardGame, Cards, Hand, Move, Table, TableMove, searching, without


class Keep(TableMove):
    card: Card
    text = "keep {card}"


class SushiBelt(CardGame):
    id, title, japanese = "sushi-belt", "Sushi Belt", "回転寿司"
    summary = "Keep one card and send the rest of your hand round the table."
    minutes = 5
    seats = range(2, 4)
    rules = f"""
All the cards are dealt out. In each round everybody keeps one card, face down, and passes the rest of their hand to
the left. The kept cards are then turned up. Play until the hands are empty.

- **Ruling:** nobody sees a choice until all have chosen.
{sets.RULES}"""
    bots = searching(2000)
    zones = ("deck", "hands", "kept")

    def deal(self) -> None:
        self.deal_hands(len(DECK) // len(self.everyone))
        self.kept: tuple[Cards, ...] = ((),) * len(self.everyone)

    def begin_turn(self) -> None:
        self.together(self.everyone)

    def repertoire(self) -> list[Move]:
        return [Keep(card) for card in DECK]

    def moves(self, seat: int) -> list[Move]:
        return [Keep(card) for card in self.hands[seat]]

    def why_not(self, seat: int, move: Move) -> str:
        return "Keep a card from the hand that you hold now."

    def reveal(self, moves: dict[int, Keep]) -> None:
        cards = tuple([move.card for move in moves.values()])
        rests = list(map(without, self.hands, cards))
        self.kept = tuple([(*kept, card) for kept, card in zip(self.kept, cards, strict=True)])
        self.hands = (rests[-1], *rests[:-1])
        if self.begun < len(self.everyone):  # after that, each hand has been all the way round
            for seat, hand in enumerate(self.hands):
                self.peek(seat, hand)
        self.show(cards)
        for seat, card in enumerate(cards):
            self.say(seat, "kept {}", card)
        self.next_turn() if self.hands[0] else self.finish("The belt was empty")

    def score(self, seat: int) -> int:
        return sets.hand_score(self.kept[seat])

    def lay(self, table: Table) -> None:
        table.middle(3, 1.3)
        for seat, hand in enumerate(self.hands):
            if seat == table.viewer and isinstance(table.sealed, Keep):
                hand = without(hand, table.sealed.card)
                table.put(table.sealed.card, (1, 0.15), up=False)
            kept = [replace(row, caption=f"kept: {row.caption}") for row in sets.grouped(table, seat, self.kept[seat])]
            table.seat(seat, Hand(hand, "to choose from" if seat == table.viewer else ""), *kept)
        table.prompt = "Keep one card. The rest go to the left"
