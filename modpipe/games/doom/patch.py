"""Doom's picture format: columns of posts, with holes between them."""

import struct
from collections.abc import Sequence
from functools import lru_cache

from modpipe.files.blob import Blob, unpack
from modpipe.images.picture import Picture, game_palette
from modpipe.problems.errors import BadData

MAX_SIDE = 8192
MAX_AREA = 1 << 24
MAX_TALL_POSTS = 1 << 20

_END_OF_COLUMN = 255
_DAMAGED = "it is cut short, or a column offset in it points past its end"
# 247 is a second black in Doom's palette, and the hole that DeuTex and SLADE users expect.
_HOLE_ORDER = (247, *range(254, 247, -1), *range(246, -1, -1), 255)


def check_sides(width: int, height: int) -> None:
    if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE and width * height <= MAX_AREA):
        raise BadData(f"its size of {width}x{height} is impossible for a Doom picture")


def looks_like_patch(start: bytes, lump: Blob) -> bool:
    """The format has no signature. A damaged picture should pass, so that it is reported, not left out."""
    if len(start) < 12:
        return False
    width, height, left, top, first_column = struct.unpack_from("<HHhhI", start)
    table_end = 8 + 4 * width
    if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE):
        return False
    if first_column == table_end:
        return True
    if table_end > lump.size:
        return False
    modest = max(width, height) <= 2048 and max(abs(left), abs(top)) <= 512
    return modest or table_end in lump.unpack(f"<{width}I", 8)


class Patch:
    __slots__ = ("columns", "data", "height", "offset", "width")

    def __init__(self, data: bytes) -> None:
        self.width, self.height, left, top = unpack("<hhhh", data)
        check_sides(self.width, self.height)
        self.offset = left, top
        self.columns = unpack(f"<{self.width}I", data, 8)
        self.data = bytearray(data)  # assigning a slice of bytes to a bytearray would copy it twice

    def may_use(self, index: int) -> bool:
        """Quick, and errs towards yes: the posts' own headers are searched too."""
        return self.data.find(index, min(self.columns)) >= 0

    def draw(self, canvas: bytearray, width: int, left: int, top: int) -> None:
        """Onto rows of `width` indices, clipped. This loop is the hottest in an export."""
        data = self.data
        first_row, end_row = max(0, -top), min(self.height, len(canvas) // width - top)
        first_column = max(0, -left)
        columns = self.columns[first_column : max(0, width - left)]
        tall_posts = min(MAX_TALL_POSTS, self.width * self.height)
        try:
            for origin, at in enumerate(columns, top * width + left + first_column):
                row = -1
                while (step := data[at]) != _END_OF_COLUMN:
                    if step > row:
                        row = step
                    elif (tall_posts := tall_posts - 1) < 0:
                        raise BadData("its columns hold more posts than it has room for")
                    else:  # a tall patch counts on from the post before
                        row += step
                    length = data[at + 1]
                    source = at + 3
                    at = source + length + 1
                    if first_row <= row <= end_row - length:
                        start = origin + row * width
                        canvas[start : start + length * width : width] = data[source : at - 1]
                    elif row >= end_row:
                        break
                    elif (low := max(row, first_row)) < (high := min(row + length, end_row)):
                        visible = data[source + low - row : source + high - row]
                        canvas[origin + low * width : origin + high * width : width] = visible
        except (IndexError, ValueError):
            raise BadData(_DAMAGED) from None


def paint(
    layers: Sequence[tuple[Patch, int, int]],
    size: tuple[int, int],
    colours: bytes,
    fullbright: frozenset[int],
    offset: tuple[int, int] | None = None,
) -> Picture:
    """Patches, each at its left and top. Holes get an index that no pixel uses; with none spare, RGBA."""
    width, height = size

    def drawn(background: int) -> bytes:
        canvas = bytearray((background,)) * (width * height)
        for patch, left, top in layers:
            patch.draw(canvas, width, left, top)
        return bytes(canvas)

    def over(hole: int) -> Picture:
        pixels = drawn(hole)
        return Picture(
            "P", width, height, pixels, game_palette(colours, hole if hole in pixels else None), offset
        )

    holes = _holes(fullbright)
    if not any(patch.may_use(holes[0]) for patch, _, _ in layers):
        return over(holes[0])
    # Drawn over two different backgrounds, the pictures differ exactly at the holes.
    first, second = drawn(holes[0]), drawn(holes[1])
    if first == second:
        return Picture("P", width, height, first, game_palette(colours), offset)
    if holes[0] not in second:
        return Picture("P", width, height, first, game_palette(colours, holes[0]), offset)
    for hole in holes[1:]:
        if hole not in first:
            return over(hole)
    return _true_colour(first, second, size, colours, offset)


@lru_cache(maxsize=4)
def _holes(fullbright: frozenset[int]) -> list[int]:
    return sorted(_HOLE_ORDER, key=fullbright.__contains__)


def _true_colour(
    first: bytes, second: bytes, size: tuple[int, int], colours: bytes, offset: tuple[int, int] | None
) -> Picture:
    difference = (int.from_bytes(first) ^ int.from_bytes(second)).to_bytes(len(first))
    pixels = bytearray(4 * len(first))
    for channel in range(3):
        pixels[channel::4] = first.translate(game_palette(colours)[channel::4])
    pixels[3::4] = difference.translate(b"\xff" + bytes(255))
    return Picture("RGBA", *size, bytes(pixels), offset=offset)
