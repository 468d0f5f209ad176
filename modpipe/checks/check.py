"""`check`: every rule, over every level."""

import os
from typing import Unpack

from modpipe.checks import files, names, originals
from modpipe.files.disk import Disk, read_file
from modpipe.files.workers import Progress, each
from modpipe.games import open_source
from modpipe.images import dds, read
from modpipe.problems.diagnostics import Diagnostic, tidy
from modpipe.problems.errors import BadData, ModpipeError
from modpipe.project.mod import Mod
from modpipe.project.paths import names_mappings
from modpipe.project.settings import Options, StrPath
from modpipe.resolution.resolution import Resolution
from modpipe.resolution.sources import Sources

_CHECKS = (
    files.unused_files,
    names.unknown_textures,
    names.unknown_levels,
    names.for_other_maps,
    names.unused_lines,
    names.also_same_named,
    names.partial_animations,
    names.unused_rules,
    originals.unlike_originals,
)


def check(
    mod: StrPath = ".", *, deep: bool = False, progress: Progress | None = None, **options: Unpack[Options]
) -> list[Diagnostic]:
    """What is wrong with a mod, or with one game file such as a WAD. `deep` decodes every image."""
    if os.path.isfile(mod) and not names_mappings(mod):
        return _check_file(os.path.abspath(mod), options)
    resolution = Resolution(Sources(Mod(mod, options)))
    if deep:
        paths = [
            path for path, file in resolution.files.items() if file.trusted and resolution.infos[path].header
        ]
        errors = each(_decoding_error, paths, progress, "Decoding")
        resolution.mark_broken({path: error for path, error in zip(paths, errors, strict=True) if error})
    return full_report(resolution)


def full_report(resolution: Resolution) -> list[Diagnostic]:
    """Adds what a build has no time for on every save: the checks of the mod's own levels."""
    mod = resolution.mod
    mod.palettes  # noqa: B018 - a bad palette in the settings must fail here as it would in `build`
    return mod.report(problems_of(resolution), [mod.relative(found) for found in mod.game.findings()])


def problems_of(resolution: Resolution) -> list[Diagnostic]:
    """For a resolution of all levels."""
    found = [problem for rule in _CHECKS for problem in rule(resolution)]
    return found + resolution.problems(resolution.textures())


def _decoding_error(path: str) -> str | None:
    try:
        data = read_file(path, read.MAX_FILE)
        for _ in dds.mipmaps(data) if data.startswith(dds.MAGIC) else [read.decode(data, path)]:
            pass
    except BadData as error:
        return str(error)
    return None


def _check_file(path: str, options: Options) -> list[Diagnostic]:
    game_dir = options.get("game_dir")
    game = open_source(Disk(), path, os.path.abspath(game_dir) if game_dir else None, options.get("game"))
    if not game:
        raise ModpipeError(f"{path} is neither a mod folder nor a game's file.", "Give the mod's folder.")
    for level in game.levels:
        game.usage(level)  # reading a level is what finds its damage
    return tidy([*game.findings(), *game.problems])
