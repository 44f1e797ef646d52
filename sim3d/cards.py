"""All that a card game's author needs; see docs/writing-games.md."""

from sim3d.bots.cards import bots_from, searching
from sim3d.engine.cards.card import COLOURS, DECK, NUMBERS, SUITS, Back, Card, Cards, total, without
from sim3d.engine.cards.game import CardGame, changed
from sim3d.engine.cards.moves import CardMove, Draw, Flip, Pass, Place, Stop, Throw
from sim3d.engine.cards.spread import THE_DECK, Cell, Gesture, side
from sim3d.engine.cards.strips import Bunch, Hand, Row, Stack, Tokens
from sim3d.engine.cards.table import Table
from sim3d.engine.cards.view import CardView
from sim3d.engine.moves import Move
from sim3d.engine.options import Option

__all__ = [
    "COLOURS", "DECK", "NUMBERS", "SUITS", "THE_DECK", "Back", "Bunch", "Card", "CardGame", "CardMove", "CardView",
    "Cards", "Cell", "Draw", "Flip", "Gesture", "Hand", "Move", "Option", "Pass", "Place", "Row", "Stack", "Stop",
    "Table", "Throw", "Tokens", "bots_from", "changed", "searching", "side", "total", "without",
]  # fmt: skip
