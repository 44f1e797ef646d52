"""A table when its game is over, with nothing secret."""

from sim3d.core.game import EVERYBODY
from sim3d.core.words import counted
from sim3d.families.table.replay import TableReplay
from sim3d.ui.app import App, Finale
from sim3d.ui.gfx.canvas import Canvas
from sim3d.ui.hud import MARGIN
from sim3d.ui.presenters.table import hud as table_hud
from sim3d.ui.presenters.table.camera import TableCamera
from sim3d.ui.presenters.table.stage import TableStage


class TableFinale(Finale):
    width = 320.0

    def __init__(self, app: App, story: TableReplay, stage: TableStage) -> None:
        super().__init__(app, story)
        game = story.moments[-1].view_of(EVERYBODY).game
        self.stage, self._setup, self.explanations = stage, story.setup, stage.spread.notes
        self.together, self.reason = game.achievement() is not None, f"{game.result.reason}."
        unfinished = game.lowest_wins and not game.result.payoffs[0]
        self.score = "Unfinished" if unfinished else counted(game.result.scores[0], stage.spread.unit)

    def set_stage(self) -> None:
        app = self.app
        if app.scenery is not self.stage:
            self.stage = app.set_scenery(TableStage(app.display.world, self._setup, self.stage.spread, deal=False))
        self._camera = TableCamera(app.orbit, self.stage)
        self._camera.centre()

    def draw(self, canvas: Canvas) -> None:
        room = table_hud.table_room(canvas, 50, self.width)
        self._camera.fit(canvas, room)
        table_hud.draw_captions(canvas, self.app.orbit, self.stage)
        table_hud.draw_page(canvas, room, self.stage.spread.page, canvas.height - MARGIN)
