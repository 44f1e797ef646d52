"""Checking the verdicts of the level `statics`, by playing some of their deals again at `fast`."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sim3d.lab.evidence import Interval
from sim3d.lab.plan import Plan
from sim3d.lab.results import Results, audit_of, stored_plan, stored_rows
from sim3d.lab.tally import Tally
from sim3d.lab.verdicts import Difference, Verdict, differences, verdicts
from sim3d.system.errors import BadInput, whole_number


@dataclass(frozen=True)
class Audit:
    setting: dict[str, Any]
    player: int
    rival: int | None  # None if the player was set against itself in the first setting
    outcome: str  # "held", "overturned", "shifted" or "open"
    lead: float  # at `fast`
    lead_interval: Interval
    deals: int
    text: str


def sample_of(plan: Plan, deals: int) -> Plan:
    """Its first deals, which are as good a sample as any: each has a seed of its own."""
    if not plan.game.physical or plan.settings[0].setup.physics.name != "statics":
        raise BadInput("An audit checks a run at the level statics, of a game that has physics.")
    if whole_number("audit", deals) < 1:
        raise BadInput(f"An audit plays 1 deal or more, not {deals}.")
    return replace(plan.at_level("fast"), games=min(deals * plan.seated, plan.games))


def _claims(tally: Tally) -> dict[tuple[int, int, int | None], Verdict | Difference]:
    values, found = (
        [each.values for each in tally.plan.settings],
        dict[tuple[int, int, int | None], Verdict | Difference](),
    )
    for setting in range(len(values)):
        found |= {(setting, 0, verdict.rival): verdict for verdict in verdicts(tally, setting)}
    return found | {(values.index(each.setting), each.player, None): each for each in differences(tally)}


def audits(rough: Tally, fine: Tally) -> list[Audit]:
    plan, checks, found = rough.plan, _claims(fine), []
    for (setting, player, rival), claim in _claims(rough).items():
        if not (check := checks.get((setting, player, rival))):
            continue
        (low, high), words = check.lead_interval, {claim.verdict, check.verdict}
        if words in ({"better"}, {"worse"}):
            outcome, said = "held", "the verdict held"
        elif words == {"better", "worse"}:
            outcome, said = "overturned", "the verdict was overturned"
        elif low > claim.lead_interval[1] or high < claim.lead_interval[0]:
            outcome, said = "shifted", "the lead did not hold"
        else:
            outcome, said = "open", "nothing was contradicted, but these deals settle nothing"
        against = f"against {plan.settings[0].label if rival is None else plan.names[rival]}"
        subject = " ".join(filter(None, (plan.names[player], plan.settings[setting].label, against)))
        size = f"{100 * check.lead:+.0f} points ({100 * low:+.0f} to {100 * high:+.0f}) on {check.deals} deal"
        size += "s" * (check.deals != 1)
        text = f"Audit of {subject}: {said}. The lead is {size} at fast, and {100 * claim.lead:+.0f} at statics."
        found.append(
            Audit(plan.settings[setting].values, player, rival, outcome, check.lead, (low, high), check.deals, text)
        )
    return found


def stored_audits(rough: Tally, results: Path) -> list[Audit]:
    if not stored_rows(path := audit_of(results)):
        return []
    with Results(path, sample := stored_plan(path)) as checked:
        return audits(rough, Tally(sample, checked))
