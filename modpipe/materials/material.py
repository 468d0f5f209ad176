"""A texture's frames and maps. Every command gets its pixels here, so they all agree on what glows."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from msgspec import Struct

from modpipe.files.cache import digest
from modpipe.games.asset import Asset
from modpipe.images import png
from modpipe.images.appearance import appearance
from modpipe.images.channels import EMISSIVE, emissive_encoding, split_suffix
from modpipe.images.picture import Picture, Rect
from modpipe.materials.emissive.methods import (
    Authored,
    Glow,
    Recipe,
    authored_glow,
    find_glows,
    is_untouched_export,
)
from modpipe.materials.loader import InputFile, Loader
from modpipe.materials.repaints.comparison import Comparison
from modpipe.problems.errors import BadData
from modpipe.project.palettes import Palettes
from modpipe.resolution.manifest import Method

_COPIES = 4  # of a picture's pixels that a step holds at once
_WORTH_CACHING = 256 * 256  # pixels; the glow of fewer is found sooner than it is fetched


class FramePixels(Struct, frozen=True):
    picture: Picture
    glow: Glow | None


class Material(ABC):
    """Making one is cheap: pixels are read when they are asked for. That may raise `BadData`."""

    __slots__ = ("count", "keyed", "recipe", "sprite")

    def __init__(self, count: int, recipe: Recipe | None, sprite: bool, keyed: bool) -> None:
        self.count = count  # of frames; 1 for a still
        self.recipe = recipe  # None if it is certain that nothing glows
        self.sprite = sprite  # it stands alone, and does not tile
        self.keyed = keyed  # the key colour cuts holes in it

    @abstractmethod
    def picture(self, number: int, loader: Loader) -> Picture: ...

    @abstractmethod
    def glow(self, number: int, loader: Loader) -> Glow | None: ...

    @abstractmethod
    def original(self, loader: Loader) -> tuple[str, bytes] | None:
        """The extension and content of the file that it comes from, if there is just one."""

    def frames(self, loader: Loader) -> Iterator[FramePixels]:
        return (
            FramePixels(glow=self.glow(n, loader), picture=self.picture(n, loader)) for n in range(self.count)
        )

    def intensity(self, method: Method) -> float | None:
        """The light that the game gives it, if that is why it glows."""
        light = self.recipe.light if self.recipe and method in ("light", "stock") else None
        return round(light.intensity, 4) if light else None

    @property
    def weight(self) -> int:
        """Roughly the memory that a step needs for it."""
        return 0


class StockMaterial(Material):
    """One of the game's own images, as it looks in a level."""

    __slots__ = ("asset", "palette")

    recipe: Recipe

    def __init__(self, palettes: Palettes, asset: Asset, level: str | None) -> None:
        self.asset = asset
        self.palette = palette = palettes.of(asset, level)
        game = palettes.game
        recipe = Recipe((palette,) if palette else (), palettes.fullbright, light=game.light(asset, level))
        super().__init__(asset.frames or 1, recipe, asset.stands_alone, game.traits.key_colour)

    def picture(self, number: int, loader: Loader) -> Picture:
        return self._frames(loader)[number].picture

    def glow(self, number: int, loader: Loader) -> Glow | None:
        return self._frames(loader)[number].glow

    def frames(self, loader: Loader) -> Iterator[FramePixels]:
        return iter(self._frames(loader))

    def original(self, loader: Loader) -> tuple[str, bytes] | None:
        return self.asset.raw()

    def appearances(self, loader: Loader) -> list[tuple[int, str]]:
        """Each frame's number of pixels, and a hash of how it looks."""

        def find() -> list[tuple[int, str]]:
            if (hashes := self.asset.known_appearances(self.palette)) is not None:
                return [
                    (width * height, one)
                    for (width, height), one in zip(self.asset.sizes(), hashes, strict=False)
                ]
            return [(one.width * one.height, appearance(one, self.keyed)) for one in self.pictures()]

        return loader.remembered("appearances", (self.asset, self.palette), find, len)

    def pictures(self) -> list[Picture]:
        if not self.palette and self.asset.needs_palette:
            raise BadData("it has no palette")
        return self.asset.pictures(self.palette.colours if self.palette else b"")

    def _frames(self, loader: Loader) -> list[FramePixels]:
        def decode() -> list[FramePixels]:
            pictures = self.pictures()
            return list(map(FramePixels, pictures, find_glows(pictures, self.recipe)))

        def weigh(frames: list[FramePixels]) -> int:
            return sum(len(frame.picture.pixels) + _bytes_in([frame.glow]) for frame in frames)

        return loader.remembered("stock", (self.asset, self.recipe), decode, weigh)


class ImageAndMaps(Struct, frozen=True, gc=False):
    """A file with one frame or a film strip, and the maps that lie beside it, by channel."""

    file: InputFile
    maps: Mapping[str, InputFile] = {}


class FileMaterial(Material):
    """A replacement. A film strip is one image with several `rects`.

    `comparisons` has one for each frame, or none. Through them it gets the stock's glow and holes.
    """

    __slots__ = ("comparisons", "images", "rects")

    def __init__(
        self,
        images: Sequence[ImageAndMaps],
        rects: Sequence[Rect],
        recipe: Recipe | None,
        sprite: bool = False,
        keyed: bool = False,
        comparisons: Sequence[Comparison] = (),
    ) -> None:
        super().__init__(len(rects or images), recipe, sprite, keyed)
        self.images = images
        self.rects = rects
        self.comparisons = tuple(comparisons)

    @property
    def is_mended(self) -> bool:
        """Whether its pictures differ from its files, because lost holes are put back."""
        return any(comparison.stencil for comparison in self.comparisons)

    @property
    def files(self) -> list[InputFile]:
        return [file for image in self.images for file in (image.file, *image.maps.values())]

    @property
    def weight(self) -> int:
        return 4 * _COPIES * sum(file.pixels for file in self.files)

    def image_of(self, number: int) -> ImageAndMaps:
        return self.images[0 if self.rects else number]

    def identity(self, loader: Loader) -> object:
        """Equal for materials that give the same frames, whatever their files are called."""
        images = [
            (
                loader.sha256(image.file),
                [(split_suffix(m.stem)[1], loader.sha256(m)) for m in image.maps.values()],
            )
            for image in self.images
        ]
        return images, self.rects, recipe_digest(self.recipe), self.sprite, self.keyed, self.comparisons

    def picture(self, number: int, loader: Loader) -> Picture:
        file, rect = self.image_of(number).file, self.rects[number] if self.rects else None
        if not (stencil := self._stencil(number)):
            return loader.picture(file).frame(rect)

        def mend() -> Picture:
            from modpipe.materials.repaints.holes import restore_holes

            return restore_holes(loader.picture(file).frame(rect), png.decode(stencil))

        return loader.remembered("mended", (file, rect, stencil), mend, lambda picture: len(picture.pixels))

    def glow(self, number: int, loader: Loader) -> Glow | None:
        if not self.recipe:
            return None
        if self.recipe.light or len(self.images) == 1:  # a light's frames share one peak
            return self._glows(loader)[number]
        return self.part(number, 1)._glows(loader)[0]

    def original(self, loader: Loader) -> tuple[str, bytes] | None:
        first, *others = self.images
        return None if others else (first.file.path[-4:].lower(), loader.data(first.file))

    def part(self, first: int, count: int) -> "FileMaterial":
        """Some of its images, so that work on one frame does not depend on the others."""
        images, comparisons = self.images[first : first + count], self.comparisons
        comparisons = comparisons if self.rects else comparisons[first : first + count]
        return FileMaterial(images, self.rects, self.recipe, self.sprite, self.keyed, comparisons)

    def without_maps(self) -> "FileMaterial":
        """For work on the pictures alone, which need not be done again when only the glow changes."""
        if not (self.recipe or self.comparisons or any(image.maps for image in self.images)):
            return self
        images = [ImageAndMaps(image.file) for image in self.images]
        stencils = [Comparison(stencil=one.stencil) for one in self.comparisons] if self.is_mended else ()
        return FileMaterial(images, self.rects, None, self.sprite, self.keyed, stencils)

    def _stencil(self, number: int) -> bytes:
        return self.comparisons[number].stencil if self.comparisons else b""

    def _glows(self, loader: Loader) -> list[Glow | None]:
        def find() -> list[Glow | None]:
            if self._is_painted_art(loader):
                return [None] * self.count
            if sum(image.file.pixels for image in self.images) <= _WORTH_CACHING:
                return self._find_glows(loader)
            key = digest(("glows", self.identity(loader)))
            return loader.cache.fetch(key, list[Glow | None], lambda: self._find_glows(loader), compress=True)

        asked = *self.files, *self.rects, self.recipe, self.comparisons
        return loader.remembered("glows", asked, find, _bytes_in)

    def _find_glows(self, loader: Loader) -> list[Glow | None]:
        assert self.recipe
        pictures: list[Picture] = []
        authored: list[Authored | None] = []
        for image in self.images:
            file = image.maps.get(EMISSIVE.name)
            painted = (loader.picture(file), loader.data(file)) if file else None
            picture, own = loader.picture(image.file), None
            if file and painted:
                glow = authored_glow(painted[0], picture, emissive_encoding(split_suffix(file.stem)[1]))
                own = Authored(glow, is_untouched_export(painted[1], painted[0]))
            for rect in self.rects or (None,):
                pictures.append(picture.frame(rect))
                authored.append(own and own.frame(rect))
        return [
            glow.within(self.picture(number, loader)) if glow and self._stencil(number) else glow
            for number, glow in enumerate(find_glows(pictures, self.recipe, authored, self.comparisons))
        ]

    def _is_painted_art(self, loader: Loader) -> bool:
        """Whether the top rows show that no method applies."""
        assert self.recipe
        if self.recipe.rule or self.recipe.light or self.rects or EMISSIVE.name in self.images[0].maps:
            return False
        if any(comparison.resembles and comparison.glow for comparison in self.comparisons):
            return False
        top = loader.top_rows(self.images[0].file)
        return top is not None and not any(find_glows([top], self.recipe))


@lru_cache(maxsize=64)
def recipe_digest(recipe: Recipe | None) -> bytes:
    return digest(recipe)


def _bytes_in(glows: Sequence[Glow | None]) -> int:
    return sum(len(part.pixels) for glow in glows if glow for part in (glow.mask, glow.colours) if part)
