import textwrap

import pytest


@pytest.fixture
def strategy(tmp_path):
    """Writes a file, and names it as a player."""

    def write(text, name="mine.py"):
        (path := tmp_path / name).write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return str(path)

    return write
