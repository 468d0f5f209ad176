"""The text files that describe levels: JEDI.LVL, and the tables at the top of a LEV, O or 3DO file."""

import re

from msgspec import Struct

from modpipe.files.blob import Blob
from modpipe.files.text import fold, read_lines
from modpipe.games.protocol import Level
from modpipe.problems.errors import BadData

MAX_HEAD = 256 << 10  # the tables end long before this; megabytes of geometry follow them


class Lev(Struct, frozen=True):
    """File names in upper case. `textures` keeps repeats, and an empty name for an unnamed slot."""

    palette: str
    textures: list[str]


def read_level_list(jedi_lvl: Blob) -> list[Level]:
    lines = _statements(jedi_lvl, rb"//")
    heading = re.match(r"(?i)LEVELS\s+([0-9]{1,4})\b", lines[0]) if lines else None
    if not heading:
        raise BadData("it does not start with a line like `LEVELS 1`")
    levels = []
    for line in lines[1 : 1 + int(heading[1])]:
        match = re.match(r"([^,]*),[\s,]*([^\s,]+)", line)
        if not match or not is_level_name(match[2]):
            raise BadData(f"{line[:60]!r} is not a line like `Secret Base, SECBASE`")
        levels.append(Level(fold(match[2]), match[1].strip()))
    return levels


def is_level_name(stem: str) -> bool:
    """A level's name becomes a folder's, so it must not be a path."""
    return not re.search(r"^\.|[/\\:]", stem)


def read_lev(lev: Blob) -> Lev:
    lines = [line.upper() for line in _statements(lev, rb"NUMSECTORS\s")]
    if not lines or lines[0].split()[:2] != ["LEV", "2.1"]:
        raise BadData("it does not start with `LEV 2.1`")
    palettes, counts = _values(lines, r"PALETTE\s+(\S+)"), _values(lines, r"TEXTURES\s+([0-9]{1,6})\b")
    if not palettes or not counts:
        raise BadData(f"it has no {'TEXTURES' if palettes else 'PALETTE'} line")
    count = int(counts[0])
    textures = _values(lines, r"TEXTURE:\s*(\S*)")
    if len(textures) < count:
        raise BadData(f"it announces {count:,} textures but lists {len(textures):,}")
    return Lev(palettes[0], textures[:count])


def read_object_files(objects: Blob) -> list[str]:
    """The sprites and 3DO models that an O file lists."""
    return _values(_statements(objects, rb"OBJECTS\s"), r"(?i)(?:SPR|FME|POD):\s*(\S+)")


def read_model_textures(model: Blob) -> list[str]:
    lines = _statements(model, rb"OBJECT\s")
    if not lines or not lines[0].upper().startswith("3DO"):
        raise BadData("it does not start with a line like `3DO 1.2`")
    return _values(lines, r"(?i)TEXTURE:\s*(\S+)")


def _statements(file: Blob, last: bytes) -> list[str]:
    """The lines that say something, above the first that starts with `last`."""
    # Comments go first, since DOS editors filled them with characters of any code page.
    head = re.sub(rb"#[^\r\n]*", b"", file[:MAX_HEAD])
    head = re.split(rb"(?i)[\r\n][ \t]*" + last, head, maxsplit=1)[0]
    lines = (line.strip(" \t\x1a") for line in read_lines(head))  # DOS ends a file with 0x1A
    return [line for line in lines if line]


def _values(lines: list[str], pattern: str) -> list[str]:
    return [match[1] for match in map(re.compile(pattern).match, lines) if match]
