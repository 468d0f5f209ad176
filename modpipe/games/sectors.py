"""What the games with sectors share: a floor as triangles, and the height of the sky."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain
from math import dist

import numpy as np
from mapbox_earcut import triangulate_float64
from numpy.typing import NDArray

from modpipe.problems.errors import BadData

Point = tuple[float, float]
Edge = tuple[Point, Point]

MAX_EDGES = 50_000
_GAPS_COMPARED = 64


def triangulate(edges: Iterable[Edge]) -> NDArray[np.float64]:
    """Anticlockwise triangles, in an array of shape (n, 3, 2).

    The edges come in any order, and each has the sector on its right. Gaps between them are closed, and an
    edge that has the sector on both sides is ignored.
    """
    counts = Counter(edges)
    if counts.total() > MAX_EDGES:
        raise BadData(f"one of its sectors has more than the limit of {MAX_EDGES:,} walls")
    border = [(start, end) for start, end in counts if (end, start) not in counts]
    loops = sorted(
        ((_clockwise_area(loop), loop) for loop in _loops(border + _bridges(border))), reverse=True
    )
    holes = [loop for area, loop in loops if area < 0]
    # A hole may touch its outline at a corner, so it is located by the middle of its first edge.
    places = np.array([np.add(hole[0], hole[1]) / 2 for hole in holes])
    free = np.arange(len(holes))
    triangles = [np.empty((0, 3, 2))]
    # Smallest first, so that an island gets its own holes before the outline around it can.
    for outline in reversed([loop for area, loop in loops if area > 0]):
        rings = [outline]
        if len(free):
            inside = _inside(outline, *places[free].T)
            rings += [holes[number] for number in free[inside]]
            free = free[~inside]
        points = np.array(list(chain(*rings)), float)
        ends = np.array(list(accumulate(map(len, rings))), np.uint32)
        triangles.append(points[triangulate_float64(points, ends)].reshape(-1, 3, 2))
    return np.concatenate(triangles)


def sky_heights(heights: Sequence[float], joined: Iterable[tuple[int, int]]) -> list[float]:
    """Raises sectors that are `joined` under one open sky to the height of the highest among them.

    The games draw no ceiling there, so a sky that stayed low would hide the tall buildings behind it.
    """
    neighbours: dict[int, list[int]] = defaultdict(list)
    for one, other in joined:
        neighbours[one].append(other)
        neighbours[other].append(one)
    raised = list(heights)
    for highest in sorted(neighbours, key=heights.__getitem__, reverse=True):
        group = [highest] if highest in neighbours else []
        for sector in group:  # the list grows until it holds all that adjoin
            group += neighbours.pop(sector, ())
            raised[sector] = heights[highest]
    return raised


def _bridges(edges: list[Edge]) -> list[Edge]:
    """Edges from each dead end to a near point that too few edges lead to."""
    leaving, arriving = Counter(start for start, _ in edges), Counter(end for _, end in edges)
    starts = list((leaving - arriving).elements())
    bridges = []
    for end in reversed(list((arriving - leaving).elements())):
        candidates = range(max(0, len(starts) - _GAPS_COMPARED), len(starts))
        bridges.append((end, starts.pop(min(candidates, key=lambda number: dist(end, starts[number])))))
    return bridges


def _loops(edges: list[Edge]) -> Iterator[list[Point]]:
    """Closed loops that visit no point twice. As many edges must lead to each point as lead away from it."""
    onward = defaultdict(list)
    for start, end in edges:
        onward[start].append(end)
    for first in list(onward):
        path, places = [first], {first: 0}
        while onward[path[-1]]:
            point = onward[path[-1]].pop()
            if point not in places:
                places[point] = len(path)
                path.append(point)
                continue
            yield path[places[point] :]
            while path[-1] != point:
                del places[path.pop()]


def _clockwise_area(loop: list[Point]) -> float:
    return sum(x1 * y0 - x0 * y1 for (x0, y0), (x1, y1) in zip(loop, loop[1:] + loop[:1], strict=True)) / 2


def _inside(outline: list[Point], x: NDArray[np.float64], y: NDArray[np.float64]) -> NDArray[np.bool_]:
    inside = np.zeros(len(x), bool)
    for (x0, y0), (x1, y1) in zip(outline, outline[1:] + outline[:1], strict=True):
        if y0 != y1:
            inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return inside
