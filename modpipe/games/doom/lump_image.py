"""Doom's images that are single lumps."""

import os
from functools import cached_property

from modpipe.files.blob import Blob, unpack
from modpipe.games.asset import Asset, Kind
from modpipe.games.doom.patch import Patch, check_sides, looks_like_patch, paint
from modpipe.images import png, read
from modpipe.images.picture import Picture, game_palette
from modpipe.problems.errors import BadData

_IMAGE_MAGICS = (png.MAGIC, b"DDS |\0\0\0")
_IMAGE_ENDINGS = (".png", ".tga", ".dds", ".jpg", ".jpeg")
_FLAT_SIZES = {side * side: (side, side) for side in (8, 16, 32, 64, 128, 256)}
_SCREEN = 320, 200
_RAW_SCREENS = frozenset({"TITLE", "CREDIT", "ORDER", "HELP1", "HELP2", "FINAL1", "FINAL2", "INTERPIC"})
_NOT_PICTURES = (
    *("DEMO", "PLAYPAL", "COLORMAP", "TEXTURE1", "TEXTURE2", "PNAMES", "ANIMATED", "SWITCHES", "GENMIDI"),
    *("ENDOOM", "ENDTEXT", "TRANMAP", "TINTTAB", "XLATAB", "FOGMAP", "SNDCURVE", "AUTOPAGE", "D_"),
    *("THINGS", "LINEDEFS", "SIDEDEFS", "VERTEXES", "SEGS", "SSECTORS", "NODES", "SECTORS", "REJECT"),
    *("BLOCKMAP", "GL_"),
)


def is_picture(name: str, lump: Blob) -> bool:
    """For a lump outside the namespaces, where pictures lie among sounds, music and tables."""
    if name.startswith(_NOT_PICTURES):
        return False
    try:
        start = lump[:12]
        return start.startswith(png.MAGIC) or looks_like_patch(start, lump) or _is_screen(name, lump)
    except BadData:
        return True  # so that it is reported


def _is_screen(name: str, lump: Blob) -> bool:
    """Heretic and Hexen store full screens as bare indices."""
    return lump.size == _SCREEN[0] * _SCREEN[1] and name in _RAW_SCREENS


class LumpImage(Asset):
    """A patch, a flat, or an image file in the place of either."""

    def __init__(self, name: str, kind: Kind, origin: str, lump: Blob, fullbright: frozenset[int]) -> None:
        super().__init__(name, kind, origin)
        self.lump = lump
        self._fullbright = fullbright

    @cached_property
    def _start(self) -> bytes:
        return self.lump.read(0, min(8, self.lump.size))

    @cached_property
    def needs_palette(self) -> bool:  # type: ignore[override]
        try:
            return not self._is_file(self._start)
        except BadData:
            return False  # no palette would help

    def size(self) -> tuple[int, int]:
        if not self.needs_palette:
            header = read.probe(self.lump, self.lump.name)
            return header.size
        width, height = self._bare_size() or unpack("<hh", self._start)
        check_sides(width, height)
        return width, height

    def pictures(self, colours: bytes) -> list[Picture]:
        layer = self.layer(colours)
        if isinstance(layer, Picture):
            return [layer]
        return [paint([(layer, 0, 0)], (layer.width, layer.height), colours, self._fullbright, layer.offset)]

    def layer(self, colours: bytes) -> Patch | Picture:
        data = self.lump.read()
        self.needs_palette = not self._is_file(data)  # saves opening the archive once more
        if not self.needs_palette:
            return read.decode(data, self.lump.name)
        if size := self._bare_size():
            area = size[0] * size[1]
            return Picture("P", *size, data[:area].ljust(area, b"\0"), game_palette(colours))
        return Patch(data)

    def raw(self) -> tuple[str, bytes]:
        data = self.lump.read()
        if data.startswith(_IMAGE_MAGICS):
            return ".png" if data.startswith(png.MAGIC) else ".dds", data
        return os.path.splitext(self.lump.name)[1].lower() if self._is_file(data) else ".lmp", data

    def _is_file(self, start: bytes) -> bool:
        return start.startswith(_IMAGE_MAGICS) or self.lump.name.lower().endswith(_IMAGE_ENDINGS)

    def _bare_size(self) -> tuple[int, int] | None:
        """The size of a lump that is nothing but indices. Engines read a flat of any odd length as 64x64."""
        if self.kind == "flats" or self.lump.name.lower().startswith("flats/"):
            return _FLAT_SIZES.get(self.lump.size, (64, 64))
        return _SCREEN if _is_screen(self.name, self.lump) else None
