"""Photographs the table of each game of pieces, for the menu. It needs a display: xvfb-run python -m tools.pictures"""

import math
from dataclasses import replace
from pathlib import Path

from PIL import Image

from sim3d.engine.cards.game import CardGame
from sim3d.engine.pile import lay_out
from sim3d.engine.registry import all_games
from sim3d.engine.scene_file import our_scene
from sim3d.render.display import Display
from sim3d.render.orbit import Orbit, framing
from sim3d.render.stage import Stage

FOLDER = Path(__file__).resolve().parents[1] / "models" / "pictures"
SIZE = (480, 280)


def main() -> None:
    display, orbit = Display("high", (SIZE[0] * 2, SIZE[1] * 2)), Orbit()
    orbit.size = display.size
    FOLDER.mkdir(exist_ok=True)
    for game in (game for game in all_games() if not issubclass(game, CardGame)):
        scene = our_scene(game.scene)
        stage = Stage(display.world, scene, lay_out(scene, 5))
        view = framing(stage.height, stage.radius, orbit.now)
        orbit.jump(replace(view, z=stage.height * 0.72, distance=view.distance * 0.5, pitch=math.radians(16)))
        stage.light(orbit.eye)
        display.aim(orbit, stage.height, stage.radius)
        display.refine()
        for _ in range(2):  # the screenshot reads the buffer behind
            display.draw()
        pixels = bytes(display.window.get_screenshot().get_ram_image_as("RGB"))
        image = Image.frombytes("RGB", display.size, pixels, "raw", "RGB", 0, -1)
        image.resize(SIZE, Image.Resampling.LANCZOS).save(FOLDER / f"{game.id}.jpg", quality=85)
        stage.remove()
    display.close()


if __name__ == "__main__":
    main()
