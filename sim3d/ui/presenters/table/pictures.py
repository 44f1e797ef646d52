"""Small pictures of a spread of cards."""

import functools

from PIL import Image, ImageDraw

from sim3d.bots.roster import ask, make_bot
from sim3d.core.game import Game, Setup
from sim3d.core.match import recording_of
from sim3d.core.owner import open_match
from sim3d.families.table.card import LENGTH_MM, WIDTH_MM
from sim3d.families.table.game import TableGame
from sim3d.families.table.replay import TableReplay
from sim3d.families.table.spread import Laid, Point, Spread, Token, side
from sim3d.families.table.strips import TOKEN_MM
from sim3d.physics.levels import find_level
from sim3d.ui.gfx import assets, palette

_SAMPLE_MOVES = 8


@functools.cache
def sample(game: type[Game]) -> tuple[Setup, Spread]:
    """The table a few moves into a game, when the most cards are face up."""
    assert issubclass(game, TableGame)
    setup = game.set_up(None, {}, None, find_level(None))
    match = open_match(setup, 3)
    strategy = make_bot(game, "novice" if game.memory and "novice" in game.bots else "random")
    while not (game.physical or match.result) and len(recording_of(match).steps) < _SAMPLE_MOVES:
        match.play(match.to_move[0], ask(match, match.to_move[0], strategy))
    spreads = [
        moment.spread(0, 0) for moment in TableReplay(recording_of(match), game).moments if not moment.game.result
    ]
    return setup, max(reversed(spreads), key=lambda s: sum(bool(card.face) for card in s.cards) + len(s.pieces))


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


def paint_spread(image: Image.Image, spread: Spread) -> None:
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
