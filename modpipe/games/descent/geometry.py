"""A level's sides as a mesh."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from modpipe.games.descent.level import CUSTOM_SHAPES_VERSION, Mine, Side
from modpipe.games.descent.objects import read_objects
from modpipe.games.descent.table import FIX
from modpipe.games.mesh import Array, Camera, Mesh, SurfaceBuilder
from modpipe.problems.errors import BadData

FIELD_OF_VIEW = 73.7
UNITS_PER_METRE = 4.0  # the games name no scale; this makes the usual tunnel five metres wide


_TO_MESH = np.array([1, 1, -1]) / FIX  # the games' space is left-handed
# Which of its segment's vertices each side has, clockwise as seen from inside.
_CORNERS = np.array([[7, 6, 2, 3], [0, 4, 7, 3], [0, 1, 5, 4], [2, 6, 5, 1], [4, 5, 6, 7], [3, 2, 1, 0]])
# A side's two triangles, anticlockwise, for a cut from corner 0 to 2 and for one from 1 to 3.
_TRIANGLES = np.array([[0, 2, 1, 0, 3, 2], [3, 1, 0, 1, 3, 2]])
_UV_ONE, _LIGHT_ONE = 2048, 32768


def mine_mesh(mine: Mine, names: Mapping[int, str], unlit: Collection[int], still: frozenset[str]) -> Mesh:
    """`names` and `unlit` go by texture number."""
    objects = read_objects(mine)
    sides = [side for side in mine.sides if side.wall not in objects.invisible_walls]
    if not sides:
        raise BadData("it has no segments with anything to see")
    numbers = _vertex_numbers(mine, sides)
    corners = np.frombuffer(mine.data, "<i4", 3 * mine.vertices, mine.vertices_at).reshape(-1, 3)[numbers]
    corners = corners * _TO_MESH
    stored = _fields(mine, [side.uvs_at for side in sides], "<i2", 12).reshape(-1, 4, 3)
    uvs, light = stored[..., :2] / _UV_ONE, stored[..., 2].astype(np.uint16) / _LIGHT_ONE
    light[[side.texture in unlit for side in sides]] = 1
    overlay_uvs = _turned(uvs, np.array([side.turns for side in sides]))
    triangles = _TRIANGLES[_cuts(corners, numbers, np.array([side.wall >= 0 for side in sides]))]

    alike = defaultdict(list)
    for row, side in enumerate(sides):
        alike[side.texture, side.overlay, side.wall >= 0].append(row)
    builder = SurfaceBuilder()
    for (texture, overlay, has_wall), rows in alike.items():
        chosen = np.array(rows)[:, None], triangles[rows]
        builder.add_triangles(
            names[texture],
            corners[chosen],
            uvs[chosen],
            light[chosen],
            finish="cutout" if has_wall else "solid",
            overlay=names[overlay] if overlay else None,
            overlay_uvs=overlay_uvs[chosen],
        )
    first_segment = corners[[side.vertices_at == sides[0].vertices_at for side in sides]]
    camera = _camera(objects.start, first_segment.mean(axis=(0, 1)))
    return Mesh(surfaces=builder.surfaces(), camera=camera, units_per_metre=UNITS_PER_METRE, still=still)


def _fields(mine: Mine, starts: Sequence[int], kind: str, count: int) -> Array:
    """A row of `count` numbers from each of these places in the file."""
    size = np.dtype(kind).itemsize * count
    windows = np.lib.stride_tricks.sliding_window_view(np.frombuffer(mine.data, np.uint8), size)
    return windows[starts].view(kind)


def _vertex_numbers(mine: Mine, sides: Sequence[Side]) -> Array:
    """Four for each side. A lacking corner repeats the first, which leaves a triangle or nothing."""
    of_segment = _fields(mine, [side.vertices_at for side in sides], "<u2", 8)
    if mine.version >= CUSTOM_SHAPES_VERSION:
        corners = _fields(mine, [side.corners_at for side in sides], "u1", 4)
    else:
        corners = _CORNERS[[side.number for side in sides]]
    lacking = corners > 7
    numbers = np.take_along_axis(of_segment, np.where(lacking, corners[:, :1] & 7, corners), axis=1)
    numbers[lacking.sum(axis=1) > 1] = 0
    if numbers.max() >= mine.vertices:
        raise BadData(f"a segment uses vertex {numbers.max():,}, but there are only {mine.vertices:,}")
    return numbers


def _cuts(corners: Array, numbers: Array, shared: Array) -> Array:
    """Which diagonal cuts each side, as a row of `_TRIANGLES`.

    A bent side is cut so that its segment stays convex. One that two segments share is cut from its lowest
    vertex number, so that both cut it alike.
    """
    first, second, third, fourth = corners.transpose(1, 0, 2)
    inwards = np.cross(third - first, second - first)
    bulges = (inwards * (fourth - second)).sum(axis=1) < 0
    return np.asarray(np.where(shared, numbers.argmin(axis=1) % 2, bulges))


def _turned(uvs: Array, turns: Array) -> Array:
    u, v = uvs[..., 0], uvs[..., 1]
    pairs = ((u, v), (1 - v, u), (1 - u, 1 - v), (v, 1 - u))
    return np.asarray(np.choose(turns[:, None, None], [np.stack(pair, axis=-1) for pair in pairs]))


def _camera(start: Sequence[int] | None, fallback: Array) -> Camera:
    position, up, forward = fallback, np.array([0.0, 1.0, 0.0]), np.array([0.0, 0.0, -1.0])
    if start:
        position, _, ship_up, ship_forward = np.reshape(start, (4, 3)) * _TO_MESH
        if np.linalg.norm(np.cross(ship_up, ship_forward)) > 0.01:
            up, forward = ship_up / np.linalg.norm(ship_up), ship_forward / np.linalg.norm(ship_forward)
    eye, ahead, above = (tuple(vector.tolist()) for vector in (position, forward, up))
    return Camera(position=eye, forward=ahead, up=above, field_of_view=FIELD_OF_VIEW)
