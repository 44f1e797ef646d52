"""The collapses that a report shows. Each is played again from its seed, and drawn with no window."""

import base64
import io
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from sim3d.core.match import recording_of
from sim3d.host.strategies import Strategies
from sim3d.lab import commands
from sim3d.lab.rows import Row
from sim3d.lab.series import play
from sim3d.lab.tally import Tally
from sim3d.replay.pile import PileReplay
from sim3d.system.errors import Unavailable

MOST = 3


@dataclass(frozen=True)
class Collapse:
    title: str
    why: str
    note: str
    command: str
    picture: str | None  # an animated WebP, in base64
    missing: str = ""  # why there is none


def _telling(tally: Tally) -> list[tuple[int, Row]]:
    """Each player's commonest kind of fall, and then the next commonest."""
    ranked = []
    for player in range(len(tally.plan.players)):
        causes, examples = Counter[str](), dict[str, tuple[int, Row]]()
        for records in tally.records:
            causes.update(cause for cause, _ in records[player].falls.elements())
            examples = records[player].toppled | examples
        ranked += [(rank, player, examples[cause]) for rank, (cause, _) in enumerate(causes.most_common())]
    return [game for *_, game in sorted(ranked, key=lambda each: each[:2])[:MOST]]


def collapses(tally: Tally, progress: Callable[[float], None]) -> list[Collapse]:
    plan, games, found = tally.plan, _telling(tally), list[Collapse]()
    with Strategies(plan.game, plan.limit_s) as strategies:
        for done, (number, row) in enumerate(games):
            fixture = plan.fixture(number)
            match, again = play(plan, fixture, strategies)
            reel = PileReplay(recording_of(match))
            if not reel.fall or (again.turns, again.fall) != (row.turns, row.fall):  # its strategy does not repeat
                continue
            picture, missing = None, ""
            try:
                if reel.fall.film.frames > 1:
                    picture = _draw(reel, lambda share, done=done: progress((done + share) / len(games)))  # type: ignore[misc]
            except Unavailable as error:
                missing = str(error)
            title = ", ".join(filter(None, (row.reason, plan.settings[fixture.setting].label, f"seed {row.seed}")))
            command = commands.replaying(plan, number, row)
            found.append(Collapse(title, reel.account.text, reel.fall.note, command, picture, missing))
    return found


def _draw(reel: PileReplay, progress: Callable[[float], None]) -> str:
    from sim3d.ui.clip import Clip
    from sim3d.ui.export import export  # Panda3D is loaded only to draw

    with tempfile.TemporaryDirectory() as folder:
        export(reel, path := Path(folder) / "clip.gif", Clip(speed=0.5), progress)
        with Image.open(path) as gif:
            frames, durations = [], []
            for number in range(getattr(gif, "n_frames", 1)):
                gif.seek(number)
                frames.append(gif.convert("RGB"))
                durations.append(gif.info["duration"])
    frames[0].save(
        file := io.BytesIO(), "WEBP", save_all=True, append_images=frames[1:], duration=durations, quality=70
    )
    return base64.b64encode(file.getvalue()).decode()
