import random
from typing import Annotated

import typer

from sim3d.cli import flags
from sim3d.cli.output import console, print_json, table
from sim3d.engine.errors import BadInput
from sim3d.engine.registry import all_games


def games(
    players: Annotated[int | None, typer.Option(metavar="N", help="Only games for this many players.")] = None,
    suggest: Annotated[bool, typer.Option("--random", help="Suggest one.")] = False,
    seed: flags.Seed = None,
    as_json: flags.Json = False,
) -> None:
    """List the games, or suggest one."""
    found = [game for game in all_games() if players is None or players in game.seats]
    if suggest:
        if not found:
            raise BadInput(f"No game seats {players} players. `sushi games` shows what each one seats.")
        found = [random.Random(seed).choice(found)]
    if as_json:
        print_json(
            [{"id": g.id, "title": g.title, "min_players": g.seats[0], "max_players": g.seats[-1]} for g in found]
        )
    elif not found:
        print(f"No game seats {players} players.")
    else:
        listing = table("Game", "Title", "Players", "")
        for game in found:
            listing.add_row(
                game.id, game.title, "-".join(map(str, sorted({game.seats[0], game.seats[-1]}))), game.summary
            )
        console().print(listing)
