"""The end of a game: who won and why, the evening's tally, and a rematch."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from sim3d.engine.recording import Recording
from sim3d.render import palette
from sim3d.render.canvas import Box, Canvas
from sim3d.render.director import overview
from sim3d.render.evening import Evening, Past
from sim3d.render.orbit import framing
from sim3d.render.pointer import Input, Key
from sim3d.render.screens import table_hud
from sim3d.render.screens.hud import MARGIN, counted
from sim3d.render.screens.replay import ReplayScreen
from sim3d.render.screens.screen import Screen
from sim3d.render.screens.table_replay import TableReplayScreen
from sim3d.render.screens.why import draw_sentence
from sim3d.render.table.camera import TableCamera
from sim3d.render.table.stage import TableStage
from sim3d.replay.account import account_of
from sim3d.replay.reel import Reel
from sim3d.replay.story import Story

if TYPE_CHECKING:
    from sim3d.render.window import Window


class EndScreen(Screen):
    width = 430.0
    explanations: Sequence[str] = ()  # of the scores

    def __init__(self, window: "Window", evening: Evening, note: str, recording: Recording) -> None:
        super().__init__(window)
        self.evening, self._note, self._result = evening, note, evening.results[-1]
        self._recording = recording

    def watch(self) -> None:
        raise NotImplementedError

    @property
    def together(self) -> bool:
        """Whether they played alone or as a team, against no rival."""
        return len(self.evening.seats) == 1

    @property
    def reason(self) -> str:
        return f"{self._result.reason} on turn {self._result.turns}."

    @property
    def headline(self) -> str:
        result, seats = self._result, self.evening.seats
        names = [seats[seat].name for seat in result.winners]
        if self.together:
            return f"A score of {result.scores[0]}"
        if len(names) == 1:
            return "You win!" if names == ["You"] else f"{names[0]} wins!"
        if len(names) == len(seats) - 1:
            loser = next(seat.name for number, seat in enumerate(seats) if number not in result.winners)
            return "You lose" if loser == "You" else f"{loser} loses"
        return (
            ("A draw" if any(result.payoffs) else "Nobody wins")
            if not names
            else "Everybody wins!"
            if min(result.payoffs) == 1
            else "A tie"
            if len(names) == len(seats)
            else f"{' and '.join(names)} win!"
        )

    def _undo(self) -> None:
        if self.window.undo(self.evening, Past(self._recording)):
            self.evening.results.pop()

    def _rematch(self) -> None:
        self.window.play(self.evening, from_menu=True)

    def handle(self, event: Input) -> bool:
        if event == Key("enter"):
            self._rematch()
        elif event == Key("u") and not self.evening.setup.game.race:
            self._undo()
        return event in (Key("enter"), Key("u"))

    def draw(self, canvas: Canvas) -> None:
        evening, result, width = self.evening, self._result, self.width - 48
        size = 34 if canvas.measure(self.headline, 34) < width else 24
        headline, reason = canvas.wrap(self.headline, size, width), self.reason
        explained = [canvas.wrap(text, 13, width - 28) if text else [] for text in self.explanations]
        explained = explained or [[] for _ in evening.seats]
        height = 262 + 1.42 * (size * len(headline) + 17 * len(canvas.wrap(reason, 17, width)))
        height += sum(32 + 18 * len(lines) for lines in explained) + 18 * len(canvas.wrap(self._note, 13, width)) - 40
        box = canvas.panel(Box(MARGIN, max((canvas.height - height) / 2, 0), self.width, height), palette.SHEET)
        x = box.x + 24
        y = canvas.paragraph(self.headline, x, box.y + 42, size, width, palette.GOLD)
        y = canvas.paragraph(reason, x, y - 4, 17, width) + 12
        games = len(evening.results)
        canvas.text(f"Tonight: {games} game{'s' * (games != 1)}", x, y, 14, palette.MUTED)
        for heading, right in (("Score", x + width - 56), ("Best" if self.together else "Wins", x + width)):
            canvas.text(heading, right, y, 14, palette.MUTED, 1)
        for number, (seat, lines) in enumerate(zip(evening.seats, explained, strict=True)):
            y += 32
            canvas.dot(x + 9, y, 9, palette.seat_colour(seat.colour))
            canvas.text(seat.name, x + 28, y, 19, fit=width - 124)
            canvas.text(str(result.scores[number]), x + width - 56, y, 19, align=1)
            tally = evening.best_score(number) if self.together else evening.wins(number)
            canvas.text("-" if tally is None else str(tally), x + width, y, 19, palette.GOLD, 1)
            for line in lines:
                canvas.text(line, x + 28, (y := y + 18) + 4, 13, palette.MUTED, fit=width - 28)
        canvas.button("Rematch", Box(x, y + 30, width, 50), self._rematch, lit=True, size=20)
        others: dict[str, Callable[[], object]] = {
            "Replay": self.watch,
            "Seats": partial(self.window.seats, evening.setup.game, evening),
            "Menu": self.window.menu,
        }
        if any(seat.undo for seat in evening.seats) and not evening.setup.game.race:
            others["Undo"] = self._undo
        step = (width + 8) / len(others)
        for place, (label, click) in enumerate(others.items()):
            canvas.button(label, Box(x + place * step, y + 90, step - 8, 44), click, size=17 if step > 80 else 14)
        canvas.paragraph(self._note, x, y + 158, 13, width, palette.MUTED)


class PileEndScreen(EndScreen):
    def __init__(
        self, window: "Window", evening: Evening, note: str, reel: Reel, explanations: Sequence[str] = ()
    ) -> None:
        super().__init__(window, evening, note, reel.recording)
        self._reel, self.explanations = reel, explanations
        self._why = account_of(reel).text if reel.fall else ""

    @property
    def reason(self) -> str:
        return f"{self._result.reason}." if self.evening.setup.game.race else super().reason

    def show(self) -> None:
        stage, orbit = self.window.stage, self.window.orbit
        stage.show(self._reel.frame_at(self._reel.seconds))
        stage.show_sticks(None)
        stage.show_loads(())
        view = overview(stage, self._reel, orbit.goal)
        if self._reel.fall:  # the heap, but for its furthest strays
            low, high = np.percentile(stage.frame[:, :2], (10, 90), axis=0)
            x, y = ((low + high) / 2).tolist()
            view = framing(
                stage.height, min(0.25 * math.dist(low, high) + stage.size[0], 0.125 * stage.scale), orbit.goal
            )
            view = replace(view, x=x, y=y, pitch=0.42)
        orbit.goal = replace(view, shift=(self.width + MARGIN) / 2 / self.window.canvas.width)
        self.window.show(self)

    def watch(self) -> None:
        self.window.show(ReplayScreen(self.window, self._reel, self.show))

    def draw(self, canvas: Canvas) -> None:
        if self._why:
            draw_sentence(canvas, self._why, canvas.height - MARGIN, 16)
        super().draw(canvas)


class TableEndScreen(EndScreen):
    width = 320.0

    def __init__(self, window: "Window", evening: Evening, note: str, story: Story, stage: TableStage) -> None:
        super().__init__(window, evening, note, story.recording)
        self.stage, self._story, self.explanations = stage, story, stage.spread.notes
        self._camera = TableCamera(window.orbit, stage)
        self._camera.centre()

    @property
    def together(self) -> bool:
        return self._story.moments[-1].game.achievement() is not None

    @property
    def reason(self) -> str:
        return f"{self._result.reason}."

    @property
    def headline(self) -> str:
        if not self.together:
            return super().headline
        unfinished = self.evening.setup.game.lowest_wins and not self._result.payoffs[0]
        return "Unfinished" if unfinished else counted(self._result.scores[0], self.stage.spread.unit)

    def watch(self) -> None:
        self.window.show(TableReplayScreen(self.window, self._story, self._return))

    def _return(self) -> None:
        window = self.window
        stage = window.set_scenery(TableStage(window.display.world, self.evening.setup, self.stage.spread, deal=False))
        window.show(TableEndScreen(window, self.evening, self._note, self._story, stage))

    def draw(self, canvas: Canvas) -> None:
        room = table_hud.table_room(canvas, 50, self.width)
        self._camera.fit(canvas, room)
        table_hud.draw_captions(canvas, self.window.orbit, self.stage)
        table_hud.draw_page(canvas, room, self.stage.spread.page, canvas.height - MARGIN)
        super().draw(canvas)
