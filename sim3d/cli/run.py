from pathlib import Path
from statistics import median
from typing import Annotated

import typer

from sim3d.bots.roster import make_bot
from sim3d.cli import flags
from sim3d.cli.output import console, print_json, progress_bar, replay_command, table
from sim3d.engine.chance import fresh_seed
from sim3d.engine.errors import BadInput
from sim3d.engine.files import check_writable
from sim3d.engine.registry import find_game
from sim3d.lab.series import GameRow, Series, name_players, play_series, standings
from sim3d.physics.levels import find_level

LISTED_GAMES = 20


def run(
    game: flags.GameName,
    players: Annotated[
        str | None, typer.Option(metavar="A,B", help="A bot for each seat. By default an expert and novices.")
    ] = None,
    games: Annotated[int, typer.Option(min=1, max=1_000_000, metavar="N", help="Seeds count up, seats turn.")] = 1,
    jobs: flags.Jobs = 1,
    record: Annotated[Path | None, typer.Option(metavar="DIR", help="Save every game here.")] = None,
    seed: flags.Seed = None,
    option: flags.Options = None,
    scene: flags.SceneFile = None,
    physics: flags.Level = None,
    as_json: flags.Json = False,
) -> None:
    """Let bots play, with no window.

    Example: sushi run sushi-tower --players expert,random --games 10 --jobs 2 --option die=false
    """
    found = find_game(game)
    bots = flags.read_players(players, found, "expert", "novice")
    if "you" in bots:
        raise BadInput("`you` needs a window: use `sushi play`, or name only bots.")
    for bot in bots:
        make_bot(found, bot)
    setup = found.set_up(name_players(bots), flags.read_options(option), scene, find_level(physics))
    if record:
        check_writable(record)
    series = Series(setup, tuple(bots), fresh_seed() if seed is None else seed, games, record)
    rows: list[GameRow] = []
    try:
        _play(series, jobs, rows)
    finally:  # an interrupted run still reports the games that it finished
        if rows:
            rows.sort(key=lambda row: row.seed)
            (_print_json if as_json else _print_tables)(series, rows)


def _play(series: Series, jobs: int, rows: list[GameRow]) -> None:
    with progress_bar() as progress:
        bar = progress.add_task(f"0 of {series.games} games played", total=series.games)

        def on_turn(turn: int) -> None:
            progress.update(bar, description=f"Game {len(rows) + 1} of {series.games}, turn {turn}")

        for row in play_series(series, jobs, on_turn):
            rows.append(row)
            progress.update(bar, advance=1, description=f"{len(rows)} of {series.games} games played")


def _print_json(series: Series, rows: list[GameRow]) -> None:
    setup = series.setup
    about = {"game": setup.game.id, "options": dict(setup.options), "physics": setup.physics.name}
    print_json(about | {"players": standings(series.bots, rows), "results": rows})


def _print_tables(series: Series, rows: list[GameRow]) -> None:
    out = console()
    if len(rows) <= LISTED_GAMES:
        listing = table(">Seed", ">Turns", "Scores", "Ending")
        for row in rows:
            listing.add_row(str(row.seed), str(row.turns), " ".join(map(str, row.scores)), row.reason)
        out.print(listing, "")
    listing = table("Player", ">Wins", ">Win rate", ">Mean score")
    for player, standing in zip(series.setup.players, standings(series.bots, rows), strict=True):
        wins = (str(standing.wins), f"{standing.win_rate:.0%}") if any(row.winners for row in rows) else ("-", "-")
        listing.add_row(player.name, *wins, f"{standing.mean_score:.1f}")
    out.print(listing, "")
    count = f"{len(rows)} game{'s' * (len(rows) != 1)}"
    out.print(f"{count} from seed {series.first_seed}. Median turns: {median(row.turns for row in rows):g}.")
    if rows[0].recording:
        out.print(f"Watch one with: {replay_command(rows[0].recording)}", soft_wrap=True)
