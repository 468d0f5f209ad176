"""A level's geometry, in one form for every game.

Space is glTF's: right-handed, with y up, in the game's own units. Seen from the front, which is the side that
the player sees, a triangle's corners run anticlockwise. A texture's top left is (0, 0), and its bottom right
is (1, 1), whatever the size of its replacement.
"""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike, NDArray

from modpipe.images.picture import Picture
from modpipe.problems.errors import BadData

Array = NDArray[Any]
Floats = NDArray[np.float32]
Finish = Literal["solid", "cutout", "liquid", "sky"]  # only a cutout is open where its texture is transparent
_Style = tuple[str, Finish, str | None, bool]  # texture, finish, overlay, and whether it has a lightmap

MAX_TRIANGLES = 2_000_000
_MAX_VALUE = 1e9  # far beyond any level, and small enough that products of two stay finite
_MIN_AREA = 1e-7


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


class Falloff(Struct, frozen=True, kw_only=True):
    """Light that dims with distance is drawn as `gain * light + offset + reach / max(depth, nearest)`."""

    gain: float
    offset: float
    reach: float
    nearest: float


class Panorama(Struct, frozen=True, kw_only=True):
    """How a sky's picture is wrapped around the player. A slope is the rise for each unit ahead."""

    repeats: float = 4.0  # how often it fits around the horizon
    horizon: float = 0.78  # how far down it the horizon lies, from 0 to 1
    slope: float = 0.0  # the one that its height spans; 0 keeps its pixels square
    tiled_to: float = 0.0  # the slope up to which it repeats above and below, if it does


class Mesh(Struct, frozen=True, kw_only=True):
    """In the `lightmap`, 128 shows a texture as painted and 255 twice as bright."""

    surfaces: list[Surface]
    camera: Camera
    units_per_metre: float
    lightmap: Picture | None = None
    sky: Literal["panorama", "layers"] = "panorama"  # wrapped around the player, or two layers that drift
    panorama: Panorama = Panorama()
    own_panoramas: dict[str, Panorama] = {}  # by texture, where each sky is placed in its own way
    falloff: Falloff | None = None
    still: frozenset[str] = frozenset()  # textures that rest on their first frame, as a closed door does

    def panorama_of(self, texture: str) -> Panorama:
        return self.own_panoramas.get(texture, self.panorama)

    def areas(self) -> dict[str, float]:
        """Each texture's area in square metres. Overlays count too, but skies do not."""
        areas: dict[str, float] = {}
        for surface in (one for one in self.surfaces if one.finish != "sky"):
            area = float(_triangle_areas(surface.positions).sum()) / self.units_per_metre**2
            for texture in filter(None, (surface.texture, surface.overlay)):
                areas[texture] = areas.get(texture, 0.0) + area
        return areas


class SurfaceBuilder:
    """Collects a level's polygons and triangles, and groups those that are drawn alike.

    Both `add` methods raise `BadData` once the level has too many triangles.
    """

    def __init__(self) -> None:
        self._polygons: dict[_Style, list[Sequence[float]]] = {}
        self._corner_counts: dict[_Style, list[int]] = {}
        self._triangles: dict[_Style, list[NDArray[np.float64]]] = {}
        self._count = 0

    def add_polygon(
        self,
        texture: str,
        positions: Sequence[Sequence[float]],
        uvs: Sequence[Sequence[float]],
        light: float | Sequence[float] = 1.0,
        *,
        finish: Finish = "solid",
        overlay: str | None = None,
        overlay_uvs: Sequence[Sequence[float]] = (),
    ) -> None:
        """A convex polygon, cut into a fan from its first corner. `light` is for all corners or for each."""
        count = len(positions)
        if count < 3:
            return
        self._reserve(count - 2)
        style = (texture, finish, overlay, False)
        lights = [light] * count if isinstance(light, int | float) else light
        corners = zip(positions, uvs, lights, overlay_uvs if overlay else [()] * count, strict=True)
        self._polygons.setdefault(style, []).extend([(*p, *uv, lit, *over) for p, uv, lit, over in corners])
        self._corner_counts.setdefault(style, []).append(count)

    def add_triangles(
        self,
        texture: str,
        positions: ArrayLike,
        uvs: ArrayLike,
        light: ArrayLike = 1.0,
        *,
        finish: Finish = "solid",
        overlay: str | None = None,
        overlay_uvs: ArrayLike = (),
        lightmap_uvs: ArrayLike | None = None,
    ) -> None:
        """Arrays as in a `Surface`. `light` is for all corners or for each."""
        points = np.reshape(positions, (-1, 3))
        self._reserve(len(points) // 3)
        pairs = [overlay_uvs] * bool(overlay) + ([] if lightmap_uvs is None else [lightmap_uvs])
        columns = [points, np.reshape(uvs, (-1, 2)), np.broadcast_to(np.ravel(light), len(points))]
        rows = np.column_stack(columns + [np.reshape(pair, (-1, 2)) for pair in pairs])
        self._triangles.setdefault((texture, finish, overlay, lightmap_uvs is not None), []).append(rows)

    def surfaces(self) -> list[Surface]:
        """Without the triangles that have no area, or a number in them that is absurd or not finite."""
        surfaces = []
        for style in self._polygons | self._triangles:
            parts = list(self._triangles.get(style, ()))
            if style in self._polygons:
                parts.append(np.array(self._polygons[style], float)[fans(self._corner_counts[style])])
            if len(rows := _sound_triangles(np.concatenate(parts))):
                surfaces.append(_surface(style, rows))
        return surfaces

    def _reserve(self, triangles: int) -> None:
        self._count += triangles
        check_triangle_count(self._count)


def check_triangle_count(count: int) -> None:
    """Call before making room for triangles whose number comes from a file."""
    if count > MAX_TRIANGLES:
        raise BadData(f"it has more than the limit of {MAX_TRIANGLES:,} triangles")


def fans(corner_counts: ArrayLike) -> NDArray[np.intp]:
    """For polygons of three or more corners that lie end to end in an array, the rows of their triangles."""
    counts = np.asarray(corner_counts, np.intp)
    polygon = np.repeat(np.arange(len(counts)), counts - 2)
    first = (np.cumsum(counts) - counts)[polygon]
    second = np.arange(len(polygon)) + 2 * polygon + 1
    return np.column_stack([first, second, second + 1]).ravel()


def _triangle_areas(positions: Floats) -> NDArray[np.float64]:
    a, b, c = positions.astype(float).reshape(-1, 3, 3).transpose(1, 0, 2)
    return np.asarray(np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2)


def _sound_triangles(rows: NDArray[np.float64]) -> Floats:
    width = rows.shape[1]
    triangles = rows.reshape(-1, 3 * width)
    finite = triangles[(abs(triangles) <= _MAX_VALUE).all(axis=1)].astype(np.float32).reshape(-1, width)
    return finite[np.repeat(_triangle_areas(finite[:, :3]) > _MIN_AREA, 3)]


def _surface(style: _Style, rows: Floats) -> Surface:
    texture, finish, overlay, has_lightmap = style
    return Surface(
        texture=texture,
        finish=finish,
        positions=rows[:, :3].copy(),
        uvs=rows[:, 3:5].copy(),
        light=rows[:, 5].clip(0, 1),
        overlay=overlay,
        overlay_uvs=rows[:, 6:8].copy() if overlay else None,
        lightmap_uvs=rows[:, -2:].copy() if has_lightmap else None,
    )
