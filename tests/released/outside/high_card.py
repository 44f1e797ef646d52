from sim3d.cards import DECK, Card, CardGame, Cards, Hand, Move, Row, Table, TableMove, changed, searching


class Play(TableMove):
    card: Card
    text = "play {card}"


class HighCard(CardGame):
    id, title, japanese = "outside-high-card", "High Card", "たかいカード"
    summary = "Everybody plays a card at once, and the highest takes the trick."
    rules = "Each player holds four cards. All play one at once. A lone highest number scores a point."
    seats = range(2, 5)
    minutes, for_children = 2, True
    bots = searching(1000)
    zones = ("deck", "hands", "played")

    def deal(self) -> None:
        self.deal_hands(4)
        self.played: tuple[Cards, ...] = ((),) * len(self.everyone)

    def begin_turn(self) -> None:
        self.together(self.everyone)

    def repertoire(self) -> list[Move]:
        return [Play(card) for card in DECK]

    def moves(self, seat: int) -> list[Move]:
        return [Play(card) for card in self.hands[seat]]

    def reveal(self, moves: dict[int, Play]) -> None:
        for seat, move in moves.items():
            self.spend(seat, move.card)
            self.played = changed(self.played, seat, self.played[seat] + self.show((move.card,)))
            self.say(seat, "played {}", move.card)
        self.next_turn() if self.hands[0] else self.finish("The last trick was played")

    def score(self, seat: int) -> int:
        tricks = [[card.number for card in trick] for trick in zip(*self.played, strict=False)]
        return sum(trick[seat] == max(trick) and trick.count(max(trick)) == 1 for trick in tricks)

    def lay(self, table: Table) -> None:
        for seat in self.everyone:
            table.seat(seat, Hand(self.hands[seat]), Row(self.played[seat]))
        table.prompt = "Play a card"
