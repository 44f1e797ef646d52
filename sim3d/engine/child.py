"""Another Python process, which runs the functions that it is sent, and can be killed at any moment.

multiprocessing would import the caller's script again, and refuses to start a process from a Dask worker.
"""

import contextlib
import math
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from typing import IO, Any, TypeVar

import psutil

R = TypeVar("R")

# Sets of text are then in one order in every process, and a second core is not spent on spinning BLAS threads.
_ENVIRONMENT = {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
_PROGRAM = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); from sim3d.engine.child import serve; serve()"


class Gone(Exception):
    """The process died, or was killed for taking too long."""

    def __init__(self, status: int, overdue: bool = False) -> None:
        super().__init__(status, overdue)
        self.status, self.overdue = status, overdue

    def __str__(self) -> str:
        named = self.status < 0 and -self.status in signal.valid_signals()
        return f"was ended by {signal.Signals(-self.status).name}" if named else f"exited with status {self.status}"


class Child:
    """Whatever it prints is thrown away. It ends by itself when its parent does."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | _ENVIRONMENT,
            start_new_session=True,  # Ctrl-C is for the parent, which then ends this
        )
        self._answers: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe:
            while answer := _receive(pipe):
                self._answers.put(answer)
        self._answers.put(None)

    def call(self, function: Callable[..., R], *arguments: Any, patience_s: float | None = None) -> R:
        """Returns what the function does, or raises what it raises."""
        assert self._process.stdin
        question = pickle.dumps((function, arguments), pickle.HIGHEST_PROTOCOL)
        try:
            _send(self._process.stdin, question)
            answer = self._wait(math.inf if patience_s is None else time.monotonic() + patience_s)
        except queue.Empty:
            raise Gone(self.close(), overdue=True) from None
        except (OSError, ValueError):
            answer = None
        if answer is None:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(2)
            raise Gone(self.close())
        value: R
        value, error = pickle.loads(answer)
        if error:
            raise error
        return value

    def _wait(self, until: float) -> bytes | None:
        """A little at a time, or Ctrl-C would not be heard on Windows."""
        while time.monotonic() < until:
            with contextlib.suppress(queue.Empty):
                return self._answers.get(timeout=0.5)
        raise queue.Empty

    def close(self) -> int:
        """Ends it, and all that it has started. Returns its exit status."""
        if self._process.poll() is None:
            with contextlib.suppress(psutil.Error):
                for offspring in psutil.Process(self._process.pid).children(recursive=True):
                    offspring.kill()
            self._process.kill()
        assert self._process.stdin
        with contextlib.suppress(OSError):
            self._process.stdin.close()
        return self._process.wait()


def _send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8) + message)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes | None:
    size = int.from_bytes(pipe.read(8))
    message = pipe.read(size) if 0 < size < 1 << 31 else b""
    return message if message and len(message) == size else None


def serve() -> None:
    questions, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    while question := _receive(questions):
        try:
            function, arguments = pickle.loads(question)
            answer = pickle.dumps((function(*arguments), None), pickle.HIGHEST_PROTOCOL)
        except Exception as error:
            error.add_note(f"In the other process:\n{traceback.format_exc()}")
            answer = pickle.dumps((None, error))
        _send(answers, answer)
