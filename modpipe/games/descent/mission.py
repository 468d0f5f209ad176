"""Mission files (MSN, MN2), and the campaigns that need none."""

import re
from collections.abc import Collection
from itertools import takewhile

from msgspec import Struct

from modpipe.files.blob import Blob
from modpipe.files.text import natural_order, read_lines
from modpipe.games.descent import LEVEL_FILES
from modpipe.problems.errors import BadData

MAX_SIZE = 1 << 20
MAX_LEVELS = 999
_COUNT_KEYS = ("num_levels", "num_secrets")
_TITLE_KEYS = ("name", "xname", "zname", "!name", "d2x-name")


class Mission(Struct, frozen=True):
    title: str = ""
    levels: tuple[str, ...] = ()
    secret_levels: tuple[str, ...] = ()
    miscounts: tuple[tuple[int, str], ...] = ()  # the line and key of each count that its list falls short of

    def files_by_id(self) -> dict[str, str]:
        lists = (("level", self.levels), ("slevel", self.secret_levels))
        return {f"{word}{number:02}": file for word, files in lists for number, file in enumerate(files, 1)}


def read_mission(file: Blob) -> Mission:
    title = ""
    counts: dict[str, tuple[int, int]] = {}
    lists: dict[str, list[str]] = {key: [] for key in _COUNT_KEYS}
    names: list[str] = []
    wanted = 0
    for number, line in enumerate(_lines(file.read_whole(MAX_SIZE)), 1):
        line = line.partition(";")[0].replace("\x1a", "").strip()  # DOS editors end a file with Ctrl-Z
        key, equals, value = (part.strip() for part in line.partition("="))
        if not equals:
            if line and len(names) < wanted:
                names.append(_level_name(line))
            continue
        key, wanted = key.lower(), 0
        if key in _TITLE_KEYS:
            title = title or value
        elif key in _COUNT_KEYS:
            digits = re.match(r"[0-9]{1,9}", value)
            if not digits or int(digits[0]) > MAX_LEVELS:
                raise BadData(f"{key} in line {number} is not a number from 0 to {MAX_LEVELS}")
            wanted = int(digits[0])
            counts[key] = number, wanted
            names = lists[key] = []
    if not lists["num_levels"]:
        raise BadData("it lists no levels under a line such as num_levels = 1")
    miscounts = tuple((line, key) for key, (line, count) in counts.items() if count != len(lists[key]))
    return Mission(title, tuple(lists["num_levels"]), tuple(lists["num_secrets"]), miscounts)


def _lines(data: bytes) -> list[str]:
    try:
        return read_lines(data)
    except BadData:  # the games accept padding, and an author's name in a DOS code page
        return read_lines(re.sub(rb"[\0\x80-\xff]", b"", data))


def _level_name(line: str) -> str:
    """A secret level's entrances follow a comma, and the games ignore whatever follows a blank."""
    return re.split(r",|(?<=\.\w{3})\s", line, maxsplit=1)[0].strip()


def built_in_mission(generation: int, files: Collection[str]) -> Mission:
    """The campaign of a game with these files. Cut-down editions have the first few of its levels."""

    def present(names: list[str]) -> tuple[str, ...]:
        return tuple(takewhile(files.__contains__, names))

    if generation == 1:
        extension = "sdl" if "level01.sdl" in files else "rdl"
        levels = [f"level{number:02}.{extension}" for number in range(1, 28)]
        if "saturn15.rdl" in files:  # the OEM edition's last level
            levels[14:] = ["saturn15.rdl"]
        secrets = [f"levels{number}.rdl" for number in (1, 2, 3)]
    else:
        extension = "sl2" if "d2leva-1.sl2" in files else "rl2"
        levels = [f"d2lev{system}-{number}.{extension}" for system in "abcdef" for number in (1, 2, 3, 4)]
        secrets = [f"d2lev{system}-s.rl2" for system in "abcdef"]
    return Mission("", present(levels), present(secrets))


def unlisted_mission(files: Collection[str]) -> Mission:
    """Levels that come without a mission file, in the order of their names: 2 before 10."""
    levels = [name for name in files if name.endswith(LEVEL_FILES)]
    levels.sort(key=natural_order)
    return Mission("", tuple(levels[:MAX_LEVELS]))
