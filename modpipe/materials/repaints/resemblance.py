"""Whether a replacement shows the same design as the stock texture. Both are at the stock's size."""

from collections.abc import Iterator
from fractions import Fraction
from math import isqrt
from typing import NamedTuple

import numpy as np
from PIL import Image

from modpipe.materials.repaints.texels import Mask, Texels, Uint8s, around, colours_of

# In percent of correlation. Unrelated textures seldom pass 50, and upscales seldom fall below 85.
_RESEMBLES = 65
_SURE = 90
_FEWEST_TEXELS = 16  # fewer correlate by chance
_SAME_COLOUR = 16
_OTHER_COLOUR = 48


class Match(NamedTuple):
    """A repaint beside its stock texture."""

    visible: Mask  # where the stock has no hole
    stock: Texels
    shrunk: Texels  # the repaint
    expected: Texels  # the stock, in the repaint's colours


def match(stock: Texels, holes: list[Mask], replacement: Image.Image) -> Match | None:
    """None for a new design. `holes` has a mask for each kind of hole that the stock may have."""
    visible = ~np.logical_or.reduce(holes)
    best, shrunk = 0, stock
    for candidate in _shrinkings(replacement, stock.shape[1], stock.shape[0]):
        score = _likeness(stock, candidate, visible)
        if replacement.mode == "RGB" and not visible.all():  # the outline of lost holes tells as well
            score = max(
                score, _likeness(_flattened(stock, holes, candidate), candidate, np.ones_like(visible))
            )
        if score > best:
            best, shrunk = score, candidate
        if score >= _SURE:
            break
    if best < _RESEMBLES:
        return None
    inner = around(visible, np.minimum)  # the colours at the edge of a hole are mixed with its backdrop
    sample = inner if 4 * inner.sum() > visible.sum() else visible
    return Match(visible, stock, shrunk, _recoloured(stock, shrunk, sample))


def is_requantised(found: Match, repaint: Image.Image) -> bool:
    """Whether it has few colours, and is just what a filter makes of the stock, with nothing painted in."""
    height, width = found.visible.shape
    if repaint.width <= width or not repaint.getcolors(256):
        return False

    def enlarged(texels: Texels, resampling: Image.Resampling = Image.Resampling.NEAREST) -> Uint8s:
        image = Image.fromarray(texels.clip(0, 255).astype(np.uint8))
        return np.asarray(image.resize(repaint.size, resampling))

    pixels = np.asarray(repaint.convert("RGB"))
    samples = colours_of(repaint.resize((width, height), Image.Resampling.NEAREST))
    if 10 * np.count_nonzero(pixels == enlarged(samples)) > 9 * pixels.size:
        return False  # plain blocks have kept the stock's entries
    inner = enlarged(around(found.visible, np.minimum).astype(np.int64)) > 0
    smooth = enlarged(found.expected, Image.Resampling.BICUBIC)
    errors = (np.maximum(pixels, smooth) - np.minimum(pixels, smooth))[inner]
    low, high = around(found.expected, np.minimum), around(found.expected, np.maximum)
    slack = _OTHER_COLOUR + (high - low) // 3  # filters overshoot at sharp edges
    painted = (pixels < enlarged(low - slack)) | (pixels > enlarged(high + slack))
    return int(errors.sum(dtype=np.int64)) < _SAME_COLOUR * errors.size and not painted[inner].any()


def backdrop(texels: Texels, hole: Mask) -> Texels:
    """The colour that most of a hole has."""
    return np.sort(texels[hole], axis=0)[hole.sum() // 2] if hole.any() else np.zeros(3, np.int64)


def _shrinkings(image: Image.Image, width: int, height: int) -> Iterator[Texels]:
    """A texel may stand for the mean of its area, or for the pixel in its middle or corner."""
    yield colours_of(image.resize((width, height), Image.Resampling.BOX))
    wide, tall = image.width / width, image.height / height
    for x, y in (0, 0), (0.5 - wide / 2, 0.5 - tall / 2):
        yield colours_of(image.transform((width, height), Image.Transform.AFFINE, (wide, 0, x, 0, tall, y)))


def _flattened(stock: Texels, holes: list[Mask], shrunk: Texels) -> Texels:
    for hole in holes:
        stock = np.where(hole[..., None], backdrop(shrunk, hole), stock)
    return stock


def _likeness(stock: Texels, shrunk: Texels, visible: Mask) -> int:
    """In percent."""
    if not visible.any():
        return 0
    if np.abs(stock - shrunk)[visible].max() <= _SAME_COLOUR:  # a flat texture has no pattern to correlate
        return 100
    if visible.sum() < _FEWEST_TEXELS:
        return 0
    ours, theirs = (_smooth_pattern(texels, visible) for texels in (stock, shrunk))
    # Brightness survives a change of hues, but cannot tell red from green.
    return max(_agreement(ours.sum(axis=2), theirs.sum(axis=2)), _agreement(ours, theirs))


def _agreement(ours: Texels, theirs: Texels) -> int:
    """Both the areas and their edges must agree."""
    return (_correlation(ours, theirs) + _correlation(_slopes(ours), _slopes(theirs))) // 2


def _smooth_pattern(texels: Texels, visible: Mask) -> Texels:
    """How the colours depart from their mean. It is blurred, because upscalers redraw the grain."""
    centred = np.where(visible[..., None], texels - texels[visible].sum(axis=0) // visible.sum(), 0)
    smooth: Texels = around(centred, np.add) + 2 * centred
    return smooth


def _slopes(values: Texels) -> Texels:
    return np.concatenate([np.diff(values, axis=0).ravel(), np.diff(values, axis=1).ravel()])


def _correlation(ours: Texels, theirs: Texels) -> int:
    spread = isqrt(int((ours * ours).sum()) * int((theirs * theirs).sum()))
    return 100 * int((ours * theirs).sum()) // max(1, spread)


def _recoloured(stock: Texels, shrunk: Texels, sample: Mask) -> Texels:
    """The stock through the affine map of colours that fits the sample best."""
    count = max(1, int(sample.sum()))
    old_mean, new_mean = stock[sample].sum(axis=0) // count, shrunk[sample].sum(axis=0) // count
    old, new = stock[sample] - old_mean, shrunk[sample] - new_mean
    # This keeps the map solvable for grey art, and leaves colours alone where the sample says nothing.
    prior = np.eye(3, dtype=np.int64) * count * 4
    matrix = _solve(old.T @ old + prior, old.T @ new + prior)
    fitted: Texels = np.clip(((stock - old_mean) @ matrix >> 12) + new_mean, 0, 255)
    return fitted


def _solve(left: Texels, right: Texels) -> Texels:
    """Exactly, in 4096ths. `left` is positive definite, so no pivot is zero."""
    rows = [[Fraction(value) for value in row] for row in np.hstack([left, right]).tolist()]
    for index in range(3):
        pivot = [value / rows[index][index] for value in rows[index]]
        rows = [[value - row[index] * part for value, part in zip(row, pivot, strict=True)] for row in rows]
        rows[index] = pivot
    return np.array([[round(value * 4096) for value in row[3:]] for row in rows], np.int64)
