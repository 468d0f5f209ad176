"""What a level holds besides its segments, as far as a mesh needs it: the walls and the player's start."""

import struct

from msgspec import Struct

from modpipe.files.blob import unpack
from modpipe.games.descent.level import Mine
from modpipe.problems.errors import BadData

_SIGNATURE = 0x6705
_PLAYER = 4
_ILLUSION, _OPEN, _CLOAKED = 3, 4, 7
_ILLUSION_OFF = 32

# An object's record grows by these bytes, by the way it moves and the way it is drawn.
_MOVEMENT_SIZES = {0: 0, 1: 64, 3: 12}
_DRAWING_SIZES = {0: 0, 1: 72, 2: 9, 3: 0, 4: 9, 5: 9, 6: 72, 7: 9}


class LevelObjects(Struct, frozen=True):
    invisible_walls: frozenset[int]
    start: tuple[int, ...] | None  # the player's position, then the ship's right, up and forward directions


def read_objects(mine: Mine) -> LevelObjects:
    header = unpack("<HH31xii4xii", mine.data, mine.contents_at)
    signature, version, objects_at, objects, walls_at, walls = header
    if signature != _SIGNATURE:
        raise BadData("its objects and walls are not where its header says")
    invisible = _invisible_walls(mine.data, walls_at, walls, version) if walls > 0 else frozenset()
    return LevelObjects(invisible, _start(mine.data, objects_at, objects, version))


def _invisible_walls(data: bytes, position: int, count: int, version: int) -> frozenset[int]:
    layouts = ((37, "<16xBH6x"), (20, "<16xBB6x"), (17, "<8xBB11x"), (0, "<BB7x"))
    layout = next(layout for since, layout in layouts if version >= since)
    size = struct.calcsize(layout) * count
    if not 0 <= position <= len(data) - size:
        raise BadData("it ends in the middle of its walls")
    return frozenset(
        number
        for number, (kind, flags) in enumerate(struct.iter_unpack(layout, data[position : position + size]))
        if kind in (_OPEN, _CLOAKED) or (kind == _ILLUSION and flags & _ILLUSION_OFF)
    )


def _start(data: bytes, position: int, count: int, version: int) -> tuple[int, ...] | None:
    """None if no player comes before the first of D2X-XL's effect objects, whose sizes are unknown."""
    layout = f"<BxBBB{4 if version > 37 else 3}x12i23x"
    control_sizes = {1: 24 if version <= 25 else 20, 2: 10, 9: 8, 13: 4 if version >= 25 else 0, 14: 4}
    for _ in range(count):
        kind, control, movement, drawing, *placement = unpack(layout, data, position)
        if kind == _PLAYER:
            return tuple(placement)
        if movement not in _MOVEMENT_SIZES or drawing not in _DRAWING_SIZES:
            break
        position += struct.calcsize(layout) + control_sizes.get(control, 0)
        position += _MOVEMENT_SIZES[movement] + _DRAWING_SIZES[drawing]
    return None
