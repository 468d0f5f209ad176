"""Paths as JSON, messages and mapping lines have them: with `/`, and from the game folder."""

import os
from collections.abc import Iterator

from modpipe.files.disk import is_inside
from modpipe.files.text import fold


class Places:
    """A folder may count as lying somewhere else: a locked mod's clone, or an unpacked base."""

    def __init__(self, game_folder: str) -> None:
        self._names = {game_folder: ""}  # by folder, the innermost first
        self._aliases: list[tuple[str, str]] = []

    def add(self, folder: str, name: str) -> None:
        names = self._names | {folder: "" if name == "." else name}
        self._names = dict(sorted(names.items(), key=lambda item: -len(item[0])))

    def add_alias(self, folder: str, name: str) -> None:
        """A further name by which lines may reach a folder."""
        self._aliases.append((folder, name))

    def shown(self, path: str) -> str:
        """Absolute only if it lies in none of the known folders."""
        for folder, name in self._names.items():
            if is_inside(path, folder):
                rest = path[len(folder) :].replace(os.sep, "/").lstrip("/")
                return "/".join(filter(None, (name, rest))) or "."
        return path.replace(os.sep, "/")

    def starts(self, relative: str) -> Iterator[tuple[str, list[str]]]:
        """Each folder that a relative path could start in, the likeliest first, with the rest of it."""
        parts = [part for part in relative.split("/") if part not in ("", ".")]
        for folder, name in (*sorted(self._names.items(), key=lambda item: -len(item[1])), *self._aliases):
            prefix = fold(name).split("/") if name else []
            if list(map(fold, parts[: len(prefix)])) == prefix:
                yield folder, parts[len(prefix) :]

    def local(self, shown: str) -> str:
        """The inverse of `shown`."""
        if os.path.isabs(shown):
            return os.path.normpath(shown)
        folder, parts = next(self.starts(shown))
        return os.path.join(folder, *parts)
