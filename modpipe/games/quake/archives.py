"""PAK and WAD2, each a header that points to a table of entries, and PK3, which is a zip."""

import re
import struct
from collections.abc import Iterator
from typing import Any

from modpipe.files.blob import Blob, c_string
from modpipe.problems.errors import BadData

MAX_ENTRIES = 1 << 16
MAX_SHARING = 8  # entries may share their data, but a small archive must not pose as a huge one

PAK_MAGIC, WAD_MAGIC = b"PACK", b"WAD2"
PALETTE, PICTURE, TEXTURE = 0x40, 0x42, 0x44

_IN_PK3 = re.compile(r"maps/.*\.(bsp|lit)|gfx/.*\.lmp|gfx\.wad", re.IGNORECASE)
_PAK_ENTRY = struct.Struct("<56sii")
_WAD_ENTRY = struct.Struct("<ii4xBB2x16s")


def pak_entries(pak: Blob) -> Iterator[Blob]:
    """The files, named by their paths. Raises `BadData` after the last one that can be saved."""
    magic, start, length = pak.unpack("<4siI")
    if magic != PAK_MAGIC:
        raise BadData("it is not a Quake PAK")
    total = 0
    for name, offset, size in _table(pak, _PAK_ENTRY, start, length // _PAK_ENTRY.size):
        total += size if 0 < size <= pak.size else 0
        if total > MAX_SHARING * pak.size:
            raise BadData("its files overlap")
        yield pak.part(c_string(name).replace("\\", "/"), offset, size)


def pk3_entries(pk3: Blob) -> list[Blob]:
    """The files that can only be Quake's, since Doom's ports use PK3s too."""
    from modpipe.files.zips import zip_members

    return [member for member in zip_members(pk3) if _IN_PK3.fullmatch(member.name)]


def wad_entries(wad: Blob) -> Iterator[tuple[int, Blob]]:
    """Each lump with its type. Raises `BadData` after the last one that can be saved."""
    magic, count, start = wad.unpack("<4sIi")
    if magic != WAD_MAGIC:
        raise BadData("it is not a Quake WAD2")
    for offset, size, kind, compression, field in _table(wad, _WAD_ENTRY, start, count):
        name = c_string(field)
        yield kind, Blob(name, size, _compressed) if compression else wad.part(name, offset, size)


def _compressed(offset: int, size: int) -> bytes:
    raise BadData("it is marked as compressed, which Quake does not support")


def _table(archive: Blob, entry: struct.Struct, start: int, count: int) -> Iterator[tuple[Any, ...]]:
    whole = max(0, min(count, MAX_ENTRIES, (archive.size - start) // entry.size))
    if whole:
        yield from entry.iter_unpack(archive.read(start, whole * entry.size))
    if whole < count:
        raise BadData(f"its directory lists {count:,} entries, but only {whole:,} of them can be read")
