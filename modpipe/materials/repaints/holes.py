"""Giving a repaint back the holes that it has lost.

A stencil is a grey picture of the repaint's size, which says what to do with each pixel.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageChops

from modpipe.images.picture import ABOVE_HALF, KEY_COLOUR, Picture, joined
from modpipe.images.spread import spread
from modpipe.materials.repaints.comparison import Loss
from modpipe.materials.repaints.resemblance import Match, backdrop
from modpipe.materials.repaints.texels import Mask, Uint8s, around, colours_of, image_of

KEEP, FRINGE, CLEAR, KEY = 0, 1, 2, 3  # the values of a stencil

_REACH = 64  # pixels; more than a fringe is wide
_BAND = 8 * _REACH  # rows that are worked on at once, which bounds the memory
_FLAT = 24  # how far the colours of a flat backdrop may stray


class Holes(NamedTuple):
    clear: Mask
    key: Mask

    @classmethod
    def of(cls, image: Image.Image, keyed: bool) -> "Holes":
        """`keyed` says whether the game knows the key colour."""
        clear, key = np.zeros((2, image.height, image.width), np.bool_)
        if keyed:
            for top in range(0, image.height, _BAND):
                band = image.crop((0, top, image.width, min(top + _BAND, image.height))).convert("RGBA")
                words = np.frombuffer(band.tobytes(), "<u4").reshape(-1, image.width)
                key[top : top + _BAND] = words & 0xFFFFFF == int.from_bytes(bytes(KEY_COLOUR), "little")
        if image.mode == "RGBA":
            clear = (np.asarray(image.getchannel("A")) < 128) & ~key
        return cls(clear, key)

    @property
    def both(self) -> Mask:
        return self.clear | self.key

    def key_side(self, size: tuple[int, int]) -> Mask:
        """Where, at another size, a hole would be one of the key colour."""
        near_key, near_clear = (around(mask.astype(np.int64), np.add, 2) for mask in (self.key, self.clear))
        side = self.key | (~self.clear & (near_key > near_clear))
        return _enlarged(image_of(side), size) > 127


def loss(stock: Holes, own: Holes, replacement: Image.Image) -> Loss | None:
    """What the replacement lacks. If it has clean holes of its own, they are the artist's choice."""
    if stock.key.any() and (not own.key.any() or _is_smeared(own.key, replacement)):
        return "key colour"
    if stock.clear.any() and replacement.mode == "RGB" and (stock.key.any() or not own.key.any()):
        return "transparency"
    return None


def carry_holes(stock: Holes, own: Holes, match: Match, repaint: Image.Image) -> Picture:
    """The stencil that gives the repaint the stock's holes, along its own edges."""
    size, key_side = repaint.size, stock.key_side(repaint.size)
    cover = _enlarged(image_of(match.visible), size)
    solid, tinted = _against_backdrop(stock, match, repaint, cover, key_side)
    fringe = tinted & (cover < 250)
    if repaint.mode == "RGBA":  # only the key colour is lost, and the repaint's own edges are the best guide
        alpha = np.asarray(repaint.getchannel("A"))
        stock_key = _enlarged(image_of(stock.key), size) > 127
        if 2 * np.count_nonzero(stock_key & (alpha < 128)) > np.count_nonzero(stock_key):
            solid = alpha >= 128
        solid, fringe = solid | ~key_side, (fringe | (alpha < 255)) & key_side
    stencil = fringe.astype(np.uint8)
    stencil[~solid] = CLEAR
    stencil[(~solid & key_side) | own.key] = KEY
    return Picture("L", *size, stencil.tobytes())


def restore_holes(picture: Picture, stencil: Picture) -> Picture:
    def band(top: int) -> bytes:
        first, height = max(0, top - _REACH), min(_BAND, picture.height - top)
        rows = min(top + _BAND + _REACH, picture.height) - first
        return (
            _restored(picture.rows(first, rows), stencil.rows(first, rows)).rows(top - first, height).pixels
        )

    return Picture(
        "RGBA", *picture.size, joined(map(band, range(0, picture.height, _BAND))), offset=picture.offset
    )


def _restored(picture: Picture, stencil: Picture) -> Picture:
    def where(*values: int) -> Image.Image:
        return stencil.image().point([255 * (value in values) for value in range(256)])

    kept, alpha = where(KEEP), picture.image("RGBA").getchannel("A")
    sound = ImageChops.darker(kept, alpha.point(ABOVE_HALF))
    result = picture.image("RGB").copy()
    result.paste(spread(result, sound, _REACH), mask=where(FRINGE, CLEAR))
    result.paste(KEY_COLOUR, mask=where(KEY))
    result.putalpha(Image.composite(alpha, where(FRINGE), kept))
    return Picture.of(result)


def _against_backdrop(
    stock: Holes, match: Match, repaint: Image.Image, cover: Uint8s, key_side: Mask
) -> tuple[Mask, Mask]:
    """Which pixels are solid, and which are tinted by the backdrop that fills the holes.

    A pixel's distance from the backdrop's colour, against the distance that it should have, tells how much
    of it is solid. Where the two colours are alike, only the stock's `cover` can tell.
    """
    samples = colours_of(repaint.resize(stock.key.shape[::-1], Image.Resampling.NEAREST))
    expected = spread(Image.fromarray(match.expected.astype(np.uint8)), image_of(match.visible), 4)
    within_reach = _enlarged(image_of(around(match.visible, np.maximum)), repaint.size) > 127
    solid, tinted = cover > 127, np.zeros_like(key_side)
    for hole, side in (stock.clear, ~key_side), (stock.key, key_side):
        colour = backdrop(samples, hole)
        if 2 * np.count_nonzero(np.abs(samples[hole] - colour).max(axis=1) <= _FLAT) <= hole.sum():
            continue
        edge = side & within_reach & (cover < 255)
        distance = np.asarray(_distance(repaint, tuple(colour.tolist())))[edge].astype(np.int32)
        full = _enlarged(_distance(expected, tuple(colour.tolist())), repaint.size)[edge].astype(np.int32)
        share = np.minimum(255, 255 * distance // np.maximum(full, 1))
        trust = np.clip((full - 16) // 2, 0, 24)  # in 32nds
        solid[edge] = trust * share + (32 - trust) * cover[edge].astype(np.int32) > 32 * 127
        tinted[edge] = share < 235
    tinted[_ridges(cover)] = False
    return solid, tinted


def _ridges(cover: Uint8s) -> Mask:
    """The middle of bars so thin that all of them is edge. Their colour is the best that there is."""
    ridges: Mask = (cover == around(cover, np.maximum)) & (cover > 127)
    return ridges


def _is_smeared(key: Mask, image: Image.Image) -> bool:
    """Whether the key colour mostly fades into its surroundings, as it does after any filter."""
    distance = np.asarray(_distance(image, KEY_COLOUR))
    fading = edges = 0
    for turns in range(4):
        inside, away = np.rot90(key, turns), np.rot90(distance, turns)
        edge = inside[:, :-2] & ~inside[:, 1:-1]
        first, second = away[:, 1:-1][edge].astype(np.int32), away[:, 2:][edge].astype(np.int32)
        fading += int(np.count_nonzero((first <= 6) | (3 * first <= 2 * second)))
        edges += len(first)
    return 3 * fading > 2 * edges


def _distance(image: Image.Image, colour: tuple[int, ...]) -> Image.Image:
    """By the channel that differs most."""
    channels = (
        image.getchannel(channel).point([abs(level - value) for level in range(256)])
        for channel, value in enumerate(colour)
    )
    return reduce(ImageChops.lighter, channels)


def _enlarged(grey: Image.Image, size: tuple[int, int]) -> Uint8s:
    return np.asarray(grey.resize(size, Image.Resampling.BILINEAR))
