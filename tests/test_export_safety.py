"""Exporting again, and exporting when things go wrong."""

import os
import random
import shutil
import subprocess
import sys

import pytest
from PIL import Image

import modpipe
from modpipe import ModpipeError, export
from tests.games import dark_forces_files as df
from tests.games import descent_files as descent
from tests.games import doom_files as doom
from tests.games import quake_files as quake
from tests.support import command, eventually, make_mod, manifest_in, rules, run, snapshot, write

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")
EXTRAS = {"raw": True, "sheet": True, "animated": True}
SOURCES = {
    "descent": lambda folder: descent.write(folder, descent.d2_files()),
    "dark-forces": df.write_game,
    "doom": lambda folder: write(folder, {"doom2.wad": doom.iwad()}),
    "quake": lambda folder: write(
        folder,
        {**quake.GFX, "gfx/a.lmp": quake.picture(1, 1, b"\1"), "maps/a.bsp": quake.bsp(["+0a", "+1a"])},
    ),
}


@pytest.fixture
def iwad(tmp_path):
    return SOURCES["doom"](tmp_path / "doom") / "doom2.wad"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def large(tmp_path):
    flats = [(f"F{number}", random.Random(number).randbytes(4096)) for number in range(1500)]
    data = doom.wad([*doom.palette(), *doom.between("F", flats)], b"IWAD")
    return write(tmp_path / "large", {"a.wad": data}) / "a.wad"


def paint(path):
    with Image.open(path) as image:
        image.putpixel((0, 0), 77)
        image.save(path)
    return path.read_bytes()


def kept(exported):
    return [found.file for found in exported.diagnostics if found.rule == "kept-edit"]


@pytest.mark.parametrize("manifest", ["intact", "deleted", "cut short"])
def test_painted_files_are_kept_and_the_others_renewed(iwad, out, tmp_path, manifest):
    export(iwad, out)
    painted = {file: paint(out / file) for file in ("flats/FLOOR.png", "textures/LAMP_mtl.png")}
    write(out, {"flats/notes.txt": "mine"})
    if manifest == "deleted":
        (out / "manifest.json").unlink()
        shutil.rmtree(out / ".modpipe")
    elif manifest == "cut short":
        os.truncate(out / "manifest.json", 200)
    assert kept(export(iwad, out, rgba=True)) == list(painted)
    export(iwad, tmp_path / "fresh", rgba=True)
    expected = snapshot(tmp_path / "fresh") | painted | {"flats/notes.txt": b"mine", "manifest.json": None}
    assert snapshot(out) | {"manifest.json": None} == expected


def test_any_change_to_any_exported_file_is_kept(iwad, out):
    export(iwad, out, **EXTRAS)
    dice, changed = random.Random(1), {}
    for file, data in snapshot(out).items():
        place = dice.randrange(len(data))
        changed[file] = data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]
    del changed["manifest.json"]
    write(out, changed)
    assert set(kept(export(iwad, out, **EXTRAS))) == changed.keys()
    assert changed.items() < snapshot(out).items()


def test_untouched_originals_follow_their_source(tmp_path, out):
    for rows in [b"\1"], [b"\2"]:
        write(tmp_path, {"LAMP.BM": df.bm(rows), "ANY.PAL": df.pal()})
        assert not export(tmp_path / "LAMP.BM", out, raw=True).diagnostics
        assert (out / "raw/textures/LAMP.BM").read_bytes() == df.bm(rows)


def test_partial_exports_add_up_to_a_whole_one_wherever_the_game_lies(iwad, out, tmp_path):
    for kinds in ["sprites", "textures"], ["graphics", "patches", "textures"], ["flats"]:
        export(iwad, out, kinds=kinds, animated=True)
    export(shutil.copytree(iwad.parent, tmp_path / "moved") / iwad.name, tmp_path / "whole", animated=True)
    assert snapshot(out) == snapshot(tmp_path / "whole")


def test_the_manifest_forgets_an_image_that_was_moved_away(iwad, out):
    export(iwad, out, ["lamp", "floor"])
    (out / "flats/FLOOR.png").unlink()
    export(iwad, out, ["bulb"])
    assert [image["name"] for image in manifest_in(out)["images"]] == ["BULB", "LAMP"]


def test_a_killed_export_is_mended_by_the_next(large, out, tmp_path):
    for written in 1, 400:
        with subprocess.Popen(command("export", large, "-o", out), stdout=subprocess.DEVNULL) as process:
            eventually(lambda written=written: len(list(out.glob("flats/*"))) >= written)
            process.kill()
    export(large, tmp_path / "clean")
    half = (tmp_path / "clean/flats/F1498.png").read_bytes()[:4096]
    write(out, {"flats/F1498.png": half, "flats/F1499.png": b""})  # killed while it filled a file
    assert not export(large, out).diagnostics
    assert snapshot(out) == snapshot(tmp_path / "clean")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has forked workers")
def test_threads_and_forks_write_the_same(large, out, tmp_path, monkeypatch):
    run("export", large, "-o", out)
    monkeypatch.setattr("threading.active_count", lambda: 2)
    export(large, tmp_path / "threads")
    assert snapshot(out) == snapshot(tmp_path / "threads")


@posix
def test_running_out_of_room_leaves_no_half_file(large, out):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    done = run("export", large, "-o", out, status=2, preexec_fn=limit, env=environment)
    assert "Cannot write to" in done.stderr and not snapshot(out)


def test_something_in_the_way_stops_only_that_file(iwad, out):
    (out / "flats/FLOOR.png").mkdir(parents=True)
    assert rules(export(iwad, out).diagnostics) == ["cannot-write"]
    assert (out / "flats/STEP1.png").exists()


@posix
def test_links_in_the_output_steer_no_write(iwad, out, tmp_path):
    elsewhere = write(tmp_path / "elsewhere", {"empty": b""})
    (out / "flats").mkdir(parents=True)
    (out / "flats/FLOOR.png").symlink_to(elsewhere / "new")
    (out / "flats/STEP1.png").symlink_to(elsewhere / "empty")
    export(iwad, out, kinds=["flats"])
    (out / "sprites").symlink_to(elsewhere)
    with pytest.raises(ModpipeError, match="link"):
        export(iwad, out)
    assert snapshot(elsewhere) == {"empty": b""}


def test_a_builds_manifest_is_left_alone(iwad, out, tmp_path):
    modpipe.build(make_mod(tmp_path), out)
    before = snapshot(out)
    with pytest.raises(ModpipeError, match="modpipe build"):
        export(iwad, out)
    assert snapshot(out) == before


def test_export_never_writes_among_its_sources(tmp_path):
    mod = make_mod(tmp_path, "[mission]\nmetl002: plate", ["plate.png"])
    before = snapshot(mod)
    for source, out in (mod, mod), (mod, mod / "textures"), (mod / "textures/plate.png", mod):
        with pytest.raises(ModpipeError, match="among the source"):
            export(source, out)
    assert snapshot(mod) == before


@pytest.mark.parametrize("game", SOURCES)
def test_output_inside_the_source_is_not_read_back(tmp_path, game):
    folder = SOURCES[game](tmp_path / "game")
    assert export(folder, folder, raw=True) == export(folder, folder, raw=True)


@pytest.mark.parametrize("game", SOURCES)
def test_damaged_games_give_messages_and_a_truthful_manifest(tmp_path, game):
    folder = SOURCES[game](tmp_path / "game")
    sound, dice = snapshot(folder), random.Random(game)
    for attempt in range(int(os.environ.get("MODPIPE_FUZZ", 12))):
        name = dice.choice(sorted(sound))
        data = bytearray(sound[name])
        for _ in range(dice.choice((1, 4, 20))):
            near_an_end = dice.randrange(-min(len(data), 900), min(len(data), 400))
            data[near_an_end] = dice.choice((0, 1, 127, 255, dice.randrange(256)))
        write(folder, sound | {name: bytes(data)})
        out = tmp_path / str(attempt)
        try:
            exported = export(folder, out, **EXTRAS)
        except ModpipeError as error:
            assert error.hint
            continue
        assert exported.images or exported.diagnostics
        for image in exported.images:
            with Image.open(out / image.file) as found:
                assert found.size == (image.width, image.height)
