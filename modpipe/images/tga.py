"""Reading TGA."""

from __future__ import annotations

import struct
from typing import TYPE_CHECKING

from modpipe.images.picture import Bytes, Header, Picture, check_size
from modpipe.problems.errors import BadData

if TYPE_CHECKING:
    from PIL.Image import Image

FOOTER = b"TRUEVISION-XFILE.\0"
_HEADER = struct.Struct("<BBBHHB4xHHBB")
_INDEXED, _COLOUR, _GREY, _RUN_LENGTH = 1, 2, 3, 8
_CUT_SHORT = "it is cut short, as if it were still being saved"

# (image type, bits a pixel): Pillow's mode and its name for the layout
_LAYOUTS = {
    (_INDEXED, 8): ("P", "P"),
    (_GREY, 8): ("L", "L"),
    (_GREY, 16): ("LA", "LA"),
    (_COLOUR, 15): ("RGB", "BGR;15"),
    (_COLOUR, 16): ("RGB", "BGR;15"),  # programs disagree on what the top bit means, and engines ignore it
    (_COLOUR, 24): ("RGB", "BGR"),
    (_COLOUR, 32): ("RGBA", "BGRA"),
}


class _File:
    def __init__(self, data: Bytes) -> None:
        if len(data) < _HEADER.size:
            raise BadData(_CUT_SHORT)
        fields = _HEADER.unpack(data[: _HEADER.size])
        id_length, has_map, kind, self.first_entry, entries, self.entry_bits = fields[:6]
        self.width, self.height, self.bits, self.descriptor = fields[6:]
        self.kind, self.packed = kind & ~_RUN_LENGTH, bool(kind & _RUN_LENGTH)
        if has_map > 1 or self.kind not in (_INDEXED, _COLOUR, _GREY):
            raise BadData("it is not a TGA image")
        if self.kind == _INDEXED and not (has_map and entries):
            raise BadData("it is indexed but has no palette")
        bad_map = self.kind == _INDEXED and (_COLOUR, self.entry_bits) not in _LAYOUTS
        if bad_map or (self.kind, self.bits) not in _LAYOUTS:
            raise BadData(f"TGA type {kind} with {self.bits} bits a pixel is not supported")
        check_size(self.width, self.height)
        self.map_start = _HEADER.size + id_length
        self.start = self.map_start + has_map * entries * ((self.entry_bits + 7) // 8)
        self.pixel_bytes = (self.bits + 7) // 8
        count = self.width * self.height
        least = -(-count // 128) * (1 + self.pixel_bytes) if self.packed else count * self.pixel_bytes
        if len(data) < self.start + least:
            raise BadData(_CUT_SHORT)


def probe(data: Bytes) -> Header:
    file = _File(data)
    if file.packed and data[-len(FOOTER) :] != FOOTER:
        _unpack_runs(data[file.start :], file)  # nothing else tells where run-length data should end
    indexed = file.kind == _INDEXED
    alpha = (file.entry_bits if indexed else file.bits) == 32 or (file.kind, file.bits) == (_GREY, 16)
    return Header("tga", file.width, file.height, indexed, alpha)


def decode(data: bytes) -> Picture:
    from PIL import Image

    file = _File(data)
    mode, layout = _LAYOUTS[file.kind, file.bits]
    pixels = memoryview(data)[file.start :]
    if file.packed:
        pixels = memoryview(_unpack_runs(data[file.start :], file).tobytes())
    direction = 1 if file.descriptor & 0x20 else -1
    image = Image.frombytes(mode, (file.width, file.height), pixels, "raw", layout, 0, direction)
    if file.descriptor & 0x10:
        image = image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    if mode == "P":
        return Picture("P", file.width, file.height, image.tobytes(), _palette(data, file))
    # Many programs write alpha without declaring it. Only an undeclared channel of zeros is mere padding.
    if mode == "RGBA" and not file.descriptor & 15 and not image.getchannel("A").getbbox():
        image = image.convert("RGB")
    return Picture.of(image)


def _unpack_runs(packed: bytes, file: _File) -> Image:
    from PIL import Image

    mode = ("L", "LA", "RGB", "RGBA")[file.pixel_bytes - 1]
    count = file.width * file.height
    # As one long row, since runs may cross the end of a row. Pillow limits a row to 2**31 bits.
    size = (count, 1) if count < 1 << 25 else (file.width, file.height)
    try:
        return Image.frombytes(mode, size, packed, "tga_rle", mode, 1, 8 * file.pixel_bytes)
    except ValueError:
        raise BadData("its pixel data is cut short or damaged") from None


def _palette(data: bytes, file: _File) -> bytes:
    from PIL import Image

    stored = data[file.map_start : file.start]
    mode, layout = _LAYOUTS[_COLOUR, file.entry_bits]
    count = len(stored) // ((file.entry_bits + 7) // 8)
    entries = Image.frombytes(mode, (count, 1), stored, "raw", layout).convert("RGBA")
    if not entries.getchannel("A").getbbox():
        entries.putalpha(255)
    black = b"\0\0\0\xff"
    return (black * min(file.first_entry, 256) + entries.tobytes() + black * 256)[:1024]
