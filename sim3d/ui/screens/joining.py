"""Asking for the address and the code of somebody else's table."""

from functools import partial

from sim3d.host.messages import USUAL_PORT, Visit
from sim3d.piles.scene_file import our_scene
from sim3d.system.errors import BadInput
from sim3d.ui.app import App, Screen
from sim3d.ui.fields import draw_field, edited
from sim3d.ui.gfx import palette
from sim3d.ui.gfx.canvas import Box, Canvas
from sim3d.ui.gfx.pointer import Input, Key
from sim3d.ui.presenters.pile.base import show_off

_FIELDS = {
    "Address": (f"such as 192.168.1.20:{USUAL_PORT}", 200),
    "Code": ("such as KMA-7RTE", 12),
    "Name": ("yours", 14),
}


class JoinScreen(Screen):
    def __init__(self, app: App, address: str) -> None:
        super().__init__(app)
        last = app.last_visit
        self.typed = {"Address": address or last.address, "Code": last.code, "Name": last.name}
        self._field, self.problem = "Code" if address else "Address", ""
        show_off(app, our_scene("tower"), 0.28)

    @property
    def keys_steer(self) -> bool:
        return False

    def handle(self, event: Input) -> bool:
        names = list(_FIELDS)
        if event == Key("escape"):
            self.app.menu()
        elif event == Key("enter") and self._field == names[-1]:
            self._join(False)
        elif event in (Key("tab"), Key("enter")):
            self._field = names[(names.index(self._field) + 1) % len(names)]
        else:
            self.typed[self._field] = edited(self.typed[self._field], event, _FIELDS[self._field][1])
        return isinstance(event, Key)

    def _join(self, watches: bool) -> None:
        try:
            self.app.join(Visit(self.typed["Address"], self.typed["Code"], self.typed["Name"], watches))
        except (BadInput, OSError) as error:
            self.problem = str(error)

    def draw(self, canvas: Canvas) -> None:
        box = canvas.panel(Box(20, canvas.height / 2 - 230, 560, 460), palette.SHEET)
        x = box.x + 28
        canvas.text("Join a game", x, box.y + 46, 32, palette.GOLD)
        words = "The host's screen shows the address and the code."
        canvas.paragraph(words, x, box.y + 90, 15, 504, palette.MUTED)
        for row, (name, (hint, _)) in enumerate(_FIELDS.items()):
            field = Box(x + 100, box.y + 146 + 56 * row, 404, 44)
            canvas.text(name, x, field.middle[1], 17)
            draw_field(
                canvas, field, self.typed[name], hint, name == self._field, partial(setattr, self, "_field", name)
            )
        canvas.paragraph(self.problem, x, box.y + 334, 15, 504, palette.ALARM)
        canvas.button("Back", Box(x, box.bottom - 70, 110, 46), self.app.menu)
        canvas.button("Watch", Box(box.right - 308, box.bottom - 70, 110, 46), partial(self._join, True))
        canvas.button("Join", Box(box.right - 188, box.bottom - 70, 160, 46), partial(self._join, False), True, 20)
