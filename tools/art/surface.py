"""Triangle meshes from grids of points, in centimetres with z up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from tools.art.paint import Array, rgb


@dataclass(frozen=True)
class Surface:
    points: Array
    normals: Array
    colours: Array
    uv: Array
    triangles: Array

    def moved(self, by: ArrayLike = (0, 0, 0), axes: Array | None = None) -> "Surface":
        """`axes` has a row for where each of x, y and z goes."""
        axes = np.eye(3) if axes is None else axes
        normals = self.normals @ np.linalg.inv(axes).T
        normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
        return replace(self, points=self.points @ axes + np.asarray(by), normals=normals)

    def painted(self, colours: Array) -> "Surface":
        return replace(self, colours=np.broadcast_to(colours, self.points.shape))


@dataclass(frozen=True)
class Part:
    """Surfaces of one material. `gloss` runs from 0, matt, to 2, wet."""

    surfaces: Sequence[Surface]
    texture: Image.Image | None = None
    gloss: float = 0.1

    def merged(self) -> Surface:
        offsets = np.cumsum([0] + [len(surface.points) for surface in self.surfaces])
        return Surface(
            np.vstack([surface.points for surface in self.surfaces]),
            np.vstack([surface.normals for surface in self.surfaces]),
            np.vstack([surface.colours for surface in self.surfaces]),
            np.vstack([surface.uv for surface in self.surfaces]),
            np.vstack([surface.triangles + offset for surface, offset in zip(self.surfaces, offsets, strict=False)]),
        )


Model = dict[str, list[Part]]  # by node; "a/b" is the node b inside a


def grid(columns: int, rows: int) -> tuple[Array, Array]:
    u, v = np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows))
    return u, v


def yawed(angle: float) -> Array:
    return np.array([[np.cos(angle), np.sin(angle), 0], [-np.sin(angle), np.cos(angle), 0], [0, 0, 1]])


def squircle(angle: Array, squareness: float) -> tuple[Array, Array]:
    x, y = np.cos(angle), np.sin(angle)
    radius = (np.abs(x) ** squareness + np.abs(y) ** squareness) ** (-1 / squareness)
    return x * radius, y * radius


def blob(u: Array, v: Array, radii: Sequence[float], blunt: float, square: float) -> Array:
    """A superellipsoid: u runs along x, and v round it with the seam underneath."""
    x = -np.cos(np.pi * u)
    girth = np.maximum(1 - np.abs(x) ** blunt, 0) ** (1 / blunt)
    down, y = squircle(2 * np.pi * v, square)
    return np.stack([x * radii[0], y * girth * radii[1], -down * girth * radii[2]], -1)


def skin(points: Array, colours: ArrayLike = (1, 1, 1), uv: Array | None = None) -> Surface:
    """Triangles over a grid of points, smooth also where its edges meet."""
    rows, columns = points.shape[:2]
    index = np.arange(rows * columns).reshape(rows, columns)
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    triangles = np.stack([a, c, b, a, d, c], -1).reshape(-1, 3)
    flat = points.reshape(-1, 3)
    faces = np.cross(flat[triangles[:, 1]] - flat[triangles[:, 0]], flat[triangles[:, 2]] - flat[triangles[:, 0]])
    has_area = np.linalg.norm(faces, axis=1) > 1e-9
    triangles, faces = triangles[has_area], faces[has_area]
    welded = np.unique(np.round(flat, 4) + 0.0, axis=0, return_inverse=True)[1].ravel()
    normals = np.zeros((welded.max() + 1, 3))
    for corner in range(3):
        np.add.at(normals, welded[triangles[:, corner]], faces)
    normals = normals[welded]
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
    uv = np.stack(grid(columns, rows), -1) if uv is None else uv
    painted = np.broadcast_to(np.asarray(colours, float), points.shape).reshape(-1, 3)
    return Surface(flat, normals, painted, uv.reshape(-1, 2), triangles)


def ball(columns: int, rows: int) -> Surface:
    return skin(blob(*grid(columns, rows), (1, 1, 1), 2, 2))


def lathe(
    profile: Sequence[tuple[float, float, str]], sides: int = 48, squareness: float = 2, size: Sequence[float] = (1, 1)
) -> Surface:
    """Spin (radius, height, colour) rows about z, from the underside round to the top. A texture lies flat on it."""
    radius, height = (np.array([row[column] for row in profile], float)[:, None] for column in (0, 1))
    x, y = squircle(np.linspace(0, 2 * np.pi, sides + 1)[None, :], squareness)
    points = np.stack([radius * x * size[0], -radius * y * size[1], height + 0 * x], -1)
    uv = points[..., :2] / (2 * np.abs(points[..., :2]).max(axis=(0, 1))) + 0.5
    return skin(points, np.array([rgb(row[2]) for row in profile])[:, None, :], uv)
