"""`assign`, with and without a game's data."""

import json
import shutil
import subprocess
import sys

import pytest

import modpipe
from tests.games import doom_files
from tests.support import SAMPLES, command, make_mod, picture, rules, run, snapshot, write

RED, GREEN = picture((200, 0, 0)), picture((0, 200, 0))


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr("modpipe.files.editing.QUIET_SECONDS", 0)


@pytest.fixture
def game(tmp_path):
    """The sample game, in which metl002 is a still and misc11 has several frames."""
    return shutil.copytree(SAMPLES, tmp_path / "game", ignore=shutil.ignore_patterns("mods"))


@pytest.fixture
def art(tmp_path):
    return write(tmp_path / "art", {"rust.png": RED})


def shown(mod, key, level=None):
    """The bytes of each frame's file."""
    entry = modpipe.resolve(mod, level).textures[key]
    assert entry.status == "replaced"
    return [(mod.parent.parent / frame.file).read_bytes() for frame in entry.frames]


def frames_of(mod, key):
    from modpipe.project.mod import Mod

    return Mod(mod, {}).game.assets[key].frames


def test_a_file_is_copied_in_and_one_line_changes(tmp_path, art):
    mod = make_mod(tmp_path, "; mine\r\n[Mission]\r\nMETL002 :  old \r\n", ["old.png"])
    assert "[mission] metl002: rust" in run("assign", mod, "Metl002", "rust.png", cwd=art).stdout
    assert (mod / "texture-mappings.txt").read_bytes() == b"; mine\r\n[Mission]\r\nMETL002 :  rust \r\n"
    said = json.loads(run("assign", mod, "rock1", art / "rust.png", "--level", "3", "--json").stdout)
    assert said == {"level": "level03", "lines": {"rock1": "rust"}, "copied": [], "notes": []}
    assert shown(mod, "rock1", 3) == [RED] and "rock1" not in modpipe.resolve(mod).textures
    assert sorted(snapshot(mod)) == ["texture-mappings.txt", "textures/old.png", "textures/rust.png"]


def test_an_empty_folder_becomes_a_mod(tmp_path, art):
    (mod := tmp_path / "mods/m").mkdir(parents=True)
    modpipe.assign(mod, "metl002", art / "rust.png")
    assert shown(mod, "metl002") == [RED] and rules(modpipe.check(mod)) == []


@pytest.mark.parametrize("taken", ["rust.png", "RUST.tga", "rust#0.png", "rust_glow.png", "level02/rust.png"])
def test_a_copy_never_overwrites_hides_or_adopts_another_file(tmp_path, art, taken):
    mod = make_mod(tmp_path, "[mission]\n", [taken])
    before = snapshot(mod / "textures")
    modpipe.assign(mod, "metl002", art / "rust.png")
    assert snapshot(mod / "textures") == {**before, "rust 2.png": RED}


@pytest.mark.parametrize("name", ["metl002.png", "CEIL020.png", "a_glow.png", "%a#3.png", ".png", "a.tga"])
def test_a_copy_gets_a_name_that_replaces_nothing_else(game, art, name):
    if sys.platform == "win32" and name == "con.png":
        pytest.skip("Windows cannot hold a file of this name")
    mod = make_mod(game, "[mission]\n")
    modpipe.assign(mod, "metl002", write(art, {name: RED}) / name, level=2)
    assert modpipe.resolve(mod).textures == {}
    assert shown(mod, "metl002", 2) == [RED] and rules(modpipe.check(mod)) in ([], ["not-in-level"])


@pytest.mark.parametrize("typed", ["My Plate", "my plate.png", "textures/My Plate.png"])
def test_a_file_of_the_mod_is_used_where_it_lies(tmp_path, typed):
    mod = make_mod(tmp_path, "[mission]\n", ["My Plate.png"])
    assigned = modpipe.assign(mod, "metl002", typed)
    assert (assigned.lines, assigned.copied) == ({"metl002": "My Plate"}, [])


def test_files_in_other_folders_are_named_by_path_or_percent(tmp_path):
    mod = make_mod(tmp_path, "[settings]\ntexture folder: mods/common\n", ["walls/a.png"])
    write(tmp_path, {"mods/common/b.png": None})
    assert modpipe.assign(mod, "x", mod / "textures/walls/a.png").lines == {"x": "mods/m/textures/walls/a"}
    assert modpipe.assign(mod, "x", tmp_path / "mods/common/b.png").lines == {"x": "%b"}


def test_a_file_that_another_hides_is_still_what_the_texture_gets(tmp_path):
    mod = make_mod(tmp_path, "[mission]\n", {"a b.png": GREEN, "a b.tga": picture(kind="tga")})
    modpipe.assign(mod, "x", mod / "textures/a b.tga")
    assert shown(mod, "x") == [picture(kind="tga")]


def test_numbered_files_make_an_animation_and_bring_their_maps(game, art):
    mod = make_mod(game, "[mission]\n")
    frames = {f"lava_{8 + n:02}.png": picture((n, 0, 0)) for n in range(frames_of(mod, "misc11"))}
    write(art, {**frames, "lava_08_mtl.png": None})
    modpipe.assign(mod, "misc11", [art / name for name in reversed(frames)])
    assert shown(mod, "misc11") == list(frames.values())
    assert (mod / "textures/lava#0_mtl.png").exists()


def test_one_frame_brings_the_others_and_a_strip_is_enough(game, art):
    mod = make_mod(game, "[mission]\n")
    frames = {f"lava#{n}.png": picture((n, 0, 0)) for n in range(frames_of(mod, "misc11"))}
    write(art, {**frames, "strip.png": picture(size=(4, 12))})
    modpipe.assign(mod, "misc11", art / "lava#0.png")
    assert shown(mod, "misc11") == list(frames.values())
    modpipe.assign(mod, "misc11", art / "strip.png")
    assert len(shown(mod, "misc11")) == 3


def test_numbered_files_go_to_the_frames_of_a_doom_animation(tmp_path, art):
    mod = make_mod(write(tmp_path, {"doom2.wad": doom_files.iwad(("MAP01",))}), "[mission]\n")
    write(art, {f"ooze{n}.png": picture((n, 0, 0)) for n in (1, 2, 3)})
    lines = modpipe.assign(mod, "nukage3", sorted(art.glob("ooze*"))).lines
    assert lines == {"nukage1": "ooze1", "odd": "ooze2", "nukage3": "ooze3"}


@pytest.mark.parametrize(
    ("texture", "files", "reason"),
    [
        ("metl002", {"a.png": b"\xff\xd8\xff"}, "it is a JPEG picture"),
        ("metl002", {"a.png": RED[:-20]}, "a.png cannot be used"),
        ("metl002", {"a1.png": RED, "a2.png": RED}, "is not animated"),
        ("metl02", {"a.png": RED}, "no texture called metl02"),
        ("misc11#0", {"a.png": RED}, "single frame"),
        ("misc11", {"a.png": RED}, "is one picture"),
        ("misc11", {"a1.png": RED, "a2.png": RED}, "has 2 frames"),
        ("misc11", {"a1.png": RED, "a3.png": RED}, "no number 2"),
        ("misc11", {"a.png": RED, "b.png": RED}, "not the frames of one animation"),
    ],
)
def test_a_wrong_file_gets_its_reason_and_nothing_is_written(game, art, texture, files, reason):
    mod = make_mod(game, "[mission]\n")
    write(art, files)
    with pytest.raises(modpipe.ModpipeError, match=reason):
        modpipe.assign(mod, texture, [art / name for name in files])
    assert snapshot(mod) == {"texture-mappings.txt": b"[mission]\n"}


def test_a_name_that_the_encoding_lacks_is_not_used(tmp_path, art):
    mod = make_mod(tmp_path, "; grün\n[mission]\n".encode("cp1252"))
    modpipe.assign(mod, "x", write(art, {"壁 wall.png": RED}) / "壁 wall.png")
    assert (mod / "texture-mappings.txt").read_bytes() == "; grün\n[mission]\nx: wall\n".encode("cp1252")


@pytest.mark.parametrize("name", ["\u200ered wall", "red\x85wall", "red\uff05wall", "red\uff0fwall"])
def test_invisible_and_wide_characters_leave_a_plain_name(tmp_path, art, name):
    mod = make_mod(tmp_path, "; grün\n[mission]\n".encode("cp1252"))
    file = write(art, {f"{name}.png": RED}) / f"{name}.png"
    assert modpipe.assign(mod, "x", file).lines == {"x": "red wall"}


def test_a_level_whose_own_line_still_wins_is_named(tmp_path, art):
    mod = make_mod(tmp_path, "[level2]\nx: a\n", ["a.png"], {"modpipe.toml": 'base = ["../base"]'})
    write(tmp_path / "mods/base", {"texture-mappings.txt": "[level3]\nx: b\n", "textures/b.png": None})
    assert modpipe.assign(mod, "x", art / "rust.png").notes == ["In level02, the level's line still wins."]


@pytest.mark.parametrize("link", ["textures", "texture-mappings.txt"])
def test_no_link_is_followed_out_of_the_mod(tmp_path, art, link):
    other = write(tmp_path / "mods/other", {"texture-mappings.txt": "[mission]\n", "textures/a.png": None})
    (mod := tmp_path / "mods/m").mkdir()
    (mod / link).symlink_to(other / link)
    before = snapshot(tmp_path / "mods")
    assert "out of the mod" in run("assign", mod, "x", art / "rust.png", status=2).stderr
    assert snapshot(tmp_path / "mods") == before


def test_commands_that_run_at_once_lose_no_line(tmp_path):
    mod = make_mod(tmp_path, "[mission]\n")
    write(tmp_path, {f"{n}/a.png": picture((n, 0, 0)) for n in range(4)})
    started = [subprocess.Popen(command("assign", mod, f"t{n}", tmp_path / f"{n}/a.png")) for n in range(4)]
    assert [process.wait() for process in started] == [0] * 4
    assert [shown(mod, f"t{n}") for n in range(4)] == [[picture((n, 0, 0))] for n in range(4)]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_full_disk_leaves_the_mod_as_it_was(tmp_path, art):
    import resource

    mod = make_mod(tmp_path, "[mission]\n" + "; padding\n" * 500)
    before = snapshot(mod)
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))  # noqa: E731
    assert "Cannot write" in run("assign", mod, "x", art / "rust.png", status=2, preexec_fn=limit).stderr
    assert snapshot(mod) == before


@pytest.mark.parametrize("renames", [0, 1])
def test_a_kill_leaves_no_half_file_and_the_next_run_finishes(tmp_path, art, renames):
    mod = make_mod(tmp_path, "[mission]\n")
    script = (
        f"import os, sys, modpipe; steps = [os._exit] + [os.replace] * {renames}\n"
        "os.replace = lambda a, b: steps.pop()(a, b) if len(steps) > 1 else os._exit(9)\n"
        "modpipe.assign(*sys.argv[1:])"
    )
    assert subprocess.run([sys.executable, "-c", script, mod, "x", art / "rust.png"]).returncode == 9
    assert (mod / "texture-mappings.txt").read_text() == "[mission]\n"
    assert modpipe.assign(mod, "x", art / "rust.png").lines == {"x": "rust"}
    assert shown(mod, "x") == [RED]


def test_a_name_that_only_another_map_could_have_gets_a_note(tmp_path, art):
    mod = make_mod(write(tmp_path, {"doom2.wad": doom_files.iwad()}), "[mission]\n")
    assert modpipe.assign(mod, "plainn", art / "rust.png").notes == [
        "No level here has plainn. Did you mean plain?"
    ]


def test_no_room_for_temporary_files_is_a_message(tmp_path, art, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "gone"))
    with pytest.raises(modpipe.ModpipeError, match="temporary files"):
        modpipe.assign(make_mod(tmp_path), "x", art / "rust.png")
