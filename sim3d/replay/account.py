"""A recording's fall in plain words: the cause, the move that used up the margin, or where a chain stopped."""

import functools
import math
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sim3d.engine.film import as_frame
from sim3d.engine.geometry import MM, Pose
from sim3d.engine.pile import Pile
from sim3d.replay.reel import RaceReel, Reel, Shot
from sim3d.replay.story import Story

if TYPE_CHECKING:
    from sim3d.replay.cause import Cause

NOTABLE_MM = 1.5  # an earlier move that took less of the margin is not worth naming
_ON_END, _DOWN = math.radians(25), math.radians(30)


@dataclass(frozen=True)
class Account:
    text: str
    fell: bool = False
    cause: "Cause | None" = None
    spent_on_turn: int | None = None  # the earlier move that cost the failed joint most
    chain: bool = False  # it is about dominoes


@functools.lru_cache(maxsize=2)
def account_of(reel: Reel | Story) -> Account:
    if isinstance(reel, Story):
        result = reel.moments[-1].game.result
        return Account(f"Nothing can fall in this game. {result.reason if result else 'It is not over'}.")
    if isinstance(reel, RaceReel):
        return _of_race(reel)
    if not (fall := reel.fall):
        return Account("Nothing fell.")
    from sim3d.replay.cause import find_cause  # SciPy is slow to import

    before = reel.pile_before(fall)
    cause = find_cause(reel.opening.scene, before, fall.outcome, fall.move.startswith("tap"))
    if chain := _chain(reel, before.poses, fall.outcome.poses):
        return Account(chain, True, cause, chain=True)
    text, spender = f"{f'On turn {fall.turn} it' if fall.turn else 'It'} fell because {cause.how}.", None
    if cause.kind == "tipped" and (spent := _spender(reel, fall, cause.layer)):
        spender, was_mm, left_mm = spent
        move = f"turn {spender.turn}, when {re.sub('^You ', 'you ', spender.caption)}"
        if left_mm < 0:
            text += f" That piece had been safe to take until {move}."
        else:
            text += f" The margin there fell from {was_mm:.0f} to {left_mm:.0f} mm on {move}."
    if fall.film.frames < 2:
        text += " The level statics records no motion."
    return Account(text, True, cause, spender.turn if spender else None)


def _spender(reel: Reel, fall: Shot, layer: int) -> tuple[Shot, float, float] | None:
    """If the fatal piece was part of the support, it is the margin without that piece that counts."""
    from sim3d.replay.joints import weakest

    def margin_mm(pile: Pile, without: int | None) -> float | None:
        joint = weakest(reel.opening.scene, pile, as_frame(pile.poses), without, layer)
        return joint.margin_mm if joint else None

    taken = (
        reel.pile_before(fall).poses[fall.piece].at[2] < layer * reel.opening.scene.size[2]
        if fall.piece is not None
        else False
    )
    losses = []
    for shot in (shot for shot in reel.shots[: reel.shots.index(fall)] if not shot.move.startswith("tap")):
        before = reel.pile_before(shot)
        was, left = (margin_mm(pile, fall.piece if taken else None) for pile in (before, before.resting(shot.outcome)))
        if was is not None and left is not None and NOTABLE_MM < was - left < math.inf:
            losses.append((shot, was, left))
    return max(losses, key=lambda loss: loss[1] - loss[2], default=None)


def _chain(reel: Reel, before: tuple[Pose, ...], after: tuple[Pose, ...], among: range | None = None) -> str | None:
    """None unless most of the pieces stood on end."""
    pieces = among or range(len(before))
    line = [piece for piece in pieces if before[piece].lean < _ON_END]
    if len(line) < max(2, len(pieces) / 2):
        return None
    down, up = ([piece for piece in line if (after[piece].lean > _DOWN) is fallen] for fallen in (True, False))
    if not down or not up:
        return f"All {len(line)} dominoes fell." if down else "No domino fell."
    last, stayed = min(((a, b) for a in down for b in up), key=lambda pair: math.dist(*(before[p].at for p in pair)))
    gap_mm = (math.dist(before[last].at[:2], before[stayed].at[:2]) - reel.opening.scene.size[2]) / MM
    x_mm, y_mm, _ = (metres / MM for metres in before[stayed].at)
    where = f"the next one, {gap_mm:.0f} mm further on at {x_mm:.0f},{y_mm:.0f}, stayed up"
    return f"The chain stopped after {len(down)} of {len(line)} dominoes: {where}."


def _of_race(reel: RaceReel) -> Account:
    told = []
    for shot in (shot for shot in reel.shots if shot.move.startswith("push") and shot.seat is not None):
        seat, before = shot.seat or 0, reel.pile_before(shot).poses
        chain = _chain(reel, before, shot.outcome.poses, reel.lanes[seat])
        told.append(f"{reel.opening.players[seat].name}, at {shot.start_s:.1f} s: {chain}")
    return Account(" ".join(told) or "Nobody pushed a line over.", bool(told), chain=True)
