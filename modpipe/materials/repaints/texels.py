"""Small arrays at the stock's size, with one entry for each of its texels."""

from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Texels = NDArray[np.int64]  # RGB colours, or single values
Uint8s = NDArray[np.uint8]
Mask = NDArray[np.bool_]


def colours_of(image: Image.Image) -> Texels:
    return np.asarray(image.convert("RGB"), np.int64)


def image_of(mask: Mask) -> Image.Image:
    return Image.fromarray(mask.view(np.uint8) * np.uint8(255))


def neighbours(texels: NDArray[Any], reach: int) -> NDArray[Any]:
    """The square around each texel, along two further axes."""
    return np.lib.stride_tricks.sliding_window_view(_padded(texels, reach), (2 * reach + 1,) * 2, (0, 1))


def around(texels: NDArray[Any], combine: np.ufunc, reach: int = 1) -> NDArray[Any]:
    """The sum, maximum or minimum of the square around each texel."""
    height, width = texels.shape[:2]
    padded, shifts = _padded(texels, reach), range(2 * reach + 1)
    rows = reduce(combine, (padded[shift : shift + height] for shift in shifts))
    return reduce(combine, (rows[:, shift : shift + width] for shift in shifts))


def _padded(texels: NDArray[Any], reach: int) -> NDArray[Any]:
    for axis in 0, 1:
        texels = texels.take(np.arange(-reach, texels.shape[axis] + reach), axis, mode="clip")
    return texels
