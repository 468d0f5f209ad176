"""Reading DDS. The header is parsed here, since Pillow skips mipmaps and refuses common formats."""

import struct
from collections.abc import Iterator

from msgspec import Struct

from modpipe.images.picture import (
    CUT_SHORT,
    Bytes,
    Flaw,
    Header,
    Mode,
    Picture,
    band_rows,
    check_size,
    joined,
)
from modpipe.problems.errors import BadData

MAGIC = b"DDS "
_HEADER = struct.Struct("<4xIIII8xI48xI4sI4II16x")
_HAS_ALPHA, _ALPHA_ONLY, _FOURCC, _LUMINANCE, _MIPMAP_COUNT, _MIPMAPS = 1, 2, 4, 0x20000, 0x20000, 0x400000


class _Blocks(Struct, frozen=True):
    """Compressed in blocks of 4x4 pixels."""

    number: int
    name: str
    mode: Mode = "RGBA"

    def length(self, width: int, height: int) -> int:
        return -(-width // 4) * -(-height // 4) * (8 if self.number in (1, 4) else 16)

    def decode(self, data: bytes, width: int, height: int) -> bytes:
        from PIL import Image

        return Image.frombytes(self.mode, (width, height), data, "bcn", self.number, self.name).tobytes()


class _Masks(Struct, frozen=True):
    """Uncompressed, with a bit mask for red, green, blue and alpha."""

    size: int
    masks: tuple[int, ...]
    flaw: Flaw | None = None

    @property
    def mode(self) -> Mode:
        return "RGBA" if self.masks[3] else "RGB"

    def length(self, width: int, height: int) -> int:
        return width * height * self.size

    def decode(self, data: bytes, width: int, height: int) -> bytes:
        from PIL import Image

        bands = [Image.frombytes("L", (width, height), self._channel(data, mask)) for mask in self.masks]
        return Image.merge(self.mode, bands[: len(self.mode)]).tobytes()

    def _channel(self, data: bytes, mask: int) -> bytes:
        if not mask:
            return bytes(len(data) // self.size)
        shift = (mask & -mask).bit_length() - 1
        if mask >> shift == 255 and shift % 8 == 0:
            return data[shift // 8 :: self.size]
        import numpy as np

        columns = np.frombuffer(data, np.uint8).reshape(-1, self.size)
        words = columns @ (1 << 8 * np.arange(self.size, dtype=np.int64))
        top = mask >> shift
        return bytes(((((words & mask) >> shift) * 255 + top // 2) // top).astype(np.uint8))


_BC1, _BC2, _BC3 = _Blocks(1, "DXT1"), _Blocks(2, "DXT3"), _Blocks(3, "DXT5")
_BC4, _BC5, _BC5S = _Blocks(4, "BC4", "L"), _Blocks(5, "BC5", "RGB"), _Blocks(5, "BC5S", "RGB")
_BY_FOURCC = {b"DXT1": _BC1, b"DXT3": _BC2, b"DXT5": _BC3, b"BC5S": _BC5S}
_BY_FOURCC |= {b"ATI1": _BC4, b"BC4U": _BC4, b"ATI2": _BC5, b"BC5U": _BC5}
_DXGI: dict[tuple[int, ...], _Blocks | _Masks] = {
    (24,): _Masks(4, (0x3FF, 0xFFC00, 0x3FF00000, 0xC0000000)),
    (27, 28, 29): _Masks(4, (0xFF, 0xFF00, 0xFF0000, 0xFF000000)),
    (61,): _Masks(1, (0xFF, 0xFF, 0xFF, 0)),
    (70, 71, 72): _BC1,
    (73, 74, 75): _BC2,
    (76, 77, 78): _BC3,
    (79, 80): _BC4,
    (82, 83): _BC5,
    (84,): _BC5S,
    (85,): _Masks(2, (0xF800, 0x7E0, 0x1F, 0)),
    (86,): _Masks(2, (0x7C00, 0x3E0, 0x1F, 0x8000)),
    (87, 90, 91): _Masks(4, (0xFF0000, 0xFF00, 0xFF, 0xFF000000)),
    (88, 92, 93): _Masks(4, (0xFF0000, 0xFF00, 0xFF, 0)),
    (95,): _Blocks(6, "BC6H", "RGB"),
    (96,): _Blocks(6, "BC6HS", "RGB"),
    (97, 98, 99): _Blocks(7, "BC7"),
}
_BY_DXGI = {number: layout for numbers, layout in _DXGI.items() for number in numbers}


def probe(data: Bytes) -> Header:
    layout, surfaces = _parse(data)
    _, width, height = surfaces[0]
    flaw = layout.flaw if isinstance(layout, _Masks) else None
    return Header("dds", width, height, indexed=False, alpha=layout.mode == "RGBA", flaw=flaw)


def verify(data: bytes) -> None:
    """Direct3D refuses a file that claims more mipmaps than its size allows."""
    _parse(data, strict=True)


def mipmaps(data: bytes) -> Iterator[Picture]:
    """The image at full size, then each smaller copy that the file holds."""
    layout, surfaces = _parse(data, strict=True)
    return (_decode_surface(data, layout, *surface) for surface in surfaces)


def decode(data: bytes) -> Picture:
    layout, surfaces = _parse(data)
    return _decode_surface(data, layout, *surfaces[0])


def _decode_surface(data: bytes, layout: _Blocks | _Masks, start: int, width: int, height: int) -> Picture:
    def band(top: int, bottom: int) -> bytes:
        stored = data[start + layout.length(width, top) : start + layout.length(width, bottom)]
        return layout.decode(stored, width, bottom - top)

    return Picture(layout.mode, width, height, joined(band(*rows) for rows in band_rows(width, height)))


def _parse(data: Bytes, strict: bool = False) -> tuple[_Blocks | _Masks, list[tuple[int, int, int]]]:
    """The pixel layout, and each mipmap's position, width and height."""
    head = data[:148]
    if len(head) < _HEADER.size:
        raise BadData(CUT_SHORT)
    size, flags, height, width, levels, format_flags, fourcc, bits, *masks, caps = _HEADER.unpack_from(head)
    if size != 124:
        raise BadData("its DDS header is damaged")
    check_size(width, height)
    position = _HEADER.size
    layout: _Blocks | _Masks | None
    if not format_flags & _FOURCC:
        layout, name = _by_masks(format_flags, bits, masks), f"with {bits} bits a pixel"
    elif fourcc == b"DX10":
        number, position = int.from_bytes(head[128:132], "little"), 148
        layout, name = _BY_DXGI.get(number), f"DXGI {number}"
    else:
        layout = _BY_FOURCC.get(fourcc)
        name = fourcc.decode() if fourcc.isalnum() else str(int.from_bytes(fourcc, "little"))
    if layout is None:
        raise BadData(f"the DDS format {name} is not supported")

    declared = levels if flags & _MIPMAP_COUNT or caps & _MIPMAPS else 1
    possible = max(width, height).bit_length()
    if strict and declared > possible:
        raise BadData(f"it claims {declared} mipmap levels, but {width}x{height} allows only {possible}")
    surfaces = []
    for level in range(max(1, min(declared, possible))):
        level_size = max(1, width >> level), max(1, height >> level)
        surfaces.append((position, *level_size))
        position += layout.length(*level_size)
        if position > len(data):
            raise BadData(f"it is cut short in mipmap {level}" if level else "its pixel data is cut short")
    return layout, surfaces


def _by_masks(flags: int, bits: int, masks: list[int]) -> _Masks | None:
    red, green, blue, alpha = masks
    if flags & _LUMINANCE:
        green = blue = red
    used = red, green, blue, alpha if flags & (_HAS_ALPHA | _ALPHA_ONLY) else 0
    if flags & _LUMINANCE and bits in (8, 16) and max(used) >= 1 << bits:
        # Pillow 13.0 and earlier write grey with the masks of a 32-bit file.
        has_alpha = bits == 16 and flags & _HAS_ALPHA
        grey = 0xFF00 if bits == 16 and not has_alpha else 0xFF
        return _Masks(bits // 8, (grey, grey, grey, 0xFF00 if has_alpha else 0), "wrong-masks")
    return _Masks(bits // 8, used) if bits in (8, 16, 24, 32) and 0 < max(used) < 1 << bits else None
