from sim3d.core.match import recording_of
from sim3d.physics.steering import Aim


def play(match, *texts):
    """Plays moves for whoever is to move. Returns the last outcome."""
    for text in texts:
        seat = match.to_move[0]
        match.play(seat, match.parse(seat, text))
    return recording_of(match).steps[-1].outcome


def line(start, end, ticks):
    """Aims that go from one point to another, in millimetres."""
    return tuple(
        Aim(*(round(a + (b - a) * tick / ticks, 2) for a, b in zip(start, end, strict=True)))
        for tick in range(1, ticks + 1)
    )
