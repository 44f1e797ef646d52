"""What a frame costs at light quality."""

from collections.abc import Iterator

from sim3d.bench.figures import Bench, Figure, Stopwatch
from sim3d.piles.pile import lay_out
from sim3d.piles.scene_file import our_scene
from sim3d.system.errors import Unavailable

NAME = "A moving frame at light quality, against the same scene fixed-function"


def measure(bench: Bench) -> Iterator[Figure]:
    from sim3d.ui.gfx.display import Display  # Panda3D is loaded only to draw
    from sim3d.ui.gfx.orbit import Orbit, framing
    from sim3d.ui.presenters.pile.stage import Stage

    try:
        display = Display("light")
    except Unavailable:
        yield Figure(NAME, None, "x", at_most=1.5, note="needs a display; on a server, run it under xvfb-run")
        return
    scene = our_scene("tower")
    stage, orbit = Stage(display.world, scene, lay_out(scene, 0)), Orbit()
    orbit.size = display.size
    orbit.jump(framing(stage.height, stage.radius, orbit.now))
    ours, fixed, frames = Stopwatch(), Stopwatch(), bench.size(60, 200)
    for number in range(-2, frames):  # the first frames compile shaders
        frame = stage.frame.copy()
        frame[-1, 0] += 0.002 * (-1) ** number  # a moving piece, so that the shadows are painted again
        stage.show(frame)
        orbit.turn(0.03, 0)
        display.aim(orbit, stage.height, stage.radius)
        with (ours if number >= 0 else Stopwatch()).running():
            stage.light(orbit.eye)
            display.draw()
        with display.fixed_function(), (fixed if number >= 0 else Stopwatch()).running():
            display.draw()
        bench.progress(number + 1, frames)
    display.close()
    yield Figure(NAME, ours.seconds / fixed.seconds, "x", at_most=1.5, note=f"{frames} frames, orbiting")
