"""Small Doom maps with real geometry, written in any of the three formats."""

import struct

from tests.games import doom_files as f


class Drawing:
    """Records are dicts with UDMF's names. The binary formats keep only the fields that they have."""

    def __init__(self):
        self.vertices, self.lines, self.sides, self.sectors, self.things = [], [], [], [], []

    def sector(self, floor=0, ceiling=128, **fields):
        usual = {"texturefloor": "FLOOR", "textureceiling": "STEP1", "lightlevel": 160}
        self.sectors.append({"heightfloor": floor, "heightceiling": ceiling} | usual | fields)
        return len(self.sectors) - 1

    def line(self, start, end, front, back=None, **fields):
        """The front is on the right. Each side is a dict."""
        self.vertices += [point for point in (start, end) if point not in self.vertices]
        fields |= {"v1": self.vertices.index(start), "v2": self.vertices.index(end)}
        for key, side in (("sidefront", front), ("sideback", back)):
            if side:
                fields[key] = len(self.sides)
                self.sides.append(dict(side))
        self.lines.append(fields | {"twosided": bool(back), "blocking": not back})

    def box(self, west, south, east, north, inside, outside=None, **fields):
        """Its lines run clockwise, from the west one."""
        corners = [(west, south), (west, north), (east, north), (east, south)]
        for start, end in zip(corners, corners[1:] + corners[:1], strict=True):
            self.line(start, end, inside, outside, **fields)

    def start(self, x, y, angle=0, type=1, **fields):
        self.things.append({"x": x, "y": y, "angle": angle, "type": type} | fields)

    def lumps(self, form="udmf", name="MAP01"):
        return f.udmf_map(name, self._text()) if form == "udmf" else self._binary(name, form == "hexen")

    def _text(self):
        def written(value):
            return f'"{value}"' if isinstance(value, str) else str(value).lower()

        vertices = [{"x": float(x), "y": float(y)} for x, y in self.vertices]
        things = [thing | {"single": True, "skill3": True} for thing in self.things]
        kinds = {"vertex": vertices, "linedef": self.lines, "sidedef": self.sides, "sector": self.sectors}
        blocks = [
            f"{kind} {{ {' '.join(f'{key} = {written(value)};' for key, value in record.items())} }}"
            for kind, records in (kinds | {"thing": things}).items()
            for record in records
        ]
        return "\n".join(['namespace = "zdoom";', *blocks]).encode()

    def _binary(self, name, hexen):
        def packed(layout, fields, records):
            def value(record, key):
                if key.startswith("texture"):
                    return f.field(record.get(key, "-"))
                bits = {"blocking": 1, "twosided": 4, "dontpegtop": 8, "dontpegbottom": 16}
                flags = sum(bit for flag, bit in bits.items() if record.get(flag))
                return record.get(key, {"flags": flags, "sideback": 0xFFFF}.get(key, 0))

            return b"".join(
                struct.pack(layout, *(value(one, key) for key in fields.split())) for one in records
            )

        thing = ("<2x2h2x2h3xB4x", "x y angle type arg0") if hexen else ("<4h2x", "x y angle type")
        line = ("<3H3B3x2H", "special arg0 arg1") if hexen else ("<7H", "special id")
        side = "offsetx offsety texturetop texturebottom texturemiddle sector"
        sector = "heightfloor heightceiling texturefloor textureceiling lightlevel special id"
        return f.binary_map(
            name,
            hexen=hexen,
            THINGS=packed(*thing, self.things),
            LINEDEFS=packed(line[0], f"v1 v2 flags {line[1]} sidefront sideback", self.lines),
            SIDEDEFS=packed("<2h8s8s8sH", side, self.sides),
            VERTEXES=b"".join(struct.pack("<2h", *point) for point in self.vertices),
            SECTORS=packed("<2h8s8s3h", sector, self.sectors),
            **dict.fromkeys(("SEGS", "SSECTORS", "NODES"), b""),
        )


def room(wall="PLAIN", **sector):
    """256 units square, with the player near its west wall."""
    drawing = Drawing()
    drawing.box(0, 0, 256, 256, {"sector": drawing.sector(**sector), "texturemiddle": wall})
    drawing.start(24, 128)
    return drawing
