"""Games whose few textures have real patterns, lamps and holes, and hi-res art made from them."""

import numpy as np
from PIL import Image

from modpipe.images.picture import KEY_COLOUR
from tests.games import descent_files, quake_files
from tests.support import write

SIDE = 32
# Plain entries are dull browns, and those from 224 up are bright blues. All are six-bit values.
_SIX_BIT = [(8 + n // 6, 6 + n // 8, 4 + n % 6) for n in range(224)] + [(10, 32 + n, 63) for n in range(32)]
COLOURS = np.array(_SIX_BIT, np.uint8) * 4 + np.array(_SIX_BIT, np.uint8) // 16
CLEAR, KEY = 255, 254  # Descent's entries for holes


def rock(seed):
    """Indices that tile."""
    across = np.arange(SIDE) * 2 * np.pi / SIDE
    waves = np.random.default_rng(seed).integers(-5, 6, (12, 3))
    height = sum(np.sin(x * across + y * across[:, None] + phase) for x, y, phase in waves)
    return (112 + 15 * height).clip(0, 223).astype(np.uint8)


def disc(x, y, radius, scale=1):
    rows, columns = (np.indices((round(SIDE * scale),) * 2) + 0.5) / scale
    return np.hypot(columns - x, rows - y) < radius


def lamp(seed, x=12):
    return np.where(disc(x, 14, 6), 240, rock(seed)).astype(np.uint8)


def door(gap):
    indices = rock(9)
    indices[:, 16 - gap : 16 + gap] = KEY
    indices[~disc(16, 16, 19)] = CLEAR
    return indices


def shown(indices, holes=False):
    """As an export has it. With `holes`, Descent's two entries are see-through."""
    pixels = np.dstack([COLOURS[indices], np.full(indices.shape, 255, np.uint8)])
    if not holes:
        return Image.fromarray(pixels[..., :3])
    pixels[indices == CLEAR], pixels[indices == KEY] = 0, (*KEY_COLOUR, 0)
    return Image.fromarray(pixels)


def enlarged(image, scale=4, resampling=Image.Resampling.LANCZOS):
    return image.resize((round(image.width * scale), round(image.height * scale)), resampling)


def quake(folder):
    """`wall` does not glow; `lamp`, `+0blink` and `+1blink` do. The second map has a `wall` of its own."""
    textures = {"wall": rock(1), "lamp": lamp(2), "+0blink": lamp(3), "+1blink": lamp(3, x=20)}
    maps = {"start": textures, "tower": {"wall": rock(4)}}
    files = {"id1/gfx/palette.lmp": COLOURS.tobytes(), "id1/gfx/colormap.lmp": quake_files.COLORMAP}
    for name, art in maps.items():
        slots = [quake_files.miptex(key, indices.tobytes(), (SIDE, SIDE)) for key, indices in art.items()]
        files[f"id1/maps/{name}.bsp"] = quake_files.bsp(slots)
    return write(folder, files)


def descent(folder):
    """Level 1 shows `rock` and the light `lamp`, and level 2 the animations `door` and `blink`."""
    art = {"rock": rock(1), "lamp": lamp(2), "door#0": door(2), "door#1": door(8)}
    art |= {
        "blink#0": lamp(3),
        "blink#1": lamp(3, x=20),
        "spark#0": np.where(disc(0, 16, 12), rock(5), CLEAR),
    }
    images = [
        descent_files.Image(name, bytes(indices.ravel()), SIDE, SIDE, flags=3 * (CLEAR in indices))
        for name, indices in art.items()
    ]
    table = descent_files.d1_table(
        [(1, 0, -1), (2, 1, -1), (3, 0, -1), (4, 0, -1), (5, 1, -1)],
        sprites=[descent_files.clip([7])],
        effects=[descent_files.effect([5, 6], texture=4)],
        doors=[[2, 3]],
    )
    entries = {
        "palette.256": (COLOURS >> 2).tobytes() + descent_files.palette()[768:],
        "level01.rdl": descent_files.level([0, 1], 1),
        "level02.rdl": descent_files.level([2, 4], 1),
    }
    pig = descent_files.d1_pig(images, table)
    return write(folder, {"descent.hog": descent_files.hog(entries), "descent.pig": pig})
