"""LEV files: a level's palette and table of textures, then its sectors."""

from msgspec import Struct

from modpipe.files.blob import Blob
from modpipe.games.dark_forces.text import all_lines, head_lines, numbers, values
from modpipe.problems.errors import BadData

# A sector's flags
EXTERIOR, DOOR, EXTERIOR_ADJOIN, EXPLODING, PIT, PIT_ADJOIN, NO_WALLS = 1, 2, 8, 64, 128, 256, 1024
# A wall's flags
MIDDLE_ON_ADJOIN, LIT_SIGN, FLIPPED, ANCHORED, SIGN_ANCHORED = 1, 2, 4, 16, 4096

Point = tuple[float, float]  # east and north


class Lev(Struct, frozen=True):
    """File names in upper case. `textures` keeps repeats, and an empty name for an unnamed slot."""

    palette: str
    textures: list[str]
    parallax: float = 1024  # how many of the sky's pixels go round the horizon


class Placed(Struct, gc=False):
    """A texture's number in the level's table, or -1 for none, and its offset in the level's units."""

    number: int
    x: float
    y: float


class Wall(Struct):
    """Left and right are as seen from inside its sector."""

    left: Point
    right: Point
    middle: Placed
    top: Placed
    bottom: Placed
    sign: Placed
    adjoin: int  # the sector behind it, or -1
    mirror: int  # its twin among that sector's walls
    flags: int
    light: int  # added to the sector's


class Sector(Struct):
    """Heights grow upwards, though in the file they grow downwards."""

    name: str
    light: int
    floor_texture: Placed
    floor: float
    ceiling_texture: Placed
    ceiling: float
    flags: int
    walls: list[Wall]


def read_lev(lev: Blob) -> Lev:
    """Only the top of the file is read."""
    lines = [line.upper() for line in head_lines(lev, rb"NUMSECTORS\s")]
    if not lines or lines[0].split()[:2] != ["LEV", "2.1"]:
        raise BadData("it does not start with `LEV 2.1`")
    palettes, counts = values(lines, r"PALETTE\s+(\S+)"), values(lines, r"TEXTURES\s+([0-9]{1,6})\b")
    if not palettes or not counts:
        raise BadData(f"it has no {'TEXTURES' if palettes else 'PALETTE'} line")
    count = int(counts[0])
    textures = values(lines, r"TEXTURE:\s*(\S*)")
    if len(textures) < count:
        raise BadData(f"it announces {count:,} textures but lists {len(textures):,}")
    parallax = values(lines, r"PARALLAX\s+([0-9]{1,6})\b")
    return Lev(palettes[0], textures[:count], *map(float, parallax[:1]))


def read_sectors(lev: Blob) -> list[Sector]:
    lines = _LineReader(all_lines(lev))
    lines.skip_to("NUMSECTORS")
    sectors = [_sector(lines) for _ in range(lines.count("NUMSECTORS"))]
    for sector in sectors:
        for wall in sector.walls:
            # The engine, too, makes a wall solid if its twin does not exist.
            if not (0 <= wall.adjoin < len(sectors) and 0 <= wall.mirror < len(sectors[wall.adjoin].walls)):
                wall.adjoin = -1
    return sectors


class _LineReader:
    """Reads lines in the fixed order that the game expects."""

    def __init__(self, lines: list[str]) -> None:
        self._ahead = [(number, line) for number, line in enumerate(lines, 1) if line][::-1]
        self.number = 0  # of the line that was read last

    def skip_to(self, word: str) -> None:
        while self._ahead and not self._ahead[-1][1].startswith(word):
            self._ahead.pop()

    def text(self, word: str) -> str:
        """What follows the word that the next line must start with."""
        if not self._ahead:
            raise BadData(f"it ends where a {word} line should follow")
        self.number, line = self._ahead.pop()
        if not line.startswith(word):
            raise BadData(f"line {self.number:,} should start with {word}")
        return line[len(word) :]

    def numbers(self, word: str, count: int) -> list[float]:
        found = numbers(self.text(word))
        if len(found) < count:
            raise BadData(f"line {self.number:,} lacks a number, or has one that is far too large")
        return found[:count]

    def count(self, word: str) -> int:
        return int(self.numbers(word, 1)[0])


def _sector(lines: _LineReader) -> Sector:
    lines.text("SECTOR")
    name, light = lines.text("NAME").strip(), lines.count("AMBIENT")
    floor_texture, floor = _placed(lines.numbers("FLOOR", 3)), -lines.numbers("FLOOR", 1)[0]
    ceiling_texture, ceiling = _placed(lines.numbers("CEILING", 3)), -lines.numbers("CEILING", 1)[0]
    lines.text("SECOND")
    flags = lines.count("FLAGS")
    lines.text("LAYER")
    vertices = [(x, z) for x, z in (lines.numbers("X", 2) for _ in range(lines.count("VERTICES")))]
    walls = [_wall(lines, vertices) for _ in range(lines.count("WALLS"))]
    return Sector(name, light, floor_texture, floor, ceiling_texture, ceiling, flags, walls)


def _wall(lines: _LineReader, vertices: list[Point]) -> Wall:
    fields = lines.numbers("WALL", 24)
    left, right, adjoin, mirror, _, flags, _, _, light = map(int, fields[:2] + fields[17:])
    if not (0 <= left < len(vertices) and 0 <= right < len(vertices)):
        raise BadData(f"the wall in line {lines.number:,} uses a vertex that its sector lacks")
    middle, top, bottom, sign = (_placed(fields[start : start + 3]) for start in (2, 6, 10, 14))
    light = (light + 0x8000) % 0x10000 - 0x8000  # editors write -1 as 65535
    return Wall(vertices[left], vertices[right], middle, top, bottom, sign, adjoin, mirror, flags, light)


def _placed(fields: list[float]) -> Placed:
    return Placed(int(fields[0]), fields[1], fields[2])
