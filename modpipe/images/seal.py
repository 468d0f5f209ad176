"""The seal at the end of each exported picture and scene: a hash of the bytes before it."""

import hashlib

from modpipe.images import png
from modpipe.images.picture import Bytes

_MARK = b"modpipe export\0"


def sealed(data: bytes) -> bytes:
    return _with_seal(data.removesuffix(png.END))


def has_seal(data: Bytes) -> bool:
    """Whether there is one, be it broken or not."""
    return _MARK in data[-SIZE:]


def is_untouched(data: bytes) -> bool:
    return _with_seal(data[:-SIZE]) == data


def _with_seal(content: bytes) -> bytes:
    note = _MARK + hashlib.sha256(content).hexdigest()[:32].encode()
    return content + png.chunk(b"tEXt", note) + png.END


SIZE = len(_with_seal(b""))
