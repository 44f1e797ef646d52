"""A race being run. Players race one after another, each against the replay of those before."""

import math
from collections import deque
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from sim3d.engine.dominoes import pose_of
from sim3d.engine.film import FRAMES_PER_S, Frame, as_frame, axes_of
from sim3d.engine.geometry import MM
from sim3d.engine.layout import Track
from sim3d.engine.match import Match, apply_step, game_of, layout_of, pile_of, recording_of
from sim3d.engine.physical import Spot
from sim3d.engine.pile import lay_out
from sim3d.engine.race import LONGEST_S, QUICKEST_S, Push, PutBack, Stand, Timed
from sim3d.engine.recording import CONCEDE, Opening, Recording, Step
from sim3d.render import palette
from sim3d.render.backstage import Backstage, Order, Trouble
from sim3d.render.boxes import pick
from sim3d.render.canvas import Box, Canvas
from sim3d.render.evening import Evening, Past
from sim3d.render.orbit import Pixel
from sim3d.render.pointer import Input, Key, Pressed
from sim3d.render.recorder import Recorder
from sim3d.render.screens import hud, sheets
from sim3d.render.screens.ending import PileEndScreen
from sim3d.render.screens.game import GameScreen
from sim3d.render.screens.replay import ReplayScreen
from sim3d.render.table.camera import fitted
from sim3d.replay.noises import Noise, noises
from sim3d.replay.reel import RaceReel
from sim3d.replay.resume import resume

if TYPE_CHECKING:
    from sim3d.render.window import Window

GOOD_GAP = 0.7  # of a piece's length: any wider, and it may not reach the next hard enough


class RaceScreen(GameScreen):
    controls = sheets.RACE_CONTROLS

    def __init__(self, window: "Window", evening: Evening, seed: int, from_menu: bool, past: Past | None) -> None:
        super().__init__(window, evening, from_menu)
        self.recorder = Recorder(evening.setup.game.id, seed, past)
        self.match: Match | None = None
        self.seat: int | None = None  # the person who is racing, or is about to
        self.track: Track
        self.clock_s: float | None = None  # None until they have started
        self._stage = window.set_stage(
            evening.setup.scene, past.recording.opening.pile if past else lay_out(evening.setup.scene, seed)
        )
        self._backstage = Backstage(evening.setup, seed, [seat.bot for seat in evening.seats], past)
        self._rivals: RaceReel
        self._past = past
        self._wanted: deque[tuple[float, Timed]] = deque()  # clicks still to be sent, each with its time
        self._sent = False
        self._frames: deque[tuple[Frame, Noise | None]] = deque()  # of their own lane, still to be shown
        self._owed_frames = self._turn_deg = 0.0
        self._fitted: object = None

    @property
    def racing(self) -> bool:
        return self.clock_s is not None and self.match is not None and self.seat in self.match.to_move

    @property
    def idle(self) -> bool:
        return not (self._sent or self._wanted or self._frames)

    @property
    def busy(self) -> bool:
        return not self._sheet and (self.seat is None or self.clock_s is not None)

    moving = busy

    @property
    def may_concede(self) -> bool:
        return self.seat is not None and not self._sent and not (self.match and self.match.result)

    def concede(self) -> None:
        self._take(Step(self.seat, CONCEDE))
        self.clock_s = self.clock_s or 0.0

    def leave(self) -> None:
        self._backstage.close()

    def _start(self) -> None:
        self.clock_s = self.track.clock_s

    def handle(self, event: Input) -> bool:
        if super().handle(event):
            return True
        if event == Key("c"):
            self._fitted = None
        elif event == Key("enter") and self.seat is not None and not self._sheet:
            self._start() if self.clock_s is None else self._call()
        elif isinstance(event, Key) and event.name in ("q", "e"):
            self._turn_deg += 15 if event.name == "q" else -15
        elif isinstance(event, Pressed) and event.button == "left" and self.racing and (move := self._meant(event.at)):
            self._wanted.append((self.clock_s or 0.0, move))
            self._turn_deg = 0.0
        else:
            return False
        return True

    def _call(self) -> None:
        if self.track.ends and self.racing and not self._wanted:
            self._wanted.append((self.clock_s or 0.0, Push(QUICKEST_S, self.track.ends[0])))

    def _meant(self, pixel: Pixel) -> Timed | None:
        """A click on the lane stands a piece there, facing the nearest one. A click on a piece pushes or removes it."""
        assert self.match
        orbit, size, own = self.window.orbit, self._stage.size, self.track.pieces
        frame = as_frame(pile_of(self.match).poses)[own]
        x_mm, y_mm, _ = (orbit.on_level(pixel, 0) / MM).tolist()
        (left, near), (right, far) = self.track.bounds
        hit = pick(frame, size, orbit.eye, orbit.ray(pixel))
        if hit and own[hit.piece] in self.track.ends:
            return Push(QUICKEST_S, own[hit.piece])
        if not (hit and frame[hit.piece, 1] > near * MM - size[0] / 2) and not (
            left <= x_mm <= right and near <= y_mm <= far
        ):
            return None
        offset = self._from_neighbour(x_mm, y_mm)
        facing_deg = (math.degrees(math.atan2(offset[1], offset[0])) if offset else 0.0) + self._turn_deg
        stand = Stand(QUICKEST_S, round(x_mm, 1), round(y_mm, 1), round(facing_deg, 1))
        if hit and (own[hit.piece] in self.track.standing or game_of(self.match).refusal(self.seat, stand)):
            return PutBack(QUICKEST_S, own[hit.piece])
        return stand

    def _from_neighbour(self, x_mm: float, y_mm: float) -> tuple[float, float] | None:
        """From the nearest piece that stands, or is on its way to, if it is near enough to matter."""
        assert self.match
        poses = pile_of(self.match).poses
        places = [(poses[piece].at[0] / MM, poses[piece].at[1] / MM) for piece in self.track.standing]
        places += [(move.x_mm, move.y_mm) for _, move in self._wanted if isinstance(move, Stand)]
        x, y = min(places, key=lambda place: math.dist(place, (x_mm, y_mm)), default=(math.inf, math.inf))
        return (x_mm - x, y_mm - y) if math.dist((x, y), (x_mm, y_mm)) * MM < 2 * self._stage.size[0] else None

    def update(self, seconds: float) -> None:
        self._notice_s -= seconds
        if self._sheet:
            return
        while report := self._backstage.receive():
            if isinstance(report, Trouble):
                self._report(report)
            elif isinstance(report, Opening):
                self.match = resume(self.evening.setup, self._past.recording if self._past else Recording(report, ()))
            elif isinstance(report, Step):
                self._take(report)
        if not self.match:
            return
        if self.clock_s is not None:
            self.clock_s += seconds
            self._send(self.match, self.clock_s)
            self._show(self.clock_s, seconds)
        if not self.racing and not self._frames:
            self._next_racer(self.match)

    def _take(self, step: Step) -> None:
        assert self.match
        apply_step(self.match, step)
        self.recorder.keep(self.match, step)
        if step.seat == self.seat and self.seat is not None:
            self.track = layout_of(self.match, self.seat)
            if self._sent:
                self._wanted.popleft()
            self._sent = False
            deed = str(self.match.view(self.seat).events[-1]) if step.outcome else ""
            if deed.startswith(("knocked", "pushed")):
                self._say(
                    f"You {deed}." + " The faster you click, the more your hand shakes." * deed.startswith("knocked")
                )
            if step.outcome:
                frames = step.outcome.film.unpack()
                heard = noises(frames, None if step.move.startswith("push") else step.outcome.piece)
                by_frame = {round(noise.seconds * FRAMES_PER_S): noise for noise in heard}
                self._frames += [(frame, by_frame.get(number)) for number, frame in enumerate(frames)]

    def _send(self, match: Match, now_s: float) -> None:
        if self._sent or self.seat is None or not self.racing:
            return
        if not self._wanted and now_s > min(self._rivals.finish_s, LONGEST_S):
            self._wanted.append((now_s + 0.01, Timed(QUICKEST_S)))
        if self._wanted:
            at_s, move = self._wanted[0]
            move = replace(move, seconds=round(min(max(at_s - self.track.clock_s, QUICKEST_S), LONGEST_S), 2))
            if refusal := game_of(match).refusal(self.seat, move):
                self._say(refusal)
                self._wanted.popleft()
            else:
                self._backstage.send(Order(self.seat, move))
                self._sent = True

    def _show(self, now_s: float, seconds: float) -> None:
        """Their own pieces move after the click that times them, and so hurry when more are waiting."""
        frame, own = self._rivals.frame_at(now_s), self.track.pieces
        frame[own] = self._stage.frame[own]
        self._owed_frames += (
            seconds * FRAMES_PER_S * (1.6 if self.racing else 1) * (1 + self.racing * len(self._frames) // 70)
        )
        while self._frames and self._owed_frames >= 1:
            (shown, noise), self._owed_frames = self._frames.popleft(), self._owed_frames - 1
            frame[own] = shown[own]
            if noise:
                self.window.speaker.play(noise.name, noise.volume)
        self._owed_frames *= bool(self._frames)
        self._stage.show(frame)
        move = self._meant(self.window.pointer.at) if self.racing and not self.track.ends else None
        if isinstance(move, Stand):
            pose = pose_of(move, self._stage.size)
            self._stage.haunt(own[0], [Spot("here", pose, ())], "here", shading=False)
        else:
            self._stage.haunt(None)

    def _next_racer(self, match: Match) -> None:
        if match.result:
            self.evening.results.append(match.result)
            reel = RaceReel(recording_of(match))
            ending = PileEndScreen(self.window, self.evening, self.recorder.announce(), reel)
            self._stage.haunt(None)
            self.window.show(ReplayScreen(self.window, reel, ending.show)) if self.seat is None else ending.show()
        elif self.seat not in match.to_move and not any(self.evening.seats[seat].bot for seat in match.to_move):
            self.seat, self.clock_s, self._rivals = match.to_move[0], None, RaceReel(recording_of(match))
            self.track = layout_of(match, self.seat)
            self._wanted.clear()
            self._stage.show(self._rivals.frame_at(self.track.clock_s))

    def draw(self, canvas: Canvas) -> None:
        orbit, stage = self.window.orbit, self._stage
        if self._fitted != orbit.size:
            x, y = (side / 2 for side in stage.scene.table.board_mm)
            room = Box(10, orbit.size[1] * 0.17, orbit.size[0] - 20, orbit.size[1] * 0.76)
            orbit.jump(fitted(((-x, -y), (x, y - 50)), room, orbit.size, 50))
            self._fitted = orbit.size
        if self.seat is None:
            hud.draw_hint(canvas, "Setting the table…" if self.match is None else "The bots are running their race…")
        else:
            self._draw_lane(canvas)
            self._draw_clock(canvas, self.seat)
        rules = ("Rules", partial(self._open, self._draw_rules))
        self._draw_over(canvas, canvas.width - hud.MARGIN - 222, (canvas.width / 2, canvas.height - 100), rules)

    def _draw_lane(self, canvas: Canvas) -> None:
        orbit, stage, ((left, near), (right, far)) = self.window.orbit, self._stage, self.track.bounds
        corners = orbit.project(np.array([(left, near, 0), (right, near, 0), (right, far, 0), (left, far, 0)]) * MM)
        for start, end in zip(corners, np.roll(corners, 1, axis=0), strict=True):
            canvas.stroke([tuple(start), tuple(end)], "#fbf1dcb0", 1.5)
        for piece in self.track.ends if self.racing and self.idle else ():
            hud.draw_outline(canvas, stage, orbit, piece, palette.GOLD)
        move = self._meant(self.window.pointer.at) if self.racing and not self._sheet else None
        x, y = canvas.to_points(self.window.pointer.at)
        if isinstance(move, Stand) and not self.track.ends and (offset := self._from_neighbour(move.x_mm, move.y_mm)):
            gap_mm = math.hypot(*offset) - stage.size[2] / MM
            verdict = "too close" if gap_mm < 3 else "too wide" if gap_mm * MM > GOOD_GAP * stage.size[0] else ""
            hud.draw_tag(
                canvas, verdict or f"{gap_mm:.0f} mm", x + 14, y + 22, palette.ALARM if verdict else palette.GREEN
            )
        elif isinstance(move, Push | PutBack):
            hud.draw_tag(canvas, "Push" if isinstance(move, Push) else "Put it back", x + 14, y + 22, palette.CREAM)

    def _draw_clock(self, canvas: Canvas, seat: int) -> None:
        box, track = canvas.panel(Box(hud.MARGIN, hud.MARGIN, 560, 84)), self.track
        canvas.text(
            f"{max(self.clock_s or 0, self.track.clock_s * (self.racing or self.clock_s is None)):.1f} s",
            box.x + 150,
            box.middle[1],
            38,
            palette.GOLD,
            1,
        )
        upright = np.abs(axes_of(self._stage.frame)[:, 0, 2]) > 0.99
        for number, (player, lane) in enumerate(zip(self.evening.seats, self._rivals.lanes, strict=True)):
            y, count = box.y + 27 + 30 * number, len(track.standing) if number == seat else int(upright[lane].sum())
            canvas.dot(box.x + 190, y, 8, palette.seat_colour(player.colour))
            canvas.text(player.name, box.x + 208, y, 17, fit=170)
            canvas.text(f"{count} of {len(lane)} standing", box.right - 18, y, 15, palette.MUTED, 1)
        button = Box(box.right + 12, box.y + 12, 220, 60)
        if self.clock_s is None:
            canvas.button("Hei rasshai!", button, self._start, lit=True, size=22)
            hud.draw_hint(canvas, f"{self.evening.seats[seat].name}: start the clock, then click along the marked lane")
        elif track.ends and self.racing:
            canvas.button("Iccho agari!", button, self._call, lit=True, size=22)
            hud.draw_hint(canvas, "Call, or click an end piece, to push")
        else:
            hud.draw_hint(canvas, "Click in the lane: stand a piece     Click a piece: put it back")
