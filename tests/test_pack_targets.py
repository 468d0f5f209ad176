"""The layouts of The Force Engine, GZDoom and Quake engines."""

import json
import shutil
import struct
import zipfile

import pytest
from PIL import Image

import modpipe
from tests.games import dark_forces_files as dark
from tests.games import doom_files as doom
from tests.games import quake_files as quake
from tests.support import encoded, indexed, make_mod, picture, run, write
from tests.test_pack import RECORD, members, opened, packed, refusal

RED, BLUE = (200, 0, 0), (0, 0, 200)
ROW = [[1, 2]]


@pytest.fixture
def dark_forces(tmp_path):
    art = {
        "SIGN.BM": dark.bm(ROW),
        "FAN.BM": dark.multi_bm([ROW, ROW]),
        "KEG.FME": dark.fme(ROW),
    }
    return write(dark.write_game(tmp_path), {"mods/m/mine.gob": dark.gob(art)})


@pytest.fixture
def doom_game(tmp_path):
    return write(tmp_path, {"doom2.wad": doom.iwad()})


@pytest.fixture
def quake_game(tmp_path):
    maps = {
        "maps/e1m1.bsp": quake.bsp(["Wall", "*lava1", "sky1", "{fence"]),
        "maps/e1m2.bsp": quake.bsp(["Wall"]),
    }
    files = {**quake.GFX, **maps, "gfx/pause.lmp": quake.picture(1, 1, b"\1")}
    return write(tmp_path, {"id1/pak0.pak": quake.pak(files)})


def halves(left, right, size=(4, 2)):
    image = Image.new("RGB", size, left)
    image.paste(right, (size[0] // 2, 0, *size))
    return encoded(image)


def test_tfe_gets_twice_the_size_with_holes_and_glow_in_the_alpha(dark_forces):
    sign = indexed([0, 5, 40, 40] * 2, 4, transparency=0)
    mod = make_mod(
        dark_forces, textures={"sign.png": sign}, files={"modpipe.toml": "palette = 'textures/sign.png'"}
    )
    files = packed(mod, root="")
    assert sorted(files) == ["SIGN.raw", "mine.gob"]
    assert list(files["SIGN.raw"][3::4]) == [0, 128, 255, 255] * 2
    assert files["SIGN.raw"][8:12] == opened(sign).tobytes()[8:12]


def test_tfe_gets_an_animations_frames_back_to_back(dark_forces):
    mod = make_mod(
        dark_forces, textures={"fan#0.png": picture(RED, (2, 1)), "fan#1.png": picture(BLUE, (8, 4))}
    )
    result = modpipe.pack(mod, dark_forces / "m.zip")
    files = members(dark_forces / "m.zip")
    assert files["FAN.raw"] == bytes([*RED, 255] * 8 + [*BLUE, 255] * 8)
    assert any("scaled down to 4x2" in found.message for found in result.diagnostics)
    record = json.loads(files[RECORD])
    assert [frame["rect"] for frame in record["mission"]["textures"]["fan"]["frames"]] == [
        [0, 0, 4, 2],
        [0, 2, 4, 2],
    ]
    assert record["files"]["FAN.raw"].items() >= {"width": 4, "height": 4}.items()


def test_tfe_gets_sprites_right_to_left_after_their_counts(dark_forces):
    files = packed(make_mod(dark_forces, textures={"keg.png": halves(RED, BLUE)}), root="")
    assert files["KEG.fxx"] == struct.pack("<iI", 1, 8) + bytes([*BLUE, 255] * 2 + [*RED, 255] * 2) * 2


def test_tfe_refuses_another_number_of_frames(dark_forces):
    error = refusal(make_mod(dark_forces, textures={"fan#0.png": picture(size=(4, 12))}))
    assert error.texture == "fan" and "exactly 2" in error.message


def test_an_earlier_pack_in_the_mods_folder_does_not_stand_in_for_its_gob(dark_forces):
    mod = make_mod(dark_forces, textures=["sign.png"])
    modpipe.pack(mod, mod / "v1.zip")
    write(mod, {"mine.gob": dark.gob({"SIGN.BM": dark.bm([[1]])})})
    assert len(packed(mod, root="")["SIGN.raw"]) == 16


def test_tfe_needs_the_original(tmp_path):
    assert "--game-dir" in refusal(make_mod(tmp_path, textures=["wall.png"]), target="tfe").hint


def test_gzdoom_gets_hires_textures_and_white_brightmaps(doom_game):
    toml = "encoding = 'colour'\nemissive.lamp = { brightness = 100 }"
    textures = {
        "my lamp.png": halves(RED, (9, 9, 9), (4, 4)),
        "step1.tga": None,
        "trooa1.png": doom.png((1, 2, 3, 4)),
    }
    mod = make_mod(doom_game, "[mission]\nLAMP: my lamp", textures, {"modpipe.toml": toml})
    files = packed(mod, root="")
    assert sorted(files) == [
        "brightmaps/auto/lamp.png",
        "hires/lamp.png",
        "hires/step1.png",
        "hires/trooa1.png",
    ]
    assert opened(files["brightmaps/auto/lamp.png"]).tobytes()[4:12] == b"\xff" * 4 + b"\0\0\0\xff"


def test_gzdoom_refuses_level_sections_and_offers_to_pack_one_level(doom_game):
    textures = {"a b.png": picture(RED), "c d.png": picture(BLUE)}
    mod = make_mod(doom_game, "[mission]\nplain: a b\n[MAP02]\nplain: c d", textures)
    error = refusal(mod)
    assert (error.texture, error.line) == ("plain", 4) and "--level map02" in error.hint
    assert packed(mod, root="", level="map02") == {"hires/plain.png": picture(BLUE)}
    assert packed(mod, root="", level="mission") == {"hires/plain.png": picture(RED)}


def test_gzdoom_cannot_tell_a_wall_from_a_flat(doom_game):
    mod = make_mod(doom_game, "[mission]\nflats/step1: a b", ["a b.png", "c d.png"])
    notes = [found.message for found in modpipe.pack(mod, doom_game / "m.pk3").diagnostics]
    assert "GZDoom will show the replacement of flats/step1 for step1 too." in notes
    make_mod(doom_game, "[mission]\nflats/step1: a b\nstep1: c d")
    assert "cannot tell it from" in refusal(mod).message


def test_a_pwad_comes_along_but_neither_the_iwad_nor_an_earlier_pack(tmp_path):
    own = {
        "doom2.wad": doom.iwad(),
        "mine.wad": doom.wad(doom.binary_map("MAP03")),
        "textures/plain.png": None,
    }
    mod = write(tmp_path / "m", own)
    modpipe.pack(mod, mod / "m.pk3")
    first = (mod / "m.pk3").read_bytes()
    assert sorted(members(mod / "m.pk3")) == [RECORD, "hires/plain.png", "mine.wad"]
    assert modpipe.pack(mod, mod / "m.pk3").written and (mod / "m.pk3").read_bytes() == first


@pytest.mark.parametrize("target", ["gzdoom", "quake"])
def test_numbered_frames_mean_nothing_to_other_engines(tmp_path, target):
    assert "#0" in refusal(make_mod(tmp_path, textures=["fan#0.png", "fan#1.png"]), target=target).message


def test_quake_gets_tga_by_map_with_glow_in_colour_beside_it(quake_game):
    lamp = indexed([1, 240], palette=quake.PALETTE)
    mod = make_mod(
        quake_game, "[mission]\n*lava1: a b\n[e1m2]\nwall: my lamp", {"a b.png": None, "my lamp.png": lamp}
    )
    files = packed(mod, root="")
    assert sorted(files) == ["textures/#lava1.tga", "textures/e1m2/Wall.tga", "textures/e1m2/Wall_glow.tga"]
    assert {(data[2], data[16]) for data in files.values()} == {(2, 24)}
    assert (
        opened(files["textures/e1m2/Wall_glow.tga"]).convert("RGB").tobytes()
        == bytes(3) + quake.PALETTE[720:723]
    )


def test_quake_says_what_some_engines_will_not_load(quake_game):
    result = modpipe.pack(make_mod(quake_game, textures=["sky1.png"]), quake_game / "m.zip", format="png")
    assert result.written and [found.rule for found in result.diagnostics].count("pack-note") == 2
    assert refusal(make_mod(quake_game, textures=["pause.png"])).texture == "pause"


def test_a_name_from_the_mapping_file_cannot_leave_the_pack(tmp_path):
    for name in "../../evil", "a\\b", "con":
        mod = make_mod(tmp_path, f"[mission]\n{name}: a b", ["a b.png"])
        for target in "quake", "d2x-xl-1":
            assert refusal(mod, target=target).texture == name


def test_exported_textures_that_nobody_painted_on_stay_out(quake_game):
    mod = make_mod(quake_game)
    modpipe.export(quake_game / "id1", mod)
    write(mod, {"textures/Wall.png": picture(RED, (16, 16))})
    assert sorted(packed(mod, root="")) == ["textures/Wall.tga"]
    write(mod, {"modpipe.toml": "pack.include = ['*lava*']\nemissive.sky1 = 'all'"})
    assert sorted(name[9:-4] for name in packed(mod, root="")) == ["#lava1", "Wall", "sky1", "sky1_glow"]


def test_an_exported_wall_does_not_ship_as_the_flat_of_its_name(doom_game):
    modpipe.export(doom_game / "doom2.wad", make_mod(doom_game))
    assert packed(doom_game / "mods/m", root="") == {}


def test_librequake_goes_from_export_through_an_edit_to_a_pack(tmp_path, corpus):
    shutil.copytree(corpus / "quake", tmp_path / "id1")
    mod = make_mod(tmp_path, "[lq1m1]\ntlight11: my light")
    run("export", tmp_path / "id1", "-o", mod, "--level", "lq1m1")
    with Image.open(mod / "textures/tlight11.png") as exported:
        edited = exported.resize((exported.width * 2, exported.height * 2), Image.Resampling.NEAREST)
    edited.paste(250, (0, 0, 4, 4))
    edited.save(mod / "textures/my light.png")
    run("pack", mod, "-o", tmp_path / "m.zip")
    files = members(tmp_path / "m.zip")
    assert sorted(files) == [RECORD, "textures/lq1m1/tlight11.tga", "textures/lq1m1/tlight11_glow.tga"]
    colours = edited.convert("RGB")
    lit = Image.frombytes("L", edited.size, edited.tobytes()).point(lambda index: 255 * (index >= 224))
    assert opened(files["textures/lq1m1/tlight11.tga"]).convert("RGB").tobytes() == colours.tobytes()
    glow = Image.composite(colours, Image.new("RGB", edited.size), lit)
    assert opened(files["textures/lq1m1/tlight11_glow.tga"]).convert("RGB").tobytes() == glow.tobytes()


def test_tfe_says_which_archives_the_engine_will_not_open(dark_forces):
    def notes():
        found = modpipe.pack(mod, dark_forces / "m.zip").diagnostics
        return [(one.file, one.severity) for one in found if one.rule == "pack-note"]

    mod = make_mod(dark_forces, textures={"sign.png": picture(size=(4, 2))})
    assert notes() == []
    write(mod, {"a.gob": dark.gob({"A.BM": dark.bm(ROW)})})
    assert notes() == [("mods/m/a.gob", "warning")]
    with zipfile.ZipFile(mod / "mission.zip", "w") as archive:
        archive.write(mod / "mine.gob", "mine.gob")
    for name in "a.gob", "mine.gob":
        (mod / name).unlink()
    assert notes() == [("mods/m/mission.zip", "warning")]
