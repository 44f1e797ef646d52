import re
import subprocess
import sys
from pathlib import Path

import sim3d
from sim3d.engine.scene_file import parse_scene
from tests.playing import play
from tools import rules

PROJECT = Path(__file__).parent.parent


def block(page, language):
    return re.search(rf"```{language}\n(.*?)```", (PROJECT / "docs" / page).read_text(encoding="utf-8"), re.S)[1]


def test_the_python_example_plays_a_game_and_saves_it(tmp_path):
    subprocess.run([sys.executable, "-c", block("python.md", "python")], cwd=tmp_path, check=True)
    assert sim3d.load(tmp_path / "game.sushi").result


def test_the_example_scene_shows_the_real_defaults():
    shown, defaults = parse_scene(block("files.md", "toml")), parse_scene("")
    assert (shown.pieces, shown.table, shown.hand) == (defaults.pieces, defaults.table, defaults.hand)
    assert shown.lane == defaults.lane


def test_the_example_drag_stacks_a_piece(small):
    (text,) = re.findall(r"`(drag [^`]+)`", (PROJECT / "docs" / "python.md").read_text(encoding="utf-8"))
    assert play(small(*["###"] * 6, pieces="tolerance_mm = 0.03"), text).spot == "b"


def test_the_rules_in_the_manual_are_the_games_own():
    for name in rules.PAGES:
        assert (rules.DOCS / name).read_text(encoding="utf-8") == rules.page(name), "run: python -m tools.rules"


def test_the_example_game_conforms(tmp_path):
    (tmp_path / "high_card.py").write_text(block("writing-games.md", "python"), encoding="utf-8")
    assert block("writing-games.md", "python") == (PROJECT / "examples/high-card/high_card.py").read_text(
        encoding="utf-8"
    )
    check = "import high_card, sim3d.conformance as suite; suite.check(high_card.HighCard, 3)"
    subprocess.run([sys.executable, "-c", check], cwd=tmp_path, check=True)
