"""Learn to play Sushi Tower by policy gradient, knowing nothing but which turns ended well, and then meet `random`.

    python examples/train_tower.py

The policy scores every action by its slot's features, with one row of weights for each kind of action.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

import sim3d
from sim3d import rl

Array = NDArray[np.float64]

OPTIONS = {"die": False}
KINDS = np.array([0, 1, 2, 2, 2, 2, 2, 2, 3, 3, 3])  # of a slot's 11 actions: two taps, pulls lengthwise and sideways
RESTACKS = 3  # the first actions, which only the wasabi tower has


def chances(weights: Array, seen: dict[str, Any]) -> Array:
    """By slot and action."""
    scores = (seen["observation"] @ weights.T)[:, KINDS]
    scores[seen["action_mask"][RESTACKS:].reshape(scores.shape) == 0] = -np.inf
    odds: Array = np.exp(scores - scores.max())
    return odds / odds.sum()


def policy(weights: Array, seen: dict[str, Any], rng: Any = np.random) -> int:
    odds = chances(weights, seen).ravel()
    return RESTACKS + int(rng.choice(len(odds), p=odds))


def episode(weights: Array, seed: int) -> Array:
    """For each turn, which way the weights would make it likelier. The last turn is the one that went wrong."""
    env, rng = rl.solo_env("sushi-tower", options=OPTIONS, physics="statics"), np.random.default_rng(seed)
    (seen, _), over, turns = env.reset(seed=seed), False, [np.zeros_like(weights)]
    while not over:
        action, surprise = policy(weights, seen, rng), -chances(weights, seen)
        surprise.flat[action - RESTACKS] += 1
        turns[-1] += (surprise @ np.eye(len(weights))[KINDS]).T @ seen["observation"]
        seen, _, over, _, _ = env.step(action)
        if not over and KINDS[(action - RESTACKS) % len(KINDS)] >= 2:
            turns.append(np.zeros_like(weights))
    return np.array(turns)


def train(rounds: int, games: int, each: Callable[..., Iterable[Array]]) -> Array:
    weights, drift, scale = np.zeros((4, 13)), np.zeros((4, 13)), np.full((4, 13), 1e-6)
    for number in range(rounds):
        episodes = list(each(partial(episode, weights), range(number * games, (number + 1) * games)))
        stood = np.concatenate([np.arange(len(turns)) < len(turns) - 1 for turns in episodes])
        slope = np.tensordot(stood - stood.mean(), np.concatenate(episodes), 1) / len(stood)
        drift, scale = 0.7 * drift + 0.3 * slope, 0.9 * scale + 0.1 * slope**2
        weights = weights + 0.5 * drift / np.sqrt(scale)
        print(f"Round {number + 1}: {stood.sum() / games:.1f} pieces a game")
    return weights


if __name__ == "__main__":
    with ProcessPoolExecutor(2) as pool:
        learnt = rl.strategy(partial(policy, train(30, 24, pool.map)))
    found = sim3d.run("sushi-tower", [learnt, "random"], 40, 10_000, options=OPTIONS, jobs=2)
    print(found["settings"][0]["verdicts"][0]["text"])
