"""`modpipe.lock`, which stands in for the game."""

import hashlib
import os
import re
from typing import Any, Literal

import msgspec
from msgspec import Struct

from modpipe.files.blob import MAX_READ
from modpipe.files.disk import Disk, read_file
from modpipe.files.ownership import is_pack
from modpipe.files.text import fold
from modpipe.games import GameId
from modpipe.games.protocol import Game
from modpipe.games.records import GameRecord
from modpipe.problems.errors import BadData

FILE_NAME = "modpipe.lock"
MAX_BYTES = 256 << 20
RUN_LOCK = "Run `modpipe lock` on a computer that has the game, and commit modpipe.lock."

_LINE_LENGTH = 400  # a longer list or table gets a line for each entry, so that a change shows as a few lines


class Lock(Struct, frozen=True, kw_only=True):
    """`place` is the mod's folder, and `files` hashes the data that was read. Paths start at the game folder.

    `compared` has what was carried over from the game to each of the mod's images.
    """

    format: Literal[1]
    mod: str
    place: str
    game: GameId
    files: dict[str, str]
    data: GameRecord
    compared: dict[str, list[dict[str, Any]]]

    @property
    def has_only_the_mods_data(self) -> bool:
        """If so, the mod's own files are read instead of the lock, since they have the pictures too."""
        own = "" if self.place == "." else f"{self.place}/"
        return not self.data.installed and all(name.startswith(own) for name in self.files)


class _Version(Struct):
    format: int


def read_lock(disk: Disk, path: str) -> Lock:
    data = disk.read(path, MAX_BYTES)
    try:
        text = data.decode("utf-8-sig")
        if (version := msgspec.json.decode(text, type=_Version).format) != 1:
            raise BadData(f"it has format {version}, which needs a later modpipe")
        return msgspec.json.decode(text, type=Lock)
    except (ValueError, RecursionError) as error:
        has_conflict = re.search(rb"(?m)^<<<<<<< ", data)
        raise BadData("it has a merge conflict" if has_conflict else f"it is damaged ({error})") from None


def lock_text(lock: Lock) -> bytes:
    return _lines(msgspec.to_builtins(lock), b"") + b"\n"


def _lines(value: object, indent: bytes) -> bytes:
    compact = msgspec.json.format(msgspec.json.encode(value), indent=0)
    is_record = isinstance(value, dict) and "kind" in value and "origin" in value
    if len(compact) <= _LINE_LENGTH or is_record or not isinstance(value, dict | list | tuple):
        return compact
    inner = indent + b" "
    if isinstance(value, dict):
        rows = [b"%s: %s" % (msgspec.json.encode(key), _lines(one, inner)) for key, one in value.items()]
    else:
        rows = [_lines(one, inner) for one in value]
    return b"%c\n%s\n%s%c" % (compact[0], b",\n".join(inner + row for row in rows), indent, compact[-1])


def data_files(game: Game, disk: Disk) -> list[str]:
    """The paths of the game's and the mod's levels and art, of those that have been read so far."""
    patterns = f"{game.traits.mod_files} | {game.traits.game_files or '$^'}"
    read = [path for path, stamp in list(disk.stamps.items()) if stamp and os.path.isfile(path)]
    known = (path for path in read if re.fullmatch(patterns, fold(os.path.basename(path)), re.VERBOSE))
    return sorted(
        {*(path for path in known if not is_pack(disk, path)), *game.mission_files, *game.data_files()}
    )


def hash_file(path: str) -> str:
    """Line ends do not count, since git may change them. Empty for a file that cannot be read."""
    try:
        data = read_file(path, 4 * MAX_READ)
    except BadData:
        return ""
    return hashlib.sha256(data if b"\0" in data else data.replace(b"\r\n", b"\n")).hexdigest()[:32]
