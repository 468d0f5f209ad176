"""Any of the three formats, in the flavour that most engines read."""

import struct
from itertools import chain

from modpipe.images import png, tga
from modpipe.images.picture import MAX_SIDE, Format, Picture, band_rows, joined
from modpipe.images.resize import key_mask, true_mode
from modpipe.problems.errors import BadData

_STOCK_SIDE = 64


def encode(picture: Picture, format: Format, *, keyed: bool = False, bc7: bool = False) -> bytes:
    """With `keyed`, a picture that has the key colour is written so that the engine finds it."""
    if max(picture.size) > MAX_SIDE:
        raise BadData(f"it would be {picture.width}x{picture.height}, and a side is limited to {MAX_SIDE:,}")
    if format == "png":
        return png.encode(picture)
    has_key = keyed and _has_key_colour(picture)
    if format == "dds":
        from modpipe.images import dds_writer

        return dds_writer.encode(picture, "keyed" if has_key else "bc7" if bc7 else "dxt")
    # Uncompressed and bottom row first: D2X-XL 1.18 reads nothing else, and finds the key only in 32 bits.
    mode = "RGBA" if has_key else true_mode(picture)
    layout, bits = ("BGRA", 32) if mode == "RGBA" else ("BGR", 24)
    header = struct.pack("<2xB9xHHBB", 2, *picture.size, bits, bits - 24)
    bands = (picture.rows(top, bottom - top) for top, bottom in reversed([*band_rows(*picture.size)]))
    pixels = (band.image(mode).tobytes("raw", layout, 0, -1) for band in bands)
    return joined(chain([header], pixels, [bytes(8), tga.FOOTER]))


def _has_key_colour(picture: Picture) -> bool:
    """Less than one stock pixel's worth comes from a gradient or grain, and the engine ignores it."""
    masks = filter(None, (key_mask(band.image("RGB")) for band in picture.bands()))
    return sum(mask.histogram()[255] for mask in masks) >= (picture.width / _STOCK_SIDE) ** 2
