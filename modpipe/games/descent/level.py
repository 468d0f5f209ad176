"""Levels (SDL, RDL, SL2, RL2): their palette, and the textured sides of their segments."""

import struct

from msgspec import Struct

from modpipe.files.blob import Blob, c_string
from modpipe.problems.errors import BadData

NEWEST_VERSION = 27
CUSTOM_SHAPES_VERSION = 25  # from here on each side lists its own corners, and may have only three
MAX_SIZE = 64 << 20
MAX_SEGMENTS = 65_535

_TEXTURES = struct.Struct("<HH")
_NO_CHILD = b"\xff\xff"
_SIDES = [tuple(side for side in range(6) if mask >> side & 1) for mask in range(64)]
_BYTES_AFTER_SEGMENTS = {1: 0, 5: 0, 7: 8}  # per segment, in the versions for which it is known


class Side(Struct, frozen=True, gc=False):
    """What only a mesh needs is left in the file: the fields that end in `_at` say where it is."""

    number: int  # which of its segment's six sides it is
    wall: int  # the door, grate or the like between it and the next segment; -1 if there is no next one
    texture: int
    overlay: int  # 0 for none
    turns: int  # the overlay's rotation, in quarter turns
    vertices_at: int  # the segment's eight vertex numbers
    corners_at: int  # which of those eight are its corners, in the versions with custom shapes
    uvs_at: int  # u, v and light for each of four corners


class Mine(Struct, frozen=True):
    data: bytes
    version: int
    palette: str | None  # None in Descent 1
    vertices: int
    segments: int
    vertices_at: int
    contents_at: int  # the objects, walls and triggers
    sides: list[Side]
    textures: frozenset[int]
    adds_up: bool  # whether the segments end where the header says


def read_level(file: Blob, with_sides: bool = False) -> Mine:
    """Only a mesh needs `sides` and `data`, so they are left empty unless asked for."""
    if file[:4] != b"LVLP":
        raise BadData("it does not start like a Descent level")
    version, start, end = file.unpack("<3i", 4)
    if version < 1:
        raise BadData(f"its version of {version} is impossible")
    shareware = file.name.lower().endswith(".sdl")  # nothing in the file tells this layout from the next
    counts = "<xII" if shareware else "<xHH"
    vertices, segments = file.unpack(counts, start)
    if segments > MAX_SEGMENTS:
        raise BadData(f"it claims {segments:,} segments, and the limit is {MAX_SEGMENTS:,}")
    data, vertices_at = file.read_whole(MAX_SIZE), start + struct.calcsize(counts)
    first = vertices_at + 12 * vertices
    try:
        textures, sides, stop = _walk(data, first, segments, version, shareware, with_sides)
    except (IndexError, struct.error):
        raise BadData("it ends in the middle of a segment") from None
    after = _BYTES_AFTER_SEGMENTS.get(version)
    adds_up = stop <= end if after is None else stop + after * segments == end
    palette, kept = _palette(file, version), data if with_sides else b""
    return Mine(
        kept, version, palette, vertices, segments, vertices_at, end, sides, frozenset(textures), adds_up
    )


def _palette(file: Blob, version: int) -> str | None:
    if version == 1:
        return None
    start = 16 + (7 if version >= 8 else 0) + (4 if version < 5 else 0)
    return c_string(file[start : start + 64].partition(b"\n")[0]).strip() or "groupa.256"


def _walk(
    data: bytes, position: int, segments: int, version: int, shareware: bool, with_sides: bool
) -> tuple[set[int], list[Side], int]:
    """The texture numbers, the textured sides, and where the segments end."""
    textures, sides = set(), []
    corners_size = 4 if version >= CUSTOM_SHAPES_VERSION else 0
    for _ in range(segments):
        closed, vertices_at, position = _neighbours(data, position, version, shareware)
        walls, position = _walls(data, position, version, shareware)
        for number in sorted({*_SIDES[closed], *walls}) if walls else _SIDES[closed]:
            at = position + corners_size * (number + 1)
            first, second = _TEXTURES.unpack_from(data, at)
            size, second = (4, second) if first & 0x8000 or shareware else (2, 0)
            textures.add(texture := first & 0x7FFF)
            if overlay := second & 0x3FFF:
                textures.add(overlay)
            if with_sides:
                wall = -1 if closed >> number & 1 else walls[number]
                sides.append(
                    Side(number, wall, texture, overlay, second >> 14, vertices_at, at - 4, at + size)
                )
            position += size + 24
        position += corners_size * 6
    if position > len(data):
        raise IndexError
    return textures, sides, position


def _neighbours(data: bytes, position: int, version: int, shareware: bool) -> tuple[int, int, int]:
    """A mask of a segment's sides that have no neighbour, where its vertex numbers are, and what follows."""
    if version >= 10:
        position += 2
    mask = 0x7F if shareware else data[position]
    position += not shareware
    linked = _SIDES[mask & 63]
    special = 4 if mask & 64 and version in (1, 5) else 0
    vertices_at = position + (special if version == 5 else 2 * len(linked))
    child = vertices_at + 16 if version == 5 else position
    closed = ~mask & 63
    for side in linked:
        if data[child : child + 2] == _NO_CHILD:
            closed |= 1 << side
        child += 2
    return closed, vertices_at, position + 2 * len(linked) + 16 + special + (2 if version <= 5 else 0)


def _walls(data: bytes, position: int, version: int, shareware: bool) -> tuple[dict[int, int], int]:
    """The number of the wall on each of a segment's sides that has one, and what follows."""
    mask = 63 if shareware else data[position] & 63
    position += not shareware
    size, no_wall = (2, 2047) if version >= 13 else (1, 255)
    walls = {}
    for side in _SIDES[mask]:
        if (wall := int.from_bytes(data[position : position + size], "little")) != no_wall:
            walls[side] = wall
        position += size
    return walls, position
