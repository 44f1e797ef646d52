"""The sandbox, and challenges."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from sim3d.bots.roster import is_ours, read_entrant
from sim3d.cli import flags
from sim3d.cli.output import console, print_json, progress_bar, table
from sim3d.cli.play import Quality
from sim3d.core.owner import last_step, open_match, steps_of
from sim3d.core.recording import CONCEDE
from sim3d.core.registry import find_game
from sim3d.host.company import players_for
from sim3d.host.host import Host
from sim3d.host.strategies import Strategies
from sim3d.replay.opening import read_replay
from sim3d.system.chance import fresh_seed
from sim3d.system.errors import BadInput, printable
from sim3d.system.files import check_writable
from sim3d.toybox import challenges, records
from sim3d.toybox.draft import Draft


def sandbox(
    scene: Annotated[
        str | None,
        typer.Argument(metavar="[SCENE]", help="A scene or a recording. By default, what you last worked on."),
    ] = None,
    turn: Annotated[int | None, typer.Option(metavar="N", help="Of a recording. By default the last.")] = None,
    quality: Quality = None,
) -> None:
    """Build any pile with the mouse, see its margin, and let it run.

    Example: sushi sandbox overhang
    """
    if scene and scene.lower().endswith(".sushi"):
        draft = Draft.of_replay(read_replay(scene), turn)
    elif turn is not None:
        raise BadInput("--turn goes with a .sushi recording.")
    else:
        draft = Draft.open(scene) if scene else Draft.latest()
    from sim3d.ui.window import Window  # Panda3D is loaded only to draw

    window = Window(quality)
    window.sandbox(draft)
    window.run()


def challenge(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="One of ours, a file, or `all`. With none, lists them.")
    ] = None,
    players: Annotated[
        str | None, typer.Option(metavar="STRATEGY", help="A bot or file.py:name takes it, with no window.")
    ] = None,
    record: Annotated[Path | None, typer.Option(metavar="DIR", help="Save a strategy's attempts here.")] = None,
    seed: flags.Seed = None,
    physics: flags.Level = None,
    as_json: flags.Json = False,
    quality: Quality = None,
) -> None:
    """Take a challenge, or let a strategy take one or all.

    Example: sushi challenge all --players mine.py --json
    """
    players = None if players and players.strip().lower() == "you" else players
    if not name and not players:
        _list(as_json)
        return
    every = not name or name.strip().lower() == "all"
    if not players and (every or as_json or record or seed is not None or physics):
        raise BadInput("`all`, --json, --record, --seed and --physics go with --players.")
    puzzles = [challenges.find_puzzle(each) for each in (challenges.ours() if every else [name or ""])]
    if not players:
        from sim3d.ui.evening import Evening
        from sim3d.ui.window import Window

        window = Window(quality)
        window.begin(Evening(puzzles[0].set_up(players_for(["you"])[0])), commanded=True)
        window.run()
        return
    if record:
        check_writable(record)
    unfit = [puzzle for puzzle in puzzles if _is_for_towers(players) and not puzzle.scene.tower.layers]
    if unfit and not every:
        raise BadInput(f"{players} plays only at a tower. For building, name `random` or your own file.py.")
    if unfit:
        print(printable(f"sushi: {players} plays only at a tower, so {len(unfit)} are left out."), file=sys.stderr)
    puzzles = [puzzle for puzzle in puzzles if puzzle not in unfit]
    with progress_bar() as progress:
        results = [_attempt(puzzle, players, seed, physics, record) for puzzle in progress.track(puzzles)]
    if as_json:
        print_json(results if every else results[0])
        return
    for result in results:
        why = f"{result['reason']}. {result['forfeit'] or ''}".strip()
        print(printable(f"{result['challenge']}: {why} Score {result['score']}."))
    if every:
        print(f"Solved {sum(result['solved'] for result in results)} of {len(results)}.")


def _is_for_towers(named: str) -> bool:
    tower, building = (is_ours(find_game(f"{kind}-challenge"), named.lower()) for kind in ("tower", "building"))
    return tower and not building


def _attempt(
    puzzle: challenges.Puzzle, named: str, seed: int | None, physics: str | None, record: Path | None
) -> dict[str, Any]:
    setup = puzzle.set_up(players_for([named])[0], physics)
    seed = next(each for each in (seed, challenges.seed_of(puzzle.goal), fresh_seed()) if each is not None)
    with Strategies(setup.game) as strategies:
        strategies.check(entrant := read_entrant(setup.game, named))
        match = Host(open_match(setup, seed), strategies.seat([entrant])).run()
    assert match.result
    if record:
        match.save(record / f"{puzzle.name}.sushi")
    return {
        "challenge": puzzle.name,
        "seed": seed,
        "solved": match.result.payoffs[0] == 1,
        "score": match.result.scores[0],
        "moves": steps_of(match),
        "reason": match.result.reason,
        "forfeit": last.note if (last := last_step(match)).move == CONCEDE else None,
        "recording": record and str(record / f"{puzzle.name}.sushi"),
    }


def _list(as_json: bool) -> None:
    puzzles = [challenges.find_puzzle(name) for name in (*challenges.ours(), challenges.ENDLESS, challenges.DAILY)]
    rows, listing = [], table("Name", "Asks", "Your best")
    for puzzle in puzzles:
        goal, mark = puzzle.goal, records.best(puzzle.goal.key)
        kept = mark and {"solved": mark.solved, "score": mark.score, "recording": str(records.record_file(goal.key))}
        rows.append({"name": puzzle.name, "title": goal.title, "brief": goal.brief, "best": kept})
        listing.add_row(puzzle.name, goal.brief, f"{'solved, ' * mark.solved}{mark.score}" if mark else "")
    print_json(rows) if as_json else console().print(listing)
