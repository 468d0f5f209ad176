"""The material of each texture in a resolution."""

from collections.abc import Collection

from modpipe.files.cache import Cache
from modpipe.games.protocol import Asset
from modpipe.images.channels import CHANNEL_OF_SUFFIX, EMISSIVE, split_suffix
from modpipe.images.picture import Picture
from modpipe.materials.emissive.methods import Recipe, is_untouched_export
from modpipe.materials.loader import InputFile, Loader
from modpipe.materials.material import FileMaterial, Image, Material, StockMaterial
from modpipe.problems.errors import BadData
from modpipe.project.glow_rules import GlowRules
from modpipe.resolution.choice import Pick
from modpipe.resolution.image_folders import ImageFile
from modpipe.resolution.resolution import Resolution
from modpipe.resolution.texture import Texture

_NO_GLOW = Picture("L", 1, 1, b"\0")


class Library:
    """`level` is a level's id, or `mission`."""

    def __init__(self, resolution: Resolution, cache: Cache) -> None:
        self.resolution = resolution
        self.cache = cache
        self._mod = mod = resolution.mod
        self._rules = GlowRules(mod.settings.emissive)
        self._plain = Recipe(tuple(mod.palettes.declared), mod.palettes.fullbright)
        self.has_fullbright = bool(self._plain.fullbright or any(p.fullbright for p in self._plain.palettes))
        self._stock_masks: dict[object, tuple[Picture, ...]] = {}

    def of(self, texture: Texture, level: str) -> Material | None:
        """What the level shows: the replacement, or the game's own image."""
        return (
            self.stock(texture.source.art, level) if texture.source.art else self.replacement(texture, level)
        )

    def stock(self, asset: Asset, level: str) -> StockMaterial:
        return StockMaterial(self._mod.palettes, asset, self._mod.game_level(level))

    def replacement(self, texture: Texture, level: str, without: Collection[str] = ()) -> FileMaterial | None:
        """Has those of the texture's files that are sound and trusted.

        None if there is no such file. The paths in `without` are left out too.
        """
        images = [
            self._image(pick)
            for pick in texture.picks
            if self._is_usable(pick.file) and pick.file.path not in without
        ]
        if not images:
            return None
        recipe = self.recipe(texture, level)
        may_glow = len(images) == len(texture.picks) and self._may_glow(images, recipe)
        sprite, keyed = bool(texture.asset and texture.asset.stands_alone), self._mod.game.traits.key_colour
        return FileMaterial(images, texture.rects, recipe if may_glow else None, sprite, keyed)

    def glowing(self, texture: Texture, level: str) -> FileMaterial | None:
        """The replacement, unless it is clear without decoding anything that it does not glow."""
        if self.has_fullbright or texture.has_maps or self.recipe(texture, level) is not self._plain:
            material = self.replacement(texture, level)
            return material if material and material.recipe else None
        return None

    def recipe(self, texture: Texture, level: str) -> Recipe:
        rule, asset = self._rules.get(texture.key), texture.asset
        if rule == "stock" and not asset:
            rule = None  # `check` says that the rule needs game data
        light = self._mod.game.light(asset, self._mod.game_level(level)) if asset and not rule else None
        if not rule and not light:
            return self._plain
        stock = self._masks_of(self.stock(asset, level)) if rule == "stock" and asset else ()
        return Recipe(self._plain.palettes, self._plain.fullbright, rule, light, stock)

    def has_painted_maps(self, texture: Texture) -> bool:
        return not all(
            file.trusted and self._is_exported(file) for pick in texture.picks for file in pick.maps
        )

    def input(self, file: ImageFile) -> InputFile:
        return InputFile(file.path, file.shown, file.stem, self.resolution.infos[file.path])

    def _image(self, pick: Pick) -> Image:
        maps: dict[str, InputFile] = {}
        usable = list(filter(self._is_usable, pick.maps))
        for file in sorted(usable, key=self._is_exported) if len(usable) > 1 else usable:
            maps.setdefault(CHANNEL_OF_SUFFIX[split_suffix(file.stem)[1]].name, self.input(file))
        return Image(self.input(pick.file), maps)

    def _is_exported(self, its_map: ImageFile) -> bool:
        """Whether `export` wrote the map, and nobody has painted on it."""
        loader, file = Loader(self.cache), self.input(its_map)
        try:
            return is_untouched_export(loader.data(file), loader.picture(file))
        except BadData:
            return False

    def _is_usable(self, file: ImageFile) -> bool:
        return file.trusted and self.resolution.infos[file.path].header is not None

    def _may_glow(self, images: list[Image], recipe: Recipe) -> bool:
        if any(EMISSIVE.name in image.maps for image in images):
            return True
        indexed = any(header.indexed for image in images if (header := image.file.info.header))
        by_palette = self.has_fullbright and (indexed or recipe.palettes)
        return recipe.rule != "off" and bool(recipe.rule or recipe.light or by_palette)

    def _masks_of(self, stock: StockMaterial) -> tuple[Picture, ...]:
        asked = stock.asset, stock.recipe
        if asked not in self._stock_masks:
            try:
                frames = stock.frames(Loader(self.cache))
                self._stock_masks[asked] = tuple(one.glow.mask if one.glow else _NO_GLOW for one in frames)
            except BadData as error:
                self._mod.game.report_damage(stock.asset.origin, stock.asset.name, error)
                self._stock_masks[asked] = ()
        return self._stock_masks[asked]
