"""What the physics has been checked on. Beyond it there is still an answer, with a warning."""

import numpy as np

from sim3d.physics.solver import MOST_RATIO, path_of, solver_for
from sim3d.piles.geometry import MM
from sim3d.piles.pile import Pile, sizes_of
from sim3d.piles.scene import Scene

THINNEST_MM = 1.5
MOST_SLENDER = 50  # a block's longest side over its shortest


def doubts(scene: Scene, pile: Pile, stepped: bool) -> tuple[str, ...]:
    """Each way in which the pile lies outside what was checked, as a sentence."""
    sides, found = sizes_of(scene, pile) / MM, []
    if len(thin := np.flatnonzero(sides.min(axis=1) < THINNEST_MM)):
        found.append(f"Piece {thin[0] + 1} is under {THINNEST_MM} mm thick")
    if len(slender := np.flatnonzero(sides.max(axis=1) > MOST_SLENDER * sides.min(axis=1))):
        found.append(f"Piece {slender[0] + 1} is over {MOST_SLENDER} times as long as it is thick")
    if stepped and not solver_for(path := path_of(scene, pile)).enough:
        piece = int(path.ratios.argmax())
        found.append(
            f"Piece {piece + 1} has {path.ratios[piece]:.0f} times the mass of one beneath it, not {MOST_RATIO} or less"
            if path.ratios[piece] > MOST_RATIO * 1.001
            else "This pile is too tall, heavy or near its brink for the finest steps"
        )
    return tuple(f"{cause}. That is beyond what was checked, so the answer may be wrong." for cause in found)
