"""Games draw a sky by the direction of the view. glTF cannot, so the sky is fitted to the player's start."""

import numpy as np

from modpipe.games.mesh import Floats, Mesh
from modpipe.materials.layered_sky import FLATTENING, REPEATS

_WIDEST = 0.2  # the angle, in radians, across which a flat triangle can stand in for the curved sky
_MAX_SPLITS = 12
_MAX_TRIANGLES = 20_000


def sky_triangles(
    mesh: Mesh, texture: str, positions: Floats, size: tuple[int, int]
) -> tuple[Floats, Floats]:
    """Positions and UVs that show the player, at the start, a sky picture of this size as the game would."""
    eye = np.array(mesh.camera.position, np.float32)
    triangles = _split(positions.reshape(-1, 3, 3), eye)
    if mesh.sky == "layers":
        uvs = _unit((triangles - eye) * (1, FLATTENING, -1))[..., ::2] * REPEATS
    else:
        x, y, z = _unit(triangles - eye).transpose(2, 0, 1)
        turns = np.unwrap(np.arctan2(-z, x), axis=1) / (2 * np.pi)
        (width, height), sky = size, mesh.panorama_of(texture)
        span = sky.slope or 2 * np.pi * height / (width * abs(sky.repeats))
        slopes = y / np.maximum(np.hypot(x, z), 1e-6)
        if sky.tiled_to:
            down = sky.horizon - slopes.clip(-sky.tiled_to, sky.tiled_to) / span
        else:
            down = (sky.horizon - slopes / span).clip(0.5 / height, 1 - 0.5 / height)
        uvs = np.stack([turns * sky.repeats, down], axis=-1)
    return triangles.reshape(-1, 3), uvs.reshape(-1, 2).astype(np.float32)


def _split(triangles: Floats, eye: Floats) -> Floats:
    """Halves the triangles that look large from the eye, each across the edge that looks longest."""
    for _ in range(_MAX_SPLITS):
        rays = _unit(triangles - eye)
        angles = np.linalg.norm(rays - np.roll(rays, -1, axis=1), axis=2)
        wide = angles.max(axis=1) > _WIDEST
        if not wide.any() or len(triangles) > _MAX_TRIANGLES:
            break
        order = (angles[wide].argmax(axis=1)[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(triangles[wide], order[:, :, None], axis=1).transpose(1, 0, 2)
        middle = (a + b) / 2
        halves = np.stack([a, middle, c], axis=1), np.stack([middle, b, c], axis=1)
        triangles = np.concatenate([triangles[~wide], *halves])
    return triangles


def _unit(vectors: Floats) -> Floats:
    unit: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return unit
