from sim3d.bots.roster import bot_names
from sim3d.cli import flags
from sim3d.cli.output import console, print_json, table
from sim3d.core.registry import find_game


def rules(game: flags.GameName, as_json: flags.Json = False) -> None:
    """Show a game's rules, options and bots.

    Example: sushi rules diet
    """
    found = find_game(game)
    if as_json:
        options = [
            {"name": option.name, "default": option.default, "values": list(option.values), "help": option.help}
            for option in found.options
        ]
        text = found.rules.strip()
        print_json({"id": found.id, "title": found.title, "rules": text, "options": options, "bots": bot_names(found)})
        return
    from rich.markdown import Markdown  # slow to import, and only this command needs it

    out = console()
    out.print(f"{found.title} ({found.japanese}), for {found.seating()}\n", style="bold")
    out.print(Markdown(found.rules))
    listing = table("Option", "Default", "")
    for option in found.options:
        listing.add_row(option.name, str(option.default).lower(), option.about)
    if found.options:
        out.print("", listing, sep="\n")
    out.print(f"\nBots: {', '.join(bot_names(found))}")
