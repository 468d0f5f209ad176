"""Flaws at the edges of a picture: a seam where it repeats, and a coloured fringe round its holes."""

from itertools import product

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from modpipe.images.picture import KEY_COLOUR
from modpipe.materials.repaints.comparison import Sides
from modpipe.materials.repaints.holes import Holes
from modpipe.materials.repaints.texels import Mask, Uint8s, around

_AXES: dict[Sides, int] = {"left and right": 1, "top and bottom": 0}
_LINES = 256  # a sample of this many rows or columns is enough
# The colours that games and paint programs put behind holes
_BACKDROPS = {"purple": KEY_COLOUR, "magenta": (255, 0, 255), "cyan": (0, 255, 255), "green": (0, 255, 0)}


def tiling_sides(image: Image.Image, holes: Holes) -> tuple[Sides, ...]:
    """The pairs of sides that meet with no more of a step than is usual within the picture."""
    visible = ~holes.both
    steps = {sides: _steps(image, visible, axis) for sides, axis in _AXES.items()}
    return tuple(
        sides for sides, (wrap, inner) in steps.items() if 0 <= 4 * wrap <= 5 * _rank(inner, 75) + 32
    )


def seams(image: Image.Image, holes: Holes, tiling: tuple[Sides, ...]) -> list[Sides]:
    """Those of these pairs of sides that meet with a visible step, larger than those within the picture."""
    visible = ~holes.both
    steps = {sides: _steps(image, visible, _AXES[sides]) for sides in tiling}
    return [sides for sides, (wrap, inner) in steps.items() if 2 * wrap > max(3 * _rank(inner, 99), 128)]


def fringe(image: Image.Image, holes: Holes, share: int = 50) -> str | None:
    """The name of a backdrop's colour that tints more than `share` percent of the holes' rim."""
    hole = holes.both
    if not hole.any():
        return None
    near = around(hole, np.maximum)
    pixels = np.asarray(image)
    rims: list[Uint8s] = [pixels[near & ~hole]]
    if image.mode == "RGBA":  # a soft edge is tinted most where it fades out
        rims.append(pixels[holes.clear & (pixels[..., 3] >= 32)])
    for (name, colour), rim in product(_BACKDROPS.items(), rims):
        if len(rim) >= 16 and (tinted := _tinted(rim, colour)) > share:
            inner = pixels[around(near, np.maximum, 6) & ~around(near, np.maximum, 2)]
            if len(inner) >= 16 and tinted - 2 * _tinted(inner, colour) > share:
                return name
    return None


def _tinted(pixels: Uint8s, backdrop: tuple[int, int, int]) -> int:
    """The percentage whose hue is the backdrop's: its strong channels all stand above its weak ones."""
    colours, strong = pixels[:, :3].astype(np.int16), np.array(backdrop) > 100
    lead = colours[:, strong].min(axis=1) - colours[:, ~strong].max(axis=1)
    enough = (max(backdrop) - min(backdrop)) // 6
    return 100 * int(np.count_nonzero(lead >= enough)) // len(colours)


def _steps(image: Image.Image, visible: Mask, axis: int) -> tuple[int, NDArray[np.int64]]:
    """The mean step in colour, in 16ths, from the last line to the first and between all others.

    The first is -1 if holes keep the sides from meeting.
    """
    stride = -(-visible.shape[1 - axis] // _LINES)
    pixels = np.asarray(image)[..., :3].swapaxes(0, axis)[:, ::stride].astype(np.int16)
    shown = visible.swapaxes(0, axis)[:, ::stride]
    both = shown & np.roll(shown, 1, axis=0)
    red, green, blue = np.abs(pixels - np.roll(pixels, 1, axis=0)).transpose(2, 0, 1)
    totals = (np.maximum(np.maximum(red, green), blue) * both).sum(axis=1, dtype=np.int64)
    steps = 16 * totals // np.maximum(both.sum(axis=1), 1)
    meeting = 4 * both.sum(axis=1) >= both.shape[1]
    inner = steps[1:][meeting[1:]]
    return int(steps[0]) if meeting[0] and len(inner) > 2 else -1, inner


def _rank(values: NDArray[np.int64], percent: int) -> int:
    return int(np.sort(values)[len(values) * percent // 100]) if len(values) else 0
