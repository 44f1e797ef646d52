from cardgames import sets
from sim3d.cards import (
    DECK,
    Bunch,
    Card,
    CardGame,
    Cards,
    Gesture,
    Hand,
    Move,
    Table,
    TableMove,
    changed,
    searching,
    without,
)

STEPS = {"left": -1, "right": 1}


class Take(TableMove):
    card: Card
    side: str
    text = "take {card} and {side}"


class TakeLast(TableMove):
    face: str
    text = "take the last face-{face} card"


class BentoBox(CardGame):
    id, title, japanese = "bento-box", "Bento Box", "お弁当"
    summary = "Draft a card that you can see, and a neighbour that you cannot."
    minutes = 5
    seats = range(2, 4)
    rules = f"""
The cards lie in three rows of six, face up and face down by turns. On your turn, take a face-up card, and with it the
face-down card to its left or right. Play until the table is empty.

- **Ruling:** the cards are laid like a chessboard, and a row closes up its gaps. Only you see your face-down card.
- **House rule:** two players take the last two cards one each, the face-up one first, so that both hold nine.
{sets.RULES}"""
    bots = searching(1500)
    zones = ("deck", "hands", "rows")

    def deal(self) -> None:
        self.rows: tuple[Cards, ...] = (self.take(6), self.take(6), self.take(6))
        self.up = self.shown = self.rows[0][::2] + self.rows[1][1::2] + self.rows[2][::2]

    def repertoire(self) -> list[Move]:
        return [*(Take(card, side) for card in DECK for side in STEPS), TakeLast("up"), TakeLast("down")]

    def moves(self, seat: int) -> list[Move]:
        if len(self.hands) == 2 and self.begun > 8:
            return [TakeLast("up" if self.begun == 9 else "down")]
        moves: list[Move] = []
        for row in self.rows:
            for place, card in enumerate(row):
                if card in self.up:
                    moves += [Take(card, "left")] * (place > 0) + [Take(card, "right")] * (place < len(row) - 1)
        return moves

    def taken_by(self, move: Take | TakeLast) -> Cards:
        if isinstance(move, TakeLast):
            return tuple(card for row in self.rows for card in row if (card in self.up) == (move.face == "up"))
        row = next(row for row in self.rows if move.card in row)
        return move.card, row[row.index(move.card) + STEPS[move.side]]

    def gestures(self, seat: int, move: Take | TakeLast) -> list[Gesture]:
        return [self.taken_by(move)] if move in self.moves(seat) else []

    def apply(self, seat: int, move: Take | TakeLast) -> None:
        taken = self.taken_by(move)
        for number, row in enumerate(self.rows):
            if taken[0] in row:
                rest = without(row, taken[0])
                self.rows = changed(self.rows, number, without(rest, taken[1]) if taken[1:] else rest)
        self.give(seat, taken)
        self.peek(seat, taken[-1:])
        if taken[0] in self.up:
            self.say(seat, "took {} and a face-down card" if taken[1:] else "took {}", taken[0])
        else:
            self.say(seat, "took the last card")
        self.next_turn() if any(self.rows) else self.finish("The last card was taken")

    def score(self, seat: int) -> int:
        return sets.hand_score(self.hands[seat])

    def lay(self, table: Table) -> None:
        table.middle(6, 3)
        for number, row in enumerate(self.rows):
            for place, card in enumerate(row):
                table.put(card, (place + (6 - len(row)) / 2, number), up=card in self.up)
        for seat, hand in enumerate(self.hands):
            if self.result:
                table.seat(seat, *sets.grouped(table, seat, hand))
            else:
                open_cards = tuple(card for card in hand if card in self.up)
                table.seat(seat, Bunch(open_cards), Hand(tuple(card for card in hand if card not in self.up)))
        last = len(self.hands) == 2 and self.begun > 8
        table.prompt = "Take the lit card" if last else "Take a face-up card, then a face-down one beside it"
