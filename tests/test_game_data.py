"""Resolving, checking and building with a game's data at hand."""

import json
import os
import shutil
from itertools import permutations

import pytest
from PIL import Image

import modpipe
from tests.games import dark_forces_files, descent_files, doom_files, quake_files
from tests.support import PALETTE, SAMPLES, encoded, make_mod, picture, rules, run, write

HOLES = picture((0, 0, 0, 0))


@pytest.fixture
def game(tmp_path):
    """The sample game, with its mission under the name of the mod `m`."""
    for file in *SAMPLES.glob("descent.*"), *(SAMPLES / "missions").glob("reactor.*"):
        name = f"missions/m{file.suffix}" if file.stem == "reactor" else file.name.upper()
        write(tmp_path, {name: file.read_bytes()})
    return tmp_path


def frames(stem, number):
    return [f"{stem}#{n}.png" for n in range(number)]


def test_a_level_shows_what_it_uses_with_coverage(game):
    mod = make_mod(game, "[mission]\nmetl002: my plate\nmisc060: my screen", ["my plate.png"])
    resolved = json.loads(run("resolve", mod, "--level", "2", "--json", status=1).stdout)
    assert resolved["coverage"] == {"replaced": 1, "used": 12} and len(resolved["textures"]) == 12
    assert resolved["textures"]["rock021"] == {"status": "stock", "via": "game", "frames": []}
    assert "level02: 1 of 12 replaced" in run("resolve", mod, "--level", "2", status=1).stdout
    assert modpipe.build(mod, game / "out").levels["level02"].used == list(resolved["textures"])


def test_a_level_or_texture_that_the_game_lacks_cannot_be_asked_for(game):
    assert "slevel01" in run("resolve", make_mod(game), "--level", "9", status=2).stderr
    assert "metl002" in run("explain", make_mod(game), "metl02", status=2).stderr


@pytest.mark.parametrize(
    ("line", "textures", "rule", "words"),
    [
        ("[mission]\nmetl02: x", ["x.png"], "unknown-texture", "Did you mean metl002?"),
        ("[mission]\nmisc11: x", frames("x", 2), "too-few-frames", "x#3"),
        ("[mission]\nmisc11: x", frames("x", 5), "extra-frames", "has 4"),
        ("[mission]\nmisc11: x", ["x.png"], "still-for-animation", "x#0"),
        ("[mission]\nmetl002: x", frames("x", 2), "animation-for-still", "no #0"),
        ("", ["misc11.png"], "still-for-animation", "misc11#0"),
        ("[level9]\nmetl002: x", ["x.png"], "unknown-level", "level03"),
        ("", ["level09/metl002.png"], "unknown-level", "level09"),
        ("[level2]\nmisc11: x", frames("x", 4), "not-in-level", "level02 never shows"),
        ("", {"metl002.png": picture(size=(8, 4))}, "wrong-shape", "64x64"),
        ("", {"misc074.png": picture((9, 9, 9, 255))}, "lost-transparency", "alpha"),
        ("", ["nothing.png"], "unused-file", "nothing"),
    ],
    ids=lambda value: value if isinstance(value, str) and "-" in value else "",
)
def test_checks_against_the_game(game, line, textures, rule, words):
    found = [d for d in modpipe.check(make_mod(game, line, textures)) if d.rule != "shadowed-file"]
    assert rules(found) == [rule] and words in found[0].message + found[0].hint


def test_alpha_or_the_key_colour_keeps_transparency(game):
    door = dict.fromkeys(frames("door01", 4)) | {"door01#4.tga": picture((120, 88, 128), kind="tga")}
    assert modpipe.check(make_mod(game, "", {"misc074.png": HOLES, **door})) == []


def test_a_film_strip_may_have_any_number_of_frames(game):
    assert modpipe.check(make_mod(game, "", {"misc11#0.png": picture(size=(4, 28))})) == []


def test_a_file_named_like_a_texture_replaces_it_even_if_a_line_uses_it(game):
    mod = make_mod(game, "[mission]\nmetl002: rock021", ["rock021.png"])
    assert list(modpipe.resolve(mod).textures) == ["metl002", "rock021"]
    assert rules(modpipe.check(mod), "info") == ["also-same-named"]


def test_the_hi_res_folder_ranks_below_the_mod(game):
    write(
        game,
        {"Textures/D1/metl002.tga": None, "Textures/D1/rock021.tga": None, "Textures/D1/misc11.tga": None},
    )
    resolved = modpipe.resolve(make_mod(game, "", ["metl002.png"]), 2)
    assert [resolved.textures[key].via for key in ("metl002", "rock021")] == ["file", "game"]
    assert (resolved.coverage.replaced, resolved.diagnostics) == (1, [])


def test_the_bright_parts_of_a_light_glow(game):
    lamp = Image.new("RGB", (4, 4), (60, 60, 60))
    lamp.paste((255, 200, 0), (0, 0, 4, 1))
    mod = make_mod(game, "", {"ceil020.png": encoded(lamp), "metl002.png": encoded(lamp)})
    light, wall = (
        entry.frames[0].emissive for entry in modpipe.build(mod, game / "out").mission.textures.values()
    )
    assert (light.method, light.pixels, light.intensity > 0, wall) == ("light", 4, True, None)


def test_the_stock_rule_scales_the_stock_glow(game):
    def lit(size):
        mod = make_mod(
            game, "", {"ceil020.png": picture(size=(size, size))}, {"modpipe.toml": 'emissive."*" = "stock"'}
        )
        return modpipe.build(mod, game / "out").mission.textures["ceil020"].frames[0].emissive.pixels

    assert 0 < 4 * lit(64) == lit(128) < 128 * 128


def test_init_lists_a_levels_textures(game):
    run("init", game / "mods/m", "--level", "2")
    text = (game / "mods/m/texture-mappings.txt").read_text()
    assert text.partition("[level02]\n")[2].splitlines()[3] == "; metl002: metl002"
    assert modpipe.check(game / "mods/m") == []


def test_damaged_game_data_is_named_and_the_mod_is_still_built(game):
    write(game, {"DESCENT.PIG": (game / "DESCENT.PIG").read_bytes()[:100]})
    manifest = modpipe.build(make_mod(game, "", ["metl002.png"]), game / "out")
    assert ("damaged-data", "DESCENT.PIG") in [(found.rule, found.file) for found in manifest.diagnostics]
    assert str(game) not in (game / "out/manifest.json").read_text()
    assert manifest.mission.textures["metl002"].status == "replaced"


def test_the_example_mod_resolves_over_the_shareware(corpus, tmp_path):
    shutil.copytree(corpus / "example-game/mods", tmp_path / "mods")
    for file in (corpus / "descent/d1-shareware").iterdir():
        (tmp_path / file.name).symlink_to(file)
    resolved = modpipe.resolve(tmp_path / "mods/foundry", 3)
    assert rules(resolved.diagnostics, "error") == []
    assert 0 < resolved.coverage.replaced < resolved.coverage.used
    assert "metl002" in resolved.not_shown


@pytest.mark.parametrize(
    "name", ["palette.lmp", "colours.pal", "release.zip", "../../palette.lmp", "../../resources.pak"]
)
def test_a_stray_file_does_not_make_a_mod_another_games(tmp_path, name):
    manifest = modpipe.build(make_mod(tmp_path, "[level3]", files={name: b"\x80" * 768}), tmp_path / "out")
    assert (manifest.game, list(manifest.levels), manifest.diagnostics) == ("descent", ["level03"], [])


@pytest.mark.parametrize("game_id", ["doom", "dark-forces"])
def test_a_pack_inside_the_mod_is_not_read_back_as_game_data(tmp_path, game_id):
    if game_id == "doom":
        write(tmp_path, {"doom2.wad": doom_files.iwad()})
        name, archive, out = "maps.wad", doom_files.wad(doom_files.binary_map("MAP09")), "m.pk3"
    else:
        dark_forces_files.write_game(tmp_path)
        name, archive, out = "m.gob", dark_forces_files.gob({"EXTRA.BM": dark_forces_files.bm()}), "m.zip"
    mod = make_mod(tmp_path, "[mission]\nextra: x" if game_id != "doom" else "", ["x.png"], {name: archive})
    assert modpipe.pack(mod, mod / out).written
    (mod / name).unlink()
    with_pack = modpipe.build(mod, tmp_path / "out")
    (mod / out).unlink()
    assert modpipe.build(mod, tmp_path / "out") == with_pack


def install(folder, game_id):
    if game_id == "dark-forces":
        return dark_forces_files.write_game(folder)
    textures = [quake_files.miptex(name) for name in ("*water1", "+0button", "+1button")]
    pak = {"gfx/palette.lmp": PALETTE, "maps/e1m1.bsp": quake_files.bsp(textures)}
    files = {
        "descent": descent_files.d2_files(),
        "doom": {"doom2.wad": doom_files.iwad(("MAP01", "MAP07"))},
        "quake": {"id1/pak0.pak": quake_files.pak(pak)},
    }
    return write(folder, files[game_id])


STRAYS = {
    "descent": {"old.mn2": descent_files.mission(["old.rl2"])},
    "dark-forces": {"wall.bm": dark_forces_files.bm()},
    "doom": {"old.wad": doom_files.wad(doom_files.binary_map("MAP09"))},
    "quake": {"old.bsp": quake_files.bsp([quake_files.miptex("wall")])},
}


@pytest.mark.parametrize(("installed", "stray"), list(permutations(STRAYS, 2)))
def test_an_installed_game_beats_a_stray_file_of_another(tmp_path, installed, stray):
    manifest = modpipe.build(make_mod(install(tmp_path, installed), files=STRAYS[stray]), tmp_path / "out")
    assert (manifest.game, manifest.diagnostics) == (installed, [])


def test_two_installed_games_earn_a_warning_until_one_is_chosen(tmp_path):
    mod = make_mod(install(install(tmp_path, "doom"), "quake"))
    (found,) = modpipe.check(mod)
    assert found.file == "." and "Doom is used" in found.message and "--game" in found.hint
    assert modpipe.check(mod, game="quake") == []


@pytest.mark.parametrize(
    ("game_id", "art", "data"),
    [
        ("d2", "d2leva-1.pog", descent_files.pog({2: descent_files.Image("x", 7)})),
        ("d1", "level01.dtx", descent_files.d1_pig([descent_files.Image("lamp", 7)])),
    ],
    ids=["pog", "dtx"],
)
def test_a_levels_own_art_beats_every_line_in_that_level_only(tmp_path, game_id, art, data):
    write(tmp_path, descent_files.d2_files() if game_id == "d2" else descent_files.d1_files())
    mod = make_mod(tmp_path, "[mission]\nlamp: a\n[level1]\nlamp: a", ["a.png"], {art: data})
    steps = json.loads(run("explain", mod, "lamp", "--level", "1", "--json").stdout)["steps"]
    assert [(step["via"], step["outcome"]) for step in steps] == [
        ("pog", "won"),
        ("level", "lost"),
        ("mission", "lost"),
        ("game", "lost"),
    ]
    assert [(found.rule, found.line) for found in modpipe.check(mod)] == [("overridden-by-pog", 4)]
    assert modpipe.explain(mod, "lamp", 2).result.via == "mission"


def test_doom_levels_go_by_name_or_number_and_a_kind_narrows_a_name(tmp_path):
    text = "[mission]\nflats/step1: b\nstep1: a\n[MAP07]\nplain: a\n[level7]\nfloor: b"
    mod = make_mod(install(tmp_path, "doom"), text, ["a.png", "b.png"])
    lines = {
        key: modpipe.explain(mod, key, 7).result.line for key in ("step1", "flats/step1", "plain", "floor")
    }
    assert lines == {"step1": 3, "flats/step1": 2, "plain": 5, "floor": 7}


def test_quake_names_work_as_lines_and_as_files(tmp_path):
    mod = make_mod(install(tmp_path, "quake"), "[E1M1]\n+0button: a", ["a.png", "#water1.png"])
    textures = json.loads(run("resolve", mod, "--level", "e1m1", "--json").stdout)["textures"]
    assert {key: entry["via"] for key, entry in textures.items()} == {
        "*water1": "file",
        "+0button": "level",
        "+1button": "game",
    }
    assert rules(modpipe.check(mod)) == ["partial-animation"]


def test_init_suggests_file_names_that_windows_allows(tmp_path):
    mod = write(install(tmp_path, "quake") / "beside", {"textures/e1m1/+0button.png": None})
    modpipe.init(mod, "e1m1")
    listed = (mod / "texture-mappings.txt").read_text().partition("[e1m1]\n")[2].splitlines()
    assert listed == ["+0button: +0button", "; *water1: #water1", "; +1button: +1button"]


def test_init_maps_both_kinds_that_a_file_replaces(tmp_path):
    mod = write(install(tmp_path, "doom") / "mods/m", {"textures/step1.png": None})
    modpipe.init(mod / "texture-mappings.txt")
    assert [entry.via for entry in modpipe.resolve(mod).textures.values()] == ["mission", "mission"]


def test_a_folder_that_lines_name_is_not_taken_for_a_wrong_level(tmp_path):
    textures = ["walls/a.png", "flats/floor.png"]
    mod = make_mod(install(tmp_path, "doom"), "[mission]\nplain: mods/m/textures/walls/a", textures)
    assert [(found.rule, found.file) for found in modpipe.check(mod)] == [
        ("unknown-level", "mods/m/textures/flats")
    ]
    assert "The levels are map01, map07." in run("resolve", mod, "--level", "e1m1", status=2).stderr


def test_a_misfit_is_not_also_called_shadowed(game):
    mod = make_mod(game, "[mission]\nmetl002: my plate", frames("my plate", 2))
    assert rules(modpipe.check(mod)) == ["animation-for-still"]


def test_a_dark_forces_level_list_tells_a_wrong_level_without_the_game(tmp_path):
    files = {
        "JEDI.LVL": dark_forces_files.level_list("SECBASE"),
        "SECBASE.LEV": dark_forces_files.lev("SECBASE.PAL", "WALL.BM"),
    }
    mod = make_mod(tmp_path, "[secbsae]\nwall: a", ["a.png"], {"m.gob": dark_forces_files.gob(files)})
    assert rules(modpipe.check(mod)) == ["unknown-level"]
    assert "The levels are secbase." in run("resolve", mod, "--level", "2", status=2).stderr


def test_a_mods_folder_with_a_capital_still_lies_in_the_game(tmp_path):
    install(tmp_path, "dark-forces")
    files = {"modpipe.toml": 'game_dir = "../.."', "texture-mappings.txt": "[mission]\nwall: art/a"}
    write(tmp_path, {"art/a.png": None})
    assert "untrusted-path" not in rules(modpipe.check(write(tmp_path / "Mods/m", files)))


@pytest.mark.skipif(os.name != "posix", reason="a link stands in for Windows' indifference to letter case")
def test_the_game_folder_may_be_typed_in_another_letter_case(tmp_path, monkeypatch):
    mod = make_mod(
        tmp_path / "Game",
        "[mission]\na: my plate\nb: mods/m/textures/my tiles",
        ["my plate.png", "my tiles.png"],
    )
    if not (tmp_path / "game").exists():
        (tmp_path / "game").symlink_to("Game")
    monkeypatch.setattr(os.path, "normcase", str.lower)
    assert modpipe.resolve(mod, game_dir=tmp_path / "game") == modpipe.resolve(mod)
    assert modpipe.check(mod, game_dir=tmp_path / "game") == []
