"""Filling holes with the colours around them, so that filtering and upscaling leave no fringe."""

from PIL import Image, ImageChops


def spread(image: Image.Image, keep: Image.Image) -> Image.Image:
    """The RGB image, with the colours of the nearest kept pixels wherever the mask `keep` is black."""
    if keep.getextrema()[0] != 0 or not keep.getbbox():
        return image
    keep = ImageChops.add(keep, keep, scale=1 / 128)  # all but black becomes white
    weighted = image.copy()
    weighted.putalpha(keep)
    smaller = weighted.reduce(2)  # Pillow weights colours by alpha
    filled = spread(smaller.convert("RGB"), smaller.getchannel("A"))
    result = filled.resize(image.size, Image.Resampling.BILINEAR, (0, 0, image.width / 2, image.height / 2))
    result.paste(image, mask=keep)
    return result
