"""Work spread over processes. Threads would not help: stepping holds the GIL."""

import multiprocessing
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def in_parallel(work: Callable[[T], R], items: Sequence[T], jobs: int, apart: bool = False) -> Iterator[tuple[int, R]]:
    """Each item's index and result, as they finish. One job runs in this process, unless it must be `apart`."""
    jobs = min(jobs, len(items))
    if jobs <= 1 and not apart:
        yield from enumerate(map(work, items))
        return
    others = set(multiprocessing.active_children())
    # Ctrl-C is for this process, which then ends the others.
    context, deaf = multiprocessing.get_context("spawn"), (signal.SIGINT, signal.SIG_IGN)
    with ProcessPoolExecutor(jobs, context, signal.signal, deaf) as pool:
        try:
            futures = {pool.submit(work, item): index for index, item in enumerate(items)}
            for future in as_completed(futures):
                yield futures[future], future.result()
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise
