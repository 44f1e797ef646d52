"""A first game of Sushi Tower, with a coach who waits for each thing to be done."""

from sim3d.core.player import Player
from sim3d.core.registry import find_game
from sim3d.core.words import YOU
from sim3d.families.stacking.events import Felt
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

LESSONS = (
    ("Look around", "Drag the empty table to walk round the tower. The wheel zooms."),
    ("Feel a piece", "Click any piece below the top. A tick means that it is loose, and a bar that it bears weight."),
    (
        "Find a loose one",
        "That one bears weight. Tap others until one shows a tick. A star gives it away: that piece is safe.",
    ),
    (
        "Slide it out",
        "A tick is loose, and a star is safe. Press on the outlined piece's end, and drag it out lengthwise.",
    ),
    ("Stack it", "It stays in your hand. Move it over one of the ghosts on top, and release or click."),
    ("Your rival's turn", "Whoever topples the tower loses. Space skips the wait."),
    (
        "That is the game",
        "Play on. In a real game a die names the topping, and there are no stars. H lists the controls.",
    ),
)
_TURNED = 0.15  # radians


def first_evening() -> Evening:
    """The rival is an expert: a novice would topple one tower in nine before the lessons were over."""
    players = [Player(YOU, True, undo=True, helped=True), Player("Teacher", colour=1, bot="expert")]
    return Evening(find_game("sushi-tower").set_up(players, {"die": False}, None, find_level(None)), guided=True)


class Coach(TowerPresenter):
    def __init__(self, app: App, session: Session) -> None:
        super().__init__(app, session)
        self.lesson = 0
        self._heading: float | None = None
        self._looked = False

    def update(self, seconds: float) -> None:
        super().update(seconds)
        heading, view = self.app.orbit.goal.heading, self.showing.view
        self._heading = heading if self._heading is None else self._heading
        self._looked |= abs(heading - self._heading) > _TURNED
        taps = [event for event in view.events if isinstance(event, Felt)] if self.showing.turn == 1 else []
        done = (
            self._looked,
            bool(taps),
            any(tap.loose for tap in taps) or self.fingers.phase is not None,
            self.fingers.phase in (Phase.RISING, Phase.HOVERING, Phase.PLACING),
            self.showing.turn > 1,
            self.showing.turn > 2,
        )
        self.lesson = max([self.lesson, *(number for number, is_done in enumerate(done, 1) if is_done)])
        if self.lesson == len(LESSONS) - 1:
            self.app.settings.change("guide", False)

    def _hint(self) -> str:
        return "H: the controls" if self.session.evening.guided and self.lesson < 3 else super()._hint()

    def _draw_on_pieces(self, canvas: Canvas) -> None:
        if self.lesson >= 2:
            super()._draw_on_pieces(canvas)
        loose = [piece for piece, handle in self.showing.layout.handles.items() if handle.felt and handle.felt.loose]
        if self.lesson == 3 and loose and self.ready:
            best = max(loose, key=self.showing.safe.__contains__)
            draw_outline(canvas, self.stage, self.app.orbit, best, palette.GOLD)

    def _draw_panels(self, canvas: Canvas, mover: int) -> None:
        super()._draw_panels(canvas, mover)
        if not self.session.evening.guided:
            return
        (title, text), last = LESSONS[self.lesson], self.lesson == len(LESSONS) - 1
        height = 92 + 26 * len(canvas.wrap(text, 18, hud.SIDE_WIDTH - 40)) + 50 * last
        box = canvas.panel(Box(hud.MARGIN, 300, hud.SIDE_WIDTH, height), palette.INDIGO)
        canvas.text(f"Step {self.lesson + 1} of {len(LESSONS)}", box.x + 20, box.y + 22, 14, palette.HINT)
        canvas.text(title, box.x + 20, box.y + 52, 24, palette.GOLD)
        canvas.paragraph(text, box.x + 20, box.y + 88, 18, hud.SIDE_WIDTH - 40)
        if last:
            canvas.button("Got it", Box(box.right - 130, box.bottom - 54, 110, 40), self._close, lit=True)

    def _close(self) -> None:
        self.session.evening.guided = False
