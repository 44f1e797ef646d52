"""What every game in progress has: a pause menu, its rules and controls, and a line that explains a refusal."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from sim3d.engine.errors import BadInput
from sim3d.render.backstage import Trouble
from sim3d.render.canvas import Box, Canvas
from sim3d.render.evening import Evening, Past
from sim3d.render.pointer import Input, Key
from sim3d.render.screens import hud, sheets
from sim3d.render.screens.options import draw_settings
from sim3d.render.screens.screen import Screen
from sim3d.render.screens.sheets import Choice

if TYPE_CHECKING:
    from sim3d.render.window import Window

NOTICE_S = 3.5


class GameScreen(Screen):
    def __init__(self, window: "Window", evening: Evening, from_menu: bool) -> None:
        super().__init__(window)
        self.evening, self._from_menu = evening, from_menu
        self.notice, self._notice_s = "", 0.0
        self._sheet: Callable[[Canvas], None] | None = None

    @property
    def may_concede(self) -> bool:
        raise NotImplementedError

    @property
    def so_far(self) -> Past | None:
        raise NotImplementedError

    def _undo(self) -> None:
        if self.evening.setup.game.race:
            self._say("A race has no undo.")
        elif not any(seat.undo for seat in self.evening.seats):
            self._say("Undo is off. It is switched on for a seat before the game.")
        elif not ((past := self.so_far) and self.window.undo(self.evening, past)):
            self._say("There is nothing to take back.")
            self._sheet = None

    def concede(self) -> None:
        raise NotImplementedError

    def let_go(self) -> None:
        """Drop whatever the pointer holds."""

    def handle(self, event: Input) -> bool:
        if event == Key("u"):
            self._undo()
            return True
        if event not in (Key("escape"), Key("h"), Key("f1")):
            return False
        self._open(None if self._sheet else self._draw_menu if event == Key("escape") else self._draw_controls)
        return True

    def _say(self, text: str) -> None:
        self.notice, self._notice_s = text, NOTICE_S

    def _open(self, sheet: Callable[[Canvas], None] | None) -> None:
        self._sheet = sheet
        self.let_go()

    def _report(self, trouble: Trouble) -> None:
        if trouble.bad_input and not self._from_menu:
            raise BadInput(trouble.message)
        choices = [("Menu", self.window.menu)]
        self._open(partial(sheets.draw_choices, title="The game cannot go on", choices=choices, note=trouble.message))

    def _draw_over(self, canvas: Canvas, x: float, notice_at: tuple[float, float], *more: Choice) -> None:
        """The buttons from `x` on, the notice, and the sheet."""
        pages = {"Help": self._draw_controls, "Menu": self._draw_menu}
        buttons: list[Choice] = [*more, *((label, partial(self._open, page)) for label, page in pages.items())]
        step = 76 if more else 86
        for place, (label, click) in enumerate(buttons):
            canvas.button(label, Box(x + place * step, canvas.height - hud.MARGIN - 38, step - 6, 38), click, size=15)
        if self._notice_s > 0:
            hud.draw_notice(canvas, self.notice, *notice_at)
        if self._sheet:
            self._sheet(canvas)

    def _draw_controls(self, canvas: Canvas) -> None:
        sheets.draw_controls(canvas, self.controls, partial(self._open, None))

    def _draw_settings(self, canvas: Canvas) -> None:
        draw_settings(canvas, self.window.settings, partial(self._open, None))

    def _draw_rules(self, canvas: Canvas) -> None:
        sheets.draw_rules(canvas, self.evening.setup.game, partial(self._open, None))

    def _draw_menu(self, canvas: Canvas) -> None:
        choices: list[Choice] = [
            ("Carry on", partial(self._open, None)),
            ("Rules", partial(self._open, self._draw_rules)),
            ("Controls", partial(self._open, self._draw_controls)),
            ("Settings", partial(self._open, self._draw_settings)),
        ]
        if any(seat.undo for seat in self.evening.seats):
            choices.append(("Undo", self._undo))
        if self.may_concede:
            choices.append(("Concede", partial(self._ask, "Concede", self.concede)))
        choices += [("Leave the game", self.window.menu), ("Quit", self.window.quit)]
        sheets.draw_choices(canvas, "Paused", choices, "Every move is kept. The menu will offer to continue.")

    def _ask(self, label: str, action: Callable[[], object]) -> None:
        def act() -> None:
            self._sheet = None
            action()

        choices: list[Choice] = [("Carry on", partial(self._open, None)), (label, act)]
        self._open(partial(sheets.draw_choices, title="Are you sure?", choices=choices, note="This ends the game."))
