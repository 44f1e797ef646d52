"""Lines of text that are typed."""

from collections.abc import Callable

from sim3d.ui.gfx import palette
from sim3d.ui.gfx.canvas import Box, Canvas, Control
from sim3d.ui.gfx.pointer import Input, Key, Typed
from sim3d.ui.gfx.sprites import can_draw


def edited(text: str, event: Input, most: int) -> str:
    if isinstance(event, Typed) and event.character.isprintable() and can_draw(event.character):
        return (text + event.character)[:most]
    return text[:-1] if event == Key("backspace") else text


def draw_field(
    canvas: Canvas, box: Box, text: str, invitation: str, typing: bool = True, click: Callable[[], object] | None = None
) -> None:
    """With its end in sight."""
    canvas.slab(box, "#0c0705", 8, palette.GOLD if typing else palette.BUTTON_HOVERED)
    text = text[-200:]
    while canvas.measure(text, 17) > box.width - 30:
        text = text[1:]
    width = canvas.text(text or invitation, box.x + 12, box.middle[1], 17, palette.CREAM if text else "#fbf1dc60")
    if typing:
        canvas.slab(Box(box.x + 11 + width * bool(text), box.y + 8, 2, box.height - 16), palette.GOLD, 0)
    if click:
        canvas.controls.append(Control(invitation, box, click))
