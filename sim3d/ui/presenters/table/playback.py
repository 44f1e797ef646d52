"""Watching a game at the table again, event by event, with all the cards or through one seat's eyes."""

from collections.abc import Callable
from functools import partial

from sim3d.core.game import EVERYBODY, NOBODY
from sim3d.core.recording import CONCEDE
from sim3d.families.table.replay import TableReplay
from sim3d.families.table.spread import Spread
from sim3d.ui import hud
from sim3d.ui.app import App, Playback
from sim3d.ui.clip import Clip
from sim3d.ui.gfx import palette
from sim3d.ui.gfx.canvas import Box, Canvas
from sim3d.ui.presenters.table import hud as table_hud
from sim3d.ui.presenters.table.camera import TableCamera
from sim3d.ui.presenters.table.stage import TableStage

_READ_S = 0.8


class TablePlayback(Playback):
    def __init__(self, app: App, story: TableReplay) -> None:
        super().__init__(app, story)
        self.story, self.place, self.viewer = story, 0, EVERYBODY
        if story.recording.journal:  # it may yet be continued, so its hands are shown only when asked for
            self.viewer = NOBODY
        self._last, self._hold_s = len(story.moments) - 1, _READ_S
        self.stage = app.set_scenery(TableStage(app.display.world, story.setup, self._spread()))
        self._camera = TableCamera(app.orbit, self.stage)

    @property
    def moving(self) -> bool:
        return self.playing or not self.stage.still

    @property
    def share(self) -> float:
        return self.place / max(self._last, 1)

    def steps_before_now(self) -> int:
        return self.story.steps_made[self.place]

    def clip(self, marks: tuple[float, float] | None) -> Clip:
        return Clip(marks, self.speed, None, self.viewer)

    def begin_clip(self, clip: Clip, longest_s: float) -> None:
        self.filming, self.viewer = clip.shares or (0.0, 1.0), clip.viewer
        self.show_share(0)
        takes_s = (self.filming[1] - self.filming[0]) * self._last * 2 * _READ_S
        self.speed, self.playing = max(clip.speed or 2, takes_s / (longest_s if clip.speed else longest_s / 4)), True

    def show_share(self, share: float) -> None:
        super().show_share(share)
        self.stage.show(self._spread(), at_once=True)

    def _spread(self) -> Spread:
        return self.story.moments[self.place].spread(self.viewer, max(self.viewer, 0))

    def seek(self, place: int) -> None:
        before, self.place = self.place, min(max(place, 0), self._last)
        moment, spread = self.story.moments[self.place], self._spread()
        flight = moment.flight if self.place == before + 1 else None
        if flight and moment.before:
            self.stage.show(moment.before.spread(self.viewer, max(self.viewer, 0)), at_once=True)
        if self.stage.show(spread, flight) and self.playing:
            self.app.speaker.play("card")
        self._hold_s = max(spread.dwell_s, _READ_S)

    def _step(self, steps: int) -> None:
        self.playing = False
        self.seek(self.place + steps)

    def scrub(self, share: float) -> None:
        if steps := round(share * self._last) - self.place:
            self._step(steps)

    def toggle(self) -> None:
        if self.place == self._last:
            self.seek(0)
        self.playing, self.backwards = not self.playing, False

    def _next_viewer(self) -> None:
        viewers = [NOBODY, EVERYBODY, *range(len(self.story.setup.players))]
        self.viewer = viewers[(viewers.index(self.viewer) + 1) % len(viewers)]
        self.seek(self.place)

    def keys(self) -> dict[str, Callable[[], object]]:
        return {
            **dict.fromkeys(",p", partial(self._step, -1)),
            **dict.fromkeys(".n", partial(self._step, 1)),
            "home": partial(self._step, -self._last),
            "end": partial(self._step, self._last),
            "v": self._next_viewer,
            "c": self._camera.centre,
        }

    def update(self, seconds: float) -> None:
        self.stage.advance(seconds * self.speed)
        if self.playing and self.stage.still:
            self._hold_s -= seconds * self.speed
            if self._hold_s <= 0:
                self.seek(self.place + (-1 if self.backwards else 1))
                self.playing = self.place > 0 if self.backwards else self.share < (self.filming or (0, 1))[1]

    def draw(self, canvas: Canvas) -> None:
        setup, moment, spread = self.story.setup, self.story.moments[self.place], self.stage.spread
        room, result = table_hud.table_room(canvas, 20 if self.filming else 112), moment.game.result
        self._camera.fit(canvas, room)
        table_hud.draw_captions(canvas, self.app.orbit, self.stage)
        table_hud.draw_page(canvas, room, spread.page, room.bottom)
        if not self.stage.flying:
            table_hud.draw_event(canvas, room, moment, self.stage.colours)
        box = canvas.panel(Box(hud.MARGIN, hud.MARGIN, hud.SIDE_WIDTH, 80))
        canvas.text(f"{setup.game.title}   Turn {moment.game.begun}", box.x + 22, box.y + 22, 14, palette.MUTED)
        canvas.text("Replay", box.x + 22, box.y + 52, 28, palette.GOLD)
        y = hud.draw_scores(canvas, box.bottom + 8, setup, spread, spread.waiting)
        made = self.story.steps_made[self.place]
        step = self.story.recording.steps[made - 1] if made else None
        if step and (self.viewer in (EVERYBODY, step.seat) or step.move == CONCEDE):  # a note may tell of a hand
            y = hud.draw_note(canvas, y + 8, step.note)
        told = [earlier.caption for earlier in self.story.moments[max(self.place - 11, 0) : self.place + 1]]
        table_hud.draw_log(
            canvas, y + 8, canvas.height - 112, [*filter(None, told), *([f"{result.reason}."] if result else [])]
        )

    def draw_on_bar(self, canvas: Canvas, line: Box, room: Box) -> None:
        setup = self.story.setup
        canvas.button("Back", Box(room.x, room.y, 56, 36), partial(self._step, -1), size=14)
        canvas.button("Next", Box(room.x + 62, room.y, 56, 36), partial(self._step, 1), size=14)
        whose = {EVERYBODY: "all hands", NOBODY: "no hand"}.get(self.viewer) or setup.players[self.viewer].name
        canvas.button(f"View: {whose}", Box(room.x + 128, room.y, 170, 36), self._next_viewer, size=14, name="View")
