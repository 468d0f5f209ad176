"""Scaling by averaging areas, which never reaches across an edge: a texture that tiled still tiles."""

import math
from collections.abc import Callable
from typing import Literal

from PIL import Image, ImageChops

from modpipe.images.picture import ABOVE_HALF, KEY_COLOUR, Mode, Picture, Size, band_rows, joined

Average = Callable[[Image.Image], Image.Image]  # brings an image, or one of its channels, to the new size

_FAINT = 16  # with less alpha than this, weighting by it leaves too few bits of colour


def resize(picture: Picture, size: Size, *, keyed: bool = False) -> Picture:
    """Invisible pixels do not tint visible ones. With `keyed`, the key colour is never blended."""
    if picture.size == size:
        return picture
    mode = "L" if picture.mode == "L" and not keyed else true_mode(picture)
    # A row of the result counts as the pixels that it is made from.
    row_pixels = max(size[0], picture.width * picture.height // size[1])
    bands = (_band(picture, mode, size, rows, keyed) for rows in band_rows(row_pixels, size[1]))
    return Picture(mode, *size, joined(bands), offset=picture.offset_at(size))


def true_mode(picture: Picture) -> Literal["RGB", "RGBA"]:
    return "RGBA" if any(band.alpha() for band in picture.bands()) else "RGB"


def _band(picture: Picture, mode: Mode, size: Size, rows: tuple[int, int], keyed: bool) -> bytes:
    """Some rows of the result."""
    top, bottom = (row * picture.height / size[1] for row in rows)
    source = picture.rows(int(top), math.ceil(bottom) - int(top))

    def average(image: Image.Image) -> Image.Image:  # Pillow weights colours by alpha
        if picture.width % size[0] or picture.height % size[1]:
            box = 0, top % 1, picture.width, bottom - int(top)
            return image.resize((size[0], rows[1] - rows[0]), Image.Resampling.BOX, box)
        return image.reduce((picture.width // size[0], picture.height // size[1]))

    return (_keeping_key if keyed else _blended)(source.image(mode), average).tobytes()


def _keeping_key(image: Image.Image, average: Average) -> Image.Image:
    key = key_mask(image)
    result = _around_key(image, average, key) if key else _blended(image, average)
    if by_chance := key_mask(result):
        nudge = Image.new(result.mode, result.size, (1, 0, 0, 0))
        result.paste(ImageChops.add(result, nudge), mask=by_chance)
    if key:
        holes = Image.new(image.mode, result.size, KEY_COLOUR)
        if image.mode == "RGBA":
            holes.putalpha(_weighted(image.getchannel("A"), key, average))
        result.paste(holes, mask=average(key).point(ABOVE_HALF))
    return result


def key_mask(image: Image.Image) -> Image.Image | None:
    """White where an RGB or RGBA image has the key colour, or None if that is nowhere."""
    mask = None
    for band, wanted in enumerate(KEY_COLOUR):
        equal = image.getchannel(band).point([255 * (value == wanted) for value in range(256)])
        mask = ImageChops.darker(mask, equal) if mask else equal
        if not mask.getbbox():
            return None
    return mask


def _blended(image: Image.Image, average: Average) -> Image.Image:
    if image.mode != "RGBA":
        return average(image)
    result = average(image)
    alpha = result.getchannel("A")
    if (faint := _faint(alpha)).getbbox():  # engines filter with these colours, so they must not turn black
        result.paste(average(image.convert("RGB")), mask=faint)
        result.putalpha(alpha)
    return result


def _around_key(image: Image.Image, average: Average, key: Image.Image) -> Image.Image:
    """The average of the pixels that are not the key colour."""
    others, colours = ImageChops.invert(key), image.convert("RGB")
    result = _weighted(colours, others, average)
    if image.mode == "RGBA":
        visible = ImageChops.darker(image.getchannel("A"), others)
        result = Image.composite(result, _weighted(colours, visible, average), _faint(average(visible)))
        result.putalpha(_weighted(image.getchannel("A"), others, average))
    return result


def _weighted(image: Image.Image, weights: Image.Image, average: Average) -> Image.Image:
    both = image.copy()
    both.putalpha(weights)
    return average(both).convert(image.mode)


def _faint(alpha: Image.Image) -> Image.Image:
    return alpha.point(lambda value: 255 * (value < _FAINT))
