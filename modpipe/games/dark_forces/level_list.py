"""JEDI.LVL, which gives the levels' order and titles."""

import re

from modpipe.files.blob import Blob
from modpipe.files.text import fold
from modpipe.games.dark_forces.text import head_lines
from modpipe.games.protocol import Level
from modpipe.problems.errors import BadData


def read_level_list(jedi_lvl: Blob) -> list[Level]:
    lines = head_lines(jedi_lvl, rb"\x1a")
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
