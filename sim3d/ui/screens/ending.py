"""The end of a game: who won and why, the evening's tally, and a rematch."""

import functools
from collections.abc import Callable
from functools import partial

from sim3d.core.words import does
from sim3d.toybox import challenges, records
from sim3d.ui.app import App, Finale, Screen
from sim3d.ui.evening import Evening
from sim3d.ui.gfx import palette
from sim3d.ui.gfx.canvas import Box, Canvas
from sim3d.ui.gfx.pointer import Input, Key
from sim3d.ui.hud import MARGIN
from sim3d.ui.session import Session
from sim3d.ui.sheets import Choice


class EndScreen(Screen):
    def __init__(self, app: App, session: Session, finale: Finale) -> None:
        super().__init__(app)
        self.session, self.finale = session, finale
        self.evening, self._result = session.evening, session.evening.results[-1]
        kept = "Watch it again from the menu" + (
            "." if session.visit else ", or from the file that the terminal names."
        )
        self._note = session.seen.unsaved or f"Seed {finale.replay.opening.seed}. {kept}"
        self._goal = goal if (goal := self.evening.setup.scene.challenge) and goal.key else None
        if self._goal:
            best = records.best(self._goal.key)
            self._note = "A new best! It is kept, with its replay." * session.new_best or (
                f"Your best ever is {best.score}." if best else ""
            )
            finale.reason = (
                f"{self._goal.title}." if self._result.payoffs[0] == 1 and not self._goal.endless else finale.reason
            )
        finale.set_stage()

    @property
    def headline(self) -> str:
        result, players = self._result, self.session.players
        names = [players[seat].name for seat in result.winners]
        if self._goal and not self._goal.endless:
            return "Solved!" if result.payoffs[0] == 1 else "Not solved"
        if self.finale.together:
            return self.finale.score
        if len(names) == 1:
            return f"{does(names[0], 'win')}!"
        if len(names) == len(players) - 1:
            return does(next(player.name for seat, player in enumerate(players) if seat not in result.winners), "lose")
        if not names:
            return "A draw" if any(result.payoffs) else "Nobody wins"
        if min(result.payoffs) == 1:
            return "Everybody wins!"
        return "A tie" if len(names) == len(players) else f"{' and '.join(names)} win!"

    def _undo(self) -> None:
        if self.session.seen.may_undo:
            self.app.take_back_the_end(self.session)

    def _rematch(self) -> None:
        self.app.begin(self.evening)

    @functools.cached_property
    def _main(self) -> Choice:
        if self._goal and self._result.payoffs[0] == 1 and (puzzle := challenges.following(self._goal)):
            return "Next challenge", partial(self.app.begin, Evening(puzzle.set_up(self.session.players[0])))
        return "Try again" if self._goal else "Rematch", self._rematch

    def _watch(self) -> None:
        self.app.replay(self.finale.replay, partial(self.app.end, self.session, self.finale))

    def handle(self, event: Input) -> bool:
        if event == Key("enter"):
            self._main[1]()
        elif event == Key("u"):
            self._undo()
        return event in (Key("enter"), Key("u")) or self.finale.handle(event)

    def draw(self, canvas: Canvas) -> None:
        finale, players = self.finale, self.session.players
        finale.draw(canvas)
        evening, result, width = self.evening, self._result, finale.width - 48
        size = 34 if canvas.measure(self.headline, 34) < width else 24
        headline, reason = canvas.wrap(self.headline, size, width), finale.reason
        explained = [
            canvas.wrap(text, 13, width - 28) if text else [] for text in finale.explanations if not self._goal
        ]
        explained = explained or [[] for _ in players]
        height = 262 + 1.42 * (size * len(headline) + 17 * len(canvas.wrap(reason, 17, width)))
        height += sum(32 + 18 * len(lines) for lines in explained) + 18 * len(canvas.wrap(self._note, 13, width)) - 40
        box = canvas.panel(Box(MARGIN, max((canvas.height - height) / 2, 0), finale.width, height), palette.SHEET)
        x = box.x + 24
        y = canvas.paragraph(self.headline, x, box.y + 42, size, width, palette.GOLD)
        y = canvas.paragraph(reason, x, y - 4, 17, width) + 12
        games = len(evening.results)
        canvas.text(f"Tonight: {games} game{'s' * (games != 1)}", x, y, 14, palette.MUTED)
        for heading, right in (("Score", x + width - 56), ("Best" if finale.together else "Wins", x + width)):
            canvas.text(heading, right, y, 14, palette.MUTED, 1)
        for number, (seat, lines) in enumerate(zip(players, explained, strict=True)):
            y += 32
            canvas.dot(x + 9, y, 9, palette.seat_colour(seat.colour))
            canvas.text(seat.name, x + 28, y, 19, fit=width - 124)
            canvas.text(str(result.scores[number]), x + width - 56, y, 19, align=1)
            tally = evening.best_score(number) if finale.together else evening.wins(number)
            canvas.text("-" if tally is None else str(tally), x + width, y, 19, palette.GOLD, 1)
            for line in lines:
                canvas.text(line, x + 28, (y := y + 18) + 4, 13, palette.MUTED, fit=width - 28)
        canvas.button(self._main[0], Box(x, y + 30, width, 50), self._main[1], lit=True, size=20)
        others: dict[str, Callable[[], object]] = {
            "Replay": self._watch,
            "Seats": partial(self.app.seats, evening.setup.game, evening),
            "Menu": self.app.menu,
        }
        if evening.visit:
            del others["Seats"]
        if self._goal:
            others = {"Replay": self._watch, "Again": self._rematch, "Challenges": self.app.challenges}
            others = {label: click for label, click in others.items() if click != self._main[1]}
        if self.session.seen.may_undo:
            others["Undo"] = self._undo
        step = (width + 8) / len(others)
        for place, (label, click) in enumerate(others.items()):
            canvas.button(label, Box(x + place * step, y + 90, step - 8, 44), click, size=17 if step > 80 else 14)
        canvas.paragraph(self._note, x, y + 158, 13, width, palette.MUTED)
