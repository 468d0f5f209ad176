"""From a resolved texture to the inputs of its emissive maps, and on to the maps."""

import fnmatch
import re
from collections.abc import Callable, Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from modpipe.files.disk import read_file
from modpipe.files.text import fold
from modpipe.games.protocol import Asset
from modpipe.images import png, read
from modpipe.images.picture import Picture, Rect
from modpipe.materials.emissive.methods import (
    Authored,
    Glow,
    Recipe,
    authored_glow,
    find_glows,
    is_untouched_export,
)
from modpipe.materials.stock import stock_glows
from modpipe.problems.errors import BadData
from modpipe.project.settings import Encoding, GlowRule
from modpipe.resolution.image_folders import ImageFile
from modpipe.resolution.resolution import Resolution
from modpipe.resolution.texture import Texture

_WORTH_SAMPLING = 1 << 16  # bytes


class BadImage(BadData):
    """A file that could not be decoded, by path."""

    def __init__(self, path: str, reason: str) -> None:
        super().__init__(path, reason)
        self.path = path
        self.reason = reason

    def __str__(self) -> str:
        return self.reason


class Rules:
    """The `[emissive]` table. An exact name beats globs, and a later glob beats an earlier one."""

    def __init__(self, table: Mapping[str, GlowRule]) -> None:
        self._table = table
        self._exact = {fold(name): name for name in table}
        globs = [name for name in reversed(list(table)) if re.search(r"[*?[]", name)]
        self._globs = [(re.compile(fnmatch.translate(fold(name))), name) for name in globs]

    def name_for(self, key: str) -> str | None:
        names = key, key.rpartition("/")[2]
        exact = next((self._exact[name] for name in names if name in self._exact), None)
        return exact or next((name for glob, name in self._globs if any(map(glob.match, names))), None)

    def get(self, key: str) -> GlowRule | None:
        name = self.name_for(key) if self._table else None
        return None if name is None else self._table[name]


class Plan(Struct, frozen=True):
    """All that a texture's maps are made from. `authored` runs parallel to `files`."""

    files: tuple[ImageFile, ...]
    authored: tuple[ImageFile | None, ...]
    rects: tuple[Rect, ...]
    recipe: Recipe

    def stems(self) -> list[str]:
        """The stem of each frame's file."""
        return [file.stem for file in self.files for _ in self.rects or (None,)]

    def is_painted_art(self, load: Callable[[str], bytes]) -> bool:
        """Whether the top of each large PNG shows that no method applies, which spares decoding it."""
        if self.recipe.rule or self.recipe.light or self.rects or any(self.authored):
            return False
        try:
            for file in self.files:
                data = load(file.path)
                if len(data) < _WORTH_SAMPLING or not data.startswith(png.MAGIC):
                    return False
                if any(find_glows([png.decode(data, top_rows=16)], self.recipe)):
                    return False
        except BadData:
            return False  # `run` says what is wrong
        return True

    def parts(self) -> Iterator["Plan"]:
        """Plans that give the same frames one by one, so that a long animation is never in memory whole."""
        if self.recipe.light or len(self.files) == 1:  # a light's frames share one peak
            yield self
            return
        stock = self.recipe.stock
        for number, (file, authored) in enumerate(zip(self.files, self.authored, strict=True)):
            own = stock[number * len(stock) // len(self.files) :][:1]
            yield Plan((file,), (authored,), self.rects, replace(self.recipe, stock=own))

    def run(
        self, load: Callable[[str], bytes] = lambda path: read_file(path, read.MAX_FILE)
    ) -> list[tuple[Picture, Glow | None]]:
        """Each frame with its glow. Raises `BadImage`."""

        def decoded(file: ImageFile) -> tuple[bytes, Picture]:
            try:
                data = load(file.path)
                return data, read.decode(data, file.path)
            except BadData as error:
                raise BadImage(file.path, str(error)) from None

        frames: list[Picture] = []
        authored: list[Authored | None] = []
        for file, map_file in zip(self.files, self.authored, strict=True):
            picture, own = decoded(file)[1], None
            if map_file:
                data, map_picture = decoded(map_file)
                kind: Encoding = "mask" if map_file.stem.lower().endswith("_mtl") else "colour"
                own = Authored(
                    authored_glow(map_picture, picture, kind), is_untouched_export(data, map_picture)
                )
            for rect in self.rects or (None,):
                frames.append(picture.frame(rect))
                authored.append(own and own.frame(rect))
        return list(zip(frames, find_glows(frames, self.recipe, authored), strict=True))


class Planner:
    def __init__(self, resolution: Resolution) -> None:
        self._facts = resolution.facts
        self._mod = resolution.mod
        self._game = resolution.mod.game
        self._palettes = resolution.mod.palettes
        self._rules = Rules(resolution.mod.settings.emissive)
        self.plain = Recipe(tuple(self._palettes.declared), self._palettes.fullbright)
        self.has_fullbright = bool(self.plain.fullbright or any(p.fullbright for p in self.plain.palettes))
        self.may_glow = bool(
            self.has_fullbright
            or self._game.assets
            or resolution.mod.settings.emissive
            or any(shelf.maps for shelf in resolution.sources.shelves.by_folder.values())
        )
        self._stock: dict[object, tuple[Picture, ...]] = {}

    def plan(self, texture: Texture, level: str) -> Plan | None:
        """None if it is clear without decoding anything that no method applies."""
        recipe = self.recipe(texture, level)
        picks = texture.picks
        if texture.status == "broken" or not (
            recipe is not self.plain or self.has_fullbright or any(pick.shelf.maps for pick in picks)
        ):
            return None
        authored = tuple(next(filter(self._is_usable, pick.authored_maps), None) for pick in picks)
        files = tuple(pick.file for pick in picks)
        if not files or not all(file.trusted for file in files):
            return None
        indexed = any(header.indexed for file in files if (header := self._facts[file.path].header))
        by_palette = self.has_fullbright and (indexed or recipe.palettes)
        if any(authored) or (recipe.rule != "off" and (recipe.rule or recipe.light or by_palette)):
            return Plan(files, authored, texture.rects, recipe)
        return None

    def recipe(self, texture: Texture, level: str) -> Recipe:
        """`plain` itself for most textures."""
        rule, asset = self._rules.get(texture.key), texture.asset
        if not rule and not asset:
            return self.plain
        game_level = self._mod.game_level(level)
        light = self._game.light(asset, game_level) if asset and not rule else None
        if rule == "stock" and not asset:
            rule = None  # `check` says that the rule needs game data
        stock = self._stock_masks(asset, game_level) if rule == "stock" and asset else ()
        return (
            Recipe(self.plain.palettes, self.plain.fullbright, rule, light, stock)
            if rule or light
            else self.plain
        )

    def _is_usable(self, file: ImageFile) -> bool:
        return file.trusted and self._facts[file.path].header is not None

    def _stock_masks(self, asset: Asset, level: str | None) -> tuple[Picture, ...]:
        palette = self._palettes.of(asset, level)
        asked = asset.key, palette and palette.name, self._game.light(asset, level)
        if asked not in self._stock:
            try:
                glows = stock_glows(self._palettes, asset, level)
                self._stock[asked] = tuple(
                    glow.mask if glow else Picture("L", 1, 1, b"\0") for _, glow in glows
                )
            except BadData as error:
                self._game.report_damage(asset.origin, asset.name, error)
                self._stock[asked] = ()
        return self._stock[asked]
