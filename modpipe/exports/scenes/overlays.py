"""Where an overlay has the key colour, the texture beneath is open too. In glTF it needs holes of its own."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from modpipe.games.mesh import Floats


def holes_beneath(
    key_mask: Image.Image, uvs: Floats, overlay_uvs: Floats
) -> Iterator[tuple[NDArray[np.bool_], Image.Image]]:
    """For each way in which the overlay is turned: the corners that have it so, and the turned mask."""
    corners = np.column_stack([uvs, np.ones(len(uvs))]).reshape(-1, 3, 3)
    # A quarter turn or a flip is a matrix of whole numbers. A shift by whole tiles changes nothing.
    turns = np.rint(np.linalg.pinv(corners) @ overlay_uvs.reshape(-1, 3, 2))[:, :2].clip(-1, 1).astype(int)
    side = max(key_mask.size)
    square = key_mask.resize((side, side), Image.Resampling.NEAREST)
    for turn in np.unique(turns, axis=0):
        (a, d), (b, e) = turn.tolist()
        matrix = (a, b, side * (a + b < 0), d, e, side * (d + e < 0))
        turned = square.transform(square.size, Image.Transform.AFFINE, matrix)
        yield np.repeat((turns == turn).all(axis=(1, 2)), 3), turned
