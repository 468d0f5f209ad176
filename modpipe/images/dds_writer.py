"""Writing DDS, with a full chain of mipmaps."""

import io
import struct
from collections.abc import Callable
from functools import partial
from typing import Literal

import ispc_texcomp
from PIL import Image

from modpipe.images.dds import MAGIC
from modpipe.images.picture import Picture, Size
from modpipe.images.resize import resize, true_mode

Packing = Literal["dxt", "bc7", "lossless", "keyed"]
Shrink = Callable[[Picture, Size], Picture]

_HEADER = struct.Struct("<4s7I44x2I4s6I16x")
_BASICS, _PITCH, _LINEAR_SIZE = 0x21007, 0x8, 0x80000  # basics: caps, size, pixel format, mipmap count
_FOURCC, _RGBA = 0x4, 0x41
_TEXTURE_WITH_MIPMAPS = 0x401008
_BGRA_MASKS = 0xFF0000, 0xFF00, 0xFF, 0xFF000000
_BC7_HEADER = struct.pack("<5I", 98, 3, 0, 1, 0)  # BC7_UNORM; one two-dimensional texture


def encode(picture: Picture, packing: Packing, shrink: Shrink | None = None) -> bytes:
    """`dxt` is BC1 or BC3 to suit; `keyed` is lossless, and keeps the key colour in the mipmaps too.

    `shrink` makes each mipmap from the one before, for a picture that does not hold colours.
    Direct3D takes compressed pictures only in whole blocks of 4x4 pixels, so others are lossless too.
    """
    mode, file = true_mode(picture), io.BytesIO()
    shrink = shrink or partial(resize, keyed=packing == "keyed")
    if packing == "keyed" or picture.width % 4 or picture.height % 4:
        packing = "lossless"
    if packing == "lossless":
        flags, length, layout = _PITCH, picture.width * 4, (_RGBA, b"", 32, *_BGRA_MASKS)
    else:
        fourcc = b"DX10" if packing == "bc7" else b"DXT5" if mode == "RGBA" else b"DXT1"
        length = picture.width // 4 * (picture.height // 4) * (8 if fourcc == b"DXT1" else 16)
        flags, layout = _LINEAR_SIZE, (_FOURCC, fourcc, 0, 0, 0, 0, 0)
    levels = max(picture.size).bit_length()
    shape = picture.height, picture.width, length, 0, levels
    file.write(_HEADER.pack(MAGIC, 124, _BASICS | flags, *shape, 32, *layout, _TEXTURE_WITH_MIPMAPS))
    file.write(_BC7_HEADER if packing == "bc7" else b"")
    sizes = [(max(1, picture.width >> level), max(1, picture.height >> level)) for level in range(levels)]
    for size in sizes:
        picture = shrink(picture, size)
        file.writelines(_surface(band.image(mode), packing) for band in picture.bands())
    return file.getvalue()


def _surface(image: Image.Image, packing: Packing) -> bytes:
    if packing == "lossless":
        return image.convert("RGBA").tobytes("raw", "BGRA")
    alpha = image.mode == "RGBA"
    image = _whole_blocks(image)
    pixels = image.tobytes("raw", "RGBA" if alpha else "RGBX")
    surface = ispc_texcomp.RGBASurface(pixels, image.width, image.height)
    area = image.width * image.height
    if packing == "bc7":
        settings = ispc_texcomp.BC7EncSettings.from_profile("alpha_fast" if alpha else "fast")
        return ispc_texcomp.compress_blocks_bc7(surface, settings)
    if alpha:
        return ispc_texcomp.compress_blocks_bc3(surface)
    return ispc_texcomp.compress_blocks_bc1(surface)[: area // 2]  # the rest is uninitialised memory


def _whole_blocks(image: Image.Image) -> Image.Image:
    """Repeats the last column and row. The compressor would drop or invent the pixels of a partial block."""
    width, height = image.size
    if not (width % 4 or height % 4):
        return image
    padded = image.crop((0, 0, width + -width % 4, height + -height % 4))
    for x in range(width, padded.width):
        padded.paste(padded.crop((width - 1, 0, width, height)), (x, 0))
    for y in range(height, padded.height):
        padded.paste(padded.crop((0, height - 1, padded.width, height)), (0, y))
    return padded
