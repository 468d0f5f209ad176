from typing import Unpack

import click

import modpipe
from modpipe.cli import options
from modpipe.cli.printing import print_json, say
from modpipe.project.settings import Options


@click.command("assign")
@click.argument("mod", type=options.PATH)
@click.argument("texture")
@click.argument("files", nargs=-1, required=True, metavar="FILE...", type=options.PATH)
@options.level
@options.as_json
@options.game
def command(
    mod: str, texture: str, files: tuple[str, ...], level: str | None, as_json: bool, **given: Unpack[Options]
) -> None:
    """Give a texture a picture, in one line of the mapping file.

    A FILE from outside the mod is copied in, never over another. Several numbered files make an animation.

    \b
    Examples:
      modpipe assign mods/foundry metl002 "art/rusty plate.png"
      modpipe assign mods/foundry misc11 lava1.png lava2.png lava3.png --level 3
    """
    assigned = modpipe.assign(mod, texture, files, level, **given)
    if as_json:
        print_json(assigned)
        return
    for path in assigned.copied:
        say(f"Created {path}")
    for name, value in assigned.lines.items():
        say(f"[{assigned.level}] {name}: {value}", "green")
    for note in assigned.notes:
        say(note, "yellow")
