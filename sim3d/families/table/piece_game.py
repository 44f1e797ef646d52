"""The base of a game that is played on the table with sushi pieces."""

from collections import Counter
from typing import NoReturn

from sim3d.families.table.game import TableGame
from sim3d.families.table.piece_table import PieceTable
from sim3d.system.errors import BadInput


class PieceGame(TableGame):
    """A piece is its topping's letter."""

    builder, toppings_matter = PieceTable, True

    @property
    def box(self) -> str:
        return "".join(topping.letter * topping.count for topping in self.setup.scene.topping)

    def topping(self, letter: str) -> str:
        return self.setup.scene.topping_of(letter).name

    def letter(self, topping: str) -> str:
        return self.setup.scene.letter_of(topping)

    def check_in_box(self, letters: str) -> None:
        if extra := Counter(letters) - Counter(self.box):
            self.refuse_setting(f"only pieces that the box holds. It has too many {next(iter(extra))!r}")

    def refuse_setting(self, needs: str) -> NoReturn:
        raise BadInput(f"In a scene for {self.title}, [setting] rows needs {needs}.")
