"""A tiny game in Descent's file formats. Its levels are enough to fly through in a preview, not to play."""

import struct
from collections.abc import Iterator

import numpy as np

from sample_mods.draw import lamps, metal, stone
from sample_mods.draw.level import level
from sample_mods.draw.pixels import PALETTE, holes, nearest, shading_tables, shrink
from sample_mods.draw.surface import Surface

LAVA_FRAMES, DOOR_FRAMES = 4, 5

_SIZE = 64
_KEY, _CLEAR = 254, 255
_LIGHTS = {"ceil020": 1.0, "ceil024": 1.0, "ceil035": 0.8, "metl078": 0.5, "misc11": 0.6, "misc17": 0.4}
_LEVELS = ("level01.rdl", "level02.rdl", "level03.rdl", "levels1.rdl")
# Each role in the mine, and its texture in each level.
_TEXTURES = """
floor    metl031 metl031 metl046 ceil014
tiles    ceil014 metl110 ceil014 ceil014
ceiling  ceil014 metl110 ceil014 metl110
plate    metl002 metl002 metl002 metl110
panels   metl013 metl110 metl013 metl110
lining   metl046 rock200 metl046 rock045
hazard   metl139 metl002 metl139 metl110
pipes    misc022 misc022 misc022 ceil014
rock     rock021 rock021 rock021 rock265
strata   rock045 rock200 rock265 rock045
veins    rock021 rock001 rock001 rock001
lava     misc11  rock108 misc11  misc11
door     door01  door01  door01  door01
grate    misc074 misc074 misc074 -
lamp     ceil020 ceil035 ceil020 ceil020
strip    ceil024 ceil024 metl078 ceil035
tube     metl078 ceil024 metl078 ceil035
monitor  misc060 ceil035 misc060 ceil020
core     ceil020 ceil035 misc17  ceil035
porthole ceil020 ceil035 misc041 ceil020
"""
_MISSION = """name = Reactor
type = normal
num_levels = 3
dock.rdl
glacier.rdl
core.rdl
num_secrets = 1
vault.rdl,2
"""


def files() -> Iterator[tuple[str, bytes]]:
    stills, loops = still_surfaces(), _loops()
    door = [metal.door(n / (DOOR_FRAMES - 1), "707070", worn=False) for n in range(DOOR_FRAMES)]
    slots = [*stills, *loops, "door01"]  # texture numbers follow the table's order
    rows = [line.split() for line in _TEXTURES.strip().splitlines()]
    levels = {
        name: level({row[0]: slots.index(row[column]) for row in rows if row[column] != "-"})
        for column, name in enumerate(_LEVELS, 1)
    }
    tables = shading_tables(range(_KEY))
    palette = (PALETTE >> 2).tobytes() + b"".join(tables) + 2 * tables[-1]
    table = _table(list(stills), list(loops))
    yield "descent.pig", _pig(stills, {**loops, "door01": door})
    yield "descent.hog", _hog({"palette.256": palette, "bitmaps.tbl": table, **levels})
    names = [line.partition(",")[0] for line in _MISSION.splitlines() if ".rdl" in line]
    yield "missions/reactor.hog", _hog(dict(zip(names, levels.values(), strict=True)))
    yield "missions/reactor.msn", _MISSION.encode()


def still_surfaces() -> dict[str, Surface]:
    return {
        "rock001": stone.rock("2c2836 565068", 1, 5, 5),
        "rock021": stone.rock("3c3430 706458", 2, 5, 6),
        "rock045": stone.strata("5c3420 986038", 3),
        "rock108": stone.rock("406c90 90b8d0", 4, 3, 3),
        "rock200": stone.strata("687888 b0c0cc", 5),
        "rock265": stone.rock("58281c 884830", 6, 6, 7),
        "metl002": metal.bolted_panels("687078", 1, 2, 1),
        "metl013": metal.bolted_panels("70584c", 2, 2, 2),
        "metl031": metal.bolted_panels("707070", 1, 1, 3),
        "metl046": metal.bolted_panels("486058", 2, 1, 4),
        "metl078": lamps.strip_lights(1, "a0a0a0 f0f0f0"),
        "metl110": metal.bolted_panels("485c78", 1, 3, 5),
        "metl139": metal.bolted_panels("907020", 3, 1, 6),
        "ceil014": stone.tiles("787870 909088", 2, cracked=False),
        "ceil020": lamps.cage_lamp("c09040 fff0c0", caged=False),
        "ceil024": lamps.strip_lights(3, "a0a0a0 f0f0f0"),
        "ceil035": lamps.cage_lamp(lamps.COLD, caged=False),
        "misc022": metal.pipes(("686868", "686868", "686868")),
        "misc041": lamps.cage_lamp("201830 605080", caged=False),
        "misc060": lamps.monitor("101418 506070 90a0b0"),
        "misc074": metal.grate("606060"),
    }


def _loops() -> dict[str, list[Surface]]:
    return {
        "misc11": [stone.lava(n / LAVA_FRAMES, heat=-0.01) for n in range(LAVA_FRAMES)],
        "misc17": [lamps.core(n / 3, lamps.COLD) for n in range(3)],
    }


def _table(stills: list[str], loops: list[str]) -> bytes:
    def entry(name: str, extension: str) -> str:
        return f"{name}.{extension}" + (f" lighting={_LIGHTS[name]}" if name in _LIGHTS else "")

    lines = ["$TEXTURES", *(entry(name, "bbm") for name in stills), "$EFFECTS"]
    for number, name in enumerate(loops):
        lines += [f"$ECLIP clip_num={number} time=0.8 abm_flag=1", entry(name, "abm")]
    lines += ["$WALL_ANIMS", "$WCLIP clip_num=0 time=1.0 abm_flag=1", "door01.abm", ""]
    return "\r\n".join(lines).encode()


def _bitmap(surface: Surface) -> bytes:
    """Flatter and duller than the mod's art, so that a replacement stands out."""
    surface.gloss[:] = 0
    surface.height *= 0.5
    if surface.glow.any():  # a lamp's steel would otherwise be bright enough to count as part of the light
        surface.colour *= 0.6
    indices = nearest(225 * shrink(surface.lit(), _SIZE), range(_KEY))
    return np.where(holes(surface, _SIZE), _KEY if surface.keyed else _CLEAR, indices).tobytes()


def _pig(stills: dict[str, Surface], animations: dict[str, list[Surface]]) -> bytes:
    bitmaps = [(name, 0, _bitmap(surface)) for name, surface in stills.items()]
    for name, frames in animations.items():
        bitmaps += [(name, 64 | number, _bitmap(frame)) for number, frame in enumerate(frames)]
    directory = struct.pack("<ii", len(bitmaps), 0)
    for number, (name, frame, pixels) in enumerate(bitmaps):
        flags = (_CLEAR in pixels) | (_KEY in pixels) << 1
        directory += struct.pack("<8s5Bi", name.encode(), frame, _SIZE, _SIZE, flags, 0, number * _SIZE**2)
    return directory + b"".join(pixels for _, _, pixels in bitmaps)


def _hog(entries: dict[str, bytes]) -> bytes:
    return b"DHF" + b"".join(
        struct.pack("<13si", n.encode(), len(data)) + data for n, data in entries.items()
    )
