"""The games of the boxed set: how fast and how large the physical ones run, and how their experts do."""

from collections.abc import Iterator
from functools import partial
from statistics import median

import numpy as np
import psutil
from scipy import stats

import sim3d
from sim3d.engine.match import Match, pile_of, recording_of
from sim3d.engine.registry import find_game
from sim3d.lab.bench.figures import Bench, Figure, Stopwatch
from sim3d.lab.series import play_out
from sim3d.lab.workers import in_parallel
from sim3d.physics.statics.faces import faces_of
from sim3d.physics.statics.flat import flat_pile

PHYSICAL = (
    "sushi-tower",
    "wasabi-tower",
    "menu-tower",
    "chopstick-tower",
    "packing-puzzle",
    "sushi-dominoes",
    "no-touching",
)
# The least share of games that the expert should win against random players; None where luck decides much.
TARGETS = {
    "wasabi-tower": 80,
    "menu-tower": 80,
    "chopstick-tower": 80,
    "packing-puzzle": 80,
    "sushi-dominoes": 80,
    "sushi-shogi": 95,
    "ordering-game": 80,
    "sushi-mahjong": None,
    "wasabi-roulette": None,
}
OPTIONS = {"menu-tower": {"toppler_zero": True}}
KNOCKABLE = 0.001  # metres: a column with less margin than this may be tipped by the landing itself


def _played(game: str, bots: list[str], seed: int) -> Match:
    match = sim3d.start(game, len(bots), seed, options=OPTIONS.get(game))
    play_out(match, bots)
    return match


def _cost(game: str) -> tuple[float, float]:
    """Simulated seconds for each of the processor's, with the bots' thinking; and megabytes at the end."""
    sim3d.start(game).moves(0)  # loads what it needs
    with (watch := Stopwatch()).running():
        match = _played(game, ["expert", "novice"], 0)
    seconds = sum(step.outcome.film.seconds for step in recording_of(match).steps if step.outcome)
    return seconds / watch.seconds, psutil.Process().memory_info().rss / 1e6


def _wins(game: str, seed: int) -> bool:
    seats = find_game(game).usual_seats()
    result = _played(game, ["expert" if seat == seed % seats else "random" for seat in range(seats)], seed).result
    assert result
    return result.winners == (seed % seats,)


def _column(bot: str, seed: int) -> tuple[int, float | None]:
    """The score; and if it fell, the margin by statics with the last piece where it landed, in metres."""
    match = _played("chopstick-tower", [bot], seed)
    recording, pile = recording_of(match), pile_of(match)
    outcome = recording.steps[-1].outcome
    assert match.result and outcome and outcome.piece is not None
    if outcome.fell_s is None:
        return match.result.scores[0], None
    scene, frames, piece = recording.opening.scene, outcome.film.unpack(), outcome.piece
    top = int(frames[0, :, 2].argmax())
    rests_at = frames[0, top, 2] + scene.size[2]
    over = np.linalg.norm(frames[:, piece, :2] - frames[0, top, :2], axis=1) < scene.size[0]
    landed = frames[np.argmax(over & (frames[:, piece, 2] < rests_at + 0.001)), piece]
    yaw = 2 * np.arctan2(landed[5], landed[6])
    frame = frames[0].copy()
    frame[piece] = (*landed[:2], rests_at, 0, 0, np.sin(yaw / 2), np.cos(yaw / 2))
    flat = flat_pile(scene, pile, frame)
    faces = faces_of(flat, top) if flat else None
    return match.result.scores[0], faces.margin if faces else 0.0


def measure(bench: Bench) -> Iterator[Figure]:
    for game in PHYSICAL:
        ((_, (speed, size)),) = in_parallel(_cost, [game], 1, apart=True)
        title = find_game(game).title
        yield Figure(f"{title}: speed on one core", speed, "x real time", at_least=1.5)
        yield Figure(f"{title}: the process", size, "MB", at_most=250)
    for game, target in TARGETS.items():
        count = bench.size(2, 20) * (1 if target else 6)
        wins = sum(bench.map(partial(_wins, game), range(count)))
        low, high = stats.binomtest(wins, count).proportion_ci(method="wilson")
        name, note = f"{find_game(game).title}: the expert wins outright", f"{wins} of {count}, {low:.0%} to {high:.0%}"
        yield Figure(name, 100 * wins / count, "%", at_least=target if bench.long else None, note=note)
    experts, novices = (bench.map(partial(_column, bot), range(bench.size(1, 5))) for bot in ("expert", "novice"))
    scores = [score for score, _ in experts]
    note = f"the median of {len(scores)}, from {min(scores)} to {max(scores)}"
    yield Figure("An expert alone stacks with chopsticks", median(scores), "pieces", at_least=20, note=note)
    margins = [margin for _, margin in (*experts, *novices) if margin is not None]
    unexplained, note = sum(margin > KNOCKABLE for margin in margins), f"of {len(margins)} falls"
    yield Figure("Columns that fell with over 1 mm to spare", unexplained, at_most=0, note=note)
