"""What a run has shown: each player's standing, and whether one is better than another."""

from dataclasses import dataclass

from sim3d.lab import evidence
from sim3d.lab.evidence import Interval
from sim3d.lab.tally import Duel, Tally


@dataclass(frozen=True)
class Standing:
    name: str
    games: int
    wins: int
    win_rate: float
    win_rate_interval: Interval
    forfeits: int
    mean_score: float
    mean_score_interval: Interval | None
    mean_turns: float
    mean_turns_interval: Interval | None
    rating: float | None
    rating_interval: Interval | None


@dataclass(frozen=True)
class Verdict:
    player: int
    rival: int
    verdict: str  # "better", "worse", "cannot tell" or "withheld"
    lead: float  # in the share of games won, from -1 to 1
    lead_interval: Interval
    deals: int
    forfeits: int
    more_games: int | None  # to add to `--games`
    text: str


def standings(tally: Tally, setting: int | None = None) -> list[Standing]:
    """In one setting, or over all."""
    plan, table = tally.plan, []
    records, points = (
        (tally.overall, tally.points.mean(axis=0))
        if setting is None
        else (tally.records[setting], tally.points[setting])
    )
    ratings = evidence.ratings(points) if plan.rated else [(None, None)] * len(records)
    for name, record, rating in zip(plan.names, records, ratings, strict=True):
        wins, score, turns = record.wins, record.score, record.turns
        figures = (
            wins.value,
            wins.rate_interval,
            record.forfeits,
            score.value,
            score.interval,
            turns.value,
            turns.interval,
        )
        table.append(Standing(name, wins.games, round(wins.total), *figures, *rating))
    return table


def verdicts(tally: Tally, setting: int) -> list[Verdict]:
    """Of the first player against each other. They share the 5%, with each other and with those of other settings."""
    plan = tally.plan
    alpha = evidence.ALPHA / max((len(plan.players) - 1) * len(plan.settings), 1)
    if plan.seated > 1 and not tally.contested:  # a team has one result
        return []
    duels = ((rival, tally.duels[setting, 0, rival]) for rival in range(1, len(plan.players)))
    return [_judge(tally, rival, duel, alpha) for rival, duel in duels if duel.games]


def _judge(tally: Tally, rival: int, duel: Duel, alpha: float) -> Verdict:
    plan, deals = tally.plan, duel.played.total()
    name, other = plan.names[0], plan.names[rival]
    ways = {evidence.direction(leads, alpha) for leads in (duel.worst, duel.best)}
    lead, (low, high), more = evidence.mean_of(duel.played), evidence.lead_interval(duel.played, alpha), None
    worst, best = evidence.mean_of(duel.worst), evidence.mean_of(duel.best)
    if len(ways) > 1 or (worst <= 0 <= best and best - worst > 2 * evidence.LEAST_LEAD):  # more games would not help
        word, said = "withheld", f"No verdict on {name} against {other}: the forfeits could change it."
    elif ways != {0}:
        word = "better" if ways == {1} else "worse"
        said = f"{name} is {word} than {other}."
    else:
        more = _rounded_up(evidence.more_deals(duel.played, alpha)) * plan.seated
        small = f" for a lead of {100 * evidence.LEAST_LEAD:.0f} points" * (abs(lead) < evidence.LEAST_LEAD)
        word, said = "cannot tell", f"{name} against {other}: cannot tell yet, about {more} more games{small}."
    share = "deals won" if plan.seated == 1 else "win rate"
    size = f"Lead in {share}: {100 * lead:+.0f} points ({100 * low:+.0f} to {100 * high:+.0f})"
    basis = f"{deals} deal{'s' * (deals != 1)}, {duel.forfeits} forfeit{'s' * (duel.forfeits != 1)}"
    return Verdict(0, rival, word, lead, (low, high), deals, duel.forfeits, more, f"{said} {size}, from {basis}.")


def _rounded_up(count: int) -> int:
    """To two figures."""
    step: int = 10 ** max(len(str(count)) - 2, 0)
    return -(-count // step) * step
