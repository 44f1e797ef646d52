"""Sushi Tower as train_tower.py learns it: what it sees of each slot, and three things that it may do there."""

from collections import deque
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from sim3d import Match, rl
from sim3d.bots.shelf.zwick import leaves_a_loss
from sim3d.tower import Move, Pull, Slot, Tap, TowerView

OPTIONS = {"die": False}
LAYERS, FEATURES, DEEDS = 40, 16, 3
SLOTS = [Slot(layer, place) for layer in range(1, LAYERS + 1) for place in "abc"]
TRIES = 14  # one more that comes to nothing loses the game
ENDING = 12  # moves from the end, at which it begins to be told which of them win the ideal game
MEMORY = 60  # events
FALL, PLACED = -1.0, 0.05  # rewards, beside 1 for a win
ENDGAMES = 0.8  # the share of episodes that begin five turns before the end of an earlier game


def features(view: Any) -> NDArray[np.float32]:
    """A row for each slot."""
    rows, layers = np.zeros((len(SLOTS), FEATURES), np.float32), view.layers
    single = [layer.count("#") == 1 for layer in layers]
    left = 2 * layers[:-1].count("###") + layers[:-1].count("##.") + layers[:-1].count(".##")  # moves, at most
    lately = {tap.place: 2 * tap.loose - 1 for tap in view.events[-MEMORY:] if hasattr(tap, "loose")}  # the rival's too
    for piece in view.pieces[: len(SLOTS)]:
        if (slot := piece.slot).layer <= LAYERS:
            felt, beneath, above = view.felt(slot), single[: slot.layer - 1], len(layers) - slot.layer
            margin = view.margin_mm(slot)
            wins = left < ENDING and above and margin > 0 and leaves_a_loss(view, slot)
            narrow = [
                depth for depth, alone in enumerate(beneath[::-1], 1) if alone and depth % 2 == (slot.place == "b")
            ]
            rows[3 * slot.layer - 3 + "abc".index(slot.place)] = (
                1,
                slot.place == "b",
                layers[slot.layer - 1].count("#") - 2,
                1 / (1 + above),
                above / 20,
                slot.layer / 20,
                min(max(margin / 7.5, -1), 1),
                max(narrow, default=0) / 10,
                bool(felt and not felt.loose),
                felt.slip_mm if felt else 0,
                view.tries / 12,
                len(layers) / 30,
                slot in view.let_go,
                lately.get(str(slot), 0),
                4 / (1 + left),
                wins * 8 / (1 + left),
            )
    return rows


def choices(view: TowerView, moves: Sequence[Move]) -> dict[int, Move]:
    """By their numbers. A piece goes where it leaves most margin, and a side piece leaves sideways."""
    pulls = [move for move in moves if isinstance(move, Pull) and move.slot.layer <= LAYERS]
    found: dict[int, Move] = {}
    spared = [pull for pull in pulls if view.margin_mm(pull.slot) > 0] or pulls
    for slot in dict.fromkeys(pull.slot for pull in spared):
        way, first = (
            "forward" if slot.place == "b" else "sideways",
            DEEDS * (3 * slot.layer - 3 + "abc".index(slot.place)),
        )
        to = max(dict.fromkeys(pull.to for pull in pulls[:3]), key=lambda to: view.margin_mm(Pull(slot, way, to)))
        found |= {first: Tap(slot)} if isinstance(moves[0], Tap) and not view.felt(slot) else {}
        found |= {first + 1: Pull(slot, way, to, wary=True)} if view.tries < TRIES and slot not in view.let_go else {}
        found |= {first + 2: Pull(slot, way, to, 300)}
    return found


def mask_of(found: dict[int, Move]) -> NDArray[np.bool_]:
    return np.isin(np.arange(DEEDS * len(SLOTS)), list(found))


class Deeds(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Our environment, with fewer actions, a fall that hurts, and much practice at the endgame."""

    def __init__(self) -> None:
        self.table = rl.solo_env(
            "sushi-tower", ["middles"], options=OPTIONS, physics="statics", observer=features, dials=True
        )
        super().__init__(self.table)
        self.observation_space = gymnasium.spaces.Box(-9, 9, (len(SLOTS), FEATURES))
        self.action_space = gymnasium.spaces.Discrete(DEEDS * len(SLOTS))
        self.endgames, self.turns, self.whole = deque[Match](maxlen=30), deque[Match](maxlen=5), True

    def action_masks(self) -> NDArray[np.bool_]:
        view: Any = self.table.match.view(0)
        self.found = choices(view, self.table.match.moves(0))
        return mask_of(self.found)

    def reset(self, **named: Any) -> Any:
        if self.whole and self.turns:
            self.endgames.append(self.turns[0])
        self.whole = named.get("seed") is not None or not self.endgames or self.np_random.random() > ENDGAMES
        if not self.whole:
            named["options"] = {"match": self.endgames[self.np_random.integers(len(self.endgames))]}
        seen, info = self.table.reset(**named)
        self.turns.clear()
        return seen["observation"], info

    def step(self, action: Any) -> Any:
        move = self.found[int(action)]
        seen, payoff, over, _, info = self.table.step(self.table.action_of(move))
        view: Any = self.table.match.view(0)
        if not (over or view.tries):
            self.turns.append(self.table.match.copy())
        return seen["observation"], (payoff or FALL) if over else PLACED * (not view.tries), over, False, info
