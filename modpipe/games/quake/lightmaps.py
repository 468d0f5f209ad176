"""Each face's baked light, gathered into one picture.

A face has a sample for every 16 texels, and one such grid for each light style that reaches it.
"""

import math
from collections.abc import Collection

import numpy as np

from modpipe.games.mesh import Array
from modpipe.images.picture import Picture
from modpipe.problems.errors import BadData

MAX_SIDE = 8192

_SPACING = 16
_MAX_BLOCK = 256  # samples along one side of a face; engines refuse more
_NO_STYLE = 255
_STEADY = 264 / 256  # the strength of a light that does not flicker
_LIT_HEADER = b"QLIT\1\0\0\0"


def light_samples(lump: bytes, lit_file: bytes) -> Array:
    """A row for each sample: its colour from a `.lit` file that fits the map, else the map's grey."""
    if lit_file.startswith(_LIT_HEADER) and len(lit_file) == len(_LIT_HEADER) + 3 * len(lump):
        return np.frombuffer(lit_file, np.uint8)[len(_LIT_HEADER) :].reshape(-1, 3)
    return np.frombuffer(lump, np.uint8).reshape(-1, 1)


class Lightmaps:
    """`has_block` tells the faces that are in the `picture`, and `uvs` where each of their corners lies.

    `texels` has the corners of all `faces`, end to end. Lights that flicker are drawn steady.
    """

    def __init__(
        self, faces: Array, is_lit: Array, texels: Array, samples: Array, styles_off: Collection[int]
    ) -> None:
        counts = faces["edges"].astype(np.intp)
        firsts = np.cumsum(counts) - counts
        low = np.floor(np.minimum.reduceat(texels, firsts) / _SPACING)
        sizes = np.ceil(np.maximum.reduceat(texels, firsts) / _SPACING) - low + 1
        self.has_block = is_lit & (sizes <= _MAX_BLOCK).all(axis=1)
        self.picture: Picture | None = None
        self.uvs = np.zeros_like(texels)
        if not self.has_block.any():
            return
        blocks = sizes[self.has_block].astype(np.intp)
        places, (width, height) = _pack(blocks)
        atlas = np.zeros((height, width, samples.shape[1]), np.uint8)
        _paint(atlas, places, blocks, faces[self.has_block], samples, styles_off)
        self.picture = Picture("L" if samples.shape[1] == 1 else "RGB", width, height, atlas.tobytes())
        shifts = 0.5 - low
        shifts[self.has_block] += places
        self.uvs = (texels / _SPACING + np.repeat(shifts, counts, axis=0)) / (width, height)


def _pack(sizes: Array) -> tuple[Array, tuple[int, int]]:
    """Each block's corner and the size of the whole, with the blocks in rows from the tallest down."""
    order = np.argsort(-sizes[:, 1], kind="stable")
    widths, heights = sizes[order].T
    row_length = max(math.isqrt(int((widths * heights).sum())), int(widths.max()))
    rows, xs = np.divmod(np.cumsum(widths) - widths, row_length)
    row_heights = heights[np.searchsorted(rows, np.arange(rows[-1] + 1))]
    places = np.empty_like(sizes)
    places[order] = np.column_stack([xs, (np.cumsum(row_heights) - row_heights)[rows]])
    # Rows of a multiple of four bytes are what graphics libraries expect.
    width, height = -(-int((xs + widths).max()) // 4) * 4, int(row_heights.sum())
    if max(width, height) > MAX_SIDE:
        raise BadData(f"its lightmaps need more than the limit of {MAX_SIDE} x {MAX_SIDE} pixels")
    return places, (width, height)


def _paint(
    atlas: Array, places: Array, sizes: Array, faces: Array, samples: Array, styles_off: Collection[int]
) -> None:
    """Adds up each face's styles, for all faces of one size at a time. A face with no samples is dark."""
    present = np.logical_and.accumulate(faces["styles"] != _NO_STYLE, axis=1) & (faces["light"] >= 0)[:, None]
    shining = present & ~np.isin(faces["styles"], list(styles_off))
    keys = sizes[:, 0] * (_MAX_BLOCK + 1) + sizes[:, 1]
    order = np.argsort(keys, kind="stable")
    for group in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
        width, height = sizes[group[0]].tolist()
        grid = np.arange(width * height).reshape(height, width)
        total = np.zeros((len(group), height, width, samples.shape[1]), np.float32)
        for layer, has_layer in enumerate(shining[group].T):
            if has_layer.any():
                starts = faces["light"][group[has_layer]].astype(np.intp) + layer * grid.size
                total[has_layer] += samples.take(starts[:, None, None] + grid, axis=0, mode="clip")
        xs, ys = places[group].T[:, :, None, None]
        atlas[ys + grid // width, xs + grid % width] = (total * _STEADY).clip(0, 255)
