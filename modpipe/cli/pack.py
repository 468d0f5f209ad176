from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

import modpipe
from modpipe.cli import options
from modpipe.cli.printing import finish, print_diagnostics, print_json, print_left_out, say, tally
from modpipe.cli.progress import Bar
from modpipe.packs.options import TARGET_NAMES
from modpipe.problems.diagnostics import has_errors
from modpipe.problems.wording import count

if TYPE_CHECKING:
    from modpipe.packs.pack import Packed


@click.command("pack")
@options.mod
@click.option(
    "-o", "--out", required=True, type=options.PATH, metavar="FILE", help="The .zip, .pk3 or folder to write."
)
@click.option(
    "--target",
    type=click.Choice(TARGET_NAMES, case_sensitive=False),
    help="The engine. [default: by the game]",
)
@click.option("--name", metavar="NAME", help="The pack's name, which for D2X-XL is its folder in mods/.")
@click.option(
    "--format", type=click.Choice(["png", "tga", "dds"], case_sensitive=False), help="Convert the textures."
)
@click.option("--bc7", is_flag=True, help="Write DDS as BC7, which looks better than DXT.")
@click.option("--max-size", type=click.IntRange(min=1), metavar="PIXELS", help="Shrink larger textures.")
@click.option(
    "--look", type=click.Choice(["cartoon"], case_sensitive=False), help="Give every texture this look."
)
@click.option("--emissive", is_flag=True, help="Add emissive maps for D2X-XL, though it reads none.")
@click.option("--merge", is_flag=True, help="Add the files of the mod's bases, with their licences.")
@options.level
@click.option("--dry-run", is_flag=True, help="List what would go in and why; write nothing.")
@options.as_json
@options.game
@options.maps
def command(mod: str, out: str, as_json: bool, **given: Any) -> None:
    """Make a pack that players can install.

    With --level, that level's textures are packed for the whole game.

    \b
    Examples:
      modpipe pack mods/foundry -o foundry.zip
      modpipe pack mods/foundry -o foundry-small.zip --format dds --max-size 256
    """
    with Bar() as bar:
        packed = modpipe.pack(mod, out, progress=bar, **given)
    if as_json:
        print_json(packed)
    else:
        print_diagnostics(packed.diagnostics)
        if has_errors(packed.diagnostics):
            say(f"Nothing was packed: {tally(packed.diagnostics)}.", bold=True)
        else:
            _print_summary(packed, out)
    finish(packed.diagnostics)


def _print_summary(packed: Packed, out: str) -> None:
    if not packed.written:
        _print_listing(packed)
    total = _size(sum(file.bytes for file in packed.files))
    converted = f", {packed.converted:,} converted anew" if packed.converted and packed.written else ""
    say(
        f"{packed.mod} for {packed.target}: {count(len(packed.files), 'file')}, {total}{converted}", bold=True
    )
    if packed.other_files:
        say(f"  Besides the textures: {', '.join(packed.other_files)}")
    print_left_out(((left.file[left.file.rfind("/", 0, -1) + 1 :], left.why) for left in packed.left_out), 4)
    say("  To install it:")
    for number, line in enumerate(packed.install, 1):
        say(f"    {number}. {line}")
    size = "" if packed.archive_bytes is None else f" ({_size(packed.archive_bytes)})"
    say(f"{'Wrote' if packed.written else 'Would write'} {out}{size}: {tally(packed.diagnostics)}.")


def _print_listing(packed: Packed) -> None:
    from modpipe.cli.tables import print_table

    rows = [(file.file, _size(file.bytes), file.why, file.source or "") for file in packed.files]
    print_table(("In the pack", "Size", "Why", "From"), rows)
    if packed.left_out:
        say()
        print_table(("Left out", "Why"), [(left.file, left.why) for left in packed.left_out])
    say()


def _size(size: int) -> str:
    for unit, bits in ("GB", 30), ("MB", 20), ("kB", 10):
        if size >= 1000 << bits - 10:
            return f"{size / (1 << bits):.1f} {unit}"
    return f"{size} B"
