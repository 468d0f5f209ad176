"""Levels (SDL, RDL, SL2, RL2), as far as their palette and the texture numbers on their sides."""

import struct

from msgspec import Struct

from modpipe.files.blob import Blob, c_string
from modpipe.problems.errors import BadData

NEWEST_VERSION = 27
MAX_SIZE = 64 << 20
MAX_SEGMENTS = 65_535

_NO_CHILD = b"\xff\xff"
_SIDES = [tuple(side for side in range(6) if mask >> side & 1) for mask in range(64)]
_BYTES_AFTER_SEGMENTS = {1: 0, 5: 0, 7: 8}  # per segment, in the versions for which it is known


class Mine(Struct, frozen=True):
    version: int
    palette: str | None  # None in Descent 1
    vertices: int
    segments: int
    textured_sides: int
    textures: frozenset[int]
    adds_up: bool  # whether the segments end where the header says


def read_level(file: Blob) -> Mine:
    if file[:4] != b"LVLP":
        raise BadData("it does not start like a Descent level")
    if file.size > MAX_SIZE:
        raise BadData(f"it is larger than the limit of {MAX_SIZE >> 20} MB")
    version, start, end = file.unpack("<3i", 4)
    if version < 1:
        raise BadData(f"its version of {version} is impossible")
    shareware = file.name.lower().endswith(".sdl")  # nothing in the file tells this layout from the next
    counts = "<xII" if shareware else "<xHH"
    vertices, segments = file.unpack(counts, start)
    if segments > MAX_SEGMENTS:
        raise BadData(f"it claims {segments:,} segments, and the limit is {MAX_SEGMENTS:,}")
    first = start + struct.calcsize(counts) + 12 * vertices
    try:
        textures, sides, length = _walk(file.read(first), segments, version, shareware)
    except IndexError:
        raise BadData("it ends in the middle of a segment") from None
    after = _BYTES_AFTER_SEGMENTS.get(version)
    adds_up = first + length <= end if after is None else first + length + after * segments == end
    return Mine(version, _palette(file, version), vertices, segments, sides, frozenset(textures), adds_up)


def _palette(file: Blob, version: int) -> str | None:
    if version == 1:
        return None
    start = 16 + (7 if version >= 8 else 0) + (4 if version < 5 else 0)
    return c_string(file[start : start + 64].partition(b"\n")[0]).strip() or "groupa.256"


def _walk(data: bytes, segments: int, version: int, shareware: bool) -> tuple[set[int], int, int]:
    """The texture numbers, the count of textured sides, and the bytes used."""
    textures = set()
    textured = position = 0
    side_prefix = 4 if version >= 25 else 0
    for _ in range(segments):
        solid, position = _solid_sides(data, position, version, shareware)
        textured += solid.bit_count()
        for side in _SIDES[solid]:
            at = position + side_prefix * (side + 1)
            high = data[at + 1]
            textures.add(data[at] | (high & 0x7F) << 8)
            if high & 0x80 or shareware:
                if overlay := data[at + 2] | (data[at + 3] & 0x3F) << 8:
                    textures.add(overlay)
                position += 2
            position += 26
        position += side_prefix * 6
    if position > len(data):
        raise IndexError
    return textures, textured, position


def _solid_sides(data: bytes, position: int, version: int, shareware: bool) -> tuple[int, int]:
    """A mask of the segment's sides that have no neighbour or have a wall, and where its sides start."""
    if version >= 10:
        position += 2
    mask = 0x7F if shareware else data[position]
    position += not shareware
    linked = _SIDES[mask & 63]
    special = 4 if mask & 64 and version in (1, 5) else 0
    child = position + (special + 16 if version == 5 else 0)
    solid = ~mask & 63
    for side in linked:
        if data[child : child + 2] == _NO_CHILD:
            solid |= 1 << side
        child += 2
    position += 2 * len(linked) + 16 + special + (2 if version <= 5 else 0)
    walls = 63 if shareware else data[position] & 63
    position += not shareware
    no_wall = b"\xff\x07" if version >= 13 else b"\xff"
    size = len(no_wall)
    for side in _SIDES[walls]:
        if data[position : position + size] != no_wall:
            solid |= 1 << side
        position += size
    return solid, position
