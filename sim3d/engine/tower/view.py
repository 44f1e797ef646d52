"""A tower as a player sees it."""

import math
import random
from collections.abc import Iterable
from dataclasses import dataclass

from sim3d.engine.geometry import MM, Pose, turned
from sim3d.engine.moves import Felt
from sim3d.engine.pile import Pile, draw_thicknesses, lay_out
from sim3d.engine.scene import Scene
from sim3d.engine.tower.moves import PLACES, Slot
from sim3d.engine.tower.stack import Stack
from sim3d.engine.view import SEEN_DEG, SEEN_MM, View

MAX_TAPS = 12  # for a bot, in one turn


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

    @property
    def layers(self) -> tuple[str, ...]:
        """The tower as a scene file would draw it, with "#" for a piece."""
        return tuple("".join(".#"[piece is not None] for piece in layer) for layer in self.stack.layers)

    @property
    def stack(self) -> Stack:
        numbers = {piece.slot: piece.number for piece in self.pieces}
        layers = range(1, self.pieces[-1].slot.layer + 1)
        return Stack(tuple(tuple(numbers.get(Slot(layer, place)) for place in PLACES) for layer in layers))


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
    letters = {topping.name: topping.letter for topping in scene.topping}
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
            toppings[piece.number], thicknesses[piece.number] = letters[piece.topping], thickness
            at = (piece.x_mm * MM, piece.y_mm * MM, floor + thickness / 2)
            poses[piece.number] = Pose(at, turned(yaw=math.radians(piece.yaw_deg)))
        floor += max(drawn, default=scene.size[2]) * (layer > 0)
    return Pile("".join(toppings), tuple(thicknesses), tuple(poses))
