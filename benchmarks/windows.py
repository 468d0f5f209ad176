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
BUILD = "import modpipe; modpipe.build('mods/m', 'out')"
TIMER = "import sys, timeit; print(sorted(timeit.repeat(sys.argv[1], number=1, repeat=9))[4])"


def measure(workdir: Path) -> Iterator[Row]:
    try:
        timed([PYTHON, "--version"], runs=1)
    except RuntimeError:
        print("Skipped: `.ci/run windows` has not installed Windows' Python.", file=sys.stderr)
        return
    unchanged = {}
    for name, files, side in ("many", 20_000, 64), ("small", 200, 64), ("large", 200, 2048):
        game = mapped_mod(workdir / name, files, side).parents[1]
        unchanged[name] = _command_in_wine(game, "-m", "modpipe", "build", "mods/m", "-o", "out")
        if name == "many":
            find = _command_in_wine(game, "-c", FIND)
            yield within("unchanged build, 20,000 files", unchanged[name], "listing them", find, 4)
            ours, find = (_in_wine(game, code) for code in (BUILD, FIND))
            yield within("API: the same", ours, "listing them", find, 4)
        shutil.rmtree(game)
    job = "unchanged build, 200 files of 2048 pixels"
    yield within(job, unchanged["large"], "of 64 pixels", unchanged["small"], 1.2)


def _command_in_wine(folder: Path, *arguments: str) -> Timing:
    run = f"subprocess.run([sys.executable, *{arguments}], capture_output=True, check=True)"
    return _in_wine(folder, f"import subprocess, sys; {run}")


def _in_wine(folder: Path, code: str) -> Timing:
    return Timing(float(subprocess.check_output([PYTHON, "-c", TIMER, code], cwd=folder)))
