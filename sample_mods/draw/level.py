"""The mine as a level file of Descent 1."""

import struct
from collections.abc import Mapping
from itertools import chain

from sample_mods.draw import mine

_HEADER_SIZE = 20
_CONTENTS_HEADER = struct.Struct("<HH31xii4xii")
_PLAYER, _DOOR, _GRATE = 4, 2, 5


def level(textures: Mapping[str, int]) -> bytes:
    """`textures` has each role's texture number. Without one for `grate`, the level has no grates."""
    segments = {cell: number for number, cell in enumerate(mine.CELLS)}
    corners = dict.fromkeys(chain.from_iterable(map(mine.corners_of, segments)))
    vertices = {corner: number for number, corner in enumerate(corners)}
    data = struct.pack("<BHH", 0, len(vertices), len(segments))
    data += b"".join(_fixed(*mine.position(corner)) for corner in vertices)
    walls = []
    for cell, segment in segments.items():
        behind = (segments.get(mine.moved(cell, step)) for step in mine.STEPS)
        children = {number: child for number, child in enumerate(behind) if child is not None}
        sides = [side for side in mine.sides() if side.cell == cell and side.role in textures]
        between = [side for side in sides if side.number in children]
        data += struct.pack(f"<B{len(children)}h", sum(1 << n for n in children), *children.values())
        data += struct.pack("<8H2x", *(vertices[corner] for corner in mine.corners_of(cell)))
        data += bytes([sum(1 << side.number for side in between)])
        for side in between:
            data += bytes([len(walls)])
            walls.append(struct.pack("<ii8xB7x", segment, side.number, _DOOR if side.overlay else _GRATE))
        data += b"".join(_side(side, textures) for side in sides)

    contents_at = _HEADER_SIZE + len(data)
    player = struct.pack("<B7x", _PLAYER) + _fixed(*mine.START, 1, 0, 0, 0, 1, 0, 0, 0, 1) + bytes(23)
    player_at = contents_at + _CONTENTS_HEADER.size
    data += _CONTENTS_HEADER.pack(0x6705, 25, player_at, 1, player_at + len(player), len(walls))
    data += player + b"".join(walls)
    return struct.pack("<4s4i", b"LVLP", 1, _HEADER_SIZE, contents_at, _HEADER_SIZE + len(data)) + data


def _side(side: mine.Side, textures: Mapping[str, int]) -> bytes:
    base, overlay = textures[side.role], textures.get(side.overlay)
    data = struct.pack("<HH", base | 0x8000, overlay) if overlay else struct.pack("<H", base)
    for light, (u, v) in zip(side.lights(), side.uvs(), strict=True):
        data += struct.pack("<hhH", u * 2048, v * 2048, round(light * 64) * 512)
    return data


def _fixed(*numbers: float) -> bytes:
    return struct.pack(f"<{len(numbers)}i", *(round(number * 64) * 1024 for number in numbers))
