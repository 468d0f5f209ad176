"""The mod's own images, for the artist to pick from."""

import os

from modpipe.files.cache import Cache, digest
from modpipe.files.disk import read_file, take_stamp
from modpipe.files.text import natural_order
from modpipe.images import png, read
from modpipe.previews.editing.documents import ModFile
from modpipe.previews.render import scaled_down
from modpipe.project.mappings import MISSION
from modpipe.resolution.mod_index import ModIndex

_THUMBNAIL_SIDE = 128


def first_frames(index: ModIndex) -> dict[str, tuple[str, int]]:
    """By its name from `textures`, the path of each still or first frame, with its number of files."""
    found = {}
    for level, folder in index.texture_folders.items():
        prefix = "" if level == MISSION else f"{os.path.basename(folder.path)}/"
        for stem in folder.names():
            numbers = folder.frames.get(stem, ())
            firsts = {stem: 1, f"{stem}#{min(numbers, default=0)}": len(numbers)}
            for first, files in firsts.items():
                for file in folder.images.get(first, [])[:1]:
                    if file.trusted and not file.stem.startswith("."):
                        found[prefix + os.path.basename(file.path)] = file.path, files
    return found


def mod_files(index: ModIndex) -> list[ModFile]:
    files = sorted(first_frames(index).items(), key=lambda item: natural_order(item[0]))
    return [ModFile(name, frames, digest(take_stamp(path)).hex()) for name, (path, frames) in files]


def thumbnail(path: str, cache: Cache) -> bytes:
    """Raises `BadData`."""

    def draw() -> bytes:
        return png.encode(scaled_down(read.decode(read_file(path, read.MAX_FILE), path), _THUMBNAIL_SIDE))

    return cache.fetch(digest(("file thumbnail", path, take_stamp(path))), bytes, draw)
