"""Bounds-checked access to a file, or a part of one, without loading it."""

import os
import struct
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from modpipe.files.disk import Disk, open_to_read
from modpipe.problems.errors import BadData, cause

MAX_READ = 512 << 20
_BLOCK = 1 << 17


class Blob:
    """A named run of bytes. No file stays open, so threads and forks can share it and editors can save."""

    __slots__ = ("_load", "_start", "name", "size")

    def __init__(self, name: str, size: int, load: Callable[[int, int], bytes], start: int = 0) -> None:
        self.name = name
        self.size = size
        self._load = load
        self._start = start

    @classmethod
    def of_file(cls, disk: Disk, path: str, block_size: int = _BLOCK) -> "Blob":
        token = object()  # keeps its cached blocks apart from a later blob's, as the file may change

        def load(offset: int, size: int) -> bytes:
            if not size:  # a named pipe has no size, and cannot seek
                return b""
            number, start = divmod(offset, block_size)
            if start + size > block_size:
                return _read(path, offset, size)
            return _block(path, number, block_size, token)[start : start + size]

        stamp = disk.stamp(path)
        return cls(os.path.basename(path), stamp[0] if stamp else 0, load)

    @classmethod
    def of_bytes(cls, name: str, data: bytes) -> "Blob":
        return cls(name, len(data), lambda offset, size: data[offset : offset + size])

    def part(self, name: str, offset: int, size: int) -> "Blob":
        """An entry of an archive. One that lies outside the archive fails when read, so it fails alone."""
        if offset < 0 or size < 0 or offset + size > self.size:
            return Blob(name, max(size, 1), self._outside)
        return Blob(name, size, self._load, self._start + offset)

    def _outside(self, offset: int, size: int) -> bytes:
        raise BadData(f"it lies past the end of {self.name}")

    def read(self, offset: int = 0, size: int | None = None) -> bytes:
        """Exactly `size` bytes, or all from `offset` on."""
        if size is None:
            size = self.size - offset
        if offset < 0 or size < 0 or offset + size > self.size:
            raise BadData("it is cut short, or a size or offset in it is wrong")
        if size > MAX_READ:
            raise BadData(f"it is larger than the limit of {MAX_READ >> 20} MB")
        data = self._load(self._start + offset, size)
        if len(data) != size:
            raise BadData("it became shorter while it was read")
        return data

    def read_whole(self, limit: int) -> bytes:
        if self.size > limit:
            most = f"{limit >> 20} MB" if limit >> 20 else f"{limit >> 10} KB"
            raise BadData(f"{self.name} is larger than the limit of {most}")
        return self.read()

    def peek(self, count: int) -> bytes:
        """The first bytes, or the last if `count` is negative. Nothing if it cannot be read."""
        try:
            return self[:count] if count > 0 else self[count:]
        except BadData:
            return b""

    def unpack(self, layout: str, offset: int = 0) -> tuple[Any, ...]:
        return struct.unpack(layout, self.read(offset, struct.calcsize(layout)))

    def __len__(self) -> int:
        return self.size

    def __bool__(self) -> bool:
        return True

    def __getitem__(self, span: slice) -> bytes:
        """As for bytes: a slice stops at the end."""
        start, stop, _ = span.indices(self.size)
        return self.read(start, max(0, stop - start))


@lru_cache(maxsize=32)
def _block(path: str, number: int, size: int, token: object) -> bytes:
    """An archive's small entries lie side by side, so reading in blocks saves opening it for each."""
    return _read(path, number * size, size)


def _read(path: str, offset: int, size: int) -> bytes:
    try:
        handle = open_to_read(path)
        try:
            os.lseek(handle, offset, os.SEEK_SET)
            return os.read(handle, size)
        finally:
            os.close(handle)
    except OSError as error:
        raise BadData(f"it cannot be read ({cause(error)})") from None


def unpack(layout: str, data: bytes, offset: int = 0) -> tuple[Any, ...]:
    """`struct.unpack_from` for offsets that come from the file itself."""
    try:
        if offset >= 0:
            return struct.unpack_from(layout, data, offset)
    except (struct.error, OverflowError):
        pass
    raise BadData("it is cut short, or a size or offset in it is wrong")


def c_string(field: bytes) -> str:
    """A name in a fixed-size field: it ends at the first NUL, and any byte is a character."""
    return field.partition(b"\0")[0].decode("latin-1")
