"""Learn to play Sushi Tower from rewards alone, by the cross-entropy method, and then meet `random`.

    python examples/train_tower.py

The policy scores every action by its slot's features, with one row of weights for each kind of action.
"""

import argparse
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

import sim3d
from sim3d import rl

Weights = NDArray[np.float64]

OPTIONS = {"die": False}
KINDS = np.array([0, 0, 1, 1, 1, 1, 1, 1, 2, 2, 2])  # of a slot's 11 actions: taps, pulls lengthwise, pulls sideways


def policy(weights: Weights, seen: dict[str, Any]) -> int:
    scores = (seen["observation"] @ weights.T)[:, KINDS].ravel()
    scores = np.concatenate([np.zeros(3), scores])  # the first three actions are for the wasabi tower
    return int(np.argmax(np.where(seen["action_mask"], scores, -np.inf)))


def reward(seed: int, weights: Weights) -> float:
    env = rl.solo_env("sushi-tower", options=OPTIONS, physics="statics")
    (seen, _), over = env.reset(seed=seed), False
    while not over:
        seen, payoff, over, _, _ = env.step(policy(weights, seen))
    return payoff


def train(rounds: int, tried: int, each: Callable[..., Iterable[float]]) -> Weights:
    rng, mean, spread = np.random.default_rng(0), np.zeros((3, 13)), np.ones((3, 13))
    for number in range(rounds):
        candidates = rng.normal(mean, spread, (tried, *mean.shape))
        rewards = np.array(list(each(partial(reward, number), candidates)))
        best = candidates[np.argsort(-rewards, kind="stable")[: tried // 5]]
        mean, spread = best.mean(axis=0), best.std(axis=0) + 0.1
        print(f"Round {number + 1}: {96 * rewards.mean():.1f} pieces a game")
    return mean


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=8)
    parser.add_argument("--tried", type=int, default=40)
    parser.add_argument("--physics", default="fast", help="for the games against random")
    asked = parser.parse_args()
    with ProcessPoolExecutor(2) as pool:
        learnt = rl.strategy(partial(policy, train(asked.rounds, asked.tried, pool.map)))
    found = sim3d.run("sushi-tower", [learnt, "random"], 40, 1000, options=OPTIONS, physics=asked.physics, jobs=2)
    print(found["settings"][0]["verdicts"][0]["text"])
