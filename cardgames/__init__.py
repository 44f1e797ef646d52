"""The eighteen games of 18 Card Sushi. Start one with `sim3d.start`."""

from cardgames.sets import set_score
from sim3d.cards import Card

__all__ = ["Card", "set_score"]
