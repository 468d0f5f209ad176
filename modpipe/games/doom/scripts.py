"""The text lumps of the ports, as words."""

import re
from collections.abc import Iterator

from modpipe.files.blob import Blob
from modpipe.files.text import ANY_CODE_PAGE, read_text
from modpipe.games.doom.archive import Archive, find_file
from modpipe.problems.errors import BadData

MAX_SCRIPT = 16 << 20
MAX_INCLUDES = 1024

_WORD = re.compile(
    r"(?://|;|#REGION|#ENDREGION)[^\n]*|/\*.*?(?:\*/|\Z)|"
    r'("(?:[^"\\]|\\"|\\)*+"|[{},=]|(?:[^\s";/{},=]|/(?![/*]))++)',
    re.DOTALL,
)


def read_script(lump: Blob, limit: int = MAX_SCRIPT) -> str:
    data = lump.read_whole(limit)
    if data.count(0) == len(data) - len(data.rstrip(b"\0")):  # padding, not UTF-16
        data = data.rstrip(b"\0")
    return read_text(data, ANY_CODE_PAGE)


class Words:
    """A script in upper case and without comments. A quoted word keeps its quotes, so it is no keyword."""

    def __init__(self, lump: Blob) -> None:
        self._text = read_script(lump).upper()
        self._matches = (found for found in _WORD.finditer(self._text) if found[1])
        self._ahead = next(self._matches, None)
        self._position = 0

    def __iter__(self) -> Iterator[str]:
        while self._ahead:
            yield self.take()

    def take(self) -> str:
        if not self._ahead:
            raise BadData("it ends in the middle of a definition")
        word, self._position = self._ahead[1], self._ahead.start()
        self._ahead = next(self._matches, None)
        return word

    def skip(self, word: str) -> bool:
        """Takes the next word if it is this one."""
        return bool(self._ahead and self._ahead[1] == word and self.take())

    def name(self) -> str:
        return self.take().strip('"')

    def number(self) -> float:
        """After a comma, if there is one."""
        self.skip(",")
        word = self.take()
        if not re.fullmatch(r"[-+]?([0-9]{1,9}\.?[0-9]*|\.[0-9]+)", word):
            raise self.error(f"has {word[:40]} where a number should be")
        return float(word)

    def block(self) -> Iterator[str]:
        """The words up to the closing brace, if a block starts here."""
        if self.skip("{"):
            while (word := self.take()) != "}":
                yield word

    def error(self, fault: str) -> BadData:
        line = self._text.count("\n", 0, self._position) + 1
        return BadData(f"line {line} {fault}")


class Includes:
    """Opens the files that scripts include. Each is read once, so that a loop ends."""

    def __init__(self, stack: list[Archive]) -> None:
        self._stack = stack
        self._seen: set[str] = set()

    def expand(self, lump: Blob, keyword: str) -> Iterator[tuple[str, Words]]:
        """Each word that the caller leaves unread, with the script that it stands in."""
        scripts = [Words(lump)]
        while scripts:
            words = scripts[-1]
            for word in words:
                if word != keyword:
                    yield word, words
                elif (name := words.name()) not in self._seen:
                    scripts.append(Words(self._open(name, words)))
                    break
            else:
                scripts.pop()

    def _open(self, name: str, words: Words) -> Blob:
        self._seen.add(name)
        if len(self._seen) > MAX_INCLUDES:
            raise BadData(f"it includes more than the limit of {MAX_INCLUDES:,} files")
        if found := find_file(self._stack, name.replace("\\", "/")):
            return found[1]
        for archive in reversed(self._stack):
            if name in archive.loose:
                return archive.loose[name]
        raise words.error(f"includes {name.lower()}, which is in none of the loaded files")
