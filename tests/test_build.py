"""The promises of `build`."""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import jsonschema
import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

import modpipe
from modpipe.problems.errors import BadData
from tests.support import (
    ROOT,
    SAMPLES,
    cache_entries,
    command,
    indexed,
    make_mod,
    manifest_in,
    rules,
    run,
    snapshot,
    write,
)

LAMP = indexed([240, 10])
SETTINGS = {"modpipe.toml": 'fullbright = "224-255"'}
SCHEMA = json.loads((ROOT / "modpipe/manifest.schema.json").read_bytes())

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")


def lamps(game_folder, number=1):
    art = {
        f"t{n}.png": indexed([240] + [10 + 230 * (n >> bit & 1) for bit in range(15)]) for n in range(number)
    }
    return make_mod(game_folder, "", art, SETTINGS)


def clean_build(mod):
    with tempfile.TemporaryDirectory() as out:
        modpipe.build(mod, out)
        return snapshot(out)


def maps_named_in(manifest):
    scopes = manifest["mission"], *manifest["levels"].values()
    frames = (frame for scope in scopes for entry in scope["textures"].values() for frame in entry["frames"])
    return {frame["emissive"]["file"] for frame in frames if "emissive" in frame}


def locked_by_another_program(*_):
    raise BadData("it cannot be read (permission denied)")


def settle():
    """Lets files age, so that the cache trusts their stamps."""
    time.sleep(0.03)


@pytest.mark.parametrize(("name", "status"), [("reactor", 0), ("minimal", 0), ("mistakes", 1)])
def test_manifests_fit_the_schema(tmp_path, name, status):
    done = run("build", SAMPLES / "mods" / name, "-o", tmp_path, status=status)
    jsonschema.validate(manifest_in(tmp_path), SCHEMA)
    assert done.stderr == "" and "\x1b" not in done.stdout
    assert set(snapshot(tmp_path)) == {"manifest.json", *maps_named_in(manifest_in(tmp_path))}


def test_the_shipped_schema_is_current():
    assert {"$schema": SCHEMA["$schema"], **msgspec.json.schema(modpipe.Manifest)} == SCHEMA


def test_a_second_build_writes_and_decodes_nothing(tmp_path, monkeypatch):
    mod, out = lamps(tmp_path, 3), tmp_path / "out"
    first = modpipe.build(mod, out)
    times = {name: (out / name).stat().st_mtime_ns for name in snapshot(out)}
    monkeypatch.delattr("modpipe.images.read.decode")
    assert modpipe.build(mod, out) == first
    assert {name: (out / name).stat().st_mtime_ns for name in snapshot(out)} == times


def test_a_build_stops_early_only_if_nothing_differs(tmp_path, monkeypatch):
    mod, out = lamps(tmp_path), tmp_path / "out"
    for _ in range(2):
        settle()
        first = modpipe.build(mod, out)
    with monkeypatch.context() as patch:
        patch.delattr("modpipe.builds.builder.Mod")
        assert modpipe.build(mod, out) == first
    assert modpipe.build(mod, out, fullbright="10") != first


def test_what_is_deleted_leaves_the_output_and_foreign_files_stay(tmp_path):
    mod, out = make_mod(tmp_path, "[mission]\na: my lamp", {"my lamp.png": LAMP}, SETTINGS), tmp_path / "out"
    modpipe.build(mod, out)
    foreign = {"notes.txt": b"mine", "emissive/painted_mtl.png": b"mine too"}
    write(out, foreign)
    (mod / "textures/my lamp.png").unlink()
    write(mod, {"texture-mappings.txt": ""})
    shutil.rmtree(out / ".modpipe")
    modpipe.build(mod, out)
    assert snapshot(out) == clean_build(mod) | foreign


def without_change_times(monkeypatch):
    """As on FAT: Windows has none to give, and other systems give the modification time."""

    def on_fat(real):
        def status(*arguments, **options):
            found = real(*arguments, **options)
            times = dict.fromkeys(["st_mtime_ns", "st_ctime_ns"], found.st_mtime_ns // 10**9 * 10**9)
            return os.stat_result(found, times)

        return status

    if sys.platform == "win32":
        monkeypatch.setattr("modpipe.files.windows._keeps_change_times", {})
        monkeypatch.setattr("modpipe.files.windows._is_local_ntfs", lambda *_: False)
    else:
        monkeypatch.setattr("os.stat", on_fat(os.stat))
        monkeypatch.setattr("os.fstat", on_fat(os.fstat))


@pytest.mark.parametrize("drive", ["ordinary", "FAT"])
@pytest.mark.parametrize("edited", ["textures/a.tga", "hard link"])
def test_an_edit_that_keeps_size_and_time_is_noticed(tmp_path, monkeypatch, drive, edited):
    mod, out = make_mod(tmp_path, "", {"a.tga": indexed([240, 10], kind="tga")}, SETTINGS), tmp_path / "out"
    if edited == "hard link":
        os.link(mod / "textures/a.tga", mod / edited)
    if drive == "FAT":
        without_change_times(monkeypatch)
    os.utime(mod / edited, (1e9, 1e9))
    for _ in range(2):
        settle()
        before = modpipe.build(mod, out)
    write(mod, {edited: indexed([10, 240], kind="tga")})
    os.utime(mod / edited, (1e9, 1e9))
    assert modpipe.build(mod, out) != before
    assert snapshot(out) == clean_build(mod)


NAMES = st.sampled_from(
    ["a.png", "a.tga", "a_mtl.png", "x y.png", "x y#0.png", "x y#1.png", "level01/x y.png"]
)
EDITS = st.one_of(
    st.tuples(
        NAMES.map("textures/{}".format), st.sampled_from([None, b"junk", LAMP, indexed([1, 250], width=1)])
    ),
    st.tuples(
        st.just("texture-mappings.txt"), st.sampled_from(["[mission]\nb: x y", "[level2]\nb: a", None])
    ),
    st.tuples(
        st.just("modpipe.toml"),
        st.sampled_from(
            ['fullbright = "1"', 'fullbright = "240"\nencoding = "colour"', 'emissive.b = "all"']
        ),
    ),
)


@given(st.lists(EDITS, min_size=1, max_size=8))
def test_incremental_equals_clean(edits):
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr("modpipe.files.stamps._CLOCK_TICK", 5_000_000)
        mod, out = (
            make_mod(folder, "[mission]\nb: x y", {"a.png": LAMP, "x y.png": LAMP}, SETTINGS),
            Path(folder, "out"),
        )
        for name, content in edits:
            for _ in range(2):  # the second notes that the folder is up to date
                time.sleep(0.006)
                modpipe.build(mod, out)
            write(mod, {name: content}) if content else (mod / name).unlink(missing_ok=True)
        modpipe.build(mod, out)
        assert snapshot(out) == clean_build(mod)


@pytest.mark.parametrize("victim", ["cache", ".modpipe/up-to-date", "manifest.json", "emissive/*"])
@pytest.mark.parametrize(
    "damage", [lambda data: data[:60], lambda data: data[:-9] + b"\1" + data[-8:], lambda data: b""]
)
def test_damaged_output_is_mended(tmp_path, victim, damage):
    mod, out = lamps(tmp_path), tmp_path / "out"
    for _ in range(2):
        settle()
        modpipe.build(mod, out)
    victims = cache_entries() if victim == "cache" else list(out.glob(victim))
    assert victims
    for path in victims:
        path.write_bytes(damage(path.read_bytes()))
    if victim == "cache":
        (out / ".modpipe/up-to-date").unlink()
    modpipe.build(mod, out)
    assert snapshot(out) == clean_build(mod)


def test_a_killed_build_leaves_a_whole_manifest_and_is_mended(tmp_path):
    mod, out, chance = lamps(tmp_path, 600), tmp_path / "out", random.Random(1)
    run("build", mod, "-o", out)
    for attempt in range(6):
        before = set(os.listdir(out / "emissive"))
        arguments = command("build", mod, "-o", out, "--encoding", ["colour", "mask"][attempt % 2])
        with subprocess.Popen(arguments, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None and set(os.listdir(out / "emissive")) == before:
                time.sleep(0.002)
            time.sleep(chance.random() * 0.1)
            process.kill()
        assert all((out / name).exists() for name in maps_named_in(manifest_in(out)))
    run("build", mod, "-o", out)
    assert snapshot(out) == clean_build(mod)


def test_builds_into_one_folder_take_turns(tmp_path):
    mod, out = lamps(tmp_path, 300), tmp_path / "out"
    builds = [command("build", mod, "-o", out, "--encoding", encoding) for encoding in ["mask", "colour"] * 2]
    processes = [subprocess.Popen(arguments, stdout=subprocess.DEVNULL) for arguments in builds]
    assert [process.wait() for process in processes] == [0] * 4
    assert set(snapshot(out)) == {"manifest.json", *maps_named_in(manifest_in(out))}


def test_a_file_that_changes_during_the_build_is_read_again(tmp_path, monkeypatch):
    from modpipe.builds.maps import EmissiveMaps

    mod, make = lamps(tmp_path), EmissiveMaps.make

    def edit_first(maps):
        write(mod, {"textures/t0.png": LAMP})
        return make(maps)

    monkeypatch.setattr(EmissiveMaps, "make", edit_first)
    assert modpipe.build(mod, tmp_path / "out").diagnostics == []
    assert snapshot(tmp_path / "out") == clean_build(mod)


@pytest.mark.parametrize("inside", ["out", ".", "textures", "textures/level01"])
@pytest.mark.parametrize("game", ["descent", "quake"])
def test_output_inside_the_mod_is_never_read_back(tmp_path, inside, game):
    mod = lamps(tmp_path)
    sources, expected = snapshot(mod), modpipe.build(mod, tmp_path / "out", game=game)
    assert (
        modpipe.build(mod, mod / inside, game=game) == modpipe.build(mod, mod / inside, game=game) == expected
    )
    assert sources.items() <= snapshot(mod).items()


@pytest.mark.parametrize(
    "content",
    ['{"name": "my web app"}', '{"format": 1, "game": "doom", "images": []}', '{"format": 2, "mod": "m"}'],
)
def test_a_manifest_that_is_not_ours_is_left_alone(tmp_path, content):
    out = write(tmp_path / "out", {"manifest.json": content})
    assert "left alone" in run("build", lamps(tmp_path), "-o", out, status=2).stderr
    assert snapshot(out) == {"manifest.json": content.encode()}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot hold a file named con.png")
def test_no_name_steers_a_write(tmp_path):
    mod = make_mod(
        tmp_path, "[mission]\n../../evil: ../m/textures/con\n[../up]\nnul: con", {"con.png": LAMP}, SETTINGS
    )
    modpipe.build(mod, tmp_path / "a/b/out", game="quake", game_dir=mod)
    written = [name for name in snapshot(tmp_path) if not name.startswith("mods/")]
    assert sorted(name[:21] for name in written) == ["a/b/out/emissive/con-", "a/b/out/manifest.json"]


def test_a_link_in_the_output_is_not_written_through(tmp_path):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (out := tmp_path / "out").mkdir()
    (out / "emissive").symlink_to(elsewhere)
    assert "is a link" in run("build", lamps(tmp_path), "-o", out, status=2).stderr
    assert snapshot(elsewhere) == {}


@pytest.mark.parametrize("way", ["path", "file link", "folder link", "settings"])
def test_maps_are_made_only_from_trusted_folders(tmp_path, way):
    private = write(tmp_path / "private", {"x.png": LAMP})
    value = {"path": "../private/x", "folder link": "mods/m/art/x", "settings": "private/x"}.get(way, "x")
    mod = make_mod(tmp_path / "game", f"[mission]\na: {value}", ["b.png"], SETTINGS)
    if way == "settings":
        write(mod, {"modpipe.toml": 'fullbright = "224-255"\ngame_dir = "../../.."'})
    elif way == "file link":
        (mod / "textures/x.png").symlink_to(private / "x.png")
    (mod / "art").symlink_to(private)
    manifest = modpipe.build(mod, tmp_path / "out")
    entry = manifest.mission.textures["a"]
    assert (entry.status, entry.frames[0].emissive, rules(manifest.diagnostics)) == (
        "replaced",
        None,
        ["untrusted-path"],
    )
    assert modpipe.build(mod, tmp_path / "out", allow=[private]).mission.textures["a"].frames[0].emissive


@pytest.mark.parametrize("name", ["reactor", "mistakes"])
def test_the_output_does_not_depend_on_where_the_game_lies(tmp_path, name):
    copy = shutil.copytree(SAMPLES, tmp_path / "elsewhere", copy_function=shutil.copyfile)
    run("build", copy / "mods" / name, "-o", tmp_path / "out", status=int(name == "mistakes"))
    assert snapshot(tmp_path / "out") == clean_build(SAMPLES / "mods" / name)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has forked workers")
def test_threads_give_the_same_bytes_as_forks(tmp_path, monkeypatch):
    mod = lamps(tmp_path, 800)
    run("build", mod, "-o", tmp_path / "out")
    monkeypatch.setattr("modpipe.files.workers.sys", type("sys", (), {"platform": "win32"}))
    monkeypatch.setattr("modpipe.files.workers._SLOW_SECONDS", 0)  # or such small work would get no threads
    assert clean_build(mod) == snapshot(tmp_path / "out")


@posix_only
def test_a_full_disk_is_a_clear_error_and_the_last_output_stays(tmp_path):
    import resource

    mod, out = lamps(tmp_path, 40), tmp_path / "out"
    run("build", mod, "-o", out)
    before = snapshot(out)
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))  # noqa: E731
    assert (
        "Cannot write"
        in run("build", mod, "-o", out, "--encoding", "colour", status=2, preexec_fn=limit).stderr
    )
    assert before.items() <= snapshot(out).items()


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("setpriv"), reason="needs setpriv")
def test_what_may_not_be_read_or_written_is_a_clear_error(tmp_path):
    def build(out):
        as_user = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.getuid() == 0 else []
        return subprocess.run([*as_user, *command("build", mod, "-o", out)], capture_output=True, text=True)

    mod = write(lamps(tmp_path, 2), {"textures/level01/t0.png": LAMP})
    (mod / "textures/t0.png").chmod(0)
    (mod / "textures/level01").chmod(0)
    (tmp_path / "locked").mkdir(0o500)
    refused, partial = build(tmp_path / "locked"), build(tmp_path / "out")
    (mod / "textures/level01").chmod(0o700)
    assert (refused.returncode, partial.returncode) == (2, 1) and "permission denied" in refused.stderr
    manifest = manifest_in(tmp_path / "out")
    assert sorted(found["rule"] for found in manifest["diagnostics"]) == ["broken-image", "unreadable-folder"]
    assert manifest["mission"]["textures"]["t1"]["status"] == "replaced"


def test_maps_deleted_after_the_first_build_come_back(tmp_path):
    mod, out = lamps(tmp_path / "game", 2), tmp_path / "out"
    settle()
    modpipe.build(mod, out)
    shutil.rmtree(out / "emissive")
    modpipe.build(mod, out)
    assert snapshot(out) == clean_build(mod)


@posix_only
def test_a_linked_folder_that_moves_out_of_trust_is_noticed(tmp_path):
    mod, out = lamps(tmp_path / "game"), tmp_path / "out"
    (mod / "art").mkdir()
    (mod / "textures").symlink_to((mod / "textures").rename(mod / "art/real"))
    for _ in range(3):
        settle()
        assert modpipe.build(mod, out).mission.textures["t0"].frames[0].emissive
    (mod / "textures").unlink()
    (mod / "textures").symlink_to((mod / "art/real").rename(tmp_path / "real"))
    assert not modpipe.build(mod, out).mission.textures["t0"].frames[0].emissive


def test_a_silenced_failure_to_read_is_not_remembered(tmp_path, monkeypatch):
    mod = make_mod(tmp_path / "game", "", {"a.png": LAMP}, {"modpipe.toml": 'ignore = ["broken-image"]'})
    settle()
    with monkeypatch.context() as patch:
        patch.setattr("modpipe.images.info.read_stamped", locked_by_another_program)
        assert modpipe.build(mod, tmp_path / "out").mission.textures["a"].status == "broken"
    assert modpipe.build(mod, tmp_path / "out").mission.textures["a"].status == "replaced"


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
@pytest.mark.parametrize("name", ["build", "diff"])
def test_a_lack_of_memory_is_a_clear_error(tmp_path, name):
    import resource

    mod = lamps(tmp_path)
    os.truncate(mod / "textures/t0.png", 700 << 20)
    cap = lambda: resource.setrlimit(resource.RLIMIT_AS, (600 << 20, 600 << 20))  # noqa: E731
    rest = ["-o", tmp_path / "out"] if name == "build" else [mod]
    message = run(name, mod, *rest, status=2, preexec_fn=cap).stderr
    assert "not enough memory" in message and "t0.png" in message


def test_an_animation_is_not_held_in_memory_whole(tmp_path):
    frame = indexed([240, 10] * 512 * 256, 512, kind="tga")
    mod = make_mod(tmp_path, "", {f"a#{number}.tga": frame for number in range(40)}, SETTINGS)
    modpipe.build(mod, tmp_path / "warm")  # for the imports
    tracemalloc.start()
    try:
        manifest = modpipe.build(mod, tmp_path / "out")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert [frame.emissive.pixels for frame in manifest.mission.textures["a"].frames] == [512 * 256] * 40
    assert peak < 30 * len(frame)
