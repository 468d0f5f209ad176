"""What the looks share: reading a picture's visible pixels, and giving them new colours.

Work goes band by band, which keeps it in the CPU's cache and keeps large pictures from filling memory.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from modpipe.images.picture import KEY_COLOUR, Picture

Words = NDArray[np.uint32]  # a pixel each: red in the lowest byte, alpha in the highest
Planes = NDArray[np.uint8]  # indexed by channel, row, column

WORD = np.dtype("<u4")
COLOUR_BITS = 0xFFFFFF
KEY = int.from_bytes(bytes(KEY_COLOUR), "little")

_BAND_PIXELS = 1 << 16
_MIN_BAND_ROWS = 32  # filters read rows beyond their band, which must stay a small share of the work


def bands(width: int, height: int) -> Iterator[range]:
    step = max(_MIN_BAND_ROWS, _BAND_PIXELS // width)
    return (range(top, min(top + step, height)) for top in range(0, height, step))


def check_mask(glow: Picture | None, picture: Picture) -> None:
    if glow is not None and (glow.mode, glow.size) != ("L", picture.size):
        raise ValueError("the glow must be a grey mask of the picture's size")


def read_words(picture: Picture, rows: range) -> Words:
    """Rows above and below the picture wrap around."""
    lines = np.frombuffer(picture.pixels, np.uint8).reshape(picture.height, -1)
    pixels = lines.take(np.arange(rows.start, rows.stop), axis=0, mode="wrap").tobytes()
    band = Picture(picture.mode, picture.width, len(rows), pixels, picture.palette)
    return np.frombuffer(band.rgba().pixels, WORD).reshape(len(rows), -1)


def visible(words: Words) -> NDArray[np.bool_]:
    return np.asarray((words > COLOUR_BITS) & (words & COLOUR_BITS != KEY))


def read_planes(picture: Picture, rows: range) -> Planes:
    """Red, green, blue and a plane of ones. All four are 0 where a pixel is invisible."""
    words = read_words(picture, rows)
    shown = visible(words)
    return np.stack([*((words >> shift).astype(np.uint8) * shown for shift in (0, 8, 16)), shown])


def join_planes(planes: Planes) -> Words:
    red, green, blue = planes[:3].astype(WORD)
    return np.asarray(red | green << 8 | blue << 16)


def recolour(words: Words, colours: Words) -> Words:
    """Alpha and invisible pixels stay as they are, and no pixel turns into the key colour by chance."""
    return np.where(visible(words), (colours + (colours == KEY)) | words >> 24 << 24, words)


def assemble(picture: Picture, draw: Callable[[range], Words]) -> Picture:
    """A true-colour picture like this one, from each band that `draw` makes."""
    has_alpha = picture.mode == "RGBA" or picture.alpha() is not None
    parts = []
    for rows in bands(*picture.size):
        band = Picture("RGBA", picture.width, len(rows), draw(rows).astype(WORD, copy=False).tobytes())
        parts.append(band.pixels if has_alpha else band.image().tobytes("raw", "RGB"))
    return Picture("RGBA" if has_alpha else "RGB", *picture.size, b"".join(parts), offset=picture.offset)


def repaint(picture: Picture, colours: Callable[[range], Words]) -> Picture:
    """The picture with the colours, band by band, of its visible pixels replaced."""
    return assemble(picture, lambda rows: recolour(read_words(picture, rows), colours(rows)))
