"""Results that were kept: showing a run again, and tidying the folder of runs."""

import datetime
import importlib
from pathlib import Path
from typing import Annotated

import typer

from sim3d.cli import flags
from sim3d.cli.findings import print_findings, print_run_json
from sim3d.cli.output import console, print_json, progress_bar, table
from sim3d.lab.audit import stored_audits
from sim3d.lab.results import Results, audit_of, stored_plan, stored_rows
from sim3d.lab.sheet import write_csv
from sim3d.lab.summary import Summary, summarise
from sim3d.lab.tally import Tally, tallies
from sim3d.system.errors import BadInput, printable
from sim3d.system.extras import need
from sim3d.system.files import check_file_name, check_writable, user_folder

Csv = Annotated[Path | None, typer.Option(metavar="FILE", help="Write the games as a spreadsheet.")]
Page = Annotated[Path | None, typer.Option(metavar="FILE", help="Write plots and clips as one HTML file.")]
Plots = Annotated[Path | None, typer.Option(metavar="DIR", help="Write each plot here, as SVG and PNG.")]


def report(
    results: Annotated[Path, typer.Argument(metavar="RESULTS", help="A run's file; `sushi runs` lists them.")],
    csv: Csv = None,
    report: Page = None,
    plots: Plots = None,
    as_json: flags.Json = False,
) -> None:
    """Show a run again from its results. It plays nothing, so its strategies may have changed or gone.

    Example: sushi report study.jsonl --report study.html
    """
    check_outputs(results, csv, report, plots)
    with Results(results, plan := stored_plan(results)) as kept:
        if not kept.count:
            raise BadInput(f"{results} holds no finished game.")
        found = tallies(plan, kept)
        summary = summarise(*found, audit=stored_audits(found[0], results), made_with=kept.versions)
        print_run_json(summary, kept) if as_json else print_findings(found, summary, kept, ["--out", str(results)])
        write_outputs(found[0], summary, kept, csv, report, plots, quietly=as_json)


def check_outputs(out: Path | None, csv: Path | None, page: Path | None, plots: Path | None) -> None:
    """Before the games, not after them."""
    paths = [path for path in (out, csv, page) if path]
    if len({path.resolve() for path in paths}) < len(paths):
        raise BadInput("--out, --csv and --report each need a file of their own.")
    for path, suffixes in ((csv, (".csv",)), (page, (".html", ".htm"))):
        if path and path.suffix.lower() not in suffixes:
            raise BadInput(f"Cannot write to {path}: its name must end in {suffixes[0]}.")
    for path in paths:
        check_file_name(path)
    for folder in filter(None, (csv and csv.parent, page and page.parent, plots)):
        check_writable(folder)
    if page or plots:
        need("report", "--report" if page else "--plots")


def write_outputs(
    tally: Tally,
    summary: Summary,
    results: Results,
    csv: Path | None,
    page: Path | None,
    plots: Path | None,
    quietly: bool,
) -> None:
    if csv:
        write_csv(csv, tally.plan, results)
    if plots:
        importlib.import_module("sim3d.lab.report.page").write_plots(plots, tally, summary)
    if page:
        with progress_bar() as progress:
            bar = progress.add_task("Writing the report", total=1)
            write_report = importlib.import_module("sim3d.lab.report.page").write_report
            write_report(page, tally, summary, lambda share: progress.update(bar, completed=share))
    if not quietly and (csv or page or plots):
        print(printable(f"Wrote {' and '.join(str(path) for path in (csv, page, plots) if path)}"))


def runs(
    prune: Annotated[
        int | None, typer.Option(min=0, max=100_000, metavar="DAYS", help="Delete those not added to for so many days.")
    ] = None,
    as_json: flags.Json = False,
) -> None:
    """List the runs that were kept without --out.

    Example: sushi runs --prune 90
    """
    found, now = [], datetime.datetime.now()
    for path in sorted((user_folder() / "runs").glob("*.jsonl")):
        try:
            plan, when = stored_plan(path), datetime.datetime.fromtimestamp(path.stat().st_mtime)
        except BadInput:  # it is not ours to list, or to delete
            continue
        entry = {"file": str(path), "game": plan.game.id, "players": plan.names, "games": stored_rows(path)}
        old = prune is not None and now - when >= datetime.timedelta(prune)
        found.append(entry | {"date": f"{when:%Y-%m-%d}", "deleted": old})
        if old:
            path.unlink()
            audit_of(path).unlink(missing_ok=True)
    if as_json:
        print_json(found)
    elif prune is not None:
        print(f"Deleted {sum(bool(entry['deleted']) for entry in found)} of {len(found)} runs.")
    else:
        listing = table("File", "Players", ">Games")
        for entry in found:
            listing.add_row(printable(Path(str(entry["file"])).name), ", ".join(entry["players"]), str(entry["games"]))  # type: ignore[arg-type]
        console().print(
            listing if found else "No runs are kept yet.", f"In {printable(str(user_folder() / 'runs'))}", sep="\n"
        )
