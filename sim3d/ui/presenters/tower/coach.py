"""Two games of Sushi Tower, with a coach who waits for each thing to be done: a gentle one, and then the real one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from sim3d.core.player import Player
from sim3d.core.registry import find_game
from sim3d.core.words import YOU
from sim3d.families.stacking.events import Deed, Felt, Handled, Loss, Lost
from sim3d.physics.levels import find_level
from sim3d.physics.steering import Phase
from sim3d.ui import hud
from sim3d.ui.app import App
from sim3d.ui.evening import Evening
from sim3d.ui.gfx import palette
from sim3d.ui.gfx.canvas import Box, Canvas
from sim3d.ui.presenters.pile.marks import draw_outline
from sim3d.ui.presenters.tower.presenter import TowerPresenter
from sim3d.ui.session import Session
from sim3d.ui.sheets import Choice

_TURNED = 0.15  # radians


@dataclass(frozen=True)
class Lesson:
    title: str
    text: str
    done: Callable[["Coach"], object] | None = None  # the last of a game waits for a button


GENTLE = (
    Lesson("Look around", "Drag the empty table to walk round the tower. The wheel zooms.", lambda c: c.looked),
    Lesson(
        "Feel a piece",
        "Click any piece below the top. A tick means that it is loose, and a bar that it bears weight.",
        lambda c: c.taps,
    ),
    Lesson(
        "Find a loose one",
        "That one bears weight. Tap others until one shows a tick. A star gives it away: that piece is safe.",
        lambda c: any(tap.loose for tap in c.taps) or c.fingers.phase,
    ),
    Lesson(
        "Slide it out",
        "A tick is loose, and a star is safe. Press on the outlined piece's end, and drag it out lengthwise.",
        lambda c: c.fingers.phase in (Phase.RISING, Phase.HOVERING, Phase.PLACING),
    ),
    Lesson(
        "Set it down",
        "It stays in your hand. Move it over a ghost on top, and click. The middle of a ghost is safest.",
        lambda c: c.stacked,
    ),
    Lesson("Your rival's turn", "Whoever topples the tower loses. Space skips the wait.", lambda c: c.showing.turn > 2),
    Lesson("Now the real game", "It has a die, and no stars. Go on to it when you like."),
)
REAL = (
    Lesson(
        "The die",
        "It names a colour, and you must take a topping of that colour. Gold dots mark them. Tap one.",
        lambda c: c.taps,
    ),
    Lesson(
        "Push firmly",
        "Find one with a bar, and click it again. A tick then means that it slides, and a cross that it is stuck.",
        lambda c: any(tap.firm for tap in c.taps),
    ),
    Lesson(
        "Ease it",
        "Drag a tight piece a little, slowly. If the tower comes with it, drag it back, and then let go.",
        lambda c: c.deeds(Deed.LET_GO),
    ),
    Lesson(
        "Commit",
        "A piece that you leave 5 mm out is the one that you must take. Now take a piece, and stack it.",
        lambda c: c.stacked,
    ),
    Lesson(
        "The free hand",
        "So far your hand was steady. A free one goes wherever you do: pull straight, lift it beside the tower, "
        "and click on a ghost. The pause menu changes it back.",
    ),
)


def first_evening(real: bool = False) -> Evening:
    """The rival is an expert: a novice would topple one tower in nine before the lessons were over."""
    learner = Player(YOU, True, undo=True, helped=not real, steady=True, coached=True)
    players = [learner, Player("Teacher", colour=1, bot="expert")]
    return Evening(find_game("sushi-tower").set_up(players, {"die": real}, None, find_level(None)))


class Coach(TowerPresenter):
    """It reads the lesson off the game, so one that is continued or taken back goes on from the right place."""

    looked = False

    def __init__(self, app: App, session: Session) -> None:
        super().__init__(app, session)
        self.lessons, self.lesson = REAL if self.setup.options["die"] else GENTLE, 0
        self._heading = app.orbit.goal.heading

    @property
    def taps(self) -> list[Felt]:
        return [event for event in self.showing.view.events if isinstance(event, Felt) and event.seat == 0]

    @property
    def stacked(self) -> int:
        return self.deeds(Deed.STACKED)

    def deeds(self, deed: Deed) -> int:
        return sum(isinstance(e, Handled) and (e.seat, e.deed) == (0, deed) for e in self.showing.view.events)

    @property
    def teaching(self) -> bool:
        return not self.session.evening.taught

    @property
    def tries_again(self) -> bool:
        last = self.showing.view.events[-1]
        fell = isinstance(last, Lost) and last.seat == 0 and last.how is not Loss.CONCEDED
        self.session.refusal = "It fell. Here it is again: try another piece." if fell and self.teaching else None
        return bool(self.session.refusal)

    def update(self, seconds: float) -> None:
        super().update(seconds)
        self.looked |= abs(self.app.orbit.goal.heading - self._heading) > _TURNED
        done = (number for number, lesson in enumerate(self.lessons, 1) if lesson.done and lesson.done(self))
        self.lesson = max([self.lesson, *done])
        if self.lesson == len(self.lessons) - 1:
            self.app.settings.change("guide", False)

    def _hint(self) -> str:
        return "H: the controls" if self.teaching and self.lessons is GENTLE and self.lesson < 3 else super()._hint()

    def _draw_on_pieces(self, canvas: Canvas) -> None:
        if self.lesson >= 2 or self.lessons is REAL:
            super()._draw_on_pieces(canvas)
        loose = [piece for piece, handle in self.showing.layout.handles.items() if handle.felt and handle.felt.loose]
        if self.lessons is GENTLE and self.lesson == 3 and loose and self.ready:
            best = max(loose, key=self.showing.safe.__contains__)
            draw_outline(canvas, self.stage, self.app.orbit, best, palette.GOLD)

    def _draw_panels(self, canvas: Canvas, mover: int) -> None:
        super()._draw_panels(canvas, mover)
        if not self.teaching:
            return
        lesson, number = self.lessons[self.lesson], self.lesson + 1 + len(GENTLE) * (self.lessons is REAL)
        height = 92 + 24 * len(canvas.wrap(lesson.text, 17, hud.SIDE_WIDTH - 40)) + 50 * (not lesson.done)
        box = canvas.panel(Box(hud.MARGIN, 290, hud.SIDE_WIDTH, height), palette.INDIGO)
        canvas.text(f"Step {number} of {len(GENTLE) + len(REAL)}", box.x + 20, box.y + 22, 14, palette.HINT)
        canvas.text(lesson.title, box.x + 20, box.y + 52, 24, palette.GOLD)
        canvas.paragraph(lesson.text, box.x + 20, box.y + 88, 17, hud.SIDE_WIDTH - 40)
        if not lesson.done:
            choices: list[Choice] = [
                ("Play on", self._close),
                ("Go on", partial(self.app.begin, first_evening(real=True))),
            ]
            choices = choices if self.lessons is GENTLE else [("Stay steady", self._close), ("Try it", self._free)]
            for place, (label, click) in enumerate(choices):
                canvas.button(label, Box(box.x + 20 + 134 * place, box.bottom - 54, 126, 40), click, bool(place), 16)

    def _close(self) -> None:
        self.session.evening.taught = True

    def _free(self) -> None:
        self.session.steady.clear()
        self._close()
