"""What everybody at the table agrees on before a game. Nothing here is secret, so the seed is elsewhere."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from sim3d.engine.physical import Levels
from sim3d.engine.scene import Scene

if TYPE_CHECKING:
    from sim3d.engine.game import Game


@dataclass(frozen=True)
class Player:
    name: str
    person: bool = False  # people may tap as often as they like
    colour: int = 0  # which of the window's seat colours
    bot: str | None = None  # which one sits here, so that a saved game can go on with it
    undo: bool = False  # in the window, a person may take moves back
    helped: bool = False  # a house rule for a child: the hand is steadied, and the window stars safe pieces


@dataclass(frozen=True)
class Setup:
    game: "type[Game]"
    players: tuple[Player, ...]
    options: Mapping[str, Any]
    scene: Scene
    physics: Levels
