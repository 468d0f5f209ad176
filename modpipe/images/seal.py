"""The seal at the end of each exported picture and scene: a hash of the bytes before it."""

import hashlib

from modpipe.images import png
from modpipe.images.picture import Bytes

_MARK = b"modpipe export\0"


def sealed(data: bytes) -> bytes:
    content = data.removesuffix(png.END)
    return content + _seal_of(content)


def seal_in_place(data: bytearray) -> None:
    """For a file too large to copy, whose last `SIZE` bytes are spare."""
    data[-SIZE:] = _seal_of(memoryview(data)[:-SIZE])


def has_seal(data: Bytes) -> bool:
    """Whether there is one, be it broken or not."""
    return _MARK in data[-SIZE:]


def is_untouched(data: bytes) -> bool:
    return data.endswith(_seal_of(memoryview(data)[:-SIZE]))


def _seal_of(content: bytes | memoryview) -> bytes:
    note = _MARK + hashlib.sha256(content).hexdigest()[:32].encode()
    return png.chunk(b"tEXt", note) + png.END


SIZE = len(_seal_of(b""))
