"""How much of a level is replaced, by the number of textures and by the area that they cover.

`painted` are the keys of the level's textures that count as replaced.
"""

from collections.abc import Collection, Mapping

from msgspec import Struct

from modpipe.project.mod import Mod
from modpipe.resolution.resolution import Resolution

_DIGITS = 6


class AreaCoverage(Struct, frozen=True):
    """Shares of a level's surface, from 0 to 1. `still_stock` has each texture's, the largest first."""

    replaced: float
    still_stock: dict[str, float]


def area_coverage(
    resolution: Resolution, level: str, areas: Mapping[str, float], painted: Collection[str]
) -> AreaCoverage | None:
    """`areas` are those of the level's mesh. None if none of the level's textures is among them."""
    usage = resolution.usage(level)
    covered = {key: areas.get(key, 0.0) for key in sorted(usage.used if usage else ())}
    for animation in resolution.mod.game.animations():  # a wall names one frame, but shows them all in turn
        frames = covered.keys() & animation.keys
        covered |= {key: sum(covered[frame] for frame in sorted(frames)) / len(frames) for key in frames}
    if not (total := sum(covered.values())):
        return None
    stock = [key for key in covered if key not in painted]
    shares = {key: round(covered[key] / total, _DIGITS) for key in stock}
    replaced = 1 - sum(covered[key] for key in stock) / total
    return AreaCoverage(round(replaced, _DIGITS), dict(sorted(shares.items(), key=lambda one: -one[1])))


def cached_areas(mod: Mod, level: str) -> dict[str, float]:
    """The areas of a level's mesh, or none if it has no mesh. Making one takes longer than resolving does."""
    areas = mod.memo.get(("areas", level), dict[str, float], lambda: dict(mod.game.areas(level)))
    mod.memo.save()
    return areas


class Coverage(Struct, frozen=True):
    """How many of the textures that a level shows are replaced."""

    replaced: int
    used: int


def coverage(resolution: Resolution, level: str, painted: Collection[str]) -> Coverage | None:
    if (usage := resolution.usage(level)) is None:
        return None
    return Coverage(len(painted), len(usage.used))
