"""Teach masked PPO to play Sushi Tower, and then meet `middles`.

    pip install ".[rl]" sb3-contrib
    python examples/train_tower.py [STEPS]

One small network scores every slot alike, so what it learns of one layer holds for them all. It chooses a slot and
what to do there: tap it, ease it out warily, or flick it out. It is not told what a tap means.
"""

import random
import sys
from collections.abc import Sequence
from typing import Any

import cloudpickle
import numpy as np
import torch
import tower_deeds
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.vec_env import DummyVecEnv
from torch import nn
from tower_deeds import DEEDS, FEATURES, OPTIONS, SLOTS, Deeds, choices, features

import sim3d
from sim3d.tower import Move, TowerView

WIDTH = 48

cloudpickle.register_pickle_by_value(tower_deeds)  # the learner is played in other processes


class EverySlot(nn.Module):
    latent_dim_pi, latent_dim_vf = DEEDS * len(SLOTS), WIDTH

    def __init__(self) -> None:
        super().__init__()
        self.actor = nn.Sequential(
            nn.Linear(FEATURES, WIDTH), nn.Tanh(), nn.Linear(WIDTH, WIDTH), nn.Tanh(), nn.Linear(WIDTH, DEEDS)
        )
        self.critic = nn.Sequential(nn.Linear(FEATURES, WIDTH), nn.ReLU())

    def forward_actor(self, seen: Any) -> Any:
        return 3 * self.actor(seen.view(-1, len(SLOTS), FEATURES)).flatten(1)

    def forward_critic(self, seen: Any) -> Any:
        return self.critic(seen.view(-1, len(SLOTS), FEATURES)).mean(1)

    def forward(self, seen: Any) -> Any:
        return self.forward_actor(seen), self.forward_critic(seen)


class Policy(MaskableActorCriticPolicy):
    def _build_mlp_extractor(self) -> None:
        self.mlp_extractor = EverySlot()

    def _build(self, schedule: Any) -> None:
        super()._build(schedule)
        self.action_net = nn.Identity()


def as_strategy(actor: nn.Sequential) -> Any:
    """In NumPy, so that whoever plays it needs no PyTorch."""
    layers = [(each.weight.detach().numpy(), each.bias.detach().numpy()) for each in actor[::2]]

    def learner(view: TowerView, moves: Sequence[Move], rng: random.Random) -> Move:
        scores, found = features(view), choices(view, moves)
        for number, (weight, bias) in enumerate(layers):
            scores = (np.tanh(scores) if number else scores) @ weight.T + bias
        return found[max(found, key=lambda number: scores.flat[number])]

    return learner


def train(steps: int) -> Any:
    torch.set_num_threads(1)
    settings = {"n_steps": 512, "batch_size": 256, "n_epochs": 4, "gamma": 0.95, "gae_lambda": 0.7, "verbose": 1}
    model = MaskablePPO(Policy, DummyVecEnv([Deeds] * 2), 3e-3, policy_kwargs={"ortho_init": False}, seed=0, **settings)
    model.learn(steps)
    return as_strategy(model.policy.mlp_extractor.actor)


if __name__ == "__main__":
    learnt = train(int(sys.argv[1]) if sys.argv[1:] else 60_000)
    for level, games in (("statics", 400), ("fast", 40)):
        found = sim3d.run("sushi-tower", [learnt, "middles"], games, 10_000, options=OPTIONS, physics=level, jobs=2)
        print(f"At {level}:", found["settings"][0]["verdicts"][0]["text"], flush=True)
