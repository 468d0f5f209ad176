"""A map's size, and the textures that it names."""

from msgspec import Struct

from modpipe.games.doom.archive import Lumps
from modpipe.games.doom.records import MapFormat, Records, read_records

NO_TEXTURE = frozenset({"", "-"})
WALL_FIELDS = ("texturetop", "texturebottom", "texturemiddle")
FLAT_FIELDS = ("texturefloor", "textureceiling")

# Line specials that keep a colormap, a colour or a table's name in their sides: Boom's, then ZDoom's.
_BOOM_SPECIALS = frozenset({242, 260})
_ZDOOM_SPECIALS = frozenset({160, 190, 208, 209})


class Map(Struct, frozen=True):
    format: MapFormat
    linedefs: int
    vertices: int
    walls: frozenset[str]
    flats: frozenset[str]


def read_map(lumps: Lumps) -> Map:
    records = read_records(lumps)
    return Map(
        records.format,
        records.count("linedef"),
        records.count("vertex"),
        frozenset(records.distinct_names("sidedef", *WALL_FIELDS)) - NO_TEXTURE,
        frozenset(records.distinct_names("sector", *FLAT_FIELDS)) - NO_TEXTURE,
    )


def special_names(records: Records) -> set[str]:
    """The names that stand only on sides whose line special may take them for something else."""
    specials = _ZDOOM_SPECIALS if records.has_hexen_specials else _BOOM_SPECIALS
    lines = zip(
        records.numbers("linedef", "special"), records.numbers("linedef", "sidefront", -1), strict=True
    )
    sides = {side for special, side in lines if special in specials}
    special: set[str] = set()
    plain: set[str] = set()
    for field in WALL_FIELDS:
        for side, name in enumerate(records.names("sidedef", field)):
            (special if side in sides else plain).add(name)
    return special - plain
