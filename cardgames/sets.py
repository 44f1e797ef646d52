"""The scoring of Bento Box, Sushi Belt and Conscription, and how it is shown."""

import functools
import itertools
from collections.abc import Iterable, Iterator

from sim3d import BadInput
from sim3d.cards import DECK, Bunch, Card, Cards, Row, Table, total

RULES = """
To score, sort your cards into groups, each card in one at most. A group is two or three cards of one number, three or
more numbers in a run, or four or more cards of one suit. Add up the grouped cards, and take away the highest of the
rest. The highest score wins.

- **Ruling:** your cards are grouped in whichever way scores most, even if that leaves out a card that could match.
  A run may mix suits, and does not wrap from 6 to 1. A tie is a shared win.
"""

_RANK = {card: rank for rank, card in enumerate(sorted(DECK, key=lambda card: -card.number))}


def set_score(cards: Iterable[Card]) -> int:
    """The most that disjoint groups can add up to, less the highest card left out of them."""
    hand = tuple(cards) if isinstance(cards, Iterable) else None
    if hand is None or not all(isinstance(card, Card) for card in hand) or len(set(hand)) < len(hand):
        raise BadInput(f"A hand holds cards such as Card.parse('T1'), each at most once, not {cards!r:.60}.")
    return hand_score(hand)


def hand_score(hand: Cards) -> int:
    return _best(_high_first(hand), False)[0]


def _high_first(hand: Cards) -> Cards:
    return tuple(sorted(hand, key=lambda card: -card.number * 100 + _RANK[card]))


@functools.lru_cache(maxsize=1 << 15)
def _best(hand: Cards, paid: bool) -> tuple[int, tuple[Cards, ...]]:
    """The highest card is in a group or left out. Only the first one left out is paid for."""
    if not hand:
        return 0, ()
    score, groups = _best(hand[1:], True)
    best = score - (0 if paid else hand[0].number), groups
    for group in _groups(hand[0], hand[1:]):
        score, groups = _best(tuple([card for card in hand if card not in group]), paid)
        if (score := score + total(group)) >= best[0]:
            best = score, (group, *groups)
    return best


def _groups(top: Card, lower: Cards) -> Iterator[Cards]:
    twins = [card for card in lower if card.number == top.number]
    suited = [card for card in lower if card.suit == top.suit]
    for others, fewest in ((twins, 1), (suited, 3)):
        for count in range(fewest, len(others) + 1):
            yield from ((top, *more) for more in itertools.combinations(others, count))
    runs: list[Cards] = [(top,)]
    while runs := [(*run, card) for run in runs for card in lower if card.number == run[-1].number - 1]:
        if len(runs[0]) >= 3:
            yield from runs


def _kind(group: Cards) -> str:
    if group[0].number == group[-1].number:
        return "pair" if len(group) == 2 else "triple"
    return "run" if group[0].number - group[-1].number == len(group) - 1 else "suit"


def grouped(table: Table, seat: int, hand: Cards) -> list[Row]:
    """The hand as it scores: each group, then the rest with the card that is subtracted on top."""
    hand = _high_first(hand)
    groups = _best(hand, False)[1]
    rest = tuple(card for card in hand if not any(card in group for group in groups))
    rows: list[Row] = [Bunch(group[::-1], f"{_kind(group)} +{total(group)}") for group in groups]
    notes = [f"{_kind(group)} {'+'.join(str(card.number) for card in group[::-1])}" for group in groups]
    if rest:
        rows.append(Bunch(rest[::-1], f"-{rest[0].number}", dim=True, bad=True))
        notes.append(f"less the unmatched {rest[0].number}")
    table.explain(seat, ", ".join(notes))
    return rows
