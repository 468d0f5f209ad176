"""Arguments and options that commands share, so that they mean the same everywhere."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from modpipe.games import GAME_IDS

Command = TypeVar("Command", bound=Callable[..., Any])

FOLDER = click.Path(file_okay=False, readable=False)
PATH = click.Path(readable=False)

mod = click.argument("mod", default=".", type=PATH)
out = click.option("-o", "--out", required=True, type=FOLDER, metavar="OUT", help="The folder to write into.")
level = click.option("--level", metavar="LEVEL", help="The level: 3, s1 (secret level 1), or its name.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON only.")
poll = click.option("--poll", is_flag=True, help="Keep looking for saves, as network drives need.")


def style(own: str, help: str) -> Callable[[Command], Command]:
    """`--format`, with text, JSON and one of the command's own."""
    return click.option(
        "--format", "style", type=click.Choice(["text", "json", own]), default="text", help=help
    )


def _all_of(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


which_game = _all_of(
    click.option(
        "--game-dir", type=FOLDER, metavar="DIR", help="The game folder. [default: the one above mods]"
    ),
    click.option(
        "--game",
        type=click.Choice(GAME_IDS, case_sensitive=False),
        help="The game. [default: the one that is found]",
    ),
)
game = _all_of(
    which_game,
    click.option(
        "--allow", multiple=True, type=FOLDER, metavar="DIR", help="Trust pictures in this folder too."
    ),
)
maps = _all_of(
    click.option("--palette", type=PATH, metavar="FILE", help="The palette that the art was drawn with."),
    click.option("--fullbright", metavar="ENTRIES", help="The palette entries that glow, such as 224-255."),
    click.option(
        "--encoding",
        type=click.Choice(["mask", "colour"], case_sensitive=False),
        help="Write emissive maps in white, or in colour. [default: mask]",
    ),
)
