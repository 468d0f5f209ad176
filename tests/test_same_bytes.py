"""Windows' Python, under Wine, writes the same files as this one."""

import os
import shutil
import subprocess

import pytest

from tests.support import SAMPLES, run, snapshot

WINDOWS_PYTHON = os.environ.get("MODPIPE_WINDOWS_PYTHON")


@pytest.mark.skipif(not WINDOWS_PYTHON, reason="`.ci/run windows` runs this")
@pytest.mark.parametrize(
    ("arguments", "out"),
    [
        ("build mods/reactor", "maps"),
        ("pack mods/reactor", "reactor.zip"),
        ("pack mods/reactor --format dds --max-size 48 --emissive", "folder"),
        ("pack mods/reactor --format tga --look cartoon", "cartoon.zip"),
        ("export . --sheet", "art"),
        ("export mods/reactor --rgba", "art"),
    ],
)
def test_windows_writes_the_same_bytes(tmp_path, arguments, out):
    here, there = (shutil.copytree(SAMPLES, tmp_path / name / "game") for name in ("here", "windows"))
    arguments = [*arguments.split(), "-o", f"../out/{out}"]
    run(*arguments, cwd=here)
    environment = {**os.environ, "MODPIPE_CACHE": "../cache"}
    subprocess.run([WINDOWS_PYTHON, "-m", "modpipe", *arguments], cwd=there, env=environment, check=True)
    ours, theirs = snapshot(here.parent / "out"), snapshot(there.parent / "out")
    assert ours and sorted(theirs) == sorted(ours)
    assert [name for name in ours if theirs[name] != ours[name]] == []
