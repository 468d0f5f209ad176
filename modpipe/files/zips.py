"""The members of a zip or PK3, as blobs."""

import bz2
import copy
import io
import lzma
import zipfile
import zlib
from functools import lru_cache

from modpipe.files.blob import Blob
from modpipe.problems.errors import BadData

MAX_MEMBER = 512 << 20
_FAILURES = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, ValueError, EOFError, OSError, RuntimeError)


def zip_members(archive: Blob) -> list[Blob]:
    """The files in archive order, each named by its path with `/`. A member is unpacked when first read."""
    try:
        opened = zipfile.ZipFile(_Stream(archive))
    except (*_FAILURES, OverflowError) as error:
        raise BadData(f"it is no readable zip ({error})") from None

    # Two, so that an archive inside the zip stays unpacked while a palette beside it is read.
    @lru_cache(maxsize=2)
    def unpacked(info: zipfile.ZipInfo) -> bytes:
        if info.file_size > MAX_MEMBER:
            raise BadData(f"it unpacks to more than the limit of {MAX_MEMBER >> 20} MB")
        try:
            if info.compress_type in (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
                return _unpack_bounded(opened, info)
            with opened.open(info) as stream:
                return stream.read(info.file_size)
        except (*_FAILURES, OverflowError) as error:
            raise BadData(f"it cannot be unpacked ({error})") from None

    def member(info: zipfile.ZipInfo) -> Blob:
        name = info.filename.replace("\\", "/")
        return Blob(name, info.file_size, lambda offset, size: unpacked(info)[offset : offset + size])

    return [member(info) for info in opened.infolist() if not info.filename.endswith(("/", "\\"))]


def _unpack_bounded(opened: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    """With these two methods `zipfile` unpacks all there is, however small the member claims to be."""
    as_stored = copy.copy(info)
    as_stored.compress_type, as_stored.file_size = zipfile.ZIP_STORED, min(info.compress_size, MAX_MEMBER)
    del as_stored.CRC
    with opened.open(as_stored) as stream:
        packed = stream.read(as_stored.file_size)
    if info.compress_type == zipfile.ZIP_BZIP2:
        data = bz2.BZ2Decompressor().decompress(packed, info.file_size)
    else:  # as a .lzma file: the five bytes of settings, an unknown size, the stream
        alone = packed[4:9] + b"\xff" * 8 + packed[9:]
        data = lzma.LZMADecompressor(lzma.FORMAT_ALONE, MAX_MEMBER).decompress(alone, info.file_size)
    if zlib.crc32(data) != info.CRC:
        raise zipfile.BadZipFile("wrong checksum")
    return data


class _Stream(io.BytesIO):
    """A blob as a file whose position lives in this process, so that forked workers do not share it."""

    def __init__(self, blob: Blob) -> None:
        self._blob = blob
        self._position = 0

    def seek(self, offset: int, whence: int = 0, /) -> int:
        self._position = max(0, offset + (0, self._position, self._blob.size)[whence])
        return self._position

    def tell(self) -> int:
        return self._position

    def read(self, size: int | None = -1, /) -> bytes:
        data = self._blob[self._position : None if size is None or size < 0 else self._position + size]
        self._position += len(data)
        return data
