"""A map from above, as arrays: its sectors' heights, and the sides of its lines."""

import numpy as np
from numpy.typing import NDArray

from modpipe.games.doom.records import RecordKind, Records
from modpipe.games.doom.skies import OPEN_SKY
from modpipe.games.sectors import sky_heights
from modpipe.problems.errors import BadData

Numbers = NDArray[np.float64]
Indices = NDArray[np.intp]

NONE = -1  # for a side or a sector that is not there
_PLANE_ALIGN = 181


class FloorPlan:
    """A linedef gives one edge for each side that it has. An edge's sector lies to its right."""

    def __init__(self, records: Records) -> None:
        self.records = records
        vertices = np.column_stack([self.numbers("vertex", "x"), self.numbers("vertex", "y")])
        ends = np.column_stack([self.indices("linedef", "v1"), self.indices("linedef", "v2")])
        if (wrong := np.flatnonzero(((ends < 0) | (ends >= len(vertices))).any(axis=1))).size:
            raise BadData(f"its linedef {wrong[0]} ends at a vertex that the level does not have")
        # The ports put up with a wrong number for a side or a sector, and real maps have some.
        sectors = self.indices("sidedef", "sector")
        sectors[(sectors < 0) | (sectors >= records.count("sector"))] = 0
        sides = np.column_stack([self.indices("linedef", "sidefront"), self.indices("linedef", "sideback")])
        sides[(sides < 0) | (sides >= len(sectors))] = NONE
        has_length = (vertices[ends[:, 0]] != vertices[ends[:, 1]]).any(axis=1)
        self.line, self.is_back = np.nonzero((sides != NONE) & has_length[:, None])
        if not self.line.size or not records.count("sector"):
            raise BadData("it has no walls")
        self.side: Indices = sides[self.line, self.is_back]
        self.sector: Indices = sectors[self.side]
        self.behind: Indices = np.append(sectors, NONE)[sides[self.line, 1 - self.is_back]]
        self.start: Numbers = vertices[ends[self.line, self.is_back]]
        self.end: Numbers = vertices[ends[self.line, 1 - self.is_back]]
        self.length: Numbers = np.hypot(*(self.end - self.start).T)
        self.light = self.numbers("sector", "lightlevel", 160)
        self.floor, self.ceiling = Planes(self, "floor"), Planes(self, "ceiling")
        self.sky_height = self._sky_heights()

    def numbers(self, kind: RecordKind, field: str, default: float = 0) -> Numbers:
        return np.array(self.records.numbers(kind, field, default), float)

    def indices(self, kind: RecordKind, field: str) -> Indices:
        return self.numbers(kind, field, NONE).astype(np.intp)

    def _sky_heights(self) -> Numbers:
        sky = self.ceiling.is_sky
        joined = (self.behind != NONE) & sky[self.sector] & sky[self.behind]
        pairs = zip(self.sector[joined].tolist(), self.behind[joined].tolist(), strict=True)
        return np.array(sky_heights(self.ceiling.height.tolist(), pairs))


class Planes:
    """The floors or the ceilings of all sectors. Textures go by `height` even where a plane slopes."""

    def __init__(self, plan: FloorPlan, which: str) -> None:
        self.which = which
        self.height = plan.numbers("sector", f"height{which}")
        self.flats = plan.records.names("sector", f"texture{which}")
        self.is_sky = np.array([name in OPEN_SKY for name in self.flats])
        self._slope = np.zeros((len(self.height), 2))
        self._base = self.height.copy()
        a, b, c, d = (plan.numbers("sector", f"{which}plane_{term}") for term in "abcd")
        given = abs(c) > 1e-6
        self._slope[given] = -np.column_stack([a, b])[given] / c[given, None]
        self._base[given] = -d[given] / c[given]
        if plan.records.has_hexen_specials:
            self._align(plan)

    def at(self, sectors: Indices, points: Numbers) -> Numbers:
        """The height of each sector's plane at its point."""
        return np.asarray(self._base[sectors] + (self._slope[sectors] * points).sum(axis=-1))

    def _align(self, plan: FloorPlan) -> None:
        """ZDoom's Plane_Align tilts a sector about its farthest corner to meet the one behind a line."""
        sloped = plan.indices("linedef", "arg0" if self.which == "floor" else "arg1")[plan.line] & 3
        special = plan.numbers("linedef", "special")[plan.line]
        edges = np.flatnonzero(
            (special == _PLANE_ALIGN) & (sloped == plan.is_back + 1) & (plan.behind != NONE)
        )
        order = np.argsort(plan.sector)
        firsts = np.searchsorted(plan.sector[order], np.arange(len(self.height) + 1))
        for sector, edge in dict(zip(plan.sector[edges].tolist(), edges.tolist(), strict=True)).items():
            along = (plan.end[edge] - plan.start[edge]) / plan.length[edge]
            across = np.array([along[1], -along[0]])
            distances = (plan.start[order[firsts[sector] : firsts[sector + 1]]] - plan.start[edge]) @ across
            if abs(farthest := distances[abs(distances).argmax()]) > 1e-6:
                meets = self.height[plan.behind[edge]]
                self._slope[sector] = across * (self.height[sector] - meets) / farthest
                self._base[sector] = meets - self._slope[sector] @ plan.start[edge]
