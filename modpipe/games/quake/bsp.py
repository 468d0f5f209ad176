"""BSP29 and BSP2 maps: their entities, their textures, and the tables that their geometry is made from."""

import binascii
import re
import struct
from collections.abc import Iterator

from msgspec import Struct

from modpipe.files.blob import Blob, c_string, unpack
from modpipe.games.mounts import GameFile
from modpipe.games.quake.pictures import MIP_HEADER, MipTexture
from modpipe.problems.errors import BadData
from modpipe.problems.wording import listed

MAX_SLOTS = 1 << 15

Entity = dict[str, str]


class LumpLayout(Struct, frozen=True):
    """A lump of equal records. `fields` has each field's name and `struct` code, in order."""

    lump: int
    title: str
    fields: dict[str, str]


VERTICES = LumpLayout(3, "vertices", {"position": "3f"})
TEXINFO = LumpLayout(6, "texture placements", {"s": "4f", "t": "4f", "slot": "i", "flags": "i"})
FACE_EDGES = LumpLayout(13, "edge lists", {"edge": "i"})
MODELS = LumpLayout(14, "models", {"bounds": "6f", "unused": "8i", "first_face": "i", "faces": "i"})
LIGHT = 8

_ENTITIES, _TEXTURES = 0, 2
_SKYBOX_KEYS = ("sky", "skyname", "qlsky")
_EMPTY_SLOT = -1
_NO_PIXELS = (0, 0xFFFFFFFF)
_INDEX_CODES = {b"\x1d\0\0\0": "H", b"BSP2": "I", b"2PSB": "I"}
_OTHER_GAMES = {
    b"\x1e\0\0\0": "Half-Life",
    b" 46Q": "Quake 64",
    b"IBSP": "Quake II or III",
    b"VBSP": "Source",
}
_ENTITY_TOKEN = re.compile(r'"([^"]*)"\s*"([^"]*)"|(\})|//[^\n]*')
_PLAIN_LETTERS = {code: max(code & 127, 32) for code in range(256)}  # the top bit only makes a letter gold


class Bsp:
    def __init__(self, file: GameFile) -> None:
        self.file = file
        self._blob = file.open()
        version, *self._lumps = self._blob.unpack("<4s30i")
        if version in _OTHER_GAMES:
            raise BadData(f"it is a {_OTHER_GAMES[version]} level, and only Quake's BSP29 and BSP2 are read")
        if version not in _INDEX_CODES:
            raise BadData("it is not a Quake level in BSP29 or BSP2 format")
        index = _INDEX_CODES[version]
        face = {"plane": index, "side": index, "first_edge": "i", "edges": index, "texinfo": index}
        self.faces = LumpLayout(7, "faces", face | {"styles": "4B", "light": "i"})
        self.edges = LumpLayout(12, "edges", {"ends": f"2{index}"})
        self.names: dict[int, str] = {}  # by slot, without the empty ones
        self.sizes: dict[int, tuple[int, int]] = {}
        self.external: set[int] = set()  # the slots whose pixels are left to a WAD or an image file
        self._textures = self.lump(_TEXTURES)
        self._starts: tuple[int, ...] = ()

    def read_slots(self) -> None:
        """Fills `names`. Raises `BadData` for damaged slots once the others are in."""
        lump = self._textures.read()  # one large read costs less than opening the file for each header
        if self.file.path.lower().endswith(".pk3"):  # else each texture would unpack the whole map again
            self._textures = Blob.of_bytes(self._blob.name, lump)
        (count,) = unpack("<i", lump) if lump else (0,)
        if not 0 <= count <= MAX_SLOTS:
            raise BadData(f"it claims {count:,} textures, but 0 to {MAX_SLOTS:,} are possible")
        self._starts = unpack(f"<{count}i", lump, 4) if count else ()
        damaged = []
        for slot, start in enumerate(self._starts):
            if 0 <= start <= len(lump) - MIP_HEADER.size:
                name, width, height, pixels = MIP_HEADER.unpack_from(lump, start)
                if name[0] or (width and height):
                    self.names[slot] = c_string(name) or f"unnamed{slot}"  # DarkPlaces looks for that file
                    self.sizes[slot] = width, height
                    if pixels in _NO_PIXELS or not 0 < width * height <= 2 * (len(lump) - start - pixels):
                        self.external.add(slot)
            elif start != _EMPTY_SLOT:
                damaged.append(str(slot))
        if damaged:
            raise BadData(f"the offset is wrong for slot {listed(damaged)}")

    def texture(self, slot: int) -> MipTexture:
        """Of a slot that is not external. Some released maps end before their last texture does."""
        name, start = self.names[slot], self._starts[slot]
        rest = self._textures.part(name, start, self._textures.size - start)
        return MipTexture(name, rest, self.file, may_be_cut=True)

    def slots_on_faces(self) -> set[int]:
        slots = self._column(TEXINFO, "slot")
        used = set(self._column(self.faces, "texinfo"))
        if used and max(used)[0] >= len(slots):
            raise BadData("a face refers to a texture placement that is not there")
        return self.names.keys() & {slots[texinfo][0] for (texinfo,) in used}

    def entities(self) -> Iterator[Entity]:
        """The first is the world."""
        entity: Entity = {}
        for match in _ENTITY_TOKEN.finditer(c_string(self.lump(_ENTITIES).read())):
            if match[3]:
                yield entity
                entity = {}
            elif match[1]:
                entity[match[1]] = match[2]

    def with_skybox(self, name: str) -> tuple[int, bytes] | None:
        """Its entities with that skybox, and the checksum by which engines match them to the map.

        None if the mapper has chosen a skybox.
        """
        text = self.lump(_ENTITIES).read()
        world = {key.removeprefix("_"): value for key, value in next(self.entities(), {}).items()}
        if any(map(world.get, _SKYBOX_KEYS)) or not text.lstrip().startswith(b"{"):
            return None
        added = text.partition(b"\0")[0].replace(b"{", b'{\n"_sky" "%s"' % name.encode(), 1)
        return binascii.crc_hqx(text[:-1], 0xFFFF), added

    def title(self) -> str:
        try:
            message = next(self.entities(), {}).get("message", "")[:256]
        except BadData:  # the textures may be sound all the same
            return ""
        return " ".join(message.replace("\\n", " ").translate(_PLAIN_LETTERS).split())

    def lump(self, number: int) -> Blob:
        offset, size = self._lumps[2 * number : 2 * number + 2]
        return self._blob.part(self._blob.name, offset if size else 0, size)

    def records(self, table: LumpLayout) -> bytes:
        data = self.lump(table.lump).read()
        if len(data) % struct.calcsize("<" + "".join(table.fields.values())):
            raise BadData(f"its table of {table.title} ends in the middle of a record")
        return data

    def _column(self, table: LumpLayout, wanted: str) -> list[tuple[int]]:
        codes = [
            code if name == wanted else f"{struct.calcsize(code)}x" for name, code in table.fields.items()
        ]
        return list(struct.iter_unpack("<" + "".join(codes), self.records(table)))
