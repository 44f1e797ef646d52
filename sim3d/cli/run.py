import contextlib
import datetime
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
from sim3d.cli.report import Csv, Page, Plots, check_outputs, write_outputs
from sim3d.core.match import recording_of
from sim3d.core.registry import find_game
from sim3d.host.strategies import LIMIT_S, Strategies
from sim3d.lab import commands
from sim3d.lab.audit import Audit, audits, sample_of
from sim3d.lab.plan import MAX_GAMES, Plan, make_plan
from sim3d.lab.results import Results, audit_of, stored_rows, stored_seed
from sim3d.lab.run import BUDGET, check_can_be_sure, new_rows, until_settled
from sim3d.lab.series import play
from sim3d.lab.summary import summarise
from sim3d.lab.tally import Tally, tallies
from sim3d.replay.opening import replay_of
from sim3d.system.chance import fresh_seed
from sim3d.system.errors import BadInput
from sim3d.system.files import check_writable, user_folder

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
        "--sweep",
        metavar="NAME=A,B",
        help="Try each: friction, tolerance, tremor, an option, a parameter or all:parameter.",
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
    until_sure: Annotated[
        bool, typer.Option("--until-sure", help=f"Stop once every verdict is in, or at --games; by default {BUDGET}.")
    ] = False,
    audit: Annotated[
        int | None, typer.Option(min=1, metavar="DEALS", help="Check a run at statics on so many of its deals at fast.")
    ] = None,
    csv: Csv = None,
    report: Page = None,
    plots: Plots = None,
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
    if (watch or debug) and (until_sure or audit):
        raise BadInput("--watch and --debug play one game. Leave out --until-sure and --audit.")
    check_outputs(out, csv, report, plots)
    if out:
        check_writable(out.parent)
    games = games or (BUDGET if until_sure else None)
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
    if until_sure:
        check_can_be_sure(plan)
    if audit:
        sample_of(plan, audit)
    kept, audited = out or _usual_file(plan), list[Audit]()
    given = {"--jobs": jobs > 1 and jobs, "--scheduler": scheduler, "--record": record, "--audit": audit}
    given |= {"--csv": csv, "--report": report, "--plots": plots, "--out": kept}
    again = [word for flag, value in given.items() if value for word in (flag, str(value))]
    again += ["--until-sure"] * until_sure
    with (
        tempfile.TemporaryDirectory(prefix="sushi-") as scratch,
        Results(kept or Path(scratch, "results"), plan) as results,
    ):
        try:
            with debugging(as_json) if debug else contextlib.nullcontext():
                _play(plan, results, 1 if debug else jobs, scheduler, record, until_sure)
            plan = replace(plan, games=results.count // plan.cells)
            if audit:
                with Results(audit_of(results.path), sample := sample_of(plan, audit)) as checked:
                    _play(sample, checked, jobs, scheduler, None, False)
                    audited = audits(Tally(plan, results), Tally(sample, checked))
        finally:  # a run that is stopped still reports the games that it finished
            summary = summarise(*(counted := tallies(plan, results)), audit=audited)
            if results.count:
                print_run_json(summary, results) if as_json else print_findings(counted, summary, results, again)
            elif kept and not out:
                kept.unlink(missing_ok=True)
            if kept and 0 < results.count < plan.total:
                print(f"Go on with: {commands.repeating(plan, plan.games, again)}", file=sys.stderr)
        write_outputs(counted[0], summary, results, csv, report, plots, quietly=as_json)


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


def _play(
    plan: Plan, results: Results, jobs: int, scheduler: str | None, record: Path | None, until_sure: bool
) -> None:
    with progress_bar(shown=plan.limit_s is not None) as progress:
        bar = progress.add_task(
            f"{results.count} of {plan.total} games played", total=plan.total, completed=results.count
        )

        def on_turn(turn: int) -> None:
            progress.update(bar, description=f"Game {results.count + 1} of {plan.total}, turn {turn}")

        rows = new_rows(plan, results, jobs, scheduler, record, on_turn if plan.game.physical else None)
        with contextlib.closing(rows):  # wherever Ctrl-C lands, the workers are ended
            for _ in until_settled(plan, results, rows) if until_sure else rows:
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
