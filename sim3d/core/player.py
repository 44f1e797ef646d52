"""Who sits at a seat."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Player:
    name: str
    person: bool = False  # people may tap as often as they like
    colour: int = 0  # which of the window's seat colours
    bot: str | None = None  # which one sits here, so that a saved game can go on with it
    undo: bool = False  # in the window, a person may take moves back
    helped: bool = False  # a house rule for a child: the hand is steadied, and the window stars safe pieces
    steady: bool = False  # the window keeps the hand on a rail, as it does for a helped seat
    coached: bool = False  # the window teaches the game
    guest: bool = False  # the seat is played from another machine
