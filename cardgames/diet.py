from collections.abc import Hashable

from cardgames.grid import around, beside, box
from sim3d.cards import (
    DECK,
    Card,
    CardGame,
    Cards,
    Cell,
    Gesture,
    Move,
    Option,
    Pass,
    Place,
    Row,
    Table,
    TableMove,
    searching,
    side,
    total,
)

WIDTH, HEIGHT = 5, 3
CELLS = [(column, row) for row in range(-1, HEIGHT + 1) for column in range(-1, WIDTH + 1)]
Grid = dict[Cell, Card]


class Send(TableMove):
    card: Card
    to: int
    text = "send {card} to seat {to}"

    @property
    def gesture(self) -> Gesture:
        return self.card, side(self.to)


class Shift(TableMove):
    card: Card
    cell: Cell
    text = "move {card} to {cell[0]},{cell[1]}"


class Remove(TableMove):
    card: Card
    text = "remove {card}"


class TakeBack(TableMove):
    card: Card
    text = "take back {card}"


class Skip(TableMove):
    text = "skip my next turn"


class Decline(TableMove):
    text = "leave the table as it is"


EFFECTS = {  # the number played: its option, what it asks, and the numbers that it acts on
    1: ("ones", "You may send a 2 or a 3 from the table to a rival", (2, 3)),
    2: ("twos", "You may move an odd card to another legal place", (1, 3, 5)),
    3: ("threes", "You may move an even card to another legal place", (2, 4, 6)),
    4: ("fours", "You may remove a 5 or a 6 from the game", (5, 6)),
    5: ("fives", "You may remove a 5 or a 6 from the game", (5, 6)),
    6: ("sixes", "Take a 1 back from the table, or skip your next turn", (1,)),
}


class Diet(CardGame):
    id, title, japanese = "diet", "Diet", "ダイエット"
    summary = "Lay your suit out like dominoes, on a table that is too small."
    minutes = 5
    seats = range(2, 4)
    options = (
        Option("wrap", False, "1 meets 6", "A 1 and a 6 may touch."),
        Option("ones", False, "Ones send", "A 1 may send a 2 or 3 to a rival's hand."),
        Option("twos", False, "Twos move", "A 2 may move an odd card."),
        Option("threes", False, "Threes move", "A 3 may move an even card."),
        Option("fours", False, "Fours remove", "A 4 may remove a 5 or 6 from the game."),
        Option("fives", False, "Fives remove", "A 5 may remove a 5 or 6 from the game."),
        Option("sixes", False, "Sixes cost", "A 6 takes back a 1, or skips your next turn."),
        Option("free_start", False, "Free start", "Open with a 2, 3 or 4."),
    )
    rules = """
Each player holds one suit, and the first opens with a 3. On your turn, lay a card beside one on the table. It must be
one higher or one lower than every card that it touches, and the table may not grow past five cards by three. If you
cannot, pass.

Whoever empties their hand wins. If all pass in a row, the lowest sum in hand wins. Eight advanced rules are options.

- **Ruling:** hands are open, and you must play if you can. The five by three is measured round the cards, wherever
  they lie. A tie is a shared win.
- **Ruling:** only a card played from the hand has an effect, and never on itself. The effect comes before the check
  for an empty hand. A moved card must go to another cell that is legal without it, and may leave the table split.
- **Ruling:** a 1 may send any 2 or 3 to any rival. A 6 with no 1 on the table must skip, and a skipped turn breaks a
  row of passes.
"""
    bots = searching(1000)
    zones = ("deck", "hands", "grid", "removed")
    shuffled, lowest_wins, unit = False, True, "points left"

    def deal(self) -> None:
        self.deal_suits()
        self.grid: Grid = {}  # its top left corner is always 0,0
        self.removed: Cards = ()
        self.acting: Card | None = None  # just played, with its effect to come
        self.skipping: tuple[int, ...] = ()
        self.steps = (1, 5) if self.setup.options["wrap"] else (1,)

    def repertoire(self) -> list[Move]:
        moves: list[Move] = [Pass(), Skip(), Decline()]
        for card in DECK:
            moves += [Remove(card), TakeBack(card), *(Send(card, seat) for seat in self.everyone)]
            moves += [kind(card, cell) for kind in (Place, Shift) for cell in CELLS]
        return moves

    def room(self, grid: Grid) -> list[Cell]:
        left, top, width, height = box(grid)
        columns, rows = range(left + width - WIDTH, left + WIDTH), range(top + height - HEIGHT, top + HEIGHT)
        return [cell for cell in around(grid) if cell[0] in columns and cell[1] in rows]

    def clash(self, card: Card, cell: Cell, grid: Grid) -> Card | None:
        for near in beside(cell):
            if near in grid and abs(grid[near].number - card.number) not in self.steps:
                return grid[near]
        return None

    def moves(self, seat: int) -> list[Move]:
        hand, grid = self.hands[seat], self.grid
        if self.acting:
            return [*self.effects(seat, self.acting), Skip() if self.acting.number == 6 else Decline()]
        if not grid:
            openers = (2, 3, 4) if self.setup.options["free_start"] else (3,)
            return [Place(card, (0, 0)) for card in hand if card.number in openers]
        room = self.room(grid)
        return [Place(card, cell) for card in hand for cell in room if not self.clash(card, cell, grid)] or [Pass()]

    def effects(self, seat: int, played: Card) -> list[Move]:
        numbers = EFFECTS[played.number][2]
        others = [card for _, card in sorted(self.grid.items()) if card is not played and card.number in numbers]
        if played.number == 1:
            return [Send(card, to) for card in others for to in self.everyone if to != seat]
        if played.number in (4, 5):
            return [Remove(card) for card in others]
        if played.number == 6:
            return [TakeBack(card) for card in others]
        moves: list[Move] = []
        for card in others:
            rest = self.lifted(card)
            free = [cell for cell in self.room(rest) if cell not in self.grid]
            moves += [Shift(card, cell) for cell in free if not self.clash(card, cell, rest)]
        return moves

    def lifted(self, card: Card) -> Grid:
        return {cell: other for cell, other in self.grid.items() if other is not card}

    def why_not(self, seat: int, move: Move) -> str | None:
        if self.acting and (card := getattr(move, "card", None)):
            if card not in self.grid.values() or card is self.acting:
                return "The effect is on another card that lies on the table."
            if card.number not in EFFECTS[self.acting.number][2]:
                return f"A {self.acting.number} has no effect on a {card.number}."
        if not isinstance(move, Place | Shift) or isinstance(move, Shift) != bool(self.acting):
            return "You can play a card, so you may not pass." if move is Pass() and not self.acting else None
        if isinstance(move, Place) and move.card not in self.hands[seat]:
            return "Play from your own hand."
        if not (rest := self.lifted(move.card)) or (self.acting and self.acting.number not in (2, 3)):
            return None
        if move.cell in self.grid:
            return "There is a card there already."
        if move.cell not in self.room(rest):
            return "A card must touch another, and the table may be only five cards by three."
        clash = self.clash(move.card, move.cell, rest)
        return f"A {move.card.number} may not touch a {clash.number}: neighbours differ by one." if clash else None

    def apply(self, seat: int, move: Move) -> None:
        self.acting = None
        if move is Pass():
            self.pass_turn(seat)
            return
        self.passes = 0
        if isinstance(move, Place):
            self.spend(seat, move.card)
            self.settle(self.grid | {move.cell: move.card})
            self.say(seat, "laid {}", move.card)
            number = move.card.number
            if self.setup.options[EFFECTS[number][0]] and (number == 6 or self.effects(seat, move.card)):
                self.acting = move.card
                return
        else:
            self.take_effect(seat, move)
        self.next_turn() if self.hands[seat] else self.finish(f"{self.name(seat)} laid every card")

    def take_effect(self, seat: int, move: Move) -> None:
        if isinstance(move, Shift):
            self.settle(self.lifted(move.card) | {move.cell: move.card})
            self.say(seat, "moved {}", move.card)
        elif isinstance(move, Remove):
            self.settle(self.lifted(move.card))
            self.removed += (move.card,)
            self.say(seat, "removed {}", move.card)
        elif isinstance(move, Send | TakeBack):
            to = move.to if isinstance(move, Send) else seat
            self.settle(self.lifted(move.card))
            self.give(to, (move.card,))
            self.say(seat, "took back {}" if to == seat else "sent {} to {}", move.card, self.name(to))
        elif move is Skip():
            self.skipping += (seat,)
            self.say(seat, "will skip a turn")

    def settle(self, grid: Grid) -> None:
        left, top, _, _ = box(grid)
        self.grid = {(column - left, row - top): card for (column, row), card in grid.items()} if left or top else grid

    def begin_turn(self) -> None:
        if self.mover in self.skipping:
            self.skipping, self.passes = tuple(seat for seat in self.skipping if seat != self.mover), 0
            self.say(self.mover, "skipped a turn")
            self.next_turn()

    def score(self, seat: int) -> int:
        return total(self.hands[seat])

    def position(self) -> Hashable:
        grid = frozenset([(cell, card.number) for cell, card in self.grid.items()])
        hands = tuple([tuple(sorted([card.number for card in hand])) for hand in self.hands])
        acting = self.acting and next(cell for cell, card in self.grid.items() if card is self.acting)
        return grid, hands, acting, self.skipping, self.passes, self.mover

    def lay(self, table: Table) -> None:
        _, _, width, height = box(self.grid or [(0, 0)])
        columns, rows = WIDTH + 2, HEIGHT + (2 if any(self.setup.options[name] for name in ("twos", "threes")) else 1)
        table.middle(columns, rows, ((width - columns) / 2, (height - rows) / 2))
        for cell, card in self.grid.items():
            table.put(card, cell)
        for cell in around(self.grid) or [(0, 0)]:
            table.spot(cell, marked=not self.grid or cell in self.room(self.grid))
        for seat, hand in enumerate(self.hands):
            table.seat(seat, Row(hand))
            table.explain(seat, "+".join(str(card.number) for card in hand))
        opening = "Open with a 2, 3 or 4" if self.setup.options["free_start"] else "Open with your 3"
        usual = "Lay a card one away from all that it touches" if self.grid else opening
        table.prompt = EFFECTS[self.acting.number][1] if self.acting else usual
