"""A game's options, and the reading of the values that people give them."""

from collections.abc import Mapping, Sequence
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


def resolve(options: Sequence[Option], given: Mapping[str, object]) -> dict[str, bool]:
    by_name = {option.name: option for option in options}
    values = {option.name: option.default for option in options}
    for written, value in given.items():
        name = str(written).strip().lower().replace("-", "_")
        if name not in by_name:
            raise unknown("option", str(written), by_name)
        values[name] = by_name[name].read(value)
    return values
