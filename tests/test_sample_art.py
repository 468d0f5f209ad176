"""The committed sample game and art are what `python -m sample_mods.draw` makes."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from modpipe.files.disk import Disk
from modpipe.games import descent
from sample_mods.draw.__main__ import draw
from tests.games.sight import faces_the_player

SAMPLES = Path(__file__).parent.parent / "sample_mods"
TYPED = (".md", ".toml", ".txt")


def drawn_names(folder):
    files = [*folder.glob("descent.*"), *folder.glob("missions/*"), *folder.glob("mods/**/*")]
    visible = [file.relative_to(folder) for file in files if file.is_file() and file.suffix not in TYPED]
    return sorted(name.as_posix() for name in visible if not any(part[0] == "." for part in name.parts))


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drawn")
    draw(folder)
    return folder


def test_the_script_reproduces_the_committed_files(fresh):
    """Rounding can differ between CPUs, and compression between libraries."""
    assert drawn_names(fresh) == drawn_names(SAMPLES)
    for name in drawn_names(fresh):
        ours, theirs = fresh / name, SAMPLES / name
        if ours.stem == "half saved":
            assert ours.read_bytes()[:33] == theirs.read_bytes()[:33]  # only its header can be read
        elif ours.suffix in (".png", ".tga", ".dds"):
            with Image.open(ours) as new, Image.open(theirs) as old:
                assert (new.format, new.mode, new.size) == (old.format, old.mode, old.size), name
                difference = np.asarray(new.convert("RGBA"), int) - np.asarray(old.convert("RGBA"), int)
            assert abs(difference).mean() < 0.2, name
        elif ours.stem == "descent":
            assert (np.fromfile(ours, np.uint8) != np.fromfile(theirs, np.uint8)).mean() < 0.01, name
        else:
            assert ours.read_bytes() == theirs.read_bytes(), name


def test_each_level_is_a_closed_mine_with_all_its_textures():
    game = descent.open_source(Disk(), str(SAMPLES), None)
    for level in game.levels:
        mesh = game.mesh(level)
        assert faces_the_player(mesh) and mesh.areas().keys() == game.usage(level).shown


def test_the_samples_are_small_and_can_be_checked_out_on_windows():
    names = drawn_names(SAMPLES)
    assert len({name.lower() for name in names}) == len(names)
    assert sum((SAMPLES / name).stat().st_size for name in names) < 1_500_000


@pytest.mark.parametrize("name", ["common/ice/blue ice.png", "reactor/textures/crystal veins.png"])
def test_rock_and_ice_tile_without_a_seam(name):
    with Image.open(SAMPLES / "mods" / name) as image:
        pixels = np.asarray(image, int)
    for axis in (0, 1):
        steps = abs(pixels - np.roll(pixels, 1, axis)).mean((1 - axis, 2))
        assert steps[0] <= steps[1:].max()
