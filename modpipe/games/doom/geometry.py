"""A map as a mesh."""

import math
from collections.abc import Callable

import numpy as np

from modpipe.games.asset import Asset, Kind
from modpipe.games.doom.flats import Flats
from modpipe.games.doom.floor_plan import FloorPlan, Indices
from modpipe.games.doom.painting import BLANK, MapTextures, Painter
from modpipe.games.doom.records import Records
from modpipe.games.doom.walls import Walls
from modpipe.games.mesh import Camera, Falloff, Mesh, Panorama

_EYE_HEIGHT = 41
_UNITS_PER_METRE = 32
_STARTS = (1, 2, 3, 4, 11)  # the things of the four players, then a deathmatch start
_SKY_TRANSFERS = (271, 272)
_FOCAL_LENGTH = 160  # in rows of the sky
_TALLEST_SKY = 240  # GZDoom shrinks a taller one
# The row of the colormap is 60 - light level / 4 - 1280 / depth.
_FALLOFF = Falloff(gain=255 / 124, offset=-29 / 31, reach=1280 / 31, nearest=54)


def build_mesh(records: Records, find: Callable[[Kind, str], Asset | None], sky: str) -> Mesh:
    plan = FloorPlan(records)
    flats = Flats(plan)
    textures = MapTextures(find)
    painter = Painter(textures)
    usual_sky = textures.numbers("textures", [sky])
    skies = _skies(plan, textures, usual_sky[0])
    Walls(plan, painter, skies).add()
    flats.add(painter, skies)
    size, scale, _ = textures.measure(usual_sky)
    width, height = abs(size / scale)[0].tolist()
    height = min(height, _TALLEST_SKY)
    horizon = 200 if height >= 200 else max(height - 28, 0)  # the row at which the ports put it
    return Mesh(
        surfaces=painter.builder.surfaces(),
        camera=_camera(plan, flats),
        units_per_metre=_UNITS_PER_METRE,
        panorama=Panorama(
            repeats=max(1.0, 1024 / width), horizon=horizon / height, slope=height / _FOCAL_LENGTH
        ),
        falloff=_FALLOFF,
    )


def _skies(plan: FloorPlan, textures: MapTextures, usual: int) -> Indices:
    """Each sector's sky. One of MBF's lines gives its upper texture to the sectors that have its tag."""
    skies = {}
    if not plan.records.has_hexen_specials:
        specials, tags = (
            plan.indices("linedef", "special")[plan.line],
            plan.indices("linedef", "id")[plan.line],
        )
        edges = (specials[:, None] == _SKY_TRANSFERS).any(axis=1) & (plan.is_back == 0)
        uppers = textures.numbers("textures", plan.records.names("sidedef", "texturetop"))[plan.side[edges]]
        skies = {tag: upper for tag, upper in zip(tags[edges], uppers, strict=True) if upper != BLANK}
    return np.array([skies.get(tag, usual) for tag in plan.indices("sector", "id").tolist()], np.intp)


def _camera(plan: FloorPlan, flats: Flats) -> Camera:
    """Of several starts the last is the player's. In Hexen those with an argument are for later visits."""
    types, later = plan.indices("thing", "type"), plan.numbers("thing", "arg0") > 0
    starts = [int(at) for kind in _STARTS for at in np.flatnonzero(types == kind)[::-1]]
    if starts:
        start = min(starts, key=lambda at: later[at])
        x, y, angle = (plan.records.numbers("thing", field)[start] for field in ("x", "y", "angle"))
    else:
        x, y, angle = *flats.open_place(), 0
    return Camera(
        position=(float(x), flats.floor_at(x, y) + _EYE_HEIGHT, float(-y)),
        forward=(math.cos(math.radians(angle)), 0.0, -math.sin(math.radians(angle))),
        stretch=1.2,
    )
