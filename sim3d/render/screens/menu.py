"""The first screen: the games, and the latest recordings."""

import datetime
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from sim3d.engine.errors import BadInput
from sim3d.engine.pile import lay_out
from sim3d.engine.recording import read_recording
from sim3d.engine.registry import all_games
from sim3d.engine.scene import Scene
from sim3d.engine.scene_file import our_scene
from sim3d.render import palette
from sim3d.render.canvas import Box, Canvas, Control
from sim3d.render.orbit import Viewpoint, framing
from sim3d.render.screens.screen import Screen
from sim3d.render.session import games_folder
from sim3d.replay.reel import read_reel

if TYPE_CHECKING:
    from sim3d.render.window import Window

RECENT = 5


def set_shop_window(window: "Window", scene: Scene, shift: float) -> None:
    """A table that is only there to be looked at, beside a panel."""
    stage = window.set_stage(scene, lay_out(scene, 5))
    window.orbit.goal = replace(framing(stage.height, stage.radius, Viewpoint()), shift=shift)


def _recent() -> list[tuple[str, Path]]:
    """The latest recordings, each with when it was made and who played."""
    try:
        dated = sorted(((path.stat().st_mtime, path) for path in games_folder().glob("*.sushi")), reverse=True)
    except OSError:
        return []
    found = []
    for stamp, path in dated[:RECENT]:
        when = datetime.datetime.fromtimestamp(stamp)
        try:
            who = ", ".join(player.name for player in read_recording(path).opening.players)
        except BadInput:
            who = "cannot be read"
        found.append((f"{when.day} {when:%b %H:%M}   {who}", path))
    return found


class MenuScreen(Screen):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._games, self._recent, self._problem = all_games(), _recent(), ""
        set_shop_window(window, our_scene(self._games[0].scene), 0.17)
        window.orbit.jump(window.orbit.goal)

    def draw(self, canvas: Canvas) -> None:
        box = canvas.panel(Box(28, 28, 440, canvas.height - 56))
        x, width = box.x + 28, box.width - 56
        canvas.text("Sushi Table", x, box.y + 52, 44, palette.GOLD)
        canvas.text("いらっしゃいませ  Pick a game.", x, box.y + 98, 17, palette.MUTED)
        y = box.y + 132
        for game in self._games:
            card = Box(x, y, width, 124)
            canvas.slab(card, palette.RED_HOVERED if canvas.hovering(card) else palette.RED, 10)
            canvas.text(game.title, x + 18, y + 30, 25)
            canvas.text(game.japanese, card.right - 18, y + 31, 17, align=1)
            canvas.paragraph(game.summary, x + 18, y + 61, 14, width - 36)
            canvas.text(f"{game.seats[0]} to {game.seats[-1]} players", x + 18, y + 104, 14, palette.GOLD)
            canvas.controls.append(Control(game.title, card, partial(self.window.seats, game)))
            y = card.bottom + 12
        if self._recent:
            canvas.text("Watch a recent game", x, y + 24, 17, palette.MUTED)
            y += 46
        for number, (label, path) in enumerate(self._recent, 1):
            canvas.button(label, Box(x, y, width, 38), partial(self._watch, path), size=15, name=f"Recent {number}")
            y += 44
        canvas.paragraph(self._problem, x, y + 12, 13, width, palette.ALARM)
        canvas.button("Quit", Box(x, box.bottom - 66, 110, 42), self.window.quit)

    def _watch(self, path: Path) -> None:
        try:
            self.window.replay(read_reel(path), self.window.menu)
        except BadInput as error:
            self._problem = str(error).removeprefix(f"{path}: ")
