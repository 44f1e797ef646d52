"""No process and no temporary file outlives a run, however the run ends."""

import contextlib
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from tests.shell import SUSHI

IN_PYTHON, IN_C = "while True: pass", "re.match('(a*)*b', 'a' * 99)"  # the second lets no other thread run


def alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize(
    ("ending", "loop", "flags"),
    [
        ("SIGKILL", IN_C, "--games 2 --jobs 2"),
        ("SIGTERM", IN_C, ""),
        ("SIGHUP", IN_PYTHON, "--games 2 --jobs 2"),
        ("SIGTERM", IN_C, "--debug"),
    ],
)
def test_no_child_outlives_its_parent(heeding_signals, strategy, tmp_path, ending, loop, flags):
    if sys.platform == "win32" and ending != "SIGTERM":
        pytest.skip("Windows has one way to end a process")
    mine = strategy(f"""
        import pathlib, re, subprocess, sys
        def choose(view, moves, rng):
            if {"--debug" not in flags}:
                subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
            pathlib.Path(__file__).with_name("looping").touch()
            {loop}
    """)
    (scratch := tmp_path / "scratch").mkdir()
    run = psutil.Popen(
        [*SUSHI, "run", "order-up", "--players", mine, "--limit", "600", *flags.split()],
        env=os.environ | {"TMPDIR": str(scratch)},
        stdout=subprocess.DEVNULL,
    )
    while not (tmp_path / "looping").exists():
        assert run.poll() is None
        time.sleep(0.05)
    time.sleep(0.2)
    offspring = run.children(recursive=True)
    try:
        run.send_signal(getattr(signal, ending))
        run.wait()
        until = time.monotonic() + 20
        while any(map(alive, offspring)) and time.monotonic() < until:
            time.sleep(0.05)
        assert not [process.cmdline() for process in offspring if alive(process)]
    finally:
        for process in filter(alive, offspring):
            process.kill()
    assert not [path for path in scratch.rglob("*") if path.suffix == ".log"]
