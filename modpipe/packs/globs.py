"""The patterns of `include` and `exclude`."""

import fnmatch
import re
from collections.abc import Sequence

from modpipe.files.text import fold
from modpipe.project.settings import toml_string


class Globs:
    """A glob with a slash is held against the path from the mod's folder, and any other against the name."""

    def __init__(self, globs: Sequence[str]) -> None:
        self.unused = set(globs)
        self._patterns = {}
        for glob in globs:
            plain = fold(glob).replace("\\", "/").removeprefix("./").rstrip("/")
            pattern = re.compile(
                fnmatch.translate(plain.lstrip("/").removeprefix("**/").replace("/**/", "/*"))
            )
            self._patterns[glob] = pattern, "/" in plain.removeprefix("**/")

    def match(self, relative: str) -> bool:
        """Whether one fits the path, or a folder that it lies in."""
        if not self._patterns:
            return False
        parts = fold(relative).split("/")
        paths = ["/".join(parts[: end + 1]) for end in range(len(parts))]
        fitting = [
            glob
            for glob, (pattern, by_path) in self._patterns.items()
            if any(map(pattern.match, paths if by_path else parts))
        ]
        self.unused.difference_update(fitting)
        return bool(fitting)


def literal_glob(relative: str) -> str:
    """A pattern, in quotes for TOML, that fits this path."""
    return toml_string(re.sub(r"([*?[])", r"[\1]", relative.rstrip("/")))
