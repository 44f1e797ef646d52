"""The parts of the HUD during a game."""

from collections.abc import Sequence
from typing import Protocol

from sim3d.core.game import Setup
from sim3d.core.player import Player
from sim3d.core.words import counted, whose
from sim3d.ui.gfx import palette
from sim3d.ui.gfx.canvas import Box, Canvas

MARGIN = 18
SIDE_WIDTH = 300
NOTICE_S = 3.5


class Scored(Protocol):
    @property
    def scores(self) -> Sequence[int | None]: ...
    @property
    def notes(self) -> Sequence[str]: ...
    @property
    def unit(self) -> str: ...


def draw_turn(canvas: Canvas, about: str, seat: Player, prompt: str, die: str | None, least_lines: int = 1) -> float:
    """Whose turn it is, and what to do. Returns where the panel ends."""
    indent = 54 if die else 0
    lines = canvas.wrap(prompt, 17, SIDE_WIDTH - 40 - indent)
    box = canvas.panel(Box(MARGIN, MARGIN, SIDE_WIDTH, 92 + max(24 * len(lines), 24 * least_lines, 48 if die else 0)))
    canvas.slab(Box(box.x, box.y, 6, box.height), palette.seat_colour(seat.colour), 3)
    x = box.x + 22
    canvas.text(
        about,
        x,
        box.y + 22,
        14 if canvas.measure(about, 14) < box.width - 36 else 11,
        palette.MUTED,
        fit=box.width - 36,
    )
    turn = f"{whose(seat.name)} turn"
    canvas.text(
        turn, x, box.y + 54, 28 if canvas.measure(turn, 28) < box.width - 36 else 19, palette.GOLD, fit=box.width - 36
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


def draw_scores(canvas: Canvas, y: float, setup: Setup, shown: Scored, movers: Sequence[int]) -> float:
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


def tag_box(canvas: Canvas, text: str, x: float, y: float, size: float, align: float) -> Box:
    width = canvas.measure(text, size) + size
    return Box(min(max(x - width * align, 4), canvas.width - width - 4), y - size * 0.8, width, size * 1.6)


def draw_tag(canvas: Canvas, text: str, x: float, y: float, colour: str, size: float = 14, align: float = 0) -> None:
    box = tag_box(canvas, text, x, y, size, align)
    canvas.slab(box, palette.SHEET, size / 2)
    canvas.text(text, *box.middle, size, colour, 0.5)


def draw_note(canvas: Canvas, y: float, note: str) -> float:
    """What a strategy said of its move. Returns where the panel ends."""
    if not note:
        return y - 8
    box = canvas.panel(Box(MARGIN, y, SIDE_WIDTH, 42 + 21 * len(canvas.wrap(note, 15, SIDE_WIDTH - 40))))
    canvas.text("Its note", box.x + 22, box.y + 18, 12, palette.MUTED)
    canvas.paragraph(note, box.x + 22, box.y + 40, 15, SIDE_WIDTH - 40, palette.GOLD)
    return box.bottom
