"""Writers of small Dark Forces files. An image is a list of rows of palette indices, top first."""

import struct
from itertools import accumulate, chain, groupby

ROWS = [bytes([0, 1, 40]), bytes([0, 31, 32])]


def gob(files):
    """`files` is a dict, or a list of pairs for names that repeat."""
    pairs = list(files.items()) if isinstance(files, dict) else files
    body, directory = b"", b""
    for name, data in pairs:
        directory += struct.pack("<II13s", 8 + len(body), len(data), name.encode())
        body += data
    return b"GOB\n" + struct.pack("<I", 8 + len(body)) + body + struct.pack("<I", len(pairs)) + directory


def pal(tint=0):
    """Entry i is (i mod 64, i div 64, tint) in six bits."""
    return b"".join(bytes([index % 64, index // 64, tint]) for index in range(256))


def cmp(dark=0):
    return bytes([dark]) * 256 + bytes(range(256)) * 31 + bytes(128)


def _columns(rows):
    return [bytes(column) for column in zip(*reversed(rows), strict=True)]


def _packed(rows, compression):
    """The coded columns, and where each starts."""
    coded = []
    for column in _columns(rows):
        code = b""
        for value, group in groupby(column):
            length = len(list(group))
            for run in [127] * (length // 127) + [length % 127] * bool(length % 127):
                if compression == 1 and run > 1:
                    code += bytes([128 + run, value])
                elif compression == 2 and value == 0:
                    code += bytes([128 + run])
                else:
                    code += bytes([run]) + bytes([value]) * run
        coded.append(code)
    return b"".join(coded), [0, *accumulate(map(len, coded))][:-1]


def bm_header(width, height, compression=0, size=0, flags=0x36, used=None):
    return struct.pack(
        "<4sHHhhBBBxI12x", b"BM \x1e", width, height, *(used or (0, 0)), flags, 0, compression, size
    )


def bm(rows=ROWS, compression=0, transparent=False):
    if compression:
        body, starts = _packed(rows, compression)
    else:
        body, starts = b"".join(_columns(rows)), []
    header = bm_header(len(rows[0]), len(rows), compression, len(body), 0x3E if transparent else 0x36)
    return header + body + struct.pack(f"<{len(starts)}I", *starts)


def multi_bm(frames, rate=5, transparent=()):
    """`transparent` holds frame numbers."""
    parts = [
        struct.pack("<HH20xB3x", len(rows[0]), len(rows), 0x3E if number in transparent else 0x36)
        + b"".join(_columns(rows))
        for number, rows in enumerate(frames)
    ]
    offsets = list(accumulate(map(len, parts), initial=4 * len(parts)))[:-1]
    body = struct.pack(f"<BB{len(parts)}I", rate, 2, *offsets) + b"".join(parts)
    return bm_header(1, len(body) & 0xFFFF, used=(-2, len(parts))) + body


def _cell(rows, compressed):
    width = len(rows[0])
    header = struct.pack("<3i12x", width, len(rows), compressed)
    if not compressed:
        return header + b"".join(_columns(rows))
    body, starts = _packed(rows, 2)
    return header + struct.pack(f"<{width}I", *(24 + 4 * width + start for start in starts)) + body


def fme(rows=ROWS, shift=(-1, -2), compressed=True, flip=False):
    return struct.pack("<4i16x", *shift, flip, 32) + _cell(rows, compressed)


def wax(cells, animations, rate=8):
    """An animation is a list of (cell number or None, x shift, y shift, flip), the same from all sides."""
    data = bytearray(160)

    def put(part):
        data.extend(part)
        return len(data) - len(part)

    places = [put(_cell(rows, number % 2)) for number, rows in enumerate(cells)]
    for number, poses in enumerate(animations):
        frames = [
            put(struct.pack("<4i16x", x, y, flip, 0 if cell is None else places[cell]))
            for cell, x, y, flip in poses
        ]
        view = put(struct.pack("<16x32i", *frames, *[0] * (32 - len(frames))))
        struct.pack_into(
            "<i", data, 32 + 4 * number, put(struct.pack("<3i16x32i", 65536, 65536, rate, *[view] * 32))
        )
    return bytes(data)


def level_list(*stems):
    lines = [f"LEVELS {len(stems)}", *(f"The {stem.title()},  {stem},  L:\\LEVELS\\" for stem in stems)]
    return "\r\n".join([*lines, "", "// Comments, at the end", "\x1a"]).encode()


def wall(mid="0 0 0", top="0 0 0", bot="0 0 0", sign="-1 0 0", adjoin=(-1, -1), flags=0, light=0):
    """A texture is its number and its two offsets."""
    textures = f"MID: {mid} 0 TOP: {top} 0 BOT: {bot} 0 SIGN: {sign}"
    return f"{textures} ADJOIN: {adjoin[0]} MIRROR: {adjoin[1]} WALK: -1 FLAGS: {flags} 0 0 LIGHT: {light}"


def room(
    south=0, floor=0, ceiling=16, north_wall=None, south_wall=None, flags=0, light=31, flat="0 0 0", name=""
):
    """A sector of 16 by 16 from x = 0. Heights grow upwards. Its walls are north, east, south and west."""
    lines = ["SECTOR 0", f" NAME {name}", f" AMBIENT {light}", f" FLOOR TEXTURE {flat} 2"]
    lines += [
        f" FLOOR ALTITUDE {-floor:.2f}",
        f" CEILING TEXTURE {flat} 2",
        f" CEILING ALTITUDE {-ceiling:.2f}",
    ]
    lines += [" SECOND ALTITUDE 0.00", f" FLAGS {flags} 0 0", " LAYER 0", " VERTICES 4"]
    lines += [f"  X: {x} Z: {south + z} # a corner" for x, z in ((0, 16), (16, 16), (16, 0), (0, 0))]
    walls = enumerate([north_wall or wall(), wall(), south_wall or wall(), wall()])
    return [*lines, " WALLS 4", *(f"  WALL LEFT: {n} RIGHT: {(n + 1) % 4} {rest}" for n, rest in walls)]


def elevator(name, kind, *lines):
    lines = [f"item: sector name: {name}", " seq", f" class: elevator {kind}", *lines, " seqend"]
    return "\r\n".join(["INF 1.0", "/* class: elevator door", "*/", "items 1", *lines, ""]).encode()


def lev(palette, *textures, rooms=()):
    lines = [
        "LEV 2.1",
        "LEVELNAME OTHER",
        f"PALETTE {palette}",
        "PARALLAX 1024 1024",
        f"TEXTURES {len(textures)}",
    ]
    lines += [f" TEXTURE: {name}\t# {number}" for number, name in enumerate(textures)]
    return "\r\n".join([*lines, f"NUMSECTORS {len(rooms)}", *chain(*rooms), ""]).encode()


def model(*textures):
    lines = ["# A model", "3DO 1.30", "3DONAME x", "OBJECTS 1", "VERTICES 0", "POLYGONS 0", "PALETTE A.PAL"]
    lines += [f"TEXTURES {len(textures)}", *(f"  TEXTURE:  {name} #0" for name in textures)]
    return "\r\n".join([*lines, 'OBJECT "part"', "TEXTURE 0", ""]).encode()


def objects(*files):
    lines = [f"{ {'WAX': 'SPR', 'FME': 'FME', '3DO': 'POD'}[name[-3:]] }: {name}" for name in files]
    lines += ["OBJECTS 2", "CLASS: SAFE DATA: 0 X: 1 Y: 1 Z: 1 PCH: 0 YAW: 0 ROL: 0 DIFF: 1", "/* # 1 */"]
    lines += ["CLASS: SPIRIT DATA: 0 X: 3 Y: -2 Z: 4 PCH: 0 YAW: 90 ROL: 0 DIFF: 1", " SEQ", " LOGIC: PLAYER"]
    return "\r\n".join(["O 1.1", "LEVELNAME OTHER", *lines, " SEQEND", ""]).encode()


def write_game(folder):
    """Two levels with a palette each: secbase shows WALL, and talay shows WALL and LAMP and holds a CRATE."""
    folder.mkdir(parents=True, exist_ok=True)
    dark = {
        "JEDI.LVL": level_list("SECBASE", "TALAY"),
        "SECBASE.LEV": lev("SECBASE.PAL", "WALL.BM"),
        "TALAY.LEV": lev("TALAY.PAL", "WALL.BM", "LAMP.BM"),
        "TALAY.O": objects("CRATE.FME"),
        "SECBASE.PAL": pal(1),
        "TALAY.PAL": pal(2),
        "DEFAULT.PAL": pal(3),
        "SECBASE.CMP": cmp(7),
        "DEFAULT.CMP": cmp(9),
    }
    (folder / "DARK.GOB").write_bytes(gob(dark))
    (folder / "Textures.gob").write_bytes(gob({"WALL.BM": bm(), "LAMP.BM": bm(), "DEFAULT.BM": bm()}))
    (folder / "sprites.gob").write_bytes(gob({"CRATE.FME": fme()}))
    return folder
