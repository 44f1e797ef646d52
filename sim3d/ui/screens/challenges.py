"""Choosing a challenge. The one that is chosen stands on the table."""

from dataclasses import replace
from functools import partial

from sim3d.core.recording import read_recording
from sim3d.host.company import players_for
from sim3d.replay.opening import replay_of
from sim3d.system.errors import BadInput
from sim3d.toybox import challenges, records
from sim3d.toybox.challenges import Puzzle
from sim3d.ui.app import App, Screen
from sim3d.ui.evening import Evening
from sim3d.ui.gfx import palette
from sim3d.ui.gfx.canvas import Box, Canvas, Control
from sim3d.ui.gfx.icons import STAR
from sim3d.ui.gfx.pointer import Input, Key, Scrolled
from sim3d.ui.presenters.pile.base import show_off

_WIDTH, _COLUMNS, _ROWS = 620, 3, 10


def _read(name: str) -> Puzzle | str:
    """Or why it cannot be."""
    try:
        return challenges.find_puzzle(name)
    except BadInput as error:
        return str(error)


class ChallengeScreen(Screen):
    controls = (
        ("Click a challenge", "See it, and what it asks. They rise in difficulty"),
        ("Play, Enter", "Try it"),
        ("A star", "You have solved it"),
        ("Esc", "Go back"),
    )

    def __init__(self, app: App) -> None:
        super().__init__(app)
        files = [*challenges.ours().values(), *challenges.users().values()]
        self._puzzles = {file.stem: _read(str(file)) for file in files}
        self._puzzles |= {name: _read(name) for name in (challenges.ENDLESS, challenges.DAILY)}
        self._marks = {name: records.best(p.goal.key) for name, p in self._puzzles.items() if isinstance(p, Puzzle)}
        self._page, self._steady = 0, False
        self._choose(next(name for name, mark in self._marks.items() if not (mark and mark.solved) or name == "daily"))

    def _choose(self, name: str) -> None:
        self.chosen, self._page = name, list(self._puzzles).index(name) // (_COLUMNS * _ROWS)
        if isinstance(puzzle := self._puzzles[name], Puzzle):
            show_off(self.app, puzzle.scene, self._shift)
            view = self.app.orbit.goal
            self.app.orbit.goal = replace(view, distance=view.distance * 1.55, z=view.z - view.distance * 0.09)

    @property
    def _shift(self) -> float:
        return (_WIDTH + 14) / 2 / self.app.canvas.width

    def _turn(self, pages: int) -> None:
        self._page = min(max(self._page + pages, 0), (len(self._puzzles) - 1) // (_COLUMNS * _ROWS))

    def _play(self) -> None:
        if isinstance(puzzle := self._puzzles[self.chosen], Puzzle):
            self.app.begin(Evening(puzzle.set_up(replace(players_for(["you"])[0], steady=self._steady))))

    def _watch(self, puzzle: Puzzle) -> None:
        self.app.replay(replay_of(read_recording(records.record_file(puzzle.goal.key))), self.app.challenges)

    def handle(self, event: Input) -> bool:
        if event == Key("enter"):
            self._play()
        elif event == Key("escape"):
            self.app.menu()
        elif isinstance(event, Scrolled):
            self._turn(event.pages)
        return event in (Key("enter"), Key("escape")) or isinstance(event, Scrolled)

    def draw(self, canvas: Canvas) -> None:
        self.app.orbit.goal = replace(self.app.orbit.goal, shift=self._shift)
        box, count = canvas.panel(Box(14, 14, _WIDTH, 692), palette.SHEET), _COLUMNS * _ROWS
        canvas.text("Challenges", box.x + 20, 50, 28, palette.GOLD)
        to_solve = [name for name, p in self._puzzles.items() if isinstance(p, Puzzle) and not p.goal.endless]
        solved = sum(bool((mark := self._marks[name]) and mark.solved) for name in to_solve)
        canvas.text(f"{solved} of {len(to_solve)} solved", box.right - 20, 54, 15, palette.MUTED, 1)
        for place, name in enumerate(list(self._puzzles)[self._page * count :][:count]):
            self._draw_tile(canvas, name, Box(30 + place % _COLUMNS * 198, 84 + place // _COLUMNS * 55, 192, 49))
        canvas.button("Menu", Box(30, box.bottom - 56, 100, 42), self.app.menu)
        for x, label, pages in ((box.right - 110, "<", -1), (box.right - 60, ">", 1))[
            : 2 * (len(self._puzzles) > count)
        ]:
            canvas.button(label, Box(x, box.bottom - 56, 44, 42), partial(self._turn, pages))
        self._draw_chosen(canvas, box.right + 10, canvas.width - box.right - 24)

    def _draw_tile(self, canvas: Canvas, name: str, tile: Box) -> None:
        puzzle, mark, chosen = self._puzzles[name], self._marks.get(name), name == self.chosen
        fill = palette.RED if chosen else palette.BUTTON_HOVERED if canvas.hovering(tile) else palette.BUTTON
        canvas.slab(tile, fill, 8, palette.CREAM if chosen else None)
        if isinstance(puzzle, str):
            title, kind = name, "Cannot be read"
        else:
            title, kind = puzzle.goal.title, "Tower" if puzzle.scene.tower.layers else "Building"
            kind = f"{list(self._puzzles).index(name) + 1}  {kind}" if not puzzle.goal.endless else "For a best score"
        canvas.text(title, tile.x + 10, tile.y + 17, 15, fit=tile.width - 16)
        canvas.text(kind, tile.x + 10, tile.y + 37, 12, palette.CREAM if chosen else palette.MUTED)
        if mark and mark.solved:
            canvas.icon(STAR, tile.right - 16, tile.y + 35, 17, palette.GOLD)
        elif mark:
            canvas.text(str(mark.score), tile.right - 10, tile.y + 37, 13, palette.GOLD, 1)
        canvas.controls.append(Control(title, tile, partial(self._choose, name)))

    def _draw_chosen(self, canvas: Canvas, x: float, width: float) -> None:
        puzzle, mark = self._puzzles[self.chosen], self._marks.get(self.chosen)
        text = puzzle if isinstance(puzzle, str) else puzzle.goal.brief
        height = 132 + 15 * 1.42 * len(canvas.wrap(text, 15, width - 32))
        box = canvas.panel(Box(x, canvas.height - 14 - height, width, height), palette.SHEET)
        canvas.paragraph(text, x + 16, box.y + 60, 15, width - 32)
        if isinstance(puzzle, str):
            canvas.text("It cannot be read", x + 16, box.y + 28, 21, palette.ALARM)
            return
        used = canvas.text(f"Best: {mark.score}" if mark else "", box.right - 16, box.y + 30, 14, palette.MUTED, 1)
        canvas.text(puzzle.goal.title, x + 16, box.y + 28, 21, palette.GOLD, fit=width - 40 - used)
        y = box.bottom - 58
        canvas.button("Play", Box(box.right - 106, y, 90, 44), self._play, lit=True, size=19)
        if mark:
            canvas.button("Your best", Box(box.right - 200, y, 88, 44), partial(self._watch, puzzle), size=14)
        if puzzle.scene.tower.layers:
            change = partial(setattr, self, "_steady", not self._steady)
            canvas.button(f"Hand: {'steady' if self._steady else 'free'}", Box(x + 16, y, 112, 44), change, size=14)
