from typing import Unpack

import click

import modpipe
from modpipe.cli import options
from modpipe.cli.printing import finish, print_diagnostics, say
from modpipe.cli.progress import Bar
from modpipe.problems.wording import count
from modpipe.project.settings import Options


@click.command("lock")
@options.mod
@options.game
@options.maps
def command(mod: str, **given: Unpack[Options]) -> None:
    """Write modpipe.lock, with which a build server needs no game.

    Commit it with the mod. It holds none of the game's pictures.

    \b
    Example:
      modpipe lock mods/foundry
    """
    with Bar() as bar:
        locked = modpipe.lock(mod, progress=bar, **given)
    print_diagnostics(locked.diagnostics)
    holds = f"{count(locked.textures, 'picture')} and {count(locked.levels, 'level')} of the game"
    say(
        f"Wrote {locked.file}, which describes {holds}."
        if locked.written
        else f"{locked.file} is up to date."
    )
    finish(locked.diagnostics)
