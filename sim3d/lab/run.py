"""A run: a plan's games, played wherever was asked, and kept as they come."""

import contextlib
from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from sim3d.lab.audit import audits, sample_of
from sim3d.lab.cluster import Cluster
from sim3d.lab.plan import Plan
from sim3d.lab.results import Results, audit_of, fingerprint
from sim3d.lab.rows import Row
from sim3d.lab.series import OnTurn, play_here, play_on
from sim3d.lab.summary import summarise
from sim3d.lab.tally import Tally, tallies
from sim3d.lab.verdicts import is_settled
from sim3d.lab.workers import Processes, Workers
from sim3d.system.errors import BadInput, whole_number
from sim3d.system.files import check_writable, write_atomically

MAX_JOBS = 256
BUDGET = 2000  # games at each table, for a run that goes on until it is sure


def new_rows(
    plan: Plan,
    results: Results | None,
    jobs: int = 1,
    scheduler: str | None = None,
    record: Path | None = None,
    on_turn: OnTurn | None = None,
) -> Generator[Row, None, None]:
    """The games that `results` lacks."""
    if not 1 <= whole_number("jobs", jobs) <= MAX_JOBS:
        raise BadInput(f"jobs is from 1 to {MAX_JOBS}, not {jobs}.")
    if record:
        check_writable(record)
    if (first := results.count if results else 0) == plan.total:
        return
    jobs, stem = min(jobs, plan.total - first), f"{plan.game.id}-{fingerprint(plan)}"  # no other run's are replaced
    workers: Workers | None = Cluster(scheduler) if scheduler is not None else Processes(jobs) if jobs > 1 else None
    with contextlib.closing(workers) if workers else contextlib.nullcontext():
        games = (
            play_on(workers, plan, first, bool(record)) if workers else play_here(plan, first, bool(record), on_turn)
        )
        for number, (row, recording) in enumerate(games, first):
            if record and recording:
                row = replace(row, recording=str(record / f"{stem}-{number + 1}.sushi"))
                write_atomically(Path(row.recording or ""), recording)
            if results:
                results.append(row)
            yield row


def check_can_be_sure(plan: Plan) -> None:
    if len(plan.players) == len(plan.settings) == 1:
        raise BadInput("To be sure of something, a run needs two players or a sweep.")


def until_settled(plan: Plan, kept: Iterable[Row], new: Iterable[Row]) -> Iterator[Row]:
    """The new rows, up to the first whole deal after which every verdict is in."""
    size, tally, deal = plan.cells * plan.seated, Tally(plan), list[Row]()
    for is_new, rows in enumerate((kept, new)):
        if is_new and not deal and is_settled(tally):
            return
        for row in rows:
            yield from [row] * is_new
            deal.append(row)
            if len(deal) == size:
                tally.add_deal(deal)
                deal = []
                if is_new and is_settled(tally):
                    return


def findings(
    plan: Plan,
    out: Path | None,
    jobs: int,
    scheduler: str | None,
    record: Path | None,
    until_sure: bool,
    audit: int | None,
) -> dict[str, Any]:
    """A whole run, as plain lists and dicts."""
    if until_sure:
        check_can_be_sure(plan)
    if audit is not None:
        sample_of(plan, audit)
    with Results(out, plan) if out else contextlib.nullcontext() as results:
        rows = list(results or ())
        with contextlib.closing(new_rows(plan, results, jobs, scheduler, record)) as new:
            rows += list(until_settled(plan, rows, new) if until_sure else new)
    plan = replace(plan, games=len(rows) // plan.cells)
    counted, audited = tallies(plan, rows), []
    if sample := audit and sample_of(plan, audit):
        with Results(audit_of(out), sample) if out else contextlib.nullcontext() as checked:
            fine = [*(checked or ()), *new_rows(sample, checked, jobs, scheduler)]
        audited = audits(counted[0], Tally(sample, fine))
    return dict(msgspec.json.decode(msgspec.json.encode(vars(summarise(*counted, audit=audited)) | {"results": rows})))
