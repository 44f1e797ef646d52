"""Pages that lie over a screen: the rules, the controls, and a list of choices."""

import re
from collections.abc import Callable, Sequence

from sim3d.engine.game import Game
from sim3d.render import palette
from sim3d.render.canvas import Box, Canvas, Control

Choice = tuple[str, Callable[[], object]]

TOWER_CONTROLS = (
    ("Gold dots", "The pieces that you may take. 13a is layer 13 from the bottom; b is the middle"),
    ("Click a piece", "Tap it. A tick then marks it as loose, a bar as tight"),
    ("Click it again, or Shift-click", "Push it firmly. A tick means that it slides, a cross that it is stuck"),
    ("Drag a piece", "Pull it out, lengthwise or sideways. A tight one comes best with a flick"),
    ("Release or click on a ghost", "Set the piece down there"),
    ("Wheel, Q, E", "Turn the piece in your hand"),
    ("Drag elsewhere, WASD, arrows", "Orbit"),
    ("Middle-drag, Shift with those keys", "Pan"),
    ("Wheel, + and -", "Zoom"),
    ("C", "Centre the camera on the tower"),
    ("Space", "Skip a bot's turn, or the replay of a fall"),
    ("L", "Tint the pieces by their load: an aid that bots do not have"),
    ("U", "Undo, for a seat that has it switched on"),
    ("M", "Sound on or off"),
    ("H, Esc", "This page; the menu"),
)
HEAP_CONTROLS = (
    ("Click or drag a piece", "Pick it up. With chopsticks, they grip where you press"),
    ("Drag a covered piece", "Slide it out, lengthwise or sideways"),
    ("Wheel, Q, E", "Turn the piece in your hand"),
    ("Release or click", "Set it down where its ghost is. A green ghost has something under it"),
    ("1, 2, 3", "With chopsticks: a light, firm or hard pinch"),
    ("Right-drag, WASD, arrows", "Orbit"),
    *TOWER_CONTROLS[7:11],
    *TOWER_CONTROLS[-3:],
)
RACE_CONTROLS = (
    ("Click in your lane", "Stand a piece there, facing the nearest one. Click too fast, and it may fall"),
    ("Q, E", "Turn the next piece"),
    ("Click a piece", "Put it back. Once all are standing, click an end to push it"),
    ("Enter", "Start the clock; and push, once all are standing"),
    ("Right-drag, wheel, C", "Orbit, zoom, and centre the camera"),
    *TOWER_CONTROLS[-2:],
)
CARD_CONTROLS = (
    ("A gold edge", "What you may touch next. Touch anything else to learn why you may not"),
    ("Click a card or a piece", "Play it, or pick it up and then click where it goes. Click it again to put it back"),
    ("Drag it, or a token", "The same, in one movement"),
    ("Flick a card", "Where cards are tossed: sweep up the table. A longer sweep goes further"),
    ("T", "A hint: what the expert would do"),
    ("Space", "Skip a bot's turn"),
    ("Enter", "Lift the curtain"),
    ("Drag elsewhere, WASD, arrows", "Orbit"),
    ("Wheel, + and -", "Zoom"),
    ("C", "Centre the camera on the table"),
    *TOWER_CONTROLS[-3:],
)

MENU_CONTROLS = (
    ("Learn to play", "A first game of Sushi Tower, one step at a time"),
    ("Click a game", "Choose who plays it, and how. Its rules are there too"),
    ("A star", "The game suits young children"),
    ("Wheel", "More games"),
    ("Child, beside a seat", "A house rule: safe pieces starred, a steadied hand, hints and undo"),
    ("Past games", "Watch any game again, or go on with it"),
    ("M", "Sound on or off"),
    ("H or F1", "The controls of whatever is on the screen"),
)
REPLAY_CONTROLS = (
    ("Space, R", "Pause or play; reverse"),
    ("Drag the timeline", "Go to any moment"),
    ("[ and ]", "Slower and faster"),
    (", and .", "One frame, or one event, back or on"),
    ("P and N", "The previous or the next turn"),
    ("F, G", "Go to the fall; go close to the place that failed"),
    ("L, V", "Show the loads; show the secrets, or one seat's view"),
    ("I and O", "Mark where a clip begins and ends"),
    ("Take over", "Play on from here, as a new game"),
    ("Drag, wheel, C", "Orbit, zoom, and centre the camera"),
    ("Esc", "Go back"),
)


def sheet(canvas: Canvas, width: float, height: float, close: Callable[[], object]) -> Box:
    """A page in the middle. A click beside it closes it."""
    canvas.slab(Box(0, 0, canvas.width, canvas.height), "#0a060490", 0)
    canvas.controls.append(Control("outside", Box(0, 0, canvas.width, canvas.height), close))
    return canvas.panel(Box((canvas.width - width) / 2, (canvas.height - height) / 2, width, height), palette.SHEET)


def draw_rules(canvas: Canvas, game: type[Game], close: Callable[[], object]) -> None:
    """Understands the Markdown that rules use: paragraphs, list items, and a bold word to begin one."""
    width = 900
    blocks = [" ".join(block.split()) for block in re.split(r"\n\n|\n(?=- |\d+\. )", game.rules.strip())]
    items = [re.fullmatch(r"(- |\d+\. )?(?:\*\*(.+?):\*\* )?(.*)", block) for block in blocks]
    rows = [
        (item[2] or (item[1] or "").strip("- "), item[3], 108 if item[2] else 24 * bool(item[1]))
        for item in items
        if item
    ]
    for size in (17, 16, 15, 14, 13):
        height = sum(len(canvas.wrap(text, size, width - 64 - indent)) * size * 1.42 + 8 for _, text, indent in rows)
        if height + 166 < canvas.height:
            break
    box = sheet(canvas, width, height + 150, close)
    canvas.text(f"{game.japanese}  {game.title}", box.x + 32, box.y + 42, 26, palette.GOLD)
    y = box.y + 90
    for lead, text, indent in rows:
        canvas.text(lead, box.x + 32, y, size, palette.GOLD)
        y = canvas.paragraph(text[:1].upper() + text[1:], box.x + 32 + indent, y, size, width - 64 - indent) + 8
    canvas.button("Close", Box(box.right - 152, box.bottom - 62, 120, 42), close, lit=True)


def draw_controls(canvas: Canvas, controls: Sequence[tuple[str, str]], close: Callable[[], object]) -> None:
    box = sheet(canvas, 960, 32 * len(controls) + 150, close)
    canvas.text("Controls", box.x + 32, box.y + 42, 26, palette.GOLD)
    for row, (how, what) in enumerate(controls):
        canvas.text(how, box.x + 32, box.y + 92 + 32 * row, 16, palette.GOLD)
        canvas.text(what, box.x + 322, box.y + 92 + 32 * row, 16)
    canvas.button("Close", Box(box.right - 152, box.bottom - 62, 120, 42), close, lit=True)


def draw_choices(canvas: Canvas, title: str, choices: Sequence[Choice], note: str = "") -> None:
    """The first choice is the harmless one."""
    lines = len(canvas.wrap(note, 15, 312)) if note else 0
    box = sheet(canvas, 360, 92 + 52 * len(choices) + 22 * lines, choices[0][1])
    canvas.text(title, box.middle[0], box.y + 38, 22, palette.GOLD, 0.5)
    y = canvas.paragraph(note, box.x + 24, box.y + 76, 15, 312) if note else box.y + 72
    for row, (label, click) in enumerate(choices):
        canvas.button(label, Box(box.x + 24, y + 52 * row, 312, 44), click, lit=row == 0)
