"""The cache that all commands share. A lost, damaged or read-only one changes no result."""

import hashlib
import os
import time
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from functools import cache
from itertools import islice
from typing import Any, Generic, TypeVar

import deflate
import msgspec

from modpipe.files.disk import list_folder, read_file, take_stamp
from modpipe.files.workers import Progress, each
from modpipe.files.writing import write_file
from modpipe.problems.errors import BadData
from modpipe.version import __version__

MAX_BYTES = 8 << 30  # of all entries together; the longest unused go first
KEEP_SECONDS = 14 * 24 * 3600
_PRUNE_EVERY_SECONDS = 600
_MAX_ENTRY_BYTES = 1 << 30
_SPARE_ROWS = 4096

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")
Job = TypeVar("Job")


def cache_folder(name: str) -> str:
    if not (root := os.environ.get("MODPIPE_CACHE")):
        import platformdirs

        root = platformdirs.user_cache_dir("modpipe", appauthor=False)
    return os.path.join(root, name)


def digest(value: object, enc_hook: Callable[[Any], object] | None = None) -> bytes:
    """A key for any value that msgspec can encode, or that `enc_hook` turns into one."""
    encoded = msgspec.msgpack.encode(value, enc_hook=enc_hook, order="deterministic")
    return hashlib.sha256(encoded).digest()[:20]


class Table(Generic[Key, Value]):
    """Many small values in one file, since a file for each would cost more than working them out."""

    def __init__(self, rows: dict[Key, Value]) -> None:
        self._unused = rows
        self._used: dict[Key, Value] = {}
        self._changed = False

    def get(self, key: Key) -> Value | None:
        if key in self._unused:
            self._used[key] = self._unused.pop(key)
        return self._used.get(key)

    def put(self, key: Key, value: Value) -> None:
        self._unused.pop(key, None)
        self._used[key], self._changed = value, True

    def fill(
        self,
        jobs: Mapping[Key, Job],
        work: Callable[[Job], Value | None],
        weigh: Callable[[Job], int],
        progress: Progress | None = None,
        label: str = "",
    ) -> None:
        """Works out the missing rows on every core. A job that gives None leaves its row missing."""
        new = {key: job for key, job in jobs.items() if self.get(key) is None}
        for key, value in zip(new, each(work, list(new.values()), progress, label, weigh), strict=True):
            if value is not None:
                self.put(key, value)

    def forget(self, key: Key) -> None:
        if self.get(key) is not None:
            del self._used[key]
            self._changed = True

    def finish_run(self) -> dict[Key, Value] | None:
        """The rows to save, if any changed. Some unused ones stay, as other options may need them."""
        spare = islice(self._unused.items(), max(len(self._used), _SPARE_ROWS))
        self._unused, self._used = self._used | dict(spare), {}
        changed, self._changed = self._changed, False
        return self._unused if changed else None


class Cache:
    """Entries are shared by all mods. Tables belong to the one in the folder `owner`."""

    def __init__(self, owner: str = "", *, writable: bool = True) -> None:
        self._folder = cache_folder("content")
        self._owner = os.fsencode(owner)
        self._writable = writable
        self._tables: dict[str, Table[Any, Any]] = {}

    def fetch(
        self, key: bytes, kind: type[Value], make: Callable[[], Value], *, compress: bool = False
    ) -> Value:
        """The entry for `key`, made if need be. Workers may call this. `compress` suits sparse values."""
        if (value := self.load(key, kind)) is None:
            self.store(key, value := make(), compress)
        return value

    def table(self, name: str, kind: type[dict[Key, Value]]) -> Table[Key, Value]:
        """What a forked worker puts into a table is lost, so it returns its findings instead."""
        if name not in self._tables:
            self._tables[name] = Table(self.load(digest((self._owner, name)), kind) or {})
        return self._tables[name]

    def save(self) -> None:
        for name, table in self._tables.items():
            if (rows := table.finish_run()) is not None:
                self.store(digest((self._owner, name)), rows)
        if self._writable:
            with suppress(OSError):
                self._prune()

    def load(self, key: bytes, kind: type[Value]) -> Value | None:
        path = os.path.join(self._folder, key.hex())
        value = load(path, kind)
        if value is not None and self._writable:
            with suppress(OSError):
                os.utime(path)
        return value

    def store(self, key: bytes, value: object, compress: bool = False) -> None:
        if self._writable:
            with suppress(OSError, UnicodeEncodeError):  # a path in the value may not be Unicode
                os.makedirs(self._folder, 0o700, exist_ok=True)
                save(os.path.join(self._folder, key.hex()), value, compress)

    def _prune(self) -> None:
        marker, now = os.path.join(self._folder, "pruned"), time.time()
        if (last := take_stamp(marker)) and 0 <= now - last[1] / 1e9 < _PRUNE_EVERY_SECONDS:
            return
        write_file(marker, b"")
        paths = (os.path.join(self._folder, name) for name in list_folder(self._folder).files)
        entries = [(stamp[1] / 1e9, stamp[0], path) for path in paths if (stamp := take_stamp(path))]
        room = MAX_BYTES
        for last_used, size, path in sorted(entries, reverse=True):
            room -= size
            if room < 0 or now - last_used > KEEP_SECONDS:
                os.remove(path)


def save(path: str, value: object, compress: bool = False) -> None:
    """Writes a checksum, whether the rest is compressed, and the value."""
    data = bytearray([0, 0, 0, 0, compress])
    msgspec.msgpack.Encoder().encode_into(value, data, 5)
    if compress:
        data = data[:5] + deflate.gzip_compress(memoryview(data)[5:], 1)
    data[:4] = _checksum(path, memoryview(data)[4:])
    write_file(path, data)


def load(path: str, kind: type[Value]) -> Value | None:
    """None if the file is absent or damaged, or if another installation wrote it."""
    with suppress(BadData, msgspec.DecodeError):
        data = memoryview(read_file(path, _MAX_ENTRY_BYTES))
        if _checksum(path, data[4:]) == data[:4]:
            return msgspec.msgpack.decode(
                deflate.gzip_decompress(data[5:]) if data[4] else data[5:], type=kind
            )
    return None


def _checksum(path: str, data: memoryview) -> bytes:
    checksum: int = deflate.crc32(data, deflate.crc32(_installation() + os.fsencode(os.path.basename(path))))
    return checksum.to_bytes(4)


@cache
def _installation() -> bytes:
    """Tells installations apart. The file's date is needed, as two from git may have one version."""
    from PIL import __version__ as pillow_version

    return f"{__version__} {pillow_version} {os.stat(__file__).st_mtime_ns}".encode()
