"""`.256` files: 256 colours of 6 bits, then the shading tables."""

from modpipe.files.blob import Blob
from modpipe.images.palette import Palette, colormap_rows
from modpipe.problems.errors import BadData

_SHADES = 32


def read_palette(file: Blob) -> Palette:
    """Colours are multiplied by 4, as in D2X-XL, whose key colour is entry 254 scaled this way."""
    data = file.read(0, 768 + _SHADES * 256)
    if max(data[:768]) > 63:
        raise BadData("it has colour values above 63")
    shades = colormap_rows(data[768:])
    return Palette(file.name.lower(), bytes(value * 4 for value in data[:768]), shades=shades)
