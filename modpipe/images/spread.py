"""Filling holes with the colours around them, so that filtering and upscaling leave no fringe."""

from PIL import Image

_ANY = [0] + [255] * 255


def spread(image: Image.Image, keep: Image.Image) -> Image.Image:
    """The RGB image, with the colours of the nearest kept pixels wherever the mask `keep` is black."""
    if keep.getextrema() in ((0, 0), (255, 255)):
        return image
    smaller = Image.merge("RGBA", (*image.split(), keep)).reduce(2)  # Pillow weights colours by alpha
    filled = spread(smaller.convert("RGB"), smaller.getchannel("A").point(_ANY))
    half = (0, 0, image.width / 2, image.height / 2)
    result = filled.resize(image.size, Image.Resampling.BILINEAR, half)
    result.paste(image, mask=keep)
    return result
