"""A game's 256 colours, and the files they come in."""

import re

from msgspec import Struct

from modpipe.files.text import read_lines
from modpipe.images import read
from modpipe.images.picture import rgb_palette
from modpipe.problems.errors import BadData

# Bare colours; Descent's, with shading tables after them; Doom's 14 palettes; Photoshop's colour table
_RAW_SIZES = (768, 9472, 10752, 772)


class Palette(Struct, frozen=True):
    """`colours` is 256 RGB triples of 8 bits. `shades` is the colormap: 256 indices a row, dark to bright."""

    name: str
    colours: bytes
    fullbright: frozenset[int] = frozenset()
    shades: tuple[bytes, ...] = ()


def widen(six_bit: bytes) -> bytes:
    """VGA's 0..63 as 0..255."""
    return bytes((value & 63) << 2 | (value & 63) >> 4 for value in six_bit)


def read_colours(data: bytes, name: str) -> bytes:
    """The colours of a 768-byte palette (6 or 8 bits), a JASC or GIMP palette, or an indexed image."""
    if name.lower().endswith(read.EXTENSIONS):
        picture = read.decode(data, name)
        if picture.mode != "P":
            raise BadData("it is a true-colour picture, which has no palette")
        return rgb_palette(picture.palette)
    if re.search(rb"(?i)JASC-PAL|GIMP Palette", data[:400].replace(b"\0", b"")):
        return _text_colours(read_lines(data))
    if len(data) not in _RAW_SIZES:
        raise BadData("it is not a 768-byte palette, a JASC or GIMP palette, or an indexed png or tga")
    return widen(data[:768]) if max(data[:768]) < 64 else data[:768]


def _text_colours(lines: list[str]) -> bytes:
    colours: list[int] = []
    for number, line in enumerate(lines, 1):
        if re.match(r"\s*-?\d+[\s,]+\S", line):  # anything else is a heading, a count or a comment
            fields = line.replace(",", " ").split()[:3]
            if len(fields) < 3 or not all(re.fullmatch("[0-9]{1,3}", f) and int(f) < 256 for f in fields):
                raise BadData(f"line {number} is not three numbers from 0 to 255")
            colours += map(int, fields)
    if not 0 < len(colours) <= 768:
        raise BadData(f"it lists {len(colours) // 3} colours, but a palette has 1 to 256")
    return bytes(colours).ljust(768, b"\0")


def parse_entries(text: str) -> frozenset[int]:
    """Palette entries as typed: `1-31,250`, or `none`."""
    entries: set[int] = set()
    for part in [] if text.strip().lower() == "none" else text.split(","):
        match = re.fullmatch(r"\s*([0-9]{1,3})\s*(?:[-\u2013]\s*([0-9]{1,3})\s*)?", part)
        if not match or not int(match[1]) <= int(match[2] or match[1]) <= 255:
            raise ValueError(f"{part.strip()!r} is not a palette entry from 0 to 255 or a range like 224-255")
        entries.update(range(int(match[1]), int(match[2] or match[1]) + 1))
    return frozenset(entries)


def colormap_rows(data: bytes) -> tuple[bytes, ...]:
    return tuple(data[start : start + 256] for start in range(0, len(data), 256))
