"""What a strategy writes in the margin of a move. It goes into the recording, and never into a view."""

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar

MAX_LETTERS = 300

_pad: ContextVar[list[str] | None] = ContextVar("pad", default=None)


def jot(text: object) -> None:
    if (pad := _pad.get()) is not None:
        pad.append(str(text))


@contextlib.contextmanager
def taking_notes() -> Iterator[list[str]]:
    token = _pad.set(pad := list[str]())
    try:
        yield pad
    finally:
        _pad.reset(token)


def one_line(text: str) -> str:
    """Short, and with nothing that a terminal would take for a command."""
    line = " ".join("".join(letter if letter.isprintable() else " " for letter in text[: 4 * MAX_LETTERS]).split())
    return line if len(line) <= MAX_LETTERS else line[: MAX_LETTERS - 1] + "…"
