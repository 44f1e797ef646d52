"""The sandbox's pages for opening and saving a scene."""

import datetime
from collections.abc import Callable
from functools import partial
from pathlib import Path

from sim3d.piles.scene_file import our_scenes, users_scenes
from sim3d.system.errors import BadInput
from sim3d.toybox.draft import Draft, drafts, file_for
from sim3d.ui import sheets
from sim3d.ui.app import App
from sim3d.ui.fields import draw_field, edited
from sim3d.ui.gfx import palette
from sim3d.ui.gfx.canvas import Box, Canvas
from sim3d.ui.gfx.pointer import Input, Key, Scrolled

_COLUMNS, _ROWS = 4, 7
_WITHOUT_A_PILE = ("cards", "mahjong", "ordering", "roulette", "shogi")


class Opening:
    def __init__(self, app: App, close: Callable[[], object]) -> None:
        self._app, self._close, self._page, self._problem = app, close, 0, ""
        when = {f"{datetime.datetime.fromtimestamp(path.stat().st_mtime):%d %b, %H:%M:%S}": path for path in drafts()}
        ours = {name: path for name, path in our_scenes().items() if name not in _WITHOUT_A_PILE}
        self._shelves = {"Yours": users_scenes(), "Ours": ours, "Drafts": when}
        self._shelf = "Yours" if self._shelves["Yours"] else "Ours"

    def _open(self, path: Path | None) -> None:
        try:
            self._app.sandbox(Draft.open(path) if path else Draft())
        except BadInput as error:
            self._problem = str(error)

    def _turn(self, pages: int, shelf: str | None = None) -> None:
        self._shelf, self._page = (shelf, 0) if shelf else (self._shelf, self._page + pages)
        self._page = max(min(self._page, (len(self._shelves[self._shelf]) - 1) // (_COLUMNS * _ROWS)), 0)

    def handle(self, event: Input) -> None:
        if isinstance(event, Scrolled):
            self._turn(event.pages)

    def draw(self, canvas: Canvas) -> None:
        box, count, scenes = sheets.sheet(canvas, 860, 520, self._close), _COLUMNS * _ROWS, self._shelves[self._shelf]
        canvas.text("Open", box.x + 28, box.y + 40, 24, palette.GOLD)
        for place, name in enumerate(self._shelves):
            tab = Box(box.x + 130 + 96 * place, box.y + 22, 90, 36)
            canvas.button(name, tab, partial(self._turn, 0, name), name == self._shelf, 15)
        canvas.button("An empty table", Box(box.right - 188, box.y + 22, 160, 36), partial(self._open, None), size=15)
        for place, (name, path) in enumerate(list(scenes.items())[self._page * count :][:count]):
            cell = Box(box.x + 28 + place % _COLUMNS * 203, box.y + 82 + place // _COLUMNS * 48, 195, 40)
            canvas.button(name, cell, partial(self._open, path), size=15)
        note = self._problem or "What you have built stays among the drafts."
        canvas.paragraph(note, box.x + 28, box.bottom - 72, 14, 480, palette.ALARM if self._problem else palette.MUTED)
        for x, label, pages in ((box.right - 260, "<", -1), (box.right - 210, ">", 1))[: 2 * (len(scenes) > count)]:
            canvas.button(label, Box(x, box.bottom - 62, 44, 42), partial(self._turn, pages))
        canvas.button("Close", Box(box.right - 148, box.bottom - 62, 120, 42), self._close, lit=True)


class Naming:
    def __init__(self, draft: Draft, close: Callable[[], object], say: Callable[[str], None]) -> None:
        self._draft, self._close, self._say = draft, close, say
        self._name, self._problem = draft.name, ""
        self._replaces: Path | None = None  # that the player has been warned of

    def _save(self) -> None:
        try:
            path = file_for(self._name)
            if path.stem in our_scenes():
                raise BadInput(f"One of our scenes is called {path.stem}. Give yours another name.")
            if path.exists() and path not in (self._replaces, self._draft.saved_as):
                self._replaces = path
                raise BadInput(f"You already have a scene called {path.stem}. Save again to replace it.")
            print(f"Scene: {self._draft.save(self._name)}", flush=True)
        except BadInput as error:
            self._problem = str(error)
        except OSError as error:
            self._problem = f"Cannot save it: {error.strerror}."
        else:
            self._say(f"Saved. In a terminal: sushi simulate {path.stem}")
            self._close()

    def handle(self, event: Input) -> None:
        self._name = edited(self._name, event, 40)
        if event == Key("enter"):
            self._save()

    def draw(self, canvas: Canvas) -> None:
        box = sheets.sheet(canvas, 460, 250, self._close)
        canvas.text("Save the scene", box.x + 28, box.y + 40, 24, palette.GOLD)
        draw_field(canvas, Box(box.x + 28, box.y + 72, 404, 44), self._name, "A name")
        canvas.paragraph(self._problem, box.x + 28, box.y + 138, 14, 404, palette.ALARM)
        canvas.button("Cancel", Box(box.right - 276, box.bottom - 62, 120, 42), self._close)
        canvas.button("Save", Box(box.right - 148, box.bottom - 62, 120, 42), self._save, lit=True)
