"""The image that a terrain's tiles are cut from."""

import io

from modpipe.files.blob import unpack
from modpipe.images import read
from modpipe.images.picture import Picture, Rect, check_size, rgba_palette
from modpipe.problems.errors import BadData

EXTENSIONS = (*read.EXTENSIONS, ".bmp")  # best first
MAX_SIDE = 16384


def read_sheet(data: bytes, name: str, room: int) -> Picture:
    """`room` is the most pixels that it may have."""
    is_bmp = data.startswith(b"BM")
    if is_bmp:
        (header_size,) = unpack("<I", data, 14)
        width, height = unpack("<HH" if header_size == 12 else "<ii", data, 18)
        height = abs(height)  # negative when the top row comes first
    else:
        header = read.probe(data, name)
        width, height = header.size
    check_size(width, height)
    if max(width, height) > MAX_SIDE or width * height > room:
        raise BadData(
            f"{width}x{height} is too large: a side may be {MAX_SIDE}, and {room:,} pixels are left"
        )
    return _decode_bmp(data) if is_bmp else read.decode(data, name)


def _decode_bmp(data: bytes) -> Picture:
    from PIL.BmpImagePlugin import BmpImageFile

    try:
        image = BmpImageFile(io.BytesIO(data))
        image.load()
    except (OSError, ValueError, SyntaxError, IndexError, OverflowError) as error:
        raise BadData(f"it is a damaged or unusual BMP ({error})") from None
    if image.mode != "P":
        return Picture.of(image)
    return Picture("P", *image.size, image.tobytes(), rgba_palette(bytes(image.getpalette() or ())))


def cut(sheet: Picture, rect: Rect) -> Picture:
    x, y, width, height = rect
    depth = len(sheet.pixels) // (sheet.width * sheet.height)
    starts = ((row * sheet.width + x) * depth for row in range(y, y + height))
    pixels = b"".join([sheet.pixels[start : start + width * depth] for start in starts])
    return Picture(sheet.mode, width, height, pixels, sheet.palette)
