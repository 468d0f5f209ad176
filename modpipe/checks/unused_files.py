"""Images in the mod's texture folders that no level gets."""

import os
from collections.abc import Iterator
from functools import cache, partial
from itertools import count

from modpipe.checks.misnamed import renaming_hint, wanted_stems
from modpipe.files.text import fold
from modpipe.images.names import split_frame
from modpipe.images.read import OTHER_EXTENSIONS
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.problems.wording import MAX_SUGGESTIONS
from modpipe.project.mappings import MISSION
from modpipe.resolution.image_folders import ImageFile, ImageFolder
from modpipe.resolution.other_maps import is_lone_map, lone_map_hint
from modpipe.resolution.resolution import Resolution


def unused_files(resolution: Resolution) -> Iterator[Diagnostic]:
    sources = resolution.sources
    if not resolution.mod.mappings_readable:
        return
    used = {file.path for texture in resolution.textures() for file in texture.files}
    offered: dict[tuple[ImageFolder, str], str] | None = None
    wanted = cache(partial(wanted_stems, resolution))
    suggestions = count()
    # A still for an animation, or the reverse, is an error already.
    misfits = {
        (folder, fold(texture.source.stem))
        for texture in resolution.textures()
        if texture.status == "missing"
        for folder in texture.source.folders
    }
    top = sources.own.texture_folders.get(MISSION)
    of_kinds = [one.search_path[0] for found in sources.own.kind_folders.values() for one in found]
    for folder in (*(sources.folders.below(top.path) if top else ()), *of_kinds):
        yield from _in_other_formats(resolution, folder)
        for stem, files in folder.images.items():
            # Files beside a winner are reported by the resolver.
            if any(file.path in used for file in files):
                continue
            if (folder, split_frame(stem)[0]) in misfits:
                continue
            offered = _offered(resolution) if offered is None else offered
            key = offered.get((folder, stem)) or offered.get((folder, split_frame(stem)[0]))
            for file in files:
                if folder in of_kinds and not key and not is_lone_map(stem, sources.game):
                    continue  # a new picture, which ships as it is
                if file.stem.startswith("."):  # macOS leaves ._name.png on foreign disks
                    continue
                if key:
                    yield _shadowed(file, key)
                else:
                    meant = renaming_hint(file, wanted()) if next(suggestions) < MAX_SUGGESTIONS else None
                    yield _unused(resolution, file, folder, meant)


def _offered(resolution: Resolution) -> dict[tuple[ImageFolder, str], str]:
    """Each stem that some source looks for, with its texture."""
    return {
        (folder, fold(source.stem)): key
        for level in resolution.scopes
        for key in resolution.sources.affected(level)
        for source in resolution.sources.ranked(key, level)
        for folder in source.folders
    }


def _shadowed(file: ImageFile, key: str) -> Diagnostic:
    message = f"{os.path.basename(file.path)} fits {key}, but something else wins in every level."
    return diagnose(
        "shadowed-file", file.shown, message, f"`modpipe explain MOD {key}` shows what.", texture=key
    )


def _unused(resolution: Resolution, file: ImageFile, folder: ImageFolder, meant: str | None) -> Diagnostic:
    sources, name = resolution.sources, os.path.basename(folder.path)
    stem = split_frame(file.stem)[0]
    if lacking := lone_map_hint(file, folder):
        hint = lacking
    elif folder not in sources.own.texture_folders.values():
        level = sources.game.level_id(fold(name).replace(" ", ""))
        fix = f"Rename the folder to {level}" if level and level != fold(name) else "Move it up into textures"
        hint = f"{fix}, or map it by its path: {folder.shown}/{stem}."
    elif meant:
        hint = meant
    elif "#" in stem:
        hint = "Frames are numbered #0, #1 and so on, with no zeros in front."
    else:
        hint = f"Map a texture to it (`texture: {stem}`), name it like a game texture, or delete it."
    return diagnose("unused-file", file.shown, f"No level uses {os.path.basename(file.path)}.", hint)


def _in_other_formats(resolution: Resolution, folder: ImageFolder) -> Iterator[Diagnostic]:
    """One that lies beside a usable image of its name is taken for that image's source."""
    mod = resolution.mod
    for path in mod.disk.files(folder.path, *OTHER_EXTENSIONS):
        name = os.path.basename(path)
        if not folder.holds(fold(os.path.splitext(name)[0])) and path not in mod.game.data_files():
            message = f"{name} replaces nothing, because only dds, png and tga files are read."
            yield diagnose("unused-file", mod.shown(path), message, "Save it as png.")
