"""Which pixels glow. A mask is a grey `Picture`; invisible pixels are black in every mask."""

from __future__ import annotations

import sys
from functools import lru_cache
from typing import TYPE_CHECKING

from modpipe.games.protocol import Landmarks
from modpipe.images.palette import Palette, widen
from modpipe.images.picture import ABOVE_ZERO, Picture

if TYPE_CHECKING:
    from PIL.Image import Image

_ALL_ENTRIES = bytes(range(256))


def has_landmarks(picture: Picture, landmarks: Landmarks) -> bool:
    """Whether an indexed picture's palette has these colours, give or take the widening of six bits."""
    return all(
        abs(picture.palette[4 * index + channel] - value) <= 4
        for index, colour in landmarks
        for channel, value in enumerate(colour)
    )


def by_index(picture: Picture, entries: frozenset[int]) -> Picture:
    table = _index_table(picture.palette[3::4], entries)
    return Picture("L", picture.width, picture.height, picture.pixels.translate(table))


@lru_cache(maxsize=64)
def _index_table(alphas: bytes, entries: frozenset[int]) -> bytes:
    return bytes(255 if alpha and index in entries else 0 for index, alpha in enumerate(alphas))


def is_indexed_with(picture: Picture, palette: Palette) -> bool:
    """Whether every entry that shows in the picture has the palette's colour at that index."""
    return picture.mode == "P" and not picture.pixels.translate(
        None, _agreeing(picture.palette, palette.colours)
    )


@lru_cache(maxsize=64)
def _agreeing(entries: bytes, colours: bytes) -> bytes:
    spellings = _spellings(colours)
    return bytes(
        index
        for index in range(256)
        if not entries[4 * index + 3] or entries[4 * index :][:3] in spellings[index]
    )


@lru_cache(maxsize=64)
def _spellings(colours: bytes) -> list[set[bytes]]:
    """Each entry's colour. Programs widen a 6-bit palette in different ways, and all mean the same."""
    narrow = bytes(value >> 2 for value in colours)
    widened = [
        widen(narrow),
        bytes(value * 4 for value in narrow),
        bytes(value * 255 // 63 for value in narrow),
        bytes(round(value * 255 / 63) for value in narrow),
    ]
    variants = widened if colours in widened else [colours]
    return [{variant[start : start + 3] for variant in variants} for start in range(0, 768, 3)]


class _MaskValues(dict[int, int]):
    """The mask value for each RGBA word, worked out when first met. A foreign colour raises KeyError."""

    def __init__(self, colours: bytes, entries: frozenset[int]) -> None:
        self.lit, self.plain = _split_colours(colours, entries)
        self.ambiguous: set[bytes] = set()

    def __missing__(self, word: int) -> int:
        rgba = word.to_bytes(4, sys.byteorder)
        rgb, visible = rgba[:3], rgba[3] > 0
        lit, plain = visible and rgb in self.lit, rgb in self.plain
        if visible and not (lit or plain):
            raise KeyError(word)
        if lit and plain:
            self.ambiguous.add(rgb)
        self[word] = 255 if lit and not plain else 0
        return self[word]


@lru_cache(maxsize=64)
def _split_colours(colours: bytes, entries: frozenset[int]) -> tuple[set[bytes], set[bytes]]:
    lit: set[bytes] = set()
    plain: set[bytes] = set()
    for index, spellings in enumerate(_spellings(colours)):
        (lit if index in entries else plain).update(spellings)
    return lit, plain


def by_colour(
    picture: Picture, palette: Palette, entries: frozenset[int]
) -> tuple[Picture, set[bytes]] | None:
    """The mask, and the colours that do not glow because plain entries have them too.

    None if a visible pixel has a colour that the palette lacks.
    """
    verdict = _MaskValues(palette.colours, entries)
    try:
        if picture.mode == "P":
            words, unused = (
                memoryview(picture.palette).cast("I"),
                _ALL_ENTRIES.translate(None, picture.pixels),
            )
            mask = picture.pixels.translate(
                bytes(0 if i in unused else verdict[words[i]] for i in range(256))
            )
        else:
            for part in picture.rows(picture.height // 2, 1), picture:  # one row rules out most painted art
                mask = bytes(map(verdict.__getitem__, memoryview(part.rgba().pixels).cast("I")))
    except KeyError:
        return None
    return Picture("L", picture.width, picture.height, mask), verdict.ambiguous


def by_brightness(picture: Picture, threshold: int) -> Picture:
    """Pixels whose brightest channel reaches the threshold. At 0 that is all of them."""
    lit = brightest_channel(picture.image("RGB")).point([255 * (value >= threshold) for value in range(256)])
    return _visible_part(lit, picture)


def fit_mask(mask: Picture, picture: Picture) -> Picture:
    """A mask that somebody painted, or that belongs to another image, scaled to this picture."""
    grey = mask.image() if mask.mode == "L" else brightest_channel(_on_black(mask))
    return _visible_part(scaled(grey, picture.size), picture)


def fit_colours(glow: Picture, picture: Picture) -> tuple[Picture, Picture]:
    """The mask and the colours of a map that somebody painted in colour, scaled to this picture."""
    colours = Picture.of(scaled(_on_black(glow), picture.size))
    mask = _visible_part(brightest_channel(colours.image()).point(ABOVE_ZERO), picture)
    return mask, lit_colours(colours, mask)


def lit_colours(picture: Picture, mask: Picture) -> Picture:
    """The glowing pixels in their own colour, on black."""
    from PIL import Image

    return Picture.of(Image.composite(picture.image("RGB"), Image.new("RGB", picture.size), mask.image()))


def brightest_channel(image: Image) -> Image:
    from PIL import ImageChops

    red, green, blue = image.split()[:3]
    return ImageChops.lighter(ImageChops.lighter(red, green), blue)


def _on_black(picture: Picture) -> Image:
    alpha = picture.alpha()
    return (lit_colours(picture, Picture("L", *picture.size, alpha)) if alpha else picture).image("RGB")


def scaled(image: Image, size: tuple[int, int]) -> Image:
    from PIL.Image import Resampling

    return image.resize(size, Resampling.BOX)  # edges stay hard when scaling up


def _visible_part(mask: Image, picture: Picture) -> Picture:
    from PIL import ImageChops

    if alpha := picture.alpha():
        mask = ImageChops.darker(mask, Picture("L", *picture.size, alpha).image().point(ABOVE_ZERO))
    return Picture.of(mask)
