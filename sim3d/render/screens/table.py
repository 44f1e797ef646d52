"""A game at the table being played."""

import math
from collections import deque
from functools import partial
from typing import TYPE_CHECKING

from sim3d.engine.errors import IllegalMove
from sim3d.engine.geometry import MM
from sim3d.engine.match import recording_of
from sim3d.engine.moves import Move
from sim3d.engine.table.moves import Throw
from sim3d.engine.table.spread import Area, Laid, Sushi, Target
from sim3d.engine.table.table import EVERYBODY
from sim3d.render import palette
from sim3d.render.canvas import Box, Canvas
from sim3d.render.evening import Evening, Past
from sim3d.render.orbit import Pixel
from sim3d.render.pointer import Input, Key, Moved, Pressed, Released, Typed
from sim3d.render.screens import hud, sheets, table_hud
from sim3d.render.screens.ending import TableEndScreen
from sim3d.render.screens.game import GameScreen
from sim3d.render.sprites import can_draw
from sim3d.render.table.camera import TableCamera
from sim3d.render.table.flick import Flick, stroke_for
from sim3d.render.table.picking import Picking
from sim3d.render.table.session import TableSession
from sim3d.render.table.stage import Marks, TableStage
from sim3d.replay.story import Story

if TYPE_CHECKING:
    from sim3d.render.window import Window

READ_S = 0.75  # what a bot did stays this long, once the cards have come to rest
HAND_OVER_S = 0.5  # among several people, what one of them did
LOG_ENTRIES = 12
_REACH_PX = 70  # a flick may begin this far from its card


class TableScreen(GameScreen):
    controls = sheets.CARD_CONTROLS

    def __init__(self, window: "Window", evening: Evening, seed: int, from_menu: bool, past: Past | None) -> None:
        super().__init__(window, evening, from_menu)
        self.session = session = TableSession(evening, seed, past)
        self.stage = window.set_scenery(TableStage(window.display.world, evening.setup, session.spread))
        self.picking = Picking(window.orbit, session.spread, self._play, self._say)
        self.log: deque[str] = deque(maxlen=LOG_ENTRIES)
        self.typed = ""
        self._camera = TableCamera(window.orbit, self.stage)
        self._hold_s = READ_S / 2
        self._skipped_turn: int | None = None
        self._rows = 1  # of buttons: the most so far, so that the table keeps its place
        self._flick: Flick | None = None
        self._last_flicks: dict[int, tuple[Flick, Throw]] = {}
        window.speaker.play("card")

    @property
    def ready(self) -> bool:
        """A person may touch the cards."""
        return self.session.seat is not None and self.session.curtain is None and not self._sheet

    @property
    def skipping(self) -> bool:
        return self._skipped_turn == self.session.moment.game.begun and self.session.seat is None

    @property
    def busy(self) -> bool:
        session = self.session
        expecting = session.advising or any(seat not in session.people for seat in session.match.to_move)
        return self.moving or expecting or self._notice_s > 0

    @property
    def moving(self) -> bool:
        resting = self.session.seat is not None or self.session.curtain is not None
        return not self._sheet and not (resting and self.stage.still and not self._flick)

    @property
    def keys_steer(self) -> bool:
        return not self._typing

    @property
    def may_concede(self) -> bool:
        return self.session.seat is not None

    @property
    def _typing(self) -> bool:
        return self.ready and bool(self.session.spread.typing)

    @property
    def so_far(self) -> Past | None:
        return Past(recording_of(self.session.match), self.session.recorder.path)

    def concede(self) -> None:
        self.session.concede()

    def let_go(self) -> None:
        self.picking.let_go()
        self._flick = None

    def leave(self) -> None:
        self.session.close()

    def handle(self, event: Input) -> bool:
        session = self.session
        if (self._typing and self._type(event)) or super().handle(event):
            return True
        if self._sheet:
            return False
        if event == Key("c"):
            self._camera.centre()
        elif event == Key("t"):
            self._advise()
        elif event == Key("enter") and session.curtain is not None:
            self._lift_curtain()
        elif event == Key("space"):
            self._skipped_turn = session.moment.game.begun
        elif self.ready and session.seat is not None:
            tossing = session.spread.tossing is not None
            return self._toss(event, session.seat) if tossing else self.picking.handle(event, session.seat)
        else:
            return False
        return True

    def _type(self, event: Input) -> bool:
        session = self.session
        if isinstance(event, Typed) and event.character.isprintable():
            if can_draw(event.character):
                self.typed += event.character
            else:
                self._say("Only Latin letters and kana can be shown.")
        elif event == Key("backspace"):
            self.typed = self.typed[:-1]
        elif event == Key("enter"):
            self._send_typed()
        elif event == Key("escape") or not isinstance(event, Key) or session.seat is None:
            return False
        return True

    def _send_typed(self) -> None:
        assert self.session.seat is not None
        try:
            self._play(self.session.match.parse(self.session.seat, f"{self.session.spread.typing} {self.typed}"))
        except IllegalMove as error:
            self._say(str(error))

    def _toss(self, event: Input, seat: int) -> bool:
        if isinstance(event, Pressed) and event.button == "left" and math.dist(event.at, self._toss_from()) < _REACH_PX:
            self._flick = Flick(event.at, self.window.orbit.size[1])
        elif isinstance(event, Moved) and self._flick:
            self._flick.reach(event.at)
        elif isinstance(event, Released) and event.button == "left" and self._flick:
            flick, self._flick = self._flick, None
            if not event.cancelled and (throw := flick.throw()):
                self._last_flicks[seat] = flick, throw
                self._play(throw)
            else:
                self._say("Press on the card, sweep up the table, and let go.")
        else:
            return False
        return True

    def _toss_from(self) -> Pixel:
        spread = self.session.spread
        x, y = next(card.at for card in spread.cards if card.id == spread.tossing)
        return tuple(self.window.orbit.project((x * MM, y * MM, 0)))

    def _play(self, move: Move) -> None:
        if self.ready:
            self.session.order(move)
            self.typed, self._notice_s = "", 0

    def _advise(self) -> None:
        seat = self.session.seat
        if not self.ready or seat is None:
            return
        if self.session.moment.game.memory and not self.evening.seats[seat].helped:
            self._say("In a game of memory, only a child's seat gets hints.")
        else:
            self.session.ask_advice()

    def _lift_curtain(self) -> None:
        self.session.lift_curtain()
        self._show()

    def update(self, seconds: float) -> None:
        session, stage = self.session, self.stage
        self._notice_s -= seconds
        if self._sheet:
            return
        skipping, pace = self.skipping, self.window.settings["pace"]
        self._skipped_turn = self._skipped_turn if skipping else None
        stage.advance(seconds * (4 if skipping else 1) * pace)
        to_learn = session.moment.game.memory and session.spread.dwell_s  # there is no log to catch up from
        self._hold_s -= seconds * stage.still * (20 if skipping and not to_learn else 1) * pace
        coming = session.coming
        unseen = coming and not (coming.event or session.moment.event)  # a sealed move
        if coming and (unseen or self._hold_s <= 0) and not stage.flying:
            self._hear() if session.go_on() else self._show()
        elif session.spread is not self.picking.spread:
            self._show()
        if session.trouble:
            self._report(session.trouble)
        stage.mark(self._marks())
        if session.over and stage.still:
            self._end()

    def _hear(self) -> None:
        session, moment = self.session, self.session.moment
        self._show()
        self._hold_s = 0.0
        if moment.event:
            self.log.append(moment.caption)
            own = moment.event.seat in session.people
            self._hold_s = max(
                session.spread.dwell_s,
                READ_S * (not own),
                HAND_OVER_S * session.spread.private * (len(session.people) > 1),
            )
            now, coming = (each.spread(EVERYBODY, 0) for each in (moment, session.coming or moment))
            if (now.cards, now.pieces) != (coming.cards, coming.pieces):
                self._hold_s = max(self._hold_s, READ_S)  # what it shows is about to go
        if session.recorder.unsaved:
            self._say(session.recorder.unsaved)

    def _show(self) -> None:
        session = self.session
        if session.spread != self.picking.spread:  # a bot's sealed move changes nothing, and must not undo a pick
            self.let_go()
            if self.stage.show(session.spread, session.moment.flight):
                self.window.speaker.play("card")
        self.picking.spread = session.spread

    def _hinted(self) -> tuple[Target, ...]:
        offers = self.session.spread.offers
        return next((offer.targets for offer in offers if offer.move == self.session.advice), ())

    def _marks(self) -> Marks:
        window, tossing = self.window, self.session.spread.tossing
        if not self.ready:
            return Marks()
        if tossing is not None:
            return Marks({tossing: palette.GREEN if self._flick else palette.GOLD}, {tossing: 2.0 * bool(self._flick)})
        over_table = not (window.canvas.control_at(window.pointer.at) or window.steering.dragging)
        marks = self.picking.marks(window.pointer.at if over_table or self.picking.picked else None)
        hinted = {target: palette.HINT for target in self._hinted() if target not in self.picking.picked}
        return Marks({**marks.glows, **hinted}, marks.raised, marks.dragged)

    def _end(self) -> None:
        session = self.session
        assert session.match.result
        self.evening.results.append(session.match.result)
        story = Story(recording_of(session.match))
        self.window.show(TableEndScreen(self.window, self.evening, session.recorder.announce(), story, self.stage))

    def draw(self, canvas: Canvas) -> None:
        session, spread = self.session, self.stage.spread
        self._rows = max(self._rows, table_hud.button_rows(len(spread.buttons)) + bool(spread.typing))
        room = table_hud.table_room(canvas, hud.MARGIN + self._rows * table_hud.ROW)
        self._camera.fit(canvas, room)
        table_hud.draw_captions(canvas, self.window.orbit, self.stage)
        self._draw_panels(canvas)
        table_hud.draw_page(
            canvas,
            room,
            spread.page,
            canvas.height - hud.MARGIN - table_hud.ROW - 4 if spread.of_cards else room.middle[1] + 164,
        )
        if not self.stage.flying:
            table_hud.draw_event(canvas, room, session.moment, self.stage.colours)
        if session.curtain == EVERYBODY:
            table_hud.draw_curtain(
                canvas, room, "Everybody may look", "There is something to show.", "Go on", self._lift_curtain
            )
        elif session.curtain is not None:
            heading = f"Over to {self.evening.seats[session.curtain].name}"
            table_hud.draw_curtain(
                canvas, room, heading, "Everybody else, look away.", "I am ready", self._lift_curtain
            )
        elif session.seat is not None:
            self._draw_choices(canvas, room, session.seat)
        more = (("Hint", self._advise), ("Rules", partial(self._open, self._draw_rules)))
        self._draw_over(canvas, hud.MARGIN, (room.middle[0], 26), *more)

    def _draw_panels(self, canvas: Canvas) -> None:
        session, spread, setup = self.session, self.stage.spread, self.evening.setup
        game, event = session.moment.game, session.moment.event
        seat = next(
            s for s in (session.seat, event.seat if event else None, *game.waiting, game.mover) if s is not None
        )
        prompt = spread.prompt if session.seat is not None else "Space: skip" if seat not in session.people else ""
        about = (
            f"{setup.game.title}, {spread.status}"
            if spread.status
            else f"{setup.game.title}   {setup.game.japanese if len(setup.game.title) < 16 else ''}"
        )
        y = hud.draw_turn(canvas, about, self.evening.seats[seat], prompt, None, least_lines=2)
        y = hud.draw_scores(canvas, y + 8, setup, spread, spread.waiting)
        if not game.memory:
            told = list(self.log)
            table_hud.draw_log(canvas, y + 8, canvas.height - 66, told[:-1] if self.stage.flying else told)

    def _draw_choices(self, canvas: Canvas, room: Box, seat: int) -> None:
        session, spread, orbit, hinted = self.session, self.session.spread, self.window.orbit, self._hinted()
        lit = self.picking.lit
        table_hud.draw_buttons(canvas, room, [b for b in spread.buttons if b in lit], self.picking.touch, hinted)
        if spread.typing:
            field = Box(room.x + 3, room.bottom + 6, room.width - 110, table_hud.ROW - 6)
            table_hud.draw_field(canvas, field, self.typed, "Write here, then press Enter")
            canvas.button("Enter", Box(field.right + 6, field.y, 98, field.height), self._send_typed, lit=True)
        things: list[Area | Laid | Sushi] = [*spread.areas, *spread.cards, *spread.pieces]
        places = {thing.target: thing.at for thing in things}
        for number, target in enumerate(hinted, 1):
            if target in places:
                x, y = table_hud.on_screen(canvas, orbit, places[target])
                canvas.dot(x - 12, y + 14, 13, palette.HINT, palette.INK)
                canvas.text(str(number), x - 12, y + 14, 15, palette.INK, 0.5)
        if spread.tossing is not None:
            self._draw_flicks(canvas, seat)
        if session.advising or session.advice:
            advice = (
                "The expert would play what is numbered or ringed" if hinted else f"The expert would {session.advice}"
            )
            text = "The expert is thinking…" if session.advising else advice
            hud.draw_tag(canvas, text[:110], room.middle[0], 26, palette.HINT, 16, 0.5)

    def _draw_flicks(self, canvas: Canvas, seat: int) -> None:
        advice, marks = self.session.advice, []
        if seat in self._last_flicks:
            flick, throw = self._last_flicks[seat]
            marks.append((flick.end, f"last: {throw.speed:.2f} m/s", palette.CREAM, 0))
        if isinstance(advice, Throw):
            marks.append((stroke_for(advice, self._toss_from(), self.window.orbit.size[1]), "to here", palette.HINT, 1))
        for pixel, text, colour, align in marks:
            x, y = canvas.to_points(pixel)
            canvas.dot(x, y, 5, colour, palette.INK)
            hud.draw_tag(canvas, text, x + 10 - 20 * align, y, colour, 12, align)
        if self._flick:
            canvas.stroke([self._flick.start, self._flick.end], palette.GREEN, 3)
