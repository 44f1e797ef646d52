from itertools import combinations

from sim3d.cards import (
    DECK,
    Card,
    CardGame,
    Cards,
    Gesture,
    Hand,
    Move,
    Row,
    Table,
    TableMove,
    changed,
    searching,
    total,
    without,
)


class Bid(TableMove):
    low: Card
    high: Card
    text = "play {low} and {high}"


class TheBluffs(CardGame):
    id, title, japanese = "the-bluffs", "The Bluffs", "はったり"
    summary = "Play two cards in secret. The highest number that nobody matched scores."
    minutes = 5
    seats = range(2, 4)
    rules = """
In each of three rounds, everybody lays two cards face down, and all are turned up together. The highest card that
nobody has matched scores its number for its owner. The rest are discarded. The most points win.

- **Ruling:** each player holds one whole suit.
- **Ruling:** cards of the same number cancel each other, so a low card can score. If every card is matched, nobody
  scores. A tie is a shared win.
"""
    bots = searching(6000)
    zones = ("deck", "hands", "played", "won", "discards")
    shuffled = False

    def deal(self) -> None:
        self.deal_suits()
        self.played: tuple[Cards, ...] = ()
        self.won: tuple[Cards, ...] = ((),) * len(self.everyone)
        self.discards: Cards = ()

    def begin_turn(self) -> None:
        self.together(self.everyone)

    def repertoire(self) -> list[Move]:
        return [Bid(low, high) for low, high in combinations(DECK, 2) if low.suit == high.suit]

    def moves(self, seat: int) -> list[Move]:
        return [Bid(low, high) for low, high in combinations(self.hands[seat], 2)]

    def why_not(self, seat: int, move: Move) -> str:
        return "Play two cards from your own hand."

    def gestures(self, seat: int, move: Bid) -> list[Gesture]:
        return [(move.low, move.high), (move.high, move.low)]

    def best(self) -> Card | None:
        cards = sum(self.played, ())
        numbers = [card.number for card in cards]
        unique = [number for number in numbers if numbers.count(number) == 1]
        return cards[numbers.index(max(unique))] if unique else None

    def reveal(self, moves: dict[int, Bid]) -> None:
        self.played = tuple([(bid.low, bid.high) for bid in moves.values()])
        self.hands = tuple([without(without(self.hands[seat], bid.low), bid.high) for seat, bid in moves.items()])
        for seat, pair in enumerate(self.played):
            self.say(seat, "played {}", pair)
        best, played, self.played = self.best(), self.played, ()
        self.discards += tuple([card for pair in played for card in pair if card is not best])
        for seat, pair in enumerate(played):
            if best in pair:
                self.won = changed(self.won, seat, (*self.won[seat], best))
                self.say(seat, "scored {}", best)
        self.next_turn() if self.hands[0] else self.finish("The last cards were played")

    def score(self, seat: int) -> int:
        return total(self.won[seat])

    def lay(self, table: Table) -> None:
        table.middle(9.5, 2)
        table.pile(self.discards, (8.5, 0.5), caption="discards")
        for seat, hand in enumerate(self.hands):
            pair, left = self.played[seat] if self.played else (), 3.5 + 2.5 * (seat - (len(self.hands) - 1) / 2)
            if seat == table.viewer and isinstance(table.sealed, Bid):
                pair = (table.sealed.low, table.sealed.high)
            for place, card in enumerate(pair):
                table.put(
                    card, (left + place, 0.5), up=bool(self.played), dim=bool(self.played) and card is not self.best()
                )
            if self.played:
                table.caption(self.name(seat), (left + 0.5, 1.15), seat)
            won = self.won[seat]
            table.seat(seat, Hand(tuple(card for card in hand if card not in pair)), Row(won, f"+{total(won)}"))
            table.explain(seat, "+".join(str(card.number) for card in won))
        table.status, table.prompt = f"round {min(self.begun, 3)} of 3", "Pick two cards to play"
        table.dwell_s = 2.2 * bool(self.played)
