"""A game's options, and the reading of the values that people give them."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sim3d.system.errors import BadInput, unknown

Value = bool | int | str

_SWITCH_WORDS = dict.fromkeys(("true", "on", "yes", "1"), True) | dict.fromkeys(("false", "off", "no", "0"), False)


@dataclass(frozen=True)
class Option:
    """A switch, unless its `values` are a range of numbers or some words."""

    name: str
    default: Value
    label: str
    help: str
    values: Sequence[Value] = (False, True)

    @property
    def switch(self) -> bool:
        return isinstance(self.default, bool)

    @property
    def allowed(self) -> str:
        if isinstance(self.values, range):
            return f"a number from {self.values[0]} to {self.values[-1]}"
        return "true or false" if self.switch else f"{', '.join(map(str, self.values[:-1]))} or {self.values[-1]}"

    @property
    def about(self) -> str:
        return self.help if self.switch else f"{self.help} It is {self.allowed}."

    def read(self, value: object) -> Value:
        word = unicodedata.normalize("NFKC", str(value)).strip().lower().removesuffix(".0")
        words: Mapping[str, Value] = _SWITCH_WORDS if self.switch else {str(known): known for known in self.values}
        if word not in words:
            raise BadInput(f"{self.name} is {self.allowed}, not {value!r:.60}.")
        return words[word]


class Chosen(Mapping[str, Any]):
    """The options' values. Every view holds them, so they cannot be changed."""

    def __init__(self, values: Mapping[str, Value]) -> None:
        self._values = dict(values)

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(self._values)


def resolve(options: Sequence[Option], given: Mapping[str, object], kind: str = "option") -> Chosen:
    if not isinstance(given, Mapping):
        raise BadInput(f"options maps names to values, such as {{'die': False}}; it cannot be {given!r:.60}.")
    by_name = {option.name: option for option in options}
    values = {option.name: option.default for option in options}
    for written, value in given.items():
        name = str(written).strip().lower().replace("-", "_")
        if name not in by_name:
            raise unknown(kind, str(written), by_name)
        values[name] = by_name[name].read(value)
    return Chosen(values)
