"""Bots playing a series of games with no window."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from sim3d.bots.roster import ask, make_bot
from sim3d.engine.match import Match, open_match
from sim3d.engine.setup import Player, Setup
from sim3d.lab.workers import in_parallel


@dataclass(frozen=True)
class GameRow:
    """One game. `scores` and `winners` follow the order in which the bots were named, wherever they sat."""

    seed: int
    turns: int
    scores: tuple[int, ...]
    winners: tuple[int, ...]
    reason: str
    recording: str | None


@dataclass(frozen=True)
class Standing:
    name: str
    wins: int
    win_rate: float
    mean_score: float


@dataclass(frozen=True)
class Series:
    """Game n has the seed `first_seed + n`. Seats turn with the seed, so any one game can be run again alone."""

    setup: Setup  # its players are in the order of `bots`
    bots: tuple[str, ...]
    first_seed: int
    games: int
    record: Path | None = None

    @property
    def seeds(self) -> range:
        return range(self.first_seed, self.first_seed + self.games)


def name_players(bots: Sequence[str]) -> list[Player]:
    """Twins are numbered, so that a result can say which of them lost."""
    names = [f"{bot} {bots[: i + 1].count(bot)}" if bots.count(bot) > 1 else bot for i, bot in enumerate(bots)]
    return [Player(name, colour=index, bot=bots[index]) for index, name in enumerate(names)]


def play_out(match: Match, bots: Sequence[str], on_turn: Callable[[int], None] | None = None) -> None:
    """Finish a match with the named bot at each seat."""
    game = match.view(0).setup.game
    strategies = [make_bot(game, bot) for bot in bots]
    while match.to_move:
        seat = match.to_move[0]
        if on_turn:
            on_turn(match.view(seat).turns.begun)
        match.play(seat, ask(match, seat, strategies[seat]))


def play_game(series: Series, seed: int, on_turn: Callable[[int], None] | None = None) -> GameRow:
    count = len(series.bots)
    sitting = [(seat + seed) % count for seat in range(count)]
    match = open_match(replace(series.setup, players=tuple(series.setup.players[index] for index in sitting)), seed)
    play_out(match, [series.bots[index] for index in sitting], on_turn)
    result = match.result
    assert result
    path = series.record / f"{series.setup.game.id}-{seed}.sushi" if series.record else None
    if path:
        match.save(path)
    scores = tuple(result.scores[sitting.index(index)] for index in range(count))
    winners = tuple(sorted(sitting[seat] for seat in result.winners))
    return GameRow(seed, result.turns, scores, winners, result.reason, str(path) if path else None)


def play_series(series: Series, jobs: int = 1, on_turn: Callable[[int], None] | None = None) -> Iterator[GameRow]:
    """Games as they finish. The rows are the same for any number of jobs."""
    alone = min(jobs, series.games) == 1  # another process could not report its turns
    for _, row in in_parallel(partial(play_game, series, on_turn=on_turn if alone else None), series.seeds, jobs):
        yield row


def standings(bots: Sequence[str], rows: Sequence[GameRow]) -> list[Standing]:
    table = []
    for index, bot in enumerate(bots):
        wins = sum(index in row.winners for row in rows)
        table.append(Standing(bot, wins, wins / len(rows), sum(row.scores[index] for row in rows) / len(rows)))
    return table
