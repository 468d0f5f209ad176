import os
from typing import Any, get_args

import click

import modpipe
from modpipe.cli import options
from modpipe.cli.printing import finish, print_diagnostics, say, tally
from modpipe.cli.progress import Bar
from modpipe.files.ownership import MANIFEST
from modpipe.games.asset import Kind
from modpipe.materials.looks.look import Look, LookName
from modpipe.problems.wording import count

_FRACTION = click.FloatRange(0, 1)


@click.command("export")
@click.argument("source", type=options.PATH)
@click.argument("names", nargs=-1, metavar="[NAME]...")
@options.out
@click.option(
    "--kind",
    "kinds",
    multiple=True,
    type=click.Choice(get_args(Kind), case_sensitive=False),
    help="Export only this kind. You can give several.",
)
@options.level
@click.option("--rgba", is_flag=True, help="Write true colour instead of indexed PNG.")
@click.option("--raw", is_flag=True, help="Add the original files, in raw/.")
@click.option("--sheet", is_flag=True, help="Add a labelled contact sheet.")
@click.option("--animated", is_flag=True, help="Add each animation as a playable PNG, in animated/.")
@click.option("--scene", is_flag=True, help="Write the level as glTF, for Blender. Needs --level.")
@click.option("--still-stock", is_flag=True, help="Export the stock pictures that a mod has not replaced.")
@click.option(
    "--look",
    type=click.Choice(get_args(LookName), case_sensitive=False),
    help="Show the pictures as an engine draws them.",
)
@click.option("--strength", type=_FRACTION, help="How bright bloom is. [default: 0.4]")
@click.option("--spread", type=_FRACTION, help="How far bloom reaches. [default: 0.6]")
@click.option(
    "--light", type=click.FloatRange(0), help="The light to shade with; 0 is darkest. [default: half]"
)
@options.game
@options.maps
def command(
    out: str,
    look: LookName | None,
    strength: float | None,
    spread: float | None,
    light: float | None,
    **given: Any,
) -> None:
    """Save a game's or mod's pictures as PNG, with emissive maps.

    SOURCE is a game folder, an archive, a mod's folder or zip, a terrain XML file or one picture.
    A NAME may be a pattern, such as "door*". Files in OUT that you have painted on are never overwritten.

    \b
    Examples:
      modpipe export C:\\Games\\Descent -o art --level 3 --sheet
      modpipe export doom2.wad -o art "door*" --kind textures
      modpipe export mods/foundry -o out --level 3 --scene
    """
    if look != "bloom" and (strength, spread) != (None, None):
        raise click.UsageError("--strength and --spread need --look bloom.")
    if look not in ("shade", "shade-smooth") and light is not None:
        raise click.UsageError("--light needs --look shade or --look shade-smooth.")
    chosen = Look(look, strength, spread, light) if look else None
    with Bar() as bar:
        exported = modpipe.export(out=out, look=chosen, progress=bar, **given)
    print_diagnostics(exported.diagnostics, rest_in=MANIFEST)
    made = {
        "emissive map": sum(1 for image in exported.images if image.emissive),
        "animation": len(exported.animations),
        "contact sheet": len(exported.sheets),
    }
    parts = [count(len(exported.images), "picture"), *(count(n, noun) for noun, n in made.items() if n)]
    scenes = [os.path.join(out, *one.file.split("/")) for one in exported.scenes]
    say(f"Exported {', '.join((parts if exported.images or not scenes else []) + scenes)}", bold=True)
    say(f"Wrote {os.path.join(out, MANIFEST)}: {tally(exported.diagnostics)}.")
    finish(exported.diagnostics)
