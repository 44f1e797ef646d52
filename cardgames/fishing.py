from sim3d.cards import (
    NUMBERS,
    CardGame,
    Cards,
    Draw,
    Gesture,
    Hand,
    Move,
    Option,
    Pass,
    Stack,
    Table,
    TableMove,
    changed,
    searching,
    side,
)


class Ask(TableMove):
    rival: int
    number: int
    text = "ask seat {rival} for {number}s"


class Fishing(CardGame):
    id, title, japanese = "fishing", "Fishing", "釣り"
    summary = "Ask a rival for a number, and land all three of it."
    minutes, for_children = 5, True
    seats = range(2, 4)
    options = (Option("go_again", False, "Go again", "Take another turn whenever a rival hands cards over."),)
    rules = """
Each player is dealt three cards. On your turn, ask a rival for a number. If they have none, draw a card, and go again
if it is the number that you asked for. Three of a number are laid down as a set. The most sets win.

- **Ruling:** you must hold the number that you ask for. The rival hands over all that they have of it, for everybody
  to see, and your turn ends. A lucky draw is shown.
- **Ruling:** with no cards you must draw one before you ask, or pass if the deck is empty too. Sets go down at once.
- **Ruling:** once the deck is empty, nobody may repeat a question that has been refused. A tie is a shared win.
"""
    bots = searching(1500)
    zones = ("deck", "hands", "landed")
    unit = "sets"

    def deal(self) -> None:
        self.deal_hands(3)
        self.landed: tuple[Cards, ...] = ((),) * len(self.everyone)
        self.refused: tuple[tuple[int, int], ...] = ()
        for seat in self.everyone:
            self.land(seat)

    def repertoire(self) -> list[Move]:
        return [Draw(), Pass(), *(Ask(rival, number) for rival in self.everyone for number in NUMBERS)]

    def moves(self, seat: int) -> list[Move]:
        if not self.hands[seat]:
            return [Draw() if self.deck else Pass()]
        held, rivals = sorted({card.number for card in self.hands[seat]}), [s for s in self.everyone if s != seat]
        return [Ask(rival, number) for rival in rivals for number in held if (rival, number) not in self.refused]

    def why_not(self, seat: int, move: Move) -> str | None:
        if not isinstance(move, Ask):
            return "Ask first: you draw only if the answer is no." if self.hands[seat] else None
        if (move.rival, move.number) in self.refused:
            return f"{self.name(move.rival)} has already said no to that."
        return "Ask a rival, not yourself." if move.rival == seat else "You must hold the number that you ask for."

    def gestures(self, seat: int, move: TableMove) -> list[Gesture]:
        if not isinstance(move, Ask):
            return [move.gesture]
        whom = (side(move.rival),) * (len(self.everyone) > 2)
        return [(card, *whom) for card in self.hands[seat] if card.number == move.number]

    def apply(self, seat: int, move: Move) -> None:
        if isinstance(move, Ask):
            again = self.ask(seat, move.rival, move.number)
            self.land(seat)
            if self.deck or any(self.hands):
                self.turn_to(seat) if again else self.next_turn()
            else:
                self.finish("The last set was landed")
        elif move is Draw():
            self.draw(seat)
            self.say(seat, "drew a card")
        else:
            self.say(seat, "passed")
            self.next_turn()

    def ask(self, seat: int, rival: int, number: int) -> bool:
        """Returns whether the seat goes again."""
        self.vouch(self.hands[seat], (number,), least=1, most=2)
        caught = self.hand_over(rival, number)
        self.vouch(self.hands[rival], (number,), most=0)
        self.give(seat, caught)
        self.say(seat, "asked {} for {}s, and got {}", self.name(rival), number, caught or "none")
        if caught:
            return bool(self.setup.options["go_again"])
        if not self.deck:
            self.refused += ((rival, number),)
            return False
        card = self.draw(seat)
        if card.number == number:
            self.say(seat, "drew {}, and may go again", *self.show((card,)))
            return True
        self.vouch((card,), (number,), most=0)
        self.say(seat, "drew a card")
        return False

    def hand_over(self, seat: int, number: int) -> Cards:
        hand = self.hands[seat]
        self.hands = changed(self.hands, seat, tuple([card for card in hand if card.number != number]))
        return self.show(tuple([card for card in hand if card.number == number]))

    def land(self, seat: int) -> None:
        numbers = [card.number for card in self.hands[seat]]
        for number in {number for number in numbers if numbers.count(number) == 3}:
            self.landed = changed(self.landed, seat, self.landed[seat] + self.hand_over(seat, number))
            self.say(seat, "landed the {}s", number)
        if len(self.hands[seat]) > 2:
            self.vouch(self.hands[seat], NUMBERS, most=2)

    def score(self, seat: int) -> int:
        return len(self.landed[seat]) // 3

    def lay(self, table: Table) -> None:
        table.middle(3, 1.8)
        table.deck((1, 0.3))
        for seat, landed in enumerate(self.landed):
            table.seat(
                seat, Hand(self.hands[seat]), *(Stack(landed[at : at + 3], "set") for at in range(0, len(landed), 3))
            )
        whom = ", then the rival to ask" * (len(self.everyone) > 2)
        table.prompt = f"Pick the number to ask for from your hand{whom}" if self.hands[self.mover] else "Draw a card"
