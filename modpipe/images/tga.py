"""Reading TGA."""

from __future__ import annotations

import struct
from typing import TYPE_CHECKING

from modpipe.images.picture import CUT_SHORT, Bytes, Flaw, Header, Picture, check_size, pixels_of
from modpipe.problems.errors import BadData

if TYPE_CHECKING:
    from PIL.Image import Image

FOOTER = b"TRUEVISION-XFILE.\0"
_HEADER = struct.Struct("<BBBHHB4xHHBB")
_INDEXED, _COLOUR, _GREY, _RUN_LENGTH = 1, 2, 3, 8
_SAMPLE = 1 << 14  # pixels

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


class _TgaHeader:
    def __init__(self, data: Bytes) -> None:
        if len(data) < _HEADER.size:
            raise BadData(CUT_SHORT)
        fields = _HEADER.unpack(data[: _HEADER.size])
        id_length, has_map, kind, self.first_entry, entries, self.entry_bits = fields[:6]
        self.width, self.height, self.bits, self.descriptor = fields[6:]
        self.kind, self.packed = kind & ~_RUN_LENGTH, bool(kind & _RUN_LENGTH)
        if has_map > 1 or self.kind not in (_INDEXED, _COLOUR, _GREY):
            raise BadData("it is not a TGA picture")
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
            raise BadData(CUT_SHORT)


def probe(data: Bytes) -> Header:
    file = _TgaHeader(data)
    if file.packed and data[-len(FOOTER) :] != FOOTER:
        _unpack_runs(data[file.start :], file)  # nothing else tells where run-length data should end
    if file.kind == _INDEXED:
        alpha, empty = file.entry_bits == 32, _has_empty_alpha(_palette(data, file), file)
    else:
        alpha = _LAYOUTS[file.kind, file.bits][0].endswith("A")
        empty = alpha and not _sample_has_alpha(data, file) and _has_empty_alpha(_image(data[:], file), file)
    flaw: Flaw | None = "empty-alpha" if empty else None
    return Header("tga", file.width, file.height, file.kind == _INDEXED, alpha and not empty, flaw)


def verify(data: bytes) -> None:
    """A TGA has no checksum, but its runs must add up to the picture."""
    file = _TgaHeader(data)
    if file.packed and data.endswith(FOOTER):  # without a footer, `probe` has counted them
        _unpack_runs(data[file.start : -8 - len(FOOTER)], file)


def decode(data: bytes) -> Picture:
    file = _TgaHeader(data)
    image = _image(data, file)
    if image.mode != "P":
        return Picture.of(image.convert(image.mode[:-1]) if _has_empty_alpha(image, file) else image)
    entries, black = _palette(data, file), b"\0\0\0\xff"
    if _has_empty_alpha(entries, file):
        entries.putalpha(255)
    palette = black * min(file.first_entry, 256) + entries.convert("RGBA").tobytes() + black * 256
    return Picture("P", file.width, file.height, pixels_of(image, "P"), palette[:1024])


def thinned(data: bytes, step: int) -> bytes:
    """A file with only one row in `step`, which decodes that much sooner. Run-length data stays as it is."""
    file = _TgaHeader(data)
    if file.packed:
        return data
    length, rows = file.width * file.pixel_bytes, range(0, file.height, step)
    kept = (data[file.start + row * length : file.start + (row + 1) * length] for row in rows)
    return b"".join((data[:14], len(rows).to_bytes(2, "little"), data[16 : file.start], *kept))


def _has_empty_alpha(image: Image, file: _TgaHeader) -> bool:
    """Whether a channel of zeros would hide a picture. Many programs write one where they mean opaque."""
    if not image.mode.endswith("A") or image.getbbox():
        return False
    # An empty layer is saved as plain black or white with declared alpha, and is meant to be invisible.
    is_blank = set(image.getextrema()[:-1]) in ({(0, 0)}, {(255, 255)})
    return not (is_blank and file.descriptor & 15)


def _sample_has_alpha(data: Bytes, file: _TgaHeader) -> bool:
    """Spares most files the decoding: a look at the first run, or at the pixels in the middle."""
    step = file.pixel_bytes
    if file.packed:
        return any(data[file.start + step : file.start + step + 1])
    count = file.width * file.height
    start = file.start + count // 2 * step
    return any(data[start : start + min(_SAMPLE, count - count // 2) * step][step - 1 :: step])


def _image(data: bytes, file: _TgaHeader) -> Image:
    from PIL import Image

    mode, layout = _LAYOUTS[file.kind, file.bits]
    pixels = memoryview(data)[file.start :]
    if file.packed:
        pixels = memoryview(_unpack_runs(pixels, file).tobytes())
    direction = 1 if file.descriptor & 0x20 else -1
    image = Image.frombytes(mode, (file.width, file.height), pixels, "raw", layout, 0, direction)
    return image.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if file.descriptor & 0x10 else image


def _unpack_runs(packed: bytes | memoryview, file: _TgaHeader) -> Image:
    from PIL import Image

    mode = ("L", "LA", "RGB", "RGBA")[file.pixel_bytes - 1]
    count = file.width * file.height
    # As one long row, since runs may cross the end of a row. Pillow limits a row to 2**31 bits.
    size = (count, 1) if count < 1 << 25 else (file.width, file.height)
    try:
        return Image.frombytes(mode, size, packed, "tga_rle", mode, 1, 8 * file.pixel_bytes)
    except ValueError:
        raise BadData("its pixel data is cut short or damaged") from None


def _palette(data: Bytes, file: _TgaHeader) -> Image:
    """The entries as one row of pixels."""
    from PIL import Image

    stored = data[file.map_start : file.start]
    mode, layout = _LAYOUTS[_COLOUR, file.entry_bits]
    return Image.frombytes(mode, (len(stored) // ((file.entry_bits + 7) // 8), 1), stored, "raw", layout)
