"""A run: a plan's games, played wherever was asked, and kept as they come."""

import contextlib
from collections.abc import Generator
from dataclasses import replace
from pathlib import Path

from sim3d.lab.cluster import Cluster
from sim3d.lab.plan import Plan
from sim3d.lab.results import Results, fingerprint
from sim3d.lab.rows import Row
from sim3d.lab.series import OnTurn, play_here, play_on
from sim3d.lab.workers import Processes, Workers
from sim3d.system.errors import BadInput, whole_number
from sim3d.system.files import check_writable, write_atomically

MAX_JOBS = 256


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
