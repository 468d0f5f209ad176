import os
from typing import Unpack

import click

import modpipe
from modpipe.cli import options
from modpipe.cli.printing import finish, print_diagnostics, say, tally
from modpipe.cli.progress import Bar
from modpipe.files.ownership import MANIFEST
from modpipe.problems.wording import count
from modpipe.project.settings import Options
from modpipe.resolution.manifest import Manifest


@click.command("build")
@options.mod
@options.out
@options.game
@options.maps
def command(mod: str, out: str, **given: Unpack[Options]) -> None:
    """Write the emissive maps, and a manifest of what each texture gets.

    \b
    Example:
      modpipe build mods/foundry -o out --palette palette.lmp --fullbright 224-255
    """
    with Bar() as bar:
        manifest = modpipe.build(mod, out, progress=bar, **given)
    print_diagnostics(manifest.diagnostics)
    print_summary(manifest, out)
    finish(manifest.diagnostics)


def print_summary(manifest: Manifest, out: str) -> None:
    scopes = [manifest.mission, *manifest.levels.values()]
    textures = {
        key for scope in scopes for key, entry in scope.textures.items() if entry.status == "replaced"
    }
    maps = {frame.emissive.file for entry in manifest.entries() for frame in entry.frames if frame.emissive}
    say(
        f"{manifest.mod}: {count(len(textures), 'texture')} replaced, {count(len(maps), 'emissive map')}",
        bold=True,
    )
    width = max(map(len, manifest.levels), default=0)
    for level, scope in manifest.levels.items():
        parts = [f"{len(scope.textures):,} unlike the mission"] if scope.textures else []
        if scope.used is not None:
            found = (scope.textures.get(key) or manifest.mission.textures.get(key) for key in scope.used)
            replaced = sum(1 for entry in found if entry and entry.is_replaced)
            parts.insert(0, f"{replaced} of {len(scope.used)} replaced")
        if parts and len(manifest.levels) <= 40:
            say(f"  {level:{width}}  {', '.join(parts)}")
    say(f"Wrote {os.path.join(out, MANIFEST)}: {tally(manifest.diagnostics)}.")
