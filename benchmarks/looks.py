"""Each look on a 1024x1024 texture, beside the nearest ImageMagick operation.

Both sides are timed on pixels alone: ImageMagick's time to start, read and write the same files is taken off.
Each time is the best of a few runs.
"""

import shutil
import subprocess
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path

from PIL import Image

from benchmarks.harness import Row, Timing, faster, under
from modpipe.images.palette import Palette
from modpipe.images.picture import Picture
from modpipe.materials.looks.bloom import bloom
from modpipe.materials.looks.cartoon import cartoon
from modpipe.materials.looks.shading import shade
from sample_mods.draw import pixels

SIDE = 1024
RUNS = 3
TEXTURES = Path(__file__).parent.parent / "sample_mods/mods/reactor/textures"


def measure(workdir: Path) -> Iterator[Row]:
    wall, glow = (
        _enlarged("radar.png", workdir / "wall.ppm"),
        _enlarged("radar_mtl.png", workdir / "glow.pgm"),
    )
    sprite = _enlarged("floor grate.png", workdir / "sprite.tga")
    Image.fromarray(pixels.PALETTE[None]).save(workdir / "palette.ppm")
    shades = tuple(pixels.shading_tables(range(256)))
    unseen = (Palette("sample", pixels.PALETTE.tobytes(), frozenset({n}), shades) for n in count())

    halo = "( -clone 0 -clone 1 -compose multiply -composite -resize 12.5% -blur 0x8 -resize 800% )"
    jobs: list[tuple[str, Callable[[], Picture], str, str, str]] = [
        (
            "bloom",
            partial(bloom, wall, glow),
            "multiply, blur at 1/8 size, add",
            "wall.ppm glow.pgm",
            f"{halo} -delete 1 -compose plus -composite",
        ),
        (
            "shade true colour, with a new palette",
            lambda: shade(wall, next(unseen), 12.5, interpolate=True),
            "-remap, multiply",
            "wall.ppm",
            "+dither -remap palette.ppm -evaluate multiply 0.4",
        ),
        (
            "cartoon texture",
            partial(cartoon, wall),
            "box blur, -posterize",
            "wall.ppm",
            "-virtual-pixel tile -define convolve:scale=! -morphology convolve 7x1:1,1,1,1,1,1,1 "
            "-morphology convolve 1x7:1,1,1,1,1,1,1 +dither -posterize 17",
        ),
        (
            "cartoon sprite",
            partial(cartoon, sprite, sprite=True),
            "dilate alpha",
            "sprite.tga",
            "-channel A -morphology dilate:4 square:1",
        ),
    ]
    program = shutil.which("magick") or (shutil.which("mogrify") and shutil.which("convert"))
    for job, look, peer, files, operation in jobs:
        title, ours = f"API: {job}, {SIDE}x{SIDE}", Timing(_best(look))
        if program:
            yield faster(
                title, ours, f"ImageMagick {peer}", Timing(_magick(program, workdir, files, operation)), 2
            )
        else:
            yield under(title, ours, 0.15)


def _enlarged(name: str, copy: Path) -> Picture:
    with Image.open(TEXTURES / name) as image:
        large = image.resize((SIDE, SIDE), Image.Resampling.BICUBIC)
    large.save(copy)
    return Picture.of(large)


def _best(job: Callable[[], object]) -> float:
    return min(timeit.repeat(job, number=1, repeat=RUNS))


def _magick(program: str, workdir: Path, files: str, operation: str) -> float:
    def seconds(arguments: str) -> float:
        return _best(partial(subprocess.run, [program, *arguments.split(), "null:"], cwd=workdir, check=True))

    return seconds(f"{files} {operation}") - seconds(files)
