"""A stretch of a replay, and saving it in another process while the window goes on."""

import datetime
from dataclasses import dataclass

from sim3d.core.game import EVERYBODY
from sim3d.core.recording import Recording
from sim3d.host.link import Link
from sim3d.system.child import Child, Gone
from sim3d.system.files import user_folder
from sim3d.ui.gfx.orbit import Viewpoint


@dataclass(frozen=True)
class Clip:
    """What is left as None is chosen to show the collapse, or failing that the whole game."""

    shares: tuple[float, float] | None = None  # of the timeline
    speed: float | None = None
    view: Viewpoint | None = None
    viewer: int = EVERYBODY
    clean: bool = False  # with nothing written or drawn over it


class Saving:
    def __init__(self, recording: Recording, clip: Clip, suffix: str) -> None:
        stamp = datetime.datetime.now().strftime("%Y-%m-%d-%H%M%S")
        self.path = user_folder() / "clips" / f"{stamp}-{recording.opening.game or 'scene'}{suffix}"
        self.news, self.done = "Saving the clip…", False
        self._child = Child("sim3d.ui.export:serve", heard=True)
        self._link = Link(self._child)
        self._link.send((recording.packed(), str(self.path), clip))

    def poll(self, patience_s: float = 0) -> None:
        """It is sent how far the drawing has got, and at last why it failed, or "" if it did not."""
        try:
            while not self.done and (told := self._link.receive(patience_s)) is not None:
                self.done = isinstance(told, str)
                self.news = f"Saving the clip… {told:.0%}" if not self.done else told or f"Saved as {self.path}"
                if told == "":
                    print(f"Clip: {self.path}", flush=True)
        except Gone:
            self.news, self.done = "The clip could not be drawn.", True
        if self.done:
            self._child.close()
