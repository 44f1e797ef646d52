"""Past games, newest first, each with a picture of how it was left."""

import datetime
import functools
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sim3d.core.recording import Recording, read_recording
from sim3d.core.registry import find_game
from sim3d.host.messages import Continue
from sim3d.host.recorder import games_folder
from sim3d.replay.opening import replay_of
from sim3d.system.errors import BadInput
from sim3d.ui import sheets
from sim3d.ui.app import App
from sim3d.ui.gfx import palette
from sim3d.ui.gfx.canvas import Box, Canvas, Control
from sim3d.ui.pictures import Thumbnail

COLUMNS, ROWS = 4, 2


@dataclass(frozen=True, eq=False)
class Kept:
    path: Path
    stamp: float

    @functools.cached_property
    def recording(self) -> Recording | str:
        """Or why it cannot be read."""
        try:
            recording = read_recording(self.path)
            find_game(recording.opening.game) if recording.opening.game else None
        except BadInput as error:
            return str(error).removeprefix(f"{self.path}: ")
        return recording

    @property
    def title(self) -> str:
        if isinstance(self.recording, str):
            return "Cannot be read"
        return find_game(self.recording.opening.game).title if self.recording.opening.game else "A scene"

    @property
    def unfinished(self) -> bool:
        return not isinstance(self.recording, str) and self.recording.journal


def kept_games() -> list[Kept]:
    try:
        kept = [Kept(path, path.stat().st_mtime) for path in games_folder().glob("*.sushi")]
    except OSError:
        return []
    return sorted(kept, key=lambda game: -game.stamp)


class Browser:
    def __init__(self, app: App, close: Callable[[], object]) -> None:
        self._app, self._close, self._kept = app, close, kept_games()
        self._page, self.problem = 0, ""

    def turn_page(self, pages: int) -> None:
        self._page = min(max(self._page + pages, 0), max(len(self._kept) - 1, 0) // (COLUMNS * ROWS))

    def open(self, kept: Kept, play_on: bool = False) -> None:
        try:
            if isinstance(kept.recording, str):
                raise BadInput(kept.recording)
            if play_on:
                self._app.resume(Continue(str(kept.path)))
            else:
                self._app.replay(replay_of(kept.recording), self._app.menu)
        except BadInput as error:
            self.problem = str(error)

    def draw(self, canvas: Canvas) -> None:
        box, count = sheets.sheet(canvas, 960, 620, self._close), COLUMNS * ROWS
        canvas.text("Past games", box.x + 28, box.y + 40, 24, palette.GOLD)
        for place, kept in enumerate(self._kept[self._page * count :][:count]):
            tile = Box(box.x + 28 + place % COLUMNS * 228, box.y + 72 + place // COLUMNS * 228, 220, 220)
            self._draw_game(canvas, kept, tile, place + 1)
        note = self.problem or ("Click a game to watch it." if self._kept else "Every game that you play is kept here.")
        canvas.paragraph(note, box.x + 28, box.bottom - 66, 14, 560, palette.ALARM if self.problem else palette.MUTED)
        if len(self._kept) > count:
            for x, label, pages in ((box.right - 350, "Newer", -1), (box.right - 256, "Older", 1)):
                canvas.button(label, Box(x, box.bottom - 62, 88, 42), partial(self.turn_page, pages), size=15)
        canvas.button("Close", Box(box.right - 148, box.bottom - 62, 120, 42), self._close, lit=True)

    def _draw_game(self, canvas: Canvas, kept: Kept, tile: Box, number: int) -> None:
        over, when = canvas.hovering(tile), datetime.datetime.fromtimestamp(kept.stamp)
        canvas.slab(tile, palette.BUTTON_HOVERED if over else palette.BUTTON, 8, palette.GOLD if over else None)
        canvas.text(kept.title, tile.x + 10, tile.bottom - 58, 16, fit=200)
        canvas.text(f"{when.day} {when:%b %Y, %H:%M}", tile.x + 10, tile.bottom - 16, 13, palette.MUTED)
        canvas.controls.append(Control(f"Recent {number}", tile, partial(self.open, kept)))
        if not isinstance(kept.recording, str):
            canvas.picture(partial(Thumbnail, kept.path, kept.stamp), Box(tile.x + 5, tile.y + 5, 210, 142))
            who = ", ".join(player.name for player in kept.recording.opening.players)
            canvas.text(who, tile.x + 10, tile.bottom - 36, 13, palette.MUTED, fit=200)
        if kept.unfinished:
            button = Box(tile.right - 106, tile.y + 108, 96, 34)
            canvas.button("Continue", button, partial(self.open, kept, True), True, 15, f"Continue {number}")
