"""Which rule of the `[emissive]` table holds for a texture."""

import fnmatch
import re
from collections.abc import Mapping

from modpipe.files.text import fold
from modpipe.project.settings import GlowRule


class GlowRules:
    """An exact name beats globs, and a later glob beats an earlier one."""

    def __init__(self, table: Mapping[str, GlowRule]) -> None:
        self._table = table
        self._exact = {fold(name): name for name in table}
        globs = [name for name in reversed(list(table)) if re.search(r"[*?[]", name)]
        self._globs = [(re.compile(fnmatch.translate(fold(name))), name) for name in globs]

    def name_for(self, key: str) -> str | None:
        names = key, key.rpartition("/")[2]
        exact = next((self._exact[name] for name in names if name in self._exact), None)
        return exact or next((name for glob, name in self._globs if any(map(glob.match, names))), None)

    def get(self, key: str) -> GlowRule | None:
        name = self.name_for(key) if self._table else None
        return None if name is None else self._table[name]
