"""Bitmap directories: the PIGs of both games, and the POG and DTX files that borrow their layouts."""

import struct
from collections.abc import Iterator

from modpipe.files.blob import Blob, c_string
from modpipe.games.descent.bitmap import TRUE_COLOUR, Bitmap
from modpipe.problems.errors import BadData

MAX_BITMAPS = 10_000  # Descent 2 has room for 2,620
_MAX_D1_BITMAPS = 1800
_D1_HEADER = struct.Struct("<8sBBBBxi")
_D2_HEADER = struct.Struct("<8sBBBBBxi")
_SOUND_HEADER_SIZE = 20
_FRAME_BITS, _ANIMATED, _WIDE = 63, 64, 128

# Only their sizes give away the Mac files, which exchange indices 0 and 255.
_MAC_SIZES = frozenset({3975533, 2714487, 5013035, 4909916, 4969035, 4929684, 4923425, 4832403})


def is_d2_pig(pig: Blob) -> bool:
    return pig[:4] == b"PPIG"


def d1_directory_start(pig: Blob) -> int:
    """Above 0 in the editions whose PIG begins with the texture table."""
    first: int = pig.unpack("<i")[0]
    return first if first > _MAX_D1_BITMAPS else 0


def read_pig(pig: Blob) -> dict[int, Bitmap]:
    """A PIG of either game, or a DTX, by bitmap number."""
    if is_d2_pig(pig):
        bitmaps = _d2_bitmaps(pig, 12, _count(pig, version=2), is_pog=False)
    else:
        bitmaps = _d1_bitmaps(pig, d1_directory_start(pig))
    return dict(enumerate(bitmaps, 1))


def read_replacements(file: Blob) -> list[tuple[int | None, Bitmap]]:
    """A POG's bitmaps with the numbers that they replace, or a DTX's, which go by name, with None."""
    signature = file[:4]
    if signature == b"DTX2":  # D2X-XL's sounds
        return []
    if signature == b"DPOG":
        count = _count(file, version=1)
        numbers = file.unpack(f"<{count}H", 12)
        return list(zip(numbers, _d2_bitmaps(file, 12 + 2 * count, count, is_pog=True), strict=True))
    if file.name.lower().endswith(".pog"):
        raise BadData("it does not start like a POG")
    return [(None, bitmap) for bitmap in read_pig(file).values()]


def _count(file: Blob, version: int) -> int:
    found, count = file.unpack("<ii", 4)
    if found != version:
        raise BadData(f"its version is {found}, and only {version} is known")
    return _checked(count)


def _checked(count: int) -> int:
    if not 0 <= count <= MAX_BITMAPS:
        raise BadData(f"it claims {count:,} entries, and the limit is {MAX_BITMAPS:,}")
    return count


def _frame(bits: int) -> int | None:
    return bits & _FRAME_BITS if bits & _ANIMATED else None


def _d1_bitmaps(file: Blob, start: int) -> Iterator[Bitmap]:
    count, sounds = map(_checked, file.unpack("<ii", start))
    headers = file.read(start + 8, count * _D1_HEADER.size)
    data = start + 8 + len(headers) + sounds * _SOUND_HEADER_SIZE
    mac = file.size in _MAC_SIZES
    for name, bits, width, height, flags, offset in _D1_HEADER.iter_unpack(headers):
        if bits & _WIDE:
            width += 256
        flags &= ~TRUE_COLOUR
        yield Bitmap(c_string(name), _frame(bits), width, height, flags, file, _at(data, offset), mac)


def _d2_bitmaps(file: Blob, start: int, count: int, is_pog: bool) -> Iterator[Bitmap]:
    headers = file.read(start, count * _D2_HEADER.size)
    data = start + len(headers)
    mac = not is_pog and file.size in _MAC_SIZES
    for name, bits, width, height, high_bits, flags, offset in _D2_HEADER.iter_unpack(headers):
        width |= (high_bits & 15) << 8
        if not is_pog:
            flags &= ~TRUE_COLOUR
        height = height * width if flags & TRUE_COLOUR and width > 256 else height | high_bits >> 4 << 8
        yield Bitmap(c_string(name), _frame(bits), width, height, flags, file, _at(data, offset), mac)


def _at(data: int, offset: int) -> int:
    """A negative offset stays negative, so that it fails when read instead of landing in the headers."""
    return offset if offset < 0 else data + offset
