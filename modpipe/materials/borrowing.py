"""A picture gets the maps of a lower layer's picture only if it resembles that one."""

from collections.abc import Callable

from modpipe.files.cache import Cache
from modpipe.images.channels import channel_of
from modpipe.materials.loader import InputFile, Loader
from modpipe.problems.errors import BadData
from modpipe.resolution.image_folders import ImageFile
from modpipe.resolution.resolution import Resolution


def borrowed_maps(
    resolution: Resolution, read: Callable[[ImageFile], InputFile], cache: Cache
) -> dict[str, tuple[ImageFile, ...]]:
    """By an image's path, the maps that it gets of the kinds that it lacks."""
    known = cache.table("resemblances", dict[str, bool])
    pairs = {
        (pick.file.path, lower.file.path): (read(pick.file), read(lower.file))
        for pick, found in resolution.beneath.values()
        for lower in found
        if pick.file.trusted and lower.file.trusted
    }
    keys = {paths: upper.info.sha256 + lower.info.sha256 for paths, (upper, lower) in pairs.items()}
    known.fill(
        {keys[paths]: pair for paths, pair in pairs.items()},
        lambda pair: _resembles(*pair, cache),
        lambda pair: 16 * sum(file.pixels for file in pair),
    )

    lent = {}
    for path, (pick, found) in resolution.beneath.items():
        maps = {channel_of(file.stem): file for file in pick.maps}
        for lower in found:
            for file in lower.maps if known.get(keys.get((path, lower.file.path), "")) else ():
                maps.setdefault(channel_of(file.stem), file)
        lent[path] = tuple(file for file in maps.values() if file not in pick.maps or file in pick.borrowed)
    return {path: maps for path, maps in lent.items() if maps}


def _resembles(upper: InputFile, lower: InputFile, cache: Cache) -> bool:
    from modpipe.materials.repaints.compare import are_alike

    try:
        new, old = (Loader(cache).picture(file) for file in (upper, lower))
    except BadData:
        return False  # it is reported where it is used
    return are_alike(old, new)
