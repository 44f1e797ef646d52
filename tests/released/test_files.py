"""Files that the release wrote still open, and show what they showed: docs/files.md."""

import csv
import gzip
import json
import runpy
import shutil
import tomllib
from pathlib import Path

import pytest

import sim3d

HERE = Path(__file__).resolve().parent
SHOWN = json.loads((HERE / "files" / "shown.json").read_bytes())


def shown(path):
    match = sim3d.load(path)
    view, result = match.view(0), match.result
    facts = {"to_move": match.to_move, "turns": [view.turns.seats, view.turns.begun]}
    facts["result"] = result and [result.scores, result.payoffs, result.winners, result.reason, result.turns]
    facts["events"] = ["; ".join(map(str, match.view(seat).events)) for seat in range(view.turns.seats)]
    if path.stem in ("tower", "journal"):
        facts["layers"] = view.layers
        facts["pieces"] = [[p.number, str(p.slot), p.topping, p.x_mm, p.y_mm, p.yaw_deg] for p in view.pieces]
    elif path.stem == "heap":
        facts["pieces"] = [[p.number, p.topping, p.layer, p.x_mm, p.y_mm, p.z_mm, p.yaw_deg] for p in view.pieces]
    elif path.stem == "race":
        facts["progress"] = [[p.clock_s, len(p.pieces), len(p.standing), p.finished] for p in view.progress]
    elif path.stem == "cards":
        facts["hands"] = [[str(card) for card in hand] for hand in view.hands]
    return json.loads(json.dumps(facts))


def lines_of(path):
    return [json.loads(line) for line in gzip.decompress(Path(path).read_bytes()).splitlines()]


def within(old, new):
    """Whether all that `old` says, `new` says too."""
    if isinstance(old, dict):
        return isinstance(new, dict) and all(key in new and within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return isinstance(new, list) and len(old) == len(new) and all(map(within, old, new))
    return old == new


@pytest.mark.parametrize("name", SHOWN)
def test_a_recording_shows_what_it_showed_even_when_saved_again(name, files):
    assert shown(files / name) == SHOWN[name]
    sim3d.load(files / name).save(name)
    assert shown(Path(name)) == SHOWN[name]


def test_a_new_recording_has_the_documented_lines(tower):
    match = sim3d.start(
        "sushi-tower", 1, 7, options={"die": False}, scene=tower("###", "###", "###"), physics="statics"
    )
    match.play(0, match.parse(0, "pull 1b forward to a"))
    match.save("new.sushi")
    label, opening, step = lines_of("new.sushi")
    assert within({"format": "sushi-table recording", "steps": 1}, label)
    assert label["version"] >= 1
    assert within({"game": "sushi-tower", "options": {"die": False}, "physics": "statics", "seed": 7}, opening)
    assert opening.keys() >= {"rules_version", "scene", "pile", "draws"}
    assert opening["players"][0].keys() >= {"name", "person", "colour", "bot", "undo", "helped"}
    assert within({"seat": 0, "move": "pull 1b forward to a"}, step)
    assert step.keys() >= {"draws", "note"}
    assert step["outcome"].keys() >= {"poses", "loads", "piece", "fell_s", "slip_mm", "spot", "film"}


def test_a_journal_is_played_on_and_loses_only_a_torn_last_step(files):
    match = sim3d.load(files / "journal.sushi")
    seat, told = match.to_move[0], len(match.view(0).events)
    match.play(seat, match.parse(seat, "tap 1a"))
    assert str(match.view(0).events[told]).startswith("tapped 1a")
    Path("torn.sushi").write_bytes((files / "journal.sushi").read_bytes()[:-9])
    assert len(sim3d.load("torn.sushi").view(0).events) == told - 1


def test_a_saved_game_that_is_cut_short_or_of_a_newer_version_is_refused(files):
    Path("cut.sushi").write_bytes((files / "cards.sushi").read_bytes()[:-9])
    for name, line, key in (("format.sushi", 0, "version"), ("rules.sushi", 1, "rules_version")):
        lines = lines_of(files / "cards.sushi")
        lines[line][key] = 9999
        Path(name).write_bytes(b"".join(gzip.compress(json.dumps(each).encode() + b"\n") for each in lines))
    for name in ("cut.sushi", "format.sushi", "rules.sushi"):
        with pytest.raises(sim3d.BadInput):
            sim3d.load(name)


def test_a_stored_fall_is_explained_and_its_motion_exported(files, sushi_json):
    found = sushi_json("replay --explain --export rows.csv", files / "tower.sushi")
    assert within({"fell": True, "cause": "tipped", "layer": 2, "turn": 2}, found)
    assert found["gave_way_s"] > 0
    assert found["text"]
    assert "spent_on_turn" in found
    rows = list(csv.DictReader(Path("rows.csv").read_text(encoding="utf-8-sig").splitlines()))
    columns = "move turn player deed seconds piece topping layer x_mm y_mm z_mm roll_deg pitch_deg yaw_deg load"
    assert rows[0].keys() >= {*columns.split(), "margin_mm", "weakest_layer"}
    steps = lines_of(files / "tower.sushi")[2:]
    assert len(rows) == 14 * (1 + len(steps))
    places = [float(row[axis]) / 1000 for row in rows[-14:] for axis in ("x_mm", "y_mm", "z_mm")]
    assert places == pytest.approx([x for pose in steps[-1]["outcome"]["poses"] for x in pose[0]], abs=1e-5)


def test_an_exported_scene_sets_the_table_of_its_turn(files, sushi):
    sushi("replay --export first.toml --turn 1", files / "tower.sushi")
    for scene, layers in (
        (files / "exported.toml", ("###", "#.#", "#.#", "###", "###", ".#.")),
        ("first.toml", ("###", "#.#", "###", "###", "###")),
    ):
        view = sim3d.start("sushi-tower", 2, 99, scene=scene, physics="statics").view(0)
        assert view.layers == layers
        assert [piece.topping for piece in view.pieces[:3]] == [
            piece[2] for piece in SHOWN["tower.sushi"]["pieces"][:3]
        ]


def test_every_key_of_a_typed_scene_is_read(files, sushi_json):
    found = sushi_json("simulate --seconds 0.1 --physics statics --record typed.sushi", files / "typed.toml")
    tower = [(0, -20.3, 5), (0, 0, 5), (0, 20.3, 5), (-20.3, 0, 15), (20.3, 0, 15), (0, -20.3, 25), (0, 0, 25)]
    tower += [(0, 0, 35), (20.3, 0, 35)]
    singles = [(120, 0, 30), (-185, -15, 5), (-115, -15, 5), (-185, 15, 5), (-115, 15, 5)]
    assert [piece["at_mm"] for piece in found["pieces"]] == [pytest.approx(at, abs=1) for at in tower + singles]
    typed = tomllib.loads((files / "typed.toml").read_text())
    del typed["piece"]
    assert within(typed, lines_of("typed.sushi")[1]["scene"])
    view = sim3d.start("sushi-tower", 2, 1, scene=files / "typed.toml", physics="statics").view(0)
    toppings = [piece.topping for piece in view.pieces]
    assert toppings[:6] == ["squid", "salmon", "shrimp", "mackerel", "egg", "urchin"]
    assert toppings[7:] == ["tuna", "salmon eggs"]


def test_a_scene_may_be_utf_16_and_ours_are_given_by_name():
    Path("wide.toml").write_text('[tower]\nlayers = ["###", "#.#", "###"]\n', encoding="utf-16")
    for scene, layers in (("wide.toml", 3), ("late-tower", 24), ("wooden-tower", 18)):
        assert len(sim3d.start("sushi-tower", 2, 1, scene=scene, physics="statics").view(0).layers) == layers


def test_a_results_file_is_extended_unless_a_librarys_version_has_changed(files, sushi_json):
    """The versions are the one thing in it that belongs to a machine, so they are replaced by this one's."""
    heading, *rows = map(json.loads, (files / "results.jsonl").read_bytes().splitlines())
    versions = sim3d.run("first-out", ["random", "random"], 1, 1)["versions"]
    for name, kept in (("same.jsonl", versions), ("other.jsonl", versions | {"numpy": "0.1"})):
        lines = [json.dumps(line, separators=(",", ":")) + "\n" for line in (heading | {"versions": kept}, *rows)]
        Path(name).write_bytes("".join(lines).encode() + b'{"seed":7,"sett')
    found = sushi_json("run first-out --players novice,random --games 6 --out same.jsonl")
    assert within(rows, found["results"][:4])
    assert [row["seed"] for row in found["results"]] == [5, 5, 6, 6, 7, 7]
    assert within(rows, [json.loads(line) for line in Path("same.jsonl").read_bytes().splitlines()[1:5]])
    assert len(sim3d.run("first-out", ["novice", "random"], 8, out="same.jsonl")["results"]) == 8
    with pytest.raises(sim3d.BadInput):
        sim3d.run("first-out", ["novice", "random"], 6, out="other.jsonl")


def test_kept_settings_are_read(files, home):
    shutil.copy(files / "settings.toml", home)
    kept = {"sound": False, "pace": 3, "quality": "light", "guide": False, "width": 1000, "height": 640}
    assert runpy.run_path(str(HERE.parent / "inner.py"))["read_settings"](list(kept)) == kept


def test_kept_penalties_are_listed_and_a_recording_keeps_them(files, home, sushi):
    shutil.copy(files / "penalties.txt", home)
    lines = (files / "penalties.txt").read_text(encoding="utf-8").splitlines()
    penalties = [line for line in lines if line and not line.startswith("#")]
    listed = sushi("penalties").stdout
    assert [line for line in listed.splitlines() if line and line in lines] == penalties
    assert str(home / "penalties.txt") in listed
    sim3d.start("wasabi-roulette", 3, 1).save("roulette.sushi")
    assert json.dumps(penalties) in json.dumps(lines_of("roulette.sushi"))
