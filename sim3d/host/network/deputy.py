"""A strategy in a guest's seat. Its code and its notes stay on its own machine."""

import contextlib
import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from sim3d.bots.roster import read_entrant
from sim3d.core.match import Match
from sim3d.core.notes import one_line
from sim3d.core.recording import unpack_recording
from sim3d.host.host import Client, Forfeit
from sim3d.host.messages import Calling, Company, Concede, Failed, Over, Play, Refused, Visit, YourMove
from sim3d.host.network.guest import Guest
from sim3d.host.strategies import Strategies
from sim3d.replay.resume import positions
from sim3d.system.errors import BadInput, Unavailable


@dataclass(frozen=True)
class Visited:
    match: Match  # at its end
    seat: int | None
    path: Path | None


class _Luck(random.Random):
    """The generator that the host drew from is made of the seed, so only its first draw has come."""

    def __init__(self, luck: int) -> None:
        super().__init__(luck)
        self._first: int | None = luck

    def getrandbits(self, k: int, /) -> int:
        first, self._first = self._first, None
        return first if first is not None and k == 64 else super().getrandbits(k)


def visit_with(visit: Visit, named: str | None, say: Callable[[str], None]) -> Visited:
    """With no strategy, it only waits for the end."""
    client: Client | None = None
    asked, answer, seat = -1, Play(0, ""), None
    with contextlib.ExitStack() as stack:
        guest = stack.enter_context(contextlib.closing(Guest(visit, strategy=True)))
        while not isinstance(update := guest.take(0.5), Over):
            match update:
                case Failed():
                    raise (BadInput if update.bad_input else Unavailable)(update.message)
                case Calling():
                    say("The link is lost. Calling again…")
                case Company():
                    seat = next(iter(update.yours), None)
                    if named and not client:
                        strategies = stack.enter_context(Strategies(update.game))
                        strategies.check(entrant := read_entrant(update.game, named))
                        client = strategies.seat([entrant])[0]
                case YourMove() if client:
                    try:
                        if update.made != asked:  # or else its answer was lost on the way
                            asked, answer = update.made, client(update.view, update.moves, _Luck(update.luck))
                        guest.note(answer.seat, asked, answer.note)
                        guest.send(answer)
                    except Forfeit as fault:
                        _give_up(guest, update.view.seat, update.made, str(fault), say)
                        asked = -1
                case Refused() if seat is not None:
                    _give_up(guest, seat, asked, f"{answer.origin} {update.reason}", say)
        *_, match = positions(unpack_recording(update.recording))
        return Visited(match, seat, guest.path)


def _give_up(guest: Guest, seat: int, made: int, fault: str, say: Callable[[str], None]) -> None:
    guest.note(seat, made, one_line(fault))
    say(f"Forfeit: {fault}")
    guest.send(Concede(seat))
