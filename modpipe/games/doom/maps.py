"""Maps in Doom, Hexen and UDMF format: their size, and the textures that they name."""

import re
import struct
from collections import Counter
from typing import Literal

from msgspec import Struct

from modpipe.files.blob import Blob
from modpipe.files.text import read_text
from modpipe.games.doom.archive import Lumps, short_name
from modpipe.games.doom.wad import lump_name
from modpipe.problems.errors import BadData

MAX_MAP_LUMP = 64 << 20

_NO_TEXTURE = frozenset({"", "-"})
_STRING = r'"(?:[^"\\]|\\.)*+"'
_COMMENT = re.compile(rf"({_STRING}?)|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_STATEMENT = re.compile(rf'(\w++)\s*+(?:(\{{)|=\s*+({_STRING}|[^;"{{}}]*+)\s*+;)|(\}})|\S', re.DOTALL)
_WALL_KEYS = ("texturetop", "texturebottom", "texturemiddle")
_FLAT_KEYS = ("texturefloor", "textureceiling")


class Map(Struct, frozen=True):
    format: Literal["Doom", "Hexen", "UDMF"]
    linedefs: int
    vertices: int
    walls: frozenset[str]
    flats: frozenset[str]


def read_map(lumps: Lumps) -> Map:
    if "TEXTMAP" in lumps:
        return _read_udmf(read_script(lumps["TEXTMAP"], MAX_MAP_LUMP))
    hexen = "BEHAVIOR" in lumps
    return Map(
        "Hexen" if hexen else "Doom",
        _required(lumps, "LINEDEFS").size // (16 if hexen else 14),
        _required(lumps, "VERTEXES").size // 4,
        _names(_required(lumps, "SIDEDEFS"), "<4x8s8s8s2x"),
        _names(_required(lumps, "SECTORS"), "<4x8s8s6x"),
    )


def sky_of(name: str) -> str:
    """The sky that the original games give a map."""
    if episode := re.fullmatch("E([0-9])M[0-9]+", name):
        return f"SKY{episode[1]}"
    number = int(match[1]) if (match := re.fullmatch("MAP([0-9]+)", name)) else 1
    return "SKY1" if number < 12 else "SKY2" if number < 21 else "SKY3"


def read_script(lump: Blob, limit: int) -> str:
    data = read_lump(lump, limit)
    if data.count(0) == len(data) - len(data.rstrip(b"\0")):  # padding, not UTF-16
        data = data.rstrip(b"\0")
    return read_text(data)


def read_lump(lump: Blob, limit: int = MAX_MAP_LUMP) -> bytes:
    if lump.size > limit:
        raise BadData(f"{lump.name} is larger than the limit of {limit >> 20} MB")
    return lump.read()


def _required(lumps: Lumps, name: str) -> Blob:
    if name not in lumps:
        raise BadData(f"it has no {name} lump")
    return lumps[name]


def _names(lump: Blob, layout: str) -> frozenset[str]:
    if lump.size % struct.calcsize(layout):
        raise BadData(f"its {lump.name} lump ends in the middle of a record")
    fields = {field for record in struct.iter_unpack(layout, read_lump(lump)) for field in record}
    return frozenset(map(lump_name, fields)) - _NO_TEXTURE


def _read_udmf(text: str) -> Map:
    text = _COMMENT.sub(lambda found: found[1] or " " + "\n" * found[0].count("\n"), text)
    blocks: Counter[str] = Counter()
    walls, flats = set(), set()
    block = ""
    for found in _STATEMENT.finditer(text):
        key, opens, value, closes = found.groups()
        if value is not None:
            if block == "sidedef" and key.lower() in _WALL_KEYS:
                walls.add(value)
            elif block == "sector" and key.lower() in _FLAT_KEYS:
                flats.add(value)
        elif opens and not block:
            block = key.lower()
            blocks[block] += 1
        elif closes and block:
            block = ""
        else:
            line = text.count("\n", 0, found.start()) + 1
            raise BadData(f"line {line} of its TEXTMAP is neither `key = value;` nor a block")
    if block:
        raise BadData("its TEXTMAP ends in the middle of a block")
    return Map("UDMF", blocks["linedef"], blocks["vertex"], _udmf_names(walls), _udmf_names(flats))


def _udmf_names(values: set[str]) -> frozenset[str]:
    """GZDoom also takes a file's full path for a name."""
    names = (value.strip().strip('"').replace("\\\\", "\\") for value in values)
    return frozenset(short_name(name) if "/" in name else name.upper() for name in names) - _NO_TEXTURE
