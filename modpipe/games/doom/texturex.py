"""PNAMES, TEXTURE1 and TEXTURE2: how wall textures are put together from patches."""

import struct
from itertools import pairwise

from msgspec import Struct

from modpipe.files.blob import Blob, unpack
from modpipe.games.asset import Part, Scaling
from modpipe.games.doom.wad import MAX_LUMPS, lump_name
from modpipe.problems.errors import BadData

MAX_LAYERS = 4096

_WORLD_PANNING = 0x8000


class Definition(Struct, frozen=True):
    width: int
    height: int
    parts: tuple[Part, ...]
    scaling: Scaling = Scaling()
    offset: tuple[int, int] | None = None
    invisible: bool = False  # on a wall it means "no texture"


def read_pnames(lump: Blob) -> list[str]:
    count = min(_count(lump), (lump.size - 4) // 8)  # engines put up with a count that is too high
    return [lump_name(name) for (name,) in struct.iter_unpack("8s", lump.read(4, count * 8))]


class TexturexLump:
    """A TEXTUREx lump. Only the names are read at once."""

    def __init__(self, lump: Blob, pnames: list[str], first_is_blank: bool) -> None:
        self._data = data = lump.read()
        self._pnames = pnames
        offsets = unpack(f"<{_count(lump)}I", data, 4)
        self.lost = sum(offset + 18 > len(data) for offset in offsets)
        self.offsets: dict[str, int] = {}
        for offset in offsets:
            if offset + 18 <= len(data) and (name := lump_name(data[offset : offset + 8])):
                self.offsets.setdefault(name, offset)
        self._blank = offsets[0] if offsets and first_is_blank else None
        # Strife leaves out the unused fields. Its records show by lying closer together than Doom's could.
        ends = [*sorted(self.offsets.values()), len(data)]
        self._short = len(ends) > 1 and all(
            end - start == 18 + 6 * int.from_bytes(data[start + 16 : start + 18], "little")
            for start, end in pairwise(ends[:5])
        )

    def definition(self, name: str) -> Definition:
        header, layer = ("<8xHBBhhh", "<hhH") if self._short else ("<8xHBBhh4xh", "<hhH4x")
        flags, x_eighths, y_eighths, width, height, count = unpack(header, self._data, self.offsets[name])
        if not 0 <= count <= MAX_LAYERS:
            raise BadData(f"it claims {count:,} patches, but the limit is {MAX_LAYERS:,}")
        start = self.offsets[name] + struct.calcsize(header)
        (records,) = unpack(f"{count * struct.calcsize(layer)}s", self._data, start)
        parts = []
        for left, top, number in struct.iter_unpack(layer, records):
            if number >= len(self._pnames):
                raise BadData(f"it uses patch number {number}, but PNAMES lists {len(self._pnames)}")
            parts.append(Part(self._pnames[number], left, top))
        scaling = Scaling(x_eighths / 8 or 1.0, y_eighths / 8 or 1.0, bool(flags & _WORLD_PANNING))
        invisible = self.offsets[name] == self._blank
        return Definition(width, height, _corrected(name, height, parts), scaling, invisible=invisible)


def _corrected(name: str, height: int, parts: list[Part]) -> tuple[Part, ...]:
    """Two walls of the retail Doom have offsets that its renderer ignores, so the ports drop them."""
    if height == 128 and (name, *(part.top for part in parts)) in (("SKY1", -8), ("BIGDOOR7", -4, -4)):
        return tuple(Part(part.name, part.left, 0) for part in parts)
    return tuple(parts)


def _count(lump: Blob) -> int:
    count: int = lump.unpack("<I")[0]
    if count > MAX_LUMPS:
        raise BadData(f"it claims {count:,} entries, above the limit of {MAX_LUMPS:,}")
    return count
