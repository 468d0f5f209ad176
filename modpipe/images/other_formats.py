"""Formats that packs and upscalers may bring, but that a mod cannot hold."""

import io
import warnings

from modpipe.images.picture import Picture, check_size
from modpipe.problems.errors import BadData


def decode_other(data: bytes) -> Picture | None:
    """None if it is in none of them."""
    from PIL import Image, UnidentifiedImageError

    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(data), formats=("JPEG", "WEBP", "BMP", "TIFF", "PCX"))
            check_size(*image.size)
            return Picture.of(image.convert("RGBA" if image.has_transparency_data else "RGB"))
    except UnidentifiedImageError:
        return None
    except (OSError, ValueError, SyntaxError, TypeError, Image.DecompressionBombError):
        raise BadData("it is damaged or cut short") from None
