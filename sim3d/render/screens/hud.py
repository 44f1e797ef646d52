"""The parts of the HUD during a game."""

import re
from collections.abc import Sequence

import numpy as np

from sim3d.engine.film import as_frame, axes_of
from sim3d.engine.layout import Layout
from sim3d.engine.moves import Felt
from sim3d.engine.physical import Spot
from sim3d.engine.scene import Topping
from sim3d.engine.setup import Setup
from sim3d.engine.table.spread import Spread
from sim3d.render import palette
from sim3d.render.boxes import corners_of, outline, pick, showing_corners
from sim3d.render.canvas import Box, Canvas
from sim3d.render.evening import Seat
from sim3d.render.icons import BAR, CROSS, STAR, TICK
from sim3d.render.orbit import Orbit
from sim3d.render.stage import Stage

MARGIN = 18
SIDE_WIDTH = 300


def draw_turn(canvas: Canvas, about: str, seat: Seat, prompt: str, die: str | None, least_lines: int = 1) -> float:
    """Whose turn it is, and what to do. Returns where the panel ends."""
    indent = 54 if die else 0
    lines = canvas.wrap(prompt, 17, SIDE_WIDTH - 40 - indent)
    box = canvas.panel(Box(MARGIN, MARGIN, SIDE_WIDTH, 92 + max(24 * len(lines), 24 * least_lines, 48 if die else 0)))
    canvas.slab(Box(box.x, box.y, 6, box.height), palette.seat_colour(seat.colour), 3)
    x = box.x + 22
    canvas.text(about, x, box.y + 22, 14, palette.MUTED, fit=box.width - 36)
    whose = "Your turn" if seat.name == "You" else f"{seat.name}'s turn"
    canvas.text(
        whose, x, box.y + 54, 28 if canvas.measure(whose, 28) < box.width - 36 else 19, palette.GOLD, fit=box.width - 36
    )
    if die:
        face = Box(x, box.y + 82, 44, 44)
        canvas.slab(face, "#f3ead8", 9)
        if die in palette.DIE:
            canvas.dot(*face.middle, 17, palette.DIE[die], "#8a8070")
        else:
            canvas.text("?", *face.middle, 24, palette.INK, 0.5)
    top = box.y + (104 - 12 * (min(len(lines), 2) - 1) if die else 90)
    canvas.paragraph(prompt, x + indent, top, 17, SIDE_WIDTH - 40 - indent)
    return box.bottom


def draw_scores(canvas: Canvas, y: float, setup: Setup, shown: Layout | Spread, movers: Sequence[int]) -> float:
    """Each with how it comes about. Returns where the panel ends."""
    notes = [
        ["House rule: helped"] * player.helped + (canvas.wrap(note, 13, SIDE_WIDTH - 62) if note else [])
        for player, note in zip(setup.players, shown.notes or [""] * len(shown.scores), strict=True)
    ]
    box = canvas.panel(Box(MARGIN, y, SIDE_WIDTH, 16 + sum(28 + 18 * len(lines) for lines in notes)))
    y += 22
    for seat, (player, score, lines) in enumerate(zip(setup.players, shown.scores, notes, strict=True)):
        moving = seat in movers
        ink = palette.CREAM if moving else palette.MUTED
        canvas.dot(box.x + 28, y, 8, palette.seat_colour(player.colour), palette.CREAM if moving else None)
        canvas.text(player.name, box.x + 46, y, 16, ink, fit=145)
        canvas.text("?" if score is None else counted(score, shown.unit), box.right - 16, y, 14, ink, 1)
        for line in lines:
            canvas.text(line, box.x + 46, (y := y + 18) + 3, 13, palette.MUTED, fit=SIDE_WIDTH - 56)
        y += 28
    return box.bottom


def counted(score: int, unit: str) -> str:
    if unit == "yen":
        return f"\N{YEN SIGN}{score:,}"
    return f"{score} {re.sub('ies$', 'y', unit).removesuffix('s') if score == 1 else unit}"


def draw_menu_tags(canvas: Canvas, toppings: Sequence[Topping], die: str | None, with_die: bool) -> None:
    """The wooden tags of a sushi bar, as a key to the toppings. Those that the die asks for hang lower."""
    step = 45 if canvas.width > 1150 else 42
    for index, topping in enumerate(toppings):
        wanted = die is None or topping.die == die
        box = Box(
            canvas.width - MARGIN - step * (len(toppings) - index) + 3,
            MARGIN + 12 * (die == topping.die),
            step - 3,
            122,
        )
        canvas.slab(box, palette.WOOD if wanted else "#a88e66", 4, palette.CREAM if die == topping.die else None)
        for row, character in enumerate(topping.japanese[:3]):
            canvas.text(character, box.middle[0], box.y + 17 + 21 * row, 19, palette.INK, 0.5)
        words = topping.name.split()
        for row, word in enumerate(words):
            size = 9 if len(word) > 6 else 10.5
            canvas.text(word, box.middle[0], box.y + 86 - 6 * (len(words) - 1) + 11 * row, size, "#6e1408", 0.5)
        if with_die:
            canvas.dot(box.middle[0], box.bottom - 13, 7.5, palette.DIE.get(topping.die, palette.MUTED), "#5a4630")


def draw_log(canvas: Canvas, lines: Sequence[str], y: float) -> None:
    if lines:
        width = min(max(canvas.measure(line, 13) for line in lines) + 24, 330)
        box = Box(canvas.width - MARGIN - width, y, width, 21 * len(lines) + 12)
        canvas.slab(box, palette.PANEL)
        for row, line in enumerate(lines):
            ink = palette.CREAM if row == len(lines) - 1 else palette.MUTED
            canvas.text(line, box.x + 12, box.y + 16 + 21 * row, 13, ink, fit=width - 20)


def draw_hint(canvas: Canvas, text: str) -> None:
    box = Box(MARGIN, canvas.height - MARGIN - 38, canvas.measure(text, 16) + 28, 38)
    canvas.slab(box, palette.PANEL)
    canvas.text(text, box.x + 14, box.middle[1], 16)


def draw_notice(canvas: Canvas, text: str, x: float, y: float) -> None:
    width = min(canvas.measure(text, 18) + 40, canvas.width - 80)
    box = Box(min(x - width / 2, canvas.width - width - 8), y - 22, width, 44)
    canvas.slab(box, palette.SHEET, 22, palette.ALARM)
    canvas.text(text, *box.middle, 18, align=0.5, fit=width - 30)


def draw_tag(canvas: Canvas, text: str, x: float, y: float, colour: str, size: float = 14, align: float = 0) -> None:
    width = canvas.measure(text, size) + size
    box = Box(min(max(x - width * align, 4), canvas.width - width - 4), y - size * 0.8, width, size * 1.6)
    canvas.slab(box, palette.SHEET, size / 2)
    canvas.text(text, *box.middle, size, colour, 0.5)


def draw_outline(canvas: Canvas, stage: Stage, orbit: Orbit, piece: int, colour: str) -> None:
    hull = outline(orbit.project(showing_corners(stage.frame, stage.size, piece, orbit.eye)))
    canvas.stroke([*hull, hull[0]], colour, 3)


def draw_mark(canvas: Canvas, stage: Stage, orbit: Orbit, piece: int, felt: Felt | None, safe: bool) -> None:
    """On the end that faces the camera: a star if it is safe, how it felt, or a dot if it may be taken."""
    along = axes_of(stage.frame[[piece]])[0, 0] * stage.size[0] / 2
    end = stage.frame[piece, :3] - along * np.sign(along @ orbit.axes[2])
    seen = pick(stage.frame, stage.size, orbit.eye, end - orbit.eye)
    if seen and seen.piece != piece:  # a mark on whatever hides it would mislead
        return
    x, y = canvas.to_points(tuple(orbit.project(end)))
    if safe and not felt:
        canvas.dot(x, y + 4, 13, palette.BRIGHT_GOLD, palette.INK)
        canvas.icon(STAR, x, y + 4, 20, palette.INK)
        return
    if not felt:
        canvas.dot(x, y + 4, 7, palette.GOLD, palette.INK)
        return
    colour, icon = (palette.GREEN, TICK) if felt.loose else (palette.ALARM, CROSS if felt.firm else BAR)
    canvas.dot(x, y + 4, 12, colour, palette.INK)
    canvas.icon(icon, x, y + 4, 14, palette.INK)


def draw_spots(canvas: Canvas, stage: Stage, orbit: Orbit, spots: Sequence[Spot], over: str | None) -> None:
    """The top of each ghost, which is what to point at."""
    for spot in sorted(spots, key=lambda spot: spot.name == over):
        hull = outline(orbit.project(corners_of(as_frame([spot.pose]), stage.size)[0, 1::2]))
        canvas.stroke([*hull, hull[0]], *((palette.GREEN, 3) if spot.name == over else ("#fbf1dcc0", 1.5)))


def draw_note(canvas: Canvas, y: float, note: str) -> float:
    """What a strategy said of its move. Returns where the panel ends."""
    if not note:
        return y - 8
    box = canvas.panel(Box(MARGIN, y, SIDE_WIDTH, 42 + 21 * len(canvas.wrap(note, 15, SIDE_WIDTH - 40))))
    canvas.text("Its note", box.x + 22, box.y + 18, 12, palette.MUTED)
    canvas.paragraph(note, box.x + 22, box.y + 40, 15, SIDE_WIDTH - 40, palette.GOLD)
    return box.bottom
