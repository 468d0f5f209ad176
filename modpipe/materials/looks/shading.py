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
    check_mask,
    join_planes,
    read_planes,
    read_words,
    recolour,
    repaint,
    visible,
)
from modpipe.problems.errors import ModpipeError

_WIDENING_ERROR = 3  # programs differ by this much in how they turn 6 bits into 8


def shade(
    picture: Picture,
    palette: Palette,
    light: float,
    *,
    interpolate: bool = False,
    glow: Picture | None = None,
    glow_colours: Picture | None = None,
) -> Picture:
    """`light` is a row of `palette.shades`. Between rows it takes the darker, or with `interpolate` a blend.

    Exactly the pixels of the mask `glow` stay lit, in `glow_colours` or else their own. Without a mask, the
    fullbright entries do. Art that is not in the palette first gets the nearest of its colours.
    """
    shaded = _shaded_colours(palette, light, interpolate)
    if glow is None:
        fullbright = sorted(palette.fullbright)
        shaded[fullbright] = join_planes(_channels(palette.colours))[fullbright]
    check_mask(glow, picture)
    unlit = _through(picture, shaded, palette)
    if glow is None or not glow.lit_pixels:
        return unlit
    if not glow_colours and (indexed := _relit_by_index(unlit, picture, glow)):
        return indexed
    mask = np.frombuffer(glow.pixels, np.uint8).reshape(picture.height, -1)

    def relit(rows: range) -> Words:
        dark = read_planes(unlit, rows)
        if glow_colours:
            return join_planes(np.maximum(dark, read_planes(glow_colours, rows)))
        share = mask[rows.start : rows.stop] / np.float32(255)
        return join_planes((dark * (1 - share) + read_planes(picture, rows) * share + 0.5).astype(np.uint8))

    return repaint(unlit, relit)


def _through(picture: Picture, shaded: Words, palette: Palette) -> Picture:
    """Each pixel in the colour that `shaded` has for its entry. Indexed art stays indexed."""
    if picture.mode == "P":
        own = np.frombuffer(picture.palette, WORD)
        return replace(picture, palette=recolour(own, shaded[_entries(own, palette)]).astype(WORD).tobytes())
    nearest = _nearest_entries(palette.colours, _undimmed(palette))
    return repaint(picture, lambda rows: shaded.take(nearest.take(read_words(picture, rows) & COLOUR_BITS)))


def _relit_by_index(unlit: Picture, picture: Picture, glow: Picture) -> Picture | None:
    """None unless each entry of an indexed picture glows either fully and everywhere, or nowhere."""
    if picture.mode != "P":
        return None
    indices, mask = (np.frombuffer(part.pixels, np.uint8) for part in (picture, glow))
    is_lit = np.bincount(indices[mask > 0], minlength=256) > 0
    if not np.array_equal((is_lit * np.uint8(255))[indices], mask):
        return None
    own, dark = (np.frombuffer(part.palette, WORD) for part in (picture, unlit))
    return replace(picture, palette=np.where(is_lit, own, dark).astype(WORD).tobytes())


def colormap_tables(palette: Palette) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """For shading elsewhere: the entry by blue, green and red of 6 bits, and each row's 256 colours."""
    table = _nearest_entries(palette.colours, _undimmed(palette))
    entries = table.reshape(256, 256, 256)[::4, ::4, ::4].copy()
    red, green, blue = _channels(palette.colours)
    entries[blue >> 2, green >> 2, red >> 2] = table[join_planes(_channels(palette.colours))]
    rows = [_row_colours(palette, row).T for row in range(len(palette.shades))]
    return entries, np.rint(rows).astype(np.uint8)


def _channels(colours: bytes) -> NDArray[np.uint8]:
    return np.frombuffer(colours, np.uint8).reshape(256, 3).T


@lru_cache(maxsize=16)
def _undimmed(palette: Palette) -> frozenset[int]:
    """The fullbright entries, and any other that the colormap leaves alone, such as Descent's white 255.

    An entry that others fade into is the colour of the darkness, and so is not among them.
    """
    darkest = palette.shades[0]
    fixed = (entry for entry in range(256) if all(row[entry] == entry for row in palette.shades))
    return palette.fullbright.union(entry for entry in fixed if darkest.count(entry) == 1)


def _shaded_colours(palette: Palette, light: float, interpolate: bool) -> Words:
    """The colour of each of the palette's entries in this light, if it does not glow."""
    if not palette.shades:
        hint = "Shading needs the game's own data; point --game-dir at it."
        raise ModpipeError(f"The palette {palette.name} comes without a colormap.", hint)
    brightest = len(palette.shades) - 1
    if not 0 <= light <= brightest:
        hint = f"Use a number from 0 (darkest) to {brightest}."
        raise ModpipeError(f"The colormap of {palette.name} has no light level {light:g}.", hint)
    row = int(light)
    darker, lighter = (_row_colours(palette, number) for number in (row, min(row + 1, brightest)))
    part = float(light - row) if interpolate else 0.0
    return join_planes(((1 - part) * darker + part * lighter + 0.5).astype(np.uint8))


def _row_colours(palette: Palette, row: int) -> NDArray[np.float64]:
    """The colormap has no darker colour for an undimmed entry, so it dims as the rest do on average."""
    colours = _channels(palette.colours).astype(np.float64)
    shaded = colours[:, list(palette.shades[row])]
    undimmed = np.isin(range(256), list(_undimmed(palette)))
    share = shaded[:, ~undimmed].sum() / max(1, colours[:, ~undimmed].sum())
    return np.where(undimmed, colours * min(1, share), shaded)


def _entries(own: Words, palette: Palette) -> NDArray[np.uint8]:
    """For each entry of a picture's own palette, the entry of the game's that it stands for."""
    own_channels = own.view(np.uint8).reshape(256, 4).T[:3]
    error = abs(own_channels.astype(int) - _channels(palette.colours)).max(0) * visible(own)
    same = np.arange(256, dtype=np.uint8)
    if error.max() <= _WIDENING_ERROR:
        return same
    nearest = _nearest_entries(palette.colours, _undimmed(palette))
    return np.where(error == 0, same, nearest[own & COLOUR_BITS])


@lru_cache(maxsize=2)  # 16 MB each
def _nearest_entries(colours: bytes, undimmed: frozenset[int]) -> NDArray[np.uint8]:
    """An entry for every 24-bit colour: its own, else the nearest that the colormap dims, compared at 6 bits.

    As in emissive maps, a colour that is both a fullbright and a plain entry counts as plain.
    """
    plain = np.array([entry for entry in range(256) if entry not in undimmed] or range(256), np.uint8)
    steps = np.frombuffer(widen(bytes(range(64))), np.uint8).astype(np.int32)[:, None]
    red, green, blue = ((steps - channel[plain]) ** 2 for channel in _channels(colours))
    cube = np.empty((64, 64, 64), np.uint8)
    for g in range(0, 64, 8):  # in slices that fit the CPU's cache
        green_red = green[g : g + 8, None] + red
        for b in range(64):
            cube[b, g : g + 8] = plain.take((green_red + blue[b]).argmin(-1))
    table = cube.repeat(4, 2).repeat(4, 1).repeat(4, 0).ravel()
    exact = join_planes(_channels(colours))
    for entry in (*sorted(undimmed, reverse=True), *plain[::-1]):
        table[exact[entry]] = entry
    return table
