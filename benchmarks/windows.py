"""Unchanged builds with Windows' own Python under Wine, which `.ci/run windows` installs.

Wine's file system calls are slower than either system's own, so the peer runs under Wine too. Both are
started and timed from inside Wine, which takes seconds to start.
"""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Row, Timing, timed, within
from benchmarks.inputs import mapped_mod

PYTHON = Path(__file__).parent.parent / ".ci/windows-python"
FIND = "import os; [(entry.path, entry.stat()) for entry in os.scandir('mods/m/textures')]"
TIMER = """
import statistics, subprocess, sys, timeit
run = lambda: subprocess.run([sys.executable, *sys.argv[1:]], capture_output=True, check=True)
print(statistics.median(timeit.repeat(run, number=1, repeat=9)[2:]))
"""


def measure(workdir: Path) -> Iterator[Row]:
    try:
        timed([PYTHON, "--version"], runs=1)
    except RuntimeError:
        print("Skipped: `.ci/run windows` has not installed Windows' Python.", file=sys.stderr)
        return
    unchanged = {}
    for name, files, side in ("many", 20_000, 64), ("small", 200, 64), ("large", 200, 2048):
        game = mapped_mod(workdir / name, files, side).parents[1]
        unchanged[name] = _in_wine(game, "-m", "modpipe", "build", "mods/m", "-o", "out")
        if name == "many":
            find = _in_wine(game, "-c", FIND)
            yield within("unchanged build, 20,000 files", unchanged[name], "listing them", find, 4)
        shutil.rmtree(game)
    job = "unchanged build, 200 files of 2048 pixels"
    yield within(job, unchanged["large"], "of 64 pixels", unchanged["small"], 1.2)


def _in_wine(folder: Path, *arguments: str) -> Timing:
    """The first two runs are left out, as they are the ones that build."""
    return Timing(float(subprocess.check_output([PYTHON, "-c", TIMER, *arguments], cwd=folder)))
