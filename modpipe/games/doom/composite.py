"""Textures that are put together from patches."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Protocol

from modpipe.games.asset import Asset, Kind, Part, Scaling
from modpipe.games.doom.lump_image import LumpImage
from modpipe.games.doom.patch import MAX_AREA, Patch, check_sides, paint
from modpipe.games.doom.texturex import Definition
from modpipe.images.picture import Picture
from modpipe.problems.errors import BadData

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PAINTED = 2 * MAX_AREA  # the pixels of all the patches in one texture
MAX_NESTING = 16

Drawable = Patch | Picture


class PatchSource(Protocol):
    has_palette: bool
    is_heretic: bool
    fullbright: frozenset[int]

    def patch(self, name: str) -> Asset | None: ...


class Composite(Asset):
    """A texture from TEXTUREx or TEXTURES. `define` is called when its definition is first needed."""

    def __init__(
        self, name: str, kind: Kind, origin: str, define: Callable[[], Definition], art: PatchSource
    ) -> None:
        super().__init__(name, kind, origin)
        self.replaced: Asset | None = None  # the earlier texture of its name, which it may be made from
        self._define = define
        self._art = art

    @cached_property
    def definition(self) -> Definition:
        return self._define()

    @cached_property
    def needs_palette(self) -> bool:  # type: ignore[override]
        """An archive of PNG patches needs no game beneath it."""
        if self._art.has_palette:
            return True
        try:
            patches = [self.patch(part.name) for part in self.parts()]
        except BadData:
            return True
        return not all(isinstance(patch, LumpImage) and not patch.needs_palette for patch in patches)

    def size(self) -> tuple[int, int]:
        width, height, parts = self.definition.width, self.definition.height, self.definition.parts
        # Heretic's skies claim 128 rows, but the game and its ports draw all 200 of their patch.
        sky = self.name in ("SKY1", "SKY2", "SKY3") and height == 128 and len(parts) == 1
        if sky and self._art.is_heretic and isinstance(patch := self.patch(parts[0].name), LumpImage):
            height = patch.size()[1]
        check_sides(width, height)
        return width, height

    def scaling(self) -> Scaling:
        return self.definition.scaling

    def parts(self) -> Sequence[Part]:
        return self.definition.parts

    def patch(self, name: str) -> Asset | None:
        found = self._art.patch(name)
        return self.replaced if found is self else found

    def details(self) -> Mapping[str, object]:
        return {"patches": [{"name": part.name, "x": part.left, "y": part.top} for part in self.parts()]}

    def pictures(self, colours: bytes) -> list[Picture]:
        return [_Composer(colours, self._art.fullbright).compose(self, 0)]


class _Composer:
    """Draws one texture. A texture may be a patch of another, so the limits hold for all of them together."""

    def __init__(self, colours: bytes, fullbright: frozenset[int]) -> None:
        self._colours = colours
        self._fullbright = fullbright
        self._loaded: dict[Asset, Drawable] = {}
        self._painted = 0

    def compose(self, texture: Composite, depth: int) -> Picture:
        size, offset = texture.size(), texture.definition.offset
        if depth > MAX_NESTING:
            raise BadData(f"its patches are textures in a loop, or more than {MAX_NESTING} deep")
        layers = [(self._load(texture, part.name, depth), part) for part in texture.parts()]
        posts = [
            (one, part.left, part.top) for one, part in layers if isinstance(one, Patch) and not part.options
        ]
        if len(posts) == len(layers):
            return paint(posts, size, self._colours, self._fullbright, offset)
        return Picture.of(self._blend(layers, size), offset)

    def _load(self, texture: Composite, name: str, depth: int) -> Drawable:
        patch = texture.patch(name)
        if not isinstance(patch, LumpImage | Composite):
            raise BadData(f"its patch {name} is in none of the loaded files (is the IWAD the right one?)")
        if patch not in self._loaded and isinstance(patch, Composite):
            self._count(*patch.size())
            self._loaded[patch] = self.compose(patch, depth + 1)
        elif patch not in self._loaded and isinstance(patch, LumpImage):
            try:
                self._loaded[patch] = patch.layer(self._colours)
            except BadData as error:
                raise BadData(f"its patch {name} is damaged: {error}") from None
        layer = self._loaded[patch]
        self._count(layer.width, layer.height)
        return layer

    def _count(self, width: int, height: int) -> None:
        self._painted += width * height
        if self._painted > MAX_PAINTED:
            raise BadData(f"its patches add up to more than the limit of {MAX_PAINTED:,} pixels")

    def _blend(self, layers: list[tuple[Drawable, Part]], size: tuple[int, int]) -> Image:
        """In true colour, as some of the patches bring colours of their own, or are turned or faded."""
        from PIL import Image

        canvas = Image.new("RGBA", size)
        for layer, part in layers:
            left, top = (layer.offset or (0, 0)) if "USEOFFSETS" in part.options else (0, 0)
            left, top = part.left - left, part.top - top
            if isinstance(layer, Patch):
                layer = paint([(layer, 0, 0)], (layer.width, layer.height), self._colours, self._fullbright)
            image = _with_options(layer.image("RGBA"), part.options)
            if -image.width < left < canvas.width and -image.height < top < canvas.height:
                canvas.alpha_composite(image, (left, top))
        return canvas


def _with_options(image: Image, options: tuple[str, ...]) -> Image:
    """Flipped, then turned clockwise, and faded. Changes of colour are not followed."""
    from PIL.Image import Transpose

    values = dict(pairwise(options))
    turns = {"90": Transpose.ROTATE_270, "180": Transpose.ROTATE_180, "270": Transpose.ROTATE_90}
    turns |= {"-90": Transpose.ROTATE_90, "-180": Transpose.ROTATE_180, "-270": Transpose.ROTATE_270}
    if "FLIPX" in options:
        image = image.transpose(Transpose.FLIP_LEFT_RIGHT)
    if "FLIPY" in options:
        image = image.transpose(Transpose.FLIP_TOP_BOTTOM)
    if values.get("ROTATE") in turns:
        image = image.transpose(turns[values["ROTATE"]])
    alpha = values.get("ALPHA", "")
    if values.get("STYLE", "COPY").strip('"') != "COPY" and alpha.replace(".", "", 1).isdecimal():
        image = image.copy()
        image.putalpha(image.getchannel("A").point(lambda value: round(value * min(1.0, float(alpha)))))
    return image
