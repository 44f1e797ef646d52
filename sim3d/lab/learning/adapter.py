"""Any game in the terms of learning: numbered actions, a mask, an observation and rewards."""

import os
import random
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from sim3d.core.game import Game
from sim3d.core.match import Match, View
from sim3d.core.moves import Move
from sim3d.core.observing import observe
from sim3d.core.owner import forfeit, game_of, open_match
from sim3d.core.registry import find_game
from sim3d.physics.levels import find_level
from sim3d.system.chance import fresh_seed, stream
from sim3d.system.errors import BadInput, whole_number

Observation = dict[str, Any]
Observer = Callable[[Any], ArrayLike]


def _observation(game: Game, view: View, observer: Observer) -> Observation:
    mask = np.zeros(game.action_count(), np.int8)
    mask[list(game.actions(view.seat)) if view.seat in game.waiting else []] = 1
    return {"observation": np.asarray(observer(view), np.float32), "action_mask": mask}


class Adapter:
    def __init__(
        self,
        game: str,
        players: int | None,
        options: Mapping[str, object] | None,
        scene: str | os.PathLike[str] | None,
        physics: str | None,
        observer: Observer | None,
    ) -> None:
        self.setup = find_game(game).set_up(players, options or {}, scene, find_level(physics))
        self.match: Match = open_match(self.setup, 0)
        self._observer, self._seeds = observer or observe, stream(fresh_seed(), "episodes")
        self._count = game_of(self.match).action_count()
        if not self._count:
            raise BadInput(f"{self.setup.game.title} does not number its moves, so it has no environment.")
        self._shape, self._bound = self.observe(0)["observation"].shape, np.finfo(np.float32).max if observer else 1.0

    def action_space(self) -> "spaces.Discrete[Any]":
        return spaces.Discrete(self._count)

    def observation_space(self) -> spaces.Dict:
        numbers = spaces.Box(-self._bound, self._bound, self._shape, np.float32)
        return spaces.Dict({"observation": numbers, "action_mask": spaces.Box(0, 1, (self._count,), np.int8)})

    def reset(self, seed: int | None) -> None:
        """A seed deals the game that `sim3d.start` would, and fixes those that follow it."""
        if seed is not None:
            self._seeds = stream(seed := whole_number("seed", seed), "episodes")
        self.match = open_match(self.setup, self._seeds.randrange(10**12) if seed is None else seed)

    def observe(self, seat: int) -> Observation:
        return _observation(game_of(self.match), self.match.view(seat), self._observer)

    def act(self, seat: int, action: Any) -> None:
        """An action that the mask rules out forfeits, as it would for any strategy."""
        if (move := game_of(self.match).actions(seat).get(whole_number("An action", action))) is None:
            forfeit(self.match, seat, f"the action {action} was not legal")
        else:
            self.match.play(seat, move)

    def reward(self, seat: int) -> float:
        return self.match.result.payoffs[seat] if self.match.result else 0.0

    def describe(self) -> str:
        game = game_of(self.match)
        return "\n".join([*(f"{game.name(e.seat)} {e}" for e in self.match.view(0).events[-5:]), repr(self.match)])


def strategy(policy: Callable[[Observation], int], observer: Observer | None = None) -> Callable[..., Move]:
    """A policy as a player, for `sushi run` and the window."""

    def choose(view: View, moves: Sequence[Move], rng: random.Random) -> Move:
        game = game_of(view.imagine(rng))  # its legal moves are those of the real one
        action, actions = int(policy(_observation(game, view, observer or observe))), game.actions(view.seat)
        if action not in actions:
            raise BadInput(f"The policy chose the action {action}, which the mask rules out.")
        move: Move = actions[action]
        return move

    choose.__name__ = "policy"
    return choose
