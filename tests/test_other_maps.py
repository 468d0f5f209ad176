"""Normal, specular and other maps, from the mod's folder to each pack."""

import io
import zipfile

import jsonschema
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import modpipe
from modpipe.images import dds, read
from modpipe.images.channels import NORMAL, OTHER_CHANNELS
from modpipe.images.other_maps import as_map, resize_map
from modpipe.images.picture import KEY_COLOUR, Picture
from tests.games import quake_files
from tests.support import encoded, make_mod, manifest_in, picture, rules, run, write
from tests.test_build import SCHEMA


def bumps(side=32, seed=1):
    """Steep and different in every pixel, so that a plain average would be far too short."""
    vectors = np.random.default_rng(seed).normal(size=(side, side, 3))
    vectors[..., 2] = abs(vectors[..., 2]) + 0.2
    vectors /= np.linalg.norm(vectors, axis=2, keepdims=True)
    return Image.fromarray((vectors * 127.5 + 128).astype(np.uint8))


def length_error(image):
    return abs(np.linalg.norm(np.asarray(image)[..., :3] / 127.5 - 1, axis=2) - 1).max()


def full_set(name="wall"):
    return {
        f"{name}.png": picture(size=(32, 32)),
        f"{name}_normal.png": encoded(bumps()),
        f"{name}_spec.tga": picture((200, 100, 50), (16, 16), "tga"),
        f"{name}_height.png": encoded(Image.new("L", (8, 8), 77)),
    }


def packed(mod, out, **options):
    result = modpipe.pack(mod, out, **options)
    assert result.written, result.diagnostics
    with zipfile.ZipFile(out) as archive:
        return result, {name: archive.read(name) for name in archive.namelist()}


def opened(data):
    return Image.open(io.BytesIO(data))


def notes(result):
    return [found.message for found in result.diagnostics if " maps (" in found.message]


def maps_of(frame):
    return {name: one.file.rpartition("textures/")[2] for name, one in (frame.maps or {}).items()}


def test_every_suffix_names_its_channel_in_any_letter_case(tmp_path):
    wanted = {suffix: name for name, channel in OTHER_CHANNELS.items() for suffix in channel.suffixes}
    names = [f"t{n}{end}.png" for n, suffix in enumerate(wanted) for end in ("", suffix.upper())]
    manifest = modpipe.build(make_mod(tmp_path, "", names), tmp_path / "out")
    assert rules(manifest.diagnostics) == []
    found = {key: list(entry.frames[0].maps) for key, entry in manifest.mission.textures.items()}
    assert found == {f"t{n}": [name] for n, name in enumerate(wanted.values())}


def test_maps_follow_their_image_through_lines_levels_frames_and_strips(tmp_path):
    textures = dict.fromkeys(["old brick_albedo.png", "old brick_norm.png", "level02/old brick_albedo.png"])
    textures |= dict.fromkeys(
        ["level02/old brick_albedo_gloss.png", "door#0.png", "door#1.png", "door#1_n.png"]
    )
    textures |= {"lava#0.png": picture(size=(4, 12)), "lava#0_norm.png": picture(size=(8, 24))}
    mod = make_mod(tmp_path, "[mission]\nrock001: old brick_albedo\n", {**textures, "lava#0_h.png": None})
    manifest = modpipe.build(mod, tmp_path / "out")
    assert rules(manifest.diagnostics) == []
    mission = manifest.mission.textures
    assert maps_of(mission["rock001"].frames[0]) == {"normal": "old brick_norm.png"}
    own = manifest.levels["level02"].textures["rock001"].frames[0]
    assert maps_of(own) == {"specular": "level02/old brick_albedo_gloss.png"}
    assert [maps_of(frame) for frame in mission["door"].frames] == [{}, {"normal": "door#1_n.png"}]
    rects = [(frame.maps["normal"].rect, frame.maps["height"].rect) for frame in mission["lava"].frames]
    assert rects == [((0, top, 8, 8), None) for top in (0, 8, 16)]
    assert manifest.files["mods/m/textures/lava#0_norm.png"].height == 24
    jsonschema.validate(manifest_in(tmp_path / "out"), SCHEMA)


@pytest.mark.parametrize("suffix", ["_norm", "_s", "_glow"])
def test_a_file_that_a_line_names_is_a_texture(tmp_path, suffix):
    mod = make_mod(tmp_path, f"[mission]\nrock001: wall{suffix}\n", ["wall.png", f"wall{suffix}.png"])
    textures = modpipe.build(mod, tmp_path / "out").mission.textures
    assert textures["rock001"].status == "replaced"
    assert not textures["wall"].frames[0].maps and not textures["wall"].frames[0].emissive


def test_a_map_without_its_image_is_told_what_it_lacks(tmp_path):
    names = [
        "wall.png",
        "level02/wall_norm.png",
        "door#0.png",
        "door_gloss.png",
        "door_norm#0.png",
        "sign_n.png",
    ]
    manifest = modpipe.build(make_mod(tmp_path, "", names), tmp_path / "out")
    hints = {
        found.file.rpartition("/")[2]: found.hint
        for found in manifest.diagnostics
        if found.rule == "unused-file"
    }
    assert "normal map of wall, but no such picture is in its folder" in hints.pop("wall_norm.png")
    assert "door#0_gloss.png" in hints.pop("door_gloss.png")
    assert "door#0_norm.png" in hints.pop("door_norm#0.png")
    assert not hints and "sign_n" in manifest.mission.textures


def test_a_broken_map_is_an_error_and_a_second_one_is_hidden(tmp_path):
    mod = make_mod(tmp_path, "", {**full_set(), "wall_ao.png": b"junk", "wall_n.png": None})
    manifest = modpipe.build(mod, tmp_path / "out")
    assert rules(manifest.diagnostics) == ["broken-image", "shadowed-file"]
    assert list(manifest.mission.textures["wall"].frames[0].maps) == ["height", "normal", "specular"]
    assert not modpipe.pack(mod, tmp_path / "p.zip", target="quake").written


def test_an_untrusted_map_is_neither_listed_nor_packed(tmp_path):
    mod = make_mod(tmp_path / "game", "", ["wall.png"])
    (mod / "textures/wall_norm.png").symlink_to(write(tmp_path / "private", {"a.png": None}) / "a.png")
    manifest = modpipe.build(mod, tmp_path / "out")
    assert rules(manifest.diagnostics) == ["untrusted-path"]
    assert manifest.mission.textures["wall"].frames[0].maps is None
    assert not modpipe.pack(mod, tmp_path / "p.zip", target="quake").written


def test_quake_gets_its_own_suffixes_and_the_height_in_the_normals_alpha(tmp_path):
    mod = make_mod(tmp_path, "", {**full_set(), "wall_rough.png": None, "b.png": None, "b_rough.png": None})
    result, files = packed(mod, tmp_path / "p.zip", target="quake", look="cartoon")
    assert sorted(name for name in files if "wall" in name) == [
        f"textures/wall{suffix}.tga" for suffix in ("", "_bump", "_gloss", "_norm")
    ]
    normal = opened(files["textures/wall_norm.tga"])
    assert normal.convert("RGB").tobytes() == bumps().tobytes()
    assert normal.getchannel("A").getextrema() == (77, 77)
    assert opened(files["textures/wall_gloss.tga"]).getcolors() == [(256, (200, 100, 50))]
    assert notes(result) == ["The roughness maps (2 files) are left out, because quake cannot use them."]


def test_gzdoom_gets_complete_sets_of_maps(tmp_path):
    names = ["a.png", "a_norm.png", "b.png", "b_rough.png", "c.png", "c_spec.png", "c_ao.png"]
    mod = make_mod(tmp_path, "[mission]\nflats/step1: b\nb: b\n", names)
    result, files = packed(mod, tmp_path / "p.pk3", target="gzdoom")

    def folders(name):
        return sorted(path.split("/")[1] for path in files if path.endswith(f"/auto/{name}.png"))

    assert folders("a") == ["normalmaps", "specular"]
    assert folders("b") == ["ao", "metallic", "normalmaps", "roughness"]
    assert opened(files["materials/specular/auto/a.png"]).getpixel((0, 0)) == (0, 0, 0)
    script = files["gldefs.modpipe"].decode()
    assert script.startswith('material flat "step1" { roughness "materials/roughness/flats/step1.png" ')
    assert ' ao "materials/ao/flats/step1.png"' in script and "materials/ao/flats/step1.png" in files
    assert [note.split(",")[0] for note in notes(result)] == ["The occlusion maps (1 file) will not show"]


def test_a_target_without_such_maps_says_so_once(tmp_path):
    result, files = packed(make_mod(tmp_path, "", full_set("a") | full_set("b")), tmp_path / "p.zip")
    assert sorted(name.rpartition("/")[2] for name in files if "textures/" in name) == ["a.png", "b.png"]
    assert {one.why for one in result.left_out} == {"a map that the engine cannot use"}
    assert notes(result) == [
        "The normal, specular, height maps (6 files) are left out, because d2x-xl cannot use them."
    ]


def test_normals_keep_their_length_in_a_shrunk_dds_and_all_its_mipmaps(tmp_path):
    mod = make_mod(tmp_path, "", {"wall.png": None, "wall_norm.png": encoded(bumps(100))})
    _, files = packed(mod, tmp_path / "p.pk3", target="gzdoom", format="dds", max_size=32)
    levels = list(dds.mipmaps(files["materials/normalmaps/auto/wall.dds"]))
    assert [level.width for level in levels] == [32, 16, 8, 4, 2, 1]
    assert max(length_error(level.image()) for level in levels) < 0.01
    _, files = packed(mod, tmp_path / "p.pk3", target="gzdoom", format="dds")
    assert (
        opened(files["materials/normalmaps/auto/wall.dds"]).convert("RGB").tobytes() == bumps(100).tobytes()
    )


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.binary(min_size=144, max_size=144), st.integers(1, 9), st.integers(1, 5))
def test_resized_normals_have_length_one_whatever_their_alpha(pixels, width, height):
    source = Picture("RGBA", 6, 6, bytes(KEY_COLOUR) + pixels[3:])
    resized = resize_map(source, (width, height), NORMAL).image("RGB")
    assert length_error(resized) < 0.01
    assert resized.tobytes() == resize_map(Picture.of(source.image("RGB")), (width, height), NORMAL).pixels


def test_a_normal_map_with_only_red_and_green_gets_its_blue_back():
    stored = encoded(Image.new("RGB", (4, 4), (204, 128, 0)), "dds", pixel_format="BC5")
    assert as_map(read.decode(stored, "a.dds"), NORMAL).image().getpixel((0, 0)) == (204, 128, 229)


def test_diff_sees_a_change_of_a_map_alone_but_not_its_conversion(tmp_path):
    old = make_mod(tmp_path / "old", "", full_set())
    textures = full_set()
    textures["wall_n.tga"] = encoded(opened(textures.pop("wall_normal.png")), "tga")
    new = make_mod(tmp_path / "new", "", textures)
    assert modpipe.diff(old, new).changes == []
    write(new, {"textures/wall_n.tga": encoded(bumps(seed=2), "tga"), "textures/wall_ao.png": None})
    assert [change.what for change in modpipe.diff(old, new).changes] == ["normal map, occlusion map added"]
    assert "normal map" in run("diff", old, new).stdout


@pytest.mark.parametrize(("game", "format"), [("quake", None), ("doom", "dds"), ("descent", None)])
def test_a_pack_does_not_differ_from_its_mod_until_a_map_changes(tmp_path, game, format):
    mod = make_mod(tmp_path, "", full_set(), {"modpipe.toml": f'game = "{game}"'})
    packed(mod, tmp_path / "p.zip", format=format)
    assert modpipe.diff(mod, tmp_path / "p.zip").changes == []
    write(mod, {"textures/wall_normal.png": encoded(bumps(seed=2))})
    changes = modpipe.diff(tmp_path / "p.zip", mod).changes
    assert [change.what for change in changes] == ([] if game == "descent" else ["normal map"])


@pytest.mark.parametrize(("game", "extra"), [("quake", "_bump"), ("doom", "_metallic")])
def test_maps_survive_pack_and_import(tmp_path, game, extra):
    textures = {
        "a.png": None,
        "a_normal.png": encoded(bumps()),
        f"a{extra}.png": None,
        "b.png": None,
        "b_s.png": None,
    }
    mod = make_mod(tmp_path, "", textures, {"modpipe.toml": f'game = "{game}"'})
    packed(mod, tmp_path / "p.zip")
    run("import", tmp_path / "p.zip", "-o", tmp_path / "mods/again")
    assert modpipe.diff(mod, tmp_path / "mods/again").changes == []


@pytest.mark.parametrize("suffix", ["_norm", "_s", "_glow"])
def test_a_game_texture_that_is_named_like_a_map_stays_a_texture(tmp_path, suffix):
    level = quake_files.walls([quake_files.miptex(name) for name in ("wall", f"wall{suffix}")])
    names = ["wall.png", f"wall{suffix}.png", "wall_height.png"]
    mod = make_mod(tmp_path, "", names, {"maps/start.bsp": level})
    textures = modpipe.build(mod, tmp_path / "out").mission.textures
    assert {key: maps_of(entry.frames[0]) for key, entry in textures.items()} == {
        "wall": {"height": "wall_height.png"},
        f"wall{suffix}": {},
    }


def test_real_letter_textures_stay_textures_even_without_the_game(tmp_path, corpus):
    modpipe.export(corpus / "quake/maps/e3m1.bsp", tmp_path / "mods/m", names=["{charlow_*"])
    names = {path.stem for path in (tmp_path / "mods/m/textures").iterdir() if "_mtl" not in path.stem}
    assert {"{charlow_n", "{charlow_s", "{charlow_d"} <= names
    assert modpipe.resolve(tmp_path / "mods/m", game="quake").textures.keys() == names


def test_an_exported_glow_map_is_not_taken_for_the_texture_of_that_name(tmp_path):
    level = quake_files.walls([quake_files.miptex("lamp"), quake_files.miptex("lamp_glow")])
    mod = make_mod(tmp_path, "", ["lamp.png", "lamp_glow.png", "lamp%5Fglow.png"], {"maps/start.bsp": level})
    textures = modpipe.build(mod, tmp_path / "out").mission.textures
    assert textures["lamp"].frames[0].emissive.method == "authored"
    assert textures["lamp_glow"].frames[0].file.endswith("lamp%5Fglow.png")


def test_a_lone_map_is_not_shipped_where_gzdoom_would_take_it_for_the_flat(tmp_path):
    files = {"flats/floor4_8.png": None, "flats/floor5_1_norm.png": None}
    result, members = packed(make_mod(tmp_path, files=files), tmp_path / "p.pk3", target="gzdoom")
    assert [name for name in members if "floor" in name and "floor4_8" not in name] == []
    assert "unused-file" in rules(result.diagnostics)


def test_a_file_that_a_base_s_line_names_is_a_texture(tmp_path):
    lines = {"texture-mappings.txt": "[mission]\nrock001: wall_s"}
    write(tmp_path / "mods/below", {**lines, "textures/wall.png": None, "textures/wall_s.png": None})
    mod = make_mod(tmp_path, files={"modpipe.toml": 'base = ["../below"]'})
    assert modpipe.resolve(mod).textures["rock001"].status == "replaced"
