"""`upscale` on Descent's textures from MODPIPE_CORPUS, beside ImageMagick on an export of the same."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import Row, faster, forget, modpipe, timed

SCALE = 8


def measure(workdir: Path) -> Iterator[Row]:
    game = Path(os.environ["MODPIPE_CORPUS"], "descent", "d1-shareware")
    mod, art, enlarged = workdir / "hd", workdir / "art", workdir / "enlarged"
    timed(modpipe("export", game, "-o", art, "--kind", "textures"), runs=1)
    files = [path for path in sorted(art.glob("textures/*.png")) if not path.stem.endswith("_mtl")]
    enlarged.mkdir()

    def upscale(*options: object) -> list[str]:
        return modpipe("upscale", mod, "--game-dir", game, "--scale", SCALE, *options)

    start_anew = partial(forget, mod)
    yield Row(f"Upscale one level to {SCALE}x", timed(upscale("--level", 1), before=start_anew, runs=3))
    ours = timed(upscale(), before=start_anew, runs=3)
    peer = timed(["mogrify", "-path", enlarged, "-resize", f"{SCALE}00%", "-quality", 11, *files], runs=3)
    yield faster(f"Upscale {len(files)} pictures to {SCALE}x", ours, "mogrify -quality 11", peer, 3)

    yield Row("Check them, the first time", timed(modpipe("check", mod), before=forget, runs=3))
    yield Row("Check them again", timed(modpipe("check", mod), runs=3))
