from cardgames.grid import cells
from sim3d.cards import Card, CardGame, Cell, Flip, Move, Option, Table, TableMove, Tokens, searching

SIDE, TOKENS = 4, 12
CELLS = cells(SIDE, SIDE)
SIGHT: dict[tuple[str, int], list[Cell]] = {  # from each chair, the cells in the order that it sees them
    (edge, line + 1): [(line, step) if edge in ("top", "bottom") else (step, line) for step in steps]
    for edge, steps in (
        ("top", range(4)),
        ("bottom", range(3, -1, -1)),
        ("left", range(4)),
        ("right", range(3, -1, -1)),
    )
    for line in range(SIDE)
}
Chair = tuple[str, int]


class Sit(TableMove):
    chair: Chair
    text = "sit {chair[0]} {chair[1]}"


def outside(chair: Chair, by: float, of: Cell | None = None) -> tuple[float, float]:
    """So many card widths towards a chair, from the middle of its own card or of another in its line."""
    (column, row), (next_column, next_row) = SIGHT[chair][:2]
    x, y = of or (column, row)
    return x + (column - next_column) * by, y + (row - next_row) * (by * 0.74 + 0.13)


class TheBigTable(CardGame):
    id, title, japanese = "the-big-table", "The Big Table", "大きなテーブル"
    summary = "Uncover the dishes, and seat your guests where they see the best."
    minutes = 10
    seats = range(2, 5)
    options = (Option("all_seats", False, "Sixteen seats", "A corner card seats two guests, one on each side."),)
    rules = """
Sixteen cards lie face down in a square. On your turn, turn one up, then seat one of your tokens beside a card at the
edge that has none. When all are seated, each token scores the card that it sees. The most points win.

- **House rule:** the players share twelve tokens equally.
- **House rule:** a token looks straight in along its line, over face-down cards, and sees the first that is face up.
  Only the end of the game counts, so a later card can block a view. Tokens may see the same card.
- **Ruling:** the card that you turn need not be near your seat. At a corner you choose the side. A tie is a shared win.
"""
    bots = searching(2500)
    zones = ("deck", "grid")

    def deal(self) -> None:
        self.grid: dict[Cell, Card] = dict(zip(CELLS, self.take(len(CELLS)), strict=True))
        self.down = CELLS
        self.free: tuple[Chair, ...] = tuple(SIGHT)
        self.guests: tuple[tuple[Chair, int], ...] = ()  # in the order seated, each with its host

    @property
    def seating_now(self) -> bool:
        return len(self.down) + len(self.guests) < len(CELLS)

    def repertoire(self) -> list[Move]:
        return [*map(Flip, CELLS), *map(Sit, SIGHT)]

    def moves(self, seat: int) -> list[Move]:
        return [*map(Sit, self.free)] if self.seating_now else [*map(Flip, self.down)]

    def why_not(self, seat: int, move: Move) -> str:
        if isinstance(move, Flip):
            return "Now seat a token at the edge." if self.seating_now else "That card is face up already."
        return "That card has a guest already." if self.seating_now else "Turn a card up first."

    def apply(self, seat: int, move: Flip | Sit) -> None:
        if isinstance(move, Flip):
            self.down = tuple([cell for cell in self.down if cell != move.cell])
            self.say(seat, "turned up {}", *self.show((self.grid[move.cell],)))
            return
        self.guests += ((move.chair, seat),)
        dish = None if self.setup.options["all_seats"] else SIGHT[move.chair][0]
        self.free = tuple([chair for chair in self.free if chair != move.chair and SIGHT[chair][0] != dish])
        self.say(seat, "seated a guest at the {}", move.chair[0])
        self.next_turn() if len(self.guests) < TOKENS else self.finish("The last guest was seated")

    def sees(self, chair: Chair) -> Cell | None:
        return next((cell for cell in SIGHT[chair] if cell not in self.down), None)

    def dishes(self, seat: int) -> list[int]:
        seen = [self.sees(chair) for chair, host in self.guests if host == seat]
        return [self.grid[cell].number if cell else 0 for cell in seen]

    def score(self, seat: int) -> int:
        return sum(self.dishes(seat))

    def lay(self, table: Table) -> None:
        table.middle(7, 5.5, (-1.5, -0.75))
        for cell, card in self.grid.items():
            table.put(card, cell, up=cell not in self.down)
        for chair in SIGHT:
            table.spot(outside(chair, 0.8), marked=chair in self.free, small=True)
            table.alias(chair, outside(chair, 0.8))
        for seat in self.everyone:
            chairs, dishes = [chair for chair, host in self.guests if host == seat], self.dishes(seat)
            for number, (chair, dish) in enumerate(zip(chairs, dishes, strict=True)):
                table.token(seat, number, outside(chair, 0.8))
                table.caption(f"+{dish}", outside(chair, 1.22 if outside(chair, 1)[0] in range(4) else 1.42), seat)
                if seen := self.sees(chair):
                    table.line(outside(chair, 0.8), outside(chair, 0.4, seen), seat)
            table.seat(seat, Tokens(range(len(chairs), TOKENS // len(self.everyone))))
            table.explain(seat, "+".join(map(str, dishes)))
        table.prompt = "Seat a token where it will see a high card" if self.seating_now else "Turn up a card"
