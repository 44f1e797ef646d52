import random
import runpy
from pathlib import Path

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

import sim3d
from sim3d import rl
from sim3d.core.owner import game_of
from sim3d.core.registry import all_games

GAMES = [game.id for game in all_games()]
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # advice on style, such as against a dict observation


@pytest.mark.parametrize("game", GAMES)
def test_every_game_passes_the_checks_of_pettingzoo_and_gymnasium(game):
    cycles = 4 if game in ("sushi-dominoes", "packing-puzzle", "chopstick-tower") else 60
    api_test(rl.env(game, physics="statics"), cycles)
    seed_test(lambda: rl.env(game, physics="statics"), cycles)
    check_env(rl.solo_env(game, physics="statics"), skip_render_check=True)


@pytest.mark.parametrize("game", GAMES)
def test_the_mask_is_the_legal_moves_and_the_observation_follows_the_game(game):
    env, rng, seen = rl.env(game, physics="statics"), random.Random(0), set()
    env.reset(seed=2)
    for agent in env.agent_iter(3 if game in ("sushi-dominoes", "packing-puzzle") else 12):
        observation, _, over, _, _ = env.last()
        if over:
            break
        seat, legal = env.possible_agents.index(agent), np.flatnonzero(observation["action_mask"])
        actions = game_of(env.match).actions(seat)
        assert sorted(str(actions[number]) for number in legal) == sorted(map(str, env.match.moves(seat)))
        env.step(rng.choice(legal))
        seen |= {observation["observation"].tobytes(), env.observe(agent)["observation"].tobytes()}
    assert len(seen) > 1 or env.match.result.turns == 1


def test_a_tower_action_has_the_number_that_the_manual_gives_it():
    env = rl.solo_env("sushi-tower", options={"die": False}, physics="statics")
    env.reset(seed=1)
    seen, *_ = env.step(3 + 11 * (3 * 4 + 1))
    assert str(env.match.view(0).events[-1]).startswith("tapped 5b:")
    assert np.flatnonzero(seen["observation"][:, 7:9].sum(axis=1)).tolist() == [13]
    _, reward, over, _, info = env.step(0)
    assert (reward, over, info["reason"]) == (0, True, "Player 1 forfeited")


def test_rewards_are_the_payoffs_and_a_policy_plays_as_a_strategy():
    def first(seen):
        return int(np.argmax(seen["action_mask"]))

    env, rewards = rl.env("diet"), {}
    env.reset(seed=3)
    for agent in env.agent_iter():
        seen, rewards[agent], over, _, _ = env.last()
        env.step(None if over else first(seen))
    row = sim3d.run("diet", [rl.strategy(first)] * 2, 1, 3, limit=None)["results"][0]
    assert [rewards["player_0"], rewards["player_1"]] == row["payoffs"]
    assert list(env.match.result.scores) == row["scores"]


def test_the_example_learns_to_outlast_chance():
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "train_tower.py"))
    trained = example["train"](3, 10, map)
    before, after = (
        sum(len(example["episode"](each, seed)) for seed in range(900, 905)) for each in (0 * trained, trained)
    )
    assert after > 2 * before
