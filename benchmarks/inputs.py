"""Seeded mods for the benchmarks. Every picture is different, so nothing is saved by sharing."""

import io
import itertools
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from modpipe.images import png
from modpipe.images.picture import Picture, rgba_palette

FREEDOOM = Path("/usr/share/games/doom/freedoom2.wad")
PALETTE = bytes(value for index in range(256) for value in (index, (index * 7 + 1) % 256, 255 - index))

Paint = Callable[[], Callable[[], object]]  # draws a new picture, and returns what saves it


def painter(file: Path, draw: Callable[[int], bytes]) -> Paint:
    """`draw` gets a new seed each time. The first picture is saved at once."""
    seeds = itertools.count(1_000_000)
    file.write_bytes(draw(next(seeds)))
    return lambda: partial(file.write_bytes, draw(next(seeds)))


def save(paint: Paint) -> None:
    paint()()


def encoded(image: Image.Image) -> bytes:
    """As most paint programs save it, with the best filter for each row. Ours are quicker to read."""
    file = io.BytesIO()
    image.save(file, "png", compress_level=1)
    return file.getvalue()


def painted(size: int, seed: int, alpha: bool = False) -> Image.Image:
    """True-colour art: broad shapes, finer detail and a little grain."""
    random = np.random.default_rng(seed)
    bands = 4 if alpha else 3

    def noise(cells: int) -> Image.Image:
        small = Image.fromarray(random.integers(0, 256, (cells, cells, bands), np.uint8))
        return small.resize((size, size), Image.Resampling.BICUBIC)

    return Image.blend(Image.blend(noise(6), noise(max(8, size // 8)), 0.25), noise(size), 0.03)


def palette_art(size: int, seed: int) -> Picture:
    """Indexed art in runs of nearby entries, with a lamp in the entries from 224 up."""
    random = np.random.default_rng(seed)
    blocks = random.integers(0, 27, (8, 8), np.uint8).repeat(size // 8, 0).repeat(size // 8, 1)
    indices = blocks * 8 + random.integers(0, 4, (size, size), np.uint8)
    x, y = random.integers(0, size // 2, 2)
    lamp = indices[y : y + size // 3, x : x + size // 3]
    lamp[:] = random.integers(216, 256, lamp.shape, np.uint8)
    return Picture("P", size, size, indices.tobytes(), rgba_palette(PALETTE))


def palette_painter(file: Path) -> Paint:
    return painter(file, lambda seed: png.encode(palette_art(64, seed)))


def mapped_mod(game_folder: Path, textures: int, size: int = 64, levels: int = 0) -> Path:
    """`mods/m` with `palette.lmp`, and a line and an indexed PNG a texture. Levels override 20 each."""
    mod = game_folder / "mods" / "m"
    (mod / "textures").mkdir(parents=True)
    (mod / "palette.lmp").write_bytes(PALETTE)
    lines = ["[mission]"]
    for number in range(textures):
        (mod / "textures" / f"art {number}.png").write_bytes(png.encode(palette_art(size, number)))
        lines.append(f"t{number:06}: art {number}")
    for level in range(1, levels + 1):
        lines.append(f"[level{level}]")
        lines += [f"t{(level * 20 + n) % textures:06}: art {(level * 7 + n) % textures}" for n in range(20)]
    (mod / "texture-mappings.txt").write_text("\n".join(lines) + "\n")
    return mod
