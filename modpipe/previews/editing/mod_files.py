"""The mod's own images, for the artist to pick from."""

import os
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from modpipe.files.cache import Cache, digest
from modpipe.files.disk import read_file, take_stamp
from modpipe.files.text import natural_order
from modpipe.images import png, read
from modpipe.previews.editing.documents import ModFile
from modpipe.previews.render import scaled_down
from modpipe.project.mappings import MISSION
from modpipe.resolution.image_folders import ImageFolder
from modpipe.resolution.sources import Sources

_THUMBNAIL_SIDE = 128


@lru_cache(maxsize=1)
def first_frames(sources: Sources) -> dict[str, tuple[str, int]]:
    """By `ModFile.name`, the path of each still or first frame, with its number of files."""
    found = {}
    for prefix, folder in _folders(sources):
        for stem in folder.names():
            numbers = folder.frames.get(stem, ())
            for first, files in (stem, 1), (f"{stem}#{min(numbers, default=0)}", len(numbers)):
                for file in folder.images.get(first, [])[:1]:
                    if file.trusted and not file.stem.startswith("."):
                        found[prefix + os.path.basename(file.path)] = file.path, files
    return found


def _folders(sources: Sources) -> Iterator[tuple[str, ImageFolder]]:
    """The textures folder with all below it, those such as `flats`, and the shared one that `%` means."""
    mod, own = sources.mod, sources.own
    if home := own.texture_folders.get(MISSION):
        for folder in sources.folders.below(home.path):
            yield f"{folder.shown}/".removeprefix(f"{home.shown}/"), folder
    for kind in chain.from_iterable(own.kind_folders.values()):
        inside = os.path.relpath(kind.search_path[0].path, mod.folder).replace(os.sep, "/")
        yield f"../{inside}/", kind.search_path[0]
    if (setting := mod.mappings.texture_folder) and (
        shared := sources.folders.typed(f"{setting.value}/").found
    ):
        yield "%", shared


def mod_files(sources: Sources) -> list[ModFile]:
    files = sorted(first_frames(sources).items(), key=lambda item: natural_order(item[0]))
    return [ModFile(name, frames, digest(take_stamp(path)).hex()) for name, (path, frames) in files]


def thumbnail(path: str, cache: Cache) -> bytes:
    """Raises `BadData`."""

    def draw() -> bytes:
        return png.encode(scaled_down(read.decode(read_file(path, read.MAX_FILE), path), _THUMBNAIL_SIDE))

    return cache.fetch(digest(("file thumbnail", path, take_stamp(path))), bytes, draw)
