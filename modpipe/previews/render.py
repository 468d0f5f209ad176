"""From art to the PNG files that the page shows."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from modpipe.files.cache import Cache, digest
from modpipe.files.memory import Memory
from modpipe.images import png
from modpipe.images.palette import Palette
from modpipe.images.picture import KEY_COLOUR, Picture
from modpipe.materials.emissive.methods import Glow
from modpipe.materials.loader import Loader
from modpipe.materials.looks.look import Look
from modpipe.materials.material import FileMaterial, Material
from modpipe.problems.errors import BadData

View = Literal["thumb", "full", "glow", "bloom", "cartoon"]

THUMBNAIL_SIDE = 256
LOOK_SIDE = 1024  # larger art is scaled down for a look, so that the sliders keep up


def file_name(art: str, frame: int, view: View) -> str:
    return f"{art}-{frame}-{view}.png"


class Art(Struct, frozen=True):
    """A material as the page names it. The `id` changes whenever the pixels could."""

    id: str
    material: Material


class Renderer:
    """Outlives each build, and keeps what was decoded."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._memory = Memory()

    def loader(self) -> Loader:
        return Loader(self._cache, self._memory)

    def draw(
        self, art: Art, frame: int, view: View, *, looks: Sequence[Look] = (), palette: Palette | None = None
    ) -> bytes:
        """A view that is named after a look gets it, unless `looks` says more. Raises `BadData`."""
        if not 0 <= frame < art.material.count:
            raise BadData("there is no such frame")
        if view == "thumb":
            return self._thumbnail(art, frame)
        if view in ("bloom", "cartoon") and not looks:
            looks = [Look(view)]
        if looks:
            return png.encode(self._with_looks(art, frame, looks, palette))
        picture = self._picture(art, frame)
        if view == "glow":
            picture = _lit_part(picture, art.material.glow(frame, self.loader()))
        return png.encode(picture)

    def glows(self, art: Art) -> bool:
        def find() -> bool:
            try:
                return any(frame.glow and frame.glow.pixels for frame in art.material.frames(self.loader()))
            except BadData:
                return False

        return self._memory.get(("any glow", art.id), find, lambda _: 0)

    def _picture(self, art: Art, frame: int) -> Picture:
        picture = art.material.picture(frame, self.loader())
        return _with_holes(picture) if art.material.keyed else picture

    def _thumbnail(self, art: Art, frame: int) -> bytes:
        def draw() -> bytes:
            return png.encode(_scaled_down(self._picture(art, frame), THUMBNAIL_SIDE))

        material = art.material
        if isinstance(material, FileMaterial) and material.image_of(frame).file.pixels > THUMBNAIL_SIDE**2:
            return self._cache.fetch(digest(("thumbnail", art.id, frame)), bytes, draw)
        return draw()

    def _with_looks(self, art: Art, frame: int, looks: Sequence[Look], palette: Palette | None) -> Picture:
        def prepare() -> tuple[Picture, Picture | None]:
            glow = art.material.glow(frame, self.loader())
            picture = _scaled_down(self._picture(art, frame), LOOK_SIDE, keep_indices=True)
            return picture, _scaled_down(glow.mask, LOOK_SIDE) if glow and glow.pixels else None

        picture, mask = self._memory.get(("small", art.id, frame), prepare, lambda p: 2 * len(p[0].pixels))
        for look in looks:
            drawn = look.apply(picture, mask, palette, sprite=art.material.sprite)
            # A colormap spares only fullbright entries, but a rule or a painted map makes others glow.
            picture = _relit(drawn, picture, mask) if mask and look.name.startswith("shade") else drawn
        return picture


def _scaled_down(picture: Picture, side: int, keep_indices: bool = False) -> Picture:
    from PIL.Image import Resampling

    if (longest := max(picture.size)) <= side:
        return picture
    width, height = (max(1, length * side // longest) for length in picture.size)
    if picture.mode == "P" and keep_indices:
        indices = picture.image().resize((width, height), Resampling.NEAREST).tobytes()
        return Picture("P", width, height, indices, picture.palette)
    image = picture.image("RGBA" if picture.mode == "P" else None)
    return Picture.of(image.resize((width, height), Resampling.BOX, reducing_gap=1))


def _with_holes(picture: Picture) -> Picture:
    """The key colour as the transparency that it is in the game."""
    from PIL import ImageChops

    key = bytes(KEY_COLOUR)
    if picture.mode == "P":
        entries = (picture.palette[start : start + 4] for start in range(0, 1024, 4))
        palette = b"".join(key + b"\0" if entry[:3] == key else entry for entry in entries)
        return Picture("P", *picture.size, picture.pixels, palette)
    if picture.mode == "L" or key not in picture.pixels:
        return picture
    colours = picture.image("RGB")
    colours.info["transparency"] = KEY_COLOUR
    keyed = colours.convert("RGBA")
    keyed.putalpha(ImageChops.darker(keyed.getchannel("A"), picture.image("RGBA").getchannel("A")))
    return Picture.of(keyed)


def _lit_part(picture: Picture, glow: Glow | None) -> Picture:
    """The glowing pixels in their colours, with the emissive mask as alpha."""
    if not glow:
        raise BadData("nothing in it glows")
    image = (glow.colours or picture).image("RGBA").copy()
    image.putalpha(glow.mask.image())
    return Picture.of(image)


def _relit(shaded: Picture, original: Picture, mask: Picture) -> Picture:
    from PIL import Image

    return Picture.of(Image.composite(original.image("RGBA"), shaded.image("RGBA"), mask.image()))
