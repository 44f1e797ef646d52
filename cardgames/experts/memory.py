"""The best play of whatever a view remembers."""

import random
from collections import Counter
from collections.abc import Sequence

from sim3d.cards import DECK, Card, Cell, Flip, Move, TableView


def guess_the_next(view: TableView, moves: Sequence[Move], rng: random.Random) -> Move:
    """Order Up: the card if it is known, and otherwise the commonest call among those that are not."""
    top = view.deck[0]
    possible = [top] if isinstance(top, Card) else [card for card in DECK if card not in view.order]
    calls: Counter[Move] = Counter(map(view.right_call, possible))
    return rng.choice([call for call, count in calls.items() if count == max(calls.values())])


def turn_up_a_set(view: TableView, moves: Sequence[Move], rng: random.Random) -> Move:
    """Remember Three: finish a set whose places are known, and otherwise learn a new card."""
    numbers = {cell: card.number for cell, card in view.grid.items() if isinstance(card, Card)}
    unknown: list[Cell] = [cell for cell in view.grid if cell not in numbers]
    begun = {numbers[cell] for cell in view.turned}
    for number, count in Counter(numbers.values()).items():
        if count == 3 and begun <= {number}:
            return Flip(next(cell for cell in numbers if numbers[cell] == number and cell not in view.turned))
    return Flip(rng.choice(unknown)) if unknown else rng.choice(moves)
