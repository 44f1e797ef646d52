"""A tossed card: it glides on the air, lands, and slides to rest."""

import math
import random
from dataclasses import dataclass, replace

from sim3d.families.table.card import LENGTH_MM, WIDTH_MM
from sim3d.physics.solver import Solver
from sim3d.physics.task import Conditions, Task
from sim3d.physics.world import World
from sim3d.piles.block import Block
from sim3d.piles.film import FRAMES_PER_S, Film
from sim3d.piles.geometry import MM, Pose, Vector, add, dot, rotate, towards, turned
from sim3d.piles.pile import Outcome, Pile
from sim3d.piles.scene import Scene

THICKNESS_MM = 0.3
RELEASE_HEIGHT = 100 * MM
RELEASE_PITCH = math.radians(10)
RELEASE_BANK = math.radians(-9)  # spin rolls a card to the right as it flies; released level, a long toss lands wide
SPIN = 40.0  # radians a second; without it the air flips the card over
LONGEST_S = 6

_SOLVER = Solver(1920, 10, plain=True)  # with fewer steps, a straight slide turns by itself
_HALF_RHO_AREA = 0.5 * 1.2 * WIDTH_MM * LENGTH_MM * MM * MM  # air weighs 1.2 kg a cubic metre
_NORMAL_DRAG = 1.2  # of a flat plate
_SKIN_DRAG = 0.02
_LEAD = 15 * MM  # of the centre of pressure, ahead of the card's centre
_PITCH_DAMPING = 2e-6  # newton metres for each radian a second
_HEADING_TREMOR = 0.4  # radians, for each whole share of the speed's tremor
_AT_REST = (1 * MM, 0.05)  # metres and radians a second


def air_on(pose: Pose, velocity: Vector, spin: Vector) -> tuple[Vector, Vector, Vector]:
    """Where the air pushes, its force, and its torque."""
    normal, still = rotate(pose.turn, (0.0, 0.0, 1.0)), (0.0, 0.0, 0.0)
    through = dot(velocity, normal)
    along = add(velocity, normal, -through)
    pressure = _HALF_RHO_AREA * math.hypot(*velocity)
    force = add(add(still, normal, -_NORMAL_DRAG * pressure * through), along, -_SKIN_DRAG * pressure)
    tumble = add(spin, normal, -dot(spin, normal))
    return add(pose.at, along, _LEAD / max(math.hypot(*along), 1e-6)), force, add(still, tumble, -_PITCH_DAMPING)


@dataclass(frozen=True)
class Toss(Task):
    """Throw a card from the origin at `speed` (m/s). Its outcome has the card as its one piece."""

    speed: float
    heading: float
    trembles: bool

    def simulate(self, given: Conditions) -> Outcome:
        """A card's flight has no short cut, so it is the same at every level."""
        return fly(given.scene, replace(self, trembles=self.trembles and not given.steadied), given.rng)


def fly(scene: Scene, toss: Toss, tremor: random.Random) -> Outcome:
    lane, speed, heading = scene.lane, toss.speed, toss.heading
    if toss.trembles:
        speed *= 1 + tremor.gauss(0, lane.tremor)
        heading += tremor.gauss(0, lane.tremor * _HEADING_TREMOR)
    card = Block((LENGTH_MM * MM, WIDTH_MM * MM, THICKNESS_MM * MM), lane.card_g / 1000, lane.friction, lane.friction)
    release = Pose((0.0, 0.0, RELEASE_HEIGHT), turned(RELEASE_BANK, -RELEASE_PITCH, heading))
    endless = replace(scene, table=replace(scene.table, size_mm=None))
    world = World(endless, Pile("#", card.size[2:], (release,), blocks=(card,)), _SOLVER)
    ahead = add((0.0, 0.0, math.sin(RELEASE_PITCH)), towards(heading), math.cos(RELEASE_PITCH))
    world.launch(0, add((0.0, 0.0, 0.0), ahead, speed), rotate(release.turn, (0.0, 0.0, SPIN)))
    frames = [world.frame()]
    for _ in range(LONGEST_S * FRAMES_PER_S):
        for _ in range(_SOLVER.steps_per_s // FRAMES_PER_S):
            velocity, spin = world.velocity(0)
            world.push(0, *air_on(world.pose(0), velocity, spin))
            world.step()
        frames.append(world.frame())
        if math.hypot(*velocity) < _AT_REST[0] and math.hypot(*spin) < _AT_REST[1]:
            break
    outcome = Outcome((world.pose(0),), Film.of(frames), (0.0,), piece=0)
    world.close()
    return outcome
