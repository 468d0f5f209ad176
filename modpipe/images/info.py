"""What is learnt about an image file without decoding it."""

import hashlib
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial

from msgspec import Struct

from modpipe.files.blob import Blob
from modpipe.files.cache import Cache
from modpipe.files.disk import Disk, Stamp, read_file, read_stamped, take_stamp
from modpipe.files.stamps import has_aged, is_settled
from modpipe.files.workers import Progress, each
from modpipe.images import read
from modpipe.images.channels import MAP_SUFFIXES
from modpipe.images.picture import Bytes, Header
from modpipe.images.seal import has_seal
from modpipe.problems.errors import BadData, TooLarge, out_of_memory

_SMALL = 1 << 15  # bytes; such a file is read whole sooner than in parts
_KEPT_BYTES = 128 << 20
_HEADER_BLOCK = 1 << 12


class ImageInfo(Struct, frozen=True, gc=False, array_like=True):
    """A sound file has a `header`; a broken one has an `error`."""

    header: Header | None
    error: str = ""
    sha256: str = ""
    stamp: Stamp | None = None
    has_seal: bool = False  # `export` wrote it, though it may have been edited since
    content: bytes = b""  # the whole of a small file, if it was kept; its checksums are right


def probe(path: str, keep: int = 0) -> ImageInfo:
    """Reads only as much as tells the size of the image and that it is whole.

    A file of up to `keep` bytes is hashed too, and its content is kept.
    """
    try:
        data = _opened(path)
        header = read.probe(data, path)
        if isinstance(data, bytes) and len(data) <= keep:
            with suppress(BadData):  # as for a large file, its damage is reported where it is used
                read.verify(data, path)
                return ImageInfo(header, "", hashlib.sha256(data).hexdigest(), None, has_seal(data), data)
        return ImageInfo(header, has_seal=has_seal(data))
    except BadData as error:
        return ImageInfo(None, str(error))


def _opened(path: str) -> Bytes:
    try:
        return read_file(path, _SMALL)
    except TooLarge:
        return Blob.of_file(Disk(), path, _HEADER_BLOCK)


def probe_and_hash(path: str) -> ImageInfo:
    stamp, sha256 = None, ""
    try:
        data, stamp = read_stamped(path, read.MAX_FILE)
        sha256 = hashlib.sha256(data).hexdigest()
        header = read.probe(data, path)
        if path[:-4].lower().endswith(MAP_SUFFIXES):  # a build may never decode a map, and so miss its damage
            read.verify(data, path)
        return ImageInfo(header, "", sha256, stamp, has_seal(data))
    except BadData as error:
        return ImageInfo(None, str(error), sha256, stamp or take_stamp(path))
    except MemoryError:
        raise out_of_memory(path) from None


def probe_all(paths: Sequence[str]) -> list[ImageInfo]:
    return each(probe, paths)


def probe_and_keep_all(paths: Sequence[str]) -> list[ImageInfo]:
    """For a command that needs every file whole. Opening a small one again costs more than keeping it."""
    return each(partial(probe, keep=_KEPT_BYTES // (len(paths) or 1)), paths)


class HashedImages:
    """Hashes each file once, and again only when its stamp has changed."""

    def __init__(self, cache: Cache) -> None:
        self._known = cache.table("images", dict[str, ImageInfo])
        # A stamp with no change time is trusted only within one `watch`, whose events show the edits.
        self._unproven: dict[str, ImageInfo] = {}

    def forget(self, paths: Iterable[str]) -> None:
        for path in paths:
            self._known.forget(path)
            self._unproven.pop(path, None)

    def infos(self, paths: Sequence[str], disk: Disk, progress: Progress | None = None) -> list[ImageInfo]:
        known = {path: info for path in paths if (info := self._unproven.get(path) or self._known.get(path))}
        disk.expect((path, info.stamp) for path, info in known.items())
        found = {path: info for path, info in known.items() if info.stamp == disk.stamp(path)}
        unknown = [path for path in paths if path not in found]
        self.forget(known.keys() - found.keys())
        now = time.time_ns()
        read_anew = each(probe_and_hash, unknown, progress, "Reading pictures")
        for path, info in zip(unknown, read_anew, strict=True):
            found[path], disk.stamps[path] = info, info.stamp
            if info.sha256 and info.stamp and is_settled(info.stamp, now):
                self._known.put(path, info)
            elif info.sha256 and info.stamp and has_aged(info.stamp, now):
                self._unproven[path] = info
        return [found[path] for path in paths]
