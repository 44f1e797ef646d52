"""The sushi bar, which looks right from every side, the die and the token."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from tools.art.paint import mix, noise, picture, ramp, rgb, wood
from tools.art.surface import Model, Part, ball, grid, lathe, skin

# The board's top is the table that physics knows. The window lets it into the counter.
COUNTER_Z = -0.45
DIE_FACES = (
    ("red", "赤", "d8222a", "ffffff"),
    ("white", "白", "ffffff", "33302c"),
    ("orange", "橙", "f58220", "ffffff"),
    ("blue", "青", "2462c4", "ffffff"),
    ("yellow", "黄", "ffd21e", "4a3800"),
    ("black", "黒", "1c1c20", "ffffff"),
)


def room() -> Model:
    fade = [(46, "8a7a68"), (38, "b4a694"), (28, "e2dacc"), (18, "fbf8f2"), (8, "ffffff"), (0, "ffffff")]
    counter = lathe([(radius, COUNTER_Z, shade) for radius, shade in fade], 64)
    rim = [(50, -6, "1c0c08"), (50, 1.2, "34140c"), (49.6, 1.6, "54200f"), (46.3, 1.6, "54200f"), (45.9, 1.2, "3c160c")]
    edge = [(1, COUNTER_Z, "705844"), (1, -0.1, "b09c88"), (0.992, 0, "ffffff"), (0.98, 0, "f4f0ea"), (0, 0, "ffffff")]
    u, v = grid(49, 2)
    wall = np.stack([110 * np.cos(2 * np.pi * u), 110 * np.sin(2 * np.pi * u), 120 * v - 48], -1)
    return {
        "counter": [
            Part([counter], wood("e9cc9c", "c0935a", 1, 1024, 70), 0.08),
            Part([lathe([*rim, (45.8, COUNTER_Z, "200c06")], 64)], None, 0.5),
        ],
        "board": [Part([lathe(edge, 160, 12, (7.0, 6.2))], wood("cc9056", "8a5228", 7, 512, 22), 0.15)],
        "backdrop": [Part([skin(wall, uv=np.stack([5 * u + 0.25, 1 - v], -1))], _backdrop())],
        **_props(),
        **_playthings(),
    }


def _backdrop() -> Image.Image:
    """One fifth of the wall: slats, an indigo curtain and two lanterns, out of focus."""
    size = 1024
    image = Image.new("RGB", (size, size), (40, 25, 17))
    draw = ImageDraw.Draw(image)
    for x in range(0, size, 32):
        draw.rectangle((x + 6, 0, x + 25, size), fill=(66, 41, 25))
    for x in range(340, 680, 87):
        draw.rectangle((x, 0, x + 81, 620), fill=(24, 38, 76))
        draw.rectangle((x, 584, x + 81, 595), fill=(78, 92, 130))
    glow = Image.new("RGB", image.size)
    for x in (268, 756):
        ImageDraw.Draw(glow).ellipse((x - 75, 520, x + 75, 720), fill=(92, 42, 12))
        draw.line((x, 0, x, 570), fill=(15, 10, 8), width=5)
        draw.ellipse((x - 40, 566, x + 40, 676), fill=(196, 60, 28))
        draw.ellipse((x - 23, 585, x + 23, 657), fill=(232, 140, 74))
        for y in (560, 671):
            draw.rectangle((x - 18, y, x + 18, y + 11), fill=(15, 10, 8))
    light = np.asarray(image.filter(ImageFilter.GaussianBlur(5)), float)
    light += np.asarray(glow.filter(ImageFilter.GaussianBlur(48)))
    dusk = np.interp(np.linspace(0, 1, size), [0, 0.2, 0.7, 1], [0.25, 1, 1, 0.25])[:, None, None]
    return picture(light / 255 * dusk)


def _props() -> Model:
    """Each stands at the origin, on z = 0; the window arranges them."""
    glaze = [(0, 0, "30404a"), (1.9, 0, "30404a"), (2.3, 0.5, "2c4a5c"), (2.4, 2, "3d6676"), (2.4, 4.2, "8fb0ac")]
    lip = [(2.4, 5.6, "cfd8c4"), (2.3, 5.8, "e0e0cc"), (2.15, 5.6, "d0d4c0"), (2.1, 4.9, "c0c8b0")]
    cup = lathe([*glaze, *lip, (2.09, 4.9, "8a9a30"), (0, 4.9, "9aaa3a")], 32)
    china = [(0, 0, "eeeae0"), (2, 0, "eeeae0"), (3, 0.9, "eeeae0"), (2.95, 1, "284890"), (2.8, 0.95, "f4f0e8")]
    dish = lathe([*china, (2.2, 0.5, "f4f0e8"), (2.19, 0.5, "5a2408"), (0, 0.5, "200a04")], 32)
    lacquer = [(0, -9, "d8b060"), (0.27, -9, "d8b060"), (0.27, -7.6, "d8b060"), (0.27, -7.5, "901810")]
    stick = lathe([*lacquer, (0.11, 9, "b82018"), (0, 9, "b82018")], 10)
    lying = np.array([[0, 1, 0], [-0.04, 0, 1], [1, 0, 0.04]])
    sticks = [stick.moved((0, y, 0.62), lying) for y in (-0.45, 0.45)]
    pebble = [(0, 0, "20405c"), (1, 0, "20405c"), (1.05, 0.35, "3d6676"), (0.8, 0.7, "8fb0ac"), (0, 0.72, "8fb0ac")]
    rest = lathe(pebble, 16, 3, (0.7, 1.6)).moved((5.5, 0, 0))
    slate = [(0.94, 0, "30403c"), (1, 0.5, "7f9a96"), (0.98, 0.55, "b4cac4"), (0.93, 0.4, "8fa8a4"), (0, 0.4, "9ab2ae")]
    speckle = picture(mix("e4e8e4", "ffffff", 0.5 + 1.2 * noise((128, 128), 60, 60, 3)))
    return {
        "cup": [Part([cup], None, 0.9)],
        "dish": [Part([dish], None, 0.9)],
        "chopsticks": [Part([*sticks, rest], None, 0.8)],
        "plate": [Part([lathe(slate, 48, 12, (6.4, 6.2))], speckle, 0.3)],
    }


def _playthings() -> Model:
    """A player's screen, the cloth over a pile, a dab of wasabi on a piece's rice, and one chopstick along x."""
    u, v = grid(13, 2)
    fold = np.stack([15 * (u - 0.5), 0.35 * np.cos(u * 12 * np.pi), 2.6 * v], -1)
    paper = mix("d8b060", "f4e2b0", 0.3 + 0.7 * v)
    u, v = grid(41, 41)
    x, y = 12 * (u - 0.5), 10 * (v - 0.5)
    heap = 3.2 * ramp(1, 0.25, np.hypot(x / 5.4, y / 4.4)) * (1 + 0.5 * noise(x.shape, 7, 7, 3))
    cloth = np.stack([x, -y, 0.05 + heap + 0.12 * np.sin(7 * np.arctan2(y, x)) ** 2], -1)
    dots = ramp(0.75, 0.85, np.cos(grid(256, 256)[0] * 20 * np.pi) * np.cos(grid(256, 256)[1] * 16 * np.pi))
    dab = ball(9, 11).painted(rgb("6cc020")).moved((0, 0, 0.3), np.diag([0.85, 0.5, 0.42]))
    stick = lathe(
        [
            (0, -5, "e8d0a0"),
            (0.17, -5, "e8d0a0"),
            (0.19, -3, "e8d0a0"),
            (0.19, -2.99, "b82018"),
            (0.24, 5, "901810"),
            (0, 5, "901810"),
        ],
        12,
        5,
    )
    return {
        "screen": [Part([skin(fold, paper), skin(fold[::-1], paper[::-1] * 0.8)], None, 0.2)],
        "cover": [Part([skin(cloth)], picture(mix("a82820", "f8ecd8", dots)), 0.05)],
        "wasabi": [Part([dab], None, 0.4)],
        "stick": [Part([stick.moved(axes=np.array([[0, 1, 0], [0, 0, 1], [1, 0, 0]]))], None, 0.7)],
    }


def token() -> Model:
    """White, for the window to paint."""
    edge = [
        (1.2, 0, "909090"),
        (1.3, 0.15, "b0b0b0"),
        (1.3, 0.65, "e0e0e0"),
        (1.15, 0.8, "ffffff"),
        (0.95, 0.8, "ffffff"),
    ]
    return {
        "token": [
            Part([lathe([*edge, (0.8, 0.66, "c8c8c8"), (0.7, 0.66, "f0f0f0"), (0, 0.7, "ffffff")], 28)], None, 0.7)
        ]
    }


def die(font_file: Path) -> Model:
    """A rounded cube 1 cm across, with a node for each sticker: on +x, -x, +y, -y, +z and -z, as DIE_FACES runs."""
    spacing = np.array([-1, -0.9, -0.72, 0.72, 0.9, 1])
    a, b = np.meshgrid(spacing, spacing)
    points = np.stack([a, -b, np.ones_like(a)], -1)
    core = np.clip(points, -0.72, 0.72)
    normals = (points - core) / np.linalg.norm(points - core, axis=-1, keepdims=True)
    top = replace(skin((core + 0.28 * normals) / 2, rgb("f3ead8")), normals=normals.reshape(-1, 3))
    disc = lathe([(0.41, 0.496, "ffffff"), (0.38, 0.51, "ffffff"), (0, 0.51, "ffffff")], 24)
    disc = replace(disc, uv=disc.uv * (1, -1) + (0, 1))
    model: Model = {}
    sides = []
    for index, (name, word, colour, ink) in enumerate(DIE_FACES):
        axis, side = index // 2, (1, -1)[index % 2]
        axes = np.eye(3)[[(axis + 1) % 3, (axis + 2) % 3, axis]] * np.array([[side], [1], [side]])
        sticker = Image.new("RGB", (128, 128), "#8a8070")
        ImageDraw.Draw(sticker).ellipse((3, 3, 124, 124), f"#{colour}")
        ImageDraw.Draw(sticker).text((64, 61), word, f"#{ink}", ImageFont.truetype(font_file, 70), "mm")
        sides.append(top.moved(axes=axes))
        model[f"stickers/{name}"] = [Part([disc.moved(axes=axes)], sticker, 0.3)]
    return {"cube": [Part(sides, None, 0.6)], **model}
