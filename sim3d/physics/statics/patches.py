"""Where flat pieces lie over one another: the corners of each patch, and how far apart the two faces are there."""

import math

import numpy as np

from sim3d.physics.statics.springs import Array, Indices
from sim3d.system.compiling import compiled

TABLE = -1
_SLIVER = 1e-5  # pieces that only meet along an edge, as in a packed box, do not bear on each other
_FLUSH = 1e-9  # an edge that lies along another is within it, however it was rounded
_MOST_CORNERS = 12


@compiled
def attitudes_of(frame: Array) -> tuple[Array, Array, Array]:
    """Each piece's slopes along x and y, its yaw, and the direction of its length."""
    slopes, yaws, along = np.zeros((len(frame), 2)), np.zeros(len(frame)), np.zeros((len(frame), 2))
    for piece in range(len(frame)):
        x, y, z, w = frame[piece, 3], frame[piece, 4], frame[piece, 5], frame[piece, 6]
        up = 1 - 2 * (x * x + y * y)
        slopes[piece, 0], slopes[piece, 1] = -2 * (x * z + y * w) / up, -2 * (y * z - x * w) / up
        yaws[piece] = math.atan2(2 * (x * y + z * w), 1 - 2 * (y * y + z * z))
        along[piece, 0], along[piece, 1] = math.cos(yaws[piece]), math.sin(yaws[piece])
    return slopes, yaws, along


@compiled
def _corner(frame: Array, sizes: Array, along: Array, piece: int, number: int) -> tuple[float, float]:
    a = sizes[piece, 0] / 2 * (1 if number % 4 in (0, 3) else -1)
    b = sizes[piece, 1] / 2 * (1 if number % 4 < 2 else -1)
    cos, sin = along[piece, 0], along[piece, 1]
    return frame[piece, 0] + a * cos - b * sin, frame[piece, 1] + a * sin + b * cos


@compiled
def _local(frame: Array, along: Array, piece: int, point: tuple[float, float]) -> tuple[float, float]:
    x, y = point[0] - frame[piece, 0], point[1] - frame[piece, 1]
    return x * along[piece, 0] + y * along[piece, 1], y * along[piece, 0] - x * along[piece, 1]


@compiled
def _is_clear(frame: Array, sizes: Array, along: Array, piece: int, other: int) -> bool:
    """Along one of the piece's own axes."""
    x, y = _local(frame, along, piece, (frame[other, 0], frame[other, 1]))
    cos = abs(along[piece, 0] * along[other, 0] + along[piece, 1] * along[other, 1])
    sin = abs(along[piece, 0] * along[other, 1] - along[piece, 1] * along[other, 0])
    lengthwise = abs(x) - (sizes[piece, 0] + cos * sizes[other, 0] + sin * sizes[other, 1]) / 2
    return bool(
        max(lengthwise, abs(y) - (sizes[piece, 1] + sin * sizes[other, 0] + cos * sizes[other, 1]) / 2) > -_SLIVER
    )


@compiled
def _overlap(frame: Array, sizes: Array, along: Array, lower: int, upper: int, found: Array) -> int:
    """Fills `found` with where the upper piece's edges enter and leave the lower one, and with any of the lower one's
    own corners that are covered. Returns how many there are."""
    count = 0
    for number in range(4):
        start, end = _corner(frame, sizes, along, upper, number), _corner(frame, sizes, along, upper, number + 1)
        first, last, enter, leave = _local(frame, along, lower, start), _local(frame, along, lower, end), 0.0, 1.0
        for axis in range(2):
            run = last[axis] - first[axis] if abs(last[axis] - first[axis]) >= 1e-12 else 1e-12
            half = math.copysign(sizes[lower, axis] / 2 + _FLUSH, run)
            enter, leave = max(enter, (-half - first[axis]) / run), min(leave, (half - first[axis]) / run)
        for crossing in range((enter < leave) * (1 + (leave < 1))):
            for axis in range(2):
                found[count, axis] = start[axis] + (end[axis] - start[axis]) * (leave if crossing else enter)
            count += 1
        own = _corner(frame, sizes, along, lower, number)
        x, y = _local(frame, along, upper, own)
        if abs(x) < sizes[upper, 0] / 2 + _FLUSH and abs(y) < sizes[upper, 1] / 2 + _FLUSH:
            found[count, 0], found[count, 1] = own
            count += 1
    return count


@compiled
def _face(frame: Array, sizes: Array, slopes: Array, piece: int, side: int, x: float, y: float) -> float:
    """The height of a piece's top or bottom."""
    lean = slopes[piece, 0] * (x - frame[piece, 0]) + slopes[piece, 1] * (y - frame[piece, 1])
    return float(frame[piece, 2] + lean + side * sizes[piece, 2] / 2)


@compiled
def find_patches(
    frame: Array,
    sizes: Array,
    slopes: Array,
    along: Array,
    rising: Indices,
    numbers: Array,
    pieces: Indices,
    pairs: Indices,
) -> tuple[int, int]:
    """`rising` has the pieces in order of height. Each corner fills a row of `numbers` with x, y, the gap and its share
    of a patch's stiffness, and one of `pieces` with the lower and the upper; each patch between two pieces fills one of
    `pairs`. Returns how many rows of each were needed, which may be more than there are."""
    found, points, patches, thickest = np.zeros((_MOST_CORNERS, 2)), 0, 0, 0.0
    for piece in rising:
        thickest = max(thickest, sizes[piece, 2])
    for place in range(len(rising)):
        upper = rising[place]
        for beneath in range(place, -1, -1):
            lower, count = rising[beneath] if beneath < place else TABLE, 0
            rise = frame[upper, 2] - frame[rising[beneath], 2]
            if lower == TABLE:
                count = 4 * (frame[upper, 2] < 0.75 * sizes[upper, 2])
                for number in range(count):
                    found[number, 0], found[number, 1] = _corner(frame, sizes, along, upper, number)
            elif rise > 1.25 * thickest:
                break
            elif (
                abs(rise - (sizes[lower, 2] + sizes[upper, 2]) / 2) < min(sizes[lower, 2], sizes[upper, 2]) / 4
                and not _is_clear(frame, sizes, along, lower, upper)
                and not _is_clear(frame, sizes, along, upper, lower)
            ):
                count = _overlap(frame, sizes, along, lower, upper, found)
                if count and patches < len(pairs):
                    pairs[patches, 0], pairs[patches, 1] = lower, upper
                patches += count > 0
            for number in range(min(count, len(numbers) - points)):
                x, y, row = found[number, 0], found[number, 1], points + number
                floor = 0.0 if lower == TABLE else _face(frame, sizes, slopes, lower, 1, x, y)
                numbers[row, 0], numbers[row, 1] = x, y
                numbers[row, 2] = _face(frame, sizes, slopes, upper, -1, x, y) - floor
                numbers[row, 3] = 4 / max(count, 4)  # Bullet gives a patch four corners, however many it has
                pieces[row, 0], pieces[row, 1] = lower, upper
            points += count
    return points, patches


@compiled
def heaps_of(pairs: Indices, count: int) -> Indices:
    """For each piece, the number of one piece of the heap that it is part of."""
    heap = np.zeros(count, np.intp)
    for piece in range(count):
        heap[piece] = piece
    for row in range(len(pairs) + count):
        one, other = (pairs[row, 0], pairs[row, 1]) if row < len(pairs) else (row - len(pairs), row - len(pairs))
        while heap[one] != one:
            heap[one] = heap[heap[one]]
            one = heap[one]
        while row < len(pairs) and heap[other] != other:
            other = heap[other]
        heap[other] = one
    return heap


@compiled
def links_of(frame: Array, points: Array, pieces: Indices, rank: Indices, lever: float) -> tuple[Indices, Array]:
    """A piece has three unknowns, from three times its `rank`: its rise, and its slopes times a lever."""
    columns, values = np.zeros((len(points), 6), np.intp), np.zeros((len(points), 6))
    for row in range(len(points)):
        for side in range(2):
            piece = pieces[row, 1 - side]
            sign, piece = (0, pieces[row, 1]) if piece == TABLE else (1 - 2 * side, piece)
            for entry in range(3):
                columns[row, 3 * side + entry] = 3 * rank[piece] + entry
                arm = (points[row, entry - 1] - frame[piece, entry - 1]) / lever if entry else 1.0
                values[row, 3 * side + entry] = sign * arm
    return columns, values
