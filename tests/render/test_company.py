"""Those who come to the table: a newcomer, a child, somebody's strategy, and somebody's game."""

import tomllib
from pathlib import Path

import pytest

import sim3d
from sim3d.engine import registry
from sim3d.engine.match import recording_of
from sim3d.engine.physical import Phase
from sim3d.engine.recording import read_recording
from sim3d.render.evening import Past, evening_of
from sim3d.render.screens.ending import EndScreen
from sim3d.render.settings import Settings
from sim3d.replay.reel import reel_of
from tests.render.table_desk import make, wait_for_turn


def showing(desk):
    return [sprite.text for sprite, _, _ in desk.window.canvas._shown if hasattr(sprite, "text")]


def starred(desk):
    """A safe piece that is seen end-on enough to take hold of."""
    fingers = desk.screen.fingers
    return next(p for p in sorted(desk.screen.session.safe) if (hit := fingers.hit(desk.end_of(p))) and hit.piece == p)


def stack_it(desk):
    desk.until(lambda: desk.screen.fingers.phase is Phase.HOVERING)
    desk.settle()
    desk.click(desk.ghost(desk.screen.session.glimpse.spots[0].name))


def test_the_guide_waits_for_each_step_and_is_then_remembered(desk, monkeypatch):
    monkeypatch.setattr("sim3d.render.window.fresh_seed", iter(range(99)).__next__)
    desk.window.settings.change("pace", 4)
    desk.push("Learn to play")
    desk.until(lambda: desk.screen.ready)
    desk.sharp("guide-1")
    assert "Look around" in showing(desk)
    desk.move((900, 450))
    desk.press()
    desk.glide((860, 450), 2)
    desk.release()
    desk.settle()
    assert "Feel a piece" in showing(desk)
    session = desk.screen.session
    desk.hold(max(range(9, 30), key=session.loads.__getitem__), 14, 3)
    desk.release()
    assert ("no star" in desk.screen.notice, session.waiting) == (True, False)
    desk.click(desk.end_of(piece := starred(desk)))
    desk.until(lambda: "Slide it out" in showing(desk) and desk.screen.ready)
    desk.look("guide-4")
    desk.hold(piece, 14, 3)  # a short tug is enough for a steadied hand
    desk.release()
    desk.until(lambda: "Stack it" in showing(desk))
    stack_it(desk)
    assert Settings.users()["guide"]
    desk.until(lambda: "That is the game" in showing(desk))
    desk.look("guide-7")
    assert session.match.view(0).scores == (1, 1)
    desk.key("u")
    desk.until(lambda: "Look around" in showing(desk))
    assert not Settings.users()["guide"]


def test_help_is_for_one_seat_is_marked_and_is_kept_with_the_game(desk):
    desk.push("Children")
    assert all(game.for_children for game in desk.screen.games)
    desk.sharp("menu-children")
    for name in ("Sushi Tower", "Person 2", "Child 2", "Roll the die"):
        desk.push(name)
    desk.look("seats-helped")
    desk.push("Start")
    session = desk.screen.session
    desk.until(lambda: desk.screen.ready)
    desk.look("helped")
    assert "House rule: helped" in showing(desk)
    assert bool(session.safe) == (session.seat == 1)
    seats = evening_of(Past(recording_of(session.match), Path("kept"))).seats
    assert [(seat.helped, seat.undo) for seat in seats] == [(False, False), (True, True)]


def test_settings_are_kept_and_help_is_on_a_key(desk):
    desk.key("h")
    assert "Learn to play" in showing(desk)[-20:]
    desk.look("menu-help")
    desk.key("Escape")
    for name in ("Settings", "3", "High"):
        desk.push(name)
    desk.look("settings")
    desk.push("Close")
    desk.key("m")
    kept = Settings.users()
    assert (kept["pace"], kept["quality"], kept["sound"], desk.window.speaker.muted) == (3, "high", False, True)


def test_a_users_strategy_plays_in_the_window_and_the_replay_shows_its_note_and_its_fault(desk, scene_file, tmp_path):
    (mine := tmp_path / "mine.py").write_text(
        "def choose(view, moves, rng):\n    view.note('feeling my way')\n"
        "    return moves[0] if not view.taps else 1 / 0\n"
    )
    desk.begin(str(mine), scene=scene_file(*["###"] * 4))
    session = desk.screen.session
    desk.until(lambda: isinstance(desk.screen, EndScreen))
    assert session.match.result.reason == "Mine forfeited"
    recording = read_recording(session.recorder.path)
    desk.window.replay(reel_of(recording))
    desk.key("Home")
    desk.key("space")
    desk.window.screen.scrub(0.1)
    desk.look("note")
    assert "feeling my way" in showing(desk)
    desk.key("End")
    assert "mine.py, line 3: ZeroDivisionError" in " ".join(showing(desk))
    unfinished = Past(type(recording)(recording.opening, ()), Path("kept"))
    assert evening_of(unfinished).seats[0].bot == "expert"  # opening a recording never runs the file that it names


@pytest.fixture
def plugged_in(tmp_path, monkeypatch):
    """The example package, laid out as an installer would."""
    source = Path(__file__).parents[2] / "examples" / "high-card"
    games = tomllib.loads((source / "pyproject.toml").read_text())["project"]["entry-points"]["sushi_table.games"]
    (info := tmp_path / "high_card-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: high-card\nVersion: 1.0\n")
    lines = "".join(f"{name} = {value}\n" for name, value in (games | {"broken": "nowhere:Game"}).items())
    (info / "entry_points.txt").write_text(f"[sushi_table.games]\n{lines}")
    (tmp_path / "high_card.py").write_bytes((source / "high_card.py").read_bytes())
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    registry._entries.cache_clear()
    yield
    registry._entries.cache_clear()


def test_a_game_from_another_package_gets_the_window_the_replay_and_the_lab(plugged_in, desk):
    assert "High Card" in [game.title for game in desk.screen.games]
    desk.window.settings.change("pace", 4)
    session = desk.sit("you,novice", game="high-card")
    while wait_for_turn(desk):
        before = session.moment
        desk.look("high-card")
        make(desk, session.match.moves(0)[0])
        desk.until(lambda before=before: session.moment is not before)
    desk.push("Replay")
    assert len(desk.screen.story.recording.steps) == 8
    assert len(sim3d.run("high-card", ["novice", "random"], 4, jobs=2)["results"]) == 4
