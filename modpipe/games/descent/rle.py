"""Run-length coded bitmaps: a byte below 0xE0 is a pixel, 0xE0 ends a row, and the rest start a run."""

from modpipe.files.blob import Blob
from modpipe.problems.errors import BadData

_ROW_END = b"\xe0"

# PCX has the same runs, and Pillow unpacks those quickly, but its counts start at 0xC0. So the low seven bits
# and the top bit go through it apart. A count that proves to be a run's pixel lacks only the bit 0x20.
_LOW_BITS = bytes(code - 0x20 if code > 0xE0 else code & 0x7F for code in range(256))
_TOP_BIT = bytes(code - 0x20 if code > 0xE0 else code >> 7 for code in range(256))
_MISSING_BITS = b"\0\x80".ljust(256, b"\x20")


def decode_rle(file: Blob, offset: int, width: int, height: int, wide_rows: bool) -> bytes:
    """The indices of the bitmap at `offset`. `wide_rows` means that row lengths take two bytes."""
    (size,) = file.unpack("<i", offset)
    header = 4 + height * (2 if wide_rows else 1)
    longest = (2 * width + 1) * height
    if not height <= size - header <= longest:
        raise BadData(f"its packed size of {size:,} bytes is impossible for {width}x{height} pixels")
    packed, length = file.read(offset + header, size - header), (width + 1) * height
    low, top = (_unpack_pcx(packed.translate(part), length) for part in (_LOW_BITS, _TOP_BIT))
    pixels = bytearray((int.from_bytes(low) | int.from_bytes(top.translate(_MISSING_BITS))).to_bytes(length))
    if pixels[width :: width + 1] != _ROW_END * height:
        raise BadData(f"its packed rows are not all {width} pixels wide")
    del pixels[width :: width + 1]
    return bytes(pixels)


def _unpack_pcx(packed: bytes, length: int) -> bytes:
    """Nothing, if the data is too short or a run passes the end."""
    from PIL import Image

    try:
        return Image.frombytes("L", (length, 1), packed, "pcx", "L", length).tobytes()
    except ValueError:
        return b""
