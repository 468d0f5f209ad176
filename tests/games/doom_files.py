"""Writers of small Doom files. A picture is a list of rows of indices, with None for a hole."""

import io
import struct
import zipfile
import zlib

from PIL import Image, PngImagePlugin

from modpipe.files.disk import Disk
from modpipe.games import doom

COLOURS = b"".join(bytes((index, index * 3 % 256, index * 7 % 256)) for index in range(256))
LEAF = 0x80000000


def field(name, size=8):
    return name.encode("latin-1").ljust(size, b"\0")


def wad(lumps, magic=b"PWAD"):
    """`lumps` holds (name, data) pairs."""
    body, directory = bytearray(), bytearray()
    for name, data in lumps:
        directory += struct.pack("<ii8s", 12 + len(body), len(data), field(name))
        body += data
    return magic + struct.pack("<ii", len(lumps), 12 + len(body)) + body + directory


def pk3(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def between(prefix, lumps):
    return [(f"{prefix}_START", b""), *lumps, (f"{prefix}_END", b"")]


def solid(index, width=4, height=4):
    return [[index] * width for _ in range(height)]


def patch(rows, offset=(0, 0)):
    columns = [_posts(column) for column in zip(*rows, strict=True)]
    position, table = 8 + 4 * len(columns), b""
    for column in columns:
        table += struct.pack("<I", position)
        position += len(column)
    return struct.pack("<hhhh", len(columns), len(rows), *offset) + table + b"".join(columns)


def _posts(column):
    data, last, row = b"", -1, 0
    while row < len(column):
        if column[row] is None:
            row += 1
            continue
        end = row
        while end < len(column) and column[end] is not None and end - row < 128:
            end += 1
        while row > 254 and row - last > min(last, 254):  # empty posts are steps down a tall patch
            data += bytes((254, 0, 0, 0))
            last = 254 if last < 254 else last + 254
        data += bytes((row if row <= 254 else row - last, end - row, 0, *column[row:end], 0))
        last, row = row, end
    return data + b"\xff"


def flat(index):
    return bytes([index]) * 4096


def png(colour, size=(8, 8), offset=None):
    info, buffer = PngImagePlugin.PngInfo(), io.BytesIO()
    if offset:
        info.add(b"grAb", struct.pack(">ii", *offset))
    Image.new("RGBA", size, colour).save(buffer, "png", pnginfo=info)
    return buffer.getvalue()


def palette(fullbright=()):
    rows = [bytes(i if i in fullbright else i * (32 - row) // 32 for i in range(256)) for row in range(32)]
    return [("PLAYPAL", COLOURS * 14), ("COLORMAP", b"".join(rows) + bytes(512))]


def textures(walls, strife=False):
    """PNAMES and TEXTURE1 for `{name: (width, height, [(patch, x, y)])}`."""
    names = sorted({name for _, _, layers in walls.values() for name, _, _ in layers})
    header, layer = ("<8s4xhhh", "<hhh") if strife else ("<8s4xhh4xh", "<hhh4x")
    table, body = b"", b""
    for name, (width, height, layers) in walls.items():
        table += struct.pack("<i", 4 + 4 * len(walls) + len(body))
        body += struct.pack(header, field(name), width, height, len(layers))
        body += b"".join(struct.pack(layer, x, y, names.index(used)) for used, x, y in layers)
    return [
        ("PNAMES", struct.pack("<i", len(names)) + b"".join(map(field, names))),
        ("TEXTURE1", struct.pack("<i", len(walls)) + table + body),
    ]


def animated(*ranges):
    """Each range is (is it a wall, first, last, tics)."""
    records = (
        struct.pack("<B9s9si", wall, field(last), field(first), tics) for wall, first, last, tics in ranges
    )
    return b"".join(records) + b"\xff"


def switches(*pairs):
    return b"".join(struct.pack("<9s9sh", field(off), field(on), 1) for off, on in pairs) + bytes(20)


def vanilla_nodes(segs=4, children=(0x8000, 0x8001)):
    return {
        "SEGS": struct.pack("<6H", 0, 1, 0, 0, 0, 0) * segs,
        "SSECTORS": struct.pack("<4H", 2, 0, 2, 2),
        "NODES": struct.pack("<24xHH", *children),
    }


def extended_nodes(signature, vertices=4, counts=(2, 2)):
    kind = signature[1:]
    seg = struct.pack("<IIHB" if kind in ("NOD", "GLN") else "<IIIB", 0, 1, 0, 0)
    node = struct.pack("<32xII" if kind == "GL3" else "<24xII", LEAF, LEAF | 1)
    data = struct.pack("<6I", vertices, 0, 2, *counts, 4) + seg * 4 + struct.pack("<I", 1) + node
    return signature.encode() + (zlib.compress(data) if signature[0] == "Z" else data)


def gl_nodes(marker, version=b"gNd5", text=b""):
    return [
        (marker, text),
        ("GL_VERT", version + bytes(8)),
        ("GL_SEGS", struct.pack("<IIHHI", 0, LEAF, 0xFFFF, 0, 0) * 4),
        ("GL_SSECT", struct.pack("<4I", 2, 0, 2, 2)),
        ("GL_NODES", struct.pack("<24xII", LEAF, LEAF | 1)),
    ]


def binary_map(name, walls=("PLAIN",), flats=("FLOOR",), hexen=False, **replaced):
    lumps = {
        "THINGS": b"",
        "LINEDEFS": bytes(4 * (16 if hexen else 14)),
        "SIDEDEFS": b"".join(struct.pack("<4x8s8s8s2x", b"-", b"", field(wall)) for wall in walls),
        "VERTEXES": bytes(16),
        **vanilla_nodes(),
        "SECTORS": b"".join(struct.pack("<4x8s8s6x", field(floor), field(floor)) for floor in flats),
        **({"BEHAVIOR": b"ACS\0"} if hexen else {}),
    }
    return [(name, b""), *(lumps | replaced).items()]


def textmap(walls=("PLAIN",), flats=("FLOOR",)):
    blocks = [
        'namespace = "zdoom"; // a comment',
        *["vertex { x = 0.0; y = -1; }", "linedef\n{\nv1 = 0;\n}"] * 4,
    ]
    blocks += [f'sidedef {{ TextureMiddle = "{wall}"; /* top */ }}' for wall in walls]
    blocks += [f'sector {{ texturefloor = "{floor}"; }}' for floor in flats]
    return "\n".join(blocks).encode()


def udmf_map(name, text=None, **more):
    return [(name, b""), ("TEXTMAP", text or textmap()), *more.items(), ("ENDMAP", b"")]


def iwad_lumps(maps=("MAP01", "MAP02")):
    """A small game with an animated flat, a switch, a sky, a lamp and a wall named like a flat."""
    walls = {
        name: (4, 4, [("PLAIN", 0, 0)]) for name in ("PLAIN", "STEP1", "SKY1", "SKY2", "SW1WOOD", "SW2WOOD")
    }
    walls["LAMP"] = (4, 4, [("PLAIN", 0, 0), ("BULB", 1, 1)])
    flats = ("FLOOR", "STEP1", "NUKAGE1", "ODD", "NUKAGE3", "F_SKY1")
    return [
        *palette(fullbright=(200, 201)),
        *textures(walls),
        *(lump for name in maps for lump in binary_map(name)),
        ("TITLEPIC", patch(solid(5))),
        *between("S", [("TROOA1", patch([[None, 9], [9, 9]], (1, 2)))]),
        *between("P", between("P1", [("PLAIN", patch(solid(1))), ("BULB", patch(solid(200, 2, 2)))])),
        *between("F", [(name, flat(index)) for index, name in enumerate(flats)]),
    ]


def iwad(maps=("MAP01", "MAP02")):
    return wad(iwad_lumps(maps), b"IWAD")


def opened(folder, data, name="test.wad"):
    (folder / name).write_bytes(data)
    return doom.open_source(Disk(), str(folder / name), None)


def picture(game, key):
    asset = game.assets[key]
    (found,) = asset.pictures(game.palette(asset, None).colours if asset.needs_palette else b"")
    return found


def visible(found):
    """RGBA bytes in which whatever lies under a hole is zero."""
    image = found.image("RGBA") if not isinstance(found, Image.Image) else found.convert("RGBA")
    shown = image.getchannel("A").point(lambda alpha: 255 * (alpha > 0))
    return Image.composite(image, Image.new("RGBA", image.size), shown).tobytes()


def rgba(rows):
    return b"".join(
        bytes(4) if i is None else COLOURS[3 * i : 3 * i + 3] + b"\xff" for row in rows for i in row
    )
