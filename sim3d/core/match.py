"""One game being played, and a seat's view of it. Each can make the other."""

import os
import random
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sim3d.core.chain import EMPTY, Chain, roll, unroll
from sim3d.core.game import Game, Known
from sim3d.core.moves import Guided, Move
from sim3d.core.notes import jot
from sim3d.core.recording import CONCEDE, Opening, Recording, Step
from sim3d.core.turns import Result
from sim3d.physics.levels import find_level
from sim3d.physics.steering import Aim, Phase
from sim3d.physics.task import Stepper
from sim3d.piles.pile import Outcome, Pile
from sim3d.piles.scene import HandSpec
from sim3d.system.chance import Chance, stream
from sim3d.system.errors import BadInput, IllegalMove, whole_number


@dataclass(frozen=True)
class View(Known):
    """All that one seat knows. A player gets this, never the match."""

    def note(self, text: object) -> None:
        """Leave a note on the move that is being chosen. The replay shows it; no rival sees it."""
        jot(text)

    def imagine(self, rng: random.Random, physics: str | None = None) -> "Match":
        """A freshly seeded match that fits this view, with whatever the seat cannot know drawn anew."""
        if not isinstance(rng, random.Random):
            raise BadInput(f"imagine needs a random.Random, not {rng!r:.60}.")
        view = replace(self, setup=replace(self.setup, physics=find_level(physics))) if physics else self
        game = self.setup.game.imagine(view, rng)
        game.resume(self)
        return Match(game, rng.getrandbits(48))


class Match:
    """Made by `sim3d.start`, `sim3d.load` or `view.imagine`."""

    __slots__ = ("_drawn", "_game", "_listed", "_listed_for", "_opened", "_seed", "_steps")

    def __init__(self, game: Game, seed: int) -> None:
        self._game = game
        self._seed = seed
        self._drawn: dict[str, int] = {}  # by stream; replaced, never changed, since copies share it
        self._opened: tuple[Pile, tuple[int, ...]] | None = None  # the first pile and draws; None if imagined
        self._steps: Chain = EMPTY  # of (seat, move or None, outcome, draws), and perhaps a note
        self._listed: tuple[Move, ...] = ()  # the last answer of `moves`, so that `play` need not work it out again
        self._listed_for = -1

    @property
    def to_move(self) -> tuple[int, ...]:
        return self._game.waiting

    @property
    def result(self) -> Result | None:
        return self._game.result

    def moves(self, seat: int) -> Sequence[Move]:
        game = self._game
        if seat not in game.waiting:
            return ()
        self._listed_for = seat
        self._listed = moves = tuple(game.moves(seat))
        return moves

    def parse(self, seat: int, text: str) -> Move:
        self._check_turn(seat)
        if not isinstance(text, str):
            raise IllegalMove(f"parse reads text, not {text!r:.60}.")
        return self._game.parse(seat, " ".join(text.split()))

    def view(self, seat: int) -> View:
        self._check_seat(seat)
        return self._game.seen_by(int(seat))  # type: ignore[return-value]

    def play(self, seat: int, move: Move) -> None:
        if seat is self._listed_for and not self._game.physical and isinstance(move, Move) and move in self._listed:
            self._advance(int(seat), move, None)
            return
        attempt = Attempt(self, seat, move)
        while not attempt.done:
            attempt.step()

    def concede(self, seat: int) -> None:
        self._check_seat(seat)
        if self.result:
            raise IllegalMove("The game is over.")
        self._advance(int(seat), None, None)

    def copy(self) -> "Match":
        twin = Match(self._game.__copy__(), self._seed)
        twin._drawn, twin._opened, twin._steps = self._drawn, self._opened, self._steps
        return twin

    __copy__ = copy

    def __getstate__(self) -> tuple[Any, ...]:
        return self._game, self._seed, self._drawn, self._opened, unroll(self._steps)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._game, self._seed, self._drawn, self._opened, steps = state
        self._steps, self._listed, self._listed_for = roll(steps), (), -1

    def save(self, path: str | os.PathLike[str]) -> None:
        recording_of(self).save(path)

    def __repr__(self) -> str:
        state = self.result.reason if self.result else f"to move: {self.to_move}"
        return f"<Match {self._game.id}, turn {self._game.begun}, {state}>"

    def _check_seat(self, seat: int) -> None:
        if whole_number("A seat", seat, IllegalMove) not in self._game.everyone:
            raise IllegalMove(f"There is no seat {seat!r}: they run from 0 to {self._game.everyone[-1]}.")

    def _check_turn(self, seat: int) -> None:
        self._check_seat(seat)
        if self.result:
            raise IllegalMove("The game is over.")
        if seat not in self.to_move:
            raise IllegalMove(f"Seat {seat!r} is not to move; seat {self.to_move[0]} is.")

    def _check_move(self, seat: int, move: Move) -> None:
        self._check_turn(seat)
        if not isinstance(move, Move):
            raise IllegalMove(f"{move!r:.60} is not a move. Take one from moves(), or read text with parse().")
        if refusal := self._game.refusal(seat, move):
            raise IllegalMove(refusal)

    def _advance(
        self, seat: int, move: Move | None, outcome: Outcome | None, recorded: Iterator[int] | None = None
    ) -> None:
        """Apply a legal move, or with none a concession, and then chance."""
        game, steps = self._game, self._steps
        self._listed = ()
        if move is None:
            game.concede(seat)
        elif outcome is not None:
            game.pile = game.pile.resting(outcome)
            game.judge(seat, move, outcome)
        elif game.sealed is None:
            game.apply(seat, move)
        else:
            game.seal(seat, move)
        draws = () if game.chance is None else self._resolve_chance(recorded)
        self._steps = (steps, steps[1] + 1, (seat, move, outcome, draws))

    def _open(self, recorded: Iterator[int] | None) -> None:
        game = self._game
        pile, first = game.pile, self._draw(Chance("first", len(game.everyone)), recorded)
        game.open(first)
        self._opened = pile, (first, *self._resolve_chance(recorded))

    def _resolve_chance(self, recorded: Iterator[int] | None) -> tuple[int, ...]:
        draws = []
        while chance := self._game.chance:
            draws.append(self._draw(chance, recorded))
            self._game.chance = None
            self._game.happen(draws[-1])
        return tuple(draws)

    def _draw(self, chance: Chance, recorded: Iterator[int] | None) -> int:
        count = self._drawn.get(chance.stream, 0)
        self._drawn = {**self._drawn, chance.stream: count + 1}
        if recorded is None:
            return stream(self._seed, chance.stream, count).randrange(chance.outcomes)
        drawn = next(recorded, -1)
        if not 0 <= drawn < chance.outcomes:
            raise BadInput("The recording is damaged (its chance results do not fit its game).")
        return drawn


class Attempt:
    """A move under way. It is applied to its match when it is done, and until then the match is unchanged.

    A guided move follows its own path first, and then the aims given to `step`, which become its path.
    """

    def __init__(self, match: Match, seat: int, move: Move) -> None:
        match._check_move(seat, move)
        game, seat = match._game, int(seat)
        self.match, self._seat, self._move, self._before = match, seat, move, match._steps
        self._planned = deque(move.path if isinstance(move, Guided) else ())
        self._followed: list[Aim] = []
        self.stepper: Stepper | None = None
        begun: Stepper | Outcome | None = None
        if task := game.task(seat, move):
            tremor = stream(match._seed, "tremor", game.draw_key(seat, match._steps[1]))
            scene, helped = game.setup.scene, game.setup.players[seat].helped
            scene = replace(scene, hand=HandSpec(0)) if helped else scene
            begun = game.setup.physics.begin(scene, game.pile, task, tremor, steadied=helped)
        if begun is None or isinstance(begun, Outcome):
            match._advance(seat, move, begun)
        else:
            self.stepper = begun

    @property
    def done(self) -> bool:
        return self.stepper is None or self.stepper.outcome is not None

    @property
    def steerable(self) -> bool:
        """Whether the next tick takes an aim."""
        steering = self.stepper is not None and self.stepper.phase not in (Phase.PLACING, Phase.RELEASED)
        return steering and isinstance(self._move, Guided)

    @property
    def planned(self) -> bool:
        """Whether the next tick follows the move's own path."""
        return bool(self._planned) and self.steerable

    @property
    def so_far(self) -> Move:
        return self._move.along(tuple(self._followed)) if isinstance(self._move, Guided) else self._move

    def step(self, aim: Aim | None = None) -> None:
        """Advance by one tick."""
        if self.stepper is None or self.done or self.match._steps is not self._before:
            raise IllegalMove("This attempt is over.")
        aim = (self._planned.popleft() if self._planned else aim) if self.steerable else None
        if aim:
            self._followed.append(aim)
        self.stepper.step(aim)
        if outcome := self.stepper.outcome:
            self.match._advance(self._seat, self.so_far, outcome)


def as_step(seat: int, move: Move | None, outcome: Outcome | None, draws: tuple[int, ...], note: str = "") -> Step:
    return Step(seat, CONCEDE if move is None else str(move), outcome, draws, note)


def recording_of(match: Match) -> Recording:
    if match._opened is None:
        raise BadInput("An imagined match has no past, so it cannot be saved.")
    setup, (pile, draws) = match._game.setup, match._opened
    opening = Opening(
        game=setup.game.id,
        rules_version=setup.game.rules_version,
        players=setup.players,
        options=dict(setup.options),
        physics=setup.physics.name,
        seed=match._seed,
        scene=setup.scene,
        pile=pile,
        draws=draws,
    )
    return Recording(opening, tuple(as_step(*step) for step in unroll(match._steps)))
