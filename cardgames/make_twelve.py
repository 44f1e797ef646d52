from sim3d.cards import CardGame, Draw, Hand, Move, Pass, Row, Table, searching, total

GOAL = 12


class MakeTwelve(CardGame):
    id, title, japanese = "make-twelve", "Make Twelve", "十二"
    summary = "Draw towards twelve without going over. One card of yours is hidden."
    minutes = 3
    seats = range(2, 5)
    rules = """
Each player is dealt one card face down and one face up. On your turn, draw another face up, or pass. Once your face-up
cards make 12 or more you must pass. When all pass in a row, the hidden cards are shown.

- **Ruling:** the highest total that is not over 12 wins. The book also speaks here of sets of three, which we take
  for a misprint. A tie is a shared win, and if all are over, nobody wins.
- **Ruling:** you may look at your hidden card, and may draw as a bluff when it has already put you over. After a pass
  you may still draw later. If the deck runs out, everybody passes.
"""
    bots = searching(6000)
    unit = "in all"

    def deal(self) -> None:
        self.deal_hands(2)
        self.shown = tuple([hand[1] for hand in self.hands])

    def repertoire(self) -> list[Move]:
        return [Draw(), Pass()]

    def moves(self, seat: int) -> list[Move]:
        return [Draw(), Pass()] if self.deck and total(self.hands[seat][1:]) < GOAL else [Pass()]

    def why_not(self, seat: int, move: Move) -> str:
        return "Your face-up cards make 12 or more, so you must pass." if self.deck else "The deck is empty."

    def apply(self, seat: int, move: Move) -> None:
        if move is Pass():
            self.pass_turn(seat)
            return
        self.passes = 0
        self.give(seat, drawn := self.show(self.take()))
        self.say(seat, "drew {}", *drawn)
        self.next_turn()

    def score(self, seat: int) -> int:
        return total(self.hands[seat])

    def may_win(self, seat: int) -> bool:
        return self.score(seat) <= GOAL

    def lay(self, table: Table) -> None:
        table.middle(3, 1.8)
        table.deck((1, 0.3))
        for seat, hand in enumerate(self.hands):
            if self.result:
                bust = not self.may_win(seat)
                table.seat(seat, Row(hand, f"{total(hand)}: over" if bust else str(total(hand)), dim=bust, bad=bust))
                table.explain(seat, "+".join(str(card.number) for card in hand) + ", which is over 12" * bust)
            else:
                table.seat(seat, Hand(hand[:1], "hidden"), Row(hand[1:], f"{total(hand[1:])} showing"))
        table.prompt = "Draw from the deck, or pass"
