"""Filling holes with the colours around them, so that filtering and upscaling leave no fringe."""

from PIL import Image, ImageChops, ImageStat


def spread(image: Image.Image, keep: Image.Image, reach: int) -> Image.Image:
    """The RGB image, with the colours of the nearest kept pixels wherever the mask `keep` is black.

    Beyond about `reach` pixels it is their mean, since a flat colour packs far better.
    """
    if keep.getextrema()[0] != 0 or not keep.getbbox():
        return image
    keep = ImageChops.add(keep, keep, scale=1 / 128)  # all but black becomes white
    if reach < 2:
        result = Image.new("RGB", image.size, tuple(map(int, ImageStat.Stat(image, keep).mean)))
    else:
        weighted = image.copy()
        weighted.putalpha(keep)
        smaller = weighted.reduce(2)  # Pillow weights colours by alpha
        filled = spread(smaller.convert("RGB"), smaller.getchannel("A"), reach // 2)
        half = 0, 0, image.width / 2, image.height / 2
        result = filled.resize(image.size, Image.Resampling.BILINEAR, half)
    result.paste(image, mask=keep)
    return result
