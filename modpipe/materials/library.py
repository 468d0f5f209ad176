"""The material of each texture in a resolution."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from msgspec.structs import replace

from modpipe.files.cache import Cache
from modpipe.files.workers import Progress
from modpipe.games.asset import Asset
from modpipe.images.channels import EMISSIVE, channel_of
from modpipe.images.info import HashedImages, ImageInfo, probe_all
from modpipe.materials.comparisons import Comparisons, FileAndStock
from modpipe.materials.emissive.methods import Recipe, is_untouched_export
from modpipe.materials.loader import BadImage, InputFile, Loader
from modpipe.materials.material import FileMaterial, ImageAndMaps, Material, StockMaterial
from modpipe.materials.repaints.comparison import Comparison
from modpipe.problems.errors import BadData
from modpipe.project.glow_rules import GlowRules
from modpipe.project.mappings import MISSION
from modpipe.resolution.choice import Pick
from modpipe.resolution.image_folders import ImageFile
from modpipe.resolution.resolution import Inspect, Resolution
from modpipe.resolution.sources import Sources
from modpipe.resolution.texture import Texture


class Library:
    """`level` is a level's id, or `mission`."""

    def __init__(self, resolution: Resolution, cache: Cache) -> None:
        self.resolution = resolution
        self.cache = cache
        self._mod = mod = resolution.mod
        self._rules = {one: GlowRules(one.settings.emissive) for one in (mod, *mod.bases)}
        self._plain = Recipe.of(mod.palettes)
        self.has_fullbright = bool(self._plain.fullbright or any(p.fullbright for p in self._plain.palettes))
        self._comparisons = Comparisons(mod, cache)
        if mod.is_locked and mod.lock:
            from modpipe.materials.locked import LockedComparisons

            self._comparisons = LockedComparisons(mod, cache, mod.lock.compared)
        self._pairs: dict[tuple[str, str], list[FileAndStock]] = {}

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
        images = [image for image in self._images(texture) if image.file.path not in without]
        if not images:
            return None
        recipe, comparisons = self.recipe(texture, level), self.comparisons(texture, level)
        may_glow = len(images) == len(texture.picks) and self._may_glow(images, recipe, comparisons)
        if len(images) < len(comparisons) and not texture.rects:
            comparisons = tuple(
                one
                for one, pick in zip(comparisons, texture.picks, strict=True)
                if pick.file.path not in without
            )
        sprite, keyed = bool(texture.asset and texture.asset.stands_alone), self._mod.game.traits.key_colour
        return FileMaterial(images, texture.rects, recipe if may_glow else None, sprite, keyed, comparisons)

    def whole_replacement(self, texture: Texture, level: str) -> FileMaterial | None:
        """None unless every one of its images is sound and trusted."""
        material = self.replacement(texture, level)
        return material if material and len(material.images) == len(texture.picks) else None

    def glowing(self, texture: Texture, level: str) -> FileMaterial | None:
        """The replacement, unless it is clear without decoding anything that it does not glow."""
        if self.has_fullbright or texture.has_maps or self.recipe(texture, level) is not self._plain:
            material = self.replacement(texture, level)
            return material if material and material.recipe else None
        return None

    def recipe(self, texture: Texture, level: str) -> Recipe:
        rule, asset = self._rules[self._mod].get(texture.key), texture.asset
        if not rule and texture.source.layer.owner == "base":
            rule = self._rules[texture.source.mod].get(texture.key)
        if rule == "stock" and not asset:
            rule = None  # `check` says that the rule needs game data
        light = self._mod.game.light(asset, self._mod.game_level(level)) if asset and not rule else None
        return replace(self._plain, rule=rule, light=light) if rule or light else self._plain

    def comparisons(self, texture: Texture, level: str) -> tuple[Comparison, ...]:
        """For each frame, how it compares with the stock. Empty if either cannot be had."""
        return self._comparisons.of(self.pairs_of(texture, level)) if texture.asset else ()

    def compare_all(self, progress: Progress | None) -> dict[str, str]:
        """Works out the comparisons on every core. Returns the files that could not be decoded, and why."""
        if self.resolution.beneath:
            from modpipe.materials.borrowing import borrowed_maps

            self.resolution.lend_maps(borrowed_maps(self.resolution, self.input, self.cache))
        scopes = self.resolution.scopes.items() if self._mod.game.assets else ()
        pairs = [self.pairs_of(texture, level) for level, scope in scopes for texture in scope.values()]
        self._mod.memo.save()
        return self._comparisons.work_out((pair for some in pairs for pair in some), progress)

    def has_painted_maps(self, texture: Texture) -> bool:
        """Only emissive maps count."""
        maps = (file for pick in texture.picks for file in pick.maps if channel_of(file.stem) is EMISSIVE)
        return not all(file.trusted and self._is_exported(file) for file in maps)

    def input(self, file: ImageFile) -> InputFile:
        return InputFile(file.path, file.shown, file.stem, self.resolution.infos[file.path])

    def _images(self, texture: Texture) -> list[ImageAndMaps]:
        return [self._image(pick) for pick in texture.picks if self._is_usable(pick.file)]

    def _image(self, pick: Pick) -> ImageAndMaps:
        if not pick.maps:
            return ImageAndMaps(self.input(pick.file))
        maps: dict[str, InputFile] = {}
        usable = list(filter(self._is_usable, pick.maps))
        has_rivals = len(usable) > 1 and sum(channel_of(file.stem) is EMISSIVE for file in usable) > 1
        for file in sorted(usable, key=self._is_exported) if has_rivals else usable:
            maps.setdefault(channel_of(file.stem).name, self.input(file))
        return ImageAndMaps(self.input(pick.file), maps)

    def _is_exported(self, its_map: ImageFile) -> bool:
        """Whether `export` wrote the map, and nobody has painted on it."""
        loader, file = Loader(self.cache), self.input(its_map)
        try:
            return is_untouched_export(loader.data(file), loader.picture(file))
        except BadData:
            return False

    def _is_usable(self, file: ImageFile) -> bool:
        return file.trusted and self.resolution.infos[file.path].header is not None

    def _may_glow(
        self, images: list[ImageAndMaps], recipe: Recipe, comparisons: Sequence[Comparison]
    ) -> bool:
        by_palette = self.has_fullbright and bool(recipe.palettes)
        for image in images:
            if EMISSIVE.name in image.maps:
                return True
            if self.has_fullbright and (header := image.file.info.header) and header.indexed:
                by_palette = True
        carried = any(comparison.glow for comparison in comparisons)
        return recipe.rule != "off" and bool(recipe.rule or recipe.light or by_palette or carried)

    def pairs_of(self, texture: Texture, level: str) -> list[FileAndStock]:
        asset, game = texture.asset, self._mod.game
        if not asset or not texture.is_replaced or not all(self._is_usable(p.file) for p in texture.picks):
            return []
        # A mission-wide replacement is compared once, unless a level lights it differently.
        seen_in = self._mod.game_level(level)
        is_shared = texture.key not in self.resolution.scopes.get(level, ())
        if is_shared and game.light(asset, seen_in) == game.light(asset, None):
            level, seen_in = MISSION, None
        if (level, texture.key) not in self._pairs:
            stock = self.stock(game.own_art(seen_in).get(texture.key, asset) if seen_in else asset, level)
            self._pairs[level, texture.key] = self._paired(texture, stock)
        return self._pairs[level, texture.key]

    def _paired(self, texture: Texture, stock: StockMaterial) -> list[FileAndStock]:
        if not texture.picks or (stock.asset.needs_palette and not stock.palette):
            return []
        try:
            with suppress(BadImage):  # it is reported wherever the file is read for use
                return self._comparisons.pairs(
                    FileMaterial(self._images(texture), texture.rects, None), stock
                )
        except BadData as error:
            self._mod.game.report_damage(stock.asset.origin, stock.asset.name, error)
        return []


def open_library(
    sources: Sources,
    levels: Sequence[str] | None,
    cache: Cache,
    progress: Progress | None,
    *,
    hashes: bool = False,
    inspect: Inspect = probe_all,
) -> Library:
    """Resolves a mod, for a command that runs once. The files are hashed if need be, or for `hashes`."""

    def hashed(paths: Sequence[str]) -> list[ImageInfo]:
        return HashedImages(cache).infos(paths, sources.mod.disk, progress)

    is_compared = sources.game.assets or sources.mod.bases
    library = Library(Resolution(sources, levels, hashed if hashes or is_compared else inspect), cache)
    library.resolution.mark_broken(library.compare_all(progress))
    return library
