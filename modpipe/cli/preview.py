from contextlib import suppress
from typing import Unpack

import click

import modpipe
from modpipe.cli import options
from modpipe.cli.printing import finish, print_diagnostics, say, tally
from modpipe.cli.progress import Bar
from modpipe.problems.wording import count
from modpipe.project.settings import Options


@click.command("preview")
@options.mod
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="P",
    help="The port to use. [default: 8642 or the next free one]",
)
@click.option("--no-open", is_flag=True, help="Print the address, but open no browser.")
@click.option("--read-only", is_flag=True, help="Let the page change nothing in the mod.")
@click.option(
    "--editor", envvar="MODPIPE_EDITOR", metavar="PROGRAM", help="The paint program that Paint this opens."
)
@options.poll
@click.option(
    "-o", "--out", type=options.FOLDER, metavar="DIR", help="Save the page in a folder, to send to others."
)
@click.option("--game-art", is_flag=True, help="Put the game's own art into the saved page too.")
@click.option("--merge", is_flag=True, help="Put the art of the mod's bases into the saved page too.")
@options.game
@options.maps
def command(
    mod: str,
    port: int | None,
    no_open: bool,
    read_only: bool,
    editor: str | None,
    poll: bool,
    out: str | None,
    game_art: bool,
    merge: bool,
    **given: Unpack[Options],
) -> None:
    """Show the mod in a browser, retexture it there, and follow every save. Ctrl+C stops.

    \b
    Examples:
      modpipe preview mods/foundry
      modpipe preview mods/foundry --out site
    """
    if out is not None and (port is not None or poll):
        raise click.UsageError("--out writes files and ends, so --port and --poll do not go with it.")
    if out is None and (game_art or merge):
        raise click.UsageError(
            "--game-art and --merge go with --out. The live page always shows all the art."
        )
    with Bar() as bar:
        if out is None:

            def announce(url: str) -> None:
                bar.clear()
                say(f"Previewing at {url}", bold=True)
                say("Every save shows up there. Ctrl+C stops.")

            with suppress(KeyboardInterrupt):
                modpipe.preview(
                    mod,
                    port=port,
                    open_browser=not no_open,
                    poll=poll,
                    read_only=read_only,
                    editor=editor,
                    ready=announce if read_only else None,
                    ready_to_edit=announce,
                    progress=bar,
                    **given,
                )
            return
        saved = modpipe.save_preview(mod, out, game_art=game_art, merge=merge, progress=bar, **given)
    print_diagnostics(saved.diagnostics)
    say(f"Wrote {saved.index} with {count(saved.pictures, 'picture')}: {tally(saved.diagnostics)}.")
    finish(saved.diagnostics)
