"""Every rule, over every level."""

from collections.abc import Sequence

from modpipe.checks import misnamed, names, originals, unused_files
from modpipe.checks.lock import lock_problems
from modpipe.materials.library import Library
from modpipe.problems.diagnostics import Diagnostic

_CHECKS = (
    unused_files.unused_files,
    misnamed.misspelt_files,
    names.unknown_textures,
    names.unknown_levels,
    names.for_other_maps,
    names.unused_lines,
    names.also_same_named,
    names.partial_animations,
    names.unused_rules,
)


def full_report(library: Library, more: Sequence[Diagnostic] = ()) -> list[Diagnostic]:
    """Adds what a build has no time for on every save: the checks of the mod's own levels."""
    mod = library.resolution.mod
    return mod.report(problems_of(library), [*map(mod.relative, mod.game.findings()), *more])


def problems_of(library: Library) -> list[Diagnostic]:
    """For a resolution of all levels."""
    resolution = library.resolution
    found = [problem for rule in _CHECKS for problem in rule(resolution)]
    return [
        *found,
        *originals.unlike_originals(library),
        *lock_problems(library),
        *resolution.problems(resolution.textures()),
    ]
