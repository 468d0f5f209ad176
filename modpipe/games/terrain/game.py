"""A terrain file behind the games' protocol: every tile is an asset."""

import os
from collections.abc import Mapping

from modpipe.files.disk import Disk, leads_into
from modpipe.files.text import fold
from modpipe.games.asset import Asset
from modpipe.games.protocol import Game, GameTraits
from modpipe.games.terrain.rules import MAX_XML, BadXml, Terrain, read_terrains
from modpipe.games.terrain.sheets import EXTENSIONS, cut, read_sheet
from modpipe.images.picture import Picture, Rect
from modpipe.images.read import MAX_FILE
from modpipe.problems.diagnostics import diagnose
from modpipe.problems.errors import BadData
from modpipe.problems.wording import count

MAX_TILES = 1 << 16
MAX_PIXELS = 1 << 25  # of all sheets together, since they stay in memory


class Tile(Asset):
    needs_palette = False

    def __init__(
        self, terrain: Terrain, face: int, variety: int, rect: Rect, sheet: Picture, origin: str
    ) -> None:
        super().__init__(f"{terrain.id}_f{face}_v{variety}", "tiles", origin)
        self._terrain = terrain
        self._place = {"face": face, "variety": variety}
        self._rect = rect
        self._sheet = sheet

    def size(self) -> tuple[int, int]:
        return self._rect[2:]

    def pictures(self, colours: bytes) -> list[Picture]:
        return [cut(self._sheet, self._rect)]

    def details(self) -> Mapping[str, object]:
        terrain = self._terrain
        place = {**self._place, "rect": list(self._rect), "surface": terrain.values["surface"]}
        return {"terrain": terrain.id, **place, **terrain.properties()}


class Terrains(Game):
    def __init__(self, traits: GameTraits, disk: Disk, path: str) -> None:
        super().__init__(traits)
        self.complete = True
        self._disk = disk
        self._path = path
        self._sheets: dict[str, Picture | BadData] = {}
        self._room = MAX_PIXELS
        # Only files that a listing of the folder shows can be meant, so no surface leads out of it.
        self._images = {
            fold(os.path.basename(image)[: -len(extension)]): image
            for extension in reversed(EXTENSIONS)
            for image in disk.files(os.path.dirname(path), extension)
        }
        lines: dict[str, int] = {}
        for terrain in self._read():
            try:
                if not terrain.id:
                    raise BadData('it has no id, as in <terrain id="TERRAIN_ROCK">')
                if fold(terrain.id) in lines:
                    raise BadData(f"the terrain on line {lines[fold(terrain.id)]} has the same id")
                lines[fold(terrain.id)] = terrain.line
                self._slice(terrain)
            except BadData as error:
                message = f"Terrain {terrain.id or 'without a name'} cannot be cut: {error}."
                self._report("bad-terrain", message, "Correct its element or its sheet.", terrain.line)

    def _report(self, rule: str, message: str, hint: str, line: int | None) -> None:
        self.problems.append(diagnose(rule, self._path, message, hint, line))

    def _read(self) -> list[Terrain]:
        try:
            terrains = read_terrains(self._disk.read(self._path, MAX_XML))
            if not terrains:
                raise BadData("it has no <terrain> element")
        except BadData as error:
            message = f"{os.path.basename(self._path)} cannot be used: {error}."
            hint = 'It needs one root element that is, or holds, <terrain id="..."> with a <surface>.'
            self._report("bad-terrain", message, hint, error.line if isinstance(error, BadXml) else None)
            return []
        return terrains

    def _slice(self, terrain: Terrain) -> None:
        width, height = terrain.tile_side("width"), terrain.tile_side("height")
        name, sheet = self._sheet(terrain.values.get("surface", ""))
        (faces, right), (varieties, bottom) = divmod(sheet.width, width), divmod(sheet.height, height)
        if not faces or not varieties:
            raise BadData(f"{name} is {sheet.width}x{sheet.height}, too small for one {width}x{height} tile")
        if len(self.assets) + faces * varieties > MAX_TILES:
            raise BadData(f"its {faces * varieties:,} tiles would pass the limit of {MAX_TILES:,} in all")
        if right or bottom:
            message = (
                f"{terrain.id}: {count(right, 'column')} of pixels at the right of {name} "
                f"and {count(bottom, 'row')} at its bottom belong to no tile."
            )
            hint = f"Make the sheet {faces * width}x{varieties * height}, or correct the tile size."
            self._report("leftover-pixels", message, hint, terrain.line)
        for rule, value in terrain.properties().items():
            if isinstance(value, str):
                message = f"{terrain.id}: <{rule}> is {value[:40]!r}, which is carried along as text."
                hint = "Write a whole number for credits and hitpoints, and true or false for the others."
                self._report("odd-data", message, hint, terrain.line)
        for variety in range(varieties):
            for face in range(faces):
                rect = (face * width, variety * height, width, height)
                self.add(Tile(terrain, face, variety, rect, sheet, name))

    def _sheet(self, surface: str) -> tuple[str, Picture]:
        """The file's name and its pixels. Terrains may share a sheet, which is decoded once."""
        if not surface:
            raise BadData("it has no <surface>")
        path = self._images.get(fold(surface))
        if not path:
            raise BadData(f"no bmp, png, tga or dds called {surface[:80]} lies beside the XML file")
        name = os.path.basename(path)
        if path not in self._sheets:
            try:
                self._sheets[path] = self._decode(path)
            except BadData as error:
                self._sheets[path] = error
        sheet = self._sheets[path]
        if isinstance(sheet, BadData):
            raise BadData(f"its sheet {name} is unusable, as {sheet}")
        return name, sheet

    def _decode(self, path: str) -> Picture:
        if not leads_into(path, os.path.dirname(path)):
            raise BadData("it is a link that leads out of the folder")
        sheet = read_sheet(self._disk.read(path, MAX_FILE), path, self._room)
        self._room -= sheet.width * sheet.height
        return sheet
