from typing import Any

import click

import modpipe
from modpipe.cli import options
from modpipe.cli.printing import finish, print_diagnostics, print_json, print_left_out, say, tally
from modpipe.cli.progress import Bar
from modpipe.packs.options import TARGET_NAMES
from modpipe.problems.wording import count, listed


@click.command("import")
@click.argument("pack", type=options.PATH)
@click.option("-o", "--out", required=True, type=options.PATH, metavar="MOD", help="A new or empty folder.")
@click.option(
    "--target",
    type=click.Choice(TARGET_NAMES, case_sensitive=False),
    help="The engine that the pack is for. [default: by its layout]",
)
@click.option("--edition", metavar="NAME", help="The game to take from a pack for several, such as doom1.")
@options.which_game
@options.as_json
def command(pack: str, out: str, as_json: bool, **given: Any) -> None:
    """Make a mod from somebody's pack.

    \b
    Example:
      modpipe import hires.pk3 -o mods/hires
    """
    with Bar() as bar:
        imported = modpipe.import_pack(pack, out, progress=bar, **given)
    if as_json:
        print_json(imported)
    else:
        print_diagnostics(imported.diagnostics, rest_in="--json")
        say(f"A pack for {imported.target}: {count(len(imported.files), 'picture')}", bold=True)
        if imported.other_files:
            say(f"  Came along: {listed([file.file for file in imported.other_files], 20)}")
        print_left_out(((left.file, left.why) for left in imported.left_out), 20)
        say(f"Wrote {out}: {tally(imported.diagnostics)}.")
    finish(imported.diagnostics)
