"""Run-length coded bitmaps: a byte below 0xE0 is a pixel, 0xE0 ends a row, and the rest start a run."""

import re

from modpipe.blob import Blob
from modpipe.errors import BadData

_RUN = re.compile(rb"([\xe1-\xff].)", re.DOTALL)
_ROW_END = b"\xe0"


class _Runs(dict[bytes, bytes]):
    """Each two-byte code's pixels. There are only 7,936 codes."""

    def __missing__(self, code: bytes) -> bytes:
        pixels = self[code] = code[1:] * (code[0] & 0x1F)
        return pixels


_RUNS = _Runs()


def decode_rle(file: Blob, offset: int, width: int, height: int, wide_rows: bool) -> bytes:
    """The indices of the bitmap at `offset`. `wide_rows` means that row lengths take two bytes."""
    (size,) = file.unpack("<i", offset)
    header = 4 + height * (2 if wide_rows else 1)
    longest = (2 * width + 1) * height
    if not height <= size - header <= longest:
        raise BadData(f"its packed size of {size:,} bytes is impossible for {width}x{height} pixels")
    parts = _RUN.split(file.read(offset + header, size - header))
    parts[1::2] = map(_RUNS.__getitem__, parts[1::2])
    pixels = bytearray().join(parts)
    del pixels[(width + 1) * height :]
    if pixels[width :: width + 1] != _ROW_END * height:
        raise BadData(f"its packed rows are not all {width} pixels wide")
    del pixels[width :: width + 1]
    return bytes(pixels)
