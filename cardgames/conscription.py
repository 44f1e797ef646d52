from collections.abc import Hashable

from cardgames import sets
from sim3d.cards import DECK, Card, CardGame, Cards, Move, Table, TableMove, Tokens, changed, searching, without

COLUMNS = 6


class Claim(TableMove):
    card: Card
    text = "claim {card}"


class Conscription(CardGame):
    id, title, japanese = "conscription", "Conscription", "徴兵"
    summary = "Claim one card from every column, and spoil your rivals' sets."
    minutes = 5
    seats = range(2, 4)
    rules = f"""
All the cards lie face up, and each player has six tokens. On your turn, put a token on a free card, in a column where
you have none yet. When all are placed, take the cards that you claimed.

- **Ruling:** the cards lie in six columns of three, so everybody gets one card from each.
{sets.RULES}"""
    bots = searching(2000)
    zones = ("deck", "columns")

    def deal(self) -> None:
        self.shown = self.order
        self.columns: tuple[Cards, ...] = tuple([self.take(3) for _ in range(COLUMNS)])
        self.free = self.order
        self.barred: tuple[Cards, ...] = self.hands  # for each seat, the cards of the columns that it has used

    def repertoire(self) -> list[Move]:
        return [Claim(card) for card in DECK]

    def moves(self, seat: int) -> list[Move]:
        barred = self.barred[seat]
        return [Claim(card) for card in self.free if card not in barred]

    def why_not(self, seat: int, move: Claim) -> str:
        return "You have a token in that column already." if move.card in self.free else "That card has been claimed."

    def apply(self, seat: int, move: Claim) -> None:
        self.give(seat, (move.card,))
        self.free = without(self.free, move.card)
        self.barred = changed(self.barred, seat, self.barred[seat] + self.columns[self.order.index(move.card) // 3])
        self.say(seat, "claimed {}", move.card)
        self.next_turn() if self.begun < COLUMNS * len(self.everyone) else self.finish("The last token was placed")

    def score(self, seat: int) -> int:
        return sets.hand_score(self.hands[seat])

    def position(self) -> Hashable:
        return tuple(map(frozenset, self.hands))

    def lay(self, table: Table) -> None:
        table.middle(COLUMNS, 3)
        cells = {card: (column, row) for column, cards in enumerate(self.columns) for row, card in enumerate(cards)}
        for card in self.free if self.result else cells:
            table.put(card, cells[card], dim=bool(self.result))
        for seat, hand in enumerate(self.hands):
            groups = sets.grouped(table, seat, hand)
            table.seat(seat, *(groups if self.result else [Tokens(range(len(hand), COLUMNS))]))
            for number, card in enumerate(() if self.result else hand):
                table.token(seat, number, (cells[card][0] + 0.14, cells[card][1] + 0.16))
        table.prompt = "Claim a card in a column where you have none"
