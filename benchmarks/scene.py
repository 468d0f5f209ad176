"""Levels as glTF scenes, and what coverage by area adds to `resolve`.

Doom needs Freedoom; the other games need the real files under MODPIPE_CORPUS.
"""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import Row, forget, modpipe, timed, under, within
from benchmarks.inputs import FREEDOOM, painted
from modpipe import resolve

LEVELS = {
    "Freedoom 2's MAP12": (FREEDOOM, "map12"),
    "LibreQuake's lq1m1": ("quake", "lq1m1"),
    "Descent's level 1": ("descent/d1-shareware", "1"),
    "a Dark Forces mission": ("dark-forces/mods/library_modern.zip", "1"),
}
REPAINTED, SIDE = 40, 1024


def measure(workdir: Path) -> Iterator[Row]:
    out, corpus = workdir / "out", os.environ.get("MODPIPE_CORPUS", "")
    empty_out = partial(forget, out)
    for title, (source, level) in LEVELS.items():
        if (path := Path(corpus, source)).exists():
            command = modpipe("export", path, "-o", out, "--level", level, "--scene")
            yield under(f"export {title} as a scene", timed(command, before=empty_out), 0.5)
    if not FREEDOOM.exists():
        return

    mod, game = workdir / "mod", ("--game-dir", FREEDOOM.parent)
    (mod / "textures").mkdir(parents=True)
    largest = resolve(mod, "map12", game_dir=FREEDOOM.parent).area.still_stock
    for seed, key in enumerate(list(largest)[:REPAINTED]):
        painted(SIDE, seed).save(mod / "textures" / f"{key.rpartition('/')[2]}.png", compress_level=1)
    command = modpipe("export", mod, "-o", out, "--level", "map12", "--scene", *game)
    yield under(
        f"the same MAP12 with {REPAINTED} textures of {SIDE} px", timed(command, before=empty_out), 0.5
    )

    plain = timed(modpipe("resolve", mod, *game))
    by_area = modpipe("resolve", mod, "--level", "map12", *game)
    yield Row("resolve MAP12 for the first time", timed(by_area, before=forget), "without a level", plain)
    yield within("resolve MAP12 again", timed(by_area), "without a level", plain, 2)
