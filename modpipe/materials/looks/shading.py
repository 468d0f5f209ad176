"""A texture at a light level, through its game's colormap."""

from functools import lru_cache

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from modpipe.images.palette import Palette, widen
from modpipe.images.picture import Picture
from modpipe.materials.looks.canvas import (
    COLOUR_BITS,
    WORD,
    Words,
    join_planes,
    read_words,
    recolour,
    repaint,
    visible,
)
from modpipe.problems.errors import ModpipeError

_WIDENING_ERROR = 3  # programs differ by this much in how they turn 6 bits into 8


def shade(picture: Picture, palette: Palette, light: float, *, interpolate: bool = False) -> Picture:
    """`light` is a row of `palette.shades`. Between rows it takes the darker, or with `interpolate` a blend.

    Art that is not in the palette first gets the nearest of its colours. Indexed art stays indexed.
    """
    shaded = _shaded_colours(palette, light, interpolate)
    if picture.mode == "P":
        own = np.frombuffer(picture.palette, WORD)
        return replace(picture, palette=recolour(own, shaded[_entries(own, palette)]).astype(WORD).tobytes())
    nearest = _nearest_entries(palette.colours, palette.fullbright)
    return repaint(picture, lambda rows: shaded.take(nearest.take(read_words(picture, rows) & COLOUR_BITS)))


def _channels(colours: bytes) -> NDArray[np.uint8]:
    return np.frombuffer(colours, np.uint8).reshape(256, 3).T


def _shaded_colours(palette: Palette, light: float, interpolate: bool) -> Words:
    """The colour of each of the palette's entries in this light."""
    if not palette.shades:
        hint = "Shading needs the game's own data; point --game-dir at it."
        raise ModpipeError(f"The palette {palette.name} comes without a colormap.", hint)
    brightest = len(palette.shades) - 1
    if not 0 <= light <= brightest:
        hint = f"Use a number from 0 (darkest) to {brightest}."
        raise ModpipeError(f"The colormap of {palette.name} has no light level {light:g}.", hint)
    row = int(light)
    rows = np.array([list(palette.shades[n]) for n in (row, min(row + 1, brightest))])
    rows[:, sorted(palette.fullbright)] = sorted(palette.fullbright)
    darker, lighter = (_channels(palette.colours)[:, entries] for entries in rows)
    part = float(light - row) if interpolate else 0.0
    return join_planes(((1 - part) * darker + part * lighter + 0.5).astype(np.uint8))


def _entries(own: Words, palette: Palette) -> NDArray[np.uint8]:
    """For each entry of a picture's own palette, the entry of the game's that it stands for."""
    own_channels = own.view(np.uint8).reshape(256, 4).T[:3]
    error = abs(own_channels.astype(int) - _channels(palette.colours)).max(0) * visible(own)
    same = np.arange(256, dtype=np.uint8)
    if error.max() <= _WIDENING_ERROR:
        return same
    return np.where(
        error == 0, same, _nearest_entries(palette.colours, palette.fullbright)[own & COLOUR_BITS]
    )


@lru_cache(maxsize=2)  # 16 MB each
def _nearest_entries(colours: bytes, fullbright: frozenset[int]) -> NDArray[np.uint8]:
    """An entry for every 24-bit colour: its own, else the nearest that does not glow, judged at 6 bits.

    As in emissive maps, a colour that is both a fullbright and a plain entry counts as plain.
    """
    plain = np.array([entry for entry in range(256) if entry not in fullbright] or range(256), np.uint8)
    steps = np.frombuffer(widen(bytes(range(64))), np.uint8).astype(np.int32)[:, None]
    red, green, blue = ((steps - channel[plain]) ** 2 for channel in _channels(colours))
    cube = np.empty((64, 64, 64), np.uint8)
    for g in range(0, 64, 8):  # in slices that fit the CPU's cache
        green_red = green[g : g + 8, None] + red
        for b in range(64):
            cube[b, g : g + 8] = plain.take((green_red + blue[b]).argmin(-1))
    table = cube.repeat(4, 2).repeat(4, 1).repeat(4, 0).ravel()
    exact = join_planes(_channels(colours))
    for entry in (*sorted(fullbright, reverse=True), *plain[::-1]):
        table[exact[entry]] = entry
    return table
