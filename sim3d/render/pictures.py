"""Small pictures of games, for the menu and the browser."""

import contextlib
import functools
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from sim3d.bots.roster import ask, make_bot
from sim3d.engine.errors import BadInput
from sim3d.engine.files import data_path
from sim3d.engine.film import Frame, as_frame, axes_of
from sim3d.engine.game import Game
from sim3d.engine.match import open_match, recording_of
from sim3d.engine.recording import Opening, read_recording
from sim3d.engine.registry import find_game
from sim3d.engine.setup import Setup
from sim3d.engine.table.card import LENGTH_MM, WIDTH_MM
from sim3d.engine.table.card_game import CardGame
from sim3d.engine.table.game import TableGame
from sim3d.engine.table.spread import Laid, Point, Spread, Token, side
from sim3d.engine.table.strips import TOKEN_MM
from sim3d.engine.table.table import NOBODY
from sim3d.physics.levels import find_level
from sim3d.render import assets, palette
from sim3d.render.boxes import corners_of, outline
from sim3d.render.menu_sheet import portrait_of
from sim3d.render.orbit import Orbit, Viewpoint
from sim3d.render.sprites import Slab
from sim3d.replay.story import Story

_SAMPLE_MOVES = 8
_SMOOTHING = 2  # it is painted this many times too large


@functools.cache
def sample(game: type[TableGame]) -> tuple[Setup, Spread]:
    """The table a few moves into a game, when the most cards are face up."""
    setup = game.set_up(None, {}, None, find_level(None))
    match = open_match(setup, 3)
    strategy = make_bot(game, "novice" if game.memory and "novice" in game.bots else "random")
    while not (game.physical or match.result) and len(recording_of(match).steps) < _SAMPLE_MOVES:
        match.play(match.to_move[0], ask(match, match.to_move[0], strategy))
    spreads = [moment.spread(0, 0) for moment in Story(recording_of(match), game).moments if not moment.game.result]
    return setup, max(reversed(spreads), key=lambda s: sum(bool(card.face) for card in s.cards) + len(s.pieces))


@dataclass(frozen=True)
class GamePicture:
    game: type[Game]
    width: int
    height: int

    def paint(self) -> Image.Image:
        size, stored = (self.width, self.height), data_path("models", "pictures", f"{self.game.id}.jpg")
        if stored.exists():
            image = ImageOps.fit(Image.open(stored), size, Image.Resampling.LANCZOS).convert("RGBA")
        else:
            image = Image.new("RGBA", (self.width * _SMOOTHING, self.height * _SMOOTHING), palette.CLOTH)
            if issubclass(self.game, CardGame):
                _paint_spread(image, sample(self.game)[1])
            image = image.reduce(_SMOOTHING)
        image.putalpha(Slab(*size, self.height // 14, "#fff").paint().getchannel("A"))
        return image


@dataclass(frozen=True)
class Thumbnail:
    """How a recorded game was left."""

    path: Path
    stamp: float  # of the file, which may have been played on since it was last painted
    width: int
    height: int

    def paint(self) -> Image.Image:
        image = Image.new("RGBA", (self.width * _SMOOTHING, self.height * _SMOOTHING), palette.CLOTH)
        with contextlib.suppress(BadInput):  # opening it will say why
            recording = read_recording(self.path)
            game = find_game(recording.opening.game) if recording.opening.game else None
            if game and issubclass(game, CardGame):
                moments = Story(recording).moments
                _paint_spread(image, moments[len(moments) * 2 // 3].spread(NOBODY, 0))
            elif game and issubclass(game, TableGame):
                return GamePicture(game, self.width, self.height).paint()
            else:
                outcomes = [step.outcome.poses for step in recording.steps if step.outcome]
                _paint_pile(image, recording.opening, as_frame([recording.opening.pile.poses, *outcomes][-1]))
        return image.reduce(_SMOOTHING)


def _paint_pile(image: Image.Image, opening: Opening, frame: Frame) -> None:
    """As boxes in the colours of their toppings."""
    orbit, draw, scene = Orbit(), ImageDraw.Draw(image), opening.scene
    draw.rectangle((0, 0, *image.size), "#c99a62")
    if not len(frame):
        return
    low, high = np.percentile(frame[:, :3], (3, 100), axis=0)
    x, y, z = ((low + high) / 2).tolist()
    orbit.size = image.size
    orbit.jump(Viewpoint(x, y, z, 2.7 * max(high[2] + 0.03, 0.6 * math.dist(low, high)), pitch=0.4))
    corners, axes = corners_of(frame, scene.size), axes_of(frame)
    for piece in np.argsort(-np.linalg.norm(frame[:, :3] - orbit.eye, axis=1) + frame[:, 2]).tolist():
        portrait = np.asarray(portrait_of(scene.topping_of(opening.pile.toppings[piece]).name), float)[:44].reshape(
            -1, 4
        )
        colour = tuple(np.average(portrait[:, :3], axis=0, weights=portrait[:, 3] + 1e-9).astype(int).tolist())
        upper = np.concatenate([corners[piece, 1::2], corners[piece, 1::2] - axes[piece, 2] * scene.size[2] / 2])
        draw.polygon(outline(orbit.project(corners[piece])), "#efe8d8", "#6a5a48")
        draw.polygon(outline(orbit.project(upper)), colour, "#4a3426")


def _telling(spread: Spread) -> dict[Laid | Token, Point]:
    """The middle of the table, and if there is little there, the near hand drawn up to it. A lane lies across."""
    things: list[Laid | Token] = [*spread.cards, *spread.tokens]
    if spread.lane:
        return {thing: (thing.at[1] / 2.5, 0) for thing in things if thing.at[1] < spread.bounds[0][1] + 1100}
    strips = {area.target: (area.at[1], area.size[1] / 2) for area in spread.areas}
    sides = [strips[side(seat)] for seat in range(len(spread.scores)) if side(seat) in strips]
    middle = {thing: thing.at for thing in things if all(abs(thing.at[1] - y) > half for y, half in sides)}
    if len(set(middle.values())) > 3 or not sides:
        return middle
    (near_y, half), below = sides[0], min((y for _, y in middle.values()), default=0) - LENGTH_MM - 10
    return middle | {thing: (thing.at[0], below) for thing in things if abs(thing.at[1] - near_y) <= half}


def _paint_spread(image: Image.Image, spread: Spread) -> None:
    """From straight above."""
    turn_deg, places = -90 * spread.lane, _telling(spread)
    cards = [thing for thing in places if isinstance(thing, Laid)]
    xs, ys = zip(*places.values() or [(0, 0)], strict=True)
    scale = min(image.width / (max(xs) - min(xs) + WIDTH_MM + 50), image.height / (max(ys) - min(ys) + LENGTH_MM + 24))
    middle_x, middle_y = (max(xs) + min(xs)) / 2, (max(ys) + min(ys)) / 2
    pixels = {
        thing: (image.width / 2 + (x - middle_x) * scale, image.height / 2 - (y - middle_y) * scale)
        for thing, (x, y) in places.items()
    }
    width, length = (round((side + 2 * assets.CARD_MARGIN_MM) * scale) for side in (WIDTH_MM, LENGTH_MM))
    for card in sorted(cards, key=lambda card: card.level):
        face = assets.card_picture(str(card.face or "back")).resize((width, length), reducing_gap=1.5)
        face, (x, y) = face.rotate(card.turn_deg + turn_deg, Image.Resampling.BILINEAR, expand=True), pixels[card]
        image.alpha_composite(face, (round(x - face.width / 2), round(y - face.height / 2)))
    for token in (thing for thing in places if isinstance(thing, Token)):
        ImageDraw.Draw(image).circle(pixels[token], TOKEN_MM / 2 * scale, palette.seat_colour(token.seat), palette.INK)
