"""pybullet, imported without the banner that it prints from C."""

import os
from typing import Any


def _import_quietly() -> Any:
    try:
        stderr = os.dup(2)
    except OSError:  # a process with no console has nothing to keep clean
        stderr = None
    try:
        if stderr is not None:
            with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), 2)
        import pybullet
    finally:
        if stderr is not None:
            os.dup2(stderr, 2)
            os.close(stderr)
    return pybullet


bullet = _import_quietly()
