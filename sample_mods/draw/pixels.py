"""From a lit surface to an image: true-colour, in the palette, or as a glow mask."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from modpipe.images.picture import KEY_COLOUR
from sample_mods.draw.fields import SIZE, Field
from sample_mods.draw.lamps import COLD
from sample_mods.draw.stone import FIRE
from sample_mods.draw.surface import Surface, gradient

Indices = NDArray[np.uint8]

FIRST_FULLBRIGHT = 224
_RAMPS = (
    ("000000 7c7c7c f0f0f0", 16),
    ("06080c 39434f 76869a d4e0ec", 32),
    ("0c0808 463a36 8c7868 e4d0b4", 32),
    ("140604 5c2412 a85a28 f0b070", 32),
    ("1c1404 846018 e8b424", 16),
    ("200404 701812 c04838", 16),
    ("04101c 1c4c74 5c9cc4 c8ecf8", 32),
    ("04140c 24583c 6cc088", 16),
    ("081414 3c6464 a0c4bc", 16),
    ("0c0814 44385c a48cc8", 16),
    (FIRE, 22),
    (COLD, 10),
)
_COLOURS = np.concatenate([gradient(np.linspace(0, 1, count), stops) for stops, count in _RAMPS])
PALETTE = np.round(_COLOURS * 255).astype(np.uint8)


def nearest(colours: Field, entries: range) -> Indices:
    """For each colour of 0..255, the closest of these palette entries."""
    choice = PALETTE[entries].astype(float)
    distances = (choice**2).sum(1) - 2 * np.round(colours) @ choice.T
    return np.asarray(distances.argmin(-1) + entries.start, np.uint8)


def shrink(field: Field, size: int) -> Field:
    return np.asarray(field.reshape(size, SIZE // size, size, SIZE // size, *field.shape[2:]).mean((1, 3)))


def holes(surface: Surface, size: int) -> NDArray[np.bool_]:
    return shrink(surface.hole.astype(float), size) > 0.5


def true_colour(surface: Surface, size: int = 128) -> Image.Image:
    pixels = np.round(255 * shrink(surface.lit(), size)).astype(np.uint8)
    if surface.hole.any() or surface.keyed:
        pixels = np.dstack([pixels, np.full((size, size), 255, np.uint8)])
        pixels[holes(surface, size)] = (*KEY_COLOUR, 0) if surface.keyed else (0, 0, 0, 0)
    return Image.fromarray(pixels)


def indexed(surface: Surface, size: int = 128) -> Image.Image:
    """What glows gets the fullbright entries, and nothing else does."""
    colours = 255 * shrink(surface.lit(), size)
    bright, plain = nearest(colours, range(FIRST_FULLBRIGHT, 256)), nearest(colours, range(FIRST_FULLBRIGHT))
    image = Image.fromarray(np.where(shrink(surface.glow, size) > 0.5, bright, plain))
    image.putpalette(PALETTE.tobytes())
    return image


def glow_mask(surface: Surface, size: int = 128) -> Image.Image:
    glowing = surface.glow * (surface.light.max(-1) > 0.35)
    return Image.fromarray(np.where(shrink(glowing, size) > 0.4, 255, 0).astype(np.uint8))


def film_strip(frames: list[Image.Image]) -> Image.Image:
    return Image.fromarray(np.concatenate([np.asarray(frame) for frame in frames]))


def shading_tables(usable: range) -> list[bytes]:
    """32 rows, from black to full light, made of the usable entries. The others are never shaded."""
    colours = PALETTE[usable].astype(np.float64)
    rows = [nearest(colours * (light / 31), usable).tobytes() for light in range(32)]
    return [row + bytes(range(len(usable), 256)) for row in rows]
