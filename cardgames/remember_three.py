from cardgames.experts.memory import turn_up_a_set
from cardgames.grid import cells
from sim3d.cards import Card, CardGame, Cell, Flip, Move, Stack, Table, bots_from

CELLS = cells(6, 3)
MAX_ATTEMPTS = 1000


class RememberThree(CardGame):
    id, title, japanese = "remember-three", "Remember Three", "覚え三"
    summary = "The game of pairs, but you must find all three of a number."
    minutes, for_children = 5, True
    seats = range(2, 5)
    rules = """
The cards lie face down in three rows of six. On your turn, turn up three. If they are the same number, keep them and
go again. If not, turn them back, and the next player tries.

- **Ruling:** cards are turned one at a time, always all three, and stay in their places. The most sets win, and a tie
  is a shared win.
- **House rule:** after 1,000 attempts the game is scored as it stands.
"""
    bots = bots_from(turn_up_a_set, slips=0)
    zones = ("deck", "hands", "grid")
    memory, unit = True, "sets"

    def deal(self) -> None:
        self.grid: dict[Cell, Card] = dict(zip(CELLS, self.take(18), strict=True))
        self.turned: tuple[Cell, ...] = ()

    def repertoire(self) -> list[Move]:
        return [Flip(cell) for cell in CELLS]

    def moves(self, seat: int) -> list[Move]:
        return [Flip(cell) for cell in self.grid if cell not in self.turned]

    def why_not(self, seat: int, move: Flip) -> str:
        return "That card is face up already." if move.cell in self.turned else "That card has been taken."

    def apply(self, seat: int, move: Flip) -> None:
        self.turned += (move.cell,)
        self.say(seat, "turned up {}", *self.show((self.grid[move.cell],)))
        if len(self.turned) < 3:
            return
        cards, self.turned = tuple([self.grid[cell] for cell in self.turned]), ()
        if found := cards[0].number == cards[1].number == cards[2].number:
            self.grid = {cell: card for cell, card in self.grid.items() if card not in cards}
            self.give(seat, cards)
        self.say(seat, "found a set" if found else "missed")
        if not self.grid:
            self.finish("The last set was found")
        elif self.begun == MAX_ATTEMPTS:
            self.finish(f"The cap of {MAX_ATTEMPTS:,} attempts was reached")
        else:
            self.turn_to(seat) if found else self.next_turn()

    def score(self, seat: int) -> int:
        return len(self.hands[seat]) // 3

    def lay(self, table: Table) -> None:
        table.middle(6, 3)
        for cell, card in self.grid.items():
            table.put(card, cell, up=cell in self.turned or bool(self.result))
        for seat, hand in enumerate(self.hands):
            table.seat(seat, Stack(()), *(Stack(hand[start : start + 3]) for start in range(0, len(hand), 3)))
        table.prompt = ("Turn up three of one number", "Turn up a second card", "Turn up a third card", "")[
            len(self.turned)
        ]
        table.dwell_s = 1.8 * (len(self.turned) == 3)
