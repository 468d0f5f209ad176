"""Resolving, checking and building with a game's data at hand."""

import json
import shutil

import pytest
from PIL import Image

import modpipe
from tests.games import dark_forces_files, doom_files
from tests.support import SAMPLES, encoded, make_mod, picture, rules, run, write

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


@pytest.mark.parametrize("name", ["palette.lmp", "colours.pal", "release.zip", "../../palette.lmp"])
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
