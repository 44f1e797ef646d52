"""The results file: a line of JSON that says what is being played, and then one for each game, in order."""

import hashlib
import itertools
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from sim3d.bots.source import File
from sim3d.lab.plan import Plan
from sim3d.lab.rows import Row, versions
from sim3d.system.errors import BadInput
from sim3d.system.files import check_file_name, write_atomically

FORMAT = "sushi-table results"
VERSION = 1
_LONGEST_LINE = 1 << 20
_ROW = msgspec.json.Decoder(Row)


@dataclass(frozen=True)
class _Label:
    format: str
    version: int


@dataclass(frozen=True)
class _Named:
    name: str
    sha256: str | None


@dataclass(frozen=True)
class _Heading(_Label):
    game: str
    players: list[_Named]
    seats: int
    seed: int
    sweep: list[dict[str, Any]]
    options: dict[str, Any]
    physics: str
    scene_sha256: str
    limit: float | None  # None if no player is a user's
    versions: dict[str, str]


def _heading(plan: Plan) -> _Heading:
    setup = plan.settings[0].setup
    scenes = msgspec.json.encode([setting.setup.scene for setting in plan.settings])
    return _Heading(
        FORMAT,
        VERSION,
        plan.game.id,
        [
            _Named(name, player.source.sha256 if player.source else None)
            for name, player in zip(plan.names, plan.players, strict=True)
        ],
        plan.seated,
        plan.seed,
        [setting.values for setting in plan.settings],
        dict(setup.options),
        setup.physics.name,
        hashlib.sha256(scenes).hexdigest(),
        plan.limit_s if any(player.source for player in plan.players) else None,
        versions(),
    )


def _stored(path: Path) -> _Heading | None:
    check_file_name(path)
    if not path.exists() or not path.stat().st_size:
        return None
    with path.open("rb") as file:
        line = file.readline(_LONGEST_LINE).removeprefix(b"\xef\xbb\xbf")
    try:
        if (label := msgspec.json.decode(line, type=_Label)).format == FORMAT and label.version > VERSION:
            raise BadInput(
                f"{path} is of version {label.version}, and this release reads {VERSION}. Update sushi-table."
            )
        if label.format == FORMAT:
            return msgspec.json.decode(line, type=_Heading)
    except (msgspec.DecodeError, UnicodeError):
        pass
    raise BadInput(f"{path} exists, and does not hold the results of a run. Name another file.")


def fingerprint(plan: Plan) -> str:
    """Runs that share it play the same games."""
    return hashlib.sha256(msgspec.json.encode(_heading(plan))).hexdigest()[:8]


def stored_rows(path: Path) -> int:
    if not _stored(path):
        return 0
    with path.open("rb") as file:
        return sum(line.endswith(b"\n") for line in file) - 1


def stored_seed(path: Path) -> int | None:
    return heading.seed if (heading := _stored(path)) else None


def _rehashed(stored: _Heading, plan: Plan) -> _Heading:
    """With today's hash for each file that is as it was when release 0.1.0 hashed it."""
    files = [player.source for player in plan.players if isinstance(player.source, File)]
    today: dict[str | None, str] = {file.tidied_sha256: file.sha256 for file in files}
    return replace(stored, players=[_Named(each.name, today.get(each.sha256, each.sha256)) for each in stored.players])


def _difference(was: _Heading, now: _Heading) -> str | None:
    for old, new in zip(was.players, now.players, strict=False):
        if old.name == new.name and old.sha256 != new.sha256:
            return f"the strategy {new.name} has changed since"
    for name, old_value in vars(was).items():
        if old_value == getattr(now, name):
            continue
        if name == "scene_sha256":
            return "it was played on another scene"
        shown = ",".join(player.name for player in was.players) if name == "players" else f"{old_value!s:.200}"
        return f"it was played with the {name} {shown}"
    return None


class Results:
    """A kill loses at most the line being written. Raises BadInput if the file holds another run."""

    def __init__(self, path: Path, plan: Plan) -> None:
        self.path, self._plan = path, plan
        if not (stored := _stored(path)):
            write_atomically(path, msgspec.json.encode(_heading(plan)) + b"\n")
        elif difference := _difference(_rehashed(stored, plan), _heading(plan)):
            raise BadInput(f"Cannot go on with {path}: {difference}. Name another file to start afresh.")
        with path.open("rb") as file:
            self.count, self._size = 0, len(file.readline())
        for _, end in self._read():
            self.count, self._size = self.count + 1, end
        if self.count < plan.total and path.stat().st_size > self._size:
            os.truncate(path, self._size)

    def _read(self) -> Iterator[tuple[Row, int]]:
        """Each row, and where in the file it ends."""
        with self.path.open("rb") as file:
            file.readline()
            for number in range(self._plan.total):
                if not (line := file.readline(_LONGEST_LINE)).endswith(b"\n") and len(line) < _LONGEST_LINE:
                    return
                fixture = self._plan.fixture(number)
                try:
                    row = _ROW.decode(line)
                    sound = (row.seed, row.seats, row.setting) == (
                        fixture.seed,
                        fixture.seats,
                        self._plan.settings[fixture.setting].values,
                    )
                    sound &= _is_whole(row, len(self._plan.players))
                except (msgspec.DecodeError, UnicodeError):
                    sound = False
                if not sound:
                    raise BadInput(f"{self.path}, line {number + 2}, is damaged. Delete it and all after it, to go on.")
                yield row, file.tell()

    def __iter__(self) -> Iterator[Row]:
        return (row for row, _ in itertools.islice(self._read(), self.count))

    def append(self, row: Row) -> None:
        line = msgspec.json.encode(row) + b"\n"
        try:
            with self.path.open("ab") as file:
                if file.tell() != self._size:
                    raise BadInput(f"Something else is writing to {self.path}. Give each run a file of its own.")
                file.write(line)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(self.path)) from None
        self.count, self._size = self.count + 1, self._size + len(line)


def _is_whole(row: Row, players: int) -> bool:
    seated = [index in row.seats for index in range(players)]
    given = all([value is not None for value in values] == seated for values in (row.scores, row.payoffs))
    return given and {row.last, *row.winners, row.forfeit.player if row.forfeit else row.last} <= set(row.seats)
