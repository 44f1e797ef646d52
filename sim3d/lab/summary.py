"""All that a run says, as one value, which the table, the JSON and the report each show in their way."""

from dataclasses import dataclass
from typing import Any

from sim3d.bots.roster import written
from sim3d.lab import commands
from sim3d.lab.rows import versions
from sim3d.lab.tally import KEPT, Tally
from sim3d.lab.verdicts import Standing, Verdict, standings, verdicts


@dataclass(frozen=True)
class Finding:
    setting: dict[str, Any]
    players: list[Standing]
    verdicts: list[Verdict]


@dataclass(frozen=True)
class Pointer:
    """To a game that is worth a look."""

    text: str
    command: str


@dataclass(frozen=True)
class Summary:
    game: str
    options: dict[str, Any]
    physics: str
    seed: int
    versions: dict[str, str]
    players: list[Standing]  # over all settings
    settings: list[Finding]
    forfeits: list[Pointer]
    lost: list[Pointer]  # the first player's shortest defeats
    confirm: str


def summarise(tally: Tally) -> Summary:
    plan, first = tally.plan, tally.plan.settings[0]
    lost = sorted(
        (game for records in tally.records for game in records[0].lost), key=lambda game: (game[1].turns, game[0])
    )
    return Summary(
        plan.game.id,
        {name: value for name, value in first.setup.options.items() if name not in first.values},
        first.setup.physics.name,
        plan.seed,
        versions(),
        standings(tally),
        [Finding(each.values, standings(tally, n), verdicts(tally, n)) for n, each in enumerate(plan.settings)],
        [
            Pointer(f"{count} x {message}", commands.replaying(plan, tally.first_fault[message], None, "--debug"))
            for message, count in tally.faults.most_common()
        ],
        [
            Pointer(f"Turn {row.turns}: {row.reason}", commands.replaying(plan, number, row))
            for number, row in lost[:KEPT]
        ],
        commands.confirming(plan),
    )


def conditions(tally: Tally, summary: Summary) -> str:
    plan = tally.plan
    parts = [plan.game.title, *(f"{name}={written(value)}" for name, value in summary.options.items())]
    parts += [f"scene {plan.scene}"] * bool(plan.scene) + [f"physics {summary.physics}"] * plan.game.physical
    of = f" of {plan.total}" * (tally.games < plan.total)
    return f"{', '.join(parts)}. {tally.games}{of} game{'s' * (plan.total != 1)} from seed {plan.seed}."


def standing_cells(standing: Standing, contested: bool) -> dict[str, str]:
    """By heading. What follows a figure is its 95% interval."""

    def figure(value: float, interval: tuple[float, float] | None, digits: int = 1) -> str:
        return f"{value:.{digits}f}" + (f" ± {interval[1] - value:.{digits}f}" if interval else "")

    low, high = standing.win_rate_interval
    cells = {"Player": standing.name, "Games": str(standing.games)}
    if contested:
        cells["Wins"] = f"{standing.win_rate:.0%} ({100 * low:.0f}-{100 * high:.0f})"
    cells["Forfeits"] = str(standing.forfeits)
    cells["Score"] = figure(standing.mean_score, standing.mean_score_interval)
    cells["Turns"] = figure(standing.mean_turns, standing.mean_turns_interval)
    if standing.rating is not None:
        cells["Rating"] = figure(standing.rating, standing.rating_interval, 0)
    return cells
