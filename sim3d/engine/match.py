"""One game being played: the loop that people and bots, the window and the command line all go through."""

import copy
import os
from collections.abc import Iterator, Sequence

from sim3d.engine.chance import Chance, stream
from sim3d.engine.errors import BadInput, IllegalMove, whole_number
from sim3d.engine.game import Game
from sim3d.engine.layout import Layout
from sim3d.engine.moves import Guided, Move
from sim3d.engine.physical import Aim, Outcome, Phase, Stepper
from sim3d.engine.pile import Pile, lay_out
from sim3d.engine.recording import CONCEDE, Opening, Recording, Step
from sim3d.engine.setup import Setup
from sim3d.engine.turns import Result
from sim3d.engine.view import View


class Match:
    """Made by `sim3d.start`, `sim3d.load` or `view.imagine`."""

    def __init__(self, game: Game, seed: int) -> None:
        self._game = game
        self._seed = seed
        self._drawn: dict[str, int] = {}  # by stream; replaced, never changed, since copies share it
        self._opening: Opening | None = None
        self._steps: tuple[Step, ...] = ()

    @property
    def to_move(self) -> tuple[int, ...]:
        return self._game.turns.waiting

    @property
    def result(self) -> Result | None:
        return self._game.result

    def moves(self, seat: int) -> Sequence[Move]:
        return self._game.moves(seat) if seat in self.to_move else ()

    def parse(self, seat: int, text: str) -> Move:
        self._check_turn(seat)
        return self._game.parse(seat, " ".join(text.split()))

    def view(self, seat: int) -> View:
        self._check_seat(seat)
        game = self._game
        events = tuple(event for event, audience in game.told if seat in audience)
        return game.view(View(seat, game.turns, game.result, events, game.setup))

    def play(self, seat: int, move: Move) -> None:
        attempt = Attempt(self, seat, move)
        while not attempt.done:
            attempt.step()

    def concede(self, seat: int) -> None:
        self._check_seat(seat)
        if self.result:
            raise IllegalMove("The game is over.")
        self._advance(seat, None, None)

    def copy(self) -> "Match":
        twin = Match(copy.copy(self._game), self._seed)
        twin._drawn, twin._opening, twin._steps = self._drawn, self._opening, self._steps
        return twin

    __copy__ = copy

    def save(self, path: str | os.PathLike[str]) -> None:
        recording_of(self).save(path)

    def __repr__(self) -> str:
        state = self.result.reason if self.result else f"to move: {self.to_move}"
        return f"<Match {self._game.id}, turn {self._game.turns.begun}, {state}>"

    def _check_seat(self, seat: int) -> None:
        if whole_number("A seat", seat, IllegalMove) not in self._game.everyone:
            raise IllegalMove(f"There is no seat {seat!r}: they run from 0 to {self._game.turns.seats - 1}.")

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
        game, seat = self._game, int(seat)
        if outcome:
            game.pile = game.pile.resting(outcome)
        if move is None:
            game.concede(seat)
        else:
            game.apply(seat, move, outcome)
        text = CONCEDE if move is None else str(move)
        self._steps += (Step(seat, text, outcome, self._resolve_chance(recorded)),)

    def _open(self, recorded: Iterator[int] | None) -> tuple[int, ...]:
        game = self._game
        first = self._draw(Chance("first", game.turns.seats), recorded)
        game.turns = game.turns.to(first)
        game.begin_turn()
        return (first, *self._resolve_chance(recorded))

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
        game = match._game
        self._match, self._seat, self._move, self._before = match, seat, move, match._steps
        self._planned = iter(move.path if isinstance(move, Guided) else ())
        self._followed: list[Aim] = []
        self.stepper: Stepper | None = None
        begun = None
        if task := game.task(seat, move):
            tremor = stream(match._seed, "tremor", len(match._steps))
            begun = game.setup.physics.begin(game.setup.scene, game.pile, task, tremor)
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

    def step(self, aim: Aim | None = None) -> None:
        """Advance by one tick."""
        if self.stepper is None or self.done or self._match._steps is not self._before:
            raise IllegalMove("This attempt is over.")
        aim = next(self._planned, aim) if self.steerable else None
        if aim:
            self._followed.append(aim)
        self.stepper.step(aim)
        if outcome := self.stepper.outcome:
            move = self._move.along(tuple(self._followed)) if isinstance(self._move, Guided) else self._move
            self._match._advance(self._seat, move, outcome)


# What follows is for the rest of this package. It reaches secrets, so it is kept off the class that users hold.


def open_match(setup: Setup, seed: int) -> Match:
    """Set the table, let it settle, and draw who starts."""
    pile = lay_out(setup.scene, seed)
    game = setup.game(setup, pile)
    settled = setup.physics.settle(setup.scene, pile)
    if settled.fell_s is not None:
        raise BadInput("The scene falls before anybody has touched it. `sushi simulate` shows how.")
    game.pile = pile = pile.resting(settled)
    match = Match(game, seed)
    match._opening = Opening(
        game=game.id,
        rules_version=game.rules_version,
        players=setup.players,
        options=dict(setup.options),
        physics=setup.physics.name,
        seed=seed,
        scene=setup.scene,
        pile=pile,
        draws=match._open(None),
    )
    return match


def reopen_match(setup: Setup, opening: Opening) -> Match:
    """A recorded match as it stood before its first move."""
    match = Match(setup.game(setup, opening.pile), opening.seed)
    match._open(iter(opening.draws))
    match._opening = opening
    return match


def apply_step(match: Match, step: Step) -> None:
    """Apply a step that was simulated elsewhere: in a recording, or in another process."""
    seat = -1 if step.seat is None else step.seat
    if step.move == CONCEDE:
        match.concede(seat)
        return
    move = match.parse(seat, step.move)
    match._check_move(seat, move)
    if (match._game.task(seat, move) is None) != (step.outcome is None):
        raise IllegalMove(f"The outcome of {step.move!r:.60} does not fit it.")
    match._advance(seat, move, step.outcome, iter(step.draws))


def recording_of(match: Match) -> Recording:
    if match._opening is None:
        raise BadInput("An imagined match has no past, so it cannot be saved.")
    return Recording(match._opening, match._steps)


def pile_of(match: Match) -> Pile:
    return match._game.pile


def layout_of(match: Match, seat: int) -> Layout:
    return match._game.layout(match.view(seat))
