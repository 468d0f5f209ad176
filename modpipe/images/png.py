"""PNG. Chunks are handled here, as Pillow's file layer costs more than a small texture's pixels do."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING

import deflate

from modpipe.images.picture import (
    CUT_SHORT,
    Bytes,
    Header,
    Mode,
    Picture,
    check_size,
    joined,
    pixels_of,
    rgb_palette,
    rgba_palette,
)
from modpipe.problems.errors import BadData

if TYPE_CHECKING:
    from PIL.Image import Image

MAGIC = b"\x89PNG\r\n\x1a\n"
END = b"\0\0\0\0IEND\xaeB`\x82"
_START = struct.Struct(">8x4x4sIIBBBBB")
_CHUNK = struct.Struct(">I4s")
_NEEDED = (b"IHDR", b"PLTE", b"tRNS", b"grAb", b"IDAT")  # readers skip any other chunk that is damaged
_MOST_INFLATED = 2048 * 2048  # pixels; more would need too much memory

# (colour type, bit depth): Pillow's mode and its name for the layout
_LAYOUTS = {
    (0, 1): ("1", "1"),
    (0, 2): ("L", "L;2"),
    (0, 4): ("L", "L;4"),
    (0, 8): ("L", "L"),
    (0, 16): ("I;16", "I;16B"),
    (2, 8): ("RGB", "RGB"),
    (2, 16): ("RGB", "RGB;16B"),
    (3, 1): ("P", "P;1"),
    (3, 2): ("P", "P;2"),
    (3, 4): ("P", "P;4"),
    (3, 8): ("P", "P"),
    (4, 8): ("LA", "LA"),
    (4, 16): ("RGBA", "LA;16B"),
    (6, 8): ("RGBA", "RGBA"),
    (6, 16): ("RGBA", "RGBA;16B"),
}
_COLOUR_TYPES: dict[Mode, int] = {"L": 0, "RGB": 2, "P": 3, "RGBA": 6}


def probe(data: Bytes) -> Header:
    width, height, colour_type, _, _ = _start(data)
    alpha = colour_type > 3
    whole = data[-12:] == END
    for kind, _, _ in _chunks(data):  # stray bytes may follow the end, so without one there we walk to it
        alpha = alpha or kind == b"tRNS"
        if kind == b"IDAT" and whole:
            break
    return Header("png", width, height, colour_type == 3, alpha)


def verify(data: bytes) -> None:
    _contents(data)


def _contents(data: bytes) -> tuple[list[memoryview], dict[bytes, bytes]]:
    """The compressed pixels, and the other chunks that decide the picture, with their checksums checked."""
    stream, extras, view = [], {}, memoryview(data)
    for kind, start, end in _chunks(data):
        if kind not in _NEEDED:
            continue
        if deflate.crc32(view[start - 4 : end]) != int.from_bytes(view[end : end + 4]):
            raise BadData(f"its {kind.decode()} chunk is damaged (wrong checksum)")
        if kind == b"IDAT":
            stream.append(view[start:end])
        else:
            extras[kind] = data[start:end]
    if _start(data)[2] == _COLOUR_TYPES["P"] and b"PLTE" not in extras:
        raise BadData("it is indexed but has no palette")
    return stream, extras


def decode(data: bytes, top_rows: int | None = None) -> Picture:
    """With `top_rows`, it stops after those if the file allows."""
    width, height, colour_type, depth, interlaced = _start(data)
    if top_rows and not interlaced:
        height = min(height, top_rows)
    chunks, extras = _contents(data)
    grab, key = extras.get(b"grAb", b""), extras.get(b"tRNS", b"")
    offset = struct.unpack(">ii", grab) if len(grab) == 8 else None
    is_small = not top_rows and width * height <= _MOST_INFLATED
    rows = _inflated(chunks, (depth + 7) // 8 * 4 * width * height + 2 * height) if is_small else None

    def unpacked(mode: str, layout: str) -> Image:
        from PIL.Image import frombytes

        stream = deflate.zlib_compress(rows, 0) if rows else b"".join(chunks)
        try:
            return frombytes(mode, (width, height), stream, "zip", layout, interlaced)
        except ValueError:
            raise BadData("its pixel data is damaged") from None

    if colour_type == 3:
        indices = _if_unfiltered(rows, width, height) if rows and (depth, interlaced) == (8, 0) else None
        indices = indices or pixels_of(unpacked(*_LAYOUTS[colour_type, depth]), "P")
        return Picture("P", width, height, indices, rgba_palette(extras[b"PLTE"], key), offset)

    image = unpacked(*_LAYOUTS[colour_type, depth])
    exact = [image]  # the samples that a transparent colour is compared with
    if image.mode == "I;16":
        pairs = image.tobytes("raw", "I;16B")
        exact = [Picture("L", width, height, pairs[byte::2]).image() for byte in (0, 1)]
    elif image.mode == "1":
        exact = [image.convert("L")]
    if len(key) != {0: 2, 2: 6}.get(colour_type):
        return Picture.of(exact[0], offset)
    if (colour_type, depth) == (2, 16):
        exact.append(unpacked("RGB", "RGB;16L"))  # read the other way round, it yields the low bytes
    return Picture.of(_with_colour_key(exact, key, depth), offset)


def _inflated(chunks: list[memoryview], limit: int) -> bytearray | None:
    """libdeflate inflates far faster than Pillow, which then only undoes the filters and finds damage."""
    with suppress(deflate.DeflateError):
        rows: bytearray = deflate.zlib_decompress(b"".join(chunks), limit)
        return rows
    return None


def _if_unfiltered(rows: bytearray, width: int, height: int) -> bytes | None:
    """Programs seldom filter palette art. Its pixels are then the rows without their first bytes."""
    if len(rows) != (width + 1) * height or rows[:: width + 1] != bytes(height):
        return None
    del rows[:: width + 1]
    return bytes(rows)


def _with_colour_key(exact: list[Image], key: bytes, depth: int) -> Image:
    """`exact` has the image and, if it has 16 bits, a second one with its low bytes."""
    from PIL import Image, ImageChops

    wanted = key[::2] + key[1::2] if depth == 16 else [low * 255 // (2**depth - 1) for low in key[1::2]]
    alpha = Image.new("L", exact[0].size)
    for band, value in zip((band for part in exact for band in part.split()), wanted, strict=True):
        alpha = ImageChops.lighter(alpha, band.point([255 * (level != value) for level in range(256)]))
    return Image.merge("RGBA", (*exact[0].convert("RGB").split(), alpha))


def encode(picture: Picture, tag: bytes = b"", level: int = 1) -> bytes:
    """The same bytes on every machine. `tag` is a note that `read_tag` finds again."""
    # Painted art packs better as differences from the pixel to the left; palette art packs worse.
    as_differences = level > 0 and picture.mode in ("RGB", "RGBA") and _has_many_colours(picture)
    stream = deflate.zlib_compress(joined(_rows(band, as_differences) for band in picture.bands()), level)
    start = struct.pack(">IIBBBBB", picture.width, picture.height, 8, _COLOUR_TYPES[picture.mode], 0, 0, 0)
    parts = [MAGIC, chunk(b"IHDR", start)]
    if picture.offset:
        parts.append(chunk(b"grAb", struct.pack(">ii", *picture.offset)))
    if picture.mode == "P":
        parts.append(_palette_chunks(picture.palette))
    if tag:
        parts.append(chunk(b"tEXt", b"modpipe\0" + tag))
    return b"".join((*parts, chunk(b"IDAT", stream), END))


def _has_many_colours(picture: Picture) -> bool:
    """Whether it has more than a palette could hold."""
    colours: set[object] = set()
    for band in chain([picture.rows(picture.height // 2, 1)], picture.bands()):  # one row often tells
        counts = band.image().getcolors(256)
        colours.update(colour for _, colour in counts or ())
        if counts is None or len(colours) > 256:
            return True
    return False


def _rows(picture: Picture, as_differences: bool) -> bytes:
    """Each row behind the byte that names its filter."""
    if not as_differences:
        rows = struct.unpack(f"{len(picture.pixels) // picture.height}s" * picture.height, picture.pixels)
        return b"\0".join((b"", *rows))
    import numpy as np

    pixels, step = np.frombuffer(picture.pixels, np.uint8).reshape(picture.height, -1), len(picture.mode)
    filtered = np.empty((picture.height, pixels.shape[1] + 1), np.uint8)
    filtered[:, 0], filtered[:, 1 : step + 1] = 1, pixels[:, :step]
    np.subtract(pixels[:, step:], pixels[:, :-step], out=filtered[:, step + 1 :])
    return filtered.tobytes()


@lru_cache(maxsize=64)
def _palette_chunks(entries: bytes) -> bytes:
    alphas = entries[3::4].rstrip(b"\xff")
    return chunk(b"PLTE", rgb_palette(entries)) + (chunk(b"tRNS", alphas) if alphas else b"")


def stripped(data: bytes) -> bytes:
    """Without the chunks that make a browser draw it otherwise than we do, such as a colour profile."""
    verify(data)
    view = memoryview(data)
    needed = (view[start - 8 : end + 4] for kind, start, end in _chunks(data) if kind in _NEEDED)
    return b"".join((MAGIC, *needed, END))


def read_tag(data: bytes) -> bytes:
    for kind, start, end in _chunks(data):
        if kind == b"tEXt" and data.startswith(b"modpipe\0", start):
            return data[start + 8 : end]
    return b""


def _start(data: Bytes) -> tuple[int, int, int, int, int]:
    if len(data) < 33:
        raise BadData(CUT_SHORT)
    kind, width, height, depth, colour_type, _, _, interlaced = _START.unpack(data[:29])
    if kind != b"IHDR" or (colour_type, depth) not in _LAYOUTS or interlaced > 1:
        raise BadData("its PNG header is damaged")
    check_size(width, height)
    return width, height, colour_type, depth, interlaced


def _chunks(data: Bytes) -> Iterator[tuple[bytes, int, int]]:
    """Each chunk's kind, and where its content starts and ends."""
    position, size, has_pixels = 8, len(data), False
    while position + 12 <= size:
        length, kind = _CHUNK.unpack(data[position : position + 8])
        if kind == b"IEND":
            if not has_pixels:
                raise BadData("it holds no pixel data")
            return
        if position + 12 + length > size or not kind.isalpha():
            break
        has_pixels = has_pixels or kind == b"IDAT"
        yield kind, position + 8, position + 8 + length
        position += 12 + length
    raise BadData("it is damaged" if data[-12:] == END else CUT_SHORT)


def chunk(kind: bytes, content: bytes | bytearray) -> bytes:
    checksum: int = deflate.crc32(content, deflate.crc32(kind))
    return b"".join((_CHUNK.pack(len(content), kind), content, checksum.to_bytes(4)))
