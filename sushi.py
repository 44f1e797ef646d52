#!/usr/bin/env python3
"""Sets Sushi Table up and starts it. It needs only Python 3.9 or later.

    python sushi.py            open the window
    python sushi.py run ...    any `sushi` command
    python sushi.py test ...   run the tests; further arguments go to pytest, and --quick leaves out the slow ones

All that it installs goes into .sushi-env beside this file. Delete that folder to start afresh.
"""

from __future__ import annotations

import hashlib
import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

PROJECT = Path(__file__).resolve().parent
PRIVATE = PROJECT / ".sushi-env"
PYTHONS = ">=3.11,<3.14"  # those for which Bullet has wheels
WINDOWS = os.name == "nt"


def program(environment: Path, name: str) -> Path:
    return environment / "Scripts" / f"{name}.exe" if WINDOWS else environment / "bin" / name


def spelt(*command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.list2cmdline(words) if WINDOWS else shlex.join(words)


def give_up(problem: str, cure: str) -> NoReturn:
    sys.exit(f"sushi: {problem}\nThis should help; then start again:\n\n    {cure}\n")


def attempt(*command: object) -> str | None:
    """Run a step of the set-up. Returns the end of what it printed if it failed, and None if it worked."""
    try:
        done = subprocess.run([str(word) for word in command], capture_output=True, text=True, errors="replace")
    except OSError as error:
        return str(error)
    return "\n".join((done.stdout + done.stderr).strip().splitlines()[-8:]) if done.returncode else None


def find_uv() -> Path:
    home = PRIVATE / "uv"
    uv = program(home, "uv")
    if attempt(uv, "--version") is None:
        return uv
    if attempt(sys.executable, "-m", "venv", "--clear", home) is None:
        install: list[object] = [program(home, "python"), "-m", "pip", "install", "uv"]
    elif attempt(sys.executable, "-m", "pip", "--version") is None:  # Debian keeps venv in a package of its own
        uv = home / "bin" / uv.name
        install = [sys.executable, "-m", "pip", "install", "--upgrade", "--target", home, "uv"]
    elif installed := shutil.which("uv"):
        return Path(installed)
    else:
        apt = f"sudo apt-get install python{sys.version_info[0]}.{sys.version_info[1]}-venv"
        cure = apt if shutil.which("apt-get") else spelt(sys.executable, "-m", "ensurepip", "--user")
        give_up("This Python has neither venv nor pip, and the set-up needs one of them.", cure)
    if failure := attempt(*install):
        give_up(f"Could not install uv. The first start needs the network.\n{failure}", spelt(*install))
    return uv


def set_up(extra: str) -> Path:
    """The environment's Python, once the project is installed in it. When it already is, nothing is run."""
    environment = PRIVATE / "env"
    python, constraints = program(environment, "python"), PROJECT / "constraints.txt"
    wanted = (PROJECT / "pyproject.toml").read_bytes() + constraints.read_bytes() + os.fsencode(PROJECT)
    stamp = hashlib.sha256(wanted).hexdigest()[:16]
    installed = {
        name for ready in environment.glob(f"ready-{stamp}-*") for name in ready.name.split("-", 2)[2].split(",")
    }
    if python.exists() and installed and ("test" in installed or installed >= set(filter(None, extra.split(",")))):
        return python
    print("Setting up. This takes a minute, the first time only.", file=sys.stderr)
    try:
        PRIVATE.mkdir(exist_ok=True)
    except OSError as error:
        give_up(f"Cannot write to {PROJECT}: {error.strerror}.", spelt("git", "clone", PROJECT, Path.home() / "sushi"))
    uv = find_uv()
    if not python.exists():
        choice = sys.executable if (3, 11) <= sys.version_info[:2] < (3, 14) else PYTHONS
        if failure := attempt(uv, "venv", "--clear", "--no-project", "--python", choice, environment):
            give_up(f"Could not find or fetch Python 3.11 to 3.13.\n{failure}", spelt(uv, "python", "install", "3.13"))
    # uv splits a constraints path at spaces, so it is named from inside the project.
    install = [uv, "pip", "install", "--directory", PROJECT, "--python", python, "--constraint", constraints.name]
    install += ["--compile-bytecode", "--editable", f".[{extra}]" if extra else "."]
    failure = attempt(*install, "--only-binary", ":all:")
    if failure and "wheel" in failure:  # a machine with a compiler can still build it
        print("Some package has no wheel for this computer. Building it can take twenty minutes.", file=sys.stderr)
        if attempt(*install):
            needs = "Wheels need Linux or Windows on x86-64, or macOS 14; on Windows on ARM, use the x86-64 Python."
            give_up(
                f"A package has no wheel for this computer, and could not be built.\n{failure}\n{needs}",
                spelt(*install),
            )
    elif failure:
        give_up(f"Could not install the packages. The first start needs the network.\n{failure}", spelt(*install))
    for pointer in environment.glob("[Ll]ib/**/site-packages/*sushi_table.pth"):
        # Windows before Python 3.12.4 reads it in the local code page, and so cannot start under a name such as たろう.
        pointer.write_text(os.path.relpath(PROJECT, pointer.parent), encoding="utf-8")
    (environment / f"ready-{stamp}-{extra}").touch()
    return python


def extras_for(arguments: list[str]) -> str:
    if arguments[:1] == ["test"]:
        return "test"  # which has all the others
    flags = {word.partition("=")[0] for word in arguments}
    needs = {"cluster": "--scheduler" in flags, "report": bool(flags & {"--report", "--plots"})}
    needs["video"] = True  # the window offers MP4s, and must not need the network for that later
    return ",".join(extra for extra, needed in needs.items() if needed)


def main() -> None:
    arguments = sys.argv[1:]
    testing = arguments[:1] == ["test"]
    try:
        python = set_up(extras_for(arguments))
    except KeyboardInterrupt:
        sys.exit(130)
    # In a folder that iCloud keeps, every .pth is marked hidden, and Python then skips it.
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(PROJECT)]))
    if testing:
        os.chdir(PROJECT)
        command = [str(python), "-m", "pytest", "-n", "auto", *arguments[1:]]
    else:
        command = [str(python), "-P", "-m", "sim3d", *arguments]
        os.environ["SUSHI_COMMAND"] = spelt(Path(sys.executable).stem, sys.argv[0])  # for the advice that it prints
    if WINDOWS:  # there exec returns to the prompt at once
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command))
    os.execv(python, command)


if __name__ == "__main__":
    main()
