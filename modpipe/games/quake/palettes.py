"""`palette.lmp` and `colormap.lmp`."""

from modpipe.files.blob import Blob

_LIGHT_LEVELS = 64


def read_palette(lump: Blob) -> bytes:
    return lump.read(0, 768)


def read_colormap(lump: Blob) -> tuple[bytes, ...]:
    """The rows from dark to bright; the file has them the other way round, and may have a byte to spare."""
    rows = lump.read(0, _LIGHT_LEVELS * 256)
    return tuple(rows[end - 256 : end] for end in range(len(rows), 0, -256))
