"""The Force Engine's bloom: what glows is halved again and again, merged back up and added on top."""

import numpy as np
from numpy.typing import NDArray

from modpipe.images.picture import Picture
from modpipe.materials.looks.canvas import Planes, Words, bands, check_mask, join_planes, read_planes, repaint
from modpipe.problems.errors import ModpipeError

Light = NDArray[np.float32]  # indexed by channel, row, column
Positions = NDArray[np.float64]  # in pixels: the first pixel reaches from 0 to 1

STRENGTH = 0.4
SPREAD = 0.6

_MAX_LEVELS = 8
_SMALLEST_SIDE = 8
_TENT_REACH = 1.5
_ROWS, _COLUMNS = 1, 2


def bloom(
    picture: Picture,
    glow: Picture | None,
    *,
    strength: float = STRENGTH,
    spread: float = SPREAD,
    wrap: bool = True,
    glow_colours: Picture | None = None,
) -> Picture:
    """`glow` is a grey mask of the picture's size, and it shines in `glow_colours` or else the picture's own.

    `wrap` is for tiling textures; sprites go without.
    """
    for name, value in (("strength", strength), ("spread", spread)):
        if not 0 <= value <= 1:
            raise ModpipeError(f"A bloom {name} of {value:g} is out of range.", "Use a number from 0 to 1.")
    check_mask(glow, picture)
    if glow is None or strength == 0 or not glow.lit_pixels:
        return picture

    levels = [_halve(_masked(glow_colours or picture, glow), wrap)]
    while len(levels) < _MAX_LEVELS and min(levels[-1].shape[1:]) > _SMALLEST_SIDE:
        levels.append(_halve(levels[-1], wrap))
    halo = levels.pop()
    while levels:
        halo = _merge(levels.pop(), halo, 0.5 + 0.375 * spread, wrap)
    halo *= 8 * strength / 255  # the mask ran to 255

    ys, xs = _centres(picture.height, halo.shape[_ROWS]), _centres(picture.width, halo.shape[_COLUMNS])

    def colours(rows: range) -> Words:
        light = _sample(_sample(halo, _ROWS, ys[rows.start : rows.stop], wrap), _COLUMNS, xs, wrap)
        light += read_planes(picture, rows)[:3]
        return join_planes(np.minimum(light + 0.5, 255).astype(np.uint8))

    return repaint(picture, colours)


def _masked(picture: Picture, glow: Picture) -> Planes:
    """Red, green, blue and glow."""
    planes = np.ones((4, picture.height, picture.width), np.uint8)
    for rows in bands(*picture.size):
        planes[:, rows.start : rows.stop] = read_planes(picture, rows)
    planes[3] *= np.frombuffer(glow.pixels, np.uint8).reshape(planes[3].shape)
    return planes


def _centres(count: int, source_size: int) -> Positions:
    return (np.arange(count) + 0.5) * (source_size / count)


def _sample(planes: Light | Planes, axis: int, positions: Positions, wrap: bool) -> Light:
    """Linear interpolation along one axis."""
    before, part = np.divmod(positions - 0.5, 1)
    indices = before.astype(np.intp) + np.array([[0], [1]])
    near, far = (
        planes.take(i, axis, mode="clip") for i in (indices % planes.shape[axis] if wrap else indices)
    )
    result: Light = np.subtract(far, near, dtype=np.float32)
    result *= part.astype(np.float32)[:, None] if axis == _ROWS else part.astype(np.float32)
    result += near
    return result


def _halve(source: Light | Planes, wrap: bool) -> Light:
    """The 13-tap filter. A fourth plane is a mask, by which each tap is multiplied.

    Its taps are the 3x3 centres of new pixels around each new pixel, and that pixel's 2x2 corners, with half
    of the weight for each set. Neighbours share them, so each is sampled once.
    """
    _, source_height, source_width = source.shape
    height, width = max(1, source_height // 2), max(1, source_width // 2)
    half = np.zeros((3, height, width), np.float32)
    for rows in bands(width, height):
        for count, first in ((3, -0.5), (2, 0.0)):
            ys = (np.arange(rows.start, rows.stop + count - 1) + first) * (source_height / height)
            xs = (np.arange(width + count - 1) + first) * (source_width / width)
            taps = _sample(_sample(source, _ROWS, ys, wrap), _COLUMNS, xs, wrap)
            taps = taps[:3] * taps[3] if len(taps) == 4 else taps
            taps = np.asarray(sum(taps[:, n : n + len(rows)] for n in range(count)))
            half[:, rows.start : rows.stop] += sum(taps[..., n : n + width] for n in range(count)) / (
                2 * count**2
            )
    return half


def _merge(level: Light, smaller: Light, share: float, wrap: bool) -> Light:
    """Blends the smaller level, enlarged through a tent filter, into `level`."""

    def tent(planes: Light, axis: int, positions: Positions) -> Light:
        left, mid, right = (_sample(planes, axis, positions + n * _TENT_REACH, wrap) for n in (-1, 0, 1))
        return np.asarray((left + right) * 0.25 + mid * 0.5)

    _, height, width = level.shape
    ys, xs = _centres(height, smaller.shape[_ROWS]), _centres(width, smaller.shape[_COLUMNS])
    for rows in bands(width, height):
        band = level[:, rows.start : rows.stop]
        band += share * (tent(tent(smaller, _ROWS, ys[rows.start : rows.stop]), _COLUMNS, xs) - band)
    return level
