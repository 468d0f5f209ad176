"""A level's sectors as a mesh, drawn as The Force Engine draws them."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np
from msgspec import Struct

from modpipe.games.asset import Asset
from modpipe.games.dark_forces import lev
from modpipe.games.dark_forces.bm import Bm
from modpipe.games.dark_forces.lev import Placed, Sector, Wall
from modpipe.games.dark_forces.objects import Start
from modpipe.games.mesh import Camera, Finish, Mesh, Panorama, SurfaceBuilder
from modpipe.games.sectors import sky_heights, triangulate
from modpipe.problems.errors import BadData

UNITS_PER_METRE = 4.0
EYE_HEIGHT = 5.8

_PIXELS_PER_UNIT = 8
_FULL_LIGHT = 31
_SIGN_GAP = 0.03  # between a sign and its wall, so that the two do not flicker
_HORIZON_ROW, _FOCAL_LENGTH = 100, 160  # of the game's screen, on which a sky's pixel is one pixel
_STEEPEST_SKY = 1.4  # about the slope at the top of the screen, for a player who looks up


class SizedTexture(Struct, frozen=True):
    """Its size is in the level's units. That of a texture which the game's data lacks is a guess."""

    key: str
    width: float = 8
    height: float = 8
    is_switch: bool = False


def texture_of(key: str, asset: Asset | None) -> SizedTexture:
    if isinstance(asset, Bm):
        with suppress(BadData):  # it is reported where its pixels are needed
            width, height = asset.size()
            return SizedTexture(key, width / _PIXELS_PER_UNIT, height / _PIXELS_PER_UNIT, asset.is_switch)
    return SizedTexture(key)


def level_mesh(
    sectors: Sequence[Sector], textures: Mapping[int, SizedTexture], start: Start | None, parallax: float
) -> Mesh:
    """`textures` goes by the numbers in the level's table."""
    drawing = _Drawing(sectors, textures)
    for number in range(len(sectors)):
        drawing.add_sector(number)
    if not (surfaces := drawing.builder.surfaces()):
        raise BadData("it has no sectors with anything to see")
    skies = Counter(
        (textures[placed.number], placed.y)
        for sector in sectors
        for flag, placed in ((lev.EXTERIOR, sector.ceiling_texture), (lev.PIT, sector.floor_texture))
        if sector.flags & flag and placed.number in textures
    )
    # Of the offsets that a sky has in different sectors, the commonest comes last and so holds.
    panoramas = {sky.key: _panorama(sky, offset, parallax) for (sky, offset), _ in skies.most_common()[::-1]}
    return Mesh(
        surfaces=surfaces,
        camera=_camera(start or _first_room(sectors)),
        units_per_metre=UNITS_PER_METRE,
        own_panoramas=panoramas,
        still=frozenset(texture.key for texture in textures.values() if texture.is_switch),
    )


def _panorama(sky: SizedTexture, offset: float, parallax: float) -> Panorama:
    width, height = sky.width * _PIXELS_PER_UNIT, sky.height * _PIXELS_PER_UNIT
    return Panorama(
        repeats=-(parallax / width or 1),  # negative, since its columns count towards the right
        horizon=(_HORIZON_ROW + offset) / height % 1 or 1,
        slope=height / _FOCAL_LENGTH,
        tiled_to=_STEEPEST_SKY,
    )


class _WallPart(Struct, frozen=True):
    """A piece of a wall between two heights. Its texture's lowest row lies at `base`, before its offset."""

    texture: Placed
    low: float
    high: float
    base: float = 0
    finish: Finish = "solid"


class _Drawing:
    def __init__(self, sectors: Sequence[Sector], textures: Mapping[int, SizedTexture]) -> None:
        self.builder = SurfaceBuilder()
        self._sectors = sectors
        self._textures = textures
        ceilings, depths = [sector.ceiling for sector in sectors], [-sector.floor for sector in sectors]
        self._tops = sky_heights(ceilings, _joined(sectors, lev.EXTERIOR, lev.EXTERIOR_ADJOIN))
        depths = sky_heights(depths, _joined(sectors, lev.PIT, lev.PIT_ADJOIN))
        self._bottoms = [-depth for depth in depths]

    def add_sector(self, number: int) -> None:
        sector = self._sectors[number]
        if self._tops[number] > self._bottoms[number]:
            corners = triangulate((wall.left, wall.right) for wall in sector.walls).reshape(-1, 2)
            self._add_flat(sector, sector.floor_texture, corners, self._bottoms[number], lev.PIT)
            self._add_flat(sector, sector.ceiling_texture, corners[::-1], self._tops[number], lev.EXTERIOR)
            for wall in sector.walls:
                self._add_wall(number, wall)

    def _add_flat(self, sector: Sector, placed: Placed, corners: np.ndarray, height: float, sky: int) -> None:
        if texture := self._textures.get(placed.number):
            positions = np.insert(corners * (1, -1), 1, height, axis=1)
            uvs = ((placed.x, placed.y) - corners) / (texture.width, texture.height)
            if sector.flags & sky:
                self.builder.add_triangles(texture.key, positions, uvs, finish="sky")
            else:
                self.builder.add_triangles(texture.key, positions, uvs, sector.light / _FULL_LIGHT)

    def _add_wall(self, number: int, wall: Wall) -> None:
        sector = self._sectors[number]
        if not (length := math.dist(wall.left, wall.right)):
            return
        light = 1 if sector.light >= _FULL_LIGHT else (sector.light + wall.light) / _FULL_LIGHT
        parts = [part for part in self._parts(number, wall) if part.high > part.low]
        for part in parts:
            if texture := self._textures.get(part.texture.number):
                origin = -part.texture.x, part.base - part.texture.y
                lit, flipped = 1 if part.finish == "sky" else light, bool(wall.flags & lev.FLIPPED)
                self._add_quad(
                    wall, texture, origin, (0, length, part.low, part.high), lit, part.finish, flipped
                )
        holder = next((part for part in parts if part.finish == "solid"), None)
        if holder and (sign := self._textures.get(wall.sign.number)):
            left, low = wall.sign.x - holder.texture.x, holder.base - wall.sign.y
            right, high = min(length, left + sign.width), min(holder.high, low + sign.height)
            box = max(0, left), right, max(holder.low, low), high
            if box[0] < right and box[2] < high:
                lit = 1 if wall.flags & lev.LIT_SIGN else light
                self._add_quad(wall, sign, (left, low), box, lit, "cutout", gap=_SIGN_GAP)

    def _parts(self, number: int, wall: Wall) -> list[_WallPart]:
        """The lower part comes first, since a sign goes on it if there is one."""
        here, bottom, top = self._sectors[number], self._bottoms[number], self._tops[number]
        floor, ceiling = here.floor, here.ceiling
        pit = _WallPart(here.floor_texture, bottom, floor, finish="sky")
        sky = _WallPart(here.ceiling_texture, ceiling, top, finish="sky")
        has_walls = not (here.flags & lev.NO_WALLS and here.flags & (lev.EXTERIOR | lev.PIT))
        if wall.adjoin < 0:
            if has_walls:
                return [_WallPart(wall.middle, floor, ceiling, floor), pit, sky]
            backdrop = here.ceiling_texture if here.flags & lev.EXTERIOR else here.floor_texture
            return [_WallPart(backdrop, bottom, top, finish="sky")]

        behind = self._sectors[wall.adjoin]
        sill, lintel = min(ceiling, max(floor, behind.floor)), max(floor, min(ceiling, behind.ceiling))
        if has_walls and not behind.flags & lev.PIT_ADJOIN:
            parts = [_WallPart(wall.bottom, floor, sill, floor), pit]
        else:
            backdrop = (here if here.flags & lev.PIT else behind).floor_texture
            parts = [_WallPart(backdrop, bottom, min(top, self._bottoms[wall.adjoin]), finish="sky")]
        leads_outdoors = behind.flags & ~here.flags & lev.EXTERIOR
        if has_walls and not (behind.flags & lev.EXTERIOR_ADJOIN or leads_outdoors):
            parts += [_WallPart(wall.top, lintel, ceiling, behind.ceiling), sky]
        else:
            backdrop = (here if here.flags & lev.EXTERIOR else behind).ceiling_texture
            parts.append(_WallPart(backdrop, max(bottom, self._tops[wall.adjoin]), top, finish="sky"))
        if wall.flags & lev.MIDDLE_ON_ADJOIN:
            parts.append(_WallPart(wall.middle, sill, lintel, sill, "cutout"))
        return parts

    def _add_quad(
        self,
        wall: Wall,
        texture: SizedTexture,
        origin: tuple[float, float],
        box: tuple[float, float, float, float],
        light: float,
        finish: Finish,
        flipped: bool = False,
        gap: float = 0,
    ) -> None:
        """`box`, and the texture's lower left corner `origin`, are distances along the wall and heights."""
        (x, north), length = wall.left, math.dist(wall.left, wall.right)
        dx, dnorth = (wall.right[0] - x) / length, (wall.right[1] - north) / length
        x, north = x + gap * dnorth, north - gap * dx
        left, right, low, high = box
        corners = (left, low), (right, low), (right, high), (left, high)
        width = -texture.width if flipped else texture.width
        positions = [(x + along * dx, height, -north - along * dnorth) for along, height in corners]
        uvs = [((along - origin[0]) / width, 1 - (up - origin[1]) / texture.height) for along, up in corners]
        self.builder.add_polygon(texture.key, positions, uvs, light, finish=finish)


def _joined(sectors: Sequence[Sector], is_open: int, is_joined: int) -> Iterator[tuple[int, int]]:
    """The pairs of sectors that share a sky or a pit, by the two flags that say so."""
    for number, sector in enumerate(sectors):
        for wall in sector.walls if sector.flags & is_open else ():
            if wall.adjoin >= 0 and sectors[wall.adjoin].flags & (is_open | is_joined) == is_open | is_joined:
                yield number, wall.adjoin


def _first_room(sectors: Sequence[Sector]) -> Start:
    room = next(sector for sector in sectors if sector.walls)
    east, north = np.mean([wall.left for wall in room.walls], axis=0).tolist()
    return Start(east, room.floor, north, 0)


def _camera(start: Start) -> Camera:
    yaw = math.radians(start.yaw)
    position = start.east, start.height + EYE_HEIGHT, -start.north
    return Camera(position=position, forward=(math.sin(yaw), 0.0, -math.cos(yaw)), stretch=1.2)
