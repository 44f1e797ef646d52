"""The process that hosts a window's game. Stepping holds the GIL, so a thread would make the window wait."""

from pathlib import Path

from sim3d.bots.roster import read_entrant
from sim3d.core.match import recording_of
from sim3d.core.owner import first_seat, open_match
from sim3d.core.recording import Recording, read_recording, unpack_recording
from sim3d.host.audience import Audience
from sim3d.host.company import going_on
from sim3d.host.host import Host
from sim3d.host.link import Link
from sim3d.host.messages import Begin, Continue, Failed, Start, TakeOver, Update
from sim3d.host.recorder import Recorder, was_hosted
from sim3d.host.strategies import Strategies
from sim3d.system.chance import fresh_seed
from sim3d.system.child import Child, Gone, Pipe
from sim3d.system.errors import BadInput


class LocalHost:
    """The window's end of it. It takes a second to start, so it may be started before the game is chosen."""

    def __init__(self) -> None:
        self._child = Child("sim3d.host.serving:serve", heard=True)
        self._link = Link(self._child)

    def send(self, message: object) -> None:
        self._link.send(message)

    def receive(self, patience_s: float = 0) -> Update | None:
        try:
            update: Update | None = self._link.receive(patience_s)
        except Gone as gone:
            return Failed(f"The process that runs the game {gone}.")
        return update

    def close(self) -> None:
        self._child.close()


def serve(pipe: Pipe) -> None:
    link = Link(pipe)
    try:
        host_game(link, link.receive())
    except BadInput as error:
        link.send(Failed(str(error), bad_input=True))
        while pipe.receive():
            pass


def host_game(link: Link, start: Start) -> None:
    if (isinstance(start, Begin) and start.invite) or (isinstance(start, Continue) and was_hosted(Path(start.path))):
        _host_guests(link, start)
    if isinstance(start, Begin):
        setup, recording = start.setup, _deal(start)
    else:
        recording = read_recording(start.path) if isinstance(start, Continue) else unpack_recording(start.recording)
        setup = going_on(recording, taken_over=isinstance(start, TakeOver))
    recorder = Recorder(setup.game.id, Path(start.path) if isinstance(start, Continue) else None)
    audience = Audience(link, setup, recorder)
    entrants = [read_entrant(setup.game, player.bot) if player.bot else None for player in setup.players]
    with Strategies(setup.game) as strategies:
        Host(audience.seat(recording, isinstance(start, Begin)), strategies.seat(entrants), audience).run()


def _deal(start: Begin) -> Recording:
    seed = fresh_seed() if start.seed is None else start.seed
    while start.first not in (None, first_seat(seed, len(start.setup.players))):
        seed += 1
    return recording_of(open_match(start.setup, seed))


def _host_guests(link: Link, start: Begin | Continue) -> None:
    from sim3d.host.network.hosting import host_again, host_anew  # a game at one screen loads nothing of the network

    if isinstance(start, Continue):
        host_again(link, Path(start.path), None)
    elif start.invite:
        host_anew(link, start.setup, start.seed, start.invite, None)
