"""The one place that knows of Numba. The first compiled call loads it, so a game of cards never pays for it."""

import functools
from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

_BY_MODULE: dict[str, list[Callable[..., Any]]] = defaultdict(list)


def compiled(function: F) -> F:
    """Compiled on its first call, and kept on disk. The cache watches only the function's own file, so a compiled
    function must call none from another. Plain loops compile many times faster than whole-array arithmetic."""
    _BY_MODULE[function.__module__].append(function)

    @functools.wraps(function)
    def call(*arguments: object) -> Any:
        return _load(function.__module__)[function.__name__](*arguments)

    return cast(F, call)


@functools.cache
def _load(module: str) -> dict[str, Any]:
    """They take their own names in the module, where they look for each other."""
    import numba

    made = {function.__name__: numba.njit(cache=True, error_model="numpy")(function) for function in _BY_MODULE[module]}
    _BY_MODULE[module][0].__globals__.update(made)
    return made
