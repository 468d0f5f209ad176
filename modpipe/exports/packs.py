"""A pack in an engine's layout as a source: its replacements, by way of the mod that it would become."""

import os
import re

from msgspec.structs import replace

from modpipe.exports.items import Contents
from modpipe.files.blob import Blob
from modpipe.files.cache import Cache
from modpipe.files.disk import Disk, list_folder
from modpipe.problems.diagnostics import Diagnostic
from modpipe.project.settings import Options

_TOP_OF_A_PACK = re.compile(r"hires(-by-name)?/|.*\.(raw|fxx|wxx)")


def of_pack(
    path: str, level: str | int | None, options: Options, cache: Cache, *, still_stock: bool
) -> Contents | None:
    """None if it is no pack. Files are named as the pack has them, and not by their place in the cache."""
    if not _holds_replacements(path):
        return None
    from modpipe.exports.replacements import of_mod
    from modpipe.packs.imports.cached import cached_mod

    mod = cached_mod(path, options)
    contents = of_mod(mod.folder, level, mod.options(options), cache, still_stock=still_stock)
    sources = {file.file: file.source for file in (*mod.imported.files, *mod.imported.other_files)}
    prefix = mod.folder.replace(os.sep, "/") + "/"

    def in_pack(shown: str) -> str:
        return sources.get(name := shown.removeprefix(prefix), name)

    def report(found: list[Diagnostic]) -> list[Diagnostic]:
        own = [replace(problem, file=in_pack(problem.file)) for problem in contents.report(found)]
        return [*mod.imported.diagnostics, *own]

    for item in contents.items:
        item.origin = in_pack(item.origin)
    return replace(contents, report=report)


def _holds_replacements(path: str) -> bool:
    """A folder is judged by its top alone, since it may be a whole game's."""
    if os.path.isdir(path):
        listing = list_folder(path)
        names = [name.lower() for name in (*listing.files, *(f"{name}/" for name in listing.folders))]
        is_other = "textures/" in names or "dark.gob" in names
        return not is_other and any(map(_TOP_OF_A_PACK.fullmatch, names))
    if Blob.of_file(Disk(), path).peek(2) != b"PK":
        return False
    from modpipe.packs.imports.cached import holds_replacements

    return holds_replacements(path)
