"""From art to the PNG files that the page shows."""

import os
from collections.abc import Sequence
from typing import Literal

from modpipe.images import png
from modpipe.images.palette import Palette
from modpipe.images.picture import KEY_COLOUR, Picture
from modpipe.materials.emissive.methods import Glow
from modpipe.materials.looks.look import Look
from modpipe.previews.art import Art, GameArt
from modpipe.previews.memory import Memory, Thumbnails
from modpipe.problems.errors import BadData

View = Literal["thumb", "full", "glow", "bloom", "cartoon"]

THUMBNAIL_SIDE = 256
LOOK_SIDE = 1024  # larger art is scaled down for a look, so that the sliders keep up


def file_name(art: str, frame: int, view: View) -> str:
    return f"{art}-{frame}-{view}.png"


class Renderer:
    """Outlives each build, and with it all that was decoded. `cache` is a folder of the user's cache."""

    def __init__(self, cache: str) -> None:
        self.memory = Memory()
        self._thumbnails = Thumbnails(os.path.join(cache, "thumbnails"))

    def draw(
        self,
        art: Art,
        frame: int,
        view: View,
        *,
        key_colour: bool,
        looks: Sequence[Look] = (),
        palette: Palette | None = None,
    ) -> bytes:
        """Raises as `Art` does. A view that is named after a look gets it, unless `looks` says more."""
        if view == "thumb":
            return self._thumbnail(art, frame, key_colour)
        if view in ("bloom", "cartoon") and not looks:
            looks = [Look(view)]
        if looks:
            return png.encode(self._with_looks(art, frame, key_colour, looks, palette))
        picture = self._picture(art, frame, key_colour)
        return png.encode(_lit_part(picture, art.glow(frame, self.memory)) if view == "glow" else picture)

    def glows(self, art: GameArt) -> bool:
        def find() -> bool:
            try:
                return any(glow and glow.pixels for _, glow in art.frames(self.memory))
            except BadData:
                return False

        return self.memory.get(("any glow", art.id), find, lambda _: 0)

    def _picture(self, art: Art, frame: int, key_colour: bool) -> Picture:
        picture = art.picture(frame, self.memory)
        return _with_holes(picture) if key_colour else picture

    def _thumbnail(self, art: Art, frame: int, key_colour: bool) -> bytes:
        name = file_name(art.id, frame, "thumb")
        if known := self._thumbnails.find(name):
            return known
        picture = self._picture(art, frame, key_colour)
        small = _scaled_down(picture, THUMBNAIL_SIDE)
        data = png.encode(small)
        if small is not picture and not isinstance(art, GameArt):  # whose ids do not outlast the run
            self._thumbnails.keep(name, data)
        return data

    def _with_looks(
        self, art: Art, frame: int, key_colour: bool, looks: Sequence[Look], palette: Palette | None
    ) -> Picture:
        def prepare() -> tuple[Picture, Picture | None]:
            glow = art.glow(frame, self.memory)
            picture = _scaled_down(self._picture(art, frame, key_colour), LOOK_SIDE, keep_indices=True)
            return picture, _scaled_down(glow.mask, LOOK_SIDE) if glow and glow.pixels else None

        picture, mask = self.memory.get(("small", art.id, frame), prepare, lambda p: 2 * len(p[0].pixels))
        for look in looks:
            drawn = look.apply(picture, mask, palette, sprite=art.sprite)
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
