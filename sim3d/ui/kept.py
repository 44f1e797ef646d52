"""The games that have been played in the window, as files, and what is worth saying of each."""

import datetime
import functools
from collections import deque
from dataclasses import dataclass
from pathlib import Path

from sim3d.core.owner import game_of
from sim3d.core.recording import read_recording
from sim3d.core.registry import find_game
from sim3d.core.words import counted
from sim3d.host.recorder import booking_of, games_folder
from sim3d.replay.resume import positions
from sim3d.system.errors import BadInput


@dataclass(frozen=True)
class Summary:
    title: str
    outcome: str = ""  # who won, and how long it was
    scores: str = ""  # each with its player's name
    unfinished: bool = False
    readable: bool = True


@functools.lru_cache(maxsize=4096)
def _summary(path: Path, stamp: float) -> Summary:
    try:
        opening = (recording := read_recording(path)).opening
        if not opening.game:
            return Summary("A scene")
        title = opening.scene.challenge.title if opening.scene.challenge else find_game(opening.game).title
        match = deque(positions(recording), 1)[0]
    except BadInput:
        return Summary("Cannot be read", readable=False)
    names, length = [player.name for player in opening.players], counted(game_of(match).begun, "turns")
    if not (result := match.result):
        return Summary(title, f"Unfinished, {length}", ", ".join(names), recording.journal)
    if (goal := opening.scene.challenge) and not goal.endless:
        outcome = "Solved" if result.payoffs[0] == 1 else "Not solved"
    elif len(names) == 1:
        outcome = "Alone"
    else:
        outcome = f"{' and '.join(names[seat] for seat in result.winners) or 'Nobody'} won"
    scores = ", ".join(f"{name} {score}" for name, score in zip(names, result.scores, strict=True))
    return Summary(title, f"{outcome}, {length}", scores)


@dataclass(frozen=True)
class Kept:
    path: Path
    stamp: float

    @property
    def summary(self) -> Summary:
        return _summary(self.path, self.stamp)

    @property
    def when(self) -> str:
        when = datetime.datetime.fromtimestamp(self.stamp)
        return f"{when.day} {when:%b %Y, %H:%M}"

    def fits(self, words: str) -> bool:
        month = f"{datetime.datetime.fromtimestamp(self.stamp):%B}"
        said = f"{self.summary.title} {self.summary.outcome} {self.summary.scores} {self.when} {month}".casefold()
        return all(word in said for word in words.casefold().split())

    def delete(self) -> None:
        for path in (self.path, self.path.with_suffix(".held"), booking_of(self.path)):
            path.unlink(missing_ok=True)


def kept_games() -> list[Kept]:
    """The newest first."""
    try:
        kept = [Kept(path, path.stat().st_mtime) for path in games_folder().glob("*.sushi")]
    except OSError:
        return []
    return sorted(kept, key=lambda game: -game.stamp)
