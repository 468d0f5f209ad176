"""A pack in an engine's layout as a source: its replacements, by way of the mod that it would become."""

import os
import re

from msgspec.structs import replace

from modpipe.exports.items import SourceContents
from modpipe.files.blob import Blob
from modpipe.files.cache import Cache
from modpipe.files.disk import Disk, list_folder
from modpipe.problems.diagnostics import Diagnostic
from modpipe.project.settings import Options

_TOP_OF_A_PACK = re.compile(r"hires(-by-name)?/|.*\.(raw|fxx|wxx)")


def of_pack(
    path: str, level: str | int | None, options: Options, cache: Cache, *, still_stock: bool
) -> SourceContents | None:
    """None if it is no pack. Files are named as the pack has them, and not by their place in the cache."""
    from modpipe.exports.replacements import of_mod
    from modpipe.packs.imports.cached import cached_mod, holds_replacements

    if not holds_replacements(path):
        return None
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


def looks_like_a_pack(path: str) -> bool:
    """A quick guess, made before the path is tried as game data. A folder may be huge, so its top decides."""
    if not os.path.isdir(path):
        return Blob.of_file(Disk(), path).peek(2) == b"PK"
    listing = list_folder(path)
    names = [name.lower() for name in (*listing.files, *(f"{name}/" for name in listing.folders))]
    return "textures/" not in names and "dark.gob" not in names and any(map(_TOP_OF_A_PACK.fullmatch, names))
