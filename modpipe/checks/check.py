"""`check`: every rule, over every level."""

import os
from collections.abc import Sequence
from typing import Unpack

from modpipe.checks import files, misnamed, names, originals
from modpipe.files.cache import Cache
from modpipe.files.disk import Disk
from modpipe.files.workers import Progress
from modpipe.games import open_source
from modpipe.materials.library import Library, open_library
from modpipe.problems.diagnostics import Diagnostic, tidy
from modpipe.problems.errors import ModpipeError
from modpipe.project.mod import Mod
from modpipe.project.paths import names_mappings
from modpipe.project.settings import Options, StrPath
from modpipe.resolution.sources import Sources

_CHECKS = (
    files.unused_files,
    misnamed.misspelt_files,
    names.unknown_textures,
    names.unknown_levels,
    names.for_other_maps,
    names.unused_lines,
    names.also_same_named,
    names.partial_animations,
    names.unused_rules,
)


def check(
    mod: StrPath = ".", *, deep: bool = False, progress: Progress | None = None, **options: Unpack[Options]
) -> list[Diagnostic]:
    """What is wrong with a mod, or with one game file such as a WAD. `deep` looks at every image."""
    if os.path.isfile(mod) and not names_mappings(mod):
        return _check_file(os.path.abspath(mod), options)
    opened = Mod(mod, options)
    library = open_library(Sources(opened), None, Cache(opened.folder), progress)
    flaws: list[Diagnostic] = []
    if deep:
        from modpipe.checks.art import deep_problems

        flaws = deep_problems(library, progress)
    report = full_report(library, flaws)
    library.cache.save()
    return report


def full_report(library: Library, more: Sequence[Diagnostic] = ()) -> list[Diagnostic]:
    """Adds what a build has no time for on every save: the checks of the mod's own levels."""
    mod = library.resolution.mod
    return mod.report(problems_of(library), [*map(mod.relative, mod.game.findings()), *more])


def problems_of(library: Library) -> list[Diagnostic]:
    """For a resolution of all levels."""
    resolution = library.resolution
    found = [problem for rule in _CHECKS for problem in rule(resolution)]
    return [*found, *originals.unlike_originals(library), *resolution.problems(resolution.textures())]


def _check_file(path: str, options: Options) -> list[Diagnostic]:
    game_dir = options.get("game_dir")
    game = open_source(Disk(), path, os.path.abspath(game_dir) if game_dir else None, options.get("game"))
    if not game:
        raise ModpipeError(f"{path} is neither a mod folder nor a game's file.", "Give the mod's folder.")
    for level in game.levels:
        game.usage(level)  # reading a level is what finds its damage
    return tidy([*game.findings(), *game.problems])
