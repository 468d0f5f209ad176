"""What a player sees of a mesh along one line."""

from typing import NamedTuple

import numpy as np


class Hit(NamedTuple):
    texture: str
    finish: str
    distance: float
    uv: tuple
    light: float
    overlay: str | None
    overlay_uv: tuple | None
    is_front: bool


def hits(mesh, eye, direction):
    """Every triangle on the line, nearest first and fronts before backs. UVs are wrapped into 0 to 1."""
    found = []
    for surface in mesh.surfaces:
        corners = surface.positions.reshape(-1, 3, 3) - np.array(eye, float)
        volumes = np.linalg.det(corners)
        rows = np.flatnonzero(abs(volumes) > 1e-9)
        weights = np.array(direction, float) @ np.linalg.inv(corners[rows])
        for row, weight in zip(rows, weights, strict=True):
            if (weight >= 0).all():
                share, span = weight / weight.sum(), slice(3 * row, 3 * row + 3)
                uv, overlay_uv = (
                    None if uvs is None else tuple((share @ uvs[span] % 1).round(3).tolist())
                    for uvs in (surface.uvs, surface.overlay_uvs)
                )
                distance, light = round(1 / weight.sum(), 3), round(share @ surface.light[span], 3)
                texture, finish, overlay = surface.texture, surface.finish, surface.overlay
                found.append(Hit(texture, finish, distance, uv, light, overlay, overlay_uv, volumes[row] < 0))
    return sorted(found, key=lambda hit: (hit.distance, not hit.is_front))


def seen(mesh, eye, direction):
    """The nearest front of a triangle, or None."""
    return next((hit for hit in hits(mesh, eye, direction) if hit.is_front), None)


def faces_the_player(mesh):
    """Whether the player, at the start, is surrounded by the fronts of surfaces."""
    directions = np.random.default_rng(0).normal(size=(20, 3))
    return all(seen(mesh, mesh.camera.position, direction) for direction in directions)
