"""PAL palettes and CMP colormaps."""

from modpipe.files.blob import Blob
from modpipe.images.palette import colormap_rows, widen
from modpipe.problems.errors import BadData

_LIGHT_LEVELS = 32
_EDITOR_PALETTES = (b"JASC-PAL", b"RIFF")  # they too end in .pal


def read_pal(pal: Blob) -> bytes:
    colours = pal.read(0, 768)
    if colours.startswith(_EDITOR_PALETTES):
        raise BadData("it is a paint program's palette, not the game's 768 bytes")
    return widen(colours)


def read_cmp(cmp: Blob) -> tuple[bytes, ...]:
    """The rows, dark to bright. The headlamp's ramp after them is not needed."""
    return colormap_rows(cmp.read(0, _LIGHT_LEVELS * 256))
