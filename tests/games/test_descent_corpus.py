"""The readers against the real shareware, demo and community files."""

import json
from hashlib import sha256

import pytest

from modpipe.files.blob import Blob
from modpipe.files.disk import Disk
from modpipe.games import descent
from modpipe.games.descent.hog import hog_entries
from modpipe.games.descent.level import read_level
from modpipe.games.descent.lgt import read_lights
from modpipe.games.descent.mission import read_mission
from modpipe.games.descent.pig import read_pig, read_replacements
from modpipe.games.descent.tbl import unscramble
from modpipe.images.palette import widen
from tests.games.sight import faces_the_player


@pytest.fixture(scope="module")
def root(corpus):
    return corpus / "descent"


@pytest.fixture(scope="module")
def expected(root):
    return json.loads((root / "expected.json").read_text())


@pytest.fixture(scope="module", params=["d1-shareware", "d2-demo"])
def folder(request, root):
    return root / request.param


@pytest.fixture(scope="module")
def facts(expected, folder):
    return expected[folder.name.replace("-", "_")]


@pytest.fixture(scope="module")
def game(folder):
    return descent.find_data(Disk(), str(folder), str(folder / "mods" / "none"))


def blob(path):
    return Blob.of_file(Disk(), str(path))


def entries(path):
    return {entry.name: entry for entry in hog_entries(blob(path))}


def only(folder, extension):
    return next(path for path in folder.iterdir() if path.suffix.lower() == extension)


def digest(data):
    return sha256(data).hexdigest()


def level_facts(file):
    mine = read_level(file, with_sides=True)
    assert mine.adds_up
    facts = {key: getattr(mine, key) for key in ("version", "palette", "vertices", "segments")}
    return facts | {"textured_sides": len(mine.sides), "texture_numbers": sorted(mine.textures)}


def bitmap_facts(bitmap, colours):
    picture = bitmap.picture(colours)
    full = bitmap.picture(widen(bytes(value // 4 for value in colours)))
    return {
        "width": bitmap.width,
        "height": bitmap.height,
        "flags": bitmap.flags,
        "count_255": picture.pixels.count(255),
        "count_254": picture.pixels.count(254),
        "index_sha256": digest(picture.pixels),
        "rgba_x4_sha256": digest(picture.rgba().pixels),
        "rgba_full_sha256": digest(full.rgba().pixels),
    }


def test_the_files_are_the_expected_ones(root, expected):
    for name, facts in expected["files"].items():
        data = (root / name).read_bytes()
        assert {"size": len(data), "sha256": digest(data)} == facts


def test_hog_and_palette(folder, facts, game):
    assert len(list(hog_entries(blob(only(folder, ".hog"))))) == facts["hog_entries"]
    (palette,) = game.palettes()
    raw = bytes(value // 4 for value in palette.colours)
    assert (palette.name, digest(raw)) == (facts["palette"], facts["palette_sha256"])
    assert [list(raw[762:765]), list(raw[765:])] == facts["palette_254_255_raw"]
    brightness = [sum(sum(raw[3 * index : 3 * index + 3]) for index in row) for row in palette.shades]
    assert len(brightness) == 32 and brightness[0] < brightness[16] < brightness[31]


def test_every_bitmap(folder, facts, game):
    bitmaps = read_pig(blob(only(folder, ".pig")))
    colours = game.palettes()[0].colours
    assert [bitmap.full_name for bitmap in bitmaps.values()] == facts["bitmap_names"]
    assert len(bitmaps) == facts["bitmap_count"]
    assert min(bitmap.offset for bitmap in bitmaps.values()) == facts["pixel_data_start"]
    assert sum(bool(bitmap.flags & 8) for bitmap in bitmaps.values()) == facts["rle_bitmap_count"]
    for name, sample in facts["samples"].items():
        bitmap = bitmaps[sample["number"]]
        assert bitmap.full_name == name
        assert bitmap_facts(bitmap, colours) | {"number": sample["number"]} == sample
    pixels = {}
    for asset in game.assets.values():
        pixels.update(
            zip(asset.numbers, (picture.pixels for picture in asset.pictures(colours)), strict=True)
        )
    assert digest(b"".join(pixels[number] for number in bitmaps)) == facts["all_index_bytes_sha256"]


def test_animations(facts, game):
    animations = {asset.name: asset.frames for asset in game.assets.values() if asset.frames}
    assert animations == facts["animations"] and len(animations) == facts["animation_count"]
    assert {name for name in animations if len(game.find(name)) > 1} == set(
        facts["names_both_still_and_animated"]
    )
    assert game.assets["door01"].frame_seconds == pytest.approx(1 / 11)


def test_texture_table_and_lights(facts, game):
    slots, names = game._base.table.slots, [None, *facts["bitmap_names"]]
    assert [names[slot.bitmap] for slot in slots] == facts["texture_table"]
    assert len(slots) == facts["texture_slots"]
    assert sum(slot.bitmap > 0 for slot in slots) == facts["texture_slots_with_bitmap"]
    assert {names[slot.bitmap]: slot.light for slot in slots if slot.bitmap and slot.light} == facts[
        "lighting"
    ]
    walls = [asset for asset in game.assets.values() if asset.kind == "textures"]
    lights = {asset.name: light for asset in walls if (light := game.light(asset, None))}
    bright = {
        name.partition("#")[0]: value / 65536 for name, value in facts["lighting"].items() if value >= 6500
    }
    working = {name: value for name, value in bright.items() if not name.endswith("b")}
    assert {name: light.intensity for name, light in lights.items() if light.intensity} == working
    assert {"misc060", "misc061", "misc066", "misc068", "misc060d"} <= lights.keys()  # working monitors
    assert not {"misc060b", "mntr04b", "blown01", "fan01"} & lights.keys()
    assert {name for name, light in lights.items() if light.unlit} == set(facts["unlit_textures"])
    assert all(lights[name].unlit == result["whole"] for name, result in facts["emissive"].items())


def test_levels(folder, facts, game):
    files = entries(only(folder, ".hog"))
    assert [level.title for level in game.levels.values()] == list(facts["levels"])
    assert len(game.levels) == facts["level_count"]
    for level in game.levels.values():
        usage, found = game.usage(level.id), level_facts(files[level.title])
        assert facts["levels"][level.title] == found | {
            "textures": sorted(usage.shown),
            "texture_count": len(usage.shown),
            "runtime_extras": sorted({game.assets[key].name for key in usage.extras}),
            "numbers_without_bitmap": [n for n in found["texture_numbers"] if not game._base.table.bitmap(n)],
        }
    assert game.complete and not game.problems and not game.findings()


def test_the_player_starts_inside_each_level_and_sees_only_its_textures(game):
    for level in game.levels:
        mesh = game.mesh(level)
        assert {key for key in mesh.areas() if not key.startswith("texture ")} <= game.usage(level).shown
        assert faces_the_player(mesh)


def test_slots_that_the_demo_lacks_are_only_warnings(root):
    found = descent.open_source(Disk(), str(root / "d2-demo"), None).findings()
    assert [(note.rule, note.message[-4:]) for note in found] == [("odd-data", "162."), ("odd-data", "469.")]


def test_the_scrambled_table(root, expected):
    data = entries(root / "d1-shareware/descent.hog")["bitmaps.bin"].read()
    assert digest(unscramble(data)) == expected["d1_shareware"]["bitmaps_bin_decoded_sha256"]


@pytest.mark.parametrize("name", ["standard.hog", "d2x-xl.hog"])
def test_mission_hogs(root, expected, name):
    files, facts = entries(root / "libdescent" / name), expected["libdescent"][name]
    assert {name: file.size for name, file in files.items()} == facts["entries"]
    assert {name: level_facts(files[name]) for name in facts["levels"]} == facts["levels"]
    game = descent.open_source(Disk(), str(root / "libdescent" / name), None)
    assert [level.title for level in game.levels.values()] == sorted(facts["levels"])
    assert not game.problems and not game.findings()


@pytest.mark.parametrize("name", ["test.rdl", "test.rl2", "fusfrens.rdl"])
def test_loose_levels(root, expected, name):
    assert level_facts(blob(root / "libdescent" / name)) == expected["libdescent"][name]


def test_pog(root, expected):
    path, (facts,) = root / "libdescent/test.pog", expected["libdescent"]["test.pog"]
    game = descent.open_source(Disk(), str(path), str(root / "d2-demo"))
    (asset,) = game.assets.values()
    colours = game.palette(asset, None).colours
    ((number, bitmap),) = read_replacements(blob(path))
    assert bitmap_facts(bitmap, colours) | {"name": bitmap.name, "replaces_bitmap_number": number} == facts
    assert digest(asset.pictures(colours)[0].rgba().pixels) == facts["rgba_x4_sha256"]


@pytest.mark.parametrize(("group", "name"), [("libdescent", "d2exit.mn2"), ("dle", "new_save.msn")])
def test_mission_files(root, expected, group, name):
    mission = read_mission(blob(root / group / name))
    found = {"name": mission.title, "levels": [*mission.levels], "secret_levels": [*mission.secret_levels]}
    assert found == expected[group][name]


@pytest.mark.parametrize("name", ["descent.lgt", "descent2.lgt"])
def test_light_tables(root, expected, name):
    lights = read_lights(blob(root / "dle" / name))
    assert {str(number): value for number, value in enumerate(lights) if value} == expected["dle"][name]
