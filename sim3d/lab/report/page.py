"""Putting the report together. The template escapes everything but the plots, which escape their own text."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

import jinja2

from sim3d.lab import commands
from sim3d.lab.report import plots
from sim3d.lab.report.clips import collapses
from sim3d.lab.summary import conditions, standing_cells, summarise
from sim3d.lab.tally import Tally
from sim3d.system.files import write_atomically

MOST_CURVES = 12  # settings that get a plot of their own


def _matrix(tally: Tally) -> list[list[float | None]]:
    points = tally.points.sum(axis=0)
    return [
        [float(won / (won + lost)) if won + lost else None for won, lost in zip(row, column, strict=True)]
        for row, column in zip(points, points.T, strict=True)
    ]


def write_report(path: Path, tally: Tally, progress: Callable[[float], None]) -> None:
    plan, summary = tally.plan, summarise(tally)
    falls = {
        name: counts
        for player, name in enumerate(plan.names)
        if (counts := sum((records[player].falls for records in tally.records), Counter[tuple[str, int]]()))
    }
    measures = [("win_rate", "Games won")] * tally.contested + [("mean_score", "Mean score")]
    curves = list(zip(plan.settings, tally.records, strict=True))[:MOST_CURVES] if falls else []
    template = jinja2.Template(
        Path(__file__).with_name("page.html").read_text(encoding="utf-8"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    page = template.render(
        plan=plan,
        summary=summary,
        conditions=conditions(tally, summary),
        findings=[
            (setting.label, finding.verdicts, [standing_cells(each, tally.contested) for each in finding.players])
            for setting, finding in zip(plan.settings, summary.settings, strict=True)
        ],
        sweeps=[plots.sweep_plot(tally, summary, *measure) for measure in measures if len(plan.settings) > 1],
        matrix=_matrix(tally) if any(finding.verdicts for finding in summary.settings) else [],
        curves=[(setting.label, plots.survival_curves(plan.names, records)) for setting, records in curves],
        falls=plots.falls_by_layer(falls) if falls else "",
        collapses=collapses(tally, progress),
        again=commands.repeating(plan, plan.games),
    )
    write_atomically(path, page.encode(errors="replace"))
