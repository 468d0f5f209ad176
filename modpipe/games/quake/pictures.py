"""Mip textures and `.lmp` pictures. Both are palette indices, row by row from the top."""

import os
import struct
from abc import abstractmethod
from collections.abc import Mapping

from modpipe.files.blob import Blob
from modpipe.games.asset import Asset, Kind
from modpipe.games.mounts import GameFile
from modpipe.images.picture import Picture, check_size, game_palette
from modpipe.problems.errors import BadData

MIP_HEADER = struct.Struct("<16sIII12x")  # name, width, height, and where the full-size image starts

_FONT_SIDE = 128


class _IndexedAsset(Asset):
    """`hole` is the palette entry that is transparent, if one is."""

    def __init__(self, name: str, kind: Kind, blob: Blob, file: GameFile, hole: int | None) -> None:
        super().__init__(name, kind, os.path.basename(file.path))
        self.inherited = file.inherited
        self.blob = blob
        self.hole = hole

    @abstractmethod
    def indices(self, count: int) -> bytes: ...

    def pictures(self, colours: bytes) -> list[Picture]:
        width, height = self.size()
        return [Picture("P", width, height, self.indices(width * height), game_palette(colours, self.hole))]


class MipTexture(_IndexedAsset):
    def __init__(self, name: str, blob: Blob, file: GameFile, may_be_cut: bool = False) -> None:
        super().__init__(name, "textures", blob, file, 255 if name.startswith("{") else None)
        self._holder = file.name.rpartition("/")[2]
        self._may_be_cut = may_be_cut

    def size(self) -> tuple[int, int]:
        _, width, height, _ = self.blob.unpack(MIP_HEADER.format)
        check_size(width, height)
        return width, height

    def indices(self, count: int) -> bytes:
        start = self.blob.unpack(MIP_HEADER.format)[3]
        if not start:
            raise BadData("it has no pixels")
        if self._may_be_cut:
            return self.blob[start : start + count].ljust(count, b"\0")
        return self.blob.read(start, count)

    def details(self) -> Mapping[str, object]:
        return {"found_in": self._holder, **({"liquid": True} if self.name.startswith("*") else {})}


class Graphic(_IndexedAsset):
    """A picture of the menus or the status bar. The font has no header, whatever its type says."""

    def __init__(self, name: str, blob: Blob, file: GameFile) -> None:
        self._bare = is_font(name, blob)
        super().__init__(name, "graphics", blob, file, 0 if self._bare else 255)

    def size(self) -> tuple[int, int]:
        width, height = (_FONT_SIDE, _FONT_SIDE) if self._bare else self.blob.unpack("<ii")
        check_size(width, height)
        return width, height

    def indices(self, count: int) -> bytes:
        return self.blob.read(0 if self._bare else 8, count)

    def raw(self) -> tuple[str, bytes]:
        return "lmp", self.blob.read()


def is_font(name: str, blob: Blob) -> bool:
    return name.lower() == "conchars" and blob.size == _FONT_SIDE * _FONT_SIDE
