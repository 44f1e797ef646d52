"""From clicks and drags on a spread to a move."""

import math
from collections.abc import Callable

from sim3d.core.moves import Move
from sim3d.families.table.card import LENGTH_MM, WIDTH_MM
from sim3d.families.table.spread import Laid, Point, Spread, Sushi, Target, Token
from sim3d.families.table.strips import TOKEN_MM
from sim3d.piles.geometry import MM
from sim3d.ui.gfx import palette
from sim3d.ui.gfx.orbit import Orbit, Pixel
from sim3d.ui.gfx.pointer import Input, Moved, Pressed, Released
from sim3d.ui.presenters.table.stage import Marks, Thing, key_of, rest_of
from sim3d.ui.presenters.table.sushi import footprint_mm

_DRAG_PX = 9  # a press that strays less is a click
_SLACK_MM = 5  # a piece is small, so a click this near is meant for it
_AWAY_MM = 30  # a card that is a move by itself is played once it is dragged this far


def _from(thing: Laid | Sushi, point: Point) -> Point:
    """The point, along the thing's own axes."""
    x, y, turn = point[0] - thing.at[0], point[1] - thing.at[1], math.radians(thing.turn_deg)
    return x * math.cos(turn) + y * math.sin(turn), y * math.cos(turn) - x * math.sin(turn)


class Picking:
    """A move is made by touching its targets in order. Dragging one onto another touches both."""

    def __init__(
        self, orbit: Orbit, spread: Spread, play: Callable[[Move], None], refuse: Callable[[str], None]
    ) -> None:
        self.spread = spread
        self.picked: tuple[Target, ...] = ()
        self._orbit, self._play, self._refuse = orbit, play, refuse
        self._pressed: tuple[Pixel, Thing | None] | None = None
        self._dragging = False

    @property
    def lit(self) -> set[Target]:
        return self._after(self.picked)

    def _after(self, touched: tuple[Target, ...]) -> set[Target]:
        size = len(touched)
        return {o.targets[size] for o in self.spread.offers if o.targets[:size] == touched and len(o.targets) > size}

    def let_go(self) -> None:
        self.picked, self._pressed, self._dragging = (), None, False

    def touch(self, target: Target) -> None:
        if target in self.picked:
            self.picked = self.picked[: self.picked.index(target)]
            return
        if target not in self.lit and target not in self._after(()):
            self._refuse(self.spread.refuse((*self.picked, target)))
            return
        self.picked = (*self.picked, target) if target in self.lit else (target,)
        if move := next((offer.move for offer in self.spread.offers if offer.targets == self.picked), None):
            self.let_go()
            self._play(move)

    def handle(self, event: Input, seat: int) -> bool:
        if isinstance(event, Pressed) and event.button == "left":
            thing = self._token_at(event.at, seat) or self.thing_at(event.at)
            if not thing and self.target_at(event.at) is None:
                self.picked = ()
                return False
            self._pressed = event.at, thing
        elif isinstance(event, Moved) and self._pressed:
            if not self._dragging and math.dist(event.at, self._pressed[0]) > _DRAG_PX:
                self._begin_drag(*self._pressed)
        elif isinstance(event, Released) and event.button == "left" and self._pressed:
            (start, thing), dragged = self._pressed, self._dragging
            self._pressed, self._dragging = None, False
            if event.cancelled:
                self.let_go()
            elif dragged and thing:
                self._drop(thing, start, event.at)
            elif isinstance(thing, Token):
                self._refuse("Drag the token to its place, or just click the place.")
            elif (target := self.target_at(start)) is not None:
                self.touch(target)
        else:
            return False
        return True

    def _begin_drag(self, start: Pixel, thing: Thing | None) -> None:
        if isinstance(thing, Token):
            self._dragging = True
        elif thing and not (self.picked and self.target_at(start) in self.lit):
            if thing.target in self._after(()):
                self.picked, self._dragging = (thing.target,), True
            else:
                self._refuse(self.spread.refuse((thing.target,)))
                self.let_go()

    def _drop(self, thing: Thing, start: Pixel, end: Pixel) -> None:
        target = self.target_at(end, but=thing)
        if not isinstance(thing, Token) and not self.lit:
            self.picked = ()
            if math.dist(self._on_table(start), self._on_table(end)) > _AWAY_MM:
                self.touch(thing.target)
        elif self.lit <= set(self.spread.buttons):  # it stays picked, for a button to follow
            return
        elif target in self.lit:
            self.touch(target)
        else:
            if target is not None:
                self._refuse(self.spread.refuse((*self.picked, target)))
            self.picked = ()

    def marks(self, pointer: Pixel | None) -> Marks:
        held = self._pressed[1] if self._pressed and self._dragging else None
        glows, raised = dict.fromkeys(self.lit, palette.GOLD), dict.fromkeys(self.picked, 1.0)
        glows |= dict.fromkeys(self.picked, palette.GREEN)
        if pointer and (over := self.target_at(pointer, but=held)) in self.lit:
            glows[over], raised[over] = palette.BRIGHT_GOLD, 0.6
        if not (held and self._pressed and pointer):
            return Marks(glows, raised)
        start, now = self._on_table(self._pressed[0]), self._on_table(pointer)
        return Marks(glows, raised, (key_of(held), (held.at[0] + now[0] - start[0], held.at[1] + now[1] - start[1])))

    def target_at(self, pixel: Pixel, but: Thing | None = None) -> Target | None:
        """Of all that lies there, what is lit; failing that, the card, or the place where one might be meant to go."""
        card, (x, y) = self.thing_at(pixel, but), self._on_table(pixel)
        areas = [
            a
            for a in self.spread.areas
            if abs(x - a.at[0]) < a.size[0] / 2 + 4 and abs(y - a.at[1]) < a.size[1] / 2 + 4
        ]
        cards, lit = [card.target] if card else [], self.lit
        wanted = [target for target in (*cards, *(area.target for area in areas)) if target in lit]
        return next(iter(wanted or cards or [a.target for a in areas if self.picked and a.size[1] <= LENGTH_MM]), None)

    def thing_at(self, pixel: Pixel, but: Thing | None = None) -> Laid | Sushi | None:
        at, near = self._on_table(pixel, 6 * MM), []
        for piece in (piece for piece in self.spread.pieces if piece.target is not None and piece is not but):
            across, along = _from(piece, at)
            near.append((max(abs(across) - footprint_mm(piece)[0] / 2, abs(along) - footprint_mm(piece)[1] / 2), piece))
        if near and (nearest := min(near, key=lambda pair: pair[0]))[0] < _SLACK_MM:
            return nearest[1]
        for card in reversed(sorted(self.spread.cards, key=lambda card: card.level)):  # noqa: C413 (the last of equals)
            across, along = _from(card, self._on_table(pixel, rest_of(card).z))
            if card is not but and abs(across) < WIDTH_MM / 2 + 1 and abs(along) < LENGTH_MM / 2 + 4 * card.held + 1:
                return card
        return None

    def _token_at(self, pixel: Pixel, seat: int) -> Token | None:
        at = self._on_table(pixel, 5 * MM)
        mine = (token for token in self.spread.tokens if token.spare and token.seat == seat)
        return next((token for token in mine if math.dist(token.at, at) < TOKEN_MM / 2 + 2), None)

    def _on_table(self, pixel: Pixel, z: float = 0.0) -> Point:
        x, y, _ = (self._orbit.on_level(pixel, z) / MM).tolist()
        return x, y
