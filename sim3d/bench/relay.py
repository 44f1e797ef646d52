"""A poor line between a guest and a host on this machine: late, and apt to be cut."""

import contextlib
import math
import queue
import socket
import threading
import time
from collections.abc import Callable

from sim3d.host.messages import LOOPBACK


class Relay:
    """Each connection is cut once it has carried as many bytes as `lifetime` gives."""

    def __init__(self, port: int, delay_s: float = 0, lifetime: Callable[[], float] = lambda: math.inf) -> None:
        self._port, self._delay_s, self._lifetime = port, delay_s, lifetime
        self._listener = socket.create_server((LOOPBACK, 0))
        self.address = f"{LOOPBACK}:{self._listener.getsockname()[1]}"
        self.cuts, self.carried = 0, bytearray()
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while near := self._listener.accept()[0]:
                threading.Thread(target=self._connect, args=(near,), daemon=True).start()

    def _connect(self, near: socket.socket) -> None:
        with near, contextlib.suppress(OSError), socket.create_connection((LOOPBACK, self._port)) as far:
            line, left = queue.SimpleQueue[tuple[float, socket.socket, bytes]](), self._lifetime()
            for source, sink in ((near, far), (far, near)):
                source.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                threading.Thread(target=self._read, args=(source, sink, line), daemon=True).start()
            while left > 0 and (packet := line.get())[2]:
                due, sink, content = packet
                time.sleep(max(due - time.monotonic(), 0))
                sink.sendall(content[: int(min(left, len(content)))])
                self.carried += content
                left -= len(content)
            self.cuts += left <= 0
            for end in (near, far):
                with contextlib.suppress(OSError):
                    end.shutdown(socket.SHUT_RDWR)

    def _read(
        self, source: socket.socket, sink: socket.socket, line: "queue.SimpleQueue[tuple[float, socket.socket, bytes]]"
    ) -> None:
        with contextlib.suppress(OSError):
            while content := source.recv(1 << 16):
                line.put((time.monotonic() + self._delay_s, sink, content))
        line.put((0, sink, b""))

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
