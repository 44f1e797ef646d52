"""Learn from experience which pulls a tower survives, and then meet `random`.

    python examples/train_tower.py

Each round plays some games, and fits a logistic model to every pull made so far. The policy takes the pull that the
model likes best. While that is in doubt it taps another piece, though it is not told what a tap means.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

import sim3d
from sim3d import rl

Array = NDArray[np.float64]

OPTIONS = {"die": False}
RESTACKS, TAPS, ACTIONS = 3, 2, 11  # three actions come first; then each slot has two taps and nine pulls
SIDEWAYS = np.repeat([0, 0, 1], 3)  # which pulls are
FELT = slice(7, 11)  # the features that a tap fills in
SURE = 0.97


def policy(weights: Array, seen: dict[str, Any], rng: Any = np.random) -> int:
    slots, legal = seen["observation"], seen["action_mask"][RESTACKS:].reshape(-1, ACTIONS) == 1
    odds = (slots @ weights.T)[:, SIDEWAYS] + rng.normal(0, 0.1, (len(slots), len(SIDEWAYS)))
    odds[~legal[:, TAPS:]] = -np.inf
    untapped = legal[:, 0] & ~slots[:, FELT].any(axis=1)
    if expit(odds.max()) < SURE and untapped.any():
        return RESTACKS + ACTIONS * int(
            np.where(untapped, odds.max(axis=1) + rng.gumbel(size=len(slots)), -np.inf).argmax()
        )
    slot, pull = divmod(int(odds.argmax()), len(SIDEWAYS))
    return RESTACKS + ACTIONS * slot + TAPS + pull


def episode(weights: Array, seed: int) -> list[tuple[Array, bool]]:
    """Each pull's features, and whether the game went on."""
    env, rng = rl.solo_env("sushi-tower", options=OPTIONS, physics="statics"), np.random.default_rng(seed)
    (seen, _), over, pulls = env.reset(seed=seed), False, []
    while not over:
        action, before = policy(weights, seen, rng), seen["observation"]
        seen, _, over, _, _ = env.step(action)
        slot, kind = divmod(action - RESTACKS, ACTIONS)
        if kind >= TAPS:
            pulls.append((np.outer(np.eye(2)[SIDEWAYS[kind - TAPS]], before[slot]).ravel(), not over))
    return pulls


def train(rounds: int, games: int, each: Callable[..., Iterable[list[tuple[Array, bool]]]]) -> Array:
    weights, pulls = np.zeros((2, 13)), []
    for number in range(rounds):
        new = [
            pull
            for game in each(partial(episode, weights), range(number * games, (number + 1) * games))
            for pull in game
        ]
        pulls += new
        features, stood, fit = (
            np.array([pull[0] for pull in pulls]),
            np.array([pull[1] for pull in pulls]),
            np.zeros(weights.size),
        )
        for _ in range(12):  # Newton's method, with a small penalty on large weights
            chance = expit(features @ fit)
            curvature = features.T * (chance * (1 - chance)) @ features + 0.1 * np.eye(len(fit))
            fit += np.linalg.solve(curvature, features.T @ (stood - chance) - 0.1 * fit)
        weights = fit.reshape(weights.shape)
        print(f"Round {number + 1}: {len(new) / games:.1f} turns a game")
    return weights


if __name__ == "__main__":
    with ProcessPoolExecutor(2) as pool:
        learnt = rl.strategy(partial(policy, train(5, 20, pool.map)))
    found = sim3d.run("sushi-tower", [learnt, "random"], 40, 10_000, options=OPTIONS, jobs=2)
    print(found["settings"][0]["verdicts"][0]["text"])
