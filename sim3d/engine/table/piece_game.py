"""The base of a game that is played on the table with sushi pieces."""

from collections import Counter as Tally
from typing import NoReturn

from sim3d.engine.errors import BadInput
from sim3d.engine.table.counter import Counter
from sim3d.engine.table.game import TableGame


class PieceGame(TableGame):
    """A piece is its topping's letter."""

    builder, toppings_matter = Counter, True

    @property
    def box(self) -> str:
        return "".join(topping.letter * topping.count for topping in self.setup.scene.topping)

    def topping(self, letter: str) -> str:
        return self.setup.scene.topping_of(letter).name

    def letter(self, topping: str) -> str:
        return self.setup.scene.letter_of(topping)

    def check_in_box(self, letters: str) -> None:
        if extra := Tally(letters) - Tally(self.box):
            self.refuse_setting(f"only pieces that the box holds. It has too many {next(iter(extra))!r}")

    def refuse_setting(self, needs: str) -> NoReturn:
        raise BadInput(f"In a scene for {self.title}, [setting] rows needs {needs}.")


def less(letters: str, gone: str) -> str:
    """Those that are not there to take are passed over."""
    for letter in gone:
        letters = letters.replace(letter, "", 1)
    return letters
