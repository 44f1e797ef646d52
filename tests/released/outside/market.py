"""A game that is no fun, and uses every hook and call that high_card.py does not."""

from sim3d.cards import (
    DECK,
    NUMBERS,
    Bunch,
    Card,
    CardGame,
    Cell,
    Draw,
    Flip,
    Gesture,
    Hand,
    Option,
    Pass,
    Place,
    Row,
    Stack,
    Stop,
    TableMove,
    Tokens,
    bots_from,
    side,
    total,
)

MAT: Cell = (2, 1)


class Give(TableMove):
    card: Card
    to: int
    text = "give {card} to {to}"


class Sweep(TableMove):
    text = "sweep"


def first(view, moves, rng):
    return moves[0]


class Market(CardGame):
    id, title, japanese = "outside-market", "Market", "いちば"
    summary = "Be rid of your cards."
    rules = "The lowest hand wins."
    seats = range(1, 4)
    minutes, for_children = 7, False
    options = (
        Option("again", False, "Again", "Whoever flips goes again."),
        Option("cards", 2, "Cards", "Dealt to each player.", range(2, 4)),
    )
    lowest_wins, memory, unit = True, True, "pips"
    bots = bots_from(first)
    zones = ("deck", "hands", "stall", "bin", "mat")

    def deal(self):
        self.deal_hands(self.setup.options["cards"])
        self.stall, self.bin, self.mat, self.flipped = self.take(2), self.show(self.take()), (), ()
        self.made = 0
        self.peek(0, self.stall[:1])

    def repertoire(self):
        gifts = [Give(card, seat) for card in DECK for seat in self.everyone]
        return [Draw(), Pass(), Stop(), Sweep(), Flip((0, 0)), Flip((1, 0)), *(Place(c, MAT) for c in DECK), *gifts]

    def moves(self, seat):
        if self.made == 7 and self.setup.options["again"]:
            return [Sweep()]
        hand = self.hands[seat]
        moves = [Draw()] * bool(self.deck) + [Pass()] + [Stop()] * (self.made > 9)
        moves += [Flip((column, 0)) for column in range(len(self.stall)) if column not in self.flipped]
        moves += [Place(card, MAT) for card in hand if not self.mat]
        return moves + [Give(card, other) for card in hand for other in self.everyone if other != seat]

    def why_not(self, seat, move):
        return "The market is still open." if move == Stop() else None

    def gestures(self, seat, move) -> list[Gesture]:
        return [(move.card, side(move.to))] if isinstance(move, Give) else super().gestures(seat, move)

    def apply(self, seat, move):
        self.made += 1
        if move == Pass():
            for number in NUMBERS:
                count = sum(card.number == number for card in self.hands[seat])
                self.vouch(self.hands[seat], [number], least=count, most=count)
            self.say(seat, "holds {}", str(sorted(card.number for card in self.hands[seat])))
            return self.pass_turn(seat)
        self.passes = 0
        if move == Stop() or self.made > 16:
            return self.finish("The market closed")
        if move == Draw():
            self.draw(seat)
            self.say(seat, "drew")
        elif move == Sweep():
            self.say(seat, "swept the table")
            self.hands, self.stall, self.bin, self.mat = ((),) * len(self.everyone), (), (), ()
            self.shuffle()
        elif isinstance(move, Flip):
            self.flipped += (move.cell[0],)
            self.say(seat, "flipped {}", *self.show((self.stall[move.cell[0]],)))
            if self.setup.options["again"]:
                return self.turn_to(seat)
        else:
            self.spend(seat, move.card)
            if isinstance(move, Give):
                self.give(move.to, self.show((move.card,)))
            else:
                self.mat = self.show((move.card,))
            self.say(seat, "parted with {}", move.card)
        return self.next_turn()

    def score(self, seat):
        return total(self.hands[seat])

    def achievement(self):
        return 0.25 if len(self.everyone) == 1 else None

    def position(self):
        return self.made, self.passes, self.hands, self.mat, self.flipped

    def lay(self, table):
        table.middle(columns=4, rows=2)
        for column, card in enumerate(self.stall):
            table.put(card, (column, 0))
        table.deck((3, 0))
        table.pile(self.mat, MAT) if self.mat else table.spot(MAT)
        table.token(0, 0, (0, 1))
        table.caption("Stall", (1, 1))
        table.line((0, 1), (1, 1))
        for seat in self.everyone:
            beside = (Row, Bunch, Stack)[seat](self.bin if seat == len(self.everyone) - 1 else ())
            table.seat(seat, Hand(self.hands[seat]), beside, Tokens(range(1, 3)))
            table.explain(seat, f"{len(self.hands[seat])} cards")
        table.prompt = "Trade"
