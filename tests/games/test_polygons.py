import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modpipe.games.sectors import MAX_EDGES, triangulate
from modpipe.problems.errors import BadData


def ring(*points):
    return list(zip(points, points[1:] + points[:1], strict=True))


def square(x, y, side):
    return ring((x, y), (x, y + side), (x + side, y + side), (x + side, y))


def hole(x, y, side):
    return [(end, start) for start, end in square(x, y, side)]


def areas(edges):
    triangles = triangulate(edges)
    return np.linalg.det(triangles[:, 1:] - triangles[:, :1]) / 2


@pytest.mark.parametrize(
    ("edges", "area"),
    [
        (square(0, 0, 9) + hole(1, 1, 7) + square(2, 2, 5) + hole(3, 3, 1), 81 - 49 + 25 - 1),
        (square(0, 0, 2) + square(2, 2, 3), 13),
        (square(0, 0, 4) + ring((0, 0), (2, 1), (1, 2)), 14.5),
        (square(0, 0, 4) + square(1, 1, 1) + hole(1, 1, 1), 16),
        (square(0, 0, 4)[1:] + square(9, 0, 2)[:-1], 20),
        (square(0, 0, 4) + hole(9, 9, 1), 16),
        ([], 0),
    ],
    ids=["island", "touching", "hole at a corner", "both sides", "gaps", "hole outside", "nothing"],
)
def test_a_sector_is_covered_once(edges, area):
    assert areas(edges).sum() == pytest.approx(area) and (areas(edges) >= 0).all()


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.sets(st.tuples(st.integers(0, 5), st.integers(0, 5))), st.randoms())
def test_any_set_of_tiles_is_covered_whatever_the_order_of_edges(tiles, chance):
    edges = [edge for tile in sorted(tiles) for edge in square(*tile, 1)]
    chance.shuffle(edges)
    assert areas(edges).sum() == pytest.approx(len(tiles)) and (areas(edges) >= 0).all()


def test_a_huge_sector_is_refused():
    with pytest.raises(BadData, match="limit of 50,000 walls"):
        triangulate(((x, 0), (x + 1, 0)) for x in range(MAX_EDGES + 1))
