"""`check`: what is wrong with a mod."""

import os
from typing import Unpack

from modpipe.checks.report import full_report
from modpipe.files.cache import Cache
from modpipe.files.disk import Disk
from modpipe.files.workers import Progress
from modpipe.games import open_source
from modpipe.materials.library import open_library
from modpipe.packs.stack import open_mod
from modpipe.problems.diagnostics import Diagnostic, tidy
from modpipe.problems.errors import ModpipeError
from modpipe.project.paths import names_mappings
from modpipe.project.settings import Options, StrPath
from modpipe.resolution.sources import Sources


def check(
    mod: StrPath = ".", *, deep: bool = False, progress: Progress | None = None, **options: Unpack[Options]
) -> list[Diagnostic]:
    """What is wrong with a mod, or with one game file such as a WAD. `deep` looks at every image."""
    if os.path.isfile(mod) and not names_mappings(mod):
        return _check_file(os.path.abspath(mod), options)
    opened = open_mod(mod, options)
    library = open_library(Sources(opened), None, Cache(opened.folder), progress, hashes=deep)
    flaws: list[Diagnostic] = []
    if deep:
        from modpipe.checks.deep import deep_problems

        flaws = deep_problems(library, progress)
    report = full_report(library, flaws)
    library.cache.save()
    return report


def _check_file(path: str, options: Options) -> list[Diagnostic]:
    game_dir = options.get("game_dir")
    game = open_source(Disk(), path, os.path.abspath(game_dir) if game_dir else None, options.get("game"))
    if not game:
        raise ModpipeError(f"{path} is neither a mod folder nor a game's file.", "Give the mod's folder.")
    for level in game.levels:
        game.usage(level)  # reading a level is what finds its damage
    return tidy([*game.findings(), *game.problems])
