"""`sim3d.run` and strategies: docs/lab.md, docs/strategies.md, and the JSON of docs/commands.md."""

import gzip
import json
from pathlib import Path

import pytest

import sim3d

STRATEGIES = """
def choose(view, moves, rng, speed=120, bold=False, word="plain"):
    view.note(f"{speed!r} {bold!r} {word!r}")
    return str(rng.choice(moves))


class Careful:
    def __init__(self, start=0):
        self.count = start

    def choose(self, view, moves, rng):
        self.count += 1
        view.note(text=f"move {self.count}")
        return moves[0]


def broken(view, moves, rng):
    raise ValueError("no idea")


def illegal(view, moves, rng):
    return "no such move"


def stuck(view, moves, rng):
    while True:
        pass
"""
TOWER_STRATEGY = """
from sim3d.tower import Pull, Tap


def choose(view, moves, rng, speed=120):
    safe = [move for move in moves if isinstance(move, Pull) and view.margin_mm(move) > 3]
    for pull in safe:
        if (felt := view.felt(pull.slot)) and felt.loose:
            view.note(f"risk {view.risk(pull, rng, tries=2):.0%}")
            return Pull(pull.slot, pull.way, pull.to, speed_mm_s=speed)
    untapped = [Tap(pull.slot) for pull in safe if Tap(pull.slot) in moves and not view.felt(pull.slot)]
    return rng.choice(untapped or safe or moves)
"""


def has(value, keys):
    return value.keys() >= set(keys.split())


def notes(row, player):
    steps = map(json.loads, gzip.decompress(Path(row["recording"]).read_bytes()).splitlines()[2:])
    return [step["note"] for step in steps if step["seat"] == row["seats"].index(player)]


def test_a_run_gives_every_key_and_the_command_prints_the_same(sushi_json):
    found = sim3d.run("first-out", ["random", "novice"], 8, 1)
    assert has(found, "game options physics seed versions players settings forfeits lost confirm results")
    assert (found["game"], found["seed"], found["forfeits"]) == ("first-out", 1, [])
    assert {"python", "sushi-table", "numpy", "scipy"} <= found["versions"].keys()
    (setting,) = found["settings"]
    assert has(setting, "setting players verdicts")
    assert [(player["name"], player["games"]) for player in setting["players"]] == [("random", 8), ("novice", 8)]
    for place, player in enumerate(setting["players"]):
        assert has(player, "forfeits win_rate mean_score mean_turns rating")
        assert has(player, "win_rate_interval mean_score_interval mean_turns_interval rating_interval")
        assert player["wins"] == sum(place in row["winners"] for row in found["results"])
    (verdict,) = setting["verdicts"]
    assert has(verdict, "player rival verdict lead lead_interval deals forfeits more_games text")
    assert (verdict["player"], verdict["rival"], verdict["deals"], verdict["verdict"]) == (0, 1, 4, "cannot tell")
    assert found["lost"]
    assert all(has(pointer, "text command") for pointer in found["lost"])
    for row in found["results"]:
        assert has(row, "seed setting seats turns scores payoffs winners reason last forfeit fall recording")
    dealt = [(row["seed"], row["seats"]) for row in found["results"]]
    assert dealt == [(seed, seats) for seed in (1, 2, 3, 4) for seats in ([0, 1], [1, 0])]
    assert sushi_json("run first-out --players random,novice --games 8 --seed 1 --jobs 2") == found


def test_a_player_may_be_a_function_or_a_class_and_a_clear_lead_gets_a_verdict():
    def drawer(view, moves, rng):
        return next((move for move in moves if str(move) == "draw"), moves[0])

    class Stopper:
        def choose(self, view, moves, rng):
            return next((move for move in moves if str(move) == "stop"), moves[0])

    found = sim3d.run(game="oinker", players=[Stopper, drawer], games=40, seed=1, jobs=1, scheduler=None)
    assert found["settings"][0]["verdicts"][0]["verdict"] == "better"
    assert "run oinker" in found["confirm"]
    found = sim3d.run("oinker", [drawer, Stopper], games=60, seed=1, limit=None)
    assert found["settings"][0]["verdicts"][0]["verdict"] == "worse"


def test_a_strategy_file_takes_parameters_and_leaves_notes_and_its_class_is_new_each_game():
    Path("mine.py").write_text(STRATEGIES)
    players = ["mine.py", "mine.py:choose:speed=300:bold=true:word=hot", "mine.py:Careful:start=10"]
    rows = sim3d.run("sushi-belt", players, 2, 1, record="games", out="run.jsonl")["results"]
    assert len(rows) == 2
    for row in rows:
        assert [notes(row, player)[0] for player in range(3)] == ["120 False 'plain'", "300 True 'hot'", "move 11"]
        assert notes(row, 2)[1] == "move 12"
    heading = json.loads(Path("run.jsonl").read_bytes().splitlines()[0])
    assert has(heading, "format version game players seats seed sweep options physics scene_sha256 limit versions")
    assert (heading["format"], heading["limit"], len(heading["players"][0]["sha256"])) == (
        "sushi-table results",
        60,
        64,
    )
    Path("mine.py").write_text(STRATEGIES + "\nCHANGED = True\n")
    with pytest.raises(sim3d.BadInput):
        sim3d.run("sushi-belt", players, 3, 1, out="run.jsonl")


@pytest.mark.parametrize(("name", "limit"), [("broken", 60), ("illegal", 60), ("stuck", 0.2)])
def test_a_strategy_that_goes_wrong_forfeits(name, limit):
    Path("mine.py").write_text(STRATEGIES)
    found = sim3d.run("sushi-belt", [f"mine.py:{name}", "random"], 1, 1, limit=limit)
    (row,), (pointer,) = found["results"], found["forfeits"]
    assert (row["forfeit"]["player"], row["winners"]) == (0, [1])
    assert "mine.py" in row["forfeit"]["message"]
    assert pointer["text"]
    assert "--debug" in pointer["command"]


def test_with_no_limit_a_strategys_error_is_raised():
    Path("mine.py").write_text(STRATEGIES)
    with pytest.raises(ValueError, match="no idea"):
        sim3d.run("sushi-belt", ["mine.py:broken", "random"], 1, 1, limit=None)


def test_a_tournament_rates_everybody_and_who_sat_out_has_no_score():
    found = sim3d.run("first-out", ["random"] * 3, 2, 1, tournament=True)
    assert [row["scores"].count(None) for row in found["results"]] == [1] * 6
    assert sum(player["rating"] for player in found["settings"][0]["players"]) == pytest.approx(4500, abs=2)


def test_a_sweep_plays_every_combination_of_scene_values_options_and_parameters(tower):
    Path("mine.py").write_text(TOWER_STRATEGY)
    one = {"friction": 0.5, "table_friction": 0.5, "tolerance": 0.02, "tremor": 0.1, "mass": 7}
    sweep = {name: [value] for name, value in one.items()} | {"strict_top": [False, True], "speed": [40, 300]}
    table = {"options": {"die": False}, "scene": tower("###", "###", "###"), "physics": "statics"}
    found = sim3d.run("sushi-tower", ["mine.py"], 1, 1, sweep=sweep, **table)
    wanted = [one | {"strict_top": strict, "speed": speed} for strict in (False, True) for speed in (40, 300)]
    assert [setting["setting"] for setting in found["settings"]] == wanted
    assert [(row["setting"], row["forfeit"]) for row in found["results"]] == [(each, None) for each in wanted]
    assert (found["physics"], found["options"]["die"]) == ("statics", False)


def test_the_shelf_takes_its_parameters_and_a_fall_has_a_cause(tower):
    players = ["middles:taps=3", "sides:taps=3", "loosest:taps=2:speed=100", "counterbalance:shift=2", "zwick"]
    players += ["expert:foresight=1:tries=1", "novice", "random"]
    table = {"options": {"die": False}, "scene": tower("###", "###", "###"), "physics": "statics"}
    rows = sim3d.run("sushi-tower", players, 1, 1, alone=True, **table)["results"]
    assert [(row["seed"], row["seats"], row["forfeit"]) for row in rows] == [(1, [n], None) for n in range(8)]
    falls = [row["fall"] for row in rows if row["fall"]]
    assert falls
    assert all(has(fall, "cause layer") for fall in falls)
