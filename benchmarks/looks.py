"""Each look on a 1024x1024 texture, beside the nearest ImageMagick operation.

Both sides are timed on pixels alone: ImageMagick's time to start, read and write the same files is taken off.
Each time is the best of a few runs. `python -m benchmarks.looks` prints them.
"""

import shutil
import subprocess
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path

from PIL import Image

from modpipe.images.palette import Palette
from modpipe.images.picture import Picture
from modpipe.looks.bloom import bloom
from modpipe.looks.cartoon import cartoon
from modpipe.looks.shading import shade
from sample_mods.draw import pixels

SIDE = 1024
RUNS = 3
TEXTURES = Path(__file__).parent.parent / "sample_mods/mods/reactor/textures"


def measure(workdir: Path) -> list[tuple[str, float, str, float]]:
    """Job, our seconds, the peer's name and its seconds, which are NaN if ImageMagick is not installed."""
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
    return [
        (f"{job}, {SIDE}x{SIDE}", _best(ours), f"ImageMagick {peer}", _magick(workdir, files, operation))
        for job, ours, peer, files, operation in jobs
    ]


def _enlarged(name: str, copy: Path) -> Picture:
    with Image.open(TEXTURES / name) as image:
        large = image.resize((SIDE, SIDE), Image.Resampling.BICUBIC)
    large.save(copy)
    return Picture.of(large)


def _best(job: Callable[[], object]) -> float:
    return min(timeit.repeat(job, number=1, repeat=RUNS))


def _magick(workdir: Path, files: str, operation: str) -> float:
    program = shutil.which("magick") or (shutil.which("mogrify") and shutil.which("convert"))
    if not program:
        return float("nan")

    def seconds(arguments: str) -> float:
        return _best(partial(subprocess.run, [program, *arguments.split(), "null:"], cwd=workdir, check=True))

    return seconds(f"{files} {operation}") - seconds(files)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for job, ours, peer, theirs in measure(Path(folder)):
            print(f"{job}: {ours * 1000:.0f} ms; {peer}: {theirs * 1000:.0f} ms ({theirs / ours:.1f}x)")
