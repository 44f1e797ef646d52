import contextlib
import datetime
import importlib
import logging
import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from sim3d.bots.roster import read_value
from sim3d.cli import flags
from sim3d.cli.debugging import debugging
from sim3d.cli.findings import print_findings, print_run_json
from sim3d.cli.output import progress_bar
from sim3d.core.match import recording_of
from sim3d.core.registry import find_game
from sim3d.host.strategies import LIMIT_S, Strategies
from sim3d.lab import commands
from sim3d.lab.plan import MAX_GAMES, Plan, make_plan
from sim3d.lab.results import Results, stored_rows, stored_seed
from sim3d.lab.run import new_rows
from sim3d.lab.series import play
from sim3d.lab.sheet import write_csv
from sim3d.lab.tally import Tally
from sim3d.replay.opening import replay_of
from sim3d.system.chance import fresh_seed
from sim3d.system.errors import BadInput
from sim3d.system.extras import need
from sim3d.system.files import check_file_name, check_writable, user_folder

Players = Annotated[
    str | None,
    typer.Option(
        metavar="A,B",
        help="Bots, or file.py:name, each with any :parameter=value. By default expert,novice.",
        autocompletion=flags.complete_players,
    ),
]
Sweeps = Annotated[
    list[str] | None,
    typer.Option(
        "--sweep", metavar="NAME=A,B", help="Try each: friction, tolerance, tremor, an option or a parameter."
    ),
]


def run(
    game: flags.GameName,
    players: Players = None,
    games: Annotated[
        int | None,
        typer.Option(
            min=1, max=MAX_GAMES, metavar="N", help="At each table; by default 1. A seed is played from every seat."
        ),
    ] = None,
    alone: Annotated[bool, typer.Option("--alone", help="Each plays by itself, on the same seeds.")] = False,
    tournament: Annotated[bool, typer.Option("--tournament", help="Everybody meets everybody, for a rating.")] = False,
    sweep: Sweeps = None,
    seed: flags.Seed = None,
    option: flags.Options = None,
    scene: flags.SceneFile = None,
    physics: flags.Level = None,
    jobs: flags.Jobs = 1,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Play on a Dask cluster.")] = None,
    limit: Annotated[float, typer.Option(metavar="SECONDS", help="For one move of your strategy.")] = LIMIT_S,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Keep the results here, or go on with them.")] = None,
    record: Annotated[Path | None, typer.Option(metavar="DIR", help="Save every game here.")] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the games as a spreadsheet.")] = None,
    report: Annotated[Path | None, typer.Option(metavar="FILE", help="Write plots and clips as one HTML file.")] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Play one game, and open its replay.")] = False,
    debug: Annotated[bool, typer.Option("--debug", help="One game, with prints, tracebacks and breakpoint().")] = False,
    as_json: flags.Json = False,
) -> None:
    """Let strategies play with no window, and say whether the first is better.

    \b
    Examples:
      sushi run sushi-tower --players mine.py,novice --games 20 --jobs 2
      sushi run sushi-tower --players middles,sides --alone --games 20 --report study.html
      sushi run oinker --players expert,novice,random --tournament --games 50
    """
    found = find_game(game)
    if (watch or debug) and ((games or 1) > 1 or out or scheduler):
        raise BadInput("--watch and --debug play one game, here. Leave out --games, --out and --scheduler.")
    if watch and (as_json or record or csv or report):
        raise BadInput("--watch only opens a replay. Leave out --json, --record, --csv and --report.")
    _check_outputs(out, csv, report)
    if scheduler:
        logging.disable()  # Dask would log a traceback for what we say in a line
    seed = stored_seed(out) if out and seed is None else seed
    with debugging(as_json) if debug else contextlib.nullcontext():
        plan = make_plan(
            found,
            flags.read_players(players, found, "expert", "novice"),
            games or 1,
            fresh_seed() if seed is None else seed,
            options=flags.read_options(option),
            scene=scene,
            physics=physics,
            sweep={
                name: [read_value(value) for value in values.split(",") if value.strip()]
                for name, values in flags.read_options(sweep, "--sweep").items()
            },
            tournament=tournament,
            alone=alone,
            limit_s=None if debug else limit,
        )
        if watch:
            _watch(plan)
            return
    if out and not games:
        plan = replace(plan, games=max(1, -(-stored_rows(out) // plan.cells)))
    with tempfile.TemporaryDirectory(prefix="sushi-") as scratch:
        kept = out or _usual_file(plan)
        results = Results(kept or Path(scratch) / "results.jsonl", plan)
        given = {
            "--jobs": jobs > 1 and jobs,
            "--scheduler": scheduler,
            "--record": record,
            "--csv": csv,
            "--report": report,
        }
        again = [word for flag, value in (given | {"--out": kept}).items() if value for word in (flag, str(value))]
        try:
            with debugging(as_json) if debug else contextlib.nullcontext():
                _play(plan, results, 1 if debug else jobs, scheduler, record)
        finally:  # a run that is stopped still reports the games that it finished
            if results.count:
                tally = Tally(plan, results)
                print_run_json(tally, results) if as_json else print_findings(tally, results, again)
            elif kept and not out:
                kept.unlink(missing_ok=True)
            if kept and 0 < results.count < plan.total:
                print(f"Go on with: {commands.repeating(plan, plan.games, again)}", file=sys.stderr)
        if csv:
            write_csv(csv, plan, results)
        if report:
            with progress_bar() as progress:
                bar = progress.add_task("Writing the report", total=1)
                write_report = importlib.import_module("sim3d.lab.report.page").write_report
                write_report(report, tally, lambda share: progress.update(bar, completed=share))
    if not as_json and (csv or report):
        print(f"Wrote {' and '.join(str(path) for path in (csv, report) if path)}")


def _check_outputs(out: Path | None, csv: Path | None, report: Path | None) -> None:
    """Before the games, not after them."""
    paths = [path for path in (out, csv, report) if path]
    if len({path.resolve() for path in paths}) < len(paths):
        raise BadInput("--out, --csv and --report each need a file of their own.")
    for path, suffixes in ((csv, (".csv",)), (report, (".html", ".htm"))):
        if path and path.suffix.lower() not in suffixes:
            raise BadInput(f"Cannot write to {path}: its name must end in {suffixes[0]}.")
    for path in paths:
        check_file_name(path)
        check_writable(path.parent)
    if report:
        need("report", "--report")


def _usual_file(plan: Plan) -> Path | None:
    """Nobody knows beforehand that they will want more games, so a series is kept wherever it can be."""
    folder, stamp = user_folder() / "runs", datetime.datetime.now().strftime("%Y-%m-%d-%H%M%S")
    if plan.total == 1:
        return None
    try:
        check_writable(folder)
    except BadInput as error:
        print(f"sushi: {error} This run is not kept, unless you add --out.", file=sys.stderr)
        return None
    return folder / f"{stamp}-{plan.game.id}-{os.getpid()}.jsonl"


def _play(plan: Plan, results: Results, jobs: int, scheduler: str | None, record: Path | None) -> None:
    with progress_bar(shown=plan.limit_s is not None) as progress:
        bar = progress.add_task(
            f"{results.count} of {plan.total} games played", total=plan.total, completed=results.count
        )

        def on_turn(turn: int) -> None:
            progress.update(bar, description=f"Game {results.count + 1} of {plan.total}, turn {turn}")

        rows = new_rows(plan, results, jobs, scheduler, record, on_turn if plan.game.physical else None)
        with contextlib.closing(rows):  # wherever Ctrl-C lands, the workers are ended
            for _ in rows:
                progress.update(bar, advance=1, description=f"{results.count} of {plan.total} games played")


def _watch(plan: Plan) -> None:
    from sim3d.host.recorder import Recorder
    from sim3d.ui.window import Window  # Panda3D is loaded only to draw

    with Strategies(plan.game, plan.limit_s) as strategies, progress_bar(shown=plan.limit_s is not None) as progress:
        bar = progress.add_task("Playing", total=None)
        match, row = play(
            plan, plan.fixture(0), strategies, lambda turn: progress.update(bar, description=f"Playing turn {turn}")
        )
    print(f"Turn {row.turns}: {row.reason}.")
    recorder = Recorder(plan.game.id)
    recorder.keep(match, None)
    print(recorder.unsaved or f"Recorded: {recorder.path}", flush=True)
    window = Window()
    window.replay(replay_of(recording_of(match)))
    window.run()
