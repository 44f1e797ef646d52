"""The eight kinds of sushi. Each stays inside its collider, and each has a cue that shows from the side.

A model has a `fine` and a `light` node, and in each the `rice` and the `topping` are apart.
"""

import functools
import random
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from tools.art.paint import Array, mix, noise, picture, ramp, rgb, wood
from tools.art.surface import Model, Part, Surface, ball, blob, grid, skin, squircle, yawed

KINDS = ("tuna", "squid", "salmon", "shrimp", "mackerel", "egg", "urchin", "salmon-eggs")
HALF = np.array([2.25, 0.75, 0.6])


def piece(kind: str) -> Model:
    model: Model = {}
    for detail, fine in (("fine", True), ("light", False)):
        rng = np.random.default_rng(KINDS.index(kind))
        if kind in ("urchin", "salmon-eggs"):
            base, topping = _boat(fine), (_urchin if kind == "urchin" else _roe)(fine, rng)
        else:
            base, topping = _rice(fine, rng), [_slice(kind, fine), *_garnish(kind, fine)]
        model[f"{detail}/rice"], model[f"{detail}/topping"] = _inside(base), _inside(topping)
    return model


def block() -> Model:
    """Plain wood, in the shape of a piece, with its edges eased."""
    along = np.array([-1, -0.995, -0.975, 0.975, 0.995, 1])[None, :]
    girth = np.array([0, 0.93, 1, 1, 0.93, 0])[None, :]
    corners = [(-0.9, -1), (0.9, -1), (1, -0.88), (1, 0.88), (0.9, 1), (-0.9, 1), (-1, 0.88), (-1, -0.88), (-0.9, -1)]
    y, z = (np.array(corners)[:, [axis]] for axis in (0, 1))
    points = np.stack([along + 0 * y, y * girth, z * girth], -1) * HALF
    uv = np.stack([(along + 1) / 2 + 0 * y, 0.5 + 0.3 * y * girth + 0.18 * z * girth], -1)
    body = skin(points, np.where(girth == 1, 1, 0.7)[..., None], uv)
    parts = [Part([body], wood("f4dcae", "cfa468", 5, 128, 9), 0.25)]
    return {f"{detail}/rice": parts for detail in ("fine", "light")}


def _inside(parts: list[Part]) -> list[Part]:
    """Whatever bulges past the collider is pressed flat, as it would be by its neighbours."""
    return [
        replace(part, surfaces=[replace(s, points=np.clip(s.points, -HALF, HALF)) for s in part.surfaces])
        for part in parts
    ]


@functools.cache
def _rice_texture() -> Image.Image:
    image = Image.new("RGB", (512, 512), (205, 193, 170))
    draw, rng, t = ImageDraw.Draw(image), random.Random(1), np.linspace(0, 2 * np.pi, 14)
    for _ in range(1000):
        x, y, angle = rng.uniform(0, 512), rng.uniform(0, 512), rng.gauss(0, 0.7)
        for size, colour in ((1.15, (208, 196, 174)), (0.95, (242, 237, 224)), (0.65, (255, 253, 246))):
            along, across = 21 * size * np.cos(t), 11.5 * size * np.sin(t)
            xs = x + along * np.cos(angle) - across * np.sin(angle)
            ys = y + along * np.sin(angle) + across * np.cos(angle)
            draw.polygon(list(zip(xs, ys, strict=True)), fill=colour)
    return image.resize((256, 256), Image.Resampling.LANCZOS).filter(ImageFilter.GaussianBlur(0.4))


@functools.cache
def _nori_texture() -> Image.Image:
    return picture(mix("0f170f", "354524", 0.45 + 0.6 * (noise((64, 256), 30, 90, 3) + noise((64, 256), 6, 20, 4))))


def _rice_shade(z: Array) -> Array:
    """Darker underneath, and beneath the topping."""
    return ((0.74 + 0.26 * ramp(-0.62, -0.36, z)) * (1 - 0.14 * ramp(-0.2, 0.1, z)))[..., None]


def _rice(fine: bool, rng: np.random.Generator) -> list[Part]:
    radii = (2.02, 0.62, 0.42) if fine else (2.1, 0.69, 0.46)  # with no grains on it, it stands in for them
    u, v = grid(*((13, 13) if fine else (11, 11)))
    body = blob(u, v, radii, 5, 3.5) + np.array([0, 0, -0.16])
    uv = np.stack([body[..., 0] / 5 + 0.5 + 0.16 * (u - 0.5), v], -1)
    parts = [Part([skin(body, _rice_shade(body[..., 2]) * (0.9 if fine else 1), uv)], _rice_texture(), 0.12)]
    if fine:
        parts.append(Part(_grains(skin(blob(*grid(160, 80), radii, 5, 3.5)).moved((0, 0, -0.16)), rng), None, 0.3))
    return parts


def _grains(body: Surface, rng: np.random.Generator) -> list[Surface]:
    showing = np.flatnonzero((body.points[:, 2] < 0.04) & (body.points[:, 2] > -0.53))
    chosen: list[int] = []
    for index in rng.permutation(showing)[:3500]:
        if (((body.points[chosen] - body.points[index]) * [0.72, 1, 1.1]) ** 2).sum(axis=1).min(initial=1) > 0.165**2:
            chosen.append(index)
    unit, grains = ball(5, 6), []
    for index in chosen:
        normal = body.normals[index]
        along = np.array([1 - abs(normal[0]), 0, 0]) + rng.normal(0, 0.55, 3)
        along -= normal * (along @ normal) * 0.85
        along /= np.linalg.norm(along)
        across = np.cross(normal, along)
        across /= np.linalg.norm(across)
        axes = np.array([along * 0.2, across * 0.108, np.cross(along, across) * 0.09])
        extent = np.sqrt((axes**2).sum(axis=0))
        grain = unit.moved(np.clip(body.points[index], extent - HALF, HALF - extent), axes)
        grain = grain.painted(_rice_shade(grain.points[:, 2]) * mix("d9cdb6", "fffdf6", unit.points[:, 2] + 0.55))
        grains.append(replace(grain, triangles=grain.triangles[unit.points[unit.triangles, 2].mean(axis=1) > -0.45]))
    return grains


def _slab(kind: str, u: Array, v: Array) -> tuple[Array, Array]:
    """A slice as it drapes over the rice, and as it lay flat, for painting."""
    if kind == "egg":
        points = blob(u, v, (2.24, 0.715, 0.28), 14, 7)
        points[..., 2] += 0.32 - 0.05 * (points[..., 0] / 2.24) ** 2
        return points, points
    flat = blob(u, v, (2.24, 0.745, 0.21), 7, 3.6)
    points = flat.copy()
    x, y = flat[..., 0] / 2.24, flat[..., 1] / 0.745
    if kind == "mackerel":
        points[..., 2] -= 0.08 * np.exp(-((x / 0.3) ** 2)) * (flat[..., 2] > 0)
    if kind == "shrimp":
        joints = np.abs(np.cos(x * 9.4)) ** 6 * (u.shape[1] > 20)  # a coarse mesh would only be dented by them
        points[..., 0] = points[..., 0] * 0.89 - 0.24
        points[..., 1] *= (1 - 0.42 * ramp(0.35, 1, x)) * (1 - 0.06 * joints)
        points[..., 2] *= 1 - 0.2 * joints
    else:
        points[..., 0] = (points[..., 0] + 0.13 * y) / 1.055
    points[..., 2] += 0.41 - 0.21 * np.abs(y) ** 2.4 - 0.33 * np.abs(x) ** 4 * (1 - 0.25 * y * y)
    return points, flat


def _slice(kind: str, fine: bool) -> Part:
    shape = (49 if kind == "shrimp" else 25, 21) if fine else (13, 13)
    gloss = {"egg": 0.15, "mackerel": 1.0}.get(kind, 0.7)
    return Part([skin(_slab(kind, *grid(*shape))[0])], _flesh(kind), gloss)


def _stripes(phase: Array, width: float) -> Array:
    return ramp(1 - width, 1, np.cos(phase * 2 * np.pi))


@functools.cache
def _flesh(kind: str) -> Image.Image:
    x, y, z = _slab(kind, *grid(512, 256))[1].transpose(2, 0, 1)
    blotch, speck = noise(x.shape, 6, 12, 1), noise(x.shape, 60, 120, 2)
    if kind == "tuna":
        sinew = 0.4 * _stripes(x * 1.5 + y * 0.9 + z * 2 + blotch * 0.4, 0.15)
        colour = mix(mix("a50f24", "d42c3c", 0.5 + blotch), "f08a8c", sinew)
    elif kind == "salmon":
        fat = 0.9 * _stripes(x * 1.9 + np.abs(y) * 1.2 + z * 2.2 + blotch * 0.3, 0.3)
        colour = mix(mix("f4601c", "ff8438", 0.5 + blotch), "ffe2c4", fat)
    elif kind == "shrimp":
        bands = ramp(-0.5, 0.7, -np.cos(x / 2.24 * 18.8 + np.abs(y) * 1.2 + blotch)) * (0.95 + speck * 0.5)
        shell = mix("ffe9da", "f4481c", bands * ramp(-0.22, -0.02, z) + ramp(1.4, 2.2, x))
        colour = mix(shell, "fff0e4", 0.7 * np.exp(-((y / 0.06) ** 2)))
    elif kind == "squid":
        cuts = np.maximum(_stripes(x * 2 + y * 1.6 + z * 2, 0.08), _stripes(x * 2 - y * 1.6 - z * 2, 0.08))
        colour = mix(mix("e6e9ee", "fbfaf8", 0.5 + blotch), "aab2c2", 0.6 * cuts)
    elif kind == "mackerel":
        colour = mix("b4c6dc", "24487c", ramp(0.95, 0.3, np.abs(y + blotch * 0.3)) + speck * 0.5)
        colour = mix(colour, "c9797a", ramp(-0.04, -0.14, z + blotch * 0.1))
        colour = mix(colour, "a8424c", _stripes(x * 1.1 + y * 0.6, 0.07) * ramp(1.8, 1.4, np.abs(x)))
    else:
        browned = ramp(0.12, 0.55, noise(x.shape, 14, 22, 5)) * ramp(0.42, 0.55, z) * 0.7
        colour = mix(mix("ffc928", "ffdf60", 0.5 + blotch + 0.3 * np.sin(z * 42 + blotch * 4)), "c98424", browned)
    return picture(colour * (1 + 0.07 * speck[..., None]))


def _garnish(kind: str, fine: bool) -> list[Part]:
    bead = ball(7, 9) if fine else ball(4, 6)
    if kind == "squid":  # a shiso leaf parts white squid from white rice
        u, v = grid(*((41, 13) if fine else (13, 5)))
        leaf = blob(u, v, (2.2, 0.745, 0.05), 5, 2)
        x, y = leaf[..., 0] / 2.2, leaf[..., 1] / 0.745
        ripple = 0.04 * np.cos(u * np.pi * 20) * y * y
        leaf[..., 2] += 0.19 - 0.21 * np.abs(y) ** 2.4 - 0.27 * np.abs(x) ** 4 - ripple
        return [Part([skin(leaf, rgb("3f9a2a"))], None, 0.2)]
    if kind == "egg":
        u, v = grid(2, 41 if fine else 17)
        down, y = squircle(2 * np.pi * v, 9)
        return [Part([skin(np.stack([(u - 0.5) * 0.85, y * 0.75, -down * 0.62], -1))], _nori_texture(), 0.22)]
    if kind == "shrimp":
        fin = bead.painted(mix("ff6a30", "c81c10", bead.points[:, 0] + 0.5))
        axes = np.array([[0.42, 0, 0.1], [0, 0.17, 0], [0, 0, 0.11]])
        fins = [
            fin.moved((1.83, 0.24 * side, 0.35 - 0.06 * abs(side)), axes @ yawed(0.55 * side)) for side in (-1, 0, 1)
        ]
        return [Part(fins, None, 0.8)]
    if kind == "mackerel":
        ginger = bead.painted(rgb("e8cf78")).moved((0, 0, 0.53), np.diag([0.3, 0.26, 0.07]))
        onion = ball(4, 6).painted(rgb("58a82c"))
        places = np.random.default_rng(0).uniform(-0.42, 0.42, (8 if fine else 4, 2))
        return [Part([ginger, *(onion.moved((x, y, 0.5), np.diag([0.13, 0.11, 0.09])) for x, y in places)], None, 0.3)]
    return []


def _boat(fine: bool) -> list[Part]:
    """Rice in a wall of nori."""
    u, v = grid(41 if fine else 25, 6)
    x, y = squircle(2 * np.pi * u, 4)
    girth = np.array([0, 0.97, 1, 1, 0.93, 0])[:, None]
    z = np.array([-0.6, -0.6, -0.55, 0.1, 0.1, 0.04])[:, None] + (v > 0.5) * (v < 1) * 0.025 * np.sin(u * 14 * np.pi)
    wall = skin(np.stack([2.22 * girth * x, 0.735 * girth * y, z], -1)[::-1])
    return [Part([wall], _nori_texture(), 0.25)]


def _roe(fine: bool, rng: np.random.Generator) -> list[Part]:
    egg = ball(7, 9) if fine else ball(4, 6)
    egg = egg.painted(mix("ff7a14", "d82004", 0.6 + 0.6 * egg.points[:, 2]))
    rows = [(y, 0.2, np.linspace(-1.95, 1.95, 10)) for y in (-0.48, 0.48)]
    rows += [(y, 0.37, np.linspace(-1.72, 1.72, 9)) for y in (-0.23, 0.23)] + [(0, 0.24, np.array([-2.0, 2.0]))]
    centres = np.array([(x, y * (1 - 0.3 * (abs(x) / 1.95) ** 4), z) for y, z, xs in rows for x in xs])
    centres += rng.uniform(-1, 1, centres.shape) * [0.04, 0.025, 0.008]
    return [Part([egg.moved(centre, np.eye(3) * (0.228 if fine else 0.27)) for centre in centres], None, 1.6)]


def _urchin(fine: bool, rng: np.random.Generator) -> list[Part]:
    """Broad ochre lobes with a slice of cucumber at each end, which tells them from roe when seen end-on."""
    u, v = grid(*((13, 15) if fine else (7, 9)))
    lobe = blob(u, v, (0.7, 0.38, 0.28), 2.6, 2.4)
    groove = np.exp(-((lobe[..., 1] / 0.08) ** 2))
    lobe[..., 2] -= 0.07 * groove * (lobe[..., 2] > 0)
    shape = skin(lobe, mix("f7b030", "b86a10", 0.7 * groove + ramp(0.1, -0.25, lobe[..., 2])))
    lobes = [shape.moved((x, 0, 0.32), yawed(1.3 + rng.normal(0, 0.06))) for x in np.linspace(-1.5, 1.5, 6)]
    disc = ball(7, 13) if fine else ball(5, 9)
    disc = disc.painted(mix("2c7a24", "cfe6a0", ramp(0.2, 0.7, np.abs(disc.points[:, 0]))))
    slices = [disc.moved((x, 0, 0.14), np.diag([0.09, 0.5, 0.44])) for x in (-2.02, 2.02)]
    pores = picture((0.93 + 0.3 * noise((64, 64), 26, 26, 0))[..., None] * np.ones(3))
    return [Part(lobes, pores, 0.4), Part(slices, None, 0.5)]
