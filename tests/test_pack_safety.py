"""Same bytes every time, whole or not at all, and nothing read or written that should not be."""

import functools
import os
import random
import subprocess
import sys
import time
import zipfile

import pytest
from PIL import Image

import modpipe
from modpipe.packs import writer
from tests.support import (
    SAMPLES,
    cache_entries,
    command,
    encoded,
    eventually,
    make_mod,
    picture,
    run,
    snapshot,
    write,
)
from tests.test_pack import RECORD, members, packed, refusal

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links, limits or names that Windows lacks")


def test_a_copy_elsewhere_with_other_times_packs_to_the_same_bytes(tmp_path):
    for number, (name, data) in enumerate(sorted(snapshot(SAMPLES).items(), reverse=True)):
        path = write(tmp_path / "elsewhere", {name: data}) / name
        path.chmod(0o700)
        os.utime(path, (number, number))
    options = "--emissive", "--format", "dds", "--max-size", "40"
    run("pack", SAMPLES / "mods/reactor", "-o", tmp_path / "a.zip", *options)
    for name in "cold.zip", "warm.zip":
        far_away = {**os.environ, "TZ": "Pacific/Auckland"}
        run("pack", "-o", tmp_path / name, *options, cwd=tmp_path / "elsewhere/mods/reactor", env=far_away)
        assert (tmp_path / name).read_bytes() == (tmp_path / "a.zip").read_bytes()


def test_compressed_files_are_stored_and_others_deflated(tmp_path):
    files = {
        "a.ogg": bytes(999),
        "a.wav": bytes(999),
        "noise.wav": random.Random(0).randbytes(99),
        "é.wav": b"",
    }
    modpipe.pack(make_mod(tmp_path, files=files), tmp_path / "m.zip")
    assert members(tmp_path / "m.zip").items() >= files.items()
    with zipfile.ZipFile(tmp_path / "m.zip") as opened:
        assert [name for name in files if opened.getinfo(f"mods/m/{name}").compress_type] == ["a.wav"]


def test_large_files_are_streamed_and_large_archives_are_zip64(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "MAX_WHOLE", 5000)
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 3000)
    files = {
        name: random.Random(size).randbytes(size)
        for name, size in (("a.wav", 9000), ("b.wav", 4000), ("c.wav", 9))
    }
    mod = make_mod(tmp_path, files=files)
    modpipe.pack(mod, tmp_path / "m.zip")
    modpipe.pack(mod, tmp_path / "out")
    assert b"PK\6\6" in (tmp_path / "m.zip").read_bytes()
    assert members(tmp_path / "m.zip") == snapshot(tmp_path / "out/mods/m")
    assert members(tmp_path / "m.zip").items() >= files.items()
    assert (
        sorted(packed(make_mod(tmp_path, files={"v1.zip": (tmp_path / "m.zip").read_bytes()})))[-1]
        != "v1.zip"
    )


def test_a_repack_converts_only_what_changed(tmp_path):
    mod = make_mod(tmp_path, textures={"a.tga": picture((1, 1, 1), kind="tga"), "b.tga": None})
    out = tmp_path / "m.zip"
    assert [modpipe.pack(mod, out, format=kind).converted for kind in ("png", "dds", "png")] == [2, 2, 0]
    before = (mod / "textures/a.tga").stat()
    write(mod, {"textures/a.tga": picture((2, 2, 2), kind="tga")})
    os.utime(mod / "textures/a.tga", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert modpipe.pack(mod, out, format="png").converted == 1


def test_a_damaged_or_unusable_cache_changes_nothing(tmp_path, monkeypatch):
    mod = make_mod(tmp_path, textures={"a.png": picture((1, 2, 3)), "b.png": None})
    clean, mutate = packed(mod, format="tga"), random.Random(3)
    for _ in range(10):
        for entry in cache_entries():
            data = bytearray(entry.read_bytes())
            data[mutate.randrange(len(data))] ^= 1
            entry.write_bytes(data[: mutate.choice([len(data), 3, 0])])
        assert packed(mod, format="tga") == clean
    monkeypatch.setenv("MODPIPE_CACHE", str(mod / "texture-mappings.txt"))
    assert packed(mod, format="tga") == clean


def test_a_mod_with_errors_is_refused_even_if_they_are_silenced(tmp_path):
    mod = make_mod(tmp_path, "[mission]\na: absent")
    write(tmp_path, {"m.zip": "earlier"})
    assert "Nothing was packed" in run("pack", mod, "-o", tmp_path / "m.zip", status=1).stdout
    assert (tmp_path / "m.zip").read_text() == "earlier"
    write(mod, {"modpipe.toml": "ignore = ['missing-file', 'cannot-pack']"})
    assert refusal(mod).texture == "a"


@pytest.mark.parametrize("out", ["m.zip", "folder"])
def test_damage_that_shows_only_on_decoding_is_reported_for_each_file(tmp_path, out):
    damaged = picture()[:45] + b"xx" + picture()[47:]
    mod = make_mod(tmp_path, textures={"a.png": damaged, "b.png": None, "c.png": damaged})
    result = modpipe.pack(mod, tmp_path / out, format="tga")
    assert [found.file[-5:] for found in result.diagnostics] == ["a.png", "c.png"]
    assert os.listdir(tmp_path) == ["mods"]


def test_a_file_that_changes_meanwhile_stops_the_pack(tmp_path, monkeypatch):
    monkeypatch.setattr("modpipe.files.workers.MEMORY_PER_WORKER", 0)
    mod = make_mod(tmp_path, textures={f"{name}.tga": picture(size=(512, 512), kind="tga") for name in "ab"})

    def save_again(label, *_):
        if label == "Packing":
            write(mod, {"textures/b.tga": picture(kind="tga")})

    assert "changed while" in refusal(mod, progress=save_again).message


def test_a_texture_from_an_untrusted_folder_needs_allow(tmp_path):
    write(tmp_path, {"private/photo.png": None})
    mod = make_mod(tmp_path / "game", "[mission]\na: ../private/photo")
    assert f'--allow "{tmp_path / "private"}"' in refusal(mod).hint
    assert "textures/photo 2.png" in packed(mod, allow=[tmp_path / "private"])


@posix
@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("readme.txt", "photo.png"),
        ("docs", ""),
        ("textures/b.png", "photo.png"),
        ("textures/a_mtl.png", "photo.png"),
    ],
)
def test_a_link_does_not_widen_the_trusted_folders(tmp_path, link, target):
    write(tmp_path, {"private/photo.png": picture((1, 2, 3))})
    mod = make_mod(tmp_path / "game", textures=["a.png"], files={"modpipe.toml": "pack.include = ['*']"})
    (mod / link).symlink_to(tmp_path / "private" / target)
    result = modpipe.pack(mod, tmp_path / "m.zip")
    assert not result.written and all("--allow" in found.hint for found in result.diagnostics)
    assert picture((1, 2, 3)) in packed(mod, allow=[tmp_path / "private"]).values()


@posix
def test_loops_dead_links_and_pipes_do_not_hang_a_pack(tmp_path):
    mod = make_mod(tmp_path, files={"docs/a.txt": ""})
    for link, target in ("docs/up", ".."), ("mods", ".."), ("self", "self"), ("dead", "nowhere"):
        (mod / link).symlink_to(target)
    os.mkfifo(mod / "pipe")
    assert sorted(packed(mod)) == ["docs/a.txt", "texture-mappings.txt"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems cannot hold these names")
@pytest.mark.parametrize(
    "names", [["aux.txt"], ["a:b"], ["a\\b"], ["dot./a"], ["A.txt", "a.txt"], ["A/b", "a"]]
)
def test_names_that_windows_could_not_unpack_are_errors(tmp_path, names):
    files = {"modpipe.toml": "pack.include = ['[Aad]*']", **dict.fromkeys(names, "")}
    assert "Rename" in refusal(make_mod(tmp_path, files=files)).hint


@pytest.mark.parametrize(
    "out", ["mods/m", "mods/m/textures", "mods/m/docs", "mods/m/own.zip", "mods/m/docs/a.txt", "m.7z"]
)
@pytest.mark.parametrize("target", ["d2x-xl", "quake"])
def test_a_pack_is_never_written_over_its_sources(tmp_path, out, target):
    mod = make_mod(tmp_path, textures=["a.png"], files={"own.zip": b"PK\5\6" + bytes(18), "docs/a.txt": ""})
    before = snapshot(tmp_path)
    with pytest.raises(modpipe.ModpipeError):
        modpipe.pack(mod, tmp_path / out, target=target)
    assert snapshot(tmp_path) == before


def test_a_pack_does_not_go_into_the_game_folder_that_holds_its_mod(tmp_path):
    with pytest.raises(modpipe.ModpipeError, match="own sources"):
        modpipe.pack(make_mod(tmp_path), tmp_path)


def test_a_folder_loses_what_the_mod_lost_and_keeps_what_is_not_the_packs(tmp_path):
    mod = make_mod(
        tmp_path / "source", textures=["lamp.png", "wall.png"], files={"docs/a.txt": "", "b.txt": ""}
    )
    out = tmp_path / "game"
    modpipe.pack(mod, out)
    own = {"notes.txt": b"mine", "mods/m/textures/mine.png": b"mine", "mods/m/b.txt": b"edited"}
    write(out, own)
    for name in "textures/lamp.png", "docs/a.txt", "b.txt":
        (mod / name).unlink()
    write(mod, {"textures/wall.png": picture((1, 2, 3))})
    modpipe.pack(mod, out)
    modpipe.pack(mod, tmp_path / "m.zip")
    assert snapshot(out) == members(tmp_path / "m.zip", root="") | own
    assert "textures/lamp.png" not in members(tmp_path / "m.zip") and not (out / "mods/m/docs").exists()


@pytest.mark.parametrize("name", ["textures/a.png", "readme.txt", RECORD])
def test_a_folders_foreign_or_edited_file_is_not_overwritten(tmp_path, name):
    mod = make_mod(tmp_path / "source", textures=["a.png"])
    modpipe.pack(mod, tmp_path / "out")
    write(mod, {"readme.txt": "new"})
    before = snapshot(write(tmp_path / "out", {f"mods/m/{name}": "mine"}))
    with pytest.raises(modpipe.ModpipeError):
        modpipe.pack(mod, tmp_path / "out")
    assert snapshot(tmp_path / "out") == before


@posix
def test_a_link_in_the_output_folder_does_not_steer_writes(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "other").mkdir()
    (tmp_path / "out/mods").symlink_to(tmp_path / "other")
    with pytest.raises(modpipe.ModpipeError, match="link"):
        modpipe.pack(make_mod(tmp_path / "source"), tmp_path / "out")
    assert not os.listdir(tmp_path / "other")


@posix
@pytest.mark.parametrize("out", ["m.zip", "folder"])
def test_a_full_disk_leaves_nothing_behind(tmp_path, out):
    import resource

    mod = make_mod(tmp_path, files={"a.ogg": bytes(99_999)})
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))  # noqa: E731
    assert "Cannot write" in run("pack", mod, "-o", tmp_path / out, status=2, preexec_fn=limit).stderr
    assert os.listdir(tmp_path) == ["mods"]


@pytest.mark.parametrize("name", ["m.zip", "folder"])
def test_a_killed_pack_is_mended_by_the_next(tmp_path, name):
    mod, out = make_mod(tmp_path / "source"), tmp_path / "out" / name
    chance = random.Random(name)
    modpipe.pack(mod, out)
    for _ in range(3):
        write(
            mod, {f"sounds/{number}.wav": chance.randbytes(2000) for number in chance.sample(range(400), 200)}
        )
        with subprocess.Popen(command("pack", mod, "-o", out), stdout=subprocess.DEVNULL) as process:
            eventually(lambda: process.poll() is not None or any(out.parent.rglob("*.tmp")))
            time.sleep(chance.random() * 0.03)
            process.kill()
        assert name == "folder" or members(out)
    modpipe.pack(mod, out)
    modpipe.pack(mod, tmp_path / "clean" / name)
    assert snapshot(tmp_path / "out") == snapshot(tmp_path / "clean")


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
@pytest.mark.parametrize("arguments", [("pack", "--format", "tga"), ("export",), ("preview",)])
def test_running_out_of_memory_is_a_message(tmp_path, arguments):
    import resource

    mod = make_mod(tmp_path, textures={"huge.png": _blank_png(8192)})
    cap = lambda: resource.setrlimit(resource.RLIMIT_AS, (400 << 20, 400 << 20))  # noqa: E731
    done = run(*arguments, mod, "-o", tmp_path / "out", status=2, preexec_fn=cap)
    assert "not enough memory" in done.stderr


@functools.cache
def _blank_png(side):
    return encoded(Image.new("RGBA", (side, side)), compress_level=1)
