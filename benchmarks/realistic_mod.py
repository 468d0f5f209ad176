"""A hi-res mod for Freedoom 2, as artists make them: its pictures enlarged, tinted and given grain.

A third of the textures lie in a base. Some walls have maps, some have lost their holes, and each of the
32 levels has a few of its own.
"""

import shutil
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageChops

from benchmarks.inputs import FREEDOOM, encoded
from modpipe import export, resolve
from modpipe.files.workers import each

TEXTURES = 3000
LEVELS = [f"map{number:02}" for number in range(1, 33)]
SURFACES = "textures", "flats"
_SIDES = [512] * 255 + [1024] * 36 + [2048] * 7 + [4096] * 2  # the longer side, of each 300 textures
_GRAIN = np.random.default_rng(0).integers(0, 6, (256, 256, 3), np.uint8)


class Repaint(NamedTuple):
    stock: Path
    file: Path
    side: int
    seed: int
    has_maps: bool = False
    keeps_holes: bool = True


def realistic_mod(game: Path, textures: int) -> Path:
    """Makes `mods/hd` and `mods/base` beside a copy of the game, and exports the game to `stock`."""
    mod, base, stock = game / "mods/hd", game / "mods/base", game / "stock"
    mod.mkdir(parents=True)
    shutil.copy(FREEDOOM, game)
    export(FREEDOOM, stock, kinds=[*SURFACES, "sprites", "graphics"])
    random, pictures = Random(0), sorted(stock.glob("*/*.png"))
    random.shuffle(pictures)
    lines, own = ["[mission]"], textures // 30
    # Artists spend their pixels on walls and floors.
    chosen = sorted(pictures[: textures - own], key=lambda path: path.parent.name in SURFACES)
    sides = sorted(_SIDES[number * len(_SIDES) // len(chosen)] for number in range(len(chosen)))
    repaints = []
    for number, (picture, side) in enumerate(zip(chosen, sides, strict=True)):
        kind, name = picture.parent.name, picture.name
        has_maps = kind in SURFACES and number % 5 == 0
        for folder in [[base], [base, mod], [base], *[[mod]] * 6][number % 9]:
            file = folder / kind / name
            if folder is mod and kind == "textures" and number % 2:
                file = mod / kind / f"wall {number}.png"
                lines.append(f"textures/{picture.stem}: {file.stem}")
            repaints.append(Repaint(picture, file, side, len(repaints), has_maps, number % 20 != 3))
    for number, level in enumerate(LEVELS):
        walls = (stock / f"textures/{key.upper()}.png" for key in resolve(mod, level).textures)
        lines.append(f"[{level}]")
        for wall in [wall for wall in walls if wall.exists()][: len(range(number, own, len(LEVELS)))]:
            file = mod / f"textures/{level} {wall.name}"
            lines.append(f"textures/{wall.stem}: {file.stem}")
            repaints.append(Repaint(wall, file, 512, len(repaints)))
    each(_write, repaints)
    (mod / "texture-mappings.txt").write_text("\n".join(lines) + "\n")
    (mod / "modpipe.toml").write_text('base = ["../base"]\n')
    (base / "modpipe.toml").write_text('game = "doom"\n')
    return mod


def repainted(stock: Path, side: int, seed: int, keeps_holes: bool = True) -> Image.Image:
    random = np.random.default_rng(seed)
    with Image.open(stock) as image:
        pixels = np.asarray(image.convert("RGBA"))
    tint = [*random.uniform(0.85, 1.15, 3), 1]
    small = Image.fromarray((pixels * tint).clip(0, 255).astype(np.uint8))
    scale = max(1, round(side / max(small.size)))
    width, height = size = small.width * scale, small.height * scale
    grain = np.tile(np.roll(_GRAIN, seed), (height // 256 + 1, width // 256 + 1, 1))[:height, :width]
    large = ImageChops.add(
        small.convert("RGB").resize(size, Image.Resampling.BICUBIC), Image.fromarray(grain)
    )
    if pixels[..., 3].min() == 255:
        return large
    alpha = small.getchannel("A").resize(size, Image.Resampling.BICUBIC).point(lambda a: 4 * a - 384)
    large.paste(0, mask=alpha.point(lambda a: 255 * (a == 0)))
    if keeps_holes:
        large.putalpha(alpha)
    return large


def _write(repaint: Repaint) -> None:
    image = repainted(repaint.stock, repaint.side, repaint.seed, repaint.keeps_holes)
    files = {"": image}
    if repaint.has_maps:
        grey = image.convert("L")
        slopes = (
            ImageChops.subtract(grey, ImageChops.offset(grey, *by), offset=128) for by in ((1, 0), (0, 1))
        )
        files["_norm"] = Image.merge("RGB", [*slopes, Image.new("L", grey.size, 255)])
        files["_spec"] = grey
        if repaint.seed % 3 == 0:
            files["_mtl"] = grey.point(lambda value: 255 * (value > 100))
    repaint.file.parent.mkdir(parents=True, exist_ok=True)
    for suffix, picture in files.items():
        repaint.file.with_stem(repaint.file.stem + suffix).write_bytes(encoded(picture))
