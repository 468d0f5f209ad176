import os
from typing import Any

import click

import modpipe
from modpipe.cli import options
from modpipe.cli.printing import finish, print_diagnostics, say
from modpipe.cli.progress import Bar
from modpipe.problems.wording import count, listed


@click.command("upscale")
@options.mod
@click.argument("names", nargs=-1, metavar="[NAME]...")
@options.level
@click.option(
    "--scale", type=int, metavar="N", help="How many times as large. [default: 4, or the upscaler's]"
)
@click.option("--with", "command", metavar="CMD", help="Run your own upscaler; {in} and {out} are folders.")
@click.option(
    "--through",
    type=options.FOLDER,
    metavar="DIR",
    help="For an upscaler with a window: leave the pictures in DIR, and take its results the next time.",
)
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=300,
    metavar="SECONDS",
    help="Stop an upscaler that gives no new picture for this long. [default: 300]",
)
@options.game
def command(mod: str, through: str | None, **given: Any) -> None:
    """Add enlarged copies of the textures that are still stock.

    Nothing is overwritten. The copies keep their tiling, holes and glow.
    Without a NAME, walls and floors are enlarged. A NAME may be a pattern, such as "door*" or "sprites/*".

    \b
    Examples:
      modpipe upscale mods/hd --level 1
      modpipe upscale mods/hd --with "realesrgan-ncnn-vulkan -i {in} -o {out}"
      modpipe upscale mods/hd --through upscaling
    """
    with Bar() as bar:
        done = modpipe.upscale(mod, through=through, progress=bar, **given)
    print_diagnostics(done.diagnostics, everything=True)
    kept = f", and kept the replacements of {count(done.kept, 'texture')}" if done.kept else ""
    say(f"Added {count(len(done.added), 'picture')}{kept}.", bold=True)
    if through and done.waiting:
        say(f"Waiting for {count(len(done.waiting), 'texture')}: {listed(done.waiting, 4)}.")
        inputs, outputs = (os.path.join(os.path.abspath(through), name) for name in ("in", "out"))
        say(f"Enlarge the pictures in {inputs}, save them in {outputs}, and run this command again.")
    elif done.added:
        say(f'To see them, run: modpipe preview "{mod}"')
    finish(done.diagnostics)
