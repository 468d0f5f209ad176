"""Masks for Descent, which says that a texture is a light but not which of its pixels shine."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from PIL import Image, ImageChops

from modpipe.images.picture import KEY_COLOUR, Picture
from modpipe.looks.emissive import brightest_channel

# Where the glow starts and where it is full, in percent of the peak. Bright grey steel must stay dark.
_GREY_RAMP = 80, 92
_COLOUR_RAMP = 60, 85
_DIMMEST = 64


def light_masks(frames: Sequence[Picture], unlit: bool) -> list[Picture]:
    """The brightest parts glow. All frames share one peak, so that an animation does not flicker."""
    opaque = [_opaque(frame) for frame in frames]
    if unlit:
        return [Picture.of(area) for area in opaque]
    values = [brightest_channel(frame.image("RGB")) for frame in frames]
    histograms = [value.histogram(area) for value, area in zip(values, opaque, strict=True)]
    up_to = list(accumulate(map(sum, zip(*histograms, strict=True))))
    peak = bisect_right(up_to, (up_to[-1] - 1) * 99 // 100)
    masks = []
    for frame, value, area in zip(frames, values, opaque, strict=True):
        red, green, blue = frame.image("RGB").split()
        spread = ImageChops.subtract(value, ImageChops.darker(ImageChops.darker(red, green), blue))
        fifth = value.point([-(-level // 5) for level in range(256)])
        grey = ImageChops.subtract(fifth, spread).point([0] + [255] * 255)
        weight = Image.composite(
            value.point(_ramp(peak, _GREY_RAMP)), value.point(_ramp(peak, _COLOUR_RAMP)), grey
        )
        masks.append(Picture.of(ImageChops.darker(weight, area)))
    return masks


def _ramp(peak: int, percent: tuple[int, int]) -> list[int]:
    low = max(_DIMMEST, peak * percent[0] // 100)
    high = max(low + 1, peak * percent[1] // 100)
    return [min(max((level - low) * 255 // (high - low), 0), 255) for level in range(256)]


def _opaque(frame: Picture) -> Image.Image:
    image = frame.image("RGBA")
    not_key = brightest_channel(ImageChops.difference(image, Image.new("RGBA", frame.size, KEY_COLOUR)))
    solid = image.getchannel("A").point([0] * 128 + [255] * 128)
    return ImageChops.darker(solid, not_key.point([0] + [255] * 255))
