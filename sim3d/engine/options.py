"""A game's options, and the reading of the values that people give them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from sim3d.engine.errors import BadInput, unknown

_SWITCH_WORDS = dict.fromkeys(("true", "on", "yes", "1"), True) | dict.fromkeys(("false", "off", "no", "0"), False)


@dataclass(frozen=True)
class Option:
    """A switch."""

    name: str
    default: bool
    label: str
    help: str

    def read(self, value: object) -> bool:
        word = str(value).strip().lower()
        if word not in _SWITCH_WORDS:
            raise BadInput(f"The option {self.name} is true or false, not {value!r}.")
        return _SWITCH_WORDS[word]


class Chosen(Mapping[str, bool]):
    """The options' values. Every view holds them, so they cannot be changed."""

    def __init__(self, values: Mapping[str, bool]) -> None:
        self._values = dict(values)

    def __getitem__(self, name: str) -> bool:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(self._values)


def resolve(options: Sequence[Option], given: Mapping[str, object]) -> Chosen:
    if not isinstance(given, Mapping):
        raise BadInput(f"options maps names to values, such as {{'die': False}}; it cannot be {given!r:.60}.")
    by_name = {option.name: option for option in options}
    values = {option.name: option.default for option in options}
    for written, value in given.items():
        name = str(written).strip().lower().replace("-", "_")
        if name not in by_name:
            raise unknown("option", str(written), by_name)
        values[name] = by_name[name].read(value)
    return Chosen(values)
