"""A game being played."""

import math
from collections import deque
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from sim3d.engine.events import Event
from sim3d.engine.film import as_frame
from sim3d.engine.match import pile_of, recording_of
from sim3d.engine.moves import Felt, Opened, Rolled
from sim3d.engine.physical import Phase
from sim3d.engine.pile import lay_out
from sim3d.render import palette
from sim3d.render.canvas import Box, Canvas
from sim3d.render.die import ROLL_S, die_pose
from sim3d.render.director import Director
from sim3d.render.evening import Evening, Past
from sim3d.render.fingers import PINCHES, Fingers
from sim3d.render.menu_sheet import MenuSheet
from sim3d.render.pointer import Input, Key, Pressed
from sim3d.render.screens import hud, sheets
from sim3d.render.screens.ending import PileEndScreen
from sim3d.render.screens.game import GameScreen
from sim3d.render.screens.replay import FallScreen
from sim3d.render.session import Session
from sim3d.replay.noises import loudest
from sim3d.replay.reel import Reel

if TYPE_CHECKING:
    from sim3d.render.window import Window

READ_DIE_S = 0.35  # the die lies still this long before the game goes on
OPENING_S = 0.8
LOG_LINES = 4

_HINTS = {
    Phase.PULLING: "Keep dragging until the piece is clear",
    Phase.RISING: "It is clear, and stays in your hand",
    Phase.HOVERING: "Release or click on a ghost to set it down     Wheel, Q, E: turn",
    Phase.PLACING: "Gently…",
    Phase.RELEASED: "Will it stand?",
}
_ADVICE = {
    "loose": "Loose.",
    "tight": "Tight. Click again to push firmly.",
    "slides": "It slides. Pull it briskly.",
    "stuck": "Stuck. If you must, flick it out fast.",
}


class PlayScreen(GameScreen):
    controls: Sequence[tuple[str, str]] = sheets.TOWER_CONTROLS

    def __init__(self, window: "Window", evening: Evening, seed: int, from_menu: bool, past: Past | None) -> None:
        super().__init__(window, evening, from_menu)
        self.session = Session(evening, seed, past)
        self._stage = window.set_stage(
            evening.setup.scene, past.recording.opening.pile if past else lay_out(evening.setup.scene, seed)
        )
        self._director = Director(window.orbit, self._stage)
        self.fingers = Fingers(self.session, self._stage, window.orbit, window.pointer, self._say)
        self._log: deque[str] = deque(maxlen=LOG_LINES)
        self._rolls: deque[Rolled] = deque()  # still to be shown
        self._openings: deque[Opened] = deque()  # still to be shown, before any roll
        self._opening_s = 0.0
        self._roll_s, self._roll_heading = 0.0, 0.0
        self._show_loads = self._was_waiting = False

    @property
    def ready(self) -> bool:
        """A person may take hold of a piece."""
        return self.session.persons_turn and not (self.session.waiting or self._rolls or self._openings or self._sheet)

    @property
    def busy(self) -> bool:
        return self.moving or self._notice_s > 0

    @property
    def moving(self) -> bool:
        return not (self.ready or self._sheet)

    @property
    def keys_steer(self) -> bool:
        return self.fingers.phase is not Phase.PULLING

    @property
    def may_concede(self) -> bool:
        return self.session.persons_turn and not self.session.waiting

    @property
    def so_far(self) -> Past | None:
        match = self.session.match
        return Past(recording_of(match), self.session.recorder.path) if match else None

    def concede(self) -> None:
        self._rolls.clear()
        self.session.concede()

    def let_go(self) -> None:
        self.fingers.let_go()

    def leave(self) -> None:
        self.session.close()

    def handle(self, event: Input) -> bool:
        if super().handle(event):
            return True
        if event == Key("space"):
            self.session.skipping = not self.session.persons_turn
            self._skip_rolls()
        elif isinstance(event, Key) and event.name in ("1", "2", "3"):
            self.fingers.pinch = list(PINCHES)[int(event.name) - 1]
        elif event == Key("l"):
            self._show_loads = not self._show_loads
        elif event == Key("c"):
            self._director.centre()
        elif self.session.match and not self._sheet:
            if isinstance(event, Pressed) and self.session.persons_turn:
                self._skip_rolls()  # nobody waits for the die
            return self.fingers.handle(event)
        else:
            return False
        return True

    def update(self, seconds: float) -> None:
        session, stage, pace = self.session, self._stage, self.window.settings["pace"]
        self._notice_s -= seconds
        if session.waiting and not self._was_waiting:  # a move that was accepted answers the last refusal
            self._notice_s = 0
        self._was_waiting = session.waiting
        if self._sheet and not session.waiting:
            return
        if self._openings:
            self._show_opening(seconds)
        elif self._rolls:
            self._roll(seconds * pace)
        elif news := session.advance(seconds, pace):
            self._hear(news)
        if session.trouble:
            self._report(session.trouble)
        if not session.match:
            return
        glimpse = session.glimpse
        stage.show(glimpse.frame if glimpse else as_frame(pile_of(session.match).poses))
        layout = session.layout
        stage.show_sticks(glimpse.sticks if glimpse else None)
        stage.show_menu(layout.menu)
        self.controls = sheets.HEAP_CONTROLS if layout.anywhere else sheets.TOWER_CONTROLS
        if not self._sheet or not session.waiting:
            self.fingers.update()
        choosing = glimpse is not None and self.fingers.phase is Phase.HOVERING
        stage.haunt(*((glimpse.piece, glimpse.spots, glimpse.over) if glimpse and choosing else (None,)))
        stage.show_loads(session.loads if self._show_loads else ())
        # The camera goes to the top with a piece, unless the pile is low or the piece is bound for the table.
        upward = bool(layout.pinch_n) if layout.anywhere else bool(glimpse and glimpse.spots and glimpse.spots[0].on)
        self._director.frame(layout.radius_mm, layout.pitch_deg)
        self._director.follow(glimpse, upward and self.fingers.phase in (Phase.RISING, Phase.HOVERING, Phase.PLACING))
        self._listen()
        if session.match.result:
            self._end()

    def _hear(self, news: list[Event]) -> None:
        for event in news:
            if isinstance(event, Rolled):
                self._rolls.append(event)
                continue
            if isinstance(event, Opened):
                self._openings.append(event)
                continue
            self._log.append(f"{self.session.evening.seats[event.seat].name} {event}")
            if isinstance(event, Felt) and not self.session.skipping:
                self.window.speaker.play("loose" if event.loose else "tight")
        if self.session.recorder.unsaved:
            self._say(self.session.recorder.unsaved)

    def _show_opening(self, seconds: float) -> None:
        opened, self._opening_s = self._openings[0], self._opening_s + seconds * (4 if self.session.skipping else 1)
        takes_s = OPENING_S * (2 if opened.penalty else 1)
        share = min(max(min(self._opening_s, takes_s - self._opening_s) / 0.2, 0.0), 1.0)
        self._stage.open(opened.piece, share, bool(opened.penalty))
        if opened.penalty and share == 1:
            self._say(f"Wasabi! {self.session.evening.seats[opened.seat].name}: {opened.penalty}")
        if self._opening_s >= takes_s:
            self._log.append(f"{self.session.evening.seats[opened.seat].name} {self._openings.popleft()}")
            self._opening_s = 0.0

    def _listen(self) -> None:
        session = self.session
        if session.glimpse and session.glimpse.fallen:
            self._stage.show_die(None)
        for noise in loudest(session.heard):
            self.window.speaker.play(noise.name, noise.volume)
        session.heard.clear()

    def _skip_rolls(self) -> None:
        if self._rolls:
            self._roll_heading = self._roll_heading if self._roll_s else self.window.orbit.goal.heading
            self._roll_s = math.inf
            self._roll(0)

    def _roll(self, seconds: float) -> None:
        if self._roll_s == 0:
            self._roll_heading = self.window.orbit.goal.heading
            self.window.speaker.play("die")
        self._roll_s += seconds
        while self._rolls:
            roll = self._rolls[0]
            pose = die_pose(roll.face, self._roll_s, self._roll_heading, self._stage.scale)
            self._stage.show_die(pose, roll.face if self._roll_s >= ROLL_S else None)
            if self._roll_s < ROLL_S + READ_DIE_S:
                return
            self._log.append(f"{self.session.evening.seats[roll.seat].name} {self._rolls.popleft()}")
            if self._roll_s < math.inf:
                break
        self._roll_s = 0.0

    def _end(self) -> None:
        session, window = self.session, self.window
        assert session.match and session.match.result
        session.evening.results.append(session.match.result)
        reel = Reel(recording_of(session.match))
        self._stage.show_loads(())
        self._stage.show_die(None)
        ending = PileEndScreen(window, session.evening, session.recorder.announce(), reel, session.layout.notes)
        if reel.fall:
            window.show(FallScreen(window, reel, ending.show))
        else:
            ending.show()

    def draw(self, canvas: Canvas) -> None:
        session = self.session
        if session.seat is None:
            hud.draw_hint(canvas, "Setting the table…")
        else:
            self._draw_on_pieces(canvas)
            self._draw_panels(canvas, session.seat)
            self._draw_hover(canvas)
        self._draw_over(canvas, canvas.width - hud.MARGIN - 166, (canvas.width / 2, canvas.height - 100))

    def _draw_panels(self, canvas: Canvas, mover: int) -> None:
        session, layout = self.session, self.session.layout
        setup, seats = session.evening.setup, session.evening.seats
        die, prompt = layout.die, layout.prompt
        if self._rolls and self._roll_s < ROLL_S:
            die, prompt = None, "Rolling the die…"
        elif self._rolls and self._rolls[0].again:
            die, prompt = self._rolls[0].face, f"No {self._rolls[0].face} to be had: roll again"
        elif self.fingers.phase is Phase.HOVERING:
            prompt = "Set it down" if layout.anywhere else "Stack it on top"
        elif self._openings:
            mover, prompt = self._openings[0].seat, "Is there wasabi in it?"
        about = f"{setup.game.japanese}   Turn {session.turn}, {layout.status}"
        y = hud.draw_turn(canvas, about, seats[mover], prompt, (die or "?") if layout.die_faces else None)
        y = hud.draw_scores(canvas, y + 8, setup, layout, [mover])
        if layout.pinch_n and session.persons_turn:
            self._draw_pinches(canvas, y + 8)
        if layout.menu:
            canvas.picture(partial(MenuSheet, setup.scene), Box(canvas.width - hud.MARGIN - 330, hud.MARGIN, 330, 250))
        elif tags := not (layout.anywhere or setup.scene.pieces.wooden):
            hud.draw_menu_tags(canvas, setup.scene.topping[:8], die, bool(layout.die_faces))
        hud.draw_log(canvas, list(self._log), hud.MARGIN + (258 if layout.menu else 146 * tags))
        if self._show_loads:
            hud.draw_tag(
                canvas,
                "Load aid: blue bears nothing, red the most. Point at a piece for its load",
                hud.MARGIN,
                canvas.height - 76,
                palette.CREAM,
            )
        hud.draw_hint(canvas, self._hint())

    def _hint(self) -> str:
        session, layout, phase = self.session, self.session.layout, self.fingers.phase
        if not session.persons_turn:
            return "Skipping…" if session.skipping else "Space: skip this turn"
        if layout.anywhere and phase is Phase.HOVERING:
            resting = session.glimpse and session.glimpse.over
            return f"{'Release or click to set it down' if resting else 'It cannot rest here'}     Wheel, Q, E: turn"
        if phase:
            return _HINTS[phase]
        if layout.anywhere:
            return "Click or drag a piece to pick it up     Drag elsewhere: orbit     Wheel: zoom"
        if session.helping and not session.safe:
            return "No piece is sure to be safe. Tap some, and drag the loosest"
        if session.helping:
            return "Drag a piece with a star     Drag elsewhere: look for more     U: undo"
        if not any(handle.tap for handle in layout.handles.values()):
            return "Drag the outlined piece     Drag elsewhere: orbit"
        return "Click a piece: tap     Drag it: pull     Drag elsewhere: orbit     Wheel: zoom"

    def _draw_pinches(self, canvas: Canvas, y: float) -> None:
        box = canvas.panel(Box(hud.MARGIN, y, hud.SIDE_WIDTH, 52))
        canvas.text("Pinch", box.x + 16, box.middle[1], 15, palette.MUTED)
        for place, name in enumerate(PINCHES):
            choose = partial(setattr, self.fingers, "pinch", name)
            canvas.button(name, Box(box.x + 70 + 74 * place, y + 8, 70, 36), choose, self.fingers.pinch == name, 15)

    def _draw_on_pieces(self, canvas: Canvas) -> None:
        session, stage, orbit, fingers = self.session, self._stage, self.window.orbit, self.fingers
        glimpse = session.glimpse
        if (glimpse is None or (glimpse.tap and not glimpse.fallen)) and not self._rolls:
            allowed = [piece for piece, handle in session.layout.handles.items() if not handle.refusal]
            few = 2 * len(allowed) < len(stage.frame) and not (session.layout.anywhere or session.layout.menu)
            if len(allowed) == 1:
                hud.draw_outline(canvas, stage, orbit, allowed[0], palette.GOLD)
            for piece, handle in session.layout.handles.items():
                if handle.felt or piece in session.safe or (few and not handle.refusal and not session.safe):
                    hud.draw_mark(canvas, stage, orbit, piece, handle.felt, piece in session.safe)
        if glimpse and glimpse.phase is Phase.PULLING and session.seat is not None:
            hud.draw_outline(
                canvas, stage, orbit, glimpse.piece, palette.seat_colour(session.evening.seats[session.seat].colour)
            )
        if glimpse and fingers.phase is Phase.HOVERING:
            hud.draw_spots(canvas, stage, orbit, glimpse.spots, glimpse.over)
        if glimpse and (line := fingers.strain_line()):
            strain = min(glimpse.strain / 6, 1.0)
            colour = palette.GREEN if strain < 0.2 else palette.GOLD if strain < 0.6 else palette.ALARM
            canvas.stroke(line, colour, 2.5 + round(4 * strain))
            canvas.dot(*canvas.to_points(line[0]), 5, colour, palette.INK)

    def _draw_hover(self, canvas: Canvas) -> None:
        stage, orbit, fingers, at = self._stage, self.window.orbit, self.fingers, self.window.pointer.at
        hit = fingers.pressed[0] if fingers.pressed else fingers.hit(at)
        if self.ready and hit and not canvas.control_at(at) and not self.window.steering.dragging:
            handle = fingers.handle_of(hit.piece)
            hud.draw_outline(canvas, stage, orbit, hit.piece, palette.ALARM if handle.refusal else palette.CREAM)
            advice = handle.refusal or (_ADVICE[handle.felt.feel] if handle.felt else "")
            x, y = canvas.to_points(at)
            if self.session.layout.pinch_n and self.session.layout.anywhere and not advice:
                advice = f"Grip it {abs(fingers.grip_mm(hit)):.0f} mm from its middle"
            if self._show_loads and self.session.loads and not advice:
                advice = f"It bears the weight of {self.session.loads[hit.piece]:.1f} pieces."
            text = f"{handle.label}. {advice}" if advice else handle.label
            hud.draw_tag(canvas, text, x + 26, y - 26, palette.ALARM if handle.refusal else palette.CREAM)
