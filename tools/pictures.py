"""Photographs each topping, and each game of pieces: python -m tools.pictures"""

import math
from pathlib import Path

import numpy as np
from PIL import Image

import sim3d
from sim3d.bots.roster import ask, make_bot
from sim3d.core.game import Game
from sim3d.core.match import recording_of
from sim3d.core.owner import pile_of
from sim3d.core.registry import all_games
from sim3d.families.table.card_game import CardGame
from sim3d.families.table.game import TableGame
from sim3d.piles.pile import lay_out
from sim3d.piles.scene import BLOCK
from sim3d.piles.scene_file import our_scene
from sim3d.replay.pile import PileReplay
from sim3d.ui.gfx.canvas import Box
from sim3d.ui.gfx.display import CASTS, Display
from sim3d.ui.gfx.fitting import fitted
from sim3d.ui.gfx.orbit import Orbit, Viewpoint, framing
from sim3d.ui.gfx.room import NOWHERE, dress
from sim3d.ui.presenters.pile.stage import Stage
from sim3d.ui.presenters.table.pictures import sample
from sim3d.ui.presenters.table.props import patch
from sim3d.ui.presenters.table.stage import TableStage

FOLDER = Path(__file__).resolve().parents[1] / "models" / "pictures"
SIZE = (480, 280)
# Each game of physics: the share of the pile's height to look at, of the usual distance, the pitch and the heading.
VIEWS = {
    "sushi-tower": (0.72, 0.5, 16, -58),
    "wasabi-tower": (0.95, 0.28, 32, -30),
    "menu-tower": (0.3, 0.6, 20, -58),
    "chopstick-tower": (0.65, 0.17, 20, -58),
    "odd-blocks": (0.5, 0.3, 20, -58),
    "packing-puzzle": (0.5, 0.6, 30, -58),
    "sushi-dominoes": (0.5, 0.3, 18, -50),
}


def shoot(display: Display, view: Viewpoint, stage: Stage | TableStage | None = None) -> Image.Image:
    orbit = Orbit()
    orbit.size = display.size
    orbit.jump(view)
    if stage:
        stage.light(orbit.eye)
    display.aim(orbit, stage.height if stage else 0.02, stage.radius if stage else 0.03)
    return display.photograph()


def portrait(display: Display, topping: str) -> Image.Image:
    """On black and on white: where the two differ, it is clear."""
    root = display.world.attach_new_node("portrait")
    root.set_shader_input("to_held", NOWHERE)
    dress(root, topping)
    ground, shots = patch(root, (900, 900)), []
    ground.set_bin("background", 0)
    ground.hide(CASTS)
    for grey in (0, 1):
        ground.set_color_scale(grey, grey, grey, 1)
        shots.append(np.asarray(shoot(display, Viewpoint(0, 0, 0, 0.068, math.radians(-72), math.radians(33))), float))
    root.remove_node()
    cover = 1 - (shots[1] - shots[0]).mean(axis=2, keepdims=True) / 255
    image = np.concatenate([shots[0] / np.maximum(cover, 0.01), cover * 255], axis=2).clip(0, 255).astype("u1")
    return Image.fromarray(image).resize((144, 84), Image.Resampling.LANCZOS)


def table_of(display: Display, game: type[Game]) -> Image.Image:
    stage: Stage | TableStage
    if issubclass(game, TableGame):
        setup, spread = sample(game)
        stage = TableStage(display.world, setup, spread, deal=False)
        xs, ys = zip(*(piece.at for piece in spread.pieces), strict=True)
        near = min(ys) - 30
        view = fitted(((min(xs) - 30, near), (max(xs) + 30, near + 100)), Box(0, 0, *display.size), display.size, 38)
    else:
        scene = our_scene("domino-curve" if game.id == "sushi-dominoes" else game.scene)
        stage = Stage(display.world, scene, lay_out(scene, len(game.id)))
        stage.open(len(stage.frame) - 2, float(game.wasabi), wasabi=True)
        if game.id == "odd-blocks":
            match, expert = sim3d.start(game.id, 1, 3), make_bot(game, "expert")
            for _ in range(6):
                match.play(0, ask(match, 0, expert))
            stage.remove()
            stage = Stage(display.world, scene, pile_of(match))
        if game.id == "chopstick-tower":
            match = sim3d.start(game.id, 1, len(game.id))
            for turn in range(5):
                match.play(0, match.parse(0, f"put {12 + turn} at 0,0 turned {90 * (turn % 2 == 0)}"))
            reel = PileReplay(recording_of(match))
            stage.show(reel.frame_at(reel.seconds - 0.9))
            stage.show_sticks(reel.sticks_at(reel.seconds - 0.9))
        stage.show_menu(game.id == "menu-tower")
        view, (height, distance, pitch, heading) = framing(stage.height, stage.radius, Viewpoint()), VIEWS[game.id]
        view = Viewpoint(0, 0, stage.height * height, view.distance * distance, *map(math.radians, (heading, pitch)))
    image = shoot(display, view, stage)
    stage.remove()
    return image.resize(SIZE, Image.Resampling.LANCZOS)


def main() -> None:
    display = Display("high", (SIZE[0] * 2, SIZE[1] * 2), offscreen=True)
    FOLDER.mkdir(exist_ok=True)
    for topping in (*our_scene("tower").topping, BLOCK):
        portrait(display, topping.name).save(FOLDER / f"{topping.name.replace(' ', '-')}.png")
    for game in (game for game in all_games() if not issubclass(game, CardGame)):
        table_of(display, game).save(FOLDER / f"{game.id}.jpg", quality=85)
    display.close()


if __name__ == "__main__":
    main()
