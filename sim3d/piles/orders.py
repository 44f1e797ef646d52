"""What a collection of pieces is worth by the menu."""

import functools
from collections import Counter

from sim3d.piles.scene import Order


def best_split(menu: tuple[Order, ...], letters: str) -> tuple[Order, ...]:
    """The dearest set of orders that the pieces make, each piece used once. Dearest first is not always that."""
    return _split(menu, "".join(sorted(letters)))


@functools.lru_cache(maxsize=1 << 16)
def _split(menu: tuple[Order, ...], letters: str) -> tuple[Order, ...]:
    if not menu:
        return ()
    without, held, wanted = _split(menu[1:], letters), Counter(letters), Counter(menu[0].toppings)
    if not wanted <= held:
        return without
    return max((menu[0], *_split(menu, "".join((held - wanted).elements()))), without, key=price)


def price(orders: tuple[Order, ...]) -> int:
    return sum(order.yen for order in orders)


def worth(menu: tuple[Order, ...], letters: str) -> int:
    return price(best_split(menu, letters))


def bill(orders: tuple[Order, ...]) -> str:
    return ", ".join(f"{order.name} \N{YEN SIGN}{order.yen:,}" for order in orders)


def less(letters: str, gone: str) -> str:
    """Those that are not there to take are passed over."""
    for letter in gone:
        letters = letters.replace(letter, "", 1)
    return letters
