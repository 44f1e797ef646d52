from pathlib import Path
from typing import Annotated

import typer

from sim3d.cli import flags
from sim3d.cli.output import print_json, progress_bar, replay_command
from sim3d.engine.geometry import MM
from sim3d.engine.scene_file import read_scene
from sim3d.lab.idle import leave_alone
from sim3d.physics.levels import find_level


def simulate(
    scene: Annotated[str, typer.Argument(metavar="SCENE", help="A scene file, or one of ours by name.")],
    seconds: Annotated[float, typer.Option(metavar="T", help="Simulated time.")] = 4.0,
    record: Annotated[Path | None, typer.Option(metavar="FILE", help="Save it for `sushi replay`.")] = None,
    seed: flags.Seed = 0,
    physics: flags.Level = None,
    as_json: flags.Json = False,
) -> None:
    """Let a scene run with no players.

    Example: sushi simulate collapse --record fall.sushi
    """
    table, level = read_scene(scene), find_level(physics)
    with progress_bar() as progress:
        bar = progress.add_task("Simulating", total=seconds)
        idle = leave_alone(table, seconds, level, seed or 0, lambda done: progress.update(bar, completed=done))
    if record:
        idle.recording.save(record)
    if as_json:
        pieces = [{"at_mm": [round(metres / MM, 4) for metres in pose.at]} for pose in idle.outcome.poses]
        moved_mm = round(idle.moved_mm, 4)
        print_json({"fell": idle.fell, "fell_s": idle.outcome.fell_s, "moved_mm": moved_mm, "pieces": pieces})
        return
    verdict = f"It fell after {idle.outcome.fell_s:.2f} s." if idle.fell else f"It stood for {seconds:g} s."
    print(f"{verdict} Of its {len(idle.outcome.poses)} pieces, the furthest moved {idle.moved_mm:.2f} mm.")
    if record:
        print(f"Watch it with: {replay_command(record)}")
