"""`resolve`: what applies in one level."""

from typing import Unpack

from msgspec import Struct

from modpipe.packs.stack import open_mod
from modpipe.problems.diagnostics import Diagnostic
from modpipe.project.settings import Options, StrPath
from modpipe.resolution.coverage import AreaCoverage, Coverage, area_coverage, cached_areas, coverage
from modpipe.resolution.layers import Source
from modpipe.resolution.manifest import Entry
from modpipe.resolution.resolution import Resolution
from modpipe.resolution.sources import Sources


class Resolved(Struct, frozen=True, omit_defaults=True):
    """`overrides` names, for a texture, the lines and files that its winner beat."""

    level: str
    textures: dict[str, Entry]
    overrides: dict[str, list[str]]
    diagnostics: list[Diagnostic]
    coverage: Coverage | None = None
    not_shown: list[str] = []  # replaced, but not on any of the level's surfaces
    area: AreaCoverage | None = None


def resolve(mod: StrPath = ".", level: str | int | None = None, **options: Unpack[Options]) -> Resolved:
    """What each texture gets in one level, or mission-wide."""
    sources = Sources(open_mod(mod, options))
    level = sources.level(level)
    resolution = Resolution(sources, [level])
    textures = resolution.visible(level)
    overrides = {}
    for key in textures:
        _, *losers = sources.ranked(key, level)
        if beaten := [_label(loser) for loser in losers if not loser.art]:
            overrides[key] = beaten
    replaced = resolution.replacements(level)
    not_shown = [key for key, texture in replaced.items() if key not in textures and not texture.is_games]
    diagnostics = sources.mod.report(resolution.problems(replaced.values()))
    entries = {key: texture.entry() for key, texture in textures.items()}
    counted, area = _coverages(resolution, level) if resolution.usage(level) else (None, None)
    return Resolved(level, entries, overrides, diagnostics, counted, not_shown, area)


def _coverages(resolution: Resolution, level: str) -> tuple[Coverage | None, AreaCoverage | None]:
    from modpipe.files.cache import Cache
    from modpipe.materials.library import Library
    from modpipe.materials.unpainted import painted_keys

    painted = painted_keys(Library(resolution, Cache(resolution.mod.folder)), level)
    areas = cached_areas(resolution.mod, level)
    return coverage(resolution, level, painted), area_coverage(resolution, level, areas, painted)


def _label(source: Source) -> str:
    where = f" of {source.layer_name}" if source.layer.owner == "base" else ""
    return f"line {source.line.number}{where}" if source.line else f"{source.folders[0].shown}/{source.stem}"
