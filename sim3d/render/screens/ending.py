"""The end of a game: who won, the evening's tally, and a rematch."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from sim3d.render import palette
from sim3d.render.canvas import Box, Canvas
from sim3d.render.evening import Evening
from sim3d.render.orbit import framing
from sim3d.render.pointer import Input, Key
from sim3d.render.screens.replay import ReplayScreen
from sim3d.render.screens.screen import Screen
from sim3d.replay.reel import Reel

if TYPE_CHECKING:
    from sim3d.render.window import Window


class EndScreen(Screen):
    def __init__(self, window: "Window", evening: Evening, reel: Reel, note: str) -> None:
        super().__init__(window)
        self.evening, self._reel, self._note = evening, reel, note
        self._result = evening.results[-1]

    def show(self) -> None:
        stage, orbit = self.window.stage, self.window.orbit
        stage.show(self._reel.frame_at(self._reel.seconds))
        view = framing(stage.height, stage.radius, orbit.goal)
        if self._reel.fall:  # the heap, but for its furthest strays
            low, high = np.percentile(stage.frame[:, :2], (10, 90), axis=0)
            x, y = ((low + high) / 2).tolist()
            view = framing(
                stage.height, min(0.25 * math.dist(low, high) + stage.size[0], 0.125 * stage.scale), orbit.goal
            )
            view = replace(view, x=x, y=y, pitch=0.42)
        orbit.goal = replace(view, shift=0.17)
        self.window.show(self)

    @property
    def headline(self) -> str:
        result, seats = self._result, self.evening.seats
        names = [seats[seat].name for seat in result.winners]
        if len(seats) == 1:
            return f"A score of {result.scores[0]}"
        if len(names) == 1:
            return "You win!" if names == ["You"] else f"{names[0]} wins!"
        if len(names) == len(seats) - 1:
            loser = next(seat.name for number, seat in enumerate(seats) if number not in result.winners)
            return "You lose" if loser == "You" else f"{loser} loses"
        return f"{' and '.join(names)} win!" if names else "A draw"

    def _rematch(self) -> None:
        self.window.play(self.evening, from_menu=True)

    def _watch(self) -> None:
        self.window.show(ReplayScreen(self.window, self._reel, self.show))

    def handle(self, event: Input) -> bool:
        if event == Key("enter"):
            self._rematch()
        return event == Key("enter")

    def draw(self, canvas: Canvas) -> None:
        evening, result = self.evening, self._result
        height = 372 + 32 * len(evening.seats)
        box = canvas.panel(Box(28, (canvas.height - height) / 2, 430, height), palette.SHEET)
        x, width = box.x + 28, box.width - 56
        canvas.text(self.headline, x, box.y + 48, 36 if len(self.headline) < 16 else 28, palette.GOLD, fit=width)
        canvas.paragraph(f"{result.reason} on turn {result.turns}.", x, box.y + 92, 17, width)
        y, games, alone = box.y + 152, len(evening.results), len(evening.seats) == 1
        canvas.text(f"Tonight: {games} game{'s' * (games != 1)}", x, y, 14, palette.MUTED)
        for heading, right in (("Score", x + width - 70), ("Best" if alone else "Wins", x + width)):
            canvas.text(heading, right, y, 14, palette.MUTED, 1)
        for number, seat in enumerate(evening.seats):
            y += 32
            canvas.dot(x + 9, y, 9, palette.seat_colour(seat.colour))
            canvas.text(seat.name, x + 28, y, 19, fit=220)
            canvas.text(str(result.scores[number]), x + width - 70, y, 19, align=1)
            canvas.text(
                str(evening.best_score(number) if alone else evening.wins(number)), x + width, y, 19, palette.GOLD, 1
            )
        canvas.button("Rematch", Box(x, y + 36, width, 50), self._rematch, lit=True, size=20)
        third = (width - 16) / 3
        change_seats = partial(self.window.seats, evening.setup.game, evening)
        others: dict[str, Callable[[], object]] = {
            "Replay": self._watch,
            "Seats": change_seats,
            "Menu": self.window.menu,
        }
        for place, (label, click) in enumerate(others.items()):
            canvas.button(label, Box(x + place * (third + 8), y + 96, third, 44), click)
        canvas.paragraph(self._note, x, y + 170, 13, width, palette.MUTED)
