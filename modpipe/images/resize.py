"""Scaling by averaging areas, which never reaches across an edge: a texture that tiled still tiles."""

from typing import Literal

from PIL import Image, ImageChops

from modpipe.images.picture import KEY_COLOUR, Picture

Size = tuple[int, int]

_FAINT = 16  # with less alpha than this, weighting by it leaves too few bits of colour


def resize(picture: Picture, size: Size, *, keyed: bool = False) -> Picture:
    """Invisible pixels do not tint visible ones. With `keyed`, the key colour is never blended."""
    if picture.size == size:
        return picture
    offset = picture.offset and (
        round(picture.offset[0] * size[0] / picture.width),
        round(picture.offset[1] * size[1] / picture.height),
    )
    image = picture.image("L" if picture.mode == "L" and not keyed else true_mode(picture))
    return Picture.of(scaled(image, size, keyed=keyed), offset)


def true_mode(picture: Picture) -> Literal["RGB", "RGBA"]:
    return "RGBA" if picture.alpha() else "RGB"


def scaled(image: Image.Image, size: Size, *, keyed: bool = False) -> Image.Image:
    """An L, RGB or RGBA image at another size."""
    key = key_mask(image) if keyed else None
    result = _around_key(image, size, key) if key else _blended(image, size)
    if keyed and (by_chance := key_mask(result)):
        result.paste(ImageChops.add(result, Image.new(result.mode, size, (1, 0, 0, 0))), mask=by_chance)
    if key:
        holes = Image.new(image.mode, size, KEY_COLOUR)
        if image.mode == "RGBA":
            holes.putalpha(_weighted(image.getchannel("A"), key, size))
        result.paste(holes, mask=_average(key, size).point(lambda share: 255 * (share > 127)))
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


def _blended(image: Image.Image, size: Size) -> Image.Image:
    if image.mode != "RGBA":
        return _average(image, size)
    result = _average(image, size)
    alpha = result.getchannel("A")
    if (faint := _faint(alpha)).getbbox():  # engines filter with these colours, so they must not turn black
        result.paste(_average(image.convert("RGB"), size), mask=faint)
        result.putalpha(alpha)
    return result


def _around_key(image: Image.Image, size: Size, key: Image.Image) -> Image.Image:
    """The average of the pixels that are not the key colour."""
    others, colours = ImageChops.invert(key), image.convert("RGB")
    result = _weighted(colours, others, size)
    if image.mode == "RGBA":
        visible = ImageChops.darker(image.getchannel("A"), others)
        result = Image.composite(result, _weighted(colours, visible, size), _faint(_average(visible, size)))
        result.putalpha(_weighted(image.getchannel("A"), others, size))
    return result


def _weighted(image: Image.Image, weights: Image.Image, size: Size) -> Image.Image:
    both = image.copy()
    both.putalpha(weights)
    return _average(both, size).convert(image.mode)


def _faint(alpha: Image.Image) -> Image.Image:
    return alpha.point(lambda value: 255 * (value < _FAINT))


def _average(image: Image.Image, size: Size) -> Image.Image:
    """Pillow weights colours by alpha."""
    if image.width % size[0] or image.height % size[1]:
        return image.resize(size, Image.Resampling.BOX)
    return image.reduce((image.width // size[0], image.height // size[1]))
