"""The pixels of normal, specular and other maps. They are numbers, in which nothing makes a hole."""

from functools import partial

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from modpipe.images import write
from modpipe.images.channels import Channel
from modpipe.images.picture import Format, Picture, Size, joined
from modpipe.images.resize import resize, true_mode

_NO_DIRECTION = 0.02  # opposite normals cancel out, and what is left of them is rounding


def as_map(picture: Picture, channel: Channel) -> Picture:
    """As engines expect it: without a palette or a needless alpha, and with all three parts of a normal."""
    if picture.mode == "L" and channel.holds != "direction":
        return picture
    mode = "RGB" if channel.holds == "amount" else true_mode(picture)
    if picture.mode != mode:
        picture = Picture(mode, *picture.size, joined(one.image(mode).tobytes() for one in picture.bands()))
    if channel.holds == "direction" and _pixels(picture)[:, 2].max() <= 128:  # BC5 stores red and green only
        return _with_unit_length(picture, derive_blue=True)
    return picture


def resize_map(picture: Picture, size: Size, channel: Channel) -> Picture:
    """Alpha is a map of its own, such as a height, so it does not weight the rest."""
    if picture.size == size:
        return picture
    if picture.mode == "RGBA":
        colours = joined(band.image("RGB").tobytes() for band in picture.bands())
        image = resize(Picture("RGB", *picture.size, colours), size).image()
        image.putalpha(resize(Picture("L", *picture.size, picture.pixels[3::4]), size).image())
        resized = Picture.of(image)
    else:
        resized = resize(picture, size)
    return _with_unit_length(resized) if channel.holds == "direction" else resized


def with_alpha(picture: Picture, alpha: Picture) -> Picture:
    """Puts the brightness of a second map, of any size, into the alpha of the first."""
    image = picture.image("RGB")
    image.putalpha(alpha.image("L").resize(picture.size, Image.Resampling.BILINEAR))
    return Picture.of(image)


def encode_map(picture: Picture, channel: Channel, format: Format, *, bc7: bool = False) -> bytes:
    if format != "dds":
        return write.encode(picture, format)
    from modpipe.images import dds_writer

    return dds_writer.encode(picture, "bc7" if bc7 else channel.dds, partial(resize_map, channel=channel))


def _pixels(picture: Picture) -> NDArray[np.uint8]:
    return np.frombuffer(picture.pixels, np.uint8).reshape(-1, len(picture.mode))


def _with_unit_length(picture: Picture, derive_blue: bool = False) -> Picture:
    def band_of(band: Picture) -> bytes:
        pixels = _pixels(band).copy()
        x, y, z = (pixels[:, part].astype(np.float32) / 127.5 - 1 for part in range(3))
        if derive_blue:
            z = np.sqrt(np.maximum(0, 1 - x * x - y * y))
        cancelled = x * x + y * y + z * z < _NO_DIRECTION**2
        x[cancelled], y[cancelled], z[cancelled] = 0, 0, 1
        scale = 127.5 / np.sqrt(x * x + y * y + z * z)
        for part, values in enumerate((x, y, z)):
            pixels[:, part] = values * scale + 128
        return pixels.tobytes()

    return Picture(picture.mode, *picture.size, joined(map(band_of, picture.bands())))
