"""A small picture of each game, for the menu."""

import functools
import random
from dataclasses import dataclass

from PIL import Image, ImageDraw, ImageOps

from sim3d.engine.cards.card import LENGTH_MM, WIDTH_MM
from sim3d.engine.cards.game import CardGame
from sim3d.engine.cards.spread import Laid, Spread, Token
from sim3d.engine.cards.strips import TOKEN_MM
from sim3d.engine.cards.table import spread_of
from sim3d.engine.files import data_path
from sim3d.engine.game import Game
from sim3d.engine.match import game_of, open_match
from sim3d.engine.setup import Setup
from sim3d.physics.levels import find_level
from sim3d.render import assets, palette
from sim3d.render.sprites import Slab

_SAMPLE_MOVES = 8
_SMOOTHING = 2  # it is painted this many times too large


@functools.cache
def sample(game: type[CardGame]) -> tuple[Setup, Spread]:
    """The table a few random moves into a game: where the most cards are face up."""
    setup = game.set_up(None, {}, None, find_level(None))
    match, rng, spreads = open_match(setup, 3), random.Random(3), []
    for _ in range(1 if game.physical else _SAMPLE_MOVES):
        spreads.append(spread_of(game_of(match).seen_by(0).game, 0, 0, offering=False))
        if not game.physical:
            match.play(match.to_move[0], rng.choice(match.moves(match.to_move[0])))
        if match.result:
            break
    return setup, max(reversed(spreads), key=lambda spread: sum(bool(card.face) for card in spread.cards))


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


def _paint_spread(image: Image.Image, spread: Spread) -> None:
    """From straight above. A lane is laid across the picture, and only its near end fits."""
    turn_deg = -90 * spread.lane
    cards = [card for card in spread.cards if not spread.lane or card.at[1] < spread.bounds[0][1] + 850]
    things: list[Laid | Token] = [*cards, *spread.tokens]
    places = {thing: thing.at[::-1] if spread.lane else thing.at for thing in things}
    xs, ys = zip(*places.values(), strict=True)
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
    for token in spread.tokens:
        ImageDraw.Draw(image).circle(pixels[token], TOKEN_MM / 2 * scale, palette.seat_colour(token.seat), palette.INK)
