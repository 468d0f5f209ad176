"""Redrawing the stock's glow at a repaint's size, along the repaint's own edges."""

from itertools import product
from math import isqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from modpipe.images.picture import ABOVE_HALF, Picture
from modpipe.materials.repaints.resemblance import Match
from modpipe.materials.repaints.texels import Mask, Texels, Uint8s, around, neighbours

Floats = NDArray[np.float32]

_BLEND_WEIGHT = 3
_MAX_PIXELS = 1 << 22  # larger art is voted on at a smaller size, which bounds time and memory
_BATCH = 1 << 15  # pixels, so that the work stays in the processor's cache
_ALIKE = 300  # the squared distance within which colours count as much the same
_SOFT = [(level + 8) // 17 * 17 for level in range(256)]  # 16 levels look the same, and pack far better


def carry_glow(mask: Picture, match: Match, repaint: Image.Image) -> Picture:
    """`mask` is the stock's. A mask of only black and white stays so, and a soft one stays soft."""
    most = max(1, isqrt(_MAX_PIXELS // len(mask.pixels)))
    wide, tall = (min(most, -(-ours // theirs)) for ours, theirs in zip(repaint.size, mask.size, strict=True))
    size = mask.width * wide, mask.height * tall
    pixels = np.asarray(repaint.resize(size, Image.Resampling.BILINEAR).convert("RGB"))
    values = np.asarray(mask.image())
    values = np.where(_is_put_out(values > 0, match, pixels), 0, values)
    # A hole gets an impossible colour, so that no pixel is like it.
    colours = np.where(match.visible[..., None], (3 * match.expected + match.shrunk) // 4, 2000)
    voted = Image.fromarray(_vote(values, colours, pixels)).resize(repaint.size, Image.Resampling.BILINEAR)
    return Picture.of(voted.point(_SOFT if mask.pixels.translate(None, b"\0\xff") else ABOVE_HALF))


def _is_put_out(lit: Mask, match: Match, pixels: Uint8s) -> Mask:
    """Where a lamp has been painted over: even its brightest pixels are under half of what they were."""
    height, width = lit.shape
    peaks = pixels.reshape(height, -1, *pixels.shape[1:]).max(axis=1).reshape(height, width, -1).max(axis=2)
    old, new = (int(texels[match.visible].sum()) for texels in (match.stock, match.shrunk))
    dimmed = match.stock.max(axis=2) * min(old, new) // max(1, old)  # the whole repaint may be darker
    shortfall = dimmed - 2 * peaks.astype(np.int64) - 32
    dark: Mask = around(np.where(lit, shortfall, 0), np.add, 2) > 0
    return dark


def _vote(mask: Uint8s, colours: Texels, pixels: Uint8s) -> Uint8s:
    """Each pixel gets the mean of the texels around it, weighted by nearness and by likeness of colour.

    `colours` are those that the mask's texels have in `pixels`, whose size is a multiple of the mask's.
    Where a pixel is merely a blend of its texels, as after a smooth filter, the same blend of the mask wins.
    """
    height, width = mask.shape
    tall, wide = pixels.shape[0] // height, pixels.shape[1] // width
    reach = 4 if max(tall, wide) <= 2 else 2  # a small repaint can afford a wider search
    near_masks, near_colours = neighbours(mask, reach), neighbours(colours, reach)
    blend_mask, blend_colours = (_blended(texels, wide, tall) for texels in (mask, colours.clip(0, 255)))
    nearness = _nearness(tall, wide, reach)

    def cells(image: Uint8s) -> Uint8s:
        return image.reshape(height, tall, width, wide, *image.shape[2:])

    result = mask.repeat(tall, axis=0).repeat(wide, axis=1)
    rows, columns = np.nonzero(around(mask, np.minimum, reach) != around(mask, np.maximum, reach))
    step = max(1, _BATCH // (tall * wide))
    for start in range(0, len(rows), step):
        y, x = rows[start : start + step], columns[start : start + step]
        own = _turned(cells(pixels)[y, :, x])
        values, references = _turned(near_masks[y, x]), _turned(near_colours[y, x])
        weights = _BLEND_WEIGHT / _unlikeness(own, _turned(cells(blend_colours)[y, :, x]))
        total = weights * _turned(cells(blend_mask)[y, :, x])
        for place, near in nearness.items():
            weight = near / _unlikeness(own, references[place][:, None, None])
            weights += weight
            total += weight * values[place]
        cells(result)[y, :, x] = np.rint(total / weights).T
    return result


def _blended(texels: NDArray[Any], wide: int, tall: int) -> Uint8s:
    image = Image.fromarray(texels.astype(np.uint8))
    return np.asarray(image.resize((image.width * wide, image.height * tall), Image.Resampling.BICUBIC))


def _turned(array: NDArray[Any]) -> Floats:
    """With its axes reversed. The texels then go along the last, which makes numpy's inner loops long."""
    return np.ascontiguousarray(array.T, np.float32)


def _unlikeness(ours: Floats, theirs: Floats) -> Floats:
    red, green, blue = np.square(ours - theirs)
    unlikeness: Floats = np.square(np.square(red + green + blue + _ALIKE))
    return unlikeness


def _nearness(tall: int, wide: int, reach: int) -> dict[tuple[int, int], Floats]:
    """For each place in the square of texels, its weight at every pixel of the middle one."""
    down, across = ((np.arange(count) + 0.5) / count - 0.5 + reach for count in (tall, wide))
    return {
        (x, y): (1 / (np.square(across - x)[:, None] + np.square(down - y) + 0.3)).astype(np.float32)[
            ..., None
        ]
        for y, x in product(range(2 * reach + 1), repeat=2)
    }
