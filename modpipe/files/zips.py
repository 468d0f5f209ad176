"""The members of a zip or PK3, as blobs."""

import bz2
import io
import lzma
import zipfile
from functools import lru_cache

import deflate

from modpipe.files.blob import Blob
from modpipe.problems.errors import BadData

MAX_MEMBER = 512 << 20
_ENCRYPTED = 1
_FAILURES = (
    *(zipfile.BadZipFile, deflate.DeflateError, lzma.LZMAError),
    *(ValueError, EOFError, OSError, RuntimeError, OverflowError),
)


def zip_members(archive: Blob) -> list[Blob]:
    """The files in archive order, each named by its path with `/`. A member is unpacked when first read."""
    try:
        opened = zipfile.ZipFile(_Stream(archive))
    except _FAILURES as error:
        raise BadData(f"it is no readable zip ({error})") from None

    # Two, so that an archive inside the zip stays unpacked while a palette beside it is read.
    @lru_cache(maxsize=2)
    def unpacked(info: zipfile.ZipInfo) -> bytes:
        if info.file_size > MAX_MEMBER:
            raise BadData(f"it unpacks to more than the limit of {MAX_MEMBER >> 20} MB")
        try:
            return _unpack(archive, info)
        except _FAILURES as error:
            raise BadData(f"it cannot be unpacked ({error})") from None

    def member(info: zipfile.ZipInfo) -> Blob:
        name = info.filename.replace("\\", "/")
        return Blob(name, info.file_size, lambda offset, size: unpacked(info)[offset : offset + size])

    return [member(info) for info in opened.infolist() if not info.filename.endswith(("/", "\\"))]


def _unpack(archive: Blob, info: zipfile.ZipInfo) -> bytes:
    """`zipfile` takes twice as long, and with some methods unpacks all there is, whatever size is stated."""
    if info.flag_bits & _ENCRYPTED:
        raise ValueError("it needs a password")
    name_size, extra_size = archive.unpack("<26xHH", info.header_offset)
    packed = archive.read(info.header_offset + 30 + name_size + extra_size, info.compress_size)
    if info.compress_type == zipfile.ZIP_STORED or not info.file_size:
        data = packed[: info.file_size]
    elif info.compress_type == zipfile.ZIP_DEFLATED:
        data = bytes(deflate.deflate_decompress(packed, info.file_size))
    elif info.compress_type == zipfile.ZIP_BZIP2:
        data = bz2.BZ2Decompressor().decompress(packed, info.file_size)
    elif info.compress_type == zipfile.ZIP_LZMA:
        alone = packed[4:9] + b"\xff" * 8 + packed[9:]  # as a .lzma file: settings, an unknown size, data
        data = lzma.LZMADecompressor(lzma.FORMAT_ALONE, MAX_MEMBER).decompress(alone, info.file_size)
    else:
        raise ValueError("its compression method is not supported")
    if deflate.crc32(data) != info.CRC:
        raise ValueError("wrong checksum")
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
