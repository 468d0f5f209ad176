"""`.lgt` files: the light that each texture casts in one D2X-XL level."""

from modpipe.files.blob import Blob

_TEXTURES = 910


def read_lights(file: Blob) -> tuple[int, ...]:
    """Fixed-point values by retail texture number."""
    return file.unpack(f"<{_TEXTURES}i")
