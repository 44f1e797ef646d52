"""The environments: docs/learning.md."""

import hashlib
import json
import random
from pathlib import Path

import gymnasium
import numpy as np
import pettingzoo
import pytest

import sim3d
from sim3d import rl

SPACES = json.loads((Path(__file__).resolve().parent / "files" / "spaces.json").read_bytes())


def spaces(game, players):
    env = rl.env(game, players, physics="statics")
    env.reset(seed=1)
    agent = env.agent_selection
    repertoire = getattr(env.match.view(0), "repertoire", ()) if SPACES[game]["at the table"] else ()
    digest = hashlib.sha256("\n".join(map(str, repertoire)).encode()).hexdigest()[:12] if repertoire else None
    return [int(env.action_space(agent).n), list(env.observation_space(agent)["observation"].shape), digest]


def move_of(match, action):
    seat = match.to_move[0]
    return str(rl.strategy(lambda seen: action)(match.view(seat), match.moves(seat), random.Random(0)))


def begun(game, **keywords):
    env = rl.env(game, physics="statics", **keywords)
    env.reset(seed=1)
    return env.match, env.last()[0]


@pytest.mark.parametrize("game", SPACES)
def test_an_environment_keeps_its_action_numbers_and_its_shape(game):
    for players, was in SPACES[game]["by players"].items():
        assert spaces(game, int(players)) == was
    match, seen = begun(game)
    assert np.abs(seen["observation"]).max() <= 1
    assert seen["observation"].any()
    assert seen["action_mask"].any()
    if SPACES[game]["at the table"]:
        seat = match.to_move[0]
        repertoire = match.view(seat).repertoire
        assert {repertoire[action] for action in np.flatnonzero(seen["action_mask"])} == set(match.moves(seat))
    solo = rl.solo_env(game, physics="statics")
    actions, shape, _ = next(iter(SPACES[game]["by players"].values()))
    assert (solo.action_space.n, list(solo.observation_space["observation"].shape)) == (actions, shape)


@pytest.mark.parametrize("game", ["sushi-tower", "wasabi-tower", "menu-tower"])
def test_a_wide_tower_has_three_restacks_and_then_eleven_actions_a_slot(game):
    match, _ = begun(game, options={"die": False} if game == "sushi-tower" else {})
    first = 3 + 11 * 12
    assert [move_of(match, first + kind) for kind in (0, 1)] == ["tap 5a", "tap 5a firmly"]
    for place, to in enumerate("a" if game == "menu-tower" else "abc"):
        for number, way in enumerate(("forward", "back", "sideways")):
            assert move_of(match, first + 2 + 3 * number + place) == f"pull 5a {way} to {to}"
    assert move_of(match, first + 11) == "tap 5b"


def test_a_heaps_actions_name_a_piece_and_a_place():
    match, seen = begun("packing-puzzle")
    pieces = {piece.number: piece for piece in match.view(0).pieces}
    for action in np.flatnonzero(seen["action_mask"])[::150]:
        (piece, under), way = divmod(action // 12, 48), action // 2 % 6
        _, number, _, at, _, yaw, *_ = move_of(match, action).split()
        assert int(number) == piece
        if way < 2:
            assert json.loads(f"[{at}]") == pytest.approx([pieces[under].x_mm, pieces[under].y_mm], abs=1)
            assert abs((float(yaw) - pieces[under].yaw_deg - 90 * way + 90) % 180 - 90) < 2
    match, _ = begun("chopstick-tower")
    toppings = {piece.number: piece.topping for piece in match.view(0).pieces}
    taken = [toppings[int(move_of(match, 18 * topping).split()[1])] for topping in range(8)]
    assert taken == ["tuna", "squid", "salmon", "shrimp", "mackerel", "egg", "urchin", "salmon eggs"]
    places = [move_of(match, action).split() for action in range(18)]
    assert len({words[3] for words in places}) == 9
    assert [round(float(words[5]) / 90) % 2 for words in places] == [0, 1] * 9


def test_a_races_actions_are_four_paces():
    match, _ = begun("sushi-dominoes")
    assert [move_of(match, action).split()[-2] for action in range(4)] == ["0.35", "0.5", "0.8", "1.2"]


def test_a_towers_observation_has_a_row_for_each_slot(tower):
    solo = rl.solo_env(
        "sushi-tower", options={"die": False}, scene=tower("###", "#.#", "###", "###"), physics="statics"
    )
    seen, _ = solo.reset(seed=1)
    rows = seen["observation"]
    assert rows[:13, 0].tolist() == [1, 1, 1, 1, 0, 1, 1, 1, 1, 1, 1, 1, 0]
    assert rows[:4, 1].tolist() == [0, 1, 0, 0]
    assert rows[[0, 3], 2].tolist() == [1, 0.5]
    assert rows[[0, 3, 6, 9], 3] == pytest.approx([1 / 4, 1 / 3, 1 / 2, 1])
    assert rows[1, 4] > 0 > rows[3, 4]
    assert rows[[0, 5], 5:7].ravel() == pytest.approx([0, -0.34, 0.34, 0], abs=0.03)
    assert not rows[:, 7:12].any()
    for action, columns, taps in ((3 + 11, slice(7, 9), 1), (3 + 11 + 1, slice(9, 11), 2)):
        seen, *_ = solo.step(action)
        assert seen["observation"][1, columns].sum() == 1
        assert seen["observation"][1, 11] == pytest.approx(taps / 12)
    toppings = [piece.topping for piece in solo.match.view(0).pieces]
    pairs = set(zip(toppings, rows[rows[:, 0] == 1, 12].tolist(), strict=True))
    assert len(pairs) == len(set(toppings)) == len({value for _, value in pairs})


def test_an_aec_environment_pays_each_agent_its_payoff_at_the_end():
    env, paid = rl.env("first-out", players=2, render_mode="ansi"), {}
    assert isinstance(env, pettingzoo.AECEnv)
    env.reset(seed=1)
    for agent in env.agent_iter():
        seen, paid[agent], over, _, _ = env.last()
        assert over or not paid[agent]
        env.step(None if over else env.action_space(agent).sample(seen["action_mask"]))
    assert [paid["player_0"], paid["player_1"]] == list(env.match.result.payoffs)
    assert env.render().strip()
    env.match.save("episode.sushi")
    assert sim3d.load("episode.sushi").result == env.match.result


def test_a_solo_environment_seats_its_rivals_and_an_action_outside_the_mask_forfeits():
    solo = rl.solo_env("first-out", rivals=["random", "novice"], render_mode="ansi")
    assert isinstance(solo, gymnasium.Env)
    seen, _ = solo.reset(seed=1)
    assert solo.match.view(0).turns.seats == 3
    assert list(solo.action_masks()) == list(seen["action_mask"])
    assert solo.render().strip()
    _, reward, over, _, _ = solo.step(seen["action_mask"].argmin())
    assert (reward, over, tuple(solo.match.result.winners)) == (0, True, (1, 2))


def test_an_observer_replaces_the_observation():
    def observer(view):
        return np.array([len(view.deck), 5.0])

    env, solo = rl.env(game="first-out", observer=observer), rl.solo_env("order-up", [], observer=observer)
    env.reset(seed=1)
    assert env.last()[0]["observation"].tolist() == [11, 5]
    assert solo.reset(seed=1)[0]["observation"].tolist() == [18, 5]
    given, seat = [], env.match.to_move[0]
    choose = rl.strategy(policy=lambda seen: given.append(seen) or seen["action_mask"].argmax(), observer=observer)
    assert choose(env.match.view(seat), env.match.moves(seat), random.Random(0)) in env.match.moves(seat)
    assert given[0]["observation"].tolist() == [11, 5]
