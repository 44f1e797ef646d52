from cardgames.experts.luck import oink
from sim3d.cards import CardGame, Cards, Draw, Move, Stop, Table, bots_from, changed, total

ROUNDS = 3


class Oinker(CardGame):
    id, title, japanese = "oinker", "Oinker", "ブタ"
    summary = "Keep drawing pairs for points, until you stop or a 1 takes them away."
    minutes = 3
    seats = range(2, 5)
    rules = """
Everybody has three turns. On yours, shuffle the deck and turn up two cards. Go on turning up two at a time, or stop
and bank all that you have turned. The highest bank wins.

A 1 ends your turn with nothing. Two 1s together empty your bank as well. After any other pair you must draw again.

- **Ruling:** a pair means the two cards just drawn, and its numbers count. Cards stay out until the turn is over, so
  the eighth draw always fails. A tie is a shared win.
"""
    bots = bots_from(oink)
    zones = ("deck", "drawn")
    unit = "banked"
    rounds = ROUNDS

    def deal(self) -> None:
        self.banked: tuple[tuple[int, ...], ...] = ((),) * len(self.everyone)  # turn by turn
        self.drawn: Cards = ()

    def repertoire(self) -> list[Move]:
        return [Draw(), Stop()]

    def moves(self, seat: int) -> list[Move]:
        return [Draw(), Stop()] if self.drawn and self.drawn[-1].number != self.drawn[-2].number else [Draw()]

    def why_not(self, seat: int, move: Move) -> str:
        return "After a pair you must draw again." if self.drawn else "You must draw at least once."

    @property
    def ones(self) -> int:
        return [card.number for card in self.drawn[-2:]].count(1)

    def apply(self, seat: int, move: Move) -> None:
        if move is Stop():
            self.bank(seat, total(self.drawn), "banked {}")
            return
        self.drawn += (two := self.show(self.take(2)))
        self.say(seat, "drew {}", two)
        if ones := self.ones:
            self.bank(seat, *((0, "lost the turn") if ones == 1 else (-self.score(seat), "lost everything")))

    def bank(self, seat: int, gain: int, wording: str) -> None:
        self.banked = changed(self.banked, seat, (*self.banked[seat], gain))
        if self.begun == ROUNDS * len(self.everyone):
            self.say(seat, wording, gain)
            self.finish("The third round was over")
            return
        self.drawn = ()
        self.shuffle()
        self.say(seat, wording, gain)
        self.next_turn()

    def score(self, seat: int) -> int:
        return sum(self.banked[seat])

    def lay(self, table: Table) -> None:
        table.middle(10, 2.6)
        table.deck((0.2, 0.6))
        for place, card in enumerate(self.drawn):
            table.put(card, (2 + place // 2, 0.1 + place % 2), dim=bool(self.ones) and card.number != 1)
        if self.drawn:
            text = ("{} at stake", "A 1: nothing", "Two 1s: all is lost")[self.ones].format(total(self.drawn))
            table.caption(text, (1.5 + len(self.drawn) / 4, 1.8), bad=bool(self.ones))
        for seat, gains in enumerate(self.banked):
            table.explain(seat, "".join(f"{gain:+}" for gain in gains).removeprefix("+"))
        table.status = f"round {self.round} of {ROUNDS}"
        forced = "A pair: you must draw again" if self.drawn else "Draw two cards from the deck"
        table.prompt = "Draw two more, or stop and bank" if len(self.moves(self.mover)) > 1 else forced
        table.dwell_s = 1.6 * bool(self.ones)
