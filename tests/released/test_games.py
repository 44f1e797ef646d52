"""The 28 games: how they are listed, and how those without physics play from a seed."""

import hashlib
import json
import random
import shutil
from importlib.metadata import entry_points
from pathlib import Path

import pytest

import sim3d

FILES = Path(__file__).resolve().parent / "files"
GAMES = json.loads((FILES / "games.json").read_bytes())
PLAYED = json.loads((FILES / "playthroughs.json").read_bytes())


def digest(texts):
    return hashlib.sha256("\n".join(map(str, texts)).encode()).hexdigest()[:12]


def playthrough(game, players, options, seed):
    match, rng, offered, made = sim3d.start(game, players, seed, options=options), random.Random(seed), [], []
    while match.to_move:
        seat = match.to_move[0]
        moves = match.moves(seat)
        offered += [tuple(match.to_move), *moves]
        made.append(str(moves[int(rng.random() * len(moves))]))  # only `random` is the same in every Python
        match.play(seat, match.parse(seat, made[-1]))
    result, events = match.result, [match.view(seat).events for seat in range(players)]
    return {
        "first": made[:2],
        "moves": [len(made), digest(made)],
        "offered": digest(offered),
        "events": [[len(seen), digest(seen)] for seen in events],
        "result": [list(result.scores), list(result.payoffs), list(result.winners), result.reason, result.turns],
    }


def test_every_game_is_in_the_entry_point_group():
    assert len(GAMES) == 28
    assert {entry.name for entry in entry_points(group="sushi_table.games")} >= GAMES.keys()


def test_every_game_is_listed_with_its_title_and_seats(sushi_json):
    listed = {game["id"]: game for game in sushi_json("games")}
    for name, was in GAMES.items():
        now = listed[name]
        assert now["title"] == was["title"]
        assert now["min_players"] <= was["seats"][0] <= was["seats"][1] <= now["max_players"]
        assert now["minutes"] > 0
        assert isinstance(now["for_children"], bool)


@pytest.mark.parametrize("game", GAMES)
def test_a_game_keeps_its_seats_options_and_bots(game):
    was = GAMES[game]
    least, most = was["seats"]
    for players in range(least, most + 1):
        assert sim3d.start(game, players, 1, physics="statics").view(0).turns.seats == players
    view = sim3d.start(game, seed=1, physics="statics").view(0)
    assert view.turns.seats == was["usual seats"]
    for name, (default, values) in was["options"].items():
        assert view.setup.options[name] == default
        for value in values:
            match = sim3d.start(game, least, 1, options={name: value}, physics="statics")
            assert match.view(0).setup.options[name] == value
    assert all(callable(sim3d.bot(game, name)) for name in was["bots"])


@pytest.mark.parametrize("stored", PLAYED, ids=lambda stored: f"{stored['start'][0]}-{stored['start'][3]}")
def test_a_game_without_physics_plays_from_a_seed_as_it_did(stored, home):
    shutil.copy(FILES / "penalties.txt", home)
    assert playthrough(*stored["start"]) == stored["gave"]
