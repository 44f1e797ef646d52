"""A guest's end of the link. It calls again by itself whenever the link is lost."""

import contextlib
import queue
import socket
import threading
import time
import zlib
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
from websockets.exceptions import ConnectionClosed, InvalidMessage, WebSocketException
from websockets.frames import CloseCode
from websockets.sync.client import connect

from sim3d.core.notes import one_line
from sim3d.core.recording import MAX_BYTES, Recording, unpack_recording
from sim3d.core.registry import find_game, game_packages
from sim3d.host.messages import USUAL_PORT, Calling, Failed, Over, Refused, Seated, Update, Visit, YourMove
from sim3d.host.network.asking import MOST_BYTES, Join, Thanks, as_asked
from sim3d.host.network.booking import Ticket
from sim3d.host.network.channel import PATIENCE_S, Channel, Garbled, Refusal, call, tidied
from sim3d.host.network.door import QUIET, written
from sim3d.host.network.gathering import FINISHED, STOOD_IN
from sim3d.host.recorder import Recorder
from sim3d.host.wire import Reader
from sim3d.system.errors import BadInput

CALLING_S = 600.0  # for so long it tries to get back to a host that it has lost
_PAUSES_S = (0.02, 1.0)  # between calls: the first, and the longest
# The only classes that a host can have us make.
_PLAIN = ("sim3d.core.", "sim3d.physics.", "sim3d.piles.", "sim3d.families.", "sim3d.games.", "sim3d.host.messages")


def uri_of(address: str) -> str:
    """A name or a number, perhaps with a port; or a whole ws:// or wss:// address, as a tunnel gives."""
    address = address.strip()
    try:
        parts = urlsplit(address if "://" in address else f"ws://{address}")
        if parts.scheme in ("ws", "wss") and parts.hostname and not parts.username and " " not in address:
            parts.hostname.encode("idna")
            bare = f"ws://{written(parts.hostname, parts.port or USUAL_PORT)}"
            return address if "://" in address else bare
    except ValueError:
        pass
    raise BadInput(f"{address!r:.60} is not an address. One looks like 192.168.1.20:{USUAL_PORT}.")


class Guest:
    """What is asked while the link is down is dropped: on coming back it is shown the table, and asks afresh."""

    def __init__(self, visit: Visit, strategy: bool = False) -> None:
        if not tidied(visit.code):
            raise BadInput("Give the code that the host shows.")
        self._visit, self._uri = visit, uri_of(visit.address)
        self._ticket = Ticket(visit.code, "watcher" if visit.watches else "strategy" * strategy)
        self._join = Join(self._ticket.number, visit.name[:200], visit.watches, strategy)
        self.note = self._ticket.note  # which goes into our copy of the recording
        self.path: Path | None = None  # of the recording, once the game is over
        self._updates = queue.SimpleQueue[tuple[Channel | None, Update | YourMove]]()
        self._channel: Channel | None = None  # that is up
        self._answering: Channel | None = None  # that the last update which was taken came by
        self._sending, self._closed, self._admitted = threading.Lock(), threading.Event(), False
        threading.Thread(target=self._stay, daemon=True).start()

    def send(self, message: object) -> None:
        if not (asked := as_asked(message)):
            return
        if len(said := msgspec.json.encode(asked)) > MOST_BYTES - 64:
            self._updates.put(
                (self._answering, Refused(f"That is too large to send: the limit is {MOST_BYTES} bytes."))
            )
        elif self._answering:
            self._say(self._answering, said)

    def _say(self, channel: Channel, said: bytes) -> None:
        with self._sending, contextlib.suppress(ConnectionClosed):
            channel.send(said)

    def take(self, patience_s: float) -> Update | YourMove | None:
        try:
            self._answering, update = self._updates.get(timeout=patience_s)
        except queue.Empty:
            return None
        return update

    def receive(self, patience_s: float = 0) -> Update | None:
        update = self.take(patience_s)
        return None if isinstance(update, YourMove) else update

    def close(self) -> None:
        self._closed.set()
        self._ticket.put_away()
        if channel := self._channel:
            with contextlib.suppress(OSError):
                channel.socket.socket.shutdown(socket.SHUT_RDWR)

    def _stay(self) -> None:
        self._heard_at, pause_s = time.monotonic(), _PAUSES_S[0]
        while not self._closed.is_set():
            try:
                self._attend()
                return
            except BadInput as refusal:
                if not (self._visit.again and str(refusal) == FINISHED):
                    self._fail(str(refusal), bad_input=True)
                    return
            except (OSError, WebSocketException, Garbled) as error:
                if words := self._hopeless(error):
                    self._fail(*words)
                    return
            pause_s = _PAUSES_S[0] if self._channel else min(2 * pause_s, _PAUSES_S[1])
            if self._channel:
                self._updates.put((None, Calling()))
            self._channel = None
            self._closed.wait(pause_s)

    def _hopeless(self, error: Exception) -> tuple[str, bool] | None:
        """Why, and whether through the user's input."""
        address, waited_s = self._visit.address, time.monotonic() - self._heard_at
        if isinstance(error, ConnectionClosed) and error.rcvd and error.rcvd.code == CloseCode.POLICY_VIOLATION:
            return error.rcvd.reason, True
        if self._admitted or self._visit.again or not self._ticket.new:
            return (
                (f"The host at {address} has not answered for {CALLING_S:g} s.", False)
                if waited_s > CALLING_S
                else None
            )
        if isinstance(error, ConnectionClosed | InvalidMessage | ConnectionResetError) and waited_s < PATIENCE_S:
            return None
        cause = getattr(error, "strerror", None) or "it does not answer as sushi-table does"
        return f"Cannot reach a host at {address}: {cause}. Check the address, and the host's choice of network.", False

    def _fail(self, message: str, bad_input: bool) -> None:
        if self._ticket.new and not self._admitted:
            self._ticket.tear_up()
        self._updates.put((None, Failed(one_line(message), bad_input)))

    def _attend(self) -> None:
        with connect(
            self._uri,
            proxy=None,
            compression=None,
            user_agent_header=None,
            max_size=MAX_BYTES,
            ping_interval=PATIENCE_S / 2,
            ping_timeout=PATIENCE_S,
            close_timeout=1,
            logger=QUIET,
        ) as link:
            channel = call(link, self._visit.code)
            channel.send(msgspec.json.encode(self._join))
            reader, unpacker = Reader((*_PLAIN, *game_packages())), zlib.decompressobj()
            while not self._closed.is_set():
                update = _read(reader, unpacker, channel.receive())
                self._channel, self._admitted, self._heard_at = channel, True, time.monotonic()
                if isinstance(update, Over):
                    kept = self._keep(unpack_recording(update.recording))
                    self._say(channel, msgspec.json.encode(Thanks()))
                    self._ticket.tear_up()
                    link.close()  # first: whoever hears of the end may quit, and a reset would lose the thanks
                    self._updates.put((channel, Over(kept.packed())))
                    return
                self._updates.put((channel, replace(update, path="") if isinstance(update, Seated) else update))

    def _keep(self, recording: Recording) -> Recording:
        made, steps, notes = dict[int, int](), [], self._ticket.notes()
        for step in recording.steps:
            seat = step.seat or 0
            made[seat] = made.get(seat, -1) + 1
            own = notes.get((seat, made[seat])) if step.note != STOOD_IN else None
            steps.append(replace(step, note=one_line(step.note) if own is None else own))
        recording = replace(recording, steps=tuple(steps))
        with contextlib.suppress(OSError):
            path = Recorder(f"{find_game(recording.opening.game or '').id}-visit-{self._ticket.number[:4]}").path
            recording.save(path)
            self.path = path
        return recording


def _read(reader: Reader, unpacker: "zlib._Decompress", message: bytes) -> Update | YourMove:
    try:
        update = reader.read(unpacker.decompress(message, MAX_BYTES))
    except BadInput:  # a game that is not installed here
        raise
    except Exception as error:
        raise Refusal(f"The host sent a malformed message ({error!r:.80}).") from None
    if isinstance(update, Failed):
        raise Refusal(str(update.message))
    if not isinstance(update, Update | YourMove):
        raise Refusal("The host sent a malformed message.")
    return update
