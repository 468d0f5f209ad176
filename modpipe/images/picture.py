"""Decoded pixels, and what a header says about them."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, Protocol

from msgspec import Struct
from msgspec.structs import replace

from modpipe.problems.errors import BadData

if TYPE_CHECKING:
    from PIL.Image import Image

Format = Literal["dds", "png", "tga"]
Flaw = Literal["empty-alpha", "wrong-masks"]
Mode = Literal["P", "L", "RGB", "RGBA"]
Size = tuple[int, int]
Rect = tuple[int, int, int, int]  # x, y, width, height

MAX_PIXELS = 1 << 27  # 4096 x 32768, the longest film strip that D2X-XL loads
MAX_SIDE = 0xFFFF  # the most that a TGA can state
BAND_PIXELS = 1 << 18  # a larger image is worked on in bands of rows, so that it is never copied whole
KEY_COLOUR = (120, 88, 128)  # Descent's "see through the wall behind too"
CUT_SHORT = "it is cut short, as if it were still being saved"

# Tables for Pillow's `point`, which turn grey into black and white.
ABOVE_ZERO, ABOVE_HALF = [0] + [255] * 255, [0] * 128 + [255] * 128


class Bytes(Protocol):
    """Bytes, or a file that is read only where it is sliced."""

    def __len__(self) -> int: ...
    def __getitem__(self, span: slice, /) -> bytes: ...


class Header(Struct, frozen=True, gc=False, array_like=True):
    """`alpha` means that the file can hold transparency, not that any pixel uses it.

    `flaw` names a mistake that we tolerate but an engine may not. Such a file is converted, not copied.
    """

    format: Format
    width: int
    height: int
    indexed: bool
    alpha: bool
    flaw: Flaw | None = None

    @property
    def size(self) -> Size:
        return self.width, self.height


def check_size(width: int, height: int) -> None:
    """Call before making room for an image whose size comes from a file."""
    if width <= 0 or height <= 0:
        raise BadData(f"its size of {width}x{height} is impossible")
    if width * height > MAX_PIXELS:
        raise BadData(f"its size of {width}x{height} is above the limit of {MAX_PIXELS:,} pixels")
    if max(width, height) > MAX_SIDE:
        raise BadData(f"its size of {width}x{height} is above the limit of {MAX_SIDE:,} pixels a side")


def same_shape(one: Size, other: Size, slack: int = 0) -> bool:
    """Within 3%, since upscalers round sizes. `slack` allows for more on small pictures."""
    ours, theirs = one[0] * other[1], one[1] * other[0]
    return max(ours, theirs) <= min(ours, theirs) * 1.03 + slack


def band_rows(width: int, height: int) -> Iterator[tuple[int, int]]:
    """Each band's first row and the row after its last. A band holds whole blocks of 4x4 pixels."""
    step = max(4, BAND_PIXELS // width & ~3)
    return ((top, min(top + step, height)) for top in range(0, height, step))


def joined(parts: Iterable[bytes]) -> bytes:
    """As `b"".join`, which would hold all the parts and the result at once."""
    whole = io.BytesIO()
    whole.writelines(parts)
    return whole.getvalue()


def pixels_of(image: Image, mode: Mode) -> bytes:
    """As `image.convert(mode).tobytes()`, which would make three copies."""
    if image.width * image.height <= BAND_PIXELS:
        return (image if image.mode == mode else image.convert(mode)).tobytes()
    bands = (image.crop((0, top, image.width, bottom)) for top, bottom in band_rows(*image.size))
    return joined(band.convert(mode).tobytes() for band in bands)


class Picture(Struct, frozen=True):
    """Rows from the top, one byte a channel. Mode `P` has 256 RGBA entries in `palette`."""

    mode: Mode
    width: int
    height: int
    pixels: bytes
    palette: bytes = b""
    offset: tuple[int, int] | None = None  # a sprite's anchor, as in a PNG's grAb chunk

    @classmethod
    def of(cls, image: Image, offset: tuple[int, int] | None = None) -> Picture:
        """From a true-colour or grey Pillow image."""
        mode: Mode = "L" if image.mode == "L" else "RGB" if image.mode == "RGB" else "RGBA"
        return cls(mode, image.width, image.height, pixels_of(image, mode), offset=offset)

    @classmethod
    def black(cls, size: Size) -> Picture:
        return cls("L", *size, bytes(size[0] * size[1]))

    @property
    def size(self) -> Size:
        return self.width, self.height

    @property
    def lit_pixels(self) -> int:
        """How many of a mask's pixels are not black."""
        return len(self.pixels) - self.pixels.count(0)

    def offset_at(self, size: Size) -> tuple[int, int] | None:
        """Where its anchor lies once it has another size."""
        offset = self.offset
        return offset and (round(offset[0] * size[0] / self.width), round(offset[1] * size[1] / self.height))

    def image(self, mode: Mode | None = None) -> Image:
        """As a Pillow image, converted to `mode`. Invisible pixels keep their colour."""
        from PIL import Image

        image = Image.frombuffer(self.mode, self.size, self.pixels, "raw", self.mode, 0, 1)
        if self.mode == "P":
            image.putpalette(self.palette, "RGBA")
        return image if mode in (None, self.mode) else image.convert(mode)

    def rgba(self) -> Picture:
        if self.mode == "RGBA":
            return self
        pixels = joined(band.image("RGBA").tobytes() for band in self.bands())
        return Picture("RGBA", *self.size, pixels, offset=self.offset)

    def alpha(self) -> bytes | None:
        """Each pixel's alpha, or None if all are opaque."""
        if self.mode in ("L", "RGB"):
            return None
        alpha = self.pixels.translate(self.palette[3::4]) if self.mode == "P" else self.pixels[3::4]
        return None if alpha.count(255) == len(alpha) else alpha

    def rows(self, top: int, height: int) -> Picture:
        """A band of whole rows, such as one frame of a film strip."""
        stride = len(self.pixels) // self.height
        pixels = self.pixels[top * stride : (top + height) * stride]
        return Picture(self.mode, self.width, height, pixels, self.palette, self.offset)

    def bands(self) -> Iterable[Picture]:
        if self.width * self.height <= BAND_PIXELS:
            return (self,)
        return (self.rows(top, bottom - top) for top, bottom in band_rows(*self.size))

    def frame(self, rect: Rect | None) -> Picture:
        return self.rows(rect[1], rect[3]) if rect else self


@lru_cache(maxsize=64)
def rgba_palette(colours: bytes, alphas: bytes = b"") -> bytes:
    """256 RGBA entries from RGB triples and the alphas of the first few. The rest are opaque black."""
    colours = colours[:768].ljust(768, b"\0")
    entries = bytearray(1024)
    for channel in range(3):
        entries[channel::4] = colours[channel::3]
    entries[3::4] = alphas[:256].ljust(256, b"\xff")
    return bytes(entries)


@lru_cache(maxsize=64)
def game_palette(colours: bytes, hole: int | None = None) -> bytes:
    """256 RGBA entries, opaque but for the hole."""
    return rgba_palette(colours, b"" if hole is None else b"\xff" * hole + b"\0")


def rgb_palette(entries: bytes) -> bytes:
    """The RGB triples of RGBA entries."""
    colours = bytearray(entries)
    del colours[3::4]
    return bytes(colours)


def film_strip(frames: Sequence[Picture]) -> Picture:
    if len(frames) == 1:
        return frames[0]
    if len({(frame.mode, frame.palette) for frame in frames}) > 1:
        frames = [frame.rgba() for frame in frames]
    pixels = b"".join(frame.pixels for frame in frames)
    return replace(frames[0], height=frames[0].height * len(frames), pixels=pixels)
