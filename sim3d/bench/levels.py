"""The three levels against each other: speed, agreement and length, on real games of expert against expert."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from statistics import median

import sim3d
from sim3d.bench.figures import Bench, Figure, Stopwatch
from sim3d.bench.trials import CAUSES, NUDGED, Trial, at_level, run_trials
from sim3d.core.match import recording_of
from sim3d.core.owner import last_step, pile_of
from sim3d.core.recording import Recording
from sim3d.families.stacking.events import Felt
from sim3d.host.strategies import play_out
from sim3d.physics.levels import find_level
from sim3d.physics.solver import BASELINE
from sim3d.physics.world import World
from sim3d.piles.pile import lay_out

EXPERTS = ("expert", "expert")


@dataclass(frozen=True)
class Study:
    turns: int
    trials: list[Trial]
    cpu_s: dict[str, float]  # by level; empty for a game that was not timed
    same_feel: list[bool]  # for each tap, whether `fast` felt what `full` did


def _game(seed: int, level: str) -> sim3d.Match:
    match = sim3d.start("sushi-tower", 2, seed, options={"die": False}, physics=level)
    play_out(match, EXPERTS)
    return match


def _turns(level: str, seed: int) -> int:
    return _game(seed, level).view(0).turns.begun


def _replayed(recording: Recording, level: str, every: int = 1) -> tuple[float, list[sim3d.Match]]:
    """The CPU time to settle the tower and play a game's moves from where each was made; and what came of each.

    If only every so many are played, their time is multiplied up.
    """
    opening, settling, playing = recording.opening, Stopwatch(), Stopwatch()
    games, steps = at_level(recording, level)[:-1:every], recording.steps[::every]
    moves = [game.parse(game.to_move[0], step.move) for game, step in zip(games, steps, strict=True)]
    find_level(level).settle(opening.scene, lay_out(opening.scene, opening.seed))  # imports are not the level's cost
    with settling.running():
        find_level(level).settle(opening.scene, lay_out(opening.scene, opening.seed))
    with playing.running():
        for game, move in zip(games, moves, strict=True):
            game.play(game.to_move[0], move)
    return settling.seconds + playing.seconds * len(recording.steps) / len(steps), games


def _baseline_s(recording: Recording, at_full: list[sim3d.Match], every: int) -> float:
    """Bare steps, with no hand and no settling, for as long as each move took. A tower that the baseline would
    wrongly drop adds nothing."""
    watch = Stopwatch()
    for before, after in zip(at_level(recording, "full")[:-1:every], at_full, strict=True):
        outcome = last_step(after).outcome
        assert outcome
        world = World(recording.opening.scene, pile_of(before), BASELINE)
        with watch.running():
            world.step(round(outcome.film.seconds * BASELINE.steps_per_s))
        world.close()
    return watch.seconds * len(recording.steps) / len(at_full)


def _study(careless: int, experts: int, timed: int, every: int, seed: int) -> Study:
    """A whole game at `full` takes minutes. So a quick study plays at `fast`, and samples its moves at `full`."""
    with (watch := Stopwatch()).running():
        match = _game(seed, "full" if every == 1 else "fast")
    recording, cpu_s = recording_of(match), {}
    full_s, after_full = (
        _replayed(recording, "full", every) if every > 1 else (watch.seconds, at_level(recording, "full")[1:])
    )
    fast_s, after_fast = _replayed(recording, "fast")
    if seed < timed:
        cpu_s = {"full": full_s, "fast": fast_s, "statics": _replayed(recording, "statics")[0]}
        cpu_s["baseline"] = _baseline_s(recording, after_full, every)
    last = [[game.view(0).events[-1] for game in games] for games in (after_full, after_fast[::every])]
    feel = [a.loose == b.loose for a, b in zip(*last, strict=True) if isinstance(a, Felt) and isinstance(b, Felt)]
    return Study(match.view(0).turns.begun, run_trials(recording, careless, experts), cpu_s, feel)


def _enough(trials: list[Trial]) -> bool:
    falls = sum(trial.fell["full"] for trial in trials)
    return falls >= 100 and len(trials) - falls >= 400


def _agreement(trials: list[Trial], level: str) -> Iterator[Figure]:
    tried = [trial for trial in trials if level in trial.fell]
    for fell, target in ((False, 95), (True, 90)):
        group = [trial for trial in tried if trial.fell["full"] == fell]
        agreed = [trial for trial in group if trial.fell[level] == fell]
        note = f"{len(agreed)} of {len(group)}"
        for cause in CAUSES if fell else ():
            note += f"; {cause} {sum(t.cause == cause for t in agreed)} of {sum(t.cause == cause for t in group)}"
        share = 100 * len(agreed) / len(group) if group else None
        name = f"{level} agrees on moves that {'fall' if fell else 'stand'}"
        yield Figure(name, share, "%", at_least=target if level == "fast" else None, note=note)


def measure(bench: Bench) -> Iterator[Figure]:
    timed = bench.size(2, 3)
    study = partial(_study, bench.size(6, 22), bench.size(3, 18), timed, bench.size(7, 1))
    studies = bench.map(study, range(bench.size(2, 14)))
    trials, seeds = [trial for done in studies for trial in done.trials], itertools.count(len(studies))
    while bench.long and not _enough(trials):
        trials += study(next(seeds)).trials
    cpu_s = {level: sum(done.cpu_s[level] for done in studies[:timed]) for level in studies[0].cpu_s}
    for level, target in (("fast", 10), ("statics", 300), ("full", None)):
        speed = cpu_s["baseline"] / cpu_s[level]
        yield Figure(f"Speed of {level}, against the baseline", speed, "x", at_least=target, note=f"{timed} games")
    for level in ("fast", "statics", NUDGED):
        yield from _agreement(trials, level)
    feel = [same for done in studies for same in done.same_feel]
    yield Figure("A tap feels the same at fast as at full", 100 * sum(feel) / len(feel), "%", note=f"{len(feel)} taps")
    if not bench.long:
        return
    turns = sorted(done.turns for done in studies)
    yield Figure("Median game at full", median(turns), "turns", note=f"{len(turns)} games, {turns[0]} to {turns[-1]}")
    for level in ("fast", "statics"):
        theirs = sorted(bench.map(partial(_turns, level), range(40)))
        note = f"{median(theirs):g} turns over {len(theirs)} games, {theirs[0]} to {theirs[-1]}"
        most, least = (1.1, 0.9) if level == "fast" else (None, None)
        yield Figure(f"Median game at {level}, against that", median(theirs) / median(turns), "x", most, least, note)
