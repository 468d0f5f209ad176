"""`import` of a pack of 2,000 files beside unzipping it."""

import io
import zipfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Row, forget, modpipe, timed, within
from benchmarks.inputs import painted

FILES, SIDE = 2000, 256
PACKS = {
    "GZDoom's PNGs": lambda number: f"hires/walls/W{number}.png",
    "Quake's TGAs, one in ten a glow": lambda number: (
        f"id1/textures/w{number - 1}_glow.tga" if number % 10 == 9 else f"id1/textures/w{number}.tga"
    ),
}


def measure(workdir: Path) -> Iterator[Row]:
    pack, out = workdir / "pack.zip", workdir / "out"

    def clear() -> None:
        forget(out)

    for title, name_of in PACKS.items():
        images = [_encoded(seed, name_of(0)[-3:]) for seed in range(8)]
        with zipfile.ZipFile(pack, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for number in range(FILES):
                archive.writestr(name_of(number), images[number % len(images)])
        ours = timed(modpipe("import", pack, "-o", out), runs=3, before=clear)
        peer = timed(["unzip", "-q", pack, "-d", out], runs=3, before=clear)
        yield within(f"Import {FILES:,} of {title}, {SIDE}x{SIDE}", ours, "unzip", peer, 1.5)


def _encoded(seed: int, format: str) -> bytes:
    data = io.BytesIO()
    painted(SIDE, seed).save(data, format)
    return data.getvalue()
