"""What earlier builds learnt. It only ever saves time: a lost or damaged cache changes no result."""

import os
import sys
import time
import zlib
from collections.abc import Iterable, Sequence

import msgspec
from msgspec import Struct

from modpipe import __version__
from modpipe.disk import Disk, Stamp, read_file
from modpipe.errors import BadData
from modpipe.facts import Facts, study
from modpipe.manifest import Method
from modpipe.output import write_file
from modpipe.parallel import Progress, each

_MAX_BYTES = 1 << 30
_CLOCK_TICK = 20_000_000  # nanoseconds within which two writes may get the same time
_COARSE_CLOCK_TICK = 2_000_000_000  # the same, on FAT and some network drives


class Made(Struct, frozen=True, gc=False, array_like=True):
    """One frame's outcome. No `method` applied, or nothing glows, or `sha256` is its map's."""

    method: Method | None = None
    pixels: int = 0
    sha256: str = ""
    ambiguous: tuple[str, ...] = ()


class _Stored(Struct, array_like=True):
    version: str
    files: dict[bytes, Facts]
    maps: dict[bytes, tuple[Made, ...]]


class Cache:
    """Each build keeps just the entries that it used."""

    def __init__(self, folder: str) -> None:
        self._path = os.path.join(folder, "cache")
        self._old = self._load()
        self._new = _Stored(__version__, {}, {})
        if sys.platform == "win32":
            # No time in a Windows stamp shows an edit that keeps size and date. Between the builds of one
            # `watch` its events do, so facts are trusted while they stay in memory.
            self._old.files.clear()

    def forget(self, paths: Iterable[str]) -> None:
        for path in paths:
            self._old.files.pop(os.fsencode(path), None)

    def facts(self, paths: Sequence[str], disk: Disk, progress: Progress | None = None) -> list[Facts]:
        """Each file's facts, read anew unless its stamp is as it was."""
        old, new = self._old.files, self._new.files
        found: dict[str, Facts] = {}
        unknown = []
        for path in paths:
            known = old.get(key := os.fsencode(path))
            if known and known.stamp == disk.stamp(path):
                found[path] = new[key] = known
            else:
                unknown.append(path)
        now = time.time_ns()
        for path, facts in zip(unknown, each(study, unknown, progress, "Reading images"), strict=True):
            found[path], disk.stamps[path] = facts, facts.stamp
            if facts.sha256 and facts.stamp and _is_settled(facts.stamp, now):
                new[os.fsencode(path)] = facts
        return [found[path] for path in paths]

    def made(self, key: bytes) -> tuple[Made, ...] | None:
        return self._new.maps.get(key) or self._old.maps.get(key)

    def remember(self, key: bytes, made: tuple[Made, ...]) -> None:
        self._new.maps[key] = made

    def save(self) -> None:
        if self._new != self._old:
            data = msgspec.msgpack.encode(self._new)
            write_file(self._path, zlib.crc32(data).to_bytes(4) + data)
        self._old, self._new = self._new, _Stored(__version__, {}, {})

    def _load(self) -> _Stored:
        try:
            data = memoryview(read_file(self._path, _MAX_BYTES))
            if zlib.crc32(data[4:]).to_bytes(4) == data[:4]:
                stored = msgspec.msgpack.decode(data[4:], type=_Stored)
                if stored.version == __version__:
                    return stored
        except (BadData, msgspec.DecodeError):
            pass
        return _Stored(__version__, {}, {})


def _is_settled(stamp: Stamp, read_at: int) -> bool:
    """Whether any edit after the file was read must give it another stamp."""
    changed = stamp[1] if sys.platform == "win32" else stamp[2]
    return read_at - changed > (_CLOCK_TICK if changed % 10_000_000 else _COARSE_CLOCK_TICK)
