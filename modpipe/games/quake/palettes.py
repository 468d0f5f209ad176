"""`palette.lmp` and `colormap.lmp`."""

from modpipe.files.blob import Blob
from modpipe.images.palette import colormap_rows

_LIGHT_LEVELS = 64


def read_palette(lump: Blob) -> bytes:
    return lump.read(0, 768)


def read_colormap(lump: Blob) -> tuple[bytes, ...]:
    """The rows from dark to bright; the file has them the other way round, and may have a byte to spare."""
    return colormap_rows(lump.read(0, _LIGHT_LEVELS * 256))[::-1]
