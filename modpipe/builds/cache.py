"""What earlier builds learnt. It only ever saves time: a lost or damaged cache changes no result."""

import os
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress

from msgspec import Struct

from modpipe.files import cache as store
from modpipe.files.disk import Disk
from modpipe.files.workers import Progress, each, out_of_memory
from modpipe.images.info import ImageInfo, study
from modpipe.resolution.manifest import Method


class Made(Struct, frozen=True, gc=False, array_like=True):
    """One frame's outcome. No `method` applied, or nothing glows, or `sha256` is its map's."""

    method: Method | None = None
    pixels: int = 0
    sha256: str = ""
    ambiguous: tuple[str, ...] = ()


class _Entries(Struct, array_like=True):
    files: dict[str, ImageInfo] = {}
    maps: dict[bytes, tuple[Made, ...]] = {}


class Cache:
    """Each build keeps just the entries that it used."""

    def __init__(self, folder: str) -> None:
        self._path = os.path.join(folder, "cache")
        self._old = store.load(self._path, _Entries) or _Entries()
        self._new = _Entries()
        if not store.stamps_show_edits():
            self._old.files.clear()  # within one `watch` they are kept, since its events show the edits

    def forget(self, paths: Iterable[str]) -> None:
        for path in paths:
            self._old.files.pop(path, None)

    def facts(self, paths: Sequence[str], disk: Disk, progress: Progress | None = None) -> list[ImageInfo]:
        """Each file's facts, read anew unless its stamp is as it was."""
        old = self._old.files
        found = {
            path: known for path in paths if (known := old.get(path)) and known.stamp == disk.stamp(path)
        }
        self._new.files |= found
        unknown = [path for path in paths if path not in found]
        now = time.time_ns()
        for path, facts in zip(unknown, each(_study, unknown, progress, "Reading images"), strict=True):
            found[path], disk.stamps[path] = facts, facts.stamp
            if facts.sha256 and facts.stamp and store.is_settled(facts.stamp, now):
                self._new.files[path] = facts
        return [found[path] for path in paths]

    def made(self, key: bytes) -> tuple[Made, ...] | None:
        return self._new.maps.get(key) or self._old.maps.get(key)

    def remember(self, made: dict[bytes, tuple[Made, ...]]) -> None:
        self._new.maps |= made

    def save(self) -> None:
        if self._new != self._old:
            with suppress(UnicodeEncodeError):  # an output folder whose path is not Unicode
                store.save(self._path, self._new)
        self._old, self._new = self._new, _Entries()


def _study(path: str) -> ImageInfo:
    try:
        return study(path)
    except MemoryError:
        raise out_of_memory(path) from None
