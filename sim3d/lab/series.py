"""Playing the games of a plan, here or on other processes, and handing them back in order."""

import pickle
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass

from sim3d.bots.guest import Forfeit
from sim3d.bots.host import Host
from sim3d.bots.roster import ask, make_bot
from sim3d.engine.errors import Unavailable
from sim3d.engine.match import Match, annotate, forfeit, game_of, last_step, open_match, recording_of
from sim3d.engine.pile import Pile
from sim3d.lab.plan import Fixture, Plan
from sim3d.lab.rows import Fall, Fault, Row, versions
from sim3d.lab.workers import Workers

MAX_MOVES = 100_000  # no game of ours comes near it, unless a strategy stalls
_BATCH_S, _MOST_IN_A_BATCH = 0.3, 1000  # a quick game costs less than sending it
_AHEAD = 32  # batches a worker, finished or not, beyond the oldest that is still wanted

OnTurn = Callable[[int], None]
Played = tuple[Row, bytes | None]  # with its recording, if that was asked for


def play_out(match: Match, bots: Sequence[str]) -> None:
    """Finish a match with the named bot at each seat."""
    strategies = [make_bot(type(game_of(match)), bot) for bot in bots]
    while match.to_move:
        seat = match.to_move[0]
        match.play(seat, ask(match, seat, strategies[seat]))


def play(plan: Plan, fixture: Fixture, host: Host, on_turn: OnTurn | None = None) -> tuple[Match, Row]:
    setting = plan.settings[fixture.setting]
    match = open_match(plan.setup(fixture), fixture.seed)
    movers, game = host.seat([setting.entrants[index] for index in fixture.seats]), game_of(match)
    fault, made = None, 0
    while match.to_move:
        seat, before, made = match.to_move[0], game.pile, made + 1
        if on_turn:
            on_turn(game.begun)
        try:
            mover = movers[seat]
            assert mover
            if made > MAX_MOVES and setting.entrants[fixture.seats[seat]].source:
                raise Forfeit(f"{plan.names[fixture.seats[seat]]}: the game had not ended after {MAX_MOVES} moves")
            move, note = mover(match, seat)
        except Forfeit as error:
            if plan.limit_s is None:
                raise
            forfeit(match, seat, str(error))
            fault = Fault(fixture.seats[seat], str(error))
        else:
            match.play(seat, move)
            annotate(match, note)
    result, seat_of = game.result, {index: seat for seat, index in enumerate(fixture.seats)}
    everyone = range(len(plan.players))
    return match, Row(
        seed=fixture.seed,
        setting=setting.values,
        seats=fixture.seats,
        turns=result.turns,
        scores=tuple(result.scores[seat_of[index]] if index in seat_of else None for index in everyone),
        payoffs=tuple(result.payoffs[seat_of[index]] if index in seat_of else None for index in everyone),
        winners=tuple(sorted(fixture.seats[seat] for seat in result.winners)),
        reason=result.reason,
        last=fixture.seats[seat] if made else fixture.seats[0],
        forfeit=fault,
        fall=_fall(match, before) if made and game.pile.poses and not game.race else None,
    )


def _fall(match: Match, before: Pile) -> Fall | None:
    from sim3d.replay.cause import find_cause  # SciPy is slow to import

    step = last_step(match)
    if not step.outcome or step.outcome.fell_s is None:
        return None
    cause = find_cause(game_of(match).setup.scene, before, step.outcome, step.move.startswith("tap"))
    return Fall(cause.kind, cause.layer)


def _played(plan: Plan, number: int, host: Host, record: bool, on_turn: OnTurn | None = None) -> Played:
    match, row = play(plan, plan.fixture(number), host, on_turn)
    return row, recording_of(match).packed() if record else None


class _Worker(threading.local):
    """Strategies' processes are kept from batch to batch, for as long as the plan is the same."""

    packed = b""
    plan: Plan
    host: Host | None = None


_worker = _Worker()


def play_batch(packed: bytes, wanted: dict[str, str], numbers: range, record: bool) -> tuple[list[Played], float]:
    if differing := [
        f"{name} {have}, not {wanted.get(name)}" for name, have in versions().items() if have != wanted.get(name)
    ]:
        raise Unavailable(
            f"A worker has {'; '.join(differing)}, so its games would differ. Install the same everywhere."
        )
    if packed != _worker.packed or not _worker.host:
        if _worker.host:
            _worker.host.close()
        _worker.packed, _worker.plan = packed, pickle.loads(packed)
        _worker.host = Host(_worker.plan.game, _worker.plan.limit_s)
    start = time.monotonic()
    return [_played(_worker.plan, number, _worker.host, record) for number in numbers], time.monotonic() - start


def play_here(plan: Plan, first: int, record: bool, on_turn: OnTurn | None = None) -> Iterator[Played]:
    with Host(plan.game, plan.limit_s) as host:
        for number in range(first, plan.total):
            yield _played(plan, number, host, record, on_turn)


@dataclass
class _Pace:
    """Only the size of a batch depends on the clock."""

    size: int = 1

    def note(self, games: int, seconds: float) -> None:
        self.size = max(1, min(int(_BATCH_S * games / max(seconds, 1e-6)), 4 * self.size, _MOST_IN_A_BATCH))


def play_on(workers: Workers, plan: Plan, first: int, record: bool) -> Iterator[Played]:
    """In order, or a run that is stopped would have kept its short games and lost its long ones."""
    packed, pace = pickle.dumps(plan), _Pace()
    batches: deque[Future[tuple[list[Played], float]]] = deque()
    while batches or first < plan.total:
        count, busy = workers.count, [batch for batch in batches if not batch.done()]
        while first < plan.total and len(busy) < 2 * count and len(batches) < _AHEAD * count:
            numbers = range(first, first := min(first + pace.size, plan.total))
            busy.append(workers.submit(play_batch, packed, versions(), numbers, record))
            batches.append(busy[-1])
        if not batches[0].done():
            wait(busy, 1, FIRST_COMPLETED)  # without a timeout, Ctrl-C is not heard on Windows
        while batches and batches[0].done():
            played, seconds = batches.popleft().result()
            pace.note(len(played), seconds)
            yield from played
