"""Keeping a game in the window on disk, move by move."""

import datetime
import itertools
import os
from pathlib import Path

from sim3d.engine.files import user_folder
from sim3d.engine.match import Match, recording_of
from sim3d.engine.recording import Journal, Step
from sim3d.render.evening import Past


def games_folder() -> Path:
    return user_folder() / "games"


class Recorder:
    def __init__(self, game: str, seed: int, past: Past | None) -> None:
        stamp = datetime.datetime.now().strftime("%Y-%m-%d-%H%M%S")
        names = (games_folder() / f"{stamp}-{game}-{seed}{f'-{n}' * (n > 1)}.sushi" for n in itertools.count(1))
        self.path = past.path if past and past.path else next(path for path in names if not os.path.lexists(path))
        self.unsaved: str | None = None  # why the game is not being recorded
        self._seed = seed
        self._journal: Journal | None = None

    def keep(self, match: Match, step: Step | None) -> None:
        """A disk that fails must not end the game. The whole recording is tried again at every move."""
        try:
            if match.result:
                match.save(self.path)
            elif self._journal and step:
                self._journal.append(step)
            else:
                self._journal = Journal(self.path, recording_of(match))
            self.unsaved = None
        except OSError as error:
            self._journal, self.unsaved = None, f"Cannot record the game in {self.path.parent}: {error.strerror}."

    def announce(self) -> str:
        """Names the file in the terminal, and returns a note for the window."""
        if self.unsaved:
            return self.unsaved
        print(f"Recorded: {self.path}", flush=True)
        return f"Seed {self._seed}. Watch it again from the menu, or from the file that the terminal names."
