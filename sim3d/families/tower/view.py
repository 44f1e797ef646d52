"""A tower as a player sees it."""

import functools
import math
import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from sim3d.core.match import View
from sim3d.core.moves import Move
from sim3d.families.stacking.events import Felt
from sim3d.families.tower.lever import Point, tipping_margins
from sim3d.families.tower.moves import PLACES, Pull, Restack, Slot
from sim3d.families.tower.stack import Stack
from sim3d.piles.geometry import MM, Pose, turned
from sim3d.piles.pile import Pile, draw_thicknesses, lay_out
from sim3d.piles.scene import Scene
from sim3d.piles.sight import SEEN_DEG, SEEN_MM
from sim3d.system.errors import BadInput, whole_number

MAX_TAPS = 12  # for a bot, in one turn
MAX_TRIES = MAX_TAPS + 3  # taps, and pulls that came to nothing


@dataclass(frozen=True)
class SeenPiece:
    number: int  # stays with the piece wherever it goes; `Felt.piece` is this
    slot: Slot
    topping: str
    x_mm: float
    y_mm: float
    yaw_deg: float


@dataclass(frozen=True)
class TowerView(View):
    pieces: tuple[SeenPiece, ...]  # from the bottom
    die: str | None
    committed: Slot | None  # the piece that the mover has begun to take
    taps: tuple[Felt, ...]  # this turn's
    tries: int  # this turn's taps and unfinished pulls
    scores: tuple[int, ...]
    aside: tuple[SeenPiece, ...]  # on the table, in the order in which they came there

    @functools.cached_property
    def layers(self) -> tuple[str, ...]:
        """The tower as a scene file would draw it, with "#" for a piece."""
        return tuple("".join(".#"[piece is not None] for piece in layer) for layer in self.stack.layers)

    @property
    def stack(self) -> Stack:
        numbers = {piece.slot: piece.number for piece in self.pieces}
        layers = range(1, self.pieces[-1].slot.layer + 1)
        return Stack(tuple(tuple(numbers.get(Slot(layer, place)) for place in PLACES) for layer in layers))

    def felt(self, slot: Slot) -> Felt | None:
        """This turn's last tap of the piece."""
        return next((tap for tap in reversed(self.taps) if tap.place == str(slot)), None)

    def margins_mm(self, move: Slot | Pull | Restack | None = None) -> list[float]:
        """For each layer but the top, how far inside its support the weight above it lies. Below 0 it tips.

        With a slot, that piece is out. With a move, its piece has also been stacked.
        """
        if isinstance(move, Pull | Restack) and getattr(self.setup.game, "stacks", True):
            out, shift_mm = (move.slot, move.shift_mm) if isinstance(move, Pull) else (None, 0)
            return list(self._levers(out, move.to, shift_mm))
        return list(self._levers(move if isinstance(move, Slot | None) else getattr(move, "slot", None), None, 0))

    def margin_mm(self, move: Slot | Pull | Restack | None = None) -> float:
        """The least of the margins. For a pull, also while the piece is in the hand."""
        least = min(self.margins_mm(move))
        return min(least, *self._levers(move.slot, None, 0)) if isinstance(move, Pull) else least

    @functools.cached_property
    def _levers(self) -> "_Levers":
        return _levers_of(self.pieces, self.setup.scene.pieces.size_mm[1])

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_levers"}

    def risk(self, move: Move, rng: random.Random, tries: int = 8, physics: str = "statics") -> float:
        """What if: the share of imagined towers that the move brings down. They look and feel like this one."""
        if whole_number("tries", tries) < 1:
            raise BadInput(f"tries must be 1 or more, not {tries}.")
        falls = 0
        for _ in range(tries):
            match = self.imagine(rng, physics)
            match.play(self.seat, move)
            falls += match.result is not None
        return falls / tries


_Levers = Callable[[Slot | None, str | None, float], list[float]]


@functools.lru_cache(maxsize=2)
def _levers_of(pieces: tuple[SeenPiece, ...], width: float) -> _Levers:
    """A strategy asks about hundreds of moves, and again after every tap."""
    standing: list[dict[str, Point]] = [{} for _ in range(pieces[-1].slot.layer)]
    for piece in pieces:
        standing[piece.slot.layer - 1][piece.slot.place] = (piece.x_mm, piece.y_mm)

    @functools.lru_cache(maxsize=4096)
    def margins(out: Slot | None, to: str | None, shift_mm: float) -> list[float]:
        layers = [list(layer.values()) for layer in standing]
        if out and 0 < out.layer <= len(layers):
            layers[out.layer - 1] = [at for place, at in standing[out.layer - 1].items() if place != out.place]
        if to:
            if len(layers[-1]) == len(PLACES):
                layers.append([])
            x, y = (sum(centre[axis] for centre in layers[-2]) / max(len(layers[-2]), 1) for axis in (0, 1))
            across = (PLACES.index(to) - 1) * width
            layers[-1].append((x + shift_mm, y + across) if len(layers) % 2 else (x + across, y + shift_mm))
        return tipping_margins(layers, width)

    return margins


def see(stack: Iterable[tuple[Slot, int]], pile: Pile, scene: Scene) -> tuple[SeenPiece, ...]:
    seen = []
    for slot, piece in stack:
        pose = pile.poses[piece]
        x_mm, y_mm = (round(metres / MM / SEEN_MM) * SEEN_MM for metres in pose.at[:2])
        yaw_deg = round(math.degrees(pose.yaw) / SEEN_DEG) * SEEN_DEG % 360
        seen.append(SeenPiece(piece, slot, scene.topping_of(pile.toppings[piece]).name, x_mm, y_mm, yaw_deg))
    return tuple(seen)


def imagine_pile(view: TowerView, rng: random.Random) -> Pile:
    """A pile that looks like the view, with thicknesses of its own. What felt loose is the thinnest in its layer."""
    scene = view.setup.scene
    bystanders = lay_out(scene, rng.getrandbits(48))
    toppings, thicknesses, poses = list(bystanders.toppings), list(bystanders.thicknesses), list(bystanders.poses)
    slip = {tap.piece: tap.slip_mm if tap.loose else -1.0 for tap in view.taps if not tap.firm}
    floor = 0.0
    for layer in range(not view.aside, view.pieces[-1].slot.layer + 1):
        pieces = [piece for piece in (*view.aside, *view.pieces) if piece.slot.layer == layer]
        rng.shuffle(pieces)
        pieces.sort(key=lambda piece: -slip.get(piece.number, 0.0))
        drawn = sorted(draw_thicknesses(scene, len(pieces), rng))
        for piece, thickness in zip(pieces, drawn, strict=True):
            toppings[piece.number], thicknesses[piece.number] = scene.letter_of(piece.topping), thickness
            at = (piece.x_mm * MM, piece.y_mm * MM, floor + thickness / 2)
            poses[piece.number] = Pose(at, turned(yaw=math.radians(piece.yaw_deg)))
        floor += max(drawn, default=scene.size[2]) * (layer > 0)
    return Pile("".join(toppings), tuple(thicknesses), tuple(poses), blocks=bystanders.blocks)
