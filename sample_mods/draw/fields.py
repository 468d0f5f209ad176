"""Shapes and noise on a square canvas that wraps around, so that whatever is drawn with them tiles.

A field holds one number for each point. Coordinates run from 0 to 1. A shape is a field of distances to
its edge, positive inside.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

Field = NDArray[np.float64]

SIZE = 256
Y, X = (np.mgrid[:SIZE, :SIZE] + 0.5) / SIZE
_CYCLES_Y = np.fft.fftfreq(SIZE, 1 / SIZE)[:, None]
_CYCLES_X = np.fft.rfftfreq(SIZE, 1 / SIZE)[None, :]


def ramp(field: Field, low: float, high: float) -> Field:
    """0 at `low`, rising smoothly to 1 at `high`."""
    part = np.clip((field - low) / (high - low), 0, 1)
    return part * part * (3 - 2 * part)


def inside(shape: Field) -> Field:
    return ramp(shape, -0.002, 0.002)


def around(axis: Field, centre: float, repeats: int = 1) -> Field:
    """The signed distance to the nearest of `repeats` evenly spaced copies of `centre`."""
    return (((axis - centre) * repeats + 0.5) % 1 - 0.5) / repeats


def box(dx: Field, dy: Field, half_width: float, half_height: float, corner: float = 0.01) -> Field:
    over_x, over_y = abs(dx) - half_width + corner, abs(dy) - half_height + corner
    outside = np.hypot(np.maximum(over_x, 0), np.maximum(over_y, 0))
    return corner - outside - np.minimum(np.maximum(over_x, over_y), 0)


def disc(dx: Field, dy: Field, radius: float) -> Field:
    return radius - np.hypot(dx, dy)


def dome(shape: Field, radius: float) -> Field:
    """The height of a ball or pipe with this outline."""
    depth = np.clip(shape, 0, radius)
    return np.sqrt(depth * (2 * radius - depth))


def blur(field: Field, reach: float) -> Field:
    response = np.exp(-2 * (np.pi * reach) ** 2 * (_CYCLES_X**2 + _CYCLES_Y**2))
    return np.fft.irfft2(np.fft.rfft2(field) * response)


def noise(seed: int, cycles: float, roughness: float = 1.6, stretch: float = 1) -> Field:
    """Clouds with a deviation of 1 and about `cycles` blobs across. `stretch` draws them out downwards."""
    white = np.random.RandomState(seed).standard_normal((SIZE, SIZE))  # numpy never changes this stream
    frequency = np.hypot(_CYCLES_X, _CYCLES_Y * stretch) / cycles
    clouds: Field = np.fft.irfft2(np.fft.rfft2(white) * frequency**2 / (1 + frequency ** (2 + 3 / roughness)))
    return clouds / float(clouds.std())


@cache
def cells(seed: int, across: int, down: int, warp: float = 0.01) -> tuple[Field, Field, Field]:
    """Crazy paving: the distance to the nearest joint, a tone from 0 to 1 for each slab, and its tilt."""
    chance = np.random.RandomState(seed).random_sample((5, down, across))
    x, y = X + warp * noise(seed, 4, 1.1), Y + warp * noise(seed + 1, 4, 1.1)
    steps = np.mgrid[-2:3, -2:3].reshape(2, -1, 1, 1)
    row, column = np.floor(y * down).astype(int) + steps[0], np.floor(x * across).astype(int) + steps[1]
    dx = (column + 0.1 + 0.8 * chance[0][row % down, column % across]) / across - x
    dy = (row + 0.1 + 0.8 * chance[1][row % down, column % across]) / down - y
    nearest = (dx * dx + dy * dy).argmin(0)[None]
    own_x, own_y, own_row, own_column = (np.take_along_axis(a, nearest, 0)[0] for a in (dx, dy, row, column))
    apart = np.hypot(dx - own_x, dy - own_y)
    to_joint = (dx * dx + dy * dy - own_x**2 - own_y**2) / (2 * apart + 1e-9)
    tone, tilt_x, tilt_y = chance[2:, own_row % down, own_column % across]
    tilt = (tilt_x - 0.5) * own_x + (tilt_y - 0.5) * own_y
    return np.where(apart > 0, to_joint, 1).min(0), tone, tilt
