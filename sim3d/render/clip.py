"""A stretch of a replay, and saving it in another process while the window goes on."""

import datetime
import importlib.util
import multiprocessing
import signal
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

from sim3d.engine.errors import BadInput, Unavailable
from sim3d.engine.files import user_folder
from sim3d.engine.recording import Recording
from sim3d.engine.table.table import EVERYBODY
from sim3d.render.orbit import Viewpoint
from sim3d.replay.reel import reel_of


@dataclass(frozen=True)
class Clip:
    """What is left as None is chosen to show the collapse, or failing that the whole game."""

    shares: tuple[float, float] | None = None  # of the timeline
    speed: float | None = None
    view: Viewpoint | None = None
    viewer: int = EVERYBODY


class Saving:
    def __init__(self, recording: Recording, clip: Clip) -> None:
        stamp, suffix = (
            datetime.datetime.now().strftime("%Y-%m-%d-%H%M%S"),
            ".mp4" if importlib.util.find_spec("av") else ".gif",
        )
        self.path = user_folder() / "clips" / f"{stamp}-{recording.opening.game or 'scene'}{suffix}"
        self.news, self.done = "Saving the clip…", False
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe(duplex=False)
        context.Process(target=_save, args=(theirs, recording, self.path, clip)).start()  # it may outlast the window
        theirs.close()

    def poll(self) -> None:
        try:
            while not self.done and self._pipe.poll():
                told = self._pipe.recv()
                self.done = isinstance(told, str)
                self.news = told if self.done else f"Saving the clip… {told:.0%}"
        except EOFError:
            self.news, self.done = "The clip could not be drawn.", True


def _save(pipe: Connection, recording: Recording, path: Path, clip: Clip) -> None:
    from sim3d.render.export import export  # it draws with the screens that use this module

    def tell(news: float | str) -> None:
        try:
            pipe.send(news)
        except OSError:  # the viewer has been closed, and the clip is still wanted
            return

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        export(reel_of(recording), path, clip, tell)
        print(f"Clip: {path}", flush=True)
        tell(f"Saved as {path}")
    except (BadInput, Unavailable, OSError) as error:
        tell(f"The clip was not saved: {getattr(error, 'strerror', None) or error}")
