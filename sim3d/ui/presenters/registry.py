"""Each family's presenter, by the family's name."""

from sim3d.core.game import Game
from sim3d.ui.presenters.heap import HeapPresenter
from sim3d.ui.presenters.presenter import Presenter
from sim3d.ui.presenters.race.presenter import RacePresenter
from sim3d.ui.presenters.table.presenter import TablePresenter
from sim3d.ui.presenters.tower.coach import Coach
from sim3d.ui.presenters.tower.presenter import TowerPresenter

_PRESENTERS: dict[str, type[Presenter]] = {
    "tower": TowerPresenter,
    "heap": HeapPresenter,
    "race": RacePresenter,
    "table": TablePresenter,
}


def presenter_of(game: type[Game] | None, guided: bool = False) -> type[Presenter]:
    """A scene with no game is shown as a heap."""
    return Coach if guided else _PRESENTERS[game.game_family.name] if game else HeapPresenter
