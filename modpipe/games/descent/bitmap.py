"""One image of a PIG, POG or DTX, and how its pixels are stored."""

from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from modpipe.files.blob import Blob
from modpipe.games.descent.rle import decode_rle
from modpipe.images.picture import KEY_COLOUR, Picture, check_size, rgba_palette
from modpipe.problems.errors import BadData

TRANSPARENT, SUPER_TRANSPARENT, UNLIT, RLE, WIDE_RLE, TRUE_COLOUR = 1, 2, 4, 8, 32, 128
MAX_INDEXED_PIXELS = 1 << 20  # the games' largest is 640x480
MAX_STRIP_FRAMES = 255

_MAC_INDICES = bytes([255, *range(1, 255), 0])


class Bitmap(Struct, frozen=True, gc=False):
    name: str
    frame: int | None  # None for a still
    width: int
    height: int
    flags: int
    file: Blob
    offset: int
    mac: bool = False

    @property
    def full_name(self) -> str:
        return self.name if self.frame is None else f"{self.name}#{self.frame}"

    def size(self) -> tuple[int, int]:
        check_size(self.width, self.height)
        return self.width, self.height

    def picture(self, colours: bytes) -> Picture:
        width, height = self.size()
        if self.flags & TRUE_COLOUR:
            return Picture("RGBA", width, height, self.file.read(self.offset, width * height * 4))
        if width * height > MAX_INDEXED_PIXELS:
            raise BadData(f"its size of {width}x{height} is above the limit of {MAX_INDEXED_PIXELS:,} pixels")
        if self.flags & (RLE | WIDE_RLE):
            pixels = decode_rle(self.file, self.offset, width, height, bool(self.flags & WIDE_RLE))
        else:
            pixels = self.file.read(self.offset, width * height)
        if self.mac:
            pixels = pixels.translate(_MAC_INDICES)
        return Picture("P", width, height, pixels, _entries(colours, self.flags & 3))

    def strip_frames(self) -> list["Bitmap"]:
        """The squares of a true-colour film strip; any other bitmap is its own one frame."""
        side = self.width
        if not (self.flags & TRUE_COLOUR and 0 < side < self.height <= side * MAX_STRIP_FRAMES):
            return [self]
        frames, rest = divmod(self.height, side)
        starts = (self.offset + frame * side * side * 4 for frame in range(frames))
        return [self] if rest else [replace(self, height=side, offset=start) for start in starts]


@lru_cache(maxsize=32)
def _entries(colours: bytes, flags: int) -> bytes:
    entries = bytearray(rgba_palette(colours))
    if flags & TRANSPARENT:
        entries[255 * 4 :] = bytes(4)
    if flags & SUPER_TRANSPARENT:
        entries[254 * 4 : 255 * 4] = (*KEY_COLOUR, 0)
    return bytes(entries)
