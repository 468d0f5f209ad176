"""Any of the three formats, in the flavour that most engines read."""

import struct

from modpipe.images import png, tga
from modpipe.images.picture import Format, Picture
from modpipe.images.resize import key_mask, true_mode
from modpipe.problems.errors import BadData

MAX_TGA_SIDE = 0xFFFF


def encode(picture: Picture, format: Format, *, keyed: bool = False, bc7: bool = False) -> bytes:
    """With `keyed`, a picture that has the key colour is written so that the engine finds it."""
    if format == "png":
        return png.encode(picture)
    image = picture.image(true_mode(picture))
    has_key = keyed and key_mask(image) is not None
    if format == "dds":
        from modpipe.images import dds_writer

        return dds_writer.encode(image, "keyed" if has_key else "bc7" if bc7 else "dxt")
    if max(image.size) > MAX_TGA_SIDE:
        raise BadData(f"a TGA cannot be {image.width}x{image.height}")
    # Uncompressed and bottom row first: D2X-XL 1.18 reads nothing else, and finds the key only in 32 bits.
    if has_key or image.mode == "RGBA":
        pixels, bits = image.convert("RGBA").tobytes("raw", "BGRA", 0, -1), 32
    else:
        pixels, bits = image.tobytes("raw", "BGR", 0, -1), 24
    header = struct.pack("<2xB9xHHBB", 2, *image.size, bits, bits - 24)
    return b"".join((header, pixels, bytes(8), tga.FOOTER))
