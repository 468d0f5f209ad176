"""The lines of the game's text files."""

import re

from modpipe.files.blob import Blob
from modpipe.files.text import read_lines

MAX_SIZE = 32 << 20
MAX_HEAD = 256 << 10  # the tables end long before this; megabytes of geometry follow them
MAX_NUMBER = 1e10

_NUMBERS = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:E[-+]?[0-9]+)?")
_COMMENT = re.compile(rb"#[^\r\n]*|//[^\r\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)


def head_lines(file: Blob, last: bytes) -> list[str]:
    """The lines that say something, above the first that starts with `last`."""
    head = re.split(rb"(?i)[\r\n][ \t]*" + last, _COMMENT.sub(b"", file[:MAX_HEAD]), maxsplit=1)[0]
    return list(filter(None, _lines(head)))


def all_lines(file: Blob) -> list[str]:
    """In upper case. Blank lines stay, so that a message can give a line's number."""
    return [line.upper() for line in _lines(_COMMENT.sub(b"", file.read_whole(MAX_SIZE)))]


def values(lines: list[str], pattern: str) -> list[str]:
    """The pattern's group, from each line that starts with it."""
    return [match[1] for match in map(re.compile(pattern).match, lines) if match]


def numbers(line: str) -> list[float]:
    """All in a line; or none, if one of them is absurd."""
    found = list(map(float, _NUMBERS.findall(line)))
    return found if max(map(abs, found), default=0) < MAX_NUMBER else []


def _lines(data: bytes) -> list[str]:
    """Comments must be gone by now, since DOS editors filled them with characters of any code page."""
    return [line.strip(" \t\x1a") for line in read_lines(data)]  # DOS ends a file with 0x1A
