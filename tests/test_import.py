"""Packs from anybody become mods, and `export` and `diff` take them too."""

import json
import os
import random
import struct
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from PIL import Image

import modpipe
from modpipe.packs.imports import importing, staging
from tests import small_games as games
from tests.games import dark_forces_files as dark
from tests.games import descent_files as descent
from tests.games import doom_files as doom
from tests.games import quake_files as quake
from tests.support import encoded, make_mod, picture, rules, run, snapshot, write
from tests.test_pack import RECORD, members, opened

RED, GREEN, BLUE = (picture(colour) for colour in ((200, 0, 0), (0, 200, 0), (0, 0, 200)))
WHITE = picture((255, 255, 255))
PROJECT = "texture-mappings.txt", "modpipe.toml"


def imported(folder, files, **options):
    """The result, and the new mod's files without its two project files."""
    write(folder, {"pack.zip": doom.pk3(files)})
    result = modpipe.import_pack(folder / "pack.zip", folder / "mods/new", **options)
    return result, {name: data for name, data in snapshot(folder / "mods/new").items() if name not in PROJECT}


def left_out(result):
    return {left.file: left.why for left in result.left_out}


def quake_game(folder):
    names = ["wall", "Mixed", "*lava1", "{fence", "+0blink"]
    maps = {"maps/e1m1.bsp": quake.bsp(names), "maps/E1M2.bsp": quake.bsp([name.upper() for name in names])}
    write(folder, {"id1/pak0.pak": quake.pak(quake.GFX | maps)})
    return ["wall", "mixed", "#lava1", "{fence", "+0blink", "e1m2/wall", "e1m1/{fence"]


def doom_game(folder):
    write(folder, {"doom2.wad": doom.iwad()})
    return ["plain", "lamp", "step1", "floor", "trooa1", "titlepic", "../flats/step1"]


def dark_forces_game(folder):
    art = [[1, 2], [3, 4]]
    files = {"SIGN.BM": dark.bm(art), "FAN.BM": dark.multi_bm([art, art]), "KEG.FME": dark.fme(art)}
    write(dark.write_game(folder), {"mods/m/mine.gob": dark.gob(files)})
    return ["sign", "keg", "fan#0 fan#1"]


def descent_game(folder):
    write(folder, descent.d2_files())
    return ["rock001", "lamp", "level01/lamp", "slevel01/rock001", "door01#0 door01#1"]


GAMES = {
    "quake": quake_game,
    "gzdoom": doom_game,
    "tfe": dark_forces_game,
    "d2x-xl": descent_game,
    "d2x-xl-1": descent_game,
}


def repaints(folder, target, data):
    """Art for some of the game's textures: flat or in two colours, with or without a painted mask."""
    chosen = data.draw(st.lists(st.sampled_from(GAMES[target](folder)), min_size=1, unique=True))
    colours = st.tuples(*[st.sampled_from([9, 77, 201])] * 3)
    textures = {}
    for stems in chosen:
        lit = data.draw(st.sampled_from([None, 0, 2, 4]))
        for stem in stems.split():
            image = Image.new("RGB", (4, 4), data.draw(colours))
            image.paste(data.draw(colours), (0, 0, 2, data.draw(st.integers(0, 4))))
            textures[f"{stem}.png"] = encoded(image)
            if lit is not None:
                textures[f"{stem}_mtl.png"] = encoded(
                    Image.frombytes("L", (4, 4), (b"\xff" * 4 * lit).ljust(16, b"\0"))
                )
    return textures


@pytest.mark.parametrize("target", GAMES)
@settings(max_examples=12, phases=[Phase.generate])
@given(st.data())
def test_importing_a_pack_gives_back_the_mod(target, data):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # A liquid's painted glow becomes part of its picture.
        textures = {
            file: art for file, art in repaints(folder, target, data).items() if file != "#lava1_mtl.png"
        }
        mod = make_mod(folder, textures=textures, files={"README.md": "Mine."})
        packed = modpipe.pack(mod, folder / "m.zip", target=target)
        assert packed.written, packed.diagnostics
        files = {name: data for name, data in members(folder / "m.zip", "").items() if RECORD not in name}
        result, new = imported(folder, files)
        assert (result.target, result.diagnostics, new["README.md"]) == (target, [], b"Mine.")
        (folder / "mods/new/how-to-install.txt").unlink(missing_ok=True)
        assert modpipe.diff(mod, folder / "mods/new").changes == []


def test_a_repaint_that_is_dark_in_the_pack_does_not_get_the_stocks_glow(tmp_path):
    games.quake(tmp_path)
    lamp, wall = (encoded(games.enlarged(games.shown(art))) for art in (games.lamp(2), games.rock(1)))
    _, new = imported(tmp_path, {"textures/lamp.png": lamp, "textures/wall.png": wall}, target="quake")
    assert sorted(new) == ["textures/lamp.png", "textures/lamp_mtl.png", "textures/wall.png"]
    built = modpipe.build(tmp_path / "mods/new", tmp_path / "out")
    assert not built.mission.textures["lamp"].frames[0].emissive and not rules(built.diagnostics)


def test_a_maps_own_texture_survives_though_only_its_glow_differs(tmp_path):
    quake_game(tmp_path)
    textures = {"wall.png": RED, "wall_mtl.png": WHITE, "e1m2/wall.png": BLUE, "e1m2/wall_mtl.png": WHITE}
    assert modpipe.pack(mod := make_mod(tmp_path, textures=textures), tmp_path / "m.zip").written
    modpipe.import_pack(tmp_path / "m.zip", tmp_path / "mods/new")
    assert modpipe.diff(mod, tmp_path / "mods/new").changes == []


def test_a_quake_pack_as_people_release_it(tmp_path):
    files = {
        "HD Pack/ReadMe.TXT": b"By me.",
        "HD Pack/setup.exe": b"MZ",
        "HD Pack/id1/Textures/WALL.JPG": encoded(Image.new("RGB", (8, 8), "red"), "jpeg"),
        "HD Pack/id1/Textures/wall_Luma.png": WHITE,
        "HD Pack/id1/Textures/wall_norm.png": BLUE,
        "HD Pack/id1/Textures/wall_pants.png": BLUE,
        "HD Pack/id1/Textures/E1M1/#lava1.png": GREEN,
        "HD Pack/id1/Textures/Thumbs.db": b"",
        "HD Pack/id1/progs/ogre.mdl_0.png": RED,
        "HD Pack/rogue/textures/e1m1/#lava1.png": RED,
    }
    result, new = imported(tmp_path, files)
    assert opened(new.pop("textures/WALL.png")).getpixel((0, 0))[0] > 250
    assert new == {
        "ReadMe.TXT": b"By me.",
        "textures/wall_luma.png": WHITE,
        "textures/wall_norm.png": BLUE,
        "textures/e1m1/#lava1.png": GREEN,
        "progs/ogre.mdl_0.png": RED,
    }
    names = sorted(name.rpartition("/")[2] for name in left_out(result))
    assert names == ["#lava1.png", "Thumbs.db", "setup.exe", "wall_pants.png"]
    assert modpipe.resolve(tmp_path / "mods/new", "e1m1").textures["*lava1"].status == "replaced"


@pytest.mark.parametrize(
    ("iwad", "edition", "wall", "others"),
    [
        (None, None, GREEN, []),
        ("doom.wad", None, RED, ["textures/ONLY1.png"]),
        ("plutonia.wad", None, BLUE, []),
        ("doom2.wad", "doom1", RED, ["textures/ONLY1.png"]),
    ],
    ids=["default", "doom1", "plutonia", "chosen"],
)
def test_a_gzdoom_pack_for_several_games_gives_one_games_textures(tmp_path, iwad, edition, wall, others):
    write(tmp_path, {iwad: doom.iwad()} if iwad else {})
    files = {
        "filter/doom.id/hires/walls/deep/floor.png": WHITE,
        "filter/doom.id.doom1/hires/lamp.png": RED,
        "filter/doom.id.doom1/hires/ONLY1.png": RED,
        "filter/doom.id.doom2/hires/lamp.png": GREEN,
        "hires/doom2-plut/lamp.png": BLUE,
    }
    result, new = imported(tmp_path, files, edition=edition)
    assert new.pop("textures/lamp.png") == wall and sorted(new) == [*others, "textures/floor.png"]
    assert len(result.files) + len(result.left_out) == len(files)


def test_names_bound_in_scripts_are_followed(tmp_path):
    textures = b"""// Walls
        Texture "LAMP", 4, 4 { XScale 2 Patch "art/My Lamp.png", 0, 0 }
        remap flat step1 "art/step.png"
        #include "more.txt" """
    gldefs = b"""brightmap texture LAMP { map "maps/lamp on.png" iwad }
        material flat step1 { normal "maps/bumps.png" }
        pointlight CANDLE { color 1 1 1 }"""
    files = {
        "TEXTURES.txt": textures,
        "more.txt": b"Sprite TROOA1, 4, 4 { Patch BIGIMP, 0, 0 }",
        "GLDEFS": gldefs,
        "art/my lamp.png": RED,
        "art/step.png": GREEN,
        "patches/bigimp.png": BLUE,
        "maps/lamp on.png": WHITE,
        "maps/bumps.png": BLUE,
        "hires/floor4_8x.png": RED,
        "materials/specular/auto/FLOOR4_8.png": WHITE,
    }
    result, new = imported(tmp_path, files)
    assert new == {
        "textures/lamp.png": RED,
        "textures/lamp_mtl.png": WHITE,
        "flats/step1.png": GREEN,
        "flats/step1_norm.png": BLUE,
        "sprites/trooa1.png": BLUE,
        "textures/floor4_8.png": RED,
        "textures/floor4_8_spec.png": WHITE,
    }
    assert list(left_out(result)) == ["GLDEFS"]


def test_a_zip_of_pk3s_is_opened_and_each_licence_kept(tmp_path):
    inner = {"hd-doom1.pk3": (RED, b"One"), "hd-doom2.pk3": (GREEN, b"Two")}
    files = {name: doom.pk3({"hires/lamp.png": art}) for name, (art, _) in inner.items()}
    files |= {"hd-doom.pk3": doom.pk3({"hires/floor.png": BLUE, "LICENSE": b"Inner"}), "LICENSE": b"Outer"}
    _, new = imported(tmp_path, files)
    assert (new.pop("textures/lamp.png"), new.pop("textures/floor.png")) == (GREEN, BLUE)
    assert sorted(new.values()) == [b"Inner", b"Outer"]


def test_a_pack_with_archives_of_its_own_comes_back_whole(tmp_path):
    write(tmp_path, {"doom2.wad": doom.iwad()})
    paths = ["textures/base/concrete01.png", "textures/base/concrete02.png"]
    level = doom.wad(doom.udmf_map("MAP01", doom.textmap(paths)))
    own = {"own.pk3": doom.pk3({"maps/map01.wad": level, **dict.fromkeys(paths, WHITE)})}
    mod = make_mod(tmp_path, f"[mission]\n{paths[0]}: a b\ntextures/step1: a b", {"a b.png": RED}, own)
    assert modpipe.pack(mod, tmp_path / "m.pk3").written
    result = modpipe.import_pack(tmp_path / "m.pk3", tmp_path / "mods/new")
    assert [file.file for file in result.other_files] == ["own.pk3"] and not result.left_out
    assert modpipe.diff(mod, tmp_path / "mods/new").changes == []


def test_a_pack_for_d2x_xl_1_keeps_its_strips_levels_and_mission(tmp_path):
    strip, still = picture(size=(4, 8), kind="tga"), picture(kind="tga")
    files = {
        "Mods/Cave/Textures/door01#0.TGA": strip,
        "Mods/Cave/Textures/Level02/lamp.tga": still,
        "Mods/Cave/wallpapers/default.tga": still,
        "missions/cave.mn2": descent.mission(["a.rl2"]),
        "textures/d1/lamp.tga": still,
        "textures/d2/rock001.tga": still,
    }
    result, new = imported(tmp_path, files)
    assert sorted(new) == [
        "cave.mn2",
        "textures/door01#0.tga",
        "textures/level02/lamp.tga",
        "textures/rock001.tga",
        "wallpapers/default.tga",
    ]
    assert "--edition d1" in left_out(result)["textures/d1/lamp.tga"]


def test_raw_files_need_their_originals_and_the_right_size(tmp_path):
    with pytest.raises(modpipe.ModpipeError) as refusal:
        imported(tmp_path, {"SIGN.raw": bytes(64)})
    assert "--game-dir" in refusal.value.hint and not (tmp_path / "mods").exists()
    gob = dark.gob({name: dark.bm([[1]]) for name in ("A.BM", "B.BM")})
    pixels = b"".join(bytes([9, 9, 9, alpha]) for alpha in (0, 1, 254, 255))
    result, new = imported(tmp_path, {"m.gob": gob, "A.RAW": pixels, "b.raw": bytes(8)})
    assert opened(new["textures/a.png"]).getchannel("A").tobytes() == b"\0\xff\xff\xff"
    assert opened(new["textures/a_mtl.png"]).convert("L").tobytes() == b"\0\xff\xff\0"
    assert [found.file for found in result.diagnostics] == ["b.raw"]


def test_export_gives_a_packs_replacements_and_not_the_originals(tmp_path):
    write(
        tmp_path, {"hd.zip": doom.pk3({"m.gob": dark.gob({"A.BM": dark.bm([[1]])}), "A.raw": b"\xff" * 16})}
    )
    run("export", tmp_path / "hd.zip", "-o", tmp_path / "out")
    files = snapshot(tmp_path / "out")
    assert opened(next(data for name, data in files.items() if name.lower() == "textures/a.png")).size == (
        2,
        2,
    )
    assert b"A.raw" in files["manifest.json"] and b"imports" not in files["manifest.json"]


@pytest.mark.parametrize(
    "path", ["HD/filter/doom.id/hires/a.png", "id1/textures/a.png", "mods/x/textures/a.tga"]
)
def test_export_finds_a_pack_in_the_folders_around_it(tmp_path, path):
    modpipe.export(write(tmp_path / "pack", {path: None}), tmp_path / "out")
    assert (tmp_path / "out/textures/a.png").exists()


def test_diff_compares_packs_that_have_no_record(tmp_path):
    write(tmp_path, {"new/hires/deep/LAMP.png": RED, "new/hires/floor.png": BLUE})
    write(tmp_path, {"old.pk3": doom.pk3({"hires/lamp.png": RED, "hires/floor.png": GREEN})})
    assert [change.texture for change in modpipe.diff(tmp_path / "old.pk3", tmp_path / "new").changes] == [
        "floor"
    ]
    write(tmp_path, {"new/hires/floor.png": GREEN})
    assert modpipe.diff(tmp_path / "old.pk3", tmp_path / "new").changes == []


def test_the_command_lists_what_it_could_not_place(tmp_path):
    write(tmp_path, {"p/hires/a.png": RED, "p/hires/b.png": RED[:30], "p/odd.xyz": "?", "p/LICENSE": "Free"})
    said = run("import", tmp_path / "p", "-o", tmp_path / "m", status=1).stdout
    assert all(name in said for name in ("b.png cannot be imported", "odd.xyz", "LICENSE", "1 picture"))
    result = json.loads(run("import", tmp_path / "p", "-o", tmp_path / "n", "--json", status=1).stdout)
    assert result["files"] == [{"file": "textures/a.png", "source": "hires/a.png"}]


def test_nothing_is_written_outside_the_mod_or_taken_from_outside_the_pack(tmp_path):
    escapes = ["../readme.txt", "/readme.txt", "C:/readme.txt", "textures/../../../x.png", "..\\license.txt"]
    files = dict.fromkeys([*escapes, "textures/a.png", "textures/con/b.png", "docs/a:b.txt"], RED)
    result, new = imported(tmp_path / "deep", files | {"modpipe.toml": b'game_dir = "/"'})
    assert list(new) == ["textures/a.png"] and len(result.left_out) == len(files)
    assert len(snapshot(tmp_path)) == 4
    assert "game_dir" not in (tmp_path / "deep/mods/new/modpipe.toml").read_text()


def test_a_link_in_a_folder_is_not_followed(tmp_path):
    write(tmp_path, {"secret.txt": "key", "p/textures/a.png": RED})
    (tmp_path / "p/readme.txt").symlink_to(tmp_path / "secret.txt")
    assert left_out(modpipe.import_pack(tmp_path / "p", tmp_path / "m")) == {"readme.txt": "a link"}
    assert not (tmp_path / "m/readme.txt").exists()


def test_a_folder_that_holds_anything_is_left_alone(tmp_path):
    before = snapshot(write(tmp_path, {"p/textures/a.png": RED, "m/textures/a.png": BLUE}))
    for out in "m", "p", "p/inner", "m/textures/a.png":
        run("import", tmp_path / "p", "-o", tmp_path / out, status=2)
    assert snapshot(tmp_path) == before


def test_a_full_disk_leaves_nothing_and_a_killed_import_is_cleared_away(tmp_path, monkeypatch):
    def full(path, data):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patched, pytest.raises(modpipe.ModpipeError, match="no space"):
        patched.setattr(importing, "create_file", full)
        imported(tmp_path, {"textures/a.png": RED})
    assert not (tmp_path / "mods/new").exists()
    write(tmp_path, {"mods/new/.modpipe-0123456789ab.tmp/textures/a.png": RED[:9]})
    imported(tmp_path, {"textures/a.png": RED})
    assert sorted(os.listdir(tmp_path / "mods/new")) == sorted([*PROJECT, "textures"])


KILLED_AT_A_RENAME = """
import itertools, os, sys, modpipe
renames, replace = itertools.count(1), os.replace
os.replace = lambda *paths: os._exit(9) if next(renames) == int(sys.argv[3]) else replace(*paths)
modpipe.import_pack(*sys.argv[1:3])
"""


@pytest.mark.parametrize(("is_new", "rename"), [(True, 1), (True, 2), (False, 1), (False, 2), (False, 4)])
def test_an_import_that_is_killed_at_its_last_steps_ends_as_a_whole_mod(tmp_path, is_new, rename):
    pack, mod = write(tmp_path / "pack", {"textures/a.png": RED}), tmp_path / "mods/new"
    modpipe.import_pack(pack, tmp_path / "whole")
    if not is_new:
        mod.mkdir(parents=True)
    assert subprocess.run([sys.executable, "-c", KILLED_AT_A_RENAME, pack, mod, str(rename)]).returncode == 9
    assert not (is_new and list(mod.glob("[!.]*")))
    run("import", pack, "-o", mod, status=0 if is_new or rename == 1 else 2)
    assert snapshot(mod) == snapshot(tmp_path / "whole")


def test_an_archive_that_claims_to_unpack_to_gigabytes_is_refused(tmp_path):
    data = bytearray(doom.pk3({f"textures/{number}.tga": b"0" for number in range(9)}))
    position = 0
    while (position := data.find(b"PK\1\2", position + 1)) > 0:
        struct.pack_into("<I", data, position + 24, 400 << 20)
    write(tmp_path, {"bomb.zip": bytes(data)})
    assert "times its size" in run("import", tmp_path / "bomb.zip", "-o", tmp_path / "m", status=2).stderr


def test_a_damaged_archive_gets_a_message(tmp_path):
    script = b'remap wall a "art/a.jpg" Texture B, 4, 4 { Patch "art/a.jpg", 0, 0 }'
    with zipfile.ZipFile(tmp_path / "sound.zip", "w") as archive:
        archive.writestr("hirestex.txt", script)
        archive.writestr("art/a.jpg", encoded(Image.new("RGB", (8, 8)), "jpeg"))
        archive.writestr("inner.pk3", doom.pk3({"hires/c.png": RED}))
    sound, chance, outcomes = (tmp_path / "sound.zip").read_bytes(), random.Random(1), set()
    for number in range(150):
        data = bytearray(sound)
        for _ in range(3):
            data[chance.randrange(len(data))] = chance.randrange(256)
        write(tmp_path, {"pack.zip": bytes(data)})
        try:
            outcomes.add(bool(modpipe.import_pack(tmp_path / "pack.zip", tmp_path / str(number)).diagnostics))
        except modpipe.ModpipeError:
            outcomes.add(None)
    assert outcomes == {True, False, None}


def test_the_cache_holds_one_whole_copy_of_a_pack(tmp_path):
    def cached_images():
        assert not modpipe.export(tmp_path / "hd.pk3", tmp_path / "out").diagnostics
        return list(Path(os.environ["MODPIPE_CACHE"], "imports").rglob("*.png"))

    for image in RED, picture(size=(8, 8)):
        write(tmp_path, {"hd.pk3": doom.pk3({"hires/lamp.png": image})})
        (copy,) = cached_images()
        assert copy.read_bytes() == image
    copy.unlink()
    assert cached_images() == [copy]


def test_a_folder_that_cannot_be_moved_into_place_leaves_no_half_mod(tmp_path, monkeypatch):
    def refuse_textures(source, target):
        if target.endswith("textures"):
            raise PermissionError(13, "Access is denied")
        os.replace(source, target)

    (tmp_path / "mods/new").mkdir(parents=True)
    monkeypatch.setattr(staging, "replace", refuse_textures)
    with pytest.raises(modpipe.ModpipeError, match="denied"):
        imported(tmp_path, {"textures/a.png": RED})
    assert not os.listdir(tmp_path / "mods/new")


def test_a_zipped_mod_keeps_its_game_and_glow_rules_but_no_setting_that_names_a_file(tmp_path):
    kept = {"game": "quake", "emissive": {"a": "all", "b": {"brightness": 9}}}
    theirs = 'game = "quake"\nbase = ["/"]\n[emissive]\na = "all"\nb = { brightness = 9 }'
    files = {"texture-mappings.txt": b"", "textures/a.png": RED, "modpipe.toml": theirs.encode()}
    result, _ = imported(tmp_path, {f"old/{name}": data for name, data in files.items()})
    assert tomllib.loads((tmp_path / "mods/new/modpipe.toml").read_text("utf-8")) == kept
    assert left_out(result) == {"old/modpipe.toml": "its settings came along without base"}


def test_a_zipped_mod_without_settings_is_for_the_game_that_it_lands_in(tmp_path):
    quake_game(tmp_path)
    imported(tmp_path, {"texture-mappings.txt": b"", "textures/wall.png": RED})
    assert modpipe.pack(tmp_path / "mods/new", tmp_path / "again.zip").target == "quake"
