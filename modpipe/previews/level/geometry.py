"""A level's mesh as the page draws it: one array of corners, in batches that are drawn alike."""

from typing import get_args

import numpy as np

from modpipe.games.mesh import Falloff, Finish, Floats, Mesh, Surface
from modpipe.images.picture import Picture
from modpipe.previews.level.packets import packet
from modpipe.problems.errors import BadData

_EVEN_LIGHT = Falloff(gain=1, offset=0, reach=0, nearest=1)
_NO_LIGHTMAP = Picture("L", 1, 1, b"\x80")


def geometry_packet(mesh: Mesh) -> bytes:
    """Raises `BadData` if there is nothing to see. `page/level/geometry.js` reads it."""
    if not mesh.surfaces:
        raise BadData("it has no surfaces")
    surfaces = sorted(mesh.surfaces, key=_drawing_order)
    corners = np.concatenate([_corners(surface) for surface in surfaces], dtype="<f4")
    batches, first = [], 0
    for surface in surfaces:
        batch = {"texture": surface.texture, "overlay": surface.overlay, "finish": surface.finish}
        lightmapped, count = surface.lightmap_uvs is not None, len(surface.positions)
        batches.append({**batch, "lightmapped": lightmapped, "first": first, "count": count})
        first += count
    # A sky may be a box far outside the level.
    ground = [surface for surface in surfaces if surface.finish != "sky"] or surfaces
    points = np.concatenate([surface.positions for surface in ground])
    lightmap, fade = (mesh.lightmap or _NO_LIGHTMAP).rgba(), mesh.falloff or _EVEN_LIGHT
    panoramas = {one.texture: mesh.panorama_of(one.texture) for one in surfaces if one.finish == "sky"}
    head = {
        "batches": batches,
        "camera": mesh.camera,
        "metre": mesh.units_per_metre,
        "bounds": [points.min(0).tolist(), points.max(0).tolist()],
        "lightmap": lightmap.size,
        "sky": {"kind": mesh.sky, "panoramas": panoramas},
        "falloff": [fade.gain, fade.offset, fade.reach, fade.nearest],
    }
    return packet(head, corners.tobytes(), lightmap.pixels)


def _drawing_order(surface: Surface) -> tuple[bool, int, bool]:
    """Alike ones together, and cutouts last, since they may lie in the plane of a wall."""
    return surface.finish == "cutout", get_args(Finish).index(surface.finish), bool(surface.overlay)


def _corners(surface: Surface) -> Floats:
    unused = np.zeros_like(surface.uvs)
    optional = [unused if uvs is None else uvs for uvs in (surface.lightmap_uvs, surface.overlay_uvs)]
    return np.column_stack([surface.positions, surface.uvs, surface.light, *optional])
