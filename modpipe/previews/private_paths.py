"""Keeping the names of the author's folders out of a page that other people get."""

import os
import re
from collections.abc import Iterable

import msgspec

from modpipe.resolution.resolution import Resolution

_SLASHES = re.compile(r"[/\\]+")
# A path in a line that leaves the game folder: it starts at a drive, a root, the home folder or `..`.
_OUTSIDE = re.compile(r"(?:^|(?<=[\s:=%\"'\u201c]))(?:[A-Za-z]:|~|\.\.)?[/\\]+\S.*")
_HOME = re.compile(r"(?i).*?[/\\](?:users|home|documents and settings)[/\\]+[^/\\]+")
_JSON_SLASHES = r"(?:/|\\\\)"


def without_private_paths(json: str, resolution: Resolution, quoted_lines: Iterable[str]) -> str:
    """Of each folder outside the mod that the page might name, only the last part stays.

    That holds in any letter case, with either slash, and whether or not the folder exists.
    """
    mod = resolution.mod
    folders = {mod.folder, mod.game_folder, *resolution.sources.folders.by_path}
    folders.update(
        os.path.dirname(os.path.realpath(f.path)) for f in resolution.files.values() if not f.trusted
    )
    folders = {folder for folder in folders if not folder.startswith(mod.folder + os.sep)}
    for text in (*(line.value for line in mod.mappings.lines), *quoted_lines):
        if path := _OUTSIDE.search(text):
            folders.add(_parent(path[0]))
    if (setting := mod.mappings.texture_folder) and _OUTSIDE.match(setting.value):
        folders.add(setting.value)
    homes = (home[0] for folder in folders if (home := _HOME.match(folder)))
    private = {*map(_parent, folders), *homes, os.path.expanduser("~")}
    patterns = {_pattern(path) for path in private if path.strip("./\\~") and not path.endswith(":")}
    if not patterns:
        return json
    longest_first = "|".join(sorted(patterns, key=lambda pattern: (-len(pattern), pattern)))
    start = r"(?:(?<![\w./-])|(?<=\\t))"  # JSON writes a tab as a backslash and a letter
    return re.sub(rf"(?i){start}(?:{longest_first})(?![\w-]|\.\w)", "\u2026", json)


def _parent(path: str) -> str:
    """As `os.path.dirname`, but for a path of any system."""
    path = path.rstrip("/\\")
    return path[: max(0, path.rfind("/"), path.rfind("\\"))].rstrip("/\\")


def _pattern(path: str) -> str:
    """Finds the path within JSON."""
    parts = (re.escape(msgspec.json.encode(part).decode()[1:-1]) for part in _SLASHES.split(path))
    return f"{_JSON_SLASHES}+".join(parts)
