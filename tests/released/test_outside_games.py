"""Card games in a package of their own: docs/writing-games.md."""

import json
import os
import runpy
import shutil
from pathlib import Path

import pytest

from sim3d import cards, conformance

OUTSIDE = Path(__file__).resolve().parent / "outside"


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """Lays the package out as pip would, for the processes that the test starts."""
    site = shutil.copytree(OUTSIDE, tmp_path / "site", ignore=shutil.ignore_patterns("__pycache__"))
    (info := site / "outside_games-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: outside-games\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[sushi_table.games]\noutside-high-card = high_card:HighCard\noutside-market = market:Market\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
    return site


def test_an_installed_game_plays_and_reloads_as_it_did(installed, python, files):
    assert json.loads(python(installed / "drive.py").stdout) == json.loads((files / "outside.json").read_bytes())


def test_an_installed_game_is_listed_with_its_rules_and_options(installed, sushi_json):
    listed = {game["id"]: game for game in sushi_json("games")}
    told = {"title": "Market", "min_players": 1, "max_players": 3, "minutes": 7, "for_children": False}
    assert listed["outside-market"].items() >= told.items()
    assert listed["outside-high-card"]["for_children"] is True
    rules = sushi_json("rules outside-market")
    assert "The lowest hand wins." in rules["rules"]
    options = {option["name"]: (option["default"], option["values"], option["help"]) for option in rules["options"]}
    assert options["again"] == (False, [False, True], "Whoever flips goes again.")
    assert options["cards"] == (2, [2, 3], "Dealt to each player.")


def test_an_installed_game_conforms_and_gets_bots_the_lab_and_an_environment(installed, python):
    program = """
import sim3d
from sim3d import conformance, rl
for game, actions in (("outside-high-card", 18), ("outside-market", 60)):
    conformance.check(game, 2, {})
    rows = sim3d.run(game, ["expert", "novice", "random"], 1, 1)["results"]
    assert len(rows) == 1 and rows[0]["forfeit"] is None
    env = rl.env(game, 2)
    assert env.action_space("player_0").n == actions
"""
    python("-c", program)


def test_cases_are_every_player_count_with_every_value_of_every_option():
    market = runpy.run_path(str(OUTSIDE / "market.py"))["Market"]
    cases = [(players, {"again": False, "cards": 2} | dict(options)) for players, options in conformance.cases(market)]
    for players in (1, 2, 3):
        for again, count in ((False, 2), (True, 2), (False, 3)):
            assert (players, {"again": again, "cards": count}) in cases
    assert {players for players, _ in conformance.cases(game="fishing")} >= {2, 3}
    conformance.check(game="fishing", players=2, options={"go_again": True})


def test_conformance_passes_a_sound_game_and_names_the_seed_of_one_that_loses_a_card(installed, python):
    program = """
from market import Market
from sim3d import conformance
for players in (1, 3):
    conformance.check(Market, players, {"again": True})
class Leaky(Market):
    def deal(self):
        super().deal()
        self.take()
try:
    conformance.check(Leaky, 2, {})
except AssertionError as error:
    print(error)
"""
    assert "seed" in python("-c", program).stdout


def test_the_authors_cards_moves_and_helpers_mean_what_they_did():
    t1, c2, s6 = (cards.Card.parse(text) for text in ("T1", "C2", "S6"))
    assert [str(card) for card in cards.DECK] == [f"{suit}{number}" for suit in "TCS" for number in range(1, 7)]
    assert cards.Card("T", 1) == t1
    assert list(cards.NUMBERS) == [1, 2, 3, 4, 5, 6]
    assert dict(cards.SUITS) == {"T": "Tuna", "C": "Cucumber", "S": "Salmon"}
    assert dict(cards.COLOURS) == {"T": "red", "C": "green", "S": "orange"}
    assert cards.total((t1, c2, s6)) == 9
    assert cards.without((t1, c2, s6), c2) == (t1, s6)
    assert cards.changed((1, 2, 3), 1, 9) == (1, 9, 3)
    assert len({cards.side(0), cards.side(0), cards.side(1), cards.THE_DECK}) == 3
    moves = [cards.Draw(), cards.Pass(), cards.Stop(), cards.Flip((1, 2)), cards.Place(t1, (1, 2)), cards.Throw(2.5)]
    assert [str(move) for move in moves] == ["draw", "pass", "stop", "flip b3", "place T1 at 1,2", "toss at 2.5 m/s"]
    assert all(isinstance(move, cards.Move) for move in moves)
