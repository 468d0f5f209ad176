"""BSP29 and BSP2 maps, as far as their title, their textures and which of those lie on a face."""

import re
import struct

from modpipe.files.blob import Blob, c_string, unpack
from modpipe.games.quake.files import File
from modpipe.games.quake.pictures import MIP_HEADER, Texture
from modpipe.problems.errors import BadData
from modpipe.problems.wording import listed

MAX_SLOTS = 1 << 15

_ENTITIES, _TEXTURES, _TEXINFO, _FACES = 0, 2, 6, 7
_EMPTY_SLOT = -1
_TEXINFO_SLOT = struct.Struct("<32xi4x")
_LONG_FACE = struct.Struct("<16xI8x")
_FACE_TEXINFO = {b"\x1d\0\0\0": struct.Struct("<10xH8x"), b"BSP2": _LONG_FACE, b"2PSB": _LONG_FACE}
_OTHER_GAMES = {
    b"\x1e\0\0\0": "Half-Life",
    b" 46Q": "Quake 64",
    b"IBSP": "Quake II or III",
    b"VBSP": "Source",
}
_PLAIN_LETTERS = bytes(max(code & 127, 32) for code in range(256))  # the top bit only makes a letter gold


class Bsp:
    def __init__(self, file: File) -> None:
        self.file = file
        version, *self._lumps = file.blob.unpack("<4s30i")
        if version in _OTHER_GAMES:
            raise BadData(f"it is a {_OTHER_GAMES[version]} map, and only Quake's BSP29 and BSP2 are read")
        if version not in _FACE_TEXINFO:
            raise BadData("it is not a Quake map in BSP29 or BSP2 format")
        self._face = _FACE_TEXINFO[version]
        self._textures = self._lump(_TEXTURES)
        self.names: dict[int, str] = {}  # by slot, without the empty ones
        self.external: set[int] = set()  # the slots whose pixels are left to a WAD
        self._starts: tuple[int, ...] = ()

    def read_slots(self) -> None:
        """Fills `names`. Raises `BadData` for damaged slots once the others are in."""
        lump = self._textures.read()  # one large read costs less than opening the file for each header
        (count,) = unpack("<i", lump) if lump else (0,)
        if not 0 <= count <= MAX_SLOTS:
            raise BadData(f"it claims {count:,} textures, but 0 to {MAX_SLOTS:,} are possible")
        self._starts = unpack(f"<{count}i", lump, 4) if count else ()
        damaged = []
        for slot, start in enumerate(self._starts):
            if 0 <= start <= len(lump) - MIP_HEADER.size:
                name, width, height, pixels = MIP_HEADER.unpack_from(lump, start)
                if width and height and name[0]:
                    self.names[slot] = c_string(name)
                    if not pixels:
                        self.external.add(slot)
            elif start != _EMPTY_SLOT:
                damaged.append(str(slot))
        if damaged:
            raise BadData(f"the offset is wrong for slot {listed(damaged)}")

    def texture(self, slot: int) -> Texture:
        name, start = self.names[slot], self._starts[slot]
        return Texture(name, self._textures.part(name, start, self._textures.size - start), self.file)

    def slots_on_faces(self) -> set[int]:
        slots = self._records(_TEXINFO, _TEXINFO_SLOT)
        used = set(self._records(_FACES, self._face))
        if used and max(used)[0] >= len(slots):
            raise BadData("a face refers to texture information that is not there")
        return self.names.keys() & {slots[texinfo][0] for (texinfo,) in used}

    def title(self) -> str:
        """The `message` of the first entity, which is the world."""
        try:
            world = self._lump(_ENTITIES)[:4096].partition(b"\n}")[0]
        except BadData:  # the textures may be sound all the same
            return ""
        match = re.search(rb'"message"\s*"([^"]*)"', world)
        title = match[1].replace(b"\\n", b" ").translate(_PLAIN_LETTERS) if match else b""
        return " ".join(c_string(title).split())

    def _lump(self, number: int) -> Blob:
        blob = self.file.blob
        offset, size = self._lumps[2 * number : 2 * number + 2]
        return blob.part(blob.name, offset if size else 0, size)

    def _records(self, number: int, record: struct.Struct) -> list[tuple[int]]:
        data = self._lump(number).read()
        if len(data) % record.size:
            raise BadData(f"lump {number} does not hold whole records")
        return list(record.iter_unpack(data))
