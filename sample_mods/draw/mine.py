"""The mine that all the sample levels share: a hall that opens on a lava cave, two rooms and their tunnels.

It is built of cubes on a grid, whose corners are then moved. Each side is given a role, such as `lamp`, and
each level has its own texture for each role.
"""

import random
from collections.abc import Iterator
from functools import cache
from itertools import product
from math import dist, floor
from typing import NamedTuple

Cell = tuple[int, int, int]  # east, up, north
Vector = tuple[float, float, float]

SIZE = 20
START = (8.5 * SIZE, 0.75 * SIZE, 0.4 * SIZE)

# North is at the top. `_COLUMNS` says what each letter is.
_PLAN = """
......ccccc......
.....cc~~~cc.....
..ttcc~~~~~ccttt.
..t.cc~~~~~~c..t.
..t..cc~~~cc...t.
..t....h=h.....g.
.rrr..ah=ha...ppp
.rrr...h#h....p+p
.rrrdtah=hatttp+p
.rrr...h=h....ppp
......ah#ha......
.......hhh.......
.......hhh.......
"""


class _Column(NamedTuple):
    layers: range
    floor: str
    walls: tuple[str, ...]  # for each layer
    ceiling: str


_COLUMNS = {
    "h": _Column(range(2), "floor", ("plate", "panels"), "ceiling"),  # the hall
    "=": _Column(range(-1, 2), "lava", ("hazard", "plate", "panels"), "ceiling"),  # its channel
    "#": _Column(range(-1, 2), "lava", ("hazard", "plate", "panels"), "ceiling"),  # the same under a grate
    "a": _Column(range(1), "floor", ("pipes",), "lining"),  # an alcove
    "c": _Column(range(3), "rock", ("rock", "rock", "strata"), "strata"),  # the cave
    "~": _Column(range(-1, 3), "lava", ("veins", "rock", "rock", "strata"), "strata"),  # its lake
    "t": _Column(range(1), "floor", ("lining",), "lining"),  # a tunnel
    "d": _Column(range(1), "floor", ("hazard",), "lining"),  # a tunnel with a door to its east
    "g": _Column(range(1), "floor", ("hazard",), "lining"),  # a tunnel with a grate to its north
    "r": _Column(range(1), "tiles", ("plate",), "ceiling"),  # the control room
    "p": _Column(range(2), "tiles", ("pipes", "panels"), "ceiling"),  # the pump room
    "+": _Column(range(-1, 2), "lava", ("hazard", "pipes", "panels"), "ceiling"),  # its basin
}
_GLOW = {"lava": 0.45, "lamp": 0.55, "strip": 0.7, "tube": 0.5, "monitor": 0.3, "core": 1.6, "porthole": 0.9}
_REACH = 5  # of a light, in cubes

# In the game's order: the step to each neighbour, a cube's corners, and each side's corners among those.
STEPS = ((-1, 0, 0), (0, 1, 0), (1, 0, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1))
_WEST, _TOP, _EAST, _BOTTOM, _NORTH, _SOUTH = range(6)
_CUBE = [(x, y, z) for z in (0, 1) for x, y in ((1, 1), (1, 0), (0, 0), (0, 1))]
_SIDES = ((7, 6, 2, 3), (0, 4, 7, 3), (0, 1, 5, 4), (2, 6, 5, 1), (4, 5, 6, 7), (3, 2, 1, 0))

CELLS = {
    (x, y, z): letter
    for z, row in enumerate(reversed(_PLAN.split()))
    for x, letter in enumerate(row)
    if letter != "."
    for y in _COLUMNS[letter].layers
}


class Side(NamedTuple):
    cell: Cell
    number: int
    role: str
    overlay: str

    def corners(self) -> list[Cell]:
        return [corners_of(self.cell)[corner] for corner in _SIDES[self.number]]

    def lights(self) -> list[float]:
        return [
            1.0 if (self.overlay or self.role) in _GLOW else _light(c, self.number) for c in self.corners()
        ]

    def uvs(self) -> list[tuple[int, int]]:
        """Upright on walls, and the right way round from inside."""
        offsets = [_CUBE[corner] for corner in _SIDES[self.number]]
        return [
            ((z, x, 1 - z, x, x, 1 - x)[self.number], (1 - y, z, 1 - y, 1 - z, 1 - y, 1 - y)[self.number])
            for x, y, z in offsets
        ]


def corners_of(cell: Cell) -> list[Cell]:
    return [moved(cell, offset) for offset in _CUBE]


def moved(cell: Cell, step: Cell) -> Cell:
    return cell[0] + step[0], cell[1] + step[1], cell[2] + step[2]


@cache
def sides() -> list[Side]:
    return [side for cell in CELLS for side in _sides_of(cell)]


def _sides_of(cell: Cell) -> Iterator[Side]:
    letter = CELLS[cell]
    column = _COLUMNS[letter]
    for number, step in enumerate(STEPS):
        behind = moved(cell, step)
        if behind not in CELLS:
            wall = column.walls[cell[1] - column.layers.start]
            role = {_TOP: column.ceiling, _BOTTOM: column.floor}.get(number, wall)
            yield Side(cell, number, role, _overlay(cell, number))
            continue
        first, second = sorted((cell, behind))
        if CELLS[first] == "d" and second[0] > first[0]:
            yield Side(cell, number, "plate", "door")
        elif (CELLS[first] == "g" and second[2] > first[2]) or (letter == "#" and first[1] < second[1] == 0):
            yield Side(cell, number, "grate", "")


def _overlay(cell: Cell, number: int) -> str:
    x, y, z = cell
    letter = CELLS[cell]
    if number == _TOP and letter in "ta" and (x + z) % 2 == 0:
        return "tube"
    if number == _TOP and (x, z) in ((2, 4), (2, 6), (8, 3), (8, 5), (8, 7), (15, 4), (15, 5)):
        return "strip"
    if number in (_WEST, _EAST) and letter == "h" and y == 1 and z % 2 == 0:
        return "lamp"
    if number == _WEST and letter == "r":
        return "monitor"
    if number == _EAST and letter == "p" and y == 1 and z in (4, 5):
        return "porthole"
    return "core" if (cell, number) == ((8, 1, 12), _NORTH) else ""


@cache
def position(corner: Cell) -> Vector:
    """Pits are shallow, ceilings are vaulted, and the cave is rough."""
    x, y, z = corner
    around = [(x - dx, y - dy, z - dz) for dx, dy, dz in product((0, 1), repeat=3)]
    cells = [cell for cell in around if cell in CELLS]
    letters = {CELLS[cell] for cell in cells}
    east, up, north = float(x), max(y, -0.45), float(z)
    if y > 1 and all(cell[1] < y for cell in cells) and len(cells) < 4:
        east += sum(cell[0] + 0.5 - x for cell in cells) / len(cells) * 0.9
        north += sum(cell[2] + 0.5 - z for cell in cells) / len(cells) * 0.9
        up -= 0.25
    if letters <= set("c~") and y >= 0:
        chance = random.Random(x * 10_000 + y * 100 + z)
        east, up, north = (value + (chance.random() - 0.5) * 0.45 for value in (east, up, north))
    return east * SIZE, up * SIZE, north * SIZE


@cache
def _light(corner: Cell, number: int) -> float:
    """What reaches a corner of a side that faces this way, from the lamps and the lava."""
    point = _in_front(corner, number)
    total = 0.24
    for source, strength in _sources():
        if (distance := dist(point, source)) < _REACH and _is_clear(point, source):
            facing = -sum(step * (to - at) for step, at, to in zip(STEPS[number], point, source, strict=True))
            fading = (1 - distance / _REACH) / (1 + distance * distance)
            total += strength * (0.6 + 0.4 * facing / distance) * fading
    return min(total, 1.0)


@cache
def _sources() -> list[tuple[Vector, float]]:
    return [
        (_in_front(tuple(sum(axis) / 4 for axis in zip(*side.corners(), strict=True)), side.number), strength)
        for side in sides()
        if (strength := _GLOW.get(side.overlay or side.role))
    ]


def _in_front(point: tuple[float, ...], number: int) -> Vector:
    x, y, z = (value - 0.2 * step for value, step in zip(point, STEPS[number], strict=True))
    return x, y, z


def _is_clear(start: Vector, end: Vector) -> bool:
    between = ([a + (b - a) * share for a, b in zip(start, end, strict=True)] for share in (0.3, 0.5, 0.7))
    return all((floor(x), floor(y), floor(z)) in CELLS for x, y, z in between)
