"""Card Story, remembered well and badly."""

import random
import re
from collections.abc import Sequence

from sim3d.cards import Move, TableView

SLIP = 0.02  # a novice's chance of losing a part, for each part in the story...
REHEARSAL = 0.6  # ...and how that shrinks each time that it has been through the part


def recite(view: TableView, moves: Sequence[Move], rng: random.Random) -> Move:
    if view.verb == "tell":
        return rng.choice(moves)
    if view.verb == "vote":
        fair = not view.recital or _words(view.recital) == _words(" ".join(view.story))
        text = "right" if fair else "wrong"
    else:
        text = f"recite {' '.join(view.story)}" if view.free else f"say {view.story[view.recited]}"
    move: Move = view.parse(view.seat, text)
    return move


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


class Forgetful:
    def __init__(self) -> None:
        self._rehearsed: dict[int, int] = {}

    def choose(self, view: TableView, moves: Sequence[Move], rng: random.Random) -> Move:
        if view.verb != "recite":
            return recite(view, moves, rng)
        parts = range(len(view.story)) if view.free else [view.recited]
        kept = [part for part in parts if self._recalls(part, len(view.story), rng)]
        if len(kept) == len(parts):
            return recite(view, moves, rng)
        if not view.free:
            return rng.choice(moves)
        move: Move = view.parse(view.seat, f"recite {' '.join(view.story[part] for part in kept) or '...'}")
        return move

    def _recalls(self, part: int, length: int, rng: random.Random) -> bool:
        times = self._rehearsed[part] = self._rehearsed.get(part, -1) + 1
        return rng.random() >= SLIP * length * REHEARSAL**times
