"""Every random draw is keyed by seed, stream and count, so that no generator lives in a state."""

import random
from dataclasses import dataclass


def stream(seed: int, name: str, count: int = 0) -> random.Random:
    """The generator for draw number `count` of the stream `name`."""
    return random.Random(f"{seed}/{name}/{count}")


def fresh_seed() -> int:
    """A seed short enough to read off the screen and type again."""
    return random.SystemRandom().randrange(1_000_000)


@dataclass(frozen=True)
class Chance:
    """What a game waits for when nobody is to move: one of `outcomes` equally likely numbers, from 0."""

    stream: str
    outcomes: int
