"""Two bounded caches: decoded pictures in memory, and thumbnails of large art on disk."""

import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any, TypeVar

from modpipe.files.disk import list_folder, read_file, take_stamp
from modpipe.files.writing import write_file
from modpipe.images import png
from modpipe.problems.errors import BadData

MAX_MEMORY = 256 << 20
MAX_THUMBNAILS = 256 << 20  # for each mod

_OVERHEAD = 2048  # what an entry weighs apart from its pixels

Value = TypeVar("Value")


class Memory:
    """Keeps what was used last. Safe across threads, though two may then make the same value."""

    def __init__(self, limit: int = MAX_MEMORY) -> None:
        self._room = limit
        self._kept: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, make: Callable[[], Value], weigh: Callable[[Value], int]) -> Value:
        with self._lock:
            if key in self._kept:
                self._kept.move_to_end(key)
                known: Value = self._kept[key][0]
                return known
        value = make()
        with self._lock:
            if key not in self._kept:
                self._kept[key] = value, weigh(value) + _OVERHEAD
                self._room -= self._kept[key][1]
            while self._room < 0 and len(self._kept) > 1:
                self._room += self._kept.popitem(last=False)[1][1]
        return value


class Thumbnails:
    """Only ever a speed-up: a damaged file is made again, and a full disk is no error."""

    def __init__(self, folder: str, limit: int = MAX_THUMBNAILS) -> None:
        self._folder = folder
        self._limit = limit
        self._room = 0  # unknown until the first write
        self._lock = threading.Lock()

    def find(self, name: str) -> bytes | None:
        with suppress(BadData):
            data = read_file(os.path.join(self._folder, name), self._limit)
            png.probe(data)
            return data
        return None

    def keep(self, name: str, data: bytes) -> None:
        with self._lock, suppress(OSError):
            os.makedirs(self._folder, exist_ok=True)
            write_file(os.path.join(self._folder, name), data)
            self._room -= len(data)
            if self._room < 0:
                self._drop_oldest()

    def _drop_oldest(self) -> None:
        """Down to three quarters of the limit, so that the next write need not do this again."""
        paths = [os.path.join(self._folder, name) for name in list_folder(self._folder).files]
        files = sorted((stamp[1], stamp[0], path) for path in paths if (stamp := take_stamp(path)))
        self._room = self._limit - sum(size for _, size, _ in files)
        for _, size, path in files:
            if self._room >= self._limit // 4:
                break
            os.remove(path)
            self._room += size
