"""When to stop, by summing over every way that the unseen cards can come."""

import functools
import random
from collections.abc import Sequence
from itertools import combinations_with_replacement

from sim3d.cards import DECK, NUMBERS, Draw, Move, Stop, TableView, total

_BITS = [(1 << place, card.suit, card.number) for place, card in enumerate(DECK)]


def quest(view: TableView, moves: Sequence[Move], rng: random.Random) -> Move:
    """The highest expected treasure in Castle Quest."""
    shut = sum(1 << place for place, card in enumerate(DECK) if card not in view.shown)
    health, wounds, treasure = view.totals.values()
    if _quest_worth(shut, health - wounds, treasure) <= treasure:
        return Stop()
    return rng.choice([move for move in moves if move is not Stop()])


@functools.cache
def _quest_worth(shut: int, spare: int, treasure: int) -> float:
    if treasure == 21:
        return treasure
    going_on = 0.0
    for bit, suit, number in _BITS:
        if shut & bit and (suit != "T" or number <= spare):
            healed = spare + (number if suit == "C" else -number if suit == "T" else 0)
            going_on += _quest_worth(shut ^ bit, healed, treasure + number * (suit == "S"))
    return max(treasure, going_on / shut.bit_count())


def oink(view: TableView, moves: Sequence[Move], rng: random.Random) -> Move:
    """The highest expected gain in Oinker. On a last turn, though, only the lead is worth stopping for."""
    if Stop() not in moves:
        return Draw()
    banked, stake = view.score(view.seat), total(view.drawn)
    if view.round == view.rounds:
        lead = banked + stake - max(view.score(seat) for seat in view.everyone if seat != view.seat)
        if lead < 0 or view.begun == view.rounds * len(view.everyone):
            return Draw() if lead < 0 else Stop()
    left = tuple(3 - [card.number for card in view.drawn].count(number) for number in NUMBERS)
    return Draw() if _drawing_gain(left, stake, banked) > stake else Stop()


@functools.lru_cache(maxsize=1 << 16)
def _drawing_gain(left: tuple[int, ...], stake: int, banked: int) -> float:
    gain = -banked * 3.0  # the three ways to draw two 1s
    for low, high in combinations_with_replacement(NUMBERS[1:], 2):
        if ways := left[low - 1] * (left[low - 1] - 1) // 2 if low == high else left[low - 1] * left[high - 1]:
            rest = tuple(count - (number == low) - (number == high) for number, count in enumerate(left, 1))
            going_on = _drawing_gain(rest, stake + low + high, banked)
            gain += ways * (going_on if low == high else max(going_on, stake + low + high))
    return gain / (sum(left) * (sum(left) - 1) / 2)
