"""A map's walls: the upper, lower and middle part of each side, and the sky above them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from modpipe.games.doom.floor_plan import NONE, FloorPlan, Indices, Numbers, Planes
from modpipe.games.doom.painting import BLANK, Painter
from modpipe.games.mesh import Finish

Mask = NDArray[np.bool_]

_CONTRAST = 16  # Doom lightens walls that run north and darkens those that run east
_ENDS, _IS_TOP = [0, 1, 1, 0, 1, 0], np.array([False, False, True, False, True, True])  # a quad's corners


class _WallPart(NamedTuple):
    """The upper, lower or middle texture of each edge. Offsets and heights are in units."""

    numbers: Indices
    scale: Numbers
    offset: Numbers
    height: Numbers


class Walls:
    """Arrays have a row for each edge of the plan. Heights have a column for each of its two ends."""

    def __init__(self, plan: FloorPlan, painter: Painter, skies: Indices) -> None:
        self._plan = plan
        self._painter = painter
        self._skies = skies[plan.sector]
        self._ends = np.stack([plan.start, plan.end], axis=1)
        east, north = (plan.end - plan.start).T
        own = self._of_sides("light")
        relative = plan.light[plan.sector] + own + _CONTRAST * ((east == 0) * 1 - (north == 0))
        self._light = np.where(self._of_sides("lightabsolute"), own, relative)

    def add(self) -> None:
        plan = self._plan
        front, back, solid = plan.sector, plan.behind, plan.behind == NONE
        floor, ceiling = self._heights(plan.floor, front), self._heights(plan.ceiling, front)
        back_floor, back_ceiling = self._heights(plan.floor, back), self._heights(plan.ceiling, back)
        floors, ceilings = plan.floor.height, plan.ceiling.height
        from_top, from_bottom = self._of_lines("dontpegtop"), self._of_lines("dontpegbottom")
        under_sky = plan.ceiling.is_sky[front]
        between_skies = ~solid & under_sky & plan.ceiling.is_sky[back]
        roof = np.where(under_sky[:, None], plan.sky_height[front, None], ceiling)

        middle = self._part("mid", "texturemiddle")
        peg = np.where(from_bottom, floors[front] + middle.height, ceilings[front])
        self._draw(middle, solid, floor, ceiling, peg, "solid")

        upper = self._part("top", "texturetop")
        peg = np.where(from_top, ceilings[front], ceilings[back] + upper.height)
        self._step(
            upper, ~solid & ~between_skies, np.maximum(back_ceiling, floor), ceiling, peg, plan.ceiling
        )

        lower = self._part("bottom", "texturebottom")
        peg = np.where(from_bottom, ceilings[np.where(between_skies, back, front)], floors[back])
        top = np.minimum(back_floor, np.where(between_skies[:, None], roof, ceiling))
        self._step(lower, ~solid, floor, top, peg, plan.floor)

        # A see-through middle is drawn once from top to bottom, and only within the opening.
        low, high = np.maximum(floors[front], floors[back]), np.minimum(ceilings[front], ceilings[back])
        peg = np.where(from_bottom, low + middle.height, high)
        bottom = np.maximum(floor, back_floor)
        top = np.where(between_skies[:, None], roof, np.minimum(ceiling, back_ceiling))
        once = ~(self._of_lines("wrapmidtex") | (self._of_sides("wrapmidtex") > 0))[:, None]
        start = (peg + middle.offset[:, 1])[:, None]
        bottom = np.where(once, np.maximum(bottom, start - middle.height[:, None]), bottom)
        self._draw(middle, ~solid, bottom, np.where(once, np.minimum(top, start), top), peg, "cutout")

        # The sky closes what is left, and stands where two sectors under it have no opening between them.
        shut = between_skies & ((ceilings[back] <= floors[front]) | (floors[back] >= ceilings[front]))
        self._sky(under_sky & ~between_skies, np.maximum(ceiling, floor), roof)
        self._sky(shut, np.maximum(back_floor, floor), roof)

    def _step(
        self, part: _WallPart, where: Mask, bottom: Numbers, top: Numbers, peg: Numbers, planes: Planes
    ) -> None:
        """Where a step has no texture, Doom lets the flat behind it run over it."""
        bare = where & (part.numbers == BLANK)
        open_sky = planes.is_sky[self._plan.behind]
        self._sky(bare & open_sky, bottom, top)
        flats = self._painter.textures.numbers("flats", planes.flats)[self._plan.behind]
        numbers = np.where(bare & ~open_sky, flats, part.numbers)
        self._draw(part._replace(numbers=numbers), where, bottom, top, peg, "solid")

    def _part(self, suffix: str, field: str) -> _WallPart:
        textures = self._painter.textures
        numbers = textures.numbers("textures", self._plan.records.names("sidedef", field))[self._plan.side]
        size, scale, world_panning = textures.measure(numbers)
        own_scale = np.column_stack([self._of_sides(f"scale{axis}_{suffix}", 1) for axis in "xy"])
        scale = scale * np.where(abs(own_scale) > 1e-6, own_scale, 1)
        offset = np.column_stack(
            [self._of_sides(f"offset{axis}") + self._of_sides(f"offset{axis}_{suffix}") for axis in "xy"]
        )
        offset = np.where(world_panning[:, None], offset, offset / abs(scale))
        return _WallPart(numbers, scale, offset, size[:, 1] / abs(scale[:, 1]))

    def _draw(
        self, part: _WallPart, where: Mask, bottom: Numbers, top: Numbers, peg: Numbers, finish: Finish
    ) -> None:
        """`peg` is the height of the texture's top row, before its offset."""
        rows, corners = self._quads(where & (part.numbers != BLANK), bottom, top)
        size, _, _ = self._painter.textures.measure(part.numbers[rows])
        units = np.dstack([self._plan.length[rows, None] * _ENDS, peg[rows, None] - corners[..., 2]])
        uvs = (units + part.offset[rows, None]) * (part.scale[rows] / size)[:, None]
        self._painter.add(part.numbers[rows], corners, uvs, self._light[rows], finish)

    def _sky(self, where: Mask, bottom: Numbers, top: Numbers) -> None:
        rows, corners = self._quads(where, bottom, top)
        self._painter.add_sky(self._skies[rows], corners)

    def _quads(self, where: Mask, bottom: Numbers, top: Numbers) -> tuple[Indices, Numbers]:
        """The edges at which there is room between two heights, and the six corners of each."""
        rows = np.flatnonzero(where & (top > bottom).any(axis=1))
        heights = np.where(_IS_TOP, np.maximum(top, bottom)[rows][:, _ENDS], bottom[rows][:, _ENDS])
        return rows, np.dstack([self._ends[rows][:, _ENDS], heights])

    def _heights(self, planes: Planes, sectors: Indices) -> Numbers:
        return planes.at(sectors[:, None], self._ends)

    def _of_sides(self, field: str, default: float = 0) -> Numbers:
        return self._plan.numbers("sidedef", field, default)[self._plan.side]

    def _of_lines(self, flag: str) -> Mask:
        return np.asarray(self._plan.numbers("linedef", flag)[self._plan.line] > 0)
