"""Moves tried from the positions of a real game, at each level of physics."""

import math
import random
from dataclasses import dataclass, replace

import sim3d
from sim3d.bots.roster import ask, make_bot
from sim3d.core.match import Match, recording_of
from sim3d.core.moves import Move
from sim3d.core.owner import game_of, pile_of, with_physics
from sim3d.core.recording import Recording
from sim3d.families.tower.moves import Drag, Pull, Tap
from sim3d.families.tower.view import TowerView
from sim3d.physics.levels import Level
from sim3d.physics.statics.faces import faces_of
from sim3d.physics.statics.flat import flat_pile
from sim3d.physics.steering import Aim
from sim3d.piles.geometry import MM, Pose, add, towards
from sim3d.piles.pile import Outcome
from sim3d.piles.scene_file import SceneSource
from sim3d.replay.resume import positions

NUDGED = "full, nudged by a micron"
CAUSES = ("lost support", "dragging", "knocking")


@dataclass(frozen=True)
class Trial:
    cause: str  # of a fall, if there is one
    fell: dict[str, bool]  # by level


@dataclass(frozen=True)
class Position:
    match: Match
    move: Move


def expert_positions(seed: int, scene: SceneSource | None = None) -> list[Position]:
    """Every move of an expert's game alone, at `fast`, with what it was made from. They are shuffled."""
    match, found = sim3d.start("sushi-tower", 1, seed, options={"die": False}, scene=scene), []
    expert = make_bot(game_of(match).setup.game, "expert")
    while match.to_move:
        found.append(Position(match.copy(), ask(match, 0, expert)))
        match.play(0, found[-1].move)
    random.Random(seed).shuffle(found)
    return found


def with_level(position: Position, level: Level) -> Outcome:
    return try_move(with_physics(position.match, level), position.move)[1]


def at_level(recording: Recording, level: str) -> list[Match]:
    """A game's positions, to be played on from at another level."""
    return list(positions(Recording(replace(recording.opening, physics=level), recording.steps)))


def nudged(recording: Recording, step: int, rng: random.Random) -> Match:
    """The position before a step, with every piece a micron from where it was."""
    steps = list(recording.steps[:step])
    outcome = steps[-1].outcome
    assert outcome
    poses = tuple(Pose(add(at, towards(rng.uniform(0, math.tau)), 1e-6), turn) for at, turn in outcome.poses)
    steps[-1] = replace(steps[-1], outcome=replace(outcome, poses=poses))
    *_, match = positions(Recording(recording.opening, tuple(steps)))
    return match


def try_move(match: Match, move: Move) -> tuple[Match, Outcome]:
    """Play a move on a copy."""
    after = match.copy()
    after.play(after.to_move[0], move)
    outcome = recording_of(after).steps[-1].outcome
    assert outcome
    return after, outcome


def cause_if_it_falls(match: Match, move: Move) -> str:
    view = match.view(0)
    assert isinstance(view, TowerView) and isinstance(move, Tap | Pull | Drag)
    if not isinstance(move, Pull):
        return "knocking"
    flat = flat_pile(view.setup.scene, pile_of(match))
    faces = faces_of(flat, view.stack[move.slot], without=True) if flat else None
    return "lost support" if faces and faces.margin < 0 else "dragging"


def careless_move(match: Match, rng: random.Random) -> Move:
    """Any pull, at any speed, though mostly of a piece that the tower can spare; or a side piece shoved inwards."""
    view, kind = match.view(0), rng.random()
    assert isinstance(view, TowerView)
    pulls = [move for move in match.moves(match.to_move[0]) if isinstance(move, Pull)]
    sides = [piece for piece in view.pieces if Pull(piece.slot, "sideways", pulls[0].to) in pulls]
    if kind < 0.12 and sides:
        piece = rng.choice(sides)
        x, y, _ = pile_of(match).poses[piece.number].at
        inwards = rng.uniform(2, 14) * (1 if piece.slot.place == "a" else -1)
        dx, dy = (0, inwards) if piece.slot.layer % 2 else (inwards, 0)
        return Drag(piece.slot, path=(Aim(round(x / MM + dx, 1), round(y / MM + dy, 1), release=True),) * 60)
    rng.shuffle(pulls)
    spared = (pull for pull in pulls if cause_if_it_falls(match, pull) == "dragging")
    return replace(next(spared, pulls[0]) if kind > 0.4 else pulls[0], speed_mm_s=rng.choice((80, 80, 300)))


def run_trials(recording: Recording, careless: int, experts: int) -> list[Trial]:
    """So many careless moves, and so many of the game's own, each from a position picked at random."""
    rng = random.Random(recording.opening.seed)
    games = {level: at_level(recording, level) for level in ("full", "fast", "statics")}
    later = range(1, len(recording.steps))
    pulls = [step for step in later if recording.steps[step].move.startswith("pull")]
    chosen = [(rng.choice(later), True) for _ in range(careless)]
    chosen += [(step, False) for step in rng.sample(pulls, min(experts, len(pulls)))]
    trials = []
    for step, is_careless in chosen:
        match, played = games["full"][step], recording.steps[step]
        move = careless_move(match, rng) if is_careless else match.parse(match.to_move[0], played.move)
        starts = {"fast": games["fast"][step], NUDGED: nudged(recording, step, rng)}
        if not isinstance(move, Drag):  # statics hands a hand's path to `full`, and must not get the credit
            starts["statics"] = games["statics"][step]
        outcomes = {level: try_move(start, move)[1] for level, start in starts.items()}
        truth = try_move(match, move)[1] if is_careless or recording.opening.physics != "full" else played.outcome
        assert truth
        fell = {level: outcome.fell_s is not None for level, outcome in {**outcomes, "full": truth}.items()}
        trials.append(Trial(cause_if_it_falls(match, move), fell))
    return trials
