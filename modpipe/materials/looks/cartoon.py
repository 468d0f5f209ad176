"""D2X-XL's cartoon filter: textures are blurred and cut to few colours, and sprites get a dark outline."""

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from modpipe.images.picture import Picture
from modpipe.materials.looks.canvas import (
    COLOUR_BITS,
    KEY,
    WORD,
    Planes,
    Words,
    assemble,
    join_planes,
    read_planes,
    read_words,
    recolour,
    repaint,
)

_INK = 0x020202
_SIZE_CLASSES = (128, 256, 512)  # from each of these widths on, the blur is narrower and the outline wider


def cartoon(picture: Picture, *, sprite: bool = False) -> Picture:
    """Takes one frame: cut a film strip up first, or its frames run into each other."""
    size_class = sum(picture.width >= width for width in _SIZE_CLASSES)
    return _outline(picture, 1 + size_class) if sprite else _flatten(picture, 6 - size_class)


def _flatten(picture: Picture, radius: int) -> Picture:
    opaque = picture.alpha() is None
    if picture.mode == "P":
        entries = np.frombuffer(picture.palette, WORD)
        channels = entries.view(np.uint8).reshape(256, 4).T
        reduced = join_planes(channels & np.uint8(0xF0) if opaque else _posterise(channels))
        picture = replace(picture, palette=recolour(entries, reduced).astype(WORD).tobytes())
    columns = np.arange(-radius, picture.width + radius)

    def colours(rows: range) -> Words:
        planes = read_planes(picture, range(rows.start - radius, rows.stop + radius))
        across = _average(planes.take(columns, 2, mode="wrap").swapaxes(1, 2), radius).swapaxes(1, 2)
        planes[:3] = across * planes[3]
        blurred = _average(planes, radius)
        return join_planes(_posterise(blurred) if opaque else blurred)

    return repaint(picture, colours)


def _average(planes: Planes, radius: int) -> Planes:
    """The mean of the visible pixels within `radius` rows, rounded down. The outer rows are used up."""
    wide = planes.astype(np.uint16)
    height = planes.shape[1] - 2 * radius
    sums = wide[:, :height].copy(order="K")
    for top in range(1, 2 * radius + 1):
        sums += wide[:, top : top + height]
    return np.asarray(sums[:3] / np.maximum(sums[3], 1, dtype=np.float32), np.uint8)


def _posterise(channels: Planes) -> Planes:
    return np.asarray(np.maximum((channels.astype(np.uint16) + 7) // 15, 1) * 15 - 15, np.uint8)


def _outline(picture: Picture, rings: int) -> Picture:
    if picture.alpha() is None:
        return picture

    def draw(rows: range) -> Words:
        top = max(0, rows.start - rings)
        words = read_words(picture, range(top, min(picture.height, rows.stop + rings)))
        unkeyed = words & COLOUR_BITS != KEY
        shape = (words >> 24 > 127) & unkeyed
        for ring in range(rings):
            grown = _grow(shape)
            alpha = 255 - ring * (256 >> rings)
            words = np.where(grown & ~shape & unkeyed, np.uint32(alpha << 24 | _INK), words)
            shape = grown
        return words[rows.start - top : rows.stop - top]

    return assemble(picture, draw)


def _grow(shape: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The shape and all that touches it, diagonals included."""
    padded = np.pad(shape, 1)
    tall = padded[:-2] | padded[1:-1] | padded[2:]
    return tall[:, :-2] | tall[:, 1:-1] | tall[:, 2:]
