"""A game of turns at a pile, in the window: the die, the hand, the panels and the marks on the pieces."""

import math
from abc import abstractmethod
from collections import deque
from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from sim3d.core.events import Event
from sim3d.families.stacking.events import Opened, Rolled
from sim3d.physics.steering import Phase, Snapshot
from sim3d.piles.film import FRAMES_PER_S, as_frame, blend
from sim3d.piles.footprints import is_uncovered
from sim3d.piles.geometry import MM
from sim3d.replay.noises import loudest
from sim3d.replay.pile import PileReplay
from sim3d.ui import hud
from sim3d.ui.app import App, Finale
from sim3d.ui.gfx import palette
from sim3d.ui.gfx.boxes import Hit, corners_of
from sim3d.ui.gfx.canvas import Box, Canvas
from sim3d.ui.gfx.menu_sheet import MenuSheet
from sim3d.ui.gfx.pointer import Input, Key, Pressed
from sim3d.ui.presenters.pile import marks
from sim3d.ui.presenters.pile.base import PilePresenter
from sim3d.ui.presenters.pile.camera import PileCamera
from sim3d.ui.presenters.pile.die import ROLL_S, die_pose
from sim3d.ui.presenters.pile.finale import PileFinale
from sim3d.ui.presenters.pile.fingers import PINCHES, Fingers
from sim3d.ui.presenters.pile.showing import Showing
from sim3d.ui.session import Session

READ_DIE_S = 0.35  # the die lies still this long before the game goes on
OPENING_S = 0.8
LOG_LINES = 4
SLOW_MOTION = 0.25
DRAGGING = 1 * MM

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


class StackingPresenter(PilePresenter):
    fingers_of: ClassVar[type[Fingers]]
    placing: ClassVar[str]  # the prompt, while a piece is in the hand
    tags: ClassVar[bool] = False  # the toppings' names hang in a corner, and a few pieces on offer are dotted

    def __init__(self, app: App, session: Session) -> None:
        super().__init__(app, session)
        self.showing = showing = Showing(session)
        self._camera = PileCamera(app.orbit, self.stage)
        self.fingers = self.fingers_of(showing, self.stage, app.orbit, app.pointer, self.say)
        rolled = [event for event in showing.past if isinstance(event, Rolled)][-1:] * bool(showing.layout.die)
        self._rolls = deque(rolled)  # still to be shown
        self._log = deque((self._told(event) for event in showing.past[-LOG_LINES:] if [event] != rolled), LOG_LINES)
        self._openings: deque[Opened] = deque()  # still to be shown, before any roll
        self._opening_s = self._roll_s = self._roll_heading = 0.0
        self._show_loads = self._was_waiting = False
        self._again: tuple[list[Snapshot], float] | None = None  # a near miss that is being shown, and the frame
        self._close_call: list[Snapshot] = []  # the latest, which is kept for a turn or two
        self._close_on = 0

    @abstractmethod
    def _goes_up(self) -> bool:
        """Whether the camera goes to the top with a carried piece."""

    @property
    def ready(self) -> bool:
        """A person may take hold of a piece."""
        return self.seat is not None and not (self._rolls or self._openings or self.paused or self._again)

    @property
    def seat(self) -> int | None:
        return self.showing.seat if self.showing.persons_turn and not self.showing.waiting else None

    @property
    def moving(self) -> bool:
        return not (self.ready or self._frozen)

    @property
    def _frozen(self) -> bool:
        """A piece that was let go of for the pause must first come to rest, but a fall can wait."""
        snapshot = self.showing.snapshot
        return self.paused and (not self.showing.waiting or bool(snapshot and snapshot.fallen))

    @property
    def keys_steer(self) -> bool:
        return self.fingers.phase is not Phase.PULLING

    @property
    def shown_all(self) -> bool:
        return not self._openings

    def finale(self, replay: PileReplay) -> Finale:
        self.stage.show_loads(())
        self.stage.show_die(None)
        return PileFinale(self.app, replay, self.showing.view.result, self.showing.layout.notes)

    def let_go(self) -> None:
        self.fingers.let_go()

    def handle(self, event: Input) -> bool:
        showing = self.showing
        if self._again and isinstance(event, Key | Pressed):
            self._again = None
        elif event == Key("r") and self._close_call and not showing.waiting:
            self._again, self.notice_s = (self._close_call, 0.0), 0
        elif event == Key("space"):
            showing.skipping = not showing.persons_turn
            self._skip_rolls()
        elif isinstance(event, Key) and event.name in ("1", "2", "3"):
            self.fingers.pinch = list(PINCHES)[int(event.name) - 1]
        elif event == Key("l"):
            self._show_loads = not (self._show_loads or self.session.company)
            if self.session.company:
                self.say("Loads stay secret in a game across machines.")
        elif event == Key("c"):
            self._camera.centre()
        else:
            if isinstance(event, Pressed) and showing.persons_turn:
                self._skip_rolls()  # nobody waits for the die
            return self.fingers.handle(event)
        return True

    def update(self, seconds: float) -> None:
        showing, stage, pace = self.showing, self.stage, self.app.settings["pace"]
        if showing.waiting and not self._was_waiting:  # a move that was accepted answers the last refusal
            self.notice_s = 0
        self._was_waiting = showing.waiting
        if self._frozen:
            return
        if self._again:
            shots, frame = self._again
            stage.show(blend(shots[int(frame)].frame, shots[int(frame) + 1].frame, frame % 1))
            frame += seconds * FRAMES_PER_S * SLOW_MOTION
            self._again = (shots, frame) if frame < len(shots) - 1 else None
            return
        if self._openings:
            self._show_opening(seconds)
        elif self._rolls:
            self._roll(seconds * pace)
        else:
            self._hear(showing.advance(seconds, pace))
        snapshot, layout, pile = showing.snapshot, showing.layout, self.session.seen.pile
        stage.show(snapshot.frame if snapshot else as_frame(pile.poses))
        stage.stir(self.setup.scene, snapshot.seconds if snapshot and showing.hands_off else 0)
        stage.show_sticks(snapshot.sticks if snapshot else None)
        stage.show_menu(layout.menu)
        if not (self.paused and showing.waiting):
            self.fingers.update()
        choosing = snapshot is not None and self.fingers.phase is Phase.HOVERING
        stage.show_ghosts(*((snapshot.piece, snapshot.spots, snapshot.over) if snapshot and choosing else (None,)))
        stage.show_loads(pile.loads if self._show_loads else ())
        carrying = self.fingers.phase in (Phase.RISING, Phase.HOVERING, Phase.PLACING)
        self._camera.frame(layout.radius_mm, layout.pitch_deg)
        goes_up = snapshot and carrying and showing.calm and self._goes_up()
        self._camera.follow(snapshot, pile.poses[snapshot.piece].at[2] if snapshot and goes_up else None)
        self._listen()
        if showing.near_miss and showing.near_miss is not self._close_call:
            self._close_call, self._close_on = showing.near_miss, showing.turn
            self.say("That was close. R shows it again, slowly.")
        elif showing.turn > self._close_on + len(self.session.players):
            self._close_call = []

    def _told(self, event: Event) -> str:
        return f"{self.session.players[event.seat].name} {event}"

    def _hear(self, news: Sequence[Event]) -> None:
        for event in news:
            if isinstance(event, Rolled):
                self._rolls.append(event)
            elif isinstance(event, Opened):
                self._openings.append(event)
            else:
                self._log.append(self._told(event))
            if event.sound and not self.showing.skipping:
                self.app.speaker.play(event.sound)

    def _show_opening(self, seconds: float) -> None:
        opened, self._opening_s = self._openings[0], self._opening_s + seconds * (4 if self.showing.skipping else 1)
        takes_s = OPENING_S * (2 if opened.penalty else 1)
        share = min(max(min(self._opening_s, takes_s - self._opening_s) / 0.2, 0.0), 1.0)
        self.stage.open(opened.piece, share, bool(opened.penalty))
        if opened.penalty and share == 1:
            self.say(f"Wasabi! {self.session.players[opened.seat].name}: {opened.penalty}")
        if self._opening_s >= takes_s:
            self._log.append(self._told(self._openings.popleft()))
            self._opening_s = 0.0

    def _listen(self) -> None:
        showing = self.showing
        if showing.snapshot and showing.snapshot.fallen:
            self.stage.show_die(None)
        for noise in loudest(showing.heard):
            self.app.speaker.play(noise.name, noise.volume)
        showing.heard.clear()

    def _skip_rolls(self) -> None:
        if self._rolls:
            self._roll_heading = self._roll_heading if self._roll_s else self.app.orbit.goal.heading
            self._roll_s = math.inf
            self._roll(0)

    def _roll(self, seconds: float) -> None:
        if self._roll_s == 0:
            self._roll_heading = self.app.orbit.goal.heading
            self.app.speaker.play("die")
        self._roll_s += seconds
        while self._rolls:
            roll = self._rolls[0]
            pose = die_pose(roll.face, self._roll_s, self._roll_heading, self.stage.scale)
            self.stage.show_die(pose, roll.face if self._roll_s >= ROLL_S else None)
            if self._roll_s < ROLL_S + READ_DIE_S:
                return
            self._log.append(self._told(self._rolls.popleft()))
            if self._roll_s < math.inf:
                break
        self._roll_s = 0.0

    def draw(self, canvas: Canvas) -> None:
        self._draw_on_pieces(canvas)
        self._draw_panels(canvas, self.showing.view.turns.mover)
        self._draw_hover(canvas)

    def _draw_panels(self, canvas: Canvas, mover: int) -> None:
        showing, layout = self.showing, self.showing.layout
        setup, seats = self.setup, self.session.players
        die, prompt = layout.die, layout.prompt
        if self._rolls and self._roll_s < ROLL_S:
            die, prompt = None, "Rolling the die…"
        elif self._rolls and self._rolls[0].again:
            die, prompt = self._rolls[0].face, f"No {self._rolls[0].face} to be had: roll again"
        elif self.fingers.phase is Phase.HOVERING and not layout.closing:  # what is being built stays in sight
            prompt = self.placing
        elif self._openings:
            mover, prompt = self._openings[0].seat, "Is there wasabi in it?"
        goal = setup.scene.challenge
        about = (
            f"{goal.title}, {layout.status}" if goal else f"{setup.game.title}, turn {showing.turn}, {layout.status}"
        )
        y = hud.draw_turn(canvas, about, seats[mover], prompt, (die or "?") if layout.die_faces else None)
        y = hud.draw_scores(canvas, y + 8, setup, layout, [mover])
        if layout.pinch_n and showing.persons_turn:
            self._draw_pinches(canvas, y + 8)
        if layout.closing and self.ready and self.seat is not None:
            label, move = layout.closing
            canvas.button(
                label, Box(hud.MARGIN, y + 8, hud.SIDE_WIDTH, 44), partial(self.session.play, self.seat, move), True
            )
        if layout.menu:
            canvas.picture(partial(MenuSheet, setup.scene), Box(canvas.width - hud.MARGIN - 330, hud.MARGIN, 330, 250))
        elif tags := self.tags and not setup.scene.pieces.wooden:
            marks.draw_menu_tags(canvas, setup.scene.topping[:8], die, bool(layout.die_faces))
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
        showing = self.showing
        if showing.snapshot and showing.snapshot.fallen:
            return "Down it comes"
        if self._again:
            return "In slow motion     Any key: go on"
        if self.fingers.phase is Phase.PULLING and showing.snapshot and showing.sway > DRAGGING:
            if is_uncovered(showing.snapshot.frame, self.stage.sizes, showing.snapshot.piece):
                return "It is out, and the tower has stirred. Draw it well clear"
            return "It is dragging the tower! Stop, and ease it back"
        if showing.layout.closing and showing.waiting and not showing.steering:
            return "Hands off: it is being tested…"
        if self.fingers.half_out:
            return "You still hold it. Press and drag to go on, or to push it back"
        if not showing.persons_turn and showing.seat is not None and not self.session.players[showing.seat].bot:
            return f"Waiting for {self.session.players[showing.seat].name}"
        if not showing.persons_turn:
            return "Skipping…" if showing.skipping else "Space: skip this turn"
        return _HINTS[self.fingers.phase] if self.fingers.phase else self._invitation()

    @abstractmethod
    def _invitation(self) -> str:
        """The hint, while a person chooses a piece."""

    def _advice(self, hit: Hit) -> str:
        """Beside the pointer, on a piece that may be taken and has not been tapped."""
        loads = self.session.seen.pile.loads
        return f"It bears the weight of {loads[hit.piece]:.1f} pieces." if self._show_loads and loads else ""

    def _draw_pinches(self, canvas: Canvas, y: float) -> None:
        box = canvas.panel(Box(hud.MARGIN, y, hud.SIDE_WIDTH, 52))
        canvas.text("Pinch", box.x + 16, box.middle[1], 15, palette.MUTED)
        for place, name in enumerate(PINCHES):
            choose = partial(setattr, self.fingers, "pinch", name)
            canvas.button(name, Box(box.x + 70 + 74 * place, y + 8, 70, 36), choose, self.fingers.pinch == name, 15)

    def _draw_on_pieces(self, canvas: Canvas) -> None:
        showing, stage, orbit, fingers = self.showing, self.stage, self.app.orbit, self.fingers
        snapshot = showing.snapshot
        if self._again:
            return
        if not (snapshot and snapshot.fallen):
            self._draw_goal(canvas)
        if (snapshot is None or (snapshot.tap and not snapshot.fallen)) and not self._rolls:
            allowed = [piece for piece, handle in showing.layout.handles.items() if not handle.refusal]
            few = 2 * len(allowed) < len(stage.frame) and self.tags and not showing.layout.menu
            if len(allowed) == 1:
                marks.draw_outline(canvas, stage, orbit, allowed[0], palette.GOLD)
            for piece, handle in showing.layout.handles.items():
                if handle.felt or piece in showing.safe or (few and not handle.refusal and not showing.safe):
                    marks.draw_mark(canvas, stage, orbit, piece, handle.felt, piece in showing.safe)
        if snapshot and snapshot.phase is Phase.PULLING and showing.seat is not None:
            marks.draw_outline(
                canvas, stage, orbit, snapshot.piece, palette.seat_colour(self.session.players[showing.seat].colour)
            )
        if snapshot and fingers.phase is Phase.HOVERING:
            marks.draw_spots(canvas, stage, orbit, snapshot.piece, snapshot.spots, snapshot.over)
            marks.draw_plumb_line(canvas, stage, orbit, snapshot.piece)
        if snapshot and (line := fingers.strain_line()):
            if fingers.free and (rail := fingers.rail):  # what straight is
                way = rail.on_screen / (rail.on_screen @ rail.on_screen)
                ends = (rail.pressed + way * (metres - rail.before) for metres in (0, 1.3 * stage.size[0]))
                canvas.stroke([(x, y) for x, y in ends], "#fbf1dc80", 2)
            strain = min(max(snapshot.strain / 6, showing.sway / DRAGGING / 2), 1.0)
            colour = palette.GREEN if strain < 0.2 else palette.GOLD if strain < 0.6 else palette.ALARM
            canvas.stroke(line, colour, 2.5 + round(4 * strain))
            canvas.dot(*canvas.to_points(line[0]), 5, colour, palette.INK)

    def _draw_goal(self, canvas: Canvas) -> None:
        stage, orbit, scene = self.stage, self.app.orbit, self.setup.scene
        if not (goal := scene.challenge):
            return
        for piece in self.showing.layout.marked:
            (marks.draw_outline if scene.tower.layers else marks.draw_box)(canvas, stage, orbit, piece, palette.HINT)
        if self.showing.persons_turn:
            marks.draw_stirs(canvas, scene.stirs, stage, orbit)
        (x, y, _), top = (
            stage.frame[0, :3].tolist(),
            corners_of(stage.frame[:1], stage.sizes[0])[0].max(axis=0).tolist(),
        )
        if goal.overhang_mm:
            marks.draw_arrow(
                canvas, orbit, (top[0], y, top[2]), (top[0] + goal.overhang_mm * MM, y, top[2]), palette.HINT
            )
        if goal.height_mm:
            ring = [
                (x + 0.03 * math.cos(a / 24 * math.tau), y + 0.03 * math.sin(a / 24 * math.tau), goal.height_mm * MM)
                for a in range(25)
            ]
            canvas.stroke([(u, v) for u, v in orbit.project(ring).tolist()], palette.HINT, 2)

    def _draw_hover(self, canvas: Canvas) -> None:
        stage, orbit, fingers, at = self.stage, self.app.orbit, self.fingers, self.app.pointer.at
        hit = fingers.pressed[0] if fingers.pressed else fingers.hit(at)
        if self.ready and hit and not canvas.control_at(at) and not self.app.steering.dragging:
            handle = fingers.handle_of(hit.piece)
            marks.draw_outline(canvas, stage, orbit, hit.piece, palette.ALARM if handle.refusal else palette.CREAM)
            advice = handle.refusal or (_ADVICE[handle.felt.feel] if handle.felt else self._advice(hit))
            corners = orbit.project(corners_of(stage.frame[[hit.piece]], stage.sizes[hit.piece])[0])
            x, y = canvas.to_points((at[0], corners[:, 1].min()))  # clear above it, so that it is never covered
            text = f"{handle.label}. {advice}" if advice else handle.label
            hud.draw_tag(canvas, text, x + 26, y - 22, palette.ALARM if handle.refusal else palette.CREAM)
