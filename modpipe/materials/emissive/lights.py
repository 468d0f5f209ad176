"""Masks for Descent, which says that a texture is a light but not which of its pixels shine."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cache
from itertools import accumulate

from PIL import Image, ImageChops, ImageFilter

from modpipe.games.protocol import Light
from modpipe.images.picture import ABOVE_HALF, ABOVE_ZERO, KEY_COLOUR, Picture
from modpipe.materials.emissive.masks import brightest_channel

# Where the glow starts and where it is full, in percent of the peak: for grey, and for other colours.
_RAMPS = (80, 92), (60, 85)  # bright steel must stay dark
_SCREEN_RAMPS = (55, 75), (35, 60)
_FRAME_SHARE = 16  # a monitor's frame is about this part of the texture's width
_DIMMEST = 64

_ANY, _SOLID = bytes(ABOVE_ZERO), bytes(ABOVE_HALF)
_FULL = bytes([0] * 230 + [255] * 26)  # a stray hole in a screen is no outline
_FIFTH = bytes(-(-level // 5) for level in range(256))


def light_masks(frames: Sequence[Picture], light: Light) -> list[Picture]:
    """The brightest parts glow. All frames share one peak, so that an animation does not flicker."""
    measured = [_measure(frame) for frame in frames]
    if light.unlit:
        return [Picture.of(opaque) for _, _, opaque in measured]
    if light.screen:
        measured = [(value, grey, _inside_frame(opaque)) for value, grey, opaque in measured]
    histograms = [value.histogram(opaque) for value, _, opaque in measured]
    up_to = list(accumulate(map(sum, zip(*histograms, strict=True))))
    peak = bisect_right(up_to, (up_to[-1] - 1) * 99 // 100)
    for_grey, for_colours = (_ramp(peak, percent) for percent in (_SCREEN_RAMPS if light.screen else _RAMPS))
    masks = []
    for value, grey, opaque in measured:
        lit = Image.composite(_through(value, for_grey), _through(value, for_colours), grey)
        masks.append(Picture.of(ImageChops.darker(lit, opaque)))
    return masks


def _measure(frame: Picture) -> tuple[Image.Image, Image.Image, Image.Image]:
    """Each pixel's brightest channel, whether it is grey, and whether it is opaque."""
    image = frame.image("RGBA")
    red, green, blue, alpha = image.split()
    value = ImageChops.lighter(ImageChops.lighter(red, green), blue)
    spread = ImageChops.subtract(value, ImageChops.darker(ImageChops.darker(red, green), blue))
    grey = _through(ImageChops.subtract(_through(value, _FIFTH), spread), _ANY)
    not_key = brightest_channel(ImageChops.difference(image, Image.new("RGBA", frame.size, KEY_COLOUR)))
    return value, grey, ImageChops.darker(_through(alpha, _SOLID), _through(not_key, _ANY))


def _inside_frame(opaque: Image.Image) -> Image.Image:
    """Without a band along the outline, where rust and highlights would glow."""
    return _through(opaque.filter(ImageFilter.BoxBlur(opaque.width // _FRAME_SHARE)), _FULL)


@cache
def _ramp(peak: int, percent: tuple[int, int]) -> bytes:
    low = max(_DIMMEST, peak * percent[0] // 100)
    high = max(low + 1, peak * percent[1] // 100)
    return bytes(min(max((level - low) * 255 // (high - low), 0), 255) for level in range(256))


def _through(grey: Image.Image, table: bytes) -> Image.Image:
    """As `Image.point`, which takes longer to check its table than to apply it to a small texture."""
    return Image.frombytes("L", grey.size, grey.tobytes().translate(table))
