from pathlib import Path
from typing import Annotated

import typer

from sim3d.cli.play import Quality
from sim3d.replay.reel import read_reel


def replay(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A .sushi recording.")], quality: Quality = None
) -> None:
    """Watch a recording: pause, scrub, change speed and move the camera."""
    reel = read_reel(file)
    from sim3d.render.window import Window  # Panda3D is loaded only to draw

    window = Window(quality)
    window.replay(reel)
    window.run()
