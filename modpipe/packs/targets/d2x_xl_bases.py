"""D2X-XL reads one mapping file, so that of a pack also names the pictures of the bases beneath it."""

import hashlib
import os
import posixpath
import re
from collections.abc import Iterator

from modpipe.files.disk import is_inside
from modpipe.files.ownership import PACK_RECORD
from modpipe.files.text import fold
from modpipe.images.names import split_frame
from modpipe.images.read import EXTENSIONS
from modpipe.packs.import_plan import ImportPlan
from modpipe.packs.layout import Layout
from modpipe.project import mappings
from modpipe.project.mod import Mod
from modpipe.resolution.texture import Texture

_FROM_GAME_FOLDER = re.compile(r"(?i)(?:^|/)(mods/[^/]+/.+|textures/d[12]/[^/]+)$")


def base_values(layout: Layout) -> Iterator[tuple[str, Texture, str | None]]:
    """Each texture that an installed base supplies, with its level and the value of its line.

    The value is None if no line in plain ASCII can lead to all of its files.
    """
    for level, scope in layout.scopes.items() if layout.mod.bases and not layout.options.merge else ():
        for texture in scope.values():
            if texture.source.layer.owner == "base" and texture.is_replaced:
                paths = [_installed(layout.mod, pick.file.path) for pick in texture.picks]
                values = {split_frame(path[:-4])[0] if texture.animated else path[:-4] for path in paths}
                is_sound = len(values) == 1 and all(map(_can_be_named, paths))
                yield level, texture, values.pop() if is_sound else None


def base_folders(layout: Layout) -> list[str]:
    """The other folders in the player's `mods` that the lines lead to."""
    values = (value for _, _, value in base_values(layout) if value and fold(value).startswith("mods/"))
    folders = {"/".join(value.split("/")[:2]) for value in values}
    return sorted(folder for folder in folders if fold(f"{folder}/") != fold(layout.root))


def taken_stems(layout: Layout) -> set[str]:
    """The names of the bases' files in the pack's own folder, which its files must not overwrite."""
    return {
        split_frame(stem)[0]
        for folder in (() if layout.options.merge else layout.resolution.sources.folders.by_path.values())
        if any(is_inside(folder.path, base.folder) for base in layout.mod.bases)
        for stem, files in folder.images.items()
        if fold(_installed(layout.mod, files[0].path)).startswith(fold(layout.root))
    }


def own_mappings(plan: ImportPlan, path: str) -> dict[str, bytes]:
    """For an import. If the mapping file is as `pack` wrote it, each line with a path is a base's."""
    text = plan.files[path].read()
    record = plan.files.get(posixpath.join(posixpath.dirname(path), PACK_RECORD))
    is_ours = record is not None and hashlib.sha256(text).hexdigest().encode() in record.peek(record.size)
    return {mappings.FILE_NAME: re.sub(rb"(?m)^.*/.*\n", b"", text) if is_ours else text}


def _installed(mod: Mod, path: str) -> str:
    """Where a player has a base's file, from the game folder."""
    for base in mod.bases:
        if is_inside(path, base.folder):
            relative = os.path.relpath(path, base.folder).replace(os.sep, "/")
            source = base.unpacked_from.get(relative, relative)
            if base.unpacked_from and (match := _FROM_GAME_FOLDER.search(source)):
                return match[1]
            file = posixpath.splitext(relative)[0] + posixpath.splitext(source)[1]
            return f"mods/{os.path.basename(base.folder)}/{file}"
    return mod.shown(path)


def _can_be_named(path: str) -> bool:
    return (
        path.isascii() and path.isprintable() and not os.path.isabs(path) and fold(path).endswith(EXTENSIONS)
    )
