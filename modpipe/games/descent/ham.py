"""The texture table in binary: Descent 2's HAM, and the start of Descent 1's retail PIG."""

import struct
from typing import Any

from modpipe.files.blob import Blob
from modpipe.games.descent.table import FIX, Clip, Effect, Slot, TextureTable
from modpipe.problems.errors import BadData

MAX_RECORDS = 10_000
_SPRITE = "<ii10x30H4x"
_EFFECT = _SPRITE + "8xh6xii4xi16x"

Record = tuple[Any, ...]


class _Cursor:
    def __init__(self, file: Blob, position: int) -> None:
        self.file = file
        self.position = position

    def records(self, layout: str, count: int) -> list[Record]:
        data = self.file.read(self.position, struct.calcsize(layout) * count)
        self.position += len(data)
        return list(struct.iter_unpack(layout, data))

    def count(self) -> int:
        count: int = self.records("<i", 1)[0][0]
        if not 0 <= count <= MAX_RECORDS:
            raise BadData(f"its texture table claims {count:,} records, and the limit is {MAX_RECORDS:,}")
        return count

    def block(self, layout: str, fixed: int | None = None) -> list[Record]:
        """Descent 1 stores a fixed number of records whatever the count says."""
        count = self.count()
        return self.records(layout, fixed or count)


def read_ham(ham: Blob) -> TextureTable:
    signature, version = ham.unpack("<4si")
    if signature != b"HAM!" or version not in (2, 3):
        raise BadData("it does not start like a HAM of version 2 or 3")
    cursor = _Cursor(ham, 12 if version == 2 else 8)
    bitmaps = cursor.block("<H")
    infos = cursor.records("<4xi6xh4x", len(bitmaps))
    cursor.block("<2x")  # sounds
    slots = [Slot(*bitmap, *info) for bitmap, info in zip(bitmaps, infos, strict=True)]
    return _table(slots, cursor.block(_SPRITE), cursor.block(_EFFECT), cursor.block("<ih50h20x"))


def read_d1_table(pig: Blob) -> TextureTable:
    cursor = _Cursor(pig, 4)
    count = cursor.count()
    bitmaps, infos = cursor.records("<H", 800), cursor.records("<14xi8x", 800)
    cursor.position += 500  # sounds
    slots = [Slot(*bitmap, *info) for bitmap, info in zip(bitmaps, infos, strict=True)][:count]
    return _table(slots, cursor.block(_SPRITE, 70), cursor.block(_EFFECT, 60), cursor.block("<ih20h20x", 30))


def _table(
    slots: list[Slot], sprites: list[Record], effects: list[Record], doors: list[Record]
) -> TextureTable:
    """A record without frames is unused."""
    bitmap = TextureTable(slots).bitmap
    door_clips = [_clip(record) for record in doors if record[1] > 0]
    return TextureTable(
        slots,
        {n: Effect(_clip(record[:-4]), *record[-4:]) for n, record in enumerate(effects) if record[1] > 0},
        [Clip(tuple(map(bitmap, door.bitmaps)), door.seconds) for door in door_clips],
        [_clip(record) for record in sprites if record[1] > 0],
    )


def _clip(record: Record) -> Clip:
    duration, count = record[:2]
    return Clip(record[2 : 2 + count], duration / FIX)
