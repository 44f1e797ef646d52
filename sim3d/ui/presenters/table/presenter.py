"""A game at the table being played."""

import math
from collections import deque
from collections.abc import Callable
from typing import Any

from panda3d.core import NodePath
from PIL import Image

from sim3d.core.game import EVERYBODY, NOBODY, Game, Setup
from sim3d.core.moves import Move
from sim3d.core.recording import Recording
from sim3d.families.table.card_game import CardGame
from sim3d.families.table.moves import Throw
from sim3d.families.table.replay import Moment, TableReplay
from sim3d.families.table.spread import Target
from sim3d.piles.geometry import MM
from sim3d.ui import hud
from sim3d.ui.app import App, Finale, Scenery
from sim3d.ui.fields import draw_field
from sim3d.ui.gfx import palette
from sim3d.ui.gfx.canvas import Box, Canvas
from sim3d.ui.gfx.orbit import Orbit, Pixel, Viewpoint
from sim3d.ui.gfx.pointer import Input, Key, Moved, Pressed, Released, Typed
from sim3d.ui.gfx.sprites import can_draw
from sim3d.ui.presenters.presenter import Presenter
from sim3d.ui.presenters.table import hud as table_hud
from sim3d.ui.presenters.table.camera import TableCamera
from sim3d.ui.presenters.table.finale import TableFinale
from sim3d.ui.presenters.table.flick import Flick, stroke_for
from sim3d.ui.presenters.table.picking import Picking
from sim3d.ui.presenters.table.pictures import paint_spread, sample
from sim3d.ui.presenters.table.playback import TablePlayback
from sim3d.ui.presenters.table.showing import Showing
from sim3d.ui.presenters.table.stage import Marks, TableStage
from sim3d.ui.session import Session
from sim3d.ui.sheets import CAMERA_CONTROLS, GAME_CONTROLS, Choice

READ_S = 0.75  # what a bot did stays this long, once the cards have come to rest
HAND_OVER_S = 0.5  # among several people, what one of them did
LOG_ENTRIES = 12
_REACH_PX = 70  # a flick may begin this far from its card
CONTROLS = (
    ("A gold edge", "What you may touch next. Touch anything else to learn why you may not"),
    ("Click a card or a piece", "Play it, or pick it up and then click where it goes. Click it again to put it back"),
    ("Drag it, or a token", "The same, in one movement"),
    ("Flick a card", "Where cards are tossed: sweep up the table. A longer sweep goes further"),
    ("T", "A hint: what the expert would do"),
    ("Space", "Skip a bot's turn"),
    ("Enter", "Hide your hand, or lift the curtain"),
    ("Drag elsewhere, WASD, arrows", "Orbit"),
    *CAMERA_CONTROLS,
    *GAME_CONTROLS,
)


class TablePresenter(Presenter):
    controls, playback, aids, strip_size = CONTROLS, TablePlayback, "hints", (960, 540)

    @classmethod
    def rank(cls, game: type[Game]) -> int:
        return 2 + issubclass(game, CardGame)

    @classmethod
    def preview(cls, app: App, setup: Setup, shift: float) -> Callable[[Canvas, Box], None]:
        stage = app.set_scenery(TableStage(app.display.world, *sample(setup.game), deal=False))
        return TableCamera(app.orbit, stage).fit

    @classmethod
    def paint_game(cls, image: Image.Image, game: type[Game]) -> None:
        paint_spread(image, sample(game)[1])

    @classmethod
    def paint_recording(cls, image: Image.Image, recording: Recording) -> bool:
        moments = TableReplay(recording).moments
        spread = moments[len(moments) * 2 // 3].spread(NOBODY, 0)
        paint_spread(image, spread)
        return spread.of_cards

    @classmethod
    def portray(
        cls,
        world: NodePath,
        canvas: Canvas,
        orbit: Orbit,
        view_of: Callable[[int], Any],
        viewer: int,
        aimed: Callable[[Viewpoint], Viewpoint],
    ) -> Scenery | None:
        spread = Moment(view_of, None).spread(viewer, max(viewer, 0))
        stage = TableStage(world, view_of(viewer).setup, spread, deal=False)
        TableCamera(orbit, stage).fit(canvas, Box(10, 10, canvas.width - 20, canvas.height - 20))
        orbit.jump(aimed(orbit.goal))
        table_hud.draw_captions(canvas, orbit, stage)
        return stage

    def __init__(self, app: App, session: Session) -> None:
        super().__init__(app, session)
        self.showing = showing = Showing(session)
        self.stage = app.set_scenery(TableStage(app.display.world, self.setup, showing.spread))
        self.picking = Picking(app.orbit, showing.spread, self._play, self.say)
        past = showing.moment.view_of(NOBODY).events[-LOG_ENTRIES:]
        self.log = deque((f"{session.players[event.seat].name} {event}" for event in past), LOG_ENTRIES)
        self.typed = ""
        self._camera = TableCamera(app.orbit, self.stage)
        self._hold_s = READ_S / 2
        self._skipped_turn: int | None = None
        self._rows = 1  # of buttons: the most so far, so that the table keeps its place
        self._flick: Flick | None = None
        self._last_flicks: dict[int, tuple[Flick, Throw]] = {}
        app.speaker.play("card")

    @property
    def seat(self) -> int | None:
        return self.showing.seat

    @property
    def ready(self) -> bool:
        """A person may touch the cards."""
        return self.seat is not None and self.showing.curtain is None and not self.paused

    @property
    def skipping(self) -> bool:
        return self._skipped_turn == self.showing.moment.game.begun and self.seat is None

    @property
    def busy(self) -> bool:
        session = self.session
        return self.moving or session.advising or any(seat not in session.people for seat in session.seen.to_move)

    @property
    def moving(self) -> bool:
        resting = self.seat is not None or self.showing.curtain is not None or self.showing.lingering
        return not self.paused and not (resting and self.stage.still and not self._flick)

    @property
    def keys_steer(self) -> bool:
        return not self._typing

    @property
    def _typing(self) -> bool:
        return self.ready and bool(self.showing.spread.typing)

    @property
    def shown_all(self) -> bool:
        return self.showing.caught_up and self.stage.still

    def finale(self, replay: TableReplay) -> Finale:
        return TableFinale(self.app, replay, self.stage)

    def let_go(self) -> None:
        self.picking.let_go()
        self._flick = None

    def buttons(self) -> list[Choice]:
        return [("Hint", self._advise)]

    def margins(self, canvas: Canvas, buttons_width: float) -> tuple[float, tuple[float, float]]:
        return hud.MARGIN, (table_hud.table_room(canvas, 0).middle[0], 26)

    def handle(self, event: Input) -> bool:
        showing = self.showing
        if self._typing and self._type(event):
            return True
        if event == Key("c"):
            self._camera.centre()
        elif event == Key("t"):
            self._advise()
        elif event == Key("enter") and showing.curtain is not None:
            self._lift_curtain()
        elif event == Key("enter") and showing.lingering:
            showing.hand_over()
        elif event == Key("space"):
            self._skipped_turn = showing.moment.game.begun
        elif self.ready and showing.seat is not None:
            tossing = showing.spread.tossing is not None
            return self._toss(event, showing.seat) if tossing else self.picking.handle(event, showing.seat)
        else:
            return False
        return True

    def _type(self, event: Input) -> bool:
        showing = self.showing
        if isinstance(event, Typed) and event.character.isprintable():
            if can_draw(event.character):
                self.typed += event.character
            else:
                self.say("Only Latin letters and kana can be shown.")
        elif event == Key("backspace"):
            self.typed = self.typed[:-1]
        elif event == Key("enter"):
            self._send_typed()
        elif event == Key("escape") or not isinstance(event, Key) or showing.seat is None:
            return False
        return True

    def _send_typed(self) -> None:
        self._play(f"{self.showing.spread.typing} {self.typed}")

    def _toss(self, event: Input, seat: int) -> bool:
        if isinstance(event, Pressed) and event.button == "left" and math.dist(event.at, self._toss_from()) < _REACH_PX:
            self._flick = Flick(event.at, self.app.orbit.size[1])
        elif isinstance(event, Moved) and self._flick:
            self._flick.reach(event.at)
        elif isinstance(event, Released) and event.button == "left" and self._flick:
            flick, self._flick = self._flick, None
            if not event.cancelled and (throw := flick.throw()):
                self._last_flicks[seat] = flick, throw
                self._play(throw)
            else:
                self.say("Press on the card, sweep up the table, and let go.")
        else:
            return False
        return True

    def _toss_from(self) -> Pixel:
        spread = self.showing.spread
        x, y = next(card.at for card in spread.cards if card.id == spread.tossing)
        return tuple(self.app.orbit.project((x * MM, y * MM, 0)))

    def _play(self, move: Move | str) -> None:
        if self.ready and self.seat is not None:
            self.session.play(self.seat, move)
            self.notice_s = 0

    def _advise(self) -> None:
        seat = self.showing.seat
        if not self.ready or seat is None:
            return
        if self.showing.moment.game.memory and not self.session.players[seat].helped:
            self.say("In a game of memory, only a child's seat gets hints.")
        else:
            self.session.ask_advice(seat)

    def _lift_curtain(self) -> None:
        self.showing.lift_curtain()
        self._show()

    def update(self, seconds: float) -> None:
        showing, stage = self.showing, self.stage
        if self.paused:
            return
        skipping, pace = self.skipping, self.app.settings["pace"]
        self._skipped_turn = self._skipped_turn if skipping else None
        stage.advance(seconds * (4 if skipping else 1) * pace)
        to_learn = showing.moment.game.memory and showing.spread.dwell_s  # there is no log to catch up from
        self._hold_s -= seconds * stage.still * (20 if skipping and not to_learn else 1) * pace
        coming = showing.coming()
        unseen = coming and not (coming.event or showing.moment.event)  # a sealed move
        if coming and (unseen or self._hold_s <= 0) and not stage.flying and not showing.lingering:
            self._hear() if showing.go_on() else self._show()
        elif showing.spread is not self.picking.spread:
            self._show()
        stage.mark(self._marks())

    def _hear(self) -> None:
        showing, moment = self.showing, self.showing.moment
        self._show()
        self._hold_s = 0.0
        if (made := self.session.seen.made) and made.seat in showing.people:
            self.typed = ""
        if moment.event:
            self.log.append(moment.caption)
            own = moment.event.seat in showing.people
            self._hold_s = max(
                showing.spread.dwell_s,
                READ_S * (not own),
                HAND_OVER_S * showing.spread.private * (len(showing.people) > 1),
            )
            now, coming = (each.spread(self.session.onlooker, 0) for each in (moment, showing.coming() or moment))
            if (now.cards, now.pieces) != (coming.cards, coming.pieces):
                self._hold_s = max(self._hold_s, READ_S)  # what it shows is about to go

    def _show(self) -> None:
        showing = self.showing
        if showing.spread != self.picking.spread:  # a bot's sealed move changes nothing, and must not undo a pick
            self.let_go()
            if self.stage.show(showing.spread, showing.moment.flight):
                self.app.speaker.play("card")
        self.picking.spread = showing.spread

    def _hinted(self) -> tuple[Target, ...]:
        offers = self.showing.spread.offers
        return next((offer.targets for offer in offers if offer.move == self.session.advice), ())

    def _marks(self) -> Marks:
        app, tossing = self.app, self.showing.spread.tossing
        if not self.ready:
            return Marks()
        if tossing is not None:
            return Marks({tossing: palette.GREEN if self._flick else palette.GOLD}, {tossing: 2.0 * bool(self._flick)})
        over_table = not (app.canvas.control_at(app.pointer.at) or app.steering.dragging)
        marks = self.picking.marks(app.pointer.at if over_table or self.picking.picked else None)
        hinted = {target: palette.HINT for target in self._hinted() if target not in self.picking.picked}
        return Marks({**marks.glows, **hinted}, marks.raised, marks.dragged)

    def draw(self, canvas: Canvas) -> None:
        showing, spread = self.showing, self.stage.spread
        self._rows = max(self._rows, table_hud.button_rows(len(spread.buttons)) + bool(spread.typing))
        room = table_hud.table_room(canvas, hud.MARGIN + self._rows * table_hud.ROW)
        self._camera.fit(canvas, room)
        table_hud.draw_captions(canvas, self.app.orbit, self.stage)
        self._draw_panels(canvas)
        table_hud.draw_page(
            canvas,
            room,
            spread.page,
            canvas.height - hud.MARGIN - table_hud.ROW - 4 if spread.of_cards else room.middle[1] + 164,
        )
        if not self.stage.flying:
            table_hud.draw_event(canvas, room, showing.moment, self.stage.colours)
        if showing.curtain == EVERYBODY:
            table_hud.draw_curtain(
                canvas, room, "Everybody may look", "There is something to show.", "Go on", self._lift_curtain
            )
        elif showing.curtain is not None:
            heading = f"Over to {self.session.players[showing.curtain].name}"
            table_hud.draw_curtain(
                canvas, room, heading, "Everybody else, look away.", "I am ready", self._lift_curtain
            )
        elif showing.lingering:
            box = Box(room.right - 190, canvas.height - hud.MARGIN - 46, 190, 46)
            canvas.button("Hide my hand", box, showing.hand_over, lit=True, size=18)
        elif showing.seat is not None:
            self._draw_choices(canvas, room, showing.seat)

    def _draw_panels(self, canvas: Canvas) -> None:
        showing, spread, setup = self.showing, self.stage.spread, self.setup
        game, event = showing.moment.game, showing.moment.event
        seat = next(
            s
            for s in (showing.seat, event.seat if event else None, *self.session.seen.to_move, game.mover)
            if s is not None
        )
        prompt = spread.prompt if showing.seat is not None else "Space: skip" if setup.players[seat].bot else ""
        about = (
            f"{setup.game.title}, {spread.status}"
            if spread.status
            else f"{setup.game.title}   {setup.game.japanese if len(setup.game.title) < 16 else ''}"
        )
        y = hud.draw_turn(canvas, about, self.session.players[seat], prompt, None, least_lines=2)
        y = hud.draw_scores(canvas, y + 8, setup, spread, spread.waiting)
        if not game.memory:
            told = list(self.log)
            table_hud.draw_log(canvas, y + 8, canvas.height - 66, told[:-1] if self.stage.flying else told)

    def _draw_choices(self, canvas: Canvas, room: Box, seat: int) -> None:
        spread, orbit, hinted = self.showing.spread, self.app.orbit, self._hinted()
        lit = self.picking.lit
        table_hud.draw_buttons(canvas, room, [b for b in spread.buttons if b in lit], self.picking.touch, hinted)
        if spread.typing:
            field = Box(room.x + 3, room.bottom + 6, room.width - 110, table_hud.ROW - 6)
            draw_field(canvas, field, self.typed, "Write here, then press Enter")
            canvas.button("Enter", Box(field.right + 6, field.y, 98, field.height), self._send_typed, lit=True)
        places = {thing.target: thing.at for thing in spread.things}
        for number, target in enumerate(hinted, 1):
            if target in places:
                x, y = table_hud.on_screen(canvas, orbit, places[target])
                canvas.dot(x - 12, y + 14, 13, palette.HINT, palette.INK)
                canvas.text(str(number), x - 12, y + 14, 15, palette.INK, 0.5)
        if spread.tossing is not None:
            self._draw_flicks(canvas, seat)
        if self.session.advising or self.session.advice:
            advice = f"The expert's move: {self.session.advice}"
            text = "The expert is thinking…" if self.session.advising else advice
            hud.draw_tag(canvas, text[:110], room.middle[0], 26, palette.HINT, 16, 0.5)

    def _draw_flicks(self, canvas: Canvas, seat: int) -> None:
        advice, marks = self.session.advice, []
        if seat in self._last_flicks:
            flick, throw = self._last_flicks[seat]
            marks.append((flick.end, f"last: {throw.speed:.2f} m/s", palette.CREAM, 0))
        if isinstance(advice, Throw):
            marks.append((stroke_for(advice, self._toss_from(), self.app.orbit.size[1]), "to here", palette.HINT, 1))
        for pixel, text, colour, align in marks:
            x, y = canvas.to_points(pixel)
            canvas.dot(x, y, 5, colour, palette.INK)
            hud.draw_tag(canvas, text, x + 10 - 20 * align, y, colour, 12, align)
        if self._flick:
            canvas.stroke([self._flick.start, self._flick.end], palette.GREEN, 3)
