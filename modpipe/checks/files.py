"""Images in the mod's texture folders that no level gets."""

import os
from collections.abc import Iterator

from modpipe.files.text import fold
from modpipe.images.names import MAP_SUFFIXES, split_frame
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.resolution.image_folders import ImageFile, Shelf
from modpipe.resolution.resolution import Resolution

MAX_DEPTH = 16


def unused_files(resolution: Resolution) -> Iterator[Diagnostic]:
    sources = resolution.sources
    if "mission" not in sources.folders or not resolution.mod.mappings_readable:
        return
    offered: dict[tuple[Shelf, str], str] | None = None
    # A still for an animation, or the reverse, is an error already.
    misfits = {
        (shelf, fold(texture.source.stem))
        for texture in resolution.textures()
        if texture.status == "missing"
        for shelf in texture.source.shelves
    }
    for shelf in _shelves_below(resolution, sources.folders["mission"].folder, MAX_DEPTH):
        for stem, files in shelf.images.items():
            # Files beside a winner are reported by the resolver.
            if any(file.path in resolution.files for file in files):
                continue
            if (shelf, split_frame(stem)[0]) in misfits:
                continue
            offered = _offered(resolution) if offered is None else offered
            key = offered.get((shelf, stem)) or offered.get((shelf, split_frame(stem)[0]))
            for file in files:
                if not file.stem.startswith("."):  # macOS leaves ._name.png on foreign disks
                    yield _shadowed(file, key) if key else _unused(resolution, file, shelf)


def _shelves_below(resolution: Resolution, folder: str, depth: int) -> Iterator[Shelf]:
    yield resolution.sources.shelves.at(folder)
    listing = resolution.mod.disk.listing(folder)
    for name in listing.folders if depth else ():
        if not name.startswith(".") and name not in listing.links:
            yield from _shelves_below(resolution, os.path.join(folder, name), depth - 1)


def _offered(resolution: Resolution) -> dict[tuple[Shelf, str], str]:
    """Each stem that some source looks for, with its texture."""
    return {
        (shelf, fold(source.stem)): key
        for level in resolution.scopes
        for key in resolution.sources.affected(level)
        for source in resolution.sources.ranked(key, level)
        for shelf in source.shelves
    }


def _shadowed(file: ImageFile, key: str) -> Diagnostic:
    message = f"{os.path.basename(file.path)} fits {key}, but something else wins in every level."
    return diagnose(
        "shadowed-file", file.shown, message, f"`modpipe explain MOD {key}` shows what.", texture=key
    )


def _unused(resolution: Resolution, file: ImageFile, shelf: Shelf) -> Diagnostic:
    sources, folder = resolution.sources, os.path.basename(shelf.folder)
    stem = split_frame(file.stem)[0]
    if fold(file.stem).endswith(MAP_SUFFIXES):
        hint = "An emissive map lies beside its image and has its name, as lamp_mtl.png for lamp.png."
    elif shelf not in sources.folders.values():
        level = sources.game.level_id(fold(folder).replace(" ", ""))
        fix = (
            f"Rename the folder to {level}" if level and level != fold(folder) else "Move it up into textures"
        )
        hint = f"{fix}, or map it by its path: {shelf.shown}/{stem}."
    elif "#" in stem:
        hint = "Frames are numbered #0, #1 and so on, with no zeros in front."
    else:
        hint = f"Map a texture to it (`texture: {stem}`), name it like a game texture, or delete it."
    return diagnose("unused-file", file.shown, f"No level uses {os.path.basename(file.path)}.", hint)
