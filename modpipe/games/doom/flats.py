"""A map's floors and ceilings."""

import numpy as np

from modpipe.games.doom.floor_plan import FloorPlan, Indices, Numbers, Planes
from modpipe.games.doom.painting import Painter
from modpipe.games.sectors import Edge, triangulate
from modpipe.problems.errors import BadData


class Flats:
    """Arrays have a row for each triangle of each sector.

    A sector that has itself on both sides of its lines gets none, and shows the flats around it.
    """

    def __init__(self, plan: FloorPlan) -> None:
        self._plan = plan
        edges: dict[int, list[Edge]] = {}
        ends = np.hstack([plan.start, plan.end]).T.tolist()
        for sector, x0, y0, x1, y1 in zip(plan.sector.tolist(), *ends, strict=True):
            edges.setdefault(sector, []).append(((x0, y0), (x1, y1)))
        triangles = [triangulate(border) for border in edges.values()]
        self._corners = np.concatenate(triangles)
        self._sectors: Indices = np.repeat(list(edges), [len(some) for some in triangles])
        if not self._sectors.size:
            raise BadData("its lines enclose no sector")

    def add(self, painter: Painter, skies: Indices) -> None:
        self._add(painter, skies, self._plan.floor, self._corners)
        self._add(painter, skies, self._plan.ceiling, self._corners[:, ::-1])

    def floor_at(self, x: float, y: float) -> float:
        """The height of the floor there, or of one close by if there is none."""
        rays = self._corners - (x, y)
        inside = (_cross(rays, np.roll(rays, -1, axis=1)) >= 0).all(axis=1) & (self._sizes() > 0)
        triangle = inside.argmax() if inside.any() else abs(rays).sum(axis=2).min(axis=1).argmin()
        return float(self._plan.floor.at(self._sectors[[triangle]], np.array([[x, y]]))[0])

    def open_place(self) -> tuple[float, float]:
        x, y = self._corners[self._sizes().argmax()].mean(axis=0).tolist()
        return x, y

    def _sizes(self) -> Numbers:
        """Twice each triangle's area."""
        sides = np.diff(self._corners, axis=1)
        return _cross(sides[:, 0], sides[:, 1])

    def _add(self, painter: Painter, skies: Indices, planes: Planes, corners: Numbers) -> None:
        plan, sectors, which = self._plan, self._sectors, planes.which

        def field(name: str, default: float = 0) -> Numbers:
            return plan.numbers("sector", name, default)[sectors]

        numbers = painter.textures.numbers("flats", planes.flats)[sectors]
        size, scale, _ = painter.textures.measure(numbers)
        scale = scale * np.column_stack([field(f"xscale{which}", 1), field(f"yscale{which}", 1)])
        panning = np.column_stack([field(f"xpanning{which}"), field(f"ypanning{which}")])
        turned = corners @ [1, 1j] * np.exp(1j * np.radians(field(f"rotation{which}")))[:, None]
        uvs = (np.dstack([turned.real, -turned.imag]) + panning[:, None]) * (scale / size)[:, None]
        light = field(f"light{which}") + np.where(field(f"light{which}absolute"), 0, plan.light[sectors])

        sky = planes.is_sky[sectors]
        heights = planes.at(sectors[:, None], corners)
        if planes is plan.ceiling:
            heights[sky] = plan.sky_height[sectors[sky], None]
        points = np.dstack([corners, heights])
        painter.add(numbers[~sky], points[~sky], uvs[~sky], light[~sky], "solid")
        painter.add_sky(skies[sectors[sky]], points[sky])


def _cross(one: Numbers, other: Numbers) -> Numbers:
    return np.asarray(one[..., 0] * other[..., 1] - one[..., 1] * other[..., 0])
