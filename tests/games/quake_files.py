"""Writers of small Quake files."""

import struct

PALETTE = b"".join(bytes([index, 255 - index, 7]) for index in range(256))
COLORMAP = bytes(range(256)) * 63 + bytes(224) + bytes(range(224, 256))
GFX = {"gfx/palette.lmp": PALETTE, "gfx/colormap.lmp": COLORMAP}


def miptex(name, fill=b"\1", size=(16, 16)):
    """`fill` is repeated over the image; None leaves the pixels to a WAD."""
    width, height = size
    header = struct.pack("<16sII", name.encode("latin-1"), width, height)
    if fill is None:
        return header + bytes(16)
    mips = [(fill * width * height)[: (width >> level) * (height >> level)] for level in range(4)]
    starts = [40 + sum(map(len, mips[:level])) for level in range(4)]
    return header + struct.pack("<4I", *starts) + b"".join(mips)


def picture(width, height, pixels):
    return struct.pack("<ii", width, height) + pixels


def bsp(textures, faces=None, version=b"\x1d\0\0\0", title=b"A map", lumps=None):
    """A texture is a name, a `miptex` or None for an empty slot. `faces` lists slots; by default, all.

    `lumps` replaces lumps by their number.
    """
    table, body = b"", b""
    for texture in textures:
        table += struct.pack("<i", -1 if texture is None else 4 + 4 * len(textures) + len(body))
        body += miptex(texture) if isinstance(texture, str) else texture or b""
    slots = range(len(textures))
    face = "<10xH8x" if version == b"\x1d\0\0\0" else "<16xI8x"
    lumps = {
        0: b'{\n"classname" "worldspawn"\n"message" "%s"\n}\n{\n"message" "Later"\n}\n' % title,
        2: struct.pack("<i", len(textures)) + table + body,
        6: b"".join(struct.pack("<32xi4x", slot) for slot in reversed(slots)),
        7: b"".join(struct.pack(face, len(slots) - 1 - slot) for slot in (slots if faces is None else faces)),
    } | (lumps or {})
    header, data = version, b""
    for number in range(15):
        header += struct.pack("<ii", 124 + len(data), len(lumps.get(number, b"")))
        data += lumps.get(number, b"")
    return header + data


def walls(textures, entities=(), light=None, styles=b"\0\xff\xff\xff", in_world=None, version=b"\x1d\0\0\0"):
    """A map with a 32 x 32 wall for each texture, side by side at x = 64 and facing the origin.

    The walls after the first `in_world` are the models `*1`, `*2` and so on. `light` is every wall's samples.
    """
    count, index = len(textures), "H" if version == b"\x1d\0\0\0" else "I"
    in_world = count if in_world is None else in_world
    clockwise = [(32, 0), (32, 32), (0, 32), (0, 0)]
    edges = [(4 * wall + corner, 4 * wall + (corner + 1) % 4) for wall in range(count) for corner in range(4)]
    models = [(0, in_world), *((wall, 1) for wall in range(in_world, count))]
    text = "".join(
        "{\n" + "".join(f'"{key}" "{value}"\n' for key, value in entity.items()) + "}\n"
        for entity in [{"classname": "worldspawn"}, *entities]
    )
    face, unlit = f"<2{index}i2{index}4si", [str(texture).startswith(("*", "sky")) for texture in textures]
    lumps = {
        0: text.encode() + b"\0",
        3: b"".join(struct.pack("<3f", 64, y - 32 * wall, z) for wall in range(count) for y, z in clockwise),
        6: b"".join(struct.pack("<8f2i", 0, -1, 0, 16, 0, 0, -1, 0, n, unlit[n]) for n in range(count)),
        7: b"".join(struct.pack(face, 0, 0, 4 * n, 4, n, styles, 0 if light else -1) for n in range(count)),
        8: light or b"",
        # Every edge is stored backwards, and the first is never used.
        12: b"".join(struct.pack(f"<2{index}", end, start) for start, end in [(0, 0), *edges]),
        13: b"".join(struct.pack("<i", -1 - edge) for edge in range(len(edges))),
        14: b"".join(struct.pack("<56x2i", *model) for model in models),
    }
    return bsp(textures, version=version, lumps=lumps)


def pak(files):
    body, directory = b"", b""
    for name, data in files.items():
        directory += struct.pack("<56sii", name.encode(), 12 + len(body), len(data))
        body += data
    return struct.pack("<4sii", b"PACK", 12 + len(body), len(directory)) + body + directory


def wad(lumps):
    """`lumps` holds (name, type, data)."""
    body, directory = b"", b""
    for name, kind, data in lumps:
        directory += struct.pack("<iiiB3x16s", 12 + len(body), len(data), len(data), kind, name.encode())
        body += data
    return struct.pack("<4sii", b"WAD2", len(lumps), 12 + len(body)) + body + directory
