"""Unchanged builds with Windows' own Python under Wine, which `.ci/run windows` installs.

Wine's file system calls are slower than either system's own, so the peer runs under Wine too.
"""

import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import Row, timed, within
from benchmarks.inputs import mapped_mod

PYTHON = Path(__file__).parent.parent / ".ci/windows-python"
FIND = "import os; [(entry.path, entry.stat()) for entry in os.scandir('mods/m/textures')]"


def measure(workdir: Path) -> Iterator[Row]:
    try:
        timed([PYTHON, "--version"], runs=1)
    except RuntimeError:
        print("Skipped: `.ci/run windows` has not installed Windows' Python.", file=sys.stderr)
        return
    unchanged = {}
    for name, files, side in ("many", 20_000, 64), ("small", 200, 64), ("large", 200, 2048):
        game = mapped_mod(workdir / name, files, side).parents[1]
        build = partial(timed, [PYTHON, "-m", "modpipe", "build", "mods/m", "-o", "out"], cwd=game)
        build(runs=2)
        unchanged[name] = build()
        if name == "many":
            find = timed([PYTHON, "-c", FIND], cwd=game)
            yield within("unchanged build, 20,000 files", unchanged[name], "listing them", find, 4)
        shutil.rmtree(game)
    job = "unchanged build, 200 files of 2048 pixels"
    yield within(job, unchanged["large"], "of 64 pixels", unchanged["small"], 1.2)
