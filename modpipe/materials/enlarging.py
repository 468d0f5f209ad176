"""Enlarging one of the game's pictures so that it keeps its tiling, holes, offsets and glow."""

import numpy as np
from PIL import Image, ImageChops

from modpipe.images.picture import KEY_COLOUR, Picture, Size
from modpipe.images.resize import key_mask
from modpipe.images.spread import spread
from modpipe.materials.repaints.holes import Holes
from modpipe.materials.repaints.texels import image_of

_PADDING = 8  # texels; a neural upscaler looks about this far


class Enlarging:
    """`source` is the solid picture that goes to a filter or an upscaler."""

    def __init__(self, picture: Picture, *, tiles: bool, keyed: bool) -> None:
        self._picture = picture
        self._padding = _PADDING if tiles else 0
        image = picture.image("RGBA")
        self._holes = Holes.of(image, keyed)
        self._alpha = ImageChops.darker(image.getchannel("A"), image_of(~self._holes.key))
        self.source = spread(self._padded(image.convert("RGB")), self._padded(self._alpha), _PADDING)

    def scale_of(self, enlarged: Image.Image) -> float | None:
        """By how much an upscaler has enlarged `source`, if at all."""
        scale = enlarged.width / self.source.width
        return scale if scale > 1 else None

    def size_at(self, scale: float) -> Size:
        return round(self._picture.width * scale), round(self._picture.height * scale)

    def picture(self, enlarged: Image.Image, size: Size) -> Picture:
        """`enlarged` is `source` at any size, and the result is the picture at `size`."""
        image = self._cut(enlarged, size, Image.Resampling.LANCZOS)
        if self._alpha.getextrema()[0] != 255:
            alpha = self._mask(self._alpha, size)
            if self._holes.key.any():
                if by_chance := key_mask(image):
                    image.paste((KEY_COLOUR[0] + 1, *KEY_COLOUR[1:]), mask=by_chance)
                image.paste(KEY_COLOUR, mask=image_of(self._holes.key_side(size) & (np.asarray(alpha) == 0)))
            image.putalpha(alpha)
        return Picture.of(image, self._picture.offset_at(size))

    def glow(self, mask: Picture, size: Size) -> Picture:
        return Picture.of(self._mask(mask.image(), size))

    def _mask(self, mask: Image.Image, size: Size) -> Image.Image:
        """One of only black and white stays so, but its staircases become slopes."""
        smooth = self._cut(self._padded(mask), size, Image.Resampling.BICUBIC)
        return (
            smooth
            if any(mask.histogram()[1:255])
            else smooth.convert("1", dither=Image.Dither.NONE).convert("L")
        )

    def _padded(self, image: Image.Image) -> Image.Image:
        pixels = np.asarray(image)
        for axis in 0, 1:
            wanted = np.arange(-self._padding, pixels.shape[axis] + self._padding)
            pixels = pixels.take(wanted, axis, mode="wrap")
        return Image.fromarray(pixels)

    def _cut(self, padded: Image.Image, size: Size, resampling: Image.Resampling) -> Image.Image:
        x = self._padding * padded.width / self.source.width
        y = self._padding * padded.height / self.source.height
        return padded.resize(size, resampling, (x, y, padded.width - x, padded.height - y))
