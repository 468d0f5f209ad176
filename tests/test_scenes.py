"""`export --scene`."""

from contextlib import suppress

import numpy as np
import pytest
from PIL import Image

import modpipe
from tests.games import descent_files
from tests.games.fuzzing import mutants
from tests.games.quake_files import GFX, PALETTE, bsp, miptex, walls
from tests.scenes import Glb, validator_complaints
from tests.support import encoded, make_mod, manifest_in, picture, rules, run, snapshot, write

START = {"classname": "info_player_start", "origin": "0 16 -6", "angle": "0"}
TEXTURES = [
    "Wall",
    miptex("lamp", b"\1\xf0"),
    miptex("{bars", b"\1\xff"),
    miptex("sky1", (b"\0" * 8 + b"\2" * 8 + b"\3" * 16), (32, 16)),
    "*lava",
    None,
]


@pytest.fixture
def game(tmp_path):
    maps = {"maps/m.bsp": walls(TEXTURES, [START]), "maps/n.bsp": walls([miptex("wall", b"\5")])}
    write(
        tmp_path / "Quake/id1",
        GFX | maps | {"maps/empty.bsp": bsp(["Wall"]), "gfx/palette.lmp": bytes(3) + PALETTE[3:]},
    )
    return tmp_path / "Quake"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def scene_of(source, out, level="m"):
    exported = modpipe.export(source, out, level=level, scene=True)
    assert rules(exported.diagnostics) == []
    return Glb(out / exported.scenes[0].file)


def entry(index):
    return (*PALETTE[3 * index : 3 * index + 3], 255)


def test_a_scene_has_the_level_in_metres_seen_from_the_start(game, out):
    assert "m.glb" in run("export", game, "-o", out, "--level", "M", "--scene").stdout
    assert set(snapshot(out)) == {"manifest.json", "scenes/m.glb"}
    assert manifest_in(out)["scenes"] == [{"level": "m", "file": "scenes/m.glb"}]
    scene = Glb(out / "scenes/m.glb")
    assert set(scene.materials) == {"Wall", "lamp", "{bars", "sky1", "*lava", "notexture"}
    (camera,) = (np.reshape(node["matrix"], (4, 4)) for node in scene.json["nodes"] if "camera" in node)
    assert camera[:, :3].tolist() == [[0, 0, 1], [0, 1, 0], [-1, 0, 0], [0, 0.5, -0.5]]
    a, b, c = scene.triangles("Wall")[0].transpose(1, 0, 2)
    assert (np.cross(b - a, c - a).tolist(), set(a[:, 0])) == ([[-1, 0, 0]] * 2, {2})


def test_a_new_sky_is_open_where_its_clouds_are_see_through(game, out):
    sky = Image.new("RGBA", (32, 16), "blue")
    sky.paste((255, 0, 0, 0), (0, 0, 8, 16))
    sky.paste("white", (8, 0, 16, 16))
    drawn = scene_of(make_mod(game, textures={"sky1.png": encoded(sky)}), out).colour("sky1")
    assert [drawn.getpixel((x, 0)) for x in (0, 15)] == [(0, 0, 255, 255), (255, 255, 255, 255)]


def test_the_games_textures_keep_their_glow_and_their_holes(game, out):
    scene = scene_of(game, out)
    glow = scene.image(scene.materials["lamp"]["emissiveTexture"])
    assert [glow.getpixel((x, 0)) for x in (0, 1)] == [(0, 0, 0, 255), entry(0xF0)]
    assert [name for name, material in scene.materials.items() if "emissiveTexture" in material] == ["lamp"]
    assert [name for name, material in scene.materials.items() if "alphaMode" in material] == ["{bars"]
    assert [scene.colour("{bars").getpixel((x, 0))[3] for x in (0, 1)] == [255, 0]
    assert [scene.colour("sky1").getpixel((x, 0)) for x in (0, 15)] == [entry(3), entry(2)]
    assert scene_of(game, out, "n").colour("wall").getpixel((0, 0)) == entry(5)


@pytest.mark.parametrize("mappings", [True, False])
def test_a_mods_textures_replace_the_games(game, out, mappings):
    files = {
        "wall.png": picture((1, 2, 3)),
        "m/wall.tga": picture((4, 5, 6), kind="tga"),
        "m/wall_glow.png": picture((0, 9, 0)),
        "lamp.png": picture((7, 8, 9), (300, 300)),
    }
    mod = make_mod(game, "", files, {"maps/m.bsp": walls(TEXTURES)})
    if not mappings:
        (mod / "texture-mappings.txt").unlink()
    scene = scene_of(mod, out)
    assert [scene.colour(name).getpixel((0, 0))[:3] for name in ("Wall", "lamp")] == [(4, 5, 6), (7, 8, 9)]
    assert scene.image(scene.materials["Wall"]["emissiveTexture"]).getpixel((0, 0)) == (0, 9, 0, 255)
    assert scene.colour("*lava").getpixel((0, 0)) == entry(1)


def test_other_maps_come_along_from_a_base_too(game, out):
    base = {"wall.png": picture((1, 2, 3)), "wall_norm.png": picture((128, 128, 255))}
    write(game / "mods/base/textures", base | {"wall_roughness.png": picture((70, 70, 70))})
    lamp = {"lamp.png": picture((7, 8, 9)), "lamp_metallic.png": picture((90, 90, 90))}
    scene = scene_of(make_mod(game, "", lamp, {"modpipe.toml": b'base = ["../base"]'}), out)
    wall, lamp = scene.materials["Wall"], scene.materials["lamp"]
    assert scene.colour("Wall").getpixel((0, 0)) == (1, 2, 3, 255)
    assert scene.image(wall["normalTexture"]).getpixel((0, 0)) == (128, 128, 255, 255)
    finishes = (scene.image(one["pbrMetallicRoughness"]["metallicRoughnessTexture"]) for one in (wall, lamp))
    assert [finish.getpixel((0, 0))[1:3] for finish in finishes] == [(70, 0), (255, 90)]


def test_a_grate_that_lost_its_holes_gets_them_back(game, out):
    bars = np.random.default_rng(1).integers(1, 200, (8, 8), np.uint8).repeat(4, 0).repeat(4, 1)
    bars[8:24, 8:24] = 255
    write(game / "id1", {"maps/m.bsp": walls([miptex("{bars", bars.tobytes(), (32, 32))], [START])})
    flat = scene_of(game, out).colour("{bars").convert("RGB").resize((128, 128), Image.Resampling.NEAREST)
    modpipe.export(make_mod(game, "", {"{bars.png": encoded(flat)}), out, level="m", scene=True)
    grate = Glb(out / "scenes/m.glb").colour("{bars")
    assert (grate.size, grate.getpixel((64, 64))[3], grate.getpixel((8, 8))[3]) == ((128, 128), 0, 255)


def test_a_damaged_replacement_is_reported_and_the_rest_is_written(game, out):
    rotten = bytearray(picture(size=(64, 64)))
    rotten[-20] ^= 1
    mod = make_mod(game, "", {"wall.png": bytes(rotten), "lamp.png": b"no image"})
    exported = modpipe.export(mod, out, level="m", scene=True)
    assert rules(exported.diagnostics) == ["broken-image"] * 2
    assert Glb(out / "scenes/m.glb").colour("lamp").getpixel((0, 0)) == entry(1)


def test_textures_that_the_source_lacks_are_blank_and_named(game, out):
    write(game, {"id1/maps/m.bsp": walls(["wall", miptex("gone", None)])})
    (warning,) = modpipe.export(game, out, level="m", scene=True).diagnostics
    assert "1 texture in the scene: gone" in warning.message
    assert "baseColorTexture" not in Glb(out / "scenes/m.glb").materials["gone"]["pbrMetallicRoughness"]


def door_level(folder, turns):
    """The door is an overlay on rock. The left half of its top row has the key colour."""
    level = descent_files.level([(0, 4)]).replace(b"\x00\x80\x04\x40", bytes([0, 0x80, 4, turns << 6]))
    write(folder, descent_files.d2_files() | {"m.mn2": descent_files.mission(["a.rl2"]), "a.rl2": level})
    door = Image.new("RGBA", (8, 8))
    door.paste((120, 88, 128, 255), (0, 0, 4, 1))
    return make_mod(
        folder,
        "",
        {f"door01#{n}.png": encoded(door) for n in (0, 1)},
        {"m.mn2": descent_files.mission(["a.rl2"]), "a.rl2": level},
    )


@pytest.mark.parametrize("turns", range(4))
def test_an_overlays_key_colour_opens_the_wall_beneath_however_it_is_turned(tmp_path, out, turns):
    scene = scene_of(door_level(tmp_path / "Descent", turns), out, 1)
    (_, solid), (_, opened) = sorted(
        ("alphaMode" in one, number)
        for number, one in enumerate(scene.json["materials"])
        if one["name"] == "rock001"
    )
    scene.json["materials"][solid]["name"] = "other walls"
    scene.materials["rock001"] = scene.json["materials"][opened]
    (wall, uvs), (door, door_uvs) = scene.triangles("rock001"), scene.triangles("door01")
    assert 0 < abs(door - wall).max() < 0.01
    assert scene.colour("door01").getextrema()[3] == (0, 0)
    weights = np.random.default_rng(0).dirichlet([1, 1, 1], 300)
    beneath, above = ((weights @ one % 1 * 8).astype(int).reshape(-1, 2) for one in (uvs, door_uvs))
    is_open = np.asarray(scene.colour("rock001"))[beneath[:, 1], beneath[:, 0], 3] == 0
    assert is_open.any() and (is_open == ((above[:, 0] < 4) & (above[:, 1] == 0))).all()


def test_a_changed_scene_is_kept_and_an_untouched_one_renewed(game, out):
    mod = make_mod(game)
    scene_of(mod, out, "n")
    scene_of(mod, out)
    write(mod, {"textures/wall.png": picture((1, 2, 3))})
    assert scene_of(mod, out).colour("Wall").getpixel((0, 0))[:3] == (1, 2, 3)
    assert [one["level"] for one in manifest_in(out)["scenes"]] == ["m", "n"]
    (out / "manifest.json").unlink()
    assert scene_of(mod, out, "n").colour("Wall").getpixel((0, 0))[:3] == (1, 2, 3)
    edited = (out / "scenes/m.glb").read_bytes().replace(b'"player"', b'"Player"')
    (out / "scenes/m.glb").write_bytes(edited)
    assert rules(modpipe.export(mod, out, level="m", scene=True).diagnostics) == ["kept-edit"]
    assert (out / "scenes/m.glb").read_bytes() == edited


def test_a_scene_that_was_cut_short_is_mended(game, out):
    scene_of(game, out)
    whole = (out / "scenes/m.glb").read_bytes()
    (out / "scenes/m.glb").write_bytes(whole[:999])
    scene_of(game, out)
    assert (out / "scenes/m.glb").read_bytes() == whole


def test_images_come_too_when_they_are_asked_for(game, out):
    exported = modpipe.export(game, out, ["wall"], level="m", scene=True)
    assert ([image.name for image in exported.images], len(exported.scenes)) == (["Wall"], 1)


@pytest.mark.parametrize(
    ("level", "cause"),
    [
        ((), "--level"),
        (("--level", "mission"), "--level"),
        (("--level", "empty"), "No scene can be made of empty"),
    ],
)
def test_without_a_sound_level_there_is_a_message_and_no_file(game, out, level, cause):
    assert cause in run("export", game, "-o", out, "--scene", *level, status=2).stderr
    assert not out.exists()


def test_khronos_validator_has_no_complaint(game, tmp_path, out):
    scene_of(make_mod(game, "", {"wall.png": picture(size=(300, 20))}), out)
    scene_of(door_level(tmp_path / "Descent", 1), out, 1)
    assert (
        validator_complaints(out / "scenes/m.glb") == validator_complaints(out / "scenes/level01.glb") == []
    )


@pytest.mark.parametrize(
    ("source", "level"),
    [("quake", "lq1m1"), ("descent/d1-shareware", 1), ("dark-forces/mods/library_modern.zip", 1)],
)
def test_khronos_validator_has_no_complaint_about_real_levels(corpus, out, source, level):
    (scene,) = modpipe.export(corpus / source, out, level=level, scene=True).scenes
    assert validator_complaints(out / scene.file) == []


def test_a_mutated_map_gives_a_scene_or_a_message(game, out):
    small = [miptex(name, b"\1\xff", (2, 2)) for name in ("a", "sky", "{b")]
    written = 0
    for mutant in mutants(walls(small, [START]), 80):
        write(game, {"id1/maps/m.bsp": mutant})
        with suppress(modpipe.ModpipeError):
            modpipe.export(game, out, level="m", scene=True)
            scene = Glb(out / "scenes/m.glb")
            assert all(np.isfinite(one["min"] + one["max"]).all() for one in scene.json["accessors"])
            written += 1
    assert 0 < written < 80
