"""Each engine's layout. What the engines that run here show of it is tested in `engines/`."""

import json
import shutil
import struct
import zipfile

import pytest
from PIL import Image, ImageChops

import modpipe
from modpipe.images.picture import Picture
from modpipe.images.write import encode
from tests.games import dark_forces_files as dark
from tests.games import descent_files as descent
from tests.games import doom_files as doom
from tests.games import quake_files as quake
from tests.support import encoded, indexed, make_mod, picture, run, write
from tests.test_pack import INSTALL, RECORD, members, opened, packed, refusal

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
        "maps/e1m1.bsp": quake.bsp(["wall", "*lava1", "sky1", "{fence"]),
        "maps/e1m2.bsp": quake.bsp(["wall"]),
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
    mod = make_mod(doom_game, "[mission]\nlamp: a b\n[MAP02]\nlamp: c d", textures)
    error = refusal(mod)
    assert (error.texture, error.line) == ("lamp", 4) and "--level map02" in error.hint
    assert packed(mod, root="", level="map02") == {"hires/lamp.png": picture(BLUE)}
    assert packed(mod, root="", level="mission") == {"hires/lamp.png": picture(RED)}


def test_a_pwad_comes_along_but_neither_the_iwad_nor_an_earlier_pack(tmp_path):
    own = {
        "doom2.wad": doom.iwad(),
        "mine.wad": doom.wad(doom.binary_map("MAP03")),
        "textures/lamp.png": None,
    }
    mod = write(tmp_path / "m", own)
    modpipe.pack(mod, mod / "m.pk3")
    first = (mod / "m.pk3").read_bytes()
    assert sorted(members(mod / "m.pk3")) == [RECORD, "hires/lamp.png", INSTALL, "mine.wad"]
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
    assert sorted(files) == ["textures/#lava1.tga", "textures/e1m2/wall.tga", "textures/e1m2/wall_glow.tga"]
    assert {(data[2], data[16]) for data in files.values()} == {(2, 24)}
    assert (
        opened(files["textures/e1m2/wall_glow.tga"]).convert("RGB").tobytes()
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
    write(mod, {"textures/wall.png": picture(RED, (16, 16))})
    assert sorted(packed(mod, root="")) == ["textures/wall.tga"]
    write(mod, {"modpipe.toml": "pack.include = ['*lava*']\nemissive.sky1 = 'all'"})
    assert sorted(name[9:-4] for name in packed(mod, root="") if name.startswith("textures/")) == [
        "#lava1",
        "sky1",
        "wall",
    ]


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
    assert sorted(files) == [
        RECORD,
        INSTALL,
        "textures/lq1m1/tlight11.tga",
        "textures/lq1m1/tlight11_glow.tga",
    ]
    colours = edited.convert("RGB")
    lit = Image.frombytes("L", edited.size, edited.tobytes()).point(lambda index: 255 * (index >= 224))
    unlit = Image.composite(Image.new("RGB", edited.size), colours, lit)
    assert opened(files["textures/lq1m1/tlight11.tga"]).convert("RGB").tobytes() == unlit.tobytes()
    glow = Image.composite(colours, Image.new("RGB", edited.size), lit)
    assert opened(files["textures/lq1m1/tlight11_glow.tga"]).convert("RGB").tobytes() == glow.tobytes()


def notes(mod, **options):
    result = modpipe.pack(mod, mod.parent / "notes.zip", dry_run=True, **options)
    return [found.message for found in result.diagnostics if found.rule == "pack-note"]


def install_text(mod, **options):
    return " ".join(modpipe.pack(mod, mod.parent / "install.zip", dry_run=True, **options).install)


@pytest.mark.parametrize("target", ["d2x-xl", "d2x-xl-1", "gzdoom", "quake"])
def test_the_pack_and_the_command_tell_the_player_how_to_install_it(tmp_path, target):
    arguments = (
        "pack",
        make_mod(tmp_path, textures=["wall.png"]),
        "-o",
        tmp_path / "m.zip",
        "--target",
        target,
    )
    said, result = run(*arguments).stdout, json.loads(run(*arguments, "--json").stdout)
    text = members(tmp_path / "m.zip")[INSTALL].decode()
    assert len(result["install"]) > 1 and all(line in said and line in text for line in result["install"])
    assert result["video_memory"]["mission"] and "memory" not in said


def test_the_mods_own_install_text_is_kept(tmp_path):
    files = {"How-to-install.txt": "Ask me.", "modpipe.toml": "pack.include = ['*.txt']"}
    modpipe.pack(make_mod(tmp_path, files=files), tmp_path / "m.zip")
    assert [data for name, data in members(tmp_path / "m.zip").items() if "install" in name] == [b"Ask me."]


def test_tfe_takes_a_mission_as_a_zip_and_a_retexture_as_loose_files(dark_forces):
    mod = make_mod(dark_forces, textures=["sign.png"], files={"readme.txt": "My mission"})
    assert "as it is" in install_text(mod) and "1.22.410" in install_text(mod)
    modpipe.pack(mod, dark_forces / "m.zip")
    assert [name for name in members(dark_forces / "m.zip") if ".txt" in name] == ["readme.txt", INSTALL]
    with pytest.raises(modpipe.ModpipeError, match=r"m\.gobx"):
        modpipe.pack(mod, dark_forces / "m.gobx")
    (mod / "mine.gob").replace(dark_forces / "TEXTURES.GOB")
    assert "Unzip" in install_text(mod) and "1.10" in install_text(mod)


def test_tfe_gets_a_zipped_mission_unzipped_and_only_one_gob(dark_forces):
    mod = make_mod(dark_forces, textures=["sign.png"])
    gob = (mod / "mine.gob").read_bytes()
    write(mod, {"a.gob": dark.gob({"A.BM": dark.bm(ROW)})})
    assert "only one GOB" in refusal(mod).message
    with zipfile.ZipFile(mod / "mission.zip", "w") as archive:
        archive.writestr("mine.gob", gob)
        archive.writestr("__MACOSX/._mine.gob", "")
    for name in "a.gob", "mine.gob":
        (mod / name).unlink()
    files = packed(mod, root="")
    assert sorted(files) == ["SIGN.raw", "mine.gob"] and files["mine.gob"] == gob


def test_gzdoom_replaces_a_wall_without_the_patch_of_its_name(doom_game):
    files = packed(make_mod(doom_game, textures=["plain.png"]), root="")
    assert files.pop("hirestex.modpipe") == b'remap wall "plain" "hires-by-name/textures/plain.png"\r\n'
    assert list(files) == ["hires-by-name/textures/plain.png"]


def test_gzdoom_without_the_game_spares_known_patches_and_refuses_to_replace_one(tmp_path):
    mod = make_mod(tmp_path, textures=["BROWN1.png", "startan3.png"], files={"modpipe.toml": 'game = "doom"'})
    files = packed(mod, root="")
    assert files.pop("hirestex.modpipe") == b'remap wall "brown1" "hires-by-name/textures/brown1.png"\r\n'
    assert sorted(files) == ["hires-by-name/textures/brown1.png", "hires/startan3.png"]
    assert "--game-dir" in refusal(write(mod, {"patches/rw22_1.png": None})).hint


def test_gzdoom_scales_flats_that_modpipe_does_not_read(doom_game):
    files = {"flats/FLOOR.jpg": b"\xff\xd8\xff", "flats/wet/nukage1.png": None, "flats/wet/new.png": None}
    names = ["flats/wet/new.png", "hires/flats/FLOOR.jpg", "hires/nukage1.png"]
    assert sorted(packed(make_mod(doom_game, files=files), root="")) == names


def anchored(size, anchor):
    return encode(Picture.of(Image.new("RGB", size, RED), anchor), "png")


@pytest.mark.parametrize(
    ("file", "content", "expected"),
    [
        ("sprites/monsters/imp/TROOA1.png", picture(RED, (8, 8)), "hires/trooa1.png"),
        ("sprites/monsters/trooa1.png", anchored((8, 8), (1, 2)), "hires/trooa1.png"),
        ("sprites/monsters/trooa1.tga", picture(RED, (2, 2), "tga"), "hires/trooa1.png"),
        ("graphics/menu/titlepic.png", picture(RED, (16, 16)), "hires/titlepic.png"),
        ("patches/lights/bulb.png", picture(RED, (8, 8)), "hires/lamp.png"),
        ("sprites/trooa1.png", anchored((2, 2), (1, 2)), "hires/trooa1.png"),
        ("sprites/trooa1.png", anchored((9, 8), (1, 2)), "hires/trooa1.png"),
        # These are right as they are: a new size or anchor, a patch that fits, and a new name.
        ("sprites/monsters/trooa1.png", anchored((5, 3), (2, 3)), None),
        ("sprites/monsters/trooa1.png", anchored((2, 2), (0, 2)), None),
        ("sprites/trooa1.png", anchored((5, 3), (2, 3)), None),
        ("graphics/titlepic.png", picture(RED, (6, 4)), None),
        ("graphics/wide/titlepic.png", picture(RED, (32, 18)), None),
        ("graphics/wide/titlepic.png", picture(RED, (6, 4)), None),
        ("patches/lights/bulb.png", picture(RED, (2, 2)), None),
        ("sprites/monsters/newma1.png", picture(RED, (8, 8)), None),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_gzdoom_scales_replacements_at_any_depth_but_no_picture_with_a_size_of_its_own(
    doom_game, file, content, expected
):
    mod = make_mod(doom_game, files={file: content})
    assert list(packed(mod, root="")) == [expected or file]
    assert bool(modpipe.resolve(mod).textures) == bool(expected)


def test_an_unpainted_export_stays_out_of_a_pack_even_in_a_subfolder(doom_game):
    modpipe.export(doom_game / "doom2.wad", doom_game / "art", ["trooa1"])
    files = {"sprites/imp/trooa1.png": next(doom_game.glob("art/sprites/*1.png")).read_bytes()}
    assert not packed(make_mod(doom_game, files=files), root="")


def test_gzdoom_binds_a_flats_brightmap_to_the_flat_alone(doom_game):
    textures = {"a b.png": None, "a b_mtl.png": picture((255, 255, 255)), "c d.png": None}
    files = packed(make_mod(doom_game, "[mission]\nflats/step1: a b\nstep1: c d", textures), root="")
    assert files["gldefs.modpipe"] == b'brightmap flat "step1" { map "brightmaps/flats/step1.png" }\r\n'
    assert [name for name in files if name.startswith("brightmaps")] == ["brightmaps/flats/step1.png"]


def test_gzdoom_gets_the_walls_of_a_replaced_patch_with_its_glow(doom_game):
    mod = make_mod(
        doom_game, textures={"bulb.png": picture(RED, (8, 8)), "bulb_mtl.png": picture((255,) * 3)}
    )
    files = packed(mod, root="")
    assert sorted(files) == ["brightmaps/auto/lamp.png", "hires/lamp.png"]
    wall = Image.new("RGBA", (16, 16), tuple(doom.COLOURS[3:6]))
    wall.paste(RED, (4, 4, 12, 12))
    assert opened(files["hires/lamp.png"]).tobytes() == wall.tobytes()
    assert opened(files["brightmaps/auto/lamp.png"]).convert("L").getbbox() == (4, 4, 12, 12)
    assert "with the game's PLAIN" in notes(mod)[0]


def test_a_patch_of_the_stock_size_ships_alone_and_so_needs_only_the_lock(doom_game, tmp_path_factory):
    mod = make_mod(doom_game, files={"patches/bulb.png": picture(RED, (2, 2))})
    assert list(files := packed(mod)) == ["patches/bulb.png"] and not notes(mod)
    modpipe.lock(mod)
    assert packed(shutil.copytree(mod, tmp_path_factory.mktemp("server") / "clone")) == files
    modpipe.pack(mod, doom_game / "m.pk3")
    assert not modpipe.diff(mod, doom_game / "m.pk3").changes


def test_gzdoom_gets_no_bc7_and_no_png_of_sixteen_bits(doom_game):
    bc7 = encode(Picture.of(Image.new("RGB", (4, 4), RED)), "dds", bc7=True)
    mod = make_mod(doom_game, textures={"lamp.dds": bc7, "floor.png": encoded(Image.new("I;16", (4, 4)))})
    assert packed(mod, root="", format="dds")["hires/lamp.dds"][84:88] == b"DXT1"
    assert packed(mod, root="")["hires/floor.png"][24] == 8
    with pytest.raises(modpipe.ModpipeError, match="does not read BC7"):
        packed(mod, bc7=True)


def test_quake_gets_each_spelling_without_names_that_differ_only_in_case(tmp_path):
    maps = {"maps/a.bsp": quake.bsp(["Mixed", "metal1"]), "maps/MyMap.bsp": quake.bsp(["Mixed", "METAL1"])}
    write(tmp_path, {"id1/pak0.pak": quake.pak({**quake.GFX, **maps})})
    files = packed(make_mod(tmp_path, textures=["mixed.png", "metal1.png", "mymap/mixed.png"]), root="")
    assert {name.removeprefix("textures/") for name in files} == {
        *("Mixed.tga", "mixed.png", "metal1.tga"),
        *("MyMap/Mixed.tga", "MyMap/mixed.png", "MyMap/METAL1.tga"),
    }


@pytest.mark.parametrize("format", ["tga", "png"])
def test_quake_gets_alpha_only_where_all_engines_open_a_hole(quake_game, format):
    mod = make_mod(quake_game, textures=dict.fromkeys(["wall.png", "{fence.png"], picture((*RED, 100))))
    files = packed(mod, root="", format=format)
    assert opened(files[f"textures/wall.{format}"]).getpixel((0, 0)) == (*RED, 255)
    assert opened(files[f"textures/{{fence.{format}"]).getpixel((0, 0))[3] == 0
    assert sum(message.startswith("wall.png has see-through") for message in notes(mod, format=format)) == 1


def test_d2x_xl_gets_a_film_strip_and_its_map_as_numbered_files(tmp_path):
    glow = Image.new("L", (4, 8))
    glow.paste(255, (0, 4, 4, 8))
    files = packed(
        make_mod(tmp_path, textures={"fan#0.png": picture(size=(4, 8)), "fan#0_mtl.png": encoded(glow)})
    )
    images = {name[9:]: opened(data) for name, data in files.items() if name.endswith(".png")}
    assert sorted(images) == ["fan#0.png", "fan#1.png", "fan#1_mtl.png"]
    assert {image.size for image in images.values()} == {(4, 4)}


@pytest.mark.parametrize(
    ("data", "folder", "name", "expected"),
    [
        (descent.d2_files, "my-hd-pack", None, "descent2"),
        (descent.d1_files, "m", None, "descent"),
        (descent.d2_files, "m", "vertigo", "vertigo"),
        (dict, "my-hd-pack", None, "descent2"),
        (dict, "reactor", None, "reactor"),
    ],
)
def test_d2x_xl_1_gets_the_folder_that_the_engine_looks_in(tmp_path, data, folder, name, expected):
    mod = write(write(tmp_path, data()) / "mods" / folder, {"textures/lamp.png": None})
    options = {"target": "d2x-xl-1", "name": name}
    assert list(packed(mod, root=f"mods/{expected}/", **options)) == ["textures/lamp.tga"]
    assert ("enable mods" in install_text(mod, **options)) == expected.startswith("descent")
    assert bool(notes(mod, **options)) == (data is dict)


def test_a_mission_goes_where_d2x_xl_lists_it_and_names_the_mod(tmp_path):
    mission = {"cave.mn2": descent.mission(["a.rl2"]), "cave.hog": descent.hog({"a.rl2": descent.level([1])})}
    mod = make_mod(write(tmp_path, descent.d2_files()), textures=["lamp.png"], files=mission)
    files = packed(mod, root="mods/cave/", target="d2x-xl-1")
    assert sorted(files) == ["missions/cave.hog", "missions/cave.mn2", "textures/lamp.tga"]
    assert "missions/cave.hog" in packed(mod, root="mods/cave/")
    assert "will not read mods/other" in notes(mod, target="d2x-xl-1", name="other")[0]


@pytest.mark.parametrize(
    ("listing", "art", "in_hog", "hides"),
    [("m.mn2", "a.pog", True, True), ("m.mn2", "a.pog", False, False), ("m.msn", "a.dtx", True, False)],
)
def test_d2x_xl_1_loses_a_replacement_only_to_level_art_that_it_reads(tmp_path, listing, art, in_hog, hides):
    is_d2, lamp = listing.endswith("2"), descent.Image("lamp", 7)
    level = {"a.rl2": descent.level([1])} if is_d2 else {"a.rdl": descent.level([1], 1)}
    own = {art: descent.pog({2: lamp}) if is_d2 else descent.d1_pig([lamp])}
    files = {listing: descent.mission(list(level)), "m.hog": descent.hog(level | (own if in_hog else {}))}
    write(tmp_path, descent.d2_files() if is_d2 else descent.d1_files())
    mod = make_mod(tmp_path, textures=["level01/lamp.png"], files=files | ({} if in_hog else own))
    assert ("textures/level01/lamp.tga" not in packed(mod, target="d2x-xl-1")) == hides


def test_quake_does_not_double_a_glow_that_export_wrote_in_colour(tmp_path):
    lamp = quake.miptex("lamp", bytes([240] * 8 + [1] * 8))
    write(tmp_path, {"id1/pak0.pak": quake.pak({**quake.GFX, "maps/a.bsp": quake.bsp([lamp])})})
    modpipe.export(tmp_path / "id1", mod := make_mod(tmp_path), encoding="colour")
    repaint = halves((235, 25, 9), (4, 250, 9), (32, 32))
    files = packed(write(mod, {"textures/lamp.png": repaint}), root="")
    lit = ImageChops.add(*(opened(files[f"textures/lamp{end}.tga"]).convert("RGB") for end in ("", "_glow")))
    assert lit.tobytes() == opened(repaint).convert("RGB").tobytes()


def test_gzdoom_binds_the_brightmap_of_a_sprite_with_a_backslash(tmp_path):
    textures = {"vile^1.png": None, "vile^1_mtl.png": picture((255, 255, 255))}
    files = packed(make_mod(tmp_path, textures=textures), root="", target="gzdoom")
    assert sorted(files) == ["brightmaps/sprites/vile^1.png", "gldefs.modpipe", "hires/vile^1.png"]
    assert files["gldefs.modpipe"].startswith(b'brightmap sprite "vile\\1"')


def test_gzdoom_needs_the_original_of_a_long_name(tmp_path):
    mod = make_mod(tmp_path, "[mission]\ntextures/base/a.png: a b", ["a b.png"])
    assert "needs its original" in refusal(mod, target="gzdoom").message


@pytest.mark.parametrize(("data", "name"), [(descent.d1_files, "descent"), (descent.d2_files, "descent2")])
def test_d2x_xl_gets_the_folder_of_the_games_own_levels(tmp_path, data, name):
    mod = make_mod(write(tmp_path, data()), textures=["lamp.png"])
    assert "textures/lamp.png" in packed(mod, root=f"mods/{name}/")
    assert "rename" not in install_text(mod)


@pytest.mark.parametrize(("target", "ending"), [("d2x-xl", "png"), ("d2x-xl-1", "tga")])
@pytest.mark.parametrize("by_line", [False, True])
def test_a_still_and_an_animation_of_one_name_each_get_their_own(tmp_path, target, ending, by_line):
    images = [descent.Image(name, 7) for name in ("box#0", "box#1", "box")]
    write(tmp_path, descent.d1_files() | {"descent.pig": descent.d1_pig(images)})
    modpipe.export(tmp_path, mod := make_mod(tmp_path))
    assert "shadowed-file" not in [one.rule for one in modpipe.check(mod)]
    (still,) = mod.rglob("box.png")
    write(still.parent, {f"box#{number}.png": picture(BLUE) for number in (0, 1)})
    if by_line:
        write(mod, {"texture-mappings.txt": f"[mission]\n{still.parent.name}/box: a b"})
    write(mod, {"textures/a b.png" if by_line else still.relative_to(mod): picture(RED)})
    files = packed(mod, root="mods/descent/", target=target)
    assert opened(files[f"textures/box.{ending}"]).getpixel((0, 0))[:3] == RED


def test_only_the_mods_own_quake_levels_have_their_entities_packed_for_a_skybox(quake_game, tmp_path_factory):
    sky = quake.bsp(["sky1"])
    chosen = quake.bsp(["sky1"], lumps={0: b'{\n"classname" "worldspawn"\n"sky" "night_"\n}\n\0'})
    levels = {"maps/a.bsp": sky, "maps/b.bsp": sky, "maps/b.ent": "{}", "maps/c.bsp": chosen}
    mod = make_mod(quake_game, textures={"sky1.png": picture(RED, (32, 16))}, files=levels)
    files = packed(mod)
    ours, theirs = sorted(name for name in files if name.endswith(".ent"))
    assert ours.startswith("maps/a@") and b'"_sky" "modpipe/sky1_"' in files[ours] and theirs == "maps/b.ent"

    modpipe.pack(mod, quake_game / "m.zip")
    modpipe.import_pack(quake_game / "m.zip", quake_game / "mods/again")
    assert [path.name for path in quake_game.glob("mods/again/maps/*.ent")] == ["b.ent"]
    modpipe.lock(mod)
    assert packed(shutil.copytree(mod, tmp_path_factory.mktemp("server") / "clone")) == files
