"""PLAYPAL and COLORMAP."""

from modpipe.files.blob import Blob
from modpipe.images.palette import Palette, colormap_rows

LIGHT_LEVELS = 32  # further rows are effects, such as invulnerability
_DARKEST_GLOW = 10  # as in GZDoom: blacks are the same at every light level without being lamps


def read_palette(playpal: Blob) -> Palette:
    return Palette("playpal", playpal.read(0, 768))


def with_colormap(palette: Palette, colormap: Blob) -> Palette:
    """An entry is fullbright if the light level makes no difference to it."""
    rows = colormap.read(0, LIGHT_LEVELS * 256)
    fullbright = frozenset(
        index
        for index, shown in enumerate(rows[:256])
        if rows[index::256].count(shown) == LIGHT_LEVELS
        and max(palette.colours[shown * 3 : shown * 3 + 3]) >= _DARKEST_GLOW
    )
    return Palette(palette.name, palette.colours, fullbright, colormap_rows(rows)[::-1])
