from cardgames.grid import around, box
from sim3d.cards import DECK, Card, CardGame, Cell, Hand, Move, Pass, Place, Table, searching

GOAL, MOST_LINES = 12, 10
REACH = range(1 - len(DECK), len(DECK))
Line = tuple[int, int]  # 0 and a column, or 1 and a row


class RowsOfTwelve(CardGame):
    id, title, japanese = "rows-of-twelve", "Rows of Twelve", "十二並び"
    summary = "Build a crossword of numbers, and finish the lines that add up to twelve."
    minutes = 10
    seats = range(1, 4)
    rules = """
Each player is dealt three cards, and one is turned up on the table. On your turn, lay a card beside another, then
draw. No row or column may add up to more than 12, counted across any gaps. You score a point for each row or column
that your card brings to exactly 12. The most points win.

- **Ruling:** the table has no edge. One card can score two points, for its row and its column.
- **Ruling:** you must play if you can. If not, pass without drawing. The game ends when all pass in a row, or every
  card is laid. A tie is a shared win, and alone you play for the score.
"""
    bots = searching(1000)
    zones = ("deck", "hands", "grid")

    def deal(self) -> None:
        self.deal_hands(3)
        (card,) = self.show(self.take())
        self.grid: dict[Cell, Card] = {(0, 0): card}
        self.totals: dict[Line, int] = {(0, 0): card.number, (1, 0): card.number}
        self.made: dict[Line, int] = {}  # by which seat

    def repertoire(self) -> list[Move]:
        cells = [(column, row) for row in REACH for column in REACH if abs(column) + abs(row) in REACH]
        return [Pass(), *(Place(card, cell) for card in DECK for cell in cells)]

    def moves(self, seat: int) -> list[Move]:
        sums = self.totals.get
        room = [(cell, GOAL - max(sums((0, cell[0]), 0), sums((1, cell[1]), 0))) for cell in around(self.grid)]
        return [Place(card, cell) for card in self.hands[seat] for cell, most in room if card.number <= most] or [
            Pass()
        ]

    def why_not(self, seat: int, move: Move) -> str:
        if not isinstance(move, Place):
            return "You can play a card, so you may not pass."
        if move.card not in self.hands[seat]:
            return "Play from your own hand."
        if move.cell not in around(self.grid):
            return "A card goes in an empty place beside another."
        highest, axis = max((self.totals.get(line, 0), line[0]) for line in enumerate(move.cell))
        return f"That would bring the {('column', 'row')[axis]} to {highest + move.card.number}, which is over 12."

    def apply(self, seat: int, move: Place | Pass) -> None:
        if isinstance(move, Pass):
            self.pass_turn(seat)
            return
        self.passes = 0
        self.spend(seat, move.card)
        self.show((move.card,))
        self.grid = self.grid | {move.cell: move.card}
        lines = {line: self.totals.get(line, 0) + move.card.number for line in enumerate(move.cell)}
        self.totals = self.totals | lines
        if made := {line: seat for line, reached in lines.items() if reached == GOAL}:
            self.made = self.made | made
        if self.deck:
            self.draw(seat)
        self.say(seat, ("laid {}", "made twelve with {}", "made twelve both ways with {}")[len(made)], move.card)
        self.next_turn() if any(self.hands) else self.finish("The last card was laid")

    def score(self, seat: int) -> int:
        return list(self.made.values()).count(seat)

    def achievement(self) -> float | None:
        return len(self.made) / MOST_LINES if len(self.everyone) == 1 else None

    def lay(self, table: Table) -> None:
        left, top, width, height = box(self.grid)
        right, bottom = left + width - 1, top + height - 1
        table.middle(width + 4.6, height + 2.45, (left - 2.6, top - 1))
        table.deck((left - 2.5, (top + bottom) / 2))
        for cell, card in self.grid.items():
            table.put(card, cell)
        for cell in around(self.grid):
            table.spot(cell)
        for (axis, place), reached in self.totals.items():
            seat = self.made.get((axis, place))
            start, end = (
                ((left - 0.5, place), (right + 1.75, place)) if axis else ((place, top - 0.5), (place, bottom + 1.65))
            )
            table.caption(str(reached), end, seat)
            if seat is not None:
                table.line(start, end, seat)
        for seat, hand in enumerate(self.hands):
            table.seat(seat, Hand(hand))
            axes = [axis for (axis, _), maker in self.made.items() if maker == seat]
            counts = [(axes.count(1), "row"), (axes.count(0), "column")]
            table.explain(seat, " and ".join(f"{count} {line}{'s' * (count > 1)}" for count, line in counts if count))
        table.prompt = "Lay a card. A row or column of exactly 12 scores"
