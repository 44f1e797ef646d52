"""Adding up a run's rows as they come, in memory that does not grow with their number."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from sim3d.lab.evidence import Mean
from sim3d.lab.plan import Plan
from sim3d.lab.rows import Row

KEPT = 3  # examples of each kind
_KINDS_OF_FAULT = 20


@dataclass
class Record:
    """One player's, in one setting."""

    wins: Mean = field(default_factory=Mean)
    turns: Mean = field(default_factory=Mean)
    score: Mean = field(default_factory=Mean)
    forfeits: int = 0
    ended: Counter[int] = field(default_factory=Counter)  # by turn: games that ended on this player's move
    outlived: Counter[int] = field(default_factory=Counter)
    falls: Counter[tuple[str, int]] = field(default_factory=Counter)  # by cause and layer
    lost: list[tuple[int, Row]] = field(default_factory=list)  # the first few, with their numbers
    toppled: dict[str, tuple[int, Row]] = field(default_factory=dict)  # the first fall of each cause


@dataclass
class Duel:
    """How many deals gave one player each lead over another: as played, and had every forfeit gone either way."""

    played: Counter[float] = field(default_factory=Counter)
    worst: Counter[float] = field(default_factory=Counter)
    best: Counter[float] = field(default_factory=Counter)
    games: int = 0
    forfeits: int = 0


class Tally:
    def __init__(self, plan: Plan, rows: Iterable[Row]) -> None:
        count = len(plan.players)
        self.plan, self.games, self.contested = plan, 0, False
        self.records = [[Record() for _ in range(count)] for _ in plan.settings]
        self.overall = [Record() for _ in range(count)] if len(plan.settings) > 1 else self.records[0]
        self.duels: dict[tuple[int, int, int], Duel] = defaultdict(Duel)  # by setting, player and later player
        self.points = np.zeros((len(plan.settings), count, count))  # from games won against each other; a tie is half
        self.faults: Counter[str] = Counter()
        self.first_fault: dict[str, int] = {}
        numbered = enumerate(rows)
        while deal := list(itertools.islice(numbered, plan.cells * plan.seated)):
            self.games += len(deal)
            if len(plan.settings) > 1:  # one seed is one deal, in however many settings
                self._add_players(self.overall, deal)
            for setting in range(len(plan.settings)):
                self._add(setting, [(n, row) for n, row in deal if n % plan.cells // len(plan.tables) == setting])

    def _add(self, setting: int, deal: list[tuple[int, Row]]) -> None:
        plan = self.plan
        for number, row in deal:
            self.contested |= bool(row.winners)
            if row.forfeit and (row.forfeit.message in self.faults or len(self.faults) < _KINDS_OF_FAULT):
                self.faults[row.forfeit.message] += 1
                self.first_fault.setdefault(row.forfeit.message, number)
        self._add_players(self.records[setting], deal)
        if len(deal) == len(plan.tables) * plan.seated:  # half a deal would favour whoever had the better seat in it
            for pair in itertools.combinations(range(len(plan.players)), 2):
                self._add_duel(setting, *pair, deal)

    def _add_players(self, records: list[Record], deal: list[tuple[int, Row]]) -> None:
        for player, record in enumerate(records):
            if own := [(number, row) for number, row in deal if player in row.seats]:
                self._add_own(record, player, own)

    def _add_own(self, record: Record, player: int, games: list[tuple[int, Row]]) -> None:
        record.wins.add([float(player in row.winners) for _, row in games])
        record.turns.add([row.turns for _, row in games])
        record.score.add([row.scores[player] or 0 for _, row in games])
        for number, row in games:
            record.forfeits += bool(row.forfeit and row.forfeit.player == player)
            (record.ended if row.last == player and not row.forfeit else record.outlived)[row.turns] += 1
            if row.fall and row.last == player:
                record.falls[row.fall.cause, row.fall.layer] += 1
                record.toppled.setdefault(row.fall.cause, (number, row))
            if player not in row.winners and (row.winners or row.fall) and not row.forfeit:
                record.lost = sorted([*record.lost, (number, row)], key=lambda game: (game[1].turns, game[0]))[:KEPT]

    def _add_duel(self, setting: int, player: int, rival: int, deal: list[tuple[int, Row]]) -> None:
        """Alone, a deal goes to whoever did better on it."""
        own, other = ([row for _, row in deal if each in row.seats] for each in (player, rival))
        met = list(zip(own, other, strict=True)) if self.plan.seated == 1 else [(r, r) for r in own if rival in r.seats]
        leads = [(mine.payoffs[player] or 0.0) - (theirs.payoffs[rival] or 0.0) for mine, theirs in met]
        signs = [float((lead > 0) - (lead < 0)) for lead in leads]
        leads, spoilt = signs if self.plan.seated == 1 else leads, [bool(a.forfeit or b.forfeit) for a, b in met]
        self.points[setting, player, rival] += (len(signs) + sum(signs)) / 2
        self.points[setting, rival, player] += (len(signs) - sum(signs)) / 2
        duel = self.duels[setting, player, rival]
        duel.games, duel.forfeits = duel.games + len(met), duel.forfeits + sum(spoilt)
        for counts, instead in ((duel.played, None), (duel.worst, -1.0), (duel.best, 1.0)):
            each = (instead if instead and bad else lead for lead, bad in zip(leads, spoilt, strict=True))
            counts[round(sum(each) / len(met), 9) + 0.0] += 1
