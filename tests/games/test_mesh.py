"""The builder that every game collects its geometry with."""

import math

import numpy as np
import pytest

from modpipe.games import mesh
from modpipe.games.mesh import Camera, Mesh, SurfaceBuilder
from modpipe.problems.errors import BadData

SQUARE = [(0, 0, 0), (4, 0, 0), (4, 4, 0), (0, 4, 0)]
UVS = [(0, 1), (1, 1), (1, 0), (0, 0)]


def test_what_is_drawn_alike_becomes_one_surface():
    builder = SurfaceBuilder()
    builder.add_polygon("wall", SQUARE, UVS, [0, 0.25, 0.5, 2])
    builder.add_polygon("wall", SQUARE[:3], UVS[:3], 0.5)
    builder.add_triangles("wall", SQUARE[:3], UVS[:3])
    builder.add_polygon("wall", SQUARE, UVS, overlay="lamp", overlay_uvs=UVS[::-1])
    builder.add_triangles("wall", SQUARE[:3], UVS[:3], lightmap_uvs=UVS[1:])
    plain, overlaid, lit = surfaces = builder.surfaces()
    assert plain.positions.tolist() == np.take(SQUARE, [0, 1, 2, 0, 1, 2, 0, 2, 3, 0, 1, 2], 0).tolist()
    assert plain.light.tolist() == [1, 1, 1, 0, 0.25, 0.5, 0, 0.5, 1, 0.5, 0.5, 0.5]
    assert overlaid.overlay_uvs[:3].tolist() == [[0, 0], [1, 0], [1, 1]]
    assert lit.lightmap_uvs.tolist() == [[1, 1], [1, 0], [0, 0]]
    camera = Camera(position=(0, 0, 0), forward=(0, 0, -1))
    assert Mesh(surfaces=surfaces, camera=camera, units_per_metre=2).areas() == {"wall": 14, "lamp": 4}


@pytest.mark.parametrize("corner", [(8, 0, 0), (math.nan, 1, 0), (0, math.inf, 0), (0, 1e300, 0)])
def test_flat_and_absurd_triangles_are_dropped(corner):
    builder = SurfaceBuilder()
    builder.add_polygon("wall", [*SQUARE[:2], corner], UVS[:3])
    assert builder.surfaces() == []


def test_too_many_triangles_are_refused(monkeypatch):
    monkeypatch.setattr(mesh, "MAX_TRIANGLES", 2)
    builder = SurfaceBuilder()
    builder.add_polygon("wall", SQUARE, UVS)
    with pytest.raises(BadData, match="limit of 2 triangles"):
        builder.add_triangles("floor", SQUARE[:3], UVS[:3])
