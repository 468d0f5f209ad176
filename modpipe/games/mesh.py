"""A level's geometry, in one form for every game.

Space is glTF's: right-handed, with y up, in the game's own units. Seen from the front, which is the side that
the player sees, a triangle's corners run anticlockwise. A texture's top left is (0, 0), and its bottom right
is (1, 1), whatever the size of its replacement.
"""

from typing import Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from modpipe.images.picture import Picture

Floats = NDArray[np.float32]
Finish = Literal["solid", "cutout", "liquid", "sky"]  # only a cutout is open where its texture is transparent

MAX_TRIANGLES = 2_000_000


class Surface(Struct, frozen=True, kw_only=True):
    """All the triangles that are drawn alike. Each array has one row for each corner of each triangle."""

    texture: str  # an asset's key, or the name of a texture that the game's data lacks
    finish: Finish = "solid"
    positions: Floats  # x, y, z
    uvs: Floats
    light: Floats  # from 0, the darkest row of the colormap, to 1, which shows the texture as painted
    lightmap_uvs: Floats | None = None  # then the mesh's lightmap multiplies `light`
    overlay: str | None = None  # drawn over `texture`; where it has the key colour, both are open
    overlay_uvs: Floats | None = None


class Camera(Struct, frozen=True, kw_only=True):
    """The player's eye at the start of the level."""

    position: tuple[float, float, float]
    forward: tuple[float, float, float]
    up: tuple[float, float, float] = (0.0, 1.0, 0.0)
    field_of_view: float = 90.0  # across a 4:3 screen, in degrees
    stretch: float = 1.0  # how much taller than wide the game's screen shows a square


class Mesh(Struct, frozen=True, kw_only=True):
    """In the `lightmap`, 128 shows a texture as painted and 255 twice as bright."""

    surfaces: list[Surface]
    camera: Camera
    units_per_metre: float
    lightmap: Picture | None = None
    sky: Literal["panorama", "layers"] = "panorama"  # wrapped around the player, or two layers that drift
    sky_repeats: float = 4.0  # how often a panorama fits around the horizon
