"""Puts a map's textures on triangles, and hands those to the mesh."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from modpipe.files.text import fold
from modpipe.games.asset import Asset, Kind
from modpipe.games.doom.composite import Composite
from modpipe.games.doom.floor_plan import Indices, Numbers
from modpipe.games.doom.maps import NO_TEXTURE
from modpipe.games.mesh import Finish, SurfaceBuilder
from modpipe.problems.errors import BadData

BLANK = 0  # the number of no texture


class MapTextures:
    """Numbers the textures of a map, so that arrays can hold them."""

    def __init__(self, find: Callable[[Kind, str], Asset | None]) -> None:
        self.keys = [""]
        self._find = find
        self._numbers: dict[tuple[Kind, str], int] = {}
        self._facts = [(1.0, 1.0, 1.0, 1.0, False)]

    def numbers(self, kind: Kind, names: Sequence[str]) -> Indices:
        known = {name: self._number(kind, name) for name in dict.fromkeys(names)}
        return np.array(list(map(known.__getitem__, names)), np.intp)

    def measure(self, numbers: Indices) -> tuple[Numbers, Numbers, NDArray[np.bool_]]:
        """For each: its size in pixels, its pixels to a unit, and whether offsets count in units."""
        facts = np.array(self._facts, float)[numbers]
        return facts[:, :2], facts[:, 2:4], facts[:, 4] > 0

    def _number(self, kind: Kind, name: str) -> int:
        if (kind, name) not in self._numbers:
            self._numbers[kind, name] = BLANK if name in NO_TEXTURE else self._add(kind, name)
        return self._numbers[kind, name]

    def _add(self, kind: Kind, name: str) -> int:
        asset = self._find(kind, name)
        facts = (64.0, 64.0 if kind == "flats" else 128.0, 1.0, 1.0, False)  # a guess, if it is missing
        with suppress(BadData):
            if isinstance(asset, Composite) and asset.definition.invisible and kind == "textures":
                return BLANK
            if asset:
                scaling = asset.scaling()
                facts = (*asset.size(), scaling.x, scaling.y, scaling.world_panning)
        self.keys.append(asset.key if asset else fold(name))
        self._facts.append(facts)
        return len(self.keys) - 1


class Painter:
    def __init__(self, textures: MapTextures) -> None:
        self.textures = textures
        self.builder = SurfaceBuilder()

    def add(self, numbers: Indices, corners: Numbers, uvs: Numbers, light: Numbers, finish: Finish) -> None:
        """Each row is a run of triangles with one texture and light level. Corners are Doom's x, y and z."""
        positions = corners[..., [0, 2, 1]] * [1, 1, -1]
        lights = np.repeat(light[:, None] / 255, corners.shape[1], axis=1)
        order = np.argsort(numbers, kind="stable")
        used, firsts = np.unique(numbers[order], return_index=True)
        for number, rows in zip(used, np.split(order, firsts[1:]), strict=False):
            if number != BLANK:
                key = self.textures.keys[number]
                self.builder.add_triangles(key, positions[rows], uvs[rows], lights[rows], finish=finish)

    def add_sky(self, numbers: Indices, corners: Numbers) -> None:
        self.add(numbers, corners, corners[..., :2] * 0, np.full(len(numbers), 255.0), "sky")
