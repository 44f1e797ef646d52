"""How a run scales: with a second worker, and with ten times the games."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

import psutil

import sim3d
from sim3d.bench.figures import Bench, Figure
from sim3d.system.errors import Unavailable


def _seconds(games: int, jobs: int) -> float:
    """By the wall clock, with the workers' start."""
    start = time.monotonic()
    sim3d.run("sushi-tower", ["novice", "novice"], games, 0, physics="statics", jobs=jobs)
    return time.monotonic() - start


def _peak_mb(games: int) -> float:
    """Of the whole command and its workers, to the last line of its JSON."""
    with tempfile.TemporaryDirectory() as home:
        words = f"-m sim3d run oinker --players random,random --games {games} --jobs 2 --seed 0 --json".split()
        run = psutil.Popen([sys.executable, *words], stdout=subprocess.DEVNULL, env=os.environ | {"SUSHI_HOME": home})
        peaks: dict[int, int] = {}
        while run.poll() is None:
            with contextlib.suppress(psutil.Error):
                for process in (run, *run.children()):
                    peaks[process.pid] = max(peaks.get(process.pid, 0), process.memory_info().rss)
            time.sleep(0.05)
    if run.returncode:
        raise Unavailable("The run whose memory was to be measured has failed.")
    return sum(peaks.values()) / 1e6


def measure(bench: Bench) -> Iterator[Figure]:
    games, name = bench.size(600, 2000), "Two workers against one"
    if (os.cpu_count() or 1) < 2:
        yield Figure(name, None, "x", at_least=1.7, note="this machine has one core")
    else:
        _seconds(2, 1)  # loads what it needs
        yield Figure(name, _seconds(games, 1) / _seconds(games, 2), "x", at_least=1.7, note=f"{games} tower games")
    few, many = _peak_mb(10_000), _peak_mb(100_000)
    yield Figure(
        "Memory at 100,000 card games against 10,000", many / few, "x", at_most=1.05, note=f"{many:.0f} MB in all"
    )
