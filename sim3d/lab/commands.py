"""Command lines that follow from a run: to see one of its games, to go on with it, and to check it."""

from collections.abc import Sequence
from pathlib import Path

from sim3d.bots.roster import Entrant, written
from sim3d.host.strategies import LIMIT_S
from sim3d.lab.plan import MAX_GAMES, MAX_SEED, SCENE_VALUES, Plan, Setting
from sim3d.lab.rows import Row
from sim3d.system.chance import stream
from sim3d.system.errors import command, quoted


def _run(plan: Plan, players: Sequence[Entrant], setting: Setting, swept: Sequence[str], physics: str) -> list[str]:
    words = ["run", plan.game.id, "--players", ",".join(player.text for player in players)]
    for option in plan.game.options:
        if option.name not in swept and (value := setting.setup.options[option.name]) != option.default:
            words += ["--option", f"{option.name}={written(value)}"]
    words += ["--limit", f"{plan.limit_s:g}"] if plan.limit_s not in (None, LIMIT_S) else []
    return words + ["--scene", str(plan.scene)] * bool(plan.scene) + ["--physics", physics] * (physics != "fast")


def _whole(plan: Plan, seed: int, games: int, physics: str) -> list[str]:
    first = plan.settings[0]
    words = _run(plan, plan.players, first, list(first.values), physics)
    for name in first.values:
        values = ",".join(dict.fromkeys(written(each.values[name]) for each in plan.settings))
        words += ["--sweep", f"{'all:' * (len(plan.takers.get(name, ())) > 1)}{name}={values}"]
    words += [] if not plan.rated else ["--alone" if plan.seated == 1 else "--tournament"]
    return [*words, "--seed", str(seed), "--games", str(games)]


def _line(words: Sequence[str]) -> str:
    return command(" ".join(map(quoted, words)))


def replaying_file(path: str | Path) -> str:
    return _line(["replay", f"./{path}" if str(path).startswith("-") else str(path)])


def replaying(plan: Plan, number: int, row: Row | None, flag: str = "--watch") -> str:
    """A game that was not recorded is played again: the first game of a seed seats the players as they are named."""
    if row and row.recording and Path(row.recording).is_file():
        return replaying_file(row.recording)
    fixture = plan.fixture(number)
    setting = plan.settings[fixture.setting]
    words = _run(plan, [setting.entrants[index] for index in fixture.seats], setting, (), setting.setup.physics.name)
    for name in (name for name in setting.values if name in SCENE_VALUES and plan.game.physical):
        words += ["--sweep", f"{name}={written(setting.values[name])}"]
    return _line([*words, "--seed", str(fixture.seed), flag])


def repeating(plan: Plan, games: int, flags: Sequence[str] = ()) -> str:
    words = _whole(plan, plan.seed, games, plan.settings[0].setup.physics.name)
    return _line([*words, *flags])


def confirming(plan: Plan) -> str:
    """On seeds far from this run's, and with nothing left to statics. A verdict that was only just reached would half
    the time not be reached again in as many games."""
    seed = (plan.seed + 10**9 + stream(plan.seed, "confirm").randrange(10**9)) % MAX_SEED
    return _line(_whole(plan, seed, min(2 * plan.games, MAX_GAMES), "full" if plan.game.physical else "fast"))
