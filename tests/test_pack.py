"""What goes into a pack for D2X-XL, and that it shows what its source shows."""

import hashlib
import io
import json
import os
import shutil
import struct
import tempfile
import zipfile
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import modpipe
from tests.support import SAMPLES, encoded, indexed, make_mod, picture, rules, run, snapshot, write

RECORD = ".modpipe-pack.json"
INSTALL = "how-to-install.txt"
LEVELS = (None, "1", "2", "s1")


def members(archive, root="mods/m/"):
    with zipfile.ZipFile(archive) as opened:
        assert opened.testzip() is None
        return {name.removeprefix(root): opened.read(name) for name in opened.namelist()}


def packed(mod, root=None, **options):
    """The members of a new pack, without its record. Their names start at `root`, or else at the record."""
    with tempfile.TemporaryDirectory() as folder:
        result = modpipe.pack(mod, Path(folder, "m.zip"), **options)
        assert result.written, result.diagnostics
        root = result.files[-1].file.removesuffix(RECORD) if root is None else root
        files = members(Path(folder, "m.zip"), root)
    del files[RECORD], files[INSTALL]
    return files


def refusal(mod, **options):
    """The one error that stops a pack."""
    with tempfile.TemporaryDirectory() as folder:
        result = modpipe.pack(mod, Path(folder, "m.zip"), **options)
        assert not result.written and not os.listdir(folder)
    (error,) = (found for found in result.diagnostics if found.severity == "error")
    return error


def opened(data):
    return Image.open(io.BytesIO(data)).convert("RGBA")


def shown(mod, level):
    """The pixels of each frame of each texture that the mod replaces."""
    textures = {}
    for key, entry in modpipe.resolve(mod, level).textures.items():
        for frame in entry.frames if entry.via != "game" else ():
            image = opened((mod.parent.parent / frame.file).read_bytes())
            x, y, width, height = frame.rect or (0, 0, *image.size)
            textures.setdefault(key, []).append(image.crop((x, y, x + width, y + height)).tobytes())
    return textures


def shown_by_1_18(mod, level):
    """As D2X-XL 1.18 finds and reads them: by name alone, heeding neither the image type nor the origin."""
    folders = ["", *([level[:-1] + "level0" + level[-1]] if level else [])]
    textures = {}
    for path in (path for folder in folders for path in (mod / "textures" / folder).glob("*.tga")):
        data = path.read_bytes()
        width, height, bits = struct.unpack_from("<HHB", data, 12)
        mode, layout = ("RGBA", "BGRA") if bits == 32 else ("RGB", "BGR")
        pixels = (
            Image.frombytes(mode, (width, height), data[18:], "raw", layout, 0, -1).convert("RGBA").tobytes()
        )
        step = width * width * 4 if path.stem.endswith("#0") else len(pixels)
        textures[path.stem.removesuffix("#0")] = [
            pixels[at : at + step] for at in range(0, len(pixels), step)
        ]
    return textures


@st.composite
def game_folders(draw):
    """Files by path. Stems clash across folders, by accent and with textures' names, on purpose."""
    random = draw(st.randoms(use_true_random=False))
    own = ["mods/m/textures", *(f"mods/m/textures/{level}" for level in ("level01", "level02", "slevel01"))]
    stems = [
        "wall",
        "rock1",
        "für",
        "fur",
        "Big Plate",
        "big plate 2",
        "плита",
        "v1.2",
        "a_mtl",
        "wall level01",
    ]
    files, values = {}, []

    def add(path, height=4):
        mode, kind = random.choice(["RGB", "RGBA"]), random.choice(["png", "tga"])
        image = Image.frombytes(mode, (4, height), hashlib.shake_128(path.encode()).digest(16 * height))
        files[f"{path}.{kind}"] = encoded(
            image, kind, rle=random.random() < 0.5, orientation=random.choice([1, -1])
        )

    for stem in draw(st.lists(st.sampled_from(stems), min_size=1, max_size=6, unique=True)):
        suffixes = random.choice([[""], [""], ["#0", "#1", "#2"], ["#0"]])
        height = 12 if suffixes == ["#0"] else 4
        for folder, prefix in (own[0], ""), ("mods/art", "%"), ("mods/ice", "mods\\ice/"):
            if random.random() < 0.6:
                values.append(prefix + stem)
                for suffix in suffixes:
                    add(f"{folder}/{stem}{suffix}", height)
                if not prefix and random.random() < 0.5:
                    add(f"{random.choice(own[1:])}/{stem}{suffixes[-1]}", height)
    lines = ["[settings]", "texture folder: mods/art"]
    for section in "mission", "level1", "level2", "slevel1":
        names = random.sample(["wall", "rock1", "ceil", "door"], random.randint(0, 4)) if values else []
        lines += [f"[{section}]", *(f"{name}: {random.choice(values)}" for name in names)]
    return files | {"mods/m/texture-mappings.txt": "\n".join(lines)}


@settings(max_examples=40)
@given(game_folders(), st.sampled_from([None, "png", "tga"]))
def test_a_pack_shows_the_same_pixels_in_every_level(files, format):
    with tempfile.TemporaryDirectory() as folder:
        mod = write(Path(folder, "source"), files) / "mods/m"
        for target, options in ("d2x-xl", {"format": format}), ("d2x-xl-1", {}):
            result = modpipe.pack(mod, Path(folder, "m.zip"), target=target, **options)
            assert result.written, result.diagnostics
            shutil.unpack_archive(Path(folder, "m.zip"), Path(folder, target))
        new, old = Path(folder, "d2x-xl/mods/m"), Path(folder, "d2x-xl-1/mods/m")
        assert (new / "texture-mappings.txt").read_bytes().isascii()
        assert not rules(modpipe.check(new))
        for level in LEVELS:
            assert shown(mod, level) == shown(new, level) == shown_by_1_18(old, level)


@pytest.mark.parametrize("target", ["d2x-xl", "d2x-xl-1"])
def test_the_sample_mod_shows_the_same_over_its_game(tmp_path, target):
    shutil.copytree(SAMPLES, tmp_path / "game", ignore=shutil.ignore_patterns("mods", "draw"))
    run("pack", SAMPLES / "mods/reactor", "-o", tmp_path / "game", "--target", target)
    for level in (*LEVELS, "3"):
        assert shown(tmp_path / "game/mods/reactor", level) == shown(SAMPLES / "mods/reactor", level)


def test_diff_sees_no_change_between_a_mod_and_its_pack(tmp_path):
    modpipe.pack(SAMPLES / "mods/reactor", tmp_path / "m.zip", emissive=True, format="tga")
    assert not modpipe.diff(SAMPLES / "mods/reactor", tmp_path / "m.zip").changes


def test_the_example_mod_packs(tmp_path, corpus):
    mod = corpus / "example-game/mods/foundry"
    for target in "d2x-xl", "d2x-xl-1":
        run("pack", mod, "-o", tmp_path / f"{target}.zip", "--target", target)
        shutil.unpack_archive(tmp_path / f"{target}.zip", tmp_path / target)
    for level in (*LEVELS, "3"):
        assert shown(mod, level) == shown(tmp_path / "d2x-xl/mods/foundry", level)
        assert shown(mod, level) == shown_by_1_18(tmp_path / "d2x-xl-1/mods/foundry", level)


def test_a_file_that_is_brought_in_does_not_take_a_game_textures_name(tmp_path):
    write(tmp_path, {"mods/art/metl002.png": None})
    files = packed(make_mod(tmp_path, "[mission]\nceil014: mods/art/metl002"))
    assert sorted(files) == ["texture-mappings.txt", "textures/metl002 2.png"]
    assert files["texture-mappings.txt"] == b"[mission]\r\nceil014: metl002 2\r\n"


def test_the_record_describes_the_pack(tmp_path):
    mod = make_mod(tmp_path, "[level2]\na: lamp", {"lamp.png": indexed([1, 240])}, {"readme.txt": "Hello"})
    modpipe.pack(mod, tmp_path / "m.zip", emissive=True, fullbright="224-255")
    files = members(tmp_path / "m.zip", root="")
    record = msgspec.json.decode(files.pop(f"mods/m/{RECORD}"), type=modpipe.Manifest)
    hashes = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    assert {name: entry.sha256 for name, entry in record.files.items()} == hashes
    (frame,) = record.levels["level02"].textures["a"].frames
    assert (frame.emissive.file, frame.emissive.pixels) == ("mods/m/textures/lamp_mtl.png", 1)


def test_other_files_come_along_and_leftovers_stay_out(tmp_path):
    along = ["readme.txt", "sounds/boom.wav", "textures/credits.txt"]
    leftovers = [
        ".git/config",
        "Thumbs.db",
        "art/wall.PSD",
        "readme.txt~",
        "a.bak",
        "modpipe.toml",
        "d2x.hog",
    ]
    textures = ["wall plate.png", "wall plate.tga", "old sketch.png", "rock001.png", "wip/a.png"]
    mod = make_mod(tmp_path, "[mission]\na: wall plate", textures, dict.fromkeys(along + leftovers, ""))
    (mod / "extras.zip").write_bytes(b"PK\5\6" + bytes(18))
    modpipe.build(mod, mod / "built")
    modpipe.save_preview(mod, mod / "site")
    modpipe.pack(mod, mod / "v1.zip")
    modpipe.pack(mod, mod / "dist")
    expected = [
        *along,
        "texture-mappings.txt",
        "textures/wall plate.png",
        "textures/rock001.png",
    ]
    assert sorted(packed(mod)) == sorted(expected)
    summary = run("pack", mod, "-o", mod / "v1.zip").stdout
    assert "shadowed or unused: old sketch.png, wall plate.tga, a.png" in summary
    assert "modpipe's output: v1.zip, built/" in summary


def test_the_games_hires_art_stays_out(tmp_path):
    game = shutil.copytree(SAMPLES, tmp_path / "game", ignore=shutil.ignore_patterns("mods", "draw"))
    write(game, {"textures/d1/metl002.png": None})
    mod = make_mod(game, textures=["metl013.png"])
    assert modpipe.resolve(mod).textures["metl002"].via == "game"
    assert sorted(packed(mod)) == ["texture-mappings.txt", "textures/metl013.png"]


def test_include_and_exclude_globs(tmp_path):
    toml = "[pack]\ninclude = ['*.psd', 'textures/hud/**', '.well/a', 'typo']\nexclude = ['Notes\\', 'old.*']"
    files = dict.fromkeys(["a.psd", "old.psd", "notes/todo.txt", ".well/a", ".well/b"], "")
    mod = make_mod(tmp_path, textures=["hud/big gauge.png"], files={"modpipe.toml": toml, **files})
    assert sorted(packed(mod)) == [".well/a", "a.psd", "texture-mappings.txt", "textures/hud/big gauge.png"]
    notes = [found.message for found in modpipe.pack(mod, tmp_path / "m.zip").diagnostics]
    assert "The include pattern typo fits no file." in notes


@pytest.mark.parametrize("glob", ["*.png", "textures"])
def test_excluding_a_file_that_a_texture_needs_is_an_error(tmp_path, glob):
    mod = make_mod(tmp_path, textures=["wall.png"], files={"modpipe.toml": f"pack.exclude = ['{glob}']"})
    assert "excluded" in refusal(mod).message


def test_maps_are_added_only_when_asked_for_but_authored_ones_come_along(tmp_path):
    painted = picture((0, 200, 0), (2, 2))
    textures = {"lamp.png": indexed([1, 240]), "sign.png": None, "sign_luma.png": painted}
    mod = make_mod(tmp_path, textures=textures, files={"modpipe.toml": "fullbright = '224-255'"})
    files = packed(mod)
    assert files["textures/sign_luma.png"] == painted and "textures/lamp_mtl.png" not in files
    files = packed(mod, emissive=True, format="dds")
    assert opened(files["textures/lamp_mtl.png"]).convert("L").tobytes() == b"\0\xff"
    assert opened(files["textures/sign_mtl.png"]).size == (4, 4)


def test_an_animations_authored_maps_become_a_strip_beside_its_strip(tmp_path):
    textures = {"fan#0.png": None, "fan#1.png": None, "fan#1_mtl.png": picture((255, 255, 255))}
    strip = opened(packed(make_mod(tmp_path, textures=textures), target="d2x-xl-1")["textures/fan#0_mtl.tga"])
    assert strip.convert("L").tobytes() == bytes(16) + b"\xff" * 16


@pytest.mark.parametrize(
    ("textures", "words"),
    [
        ({"fan#0.png": None, "fan#1.png": picture(size=(8, 8))}, "equal squares"),
        ({"fan.png": picture(size=(4097, 1))}, "4096x32768"),
    ],
)
def test_what_d2x_xl_1_cannot_read_is_an_error_that_names_the_texture(tmp_path, textures, words):
    error = refusal(make_mod(tmp_path, textures=textures), target="d2x-xl-1")
    assert error.texture == "fan" and words in error.message


def test_a_name_that_the_mapping_file_cannot_hold_is_an_error(tmp_path):
    assert "ASCII" in refusal(make_mod(tmp_path, "[mission]\nmür: a b", ["a b.png"])).message


def test_one_level_can_be_packed_for_the_whole_game(tmp_path):
    mod = make_mod(tmp_path, "[mission]\na: x y\nb: x y\n[level2]\na: y z", ["x y.png", "y z.png"])
    assert packed(mod, level=2)["texture-mappings.txt"] == b"[mission]\r\na: y z\r\nb: x y\r\n"


def test_a_dry_run_lists_what_a_pack_holds_and_writes_nothing(tmp_path, monkeypatch):
    mod = make_mod(tmp_path, textures=["wall.png"], files={"wall.xcf": ""})
    monkeypatch.setenv("MODPIPE_CACHE", str(tmp_path / "cache"))
    before, arguments = snapshot(tmp_path), ("pack", mod, "-o", tmp_path / "new/m.zip", "--format", "tga")
    listing = run(*arguments, "--dry-run").stdout
    assert "replaces wall, converted" in listing and "paint program's working file" in listing
    planned = json.loads(run(*arguments, "--dry-run", "--json").stdout)
    assert snapshot(tmp_path) == before and not planned["written"]
    run(*arguments)
    sizes = {name: len(data) for name, data in members(tmp_path / "new/m.zip", "").items()}
    assert {file["file"]: file["bytes"] for file in planned["files"]} == sizes


def test_video_memory_is_estimated_by_level(tmp_path):
    textures = {"a.png": picture(size=(12, 12)), "level02/a.png": picture(size=(24, 24))}
    result = modpipe.pack(make_mod(tmp_path, textures=textures), tmp_path / "m.zip")
    assert result.video_memory == {"mission": 768, "level02": 3072}


@pytest.mark.parametrize(
    "options",
    [
        {"target": "unreal"},
        {"target": "d2x-xl-1", "format": "png"},
        {"target": "tfe", "max_size": 64},
        {"target": "quake", "game": "doom"},
        {"format": "png", "bc7": True},
        {"format": "jpg"},
        {"look": "bloom"},
        {"max_size": 0},
    ],
)
def test_options_that_cannot_work_are_refused(tmp_path, options):
    with pytest.raises(modpipe.ModpipeError):
        modpipe.pack(make_mod(tmp_path), tmp_path / "m.zip", **options)


def test_a_mods_name_packs_alike_however_its_accents_are_stored(tmp_path):
    for place, name in ("windows", "M\xf6n Mod"), ("mac", "Mo\u0308n Mod"):
        mod = write(tmp_path / place / "mods" / name, {"textures/rock001.png": None})
        assert modpipe.pack(mod, tmp_path / f"{place}.zip").written
    assert (tmp_path / "mac.zip").read_bytes() == (tmp_path / "windows.zip").read_bytes()
    assert "textures/rock001.png" in members(tmp_path / "mac.zip", "mods/M\xf6n Mod/")


@pytest.mark.skipif(os.name == "nt", reason="such a folder cannot exist")
def test_a_mods_name_that_windows_refuses_is_blamed_on_the_mod(tmp_path):
    mod = write(tmp_path / "mods" / "Descent: Redux", {"textures/rock001.png": None})
    with pytest.raises(modpipe.ModpipeError, match="The mod's name, Descent: Redux,"):
        modpipe.pack(mod, tmp_path / "m.zip")
    assert modpipe.pack(mod, tmp_path / "m.zip", target="quake").written


def test_a_build_into_the_textures_folder_is_not_packed(tmp_path):
    mod = make_mod(tmp_path, textures=["rock001.png"])
    before = packed(mod)
    modpipe.build(mod, mod / "textures")
    assert packed(mod) == before


def test_a_level_that_the_mod_never_mentions_gets_the_missions_textures(tmp_path):
    mod = make_mod(tmp_path, textures=["rock001.png", "level02/rock002.png"])
    assert sorted(packed(mod, level=9, target="d2x-xl-1")) == ["textures/rock001.tga"]


def test_a_folder_that_is_no_mod_is_not_swept_into_a_pack(tmp_path):
    make_mod(write(tmp_path / "home", {"diary.txt": "private"}), textures=["rock001.png"])
    done = run("pack", tmp_path / "home", "-o", tmp_path / "m.zip", status=2)
    assert "home is no mod" in done.stderr and "mods/m" in done.stderr
    assert not (tmp_path / "m.zip").exists()
