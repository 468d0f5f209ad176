"""Cache files. One that is damaged, or that another installation wrote, counts as absent."""

import os
import sys
from typing import TypeVar

import deflate
import msgspec

from modpipe.files.disk import Stamp, read_file, take_stamp
from modpipe.files.writing import write_file
from modpipe.problems.errors import BadData
from modpipe.version import __version__

FOLDER = ".modpipe"

_MAX_BYTES = 1 << 30
_CLOCK_TICK = 20_000_000  # nanoseconds within which two writes may get the same time
_COARSE_CLOCK_TICK = 2_000_000_000  # the same, on FAT and some network drives

Value = TypeVar("Value")


def save(path: str, value: object) -> None:
    data = msgspec.msgpack.encode(value)
    write_file(path, _checksum(path, data) + data)


def load(path: str, kind: type[Value]) -> Value | None:
    try:
        data = memoryview(read_file(path, _MAX_BYTES))
        return msgspec.msgpack.decode(data[4:], type=kind) if _checksum(path, data[4:]) == data[:4] else None
    except (BadData, msgspec.DecodeError):
        return None


def stamps_show_edits() -> bool:
    """On Windows no time in a stamp shows an edit that keeps a file's size and date."""
    return sys.platform != "win32"


def is_settled(stamp: Stamp, read_at: int) -> bool:
    """Whether any edit after the file was read must give it another stamp."""
    changed = stamp[2] if stamps_show_edits() else stamp[1]
    return read_at - changed > (_CLOCK_TICK if changed % 10_000_000 else _COARSE_CLOCK_TICK)


def _checksum(path: str, data: bytes | memoryview) -> bytes:
    # This file's stamp tells installations from git apart, which may share a version number.
    seed = f"{__version__} {take_stamp(__file__)} {os.path.basename(path)}"
    checksum: int = deflate.crc32(data, deflate.crc32(seed.encode()))
    return checksum.to_bytes(4)
