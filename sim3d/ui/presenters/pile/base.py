"""What the presenters of simulated pieces have in common: a stage, and how their games look before and after."""

import math
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw

from sim3d.core.game import Game, Setup
from sim3d.core.recording import Recording
from sim3d.physics.levels import find_level
from sim3d.piles.film import Frame, as_frame, axes_of
from sim3d.piles.pile import Pile, lay_out, sizes_of
from sim3d.piles.scene import Scene
from sim3d.ui.app import App
from sim3d.ui.gfx.boxes import corners_of, outline
from sim3d.ui.gfx.menu_sheet import portrait_of
from sim3d.ui.gfx.orbit import Orbit, Viewpoint, framing
from sim3d.ui.presenters.pile.playback import PilePlayback
from sim3d.ui.presenters.pile.stage import Stage
from sim3d.ui.presenters.presenter import Presenter
from sim3d.ui.session import Session


def show_off(app: App, scene: Scene, shift: float, pile: Pile | None = None) -> None:
    """A pile that is only there to be looked at, beside a panel."""
    stage = app.set_scenery(Stage(app.display.world, scene, pile or lay_out(scene, 5)))
    like = Viewpoint() if stage.height > stage.radius else Viewpoint(pitch=0.6)
    app.orbit.goal = replace(framing(stage.height, stage.radius, like), shift=shift)


class PilePresenter(Presenter):
    playback = PilePlayback
    aids = "a steady hand"

    def __init__(self, app: App, session: Session) -> None:
        super().__init__(app, session)
        self.stage = app.set_scenery(Stage(app.display.world, self.setup.scene, session.seen.pile))

    @classmethod
    def rank(cls, game: type[Game]) -> int:
        return int(game.scene != "tower")

    @classmethod
    def preview(cls, app: App, setup: Setup, shift: float) -> None:
        show_off(app, setup.scene, shift, setup.game.lay_table(setup.scene, 5))

    @classmethod
    def paint_game(cls, image: Image.Image, game: type[Game]) -> None:
        scene = game.set_up(None, {}, None, find_level(None)).scene
        pile = game.lay_table(scene, 5)
        _paint_pile(image, scene, pile, as_frame(pile.poses))

    @classmethod
    def paint_recording(cls, image: Image.Image, recording: Recording) -> bool:
        opening, outcomes = recording.opening, [step.outcome.poses for step in recording.steps if step.outcome]
        _paint_pile(image, opening.scene, opening.pile, as_frame([opening.pile.poses, *outcomes][-1]))
        return True


def _paint_pile(image: Image.Image, scene: Scene, pile: Pile, frame: Frame) -> None:
    """As boxes in the colours of their toppings."""
    orbit, draw = Orbit(), ImageDraw.Draw(image)
    draw.rectangle((0, 0, *image.size), "#c99a62")
    if not len(frame):
        return
    corners, axes = corners_of(frame, sizes := sizes_of(scene, pile)), axes_of(frame)
    low, high = np.percentile(corners.reshape(-1, 3), (2, 100), axis=0)
    x, y, z = ((low + high) / 2).tolist()
    orbit.size = image.size
    orbit.jump(Viewpoint(x, y, z, 2.7 * max(high[2] + 0.03, 0.7 * math.dist(low, high)), pitch=0.4))
    for piece in np.argsort(-np.linalg.norm(frame[:, :3] - orbit.eye, axis=1) + frame[:, 2]).tolist():
        portrait = np.asarray(portrait_of(scene.topping_of(pile.toppings[piece]).name), float)[:44].reshape(-1, 4)
        colour = tuple(np.average(portrait[:, :3], axis=0, weights=portrait[:, 3] + 1e-9).astype(int).tolist())
        upper = np.concatenate([corners[piece, 1::2], corners[piece, 1::2] - axes[piece, 2] * sizes[piece, 2] / 2])
        draw.polygon(outline(orbit.project(corners[piece])), "#efe8d8", "#6a5a48")
        draw.polygon(outline(orbit.project(upper)), colour, "#4a3426")
