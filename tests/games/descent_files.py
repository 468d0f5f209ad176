"""Writers of small Descent files, and tiny installations made of them."""

import struct
from itertools import chain, groupby
from typing import NamedTuple

FIX = 65536


class Image(NamedTuple):
    """`name` may end in `#frame`. `pixels` is one index for a plain fill, or all of them."""

    name: str
    pixels: int | bytes = 1
    width: int = 4
    height: int = 4
    flags: int = 0

    def indices(self):
        return (
            bytes([self.pixels]) * self.width * self.height if isinstance(self.pixels, int) else self.pixels
        )


def hog(entries):
    data = b"DHF"
    for name, content in entries.items():
        if len(name) > 12:
            data += struct.pack("<13si256s", b"", -len(content), name.encode()) + content
        else:
            data += struct.pack("<13si", name.encode(), len(content)) + content
    return data


def palette(blue=0):
    colours = bytes(value for index in range(256) for value in (index % 64, index // 4, blue))
    return colours + bytes(index * min(row, 31) // 31 for row in range(34) for index in range(256))


def rle(pixels, width, wide=False):
    rows = []
    for start in range(0, len(pixels), width):
        row = b""
        for index, run in groupby(pixels[start : start + width]):
            length = len(list(run))
            for size in [31] * (length // 31) + [length % 31] * (length % 31 > 0):
                row += bytes([index] if size == 1 and index < 0xE0 else [0xE0 + size, index])
        rows.append(row + b"\xe0")
    body = b"".join(len(row).to_bytes(1 + wide, "little") for row in rows) + b"".join(rows)
    return struct.pack("<i", len(body) + 4) + body


def _directory(images, d2):
    headers = data = b""
    for image in images:
        name, _, frame = image.name.partition("#")
        bits = 64 + int(frame) if frame else 0
        width, height = image.width, image.height
        if image.flags & 128 and width > 256:
            height //= width
        if d2:
            size = [bits, width & 255, height & 255, width >> 8 | height >> 8 << 4]
        else:
            size = [bits | 128 * (width > 255), width & 255, height]
        headers += struct.pack("<8s", name.encode()) + bytes([*size, image.flags, 0])
        headers += struct.pack("<i", len(data))
        data += rle(image.indices(), width, bool(image.flags & 32)) if image.flags & 8 else image.indices()
    return headers, data


def d1_pig(images, table=b""):
    """Also a DTX. With `table`, the retail layout."""
    headers, data = _directory(images, d2=False)
    start = struct.pack("<i", 4 + len(table)) + table if table else b""
    return start + struct.pack("<ii", len(images), 1) + headers + bytes(20) + data


def d2_pig(images):
    return b"PPIG" + struct.pack("<ii", 2, len(images)) + b"".join(_directory(images, d2=True))


def pog(by_number):
    start = b"DPOG" + struct.pack(f"<ii{len(by_number)}H", 1, len(by_number), *by_number)
    return start + b"".join(_directory(by_number.values(), d2=True))


def clip(bitmaps, seconds=1.0):
    return struct.pack("<ii10x30H4x", int(seconds * FIX), len(bitmaps), *bitmaps, *[0] * (30 - len(bitmaps)))


def effect(bitmaps, seconds=1.0, texture=-1, alarm=-1, destroyed_texture=-1, destroyed_effect=-1):
    numbers = struct.pack("<8xh6xii4xi16x", texture, alarm, destroyed_texture, destroyed_effect)
    return clip(bitmaps, seconds) + numbers


def _block(records, size=0, fixed=0):
    return struct.pack("<i", len(records)) + b"".join(records).ljust(size * fixed, b"\0")


def _doors(doors, room):
    """Each door plays for two seconds."""
    return [struct.pack(f"<ih{room}h20x", 2 * FIX, len(d), *d, *[0] * (room - len(d))) for d in doors]


def ham(slots, sprites=(), effects=(), doors=(), version=3):
    """`slots` are (bitmap number, light, destroyed texture); `doors` are lists of texture numbers."""
    data = b"HAM!" + struct.pack("<i", version) + bytes(4 * (version == 2))
    data += _block([struct.pack("<H", slot[0]) for slot in slots])
    data += b"".join(struct.pack("<4xi6xh4x", int(light * FIX), shot) for _, light, shot in slots)
    return data + _block([b"\1\1"] * 3) + _block(sprites) + _block(effects) + _block(_doors(doors, 50))


def d1_table(slots, sprites=(), effects=(), doors=()):
    data = _block([struct.pack("<H", slot[0]) for slot in slots], 2, 800)
    data += b"".join(struct.pack("<14xi8x", int(slot[1] * FIX)) for slot in slots).ljust(26 * 800, b"\0")
    data += bytes(500) + _block(sprites, 82, 70) + _block(effects, 130, 60)
    return data + _block(_doors(doors, 20), 66, 30)


def scramble(text):
    def rotate(byte):
        return (byte >> 1 | byte << 7) & 255

    return bytes(byte if byte == 10 else rotate(rotate(byte) ^ 0xD3) for byte in text.encode())


CUBE = [(x, y, z) for z in (-10, 10) for x, y in ((10, 10), (10, -10), (-10, -10), (-10, 10))]
_CORNERS = [(7, 6, 2, 3), (0, 4, 7, 3), (0, 1, 5, 4), (2, 6, 5, 1), (4, 5, 6, 7), (3, 2, 1, 0)]
# The texture's four corners, with light that grows from none to one and a half.
_UVS = struct.pack("<" + "hhH" * 4, 0, 0, 0, 0, 2048, 16384, -2048, 2048, 32768, -2048, 0, 49152)


def level(sides, version=7, palette="groupa.256", shareware=False, wall=(2, 0), vertices=CUBE, player=True):
    """A segment for each of `sides`: a texture number, or (base, overlay). Only its wall shows that.

    Side 0 of each segment is open, side 1 has the wall, and the others are solid with the first base.
    All segments are the same cube. `wall` is the wall's type and flags: by default, a door.
    """
    sides = [side if isinstance(side, tuple) else (side, 0) for side in sides]
    mine = struct.pack("<xii" if shareware else "<xHH", 8, len(sides))
    mine += _fixed(*chain(*vertices))
    for side in sides:
        mine += _segment(side, sides[0][0], version, shareware)
    extra = bytes(7 * (version >= 8) + 4 * (version < 5)) + (palette.encode() + b"\n") * (version > 1)
    mine += bytes(8 * len(sides) * (version > 5))
    start = 16 + len(extra)
    contents = _contents(start + len(mine), version, wall, player)
    return b"LVLP" + struct.pack("<3i", version, start, start + len(mine)) + extra + mine + contents


def _fixed(*numbers):
    return struct.pack(f"<{len(numbers)}i", *(int(number * FIX) for number in numbers))


def _contents(start, level_version, wall, player):
    """A robot, then a player at (1, 2, 3) who looks along x, then the walls."""
    version = 25 if level_version == 1 else 31 if level_version < 13 else 40
    gap = bytes(4 if version == 40 else 3)
    robot = bytes([2, 0, 1, 1, 1]) + gap + bytes(71 + 64 + (24 if version == 25 else 20) + 72)
    ship = bytes([4, 0, 0, 0, 0]) + gap + _fixed(1, 2, 3, 0, 0, -1, 0, 1, 0, 1, 0, 0) + bytes(23)
    count = 256 if level_version >= 13 else 1
    walls = struct.pack("<16xBH6x" if version == 40 else "<16xBB6x", *wall) * count
    objects = robot + ship * player
    header = struct.pack(
        "<HH31xii4xii", 0x6705, version, start + 55, 1 + player, start + 55 + len(objects), count
    )
    return header + objects + walls


def _segment(wall, plain, version, shareware):
    children = struct.pack("<6h", 1, 1, -1, -1, -1, -1) if shareware else struct.pack("<2h", 1, 1)
    corners = struct.pack("<8H", *range(8))
    parts = {1: [children, corners, bytes(4)], 5: [bytes(4), corners, children]}.get(
        version, [children, corners]
    )
    data = (
        bytes(2 * (version >= 10)) + b"\x43" * (not shareware) + b"".join(parts) + bytes(2 * (version <= 5))
    )
    if shareware:
        data += b"\xff\0\xff\xff\xff\xff"
    else:
        data += b"\x03" + (struct.pack("<2H", 2047, 255) if version >= 13 else b"\xff\0")
    prefixes = [bytes(side) * (version >= 25) for side in _CORNERS]
    data += prefixes[0]
    for prefix, (base, overlay) in zip(prefixes[1:], [wall, *[(plain, 0)] * 4], strict=True):
        data += prefix + struct.pack("<H", base | 0x8000 * (overlay > 0 and not shareware))
        data += struct.pack("<H", overlay | 0x4000) * (overlay > 0 or shareware) + _UVS
    return data


def lgt(lights):
    return struct.pack("<910i", *(int(lights.get(number, 0) * FIX) for number in range(910)))


def mission(levels, secrets=(), name="Test"):
    lines = [f"name = {name}", f"num_levels = {len(levels)}", *levels, f"num_secrets = {len(secrets)}"]
    return "\r\n".join([*lines, *(f"{secret},1" for secret in secrets), ""]).encode()


# Bitmap numbers count from 1.
IMAGES = [
    Image("rock001", 10, flags=8),
    Image("lamp", 20),
    Image("blown", 30),
    Image("lava", 35),  # a graphic that shares the animation's name
    Image("lava#0", 40, flags=8),
    Image("lava#1", 41),
    Image("door01#0", bytes([255, 254, 1, 2] * 4), flags=11),
    Image("door01#1", 51),
    Image("alarm#0", 60, flags=4),
    Image("spark#0", 70),
    Image("panel", 80),
]
# Textures: 0 rock001, 1 lamp, 2 blown, 3 lava, 4 and 5 door01, 6 none, 7 panel
SLOTS = [(1, 0, -1), (2, 1, 2), (3, 0, -1), (5, 0.5, -1), (7, 0, -1), (8, 0, -1), (0, 0, -1), (11, 0.01, -1)]
CLIPS = {
    "sprites": [clip([10], 0.5)],
    "effects": [effect([5, 6], 0.5, texture=3, alarm=1), effect([9])],
    "doors": [[4, 5]],
}
TBL = """\
$ROBOT robot.pof lighting=0.6 panel.bbm
$VCLIP clip_num=0 time=0.5 abm_flag=1
spark.abm
$TEXTURES ; walls
rock001.bbm
lamp.bbm \\
  lighting=1.0
blown.bbm
$ECLIP clip_num=0 time=0.5 abm_flag=1 crit_clip=1
lava.abm lighting=.5 volatile
$ECLIP clip_num=1 time=1 abm_flag=1 crit_flag=1 vlighting=-1
alarm.abm
$WCLIP clip_num=0 time=2 abm_flag=1
door01.abm
$TEXTURES
@rock001.bbm
panel.bbm lighting=0.01
"""


def d2_files():
    """Retail: level 1 in groupa, and level 2 and a secret level in water, whose indices are one higher."""
    wet = [
        image._replace(pixels=image.pixels + 1) if isinstance(image.pixels, int) else image
        for image in IMAGES
    ]
    entries = {
        "groupa.256": palette(),
        "water.256": palette(blue=63),
        "credits.256": palette(blue=9),
        "d2leva-1.rl2": level([0, (0, 1)]),
        "d2leva-2.rl2": level([0, 3, 4], palette="WATER.256"),
        "d2leva-s.rl2": level([7], palette="water.256"),
    }
    return {
        "descent2.hog": hog(entries),
        "descent2.ham": ham(SLOTS, **CLIPS),
        "groupa.pig": d2_pig(IMAGES),
        "water.pig": d2_pig(wet),
    }


def demo_files():
    levels = {"d2leva-1.sl2": level([0, (0, 1)], 5), "d2leva-2.sl2": level([0, 3, 4], 5)}
    return {
        "D2DEMO.HOG": hog({"groupa.256": palette(), **levels}),
        "D2DEMO.HAM": ham(SLOTS, **CLIPS, version=2),
        "D2DEMO.PIG": d2_pig(IMAGES),
    }


def d1_files(shareware=False, table=None):
    """`table` is the name of a text table; without one the PIG holds the table."""
    extension = "sdl" if shareware else "rdl"
    entries = {
        "palette.256": palette(),
        f"level01.{extension}": level([0, (0, 1)], 1, shareware=shareware),
        f"level02.{extension}": level([0, 3, 4], 1, shareware=shareware),
    }
    if table:
        entries[table] = scramble(TBL) if table.endswith(".bin") else TBL.encode()
    pig = d1_pig(IMAGES, b"" if table else d1_table(SLOTS, **CLIPS))
    return {"descent.hog": hog(entries), "descent.pig": pig}


def write(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder
