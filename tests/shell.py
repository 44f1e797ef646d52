"""The command, as a user runs it."""

import json
import os
import shlex
import subprocess
import sys

SUSHI = [sys.executable, "-m", "sim3d"]


def sushi(*arguments, cwd=None, input=None, **environment):
    env = {name: value for name, value in os.environ.items() if name != "DISPLAY"} | environment
    command = [*SUSHI, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=env, cwd=cwd, input=input, timeout=600)


def as_json(*arguments, **named):
    done = sushi(*arguments, "--json", **named)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


def words_of(suggested):
    program, *words = shlex.split(suggested)
    assert program == "sushi"
    return words
