import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from modpipe.files.disk import Disk
from modpipe.games import descent
from modpipe.games.protocol import Light, Usage
from modpipe.problems.errors import BadData
from tests.games import descent_files as make
from tests.games.descent_files import Image, write

EDITIONS = {
    "Descent 1 shareware": make.d1_files(shareware=True, table="bitmaps.bin"),
    "Descent 1": make.d1_files(),
    "Descent 1 (text table)": make.d1_files(table="bitmaps.tbl"),
    "Descent 2 demo": make.demo_files(),
    "Descent 2": make.d2_files(),
}
MISSION = {
    "m.mn2": make.mission(["b.rl2"], ["s.rl2"]),
    "m.hog": make.hog(
        {
            "B.RL2": make.level([0, 3], palette="water.256"),
            "b.pog": make.pog({1: Image("new0000", 99), 6: Image("new0001", 98)}),
            "b.lgt": make.lgt({0: 2}),
            "s.rl2": make.level([1]),
        }
    ),
}


def find(folder, mod="m", disk=None):
    return descent.find_data(disk or Disk(), str(folder), str(folder / "mods" / mod))


def source(path, game_folder=None):
    return descent.open_source(Disk(), str(path), game_folder and str(game_folder))


def first_pixels(game, asset, level=None):
    return [picture.pixels[0] for picture in asset.pictures(game.palette(asset, level).colours)]


def rules(game):
    return [problem.rule for problem in game.problems]


@pytest.mark.parametrize("edition", EDITIONS)
def test_every_edition_tells_the_same_story(tmp_path, edition):
    game = find(write(tmp_path, EDITIONS[edition]))
    assert game.title == edition.partition(" (")[0] and game.complete
    assert game.usage("level01").shown == {"rock001", "lamp"}
    assert game.usage("level02") == Usage(frozenset({"rock001", "lava", "door01"}), frozenset({"alarm"}))
    assert game.usage("level09") is None
    assert {key: (a.kind, a.frames, a.frame_seconds) for key, a in game.assets.items() if a.frames} == {
        "lava": ("textures", 2, 0.25),
        "door01": ("textures", 2, 1),
        "alarm": ("textures", 1, 1),
        "spark": ("sprites", 1, 0.5),
    }
    assert game.assets["graphics/lava"].size() == (4, 4)
    lights = {key: light for key, asset in game.assets.items() if (light := game.light(asset, "level01"))}
    assert lights == {"lamp": Light(1), "lava": Light(0.5), "alarm": Light(0, unlit=True)}
    assert first_pixels(game, game.assets["lava"], "level01") == [40, 41]
    assert not game.problems


def test_data_is_found_in_any_letter_case_and_watched(tmp_path):
    write(tmp_path / "DATA", {name.upper(): data for name, data in make.d2_files().items()})
    write(tmp_path, {"Textures/D2/a.tga": b"", "log.txt": b""})
    game = find(tmp_path, disk=(disk := Disk()))
    assert game.hires_folder == str(tmp_path / "Textures" / "D2")
    assert list(game.levels) == ["level01", "level02", "slevel01"]
    write(tmp_path, {"log.txt": b"more"})
    assert not disk.changed()
    write(tmp_path, {"DATA/GROUPA.PIG": b""})
    assert disk.changed()


def test_no_format_module_is_imported_without_descent_files(tmp_path):
    code = (
        "import sys; from modpipe.files.disk import Disk; from modpipe.games import descent\n"
        "assert descent.find_data(Disk(), sys.argv[1], sys.argv[1]) is None\n"
        "assert descent.open_source(Disk(), sys.argv[1], None) is None\n"
        "assert not [name for name in sys.modules if name.startswith('modpipe.games.descent.')]"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path], check=True)


def test_a_shot_lamp_is_an_extra(tmp_path):
    assert find(write(tmp_path, make.d2_files())).usage("level01").extras == {"blown"}


def test_each_palette_has_its_own_pixels(tmp_path):
    game = find(write(tmp_path, make.d2_files()))
    rock, lava = game.assets["rock001"], game.assets["lava"]
    assert [palette.name for palette in game.palettes()] == ["groupa.256", "water.256"]
    assert game.palettes()[1].colours[3:6] == bytes([4, 0, 252])
    assert (first_pixels(game, rock), first_pixels(game, rock, "level02")) == ([10], [11])
    assert game.palette(lava, None).name == "water.256"
    assert game.palette(game.assets["spark"], None).name == "groupa.256"


def test_a_palette_without_its_pig_is_not_used_for_stock_art(tmp_path):
    (write(tmp_path, make.d2_files()) / "water.pig").unlink()
    game = find(tmp_path)
    assert game.palette(game.assets["lava"], "level02").name == "groupa.256"


def test_the_retail_campaign_follows_its_mission_file(tmp_path):
    game = find(write(tmp_path, make.d2_files() | {"d2.mn2": make.mission(["d2leva-2.rl2"])}))
    assert list(game.levels) == ["level01"] and "lava" in game.usage("level01").shown


@pytest.mark.parametrize(
    ("mod", "title"), [("Descent", "1"), ("descent2", "2"), ("other", "2"), ("old", "1")]
)
def test_the_mission_or_the_mod_name_chooses_the_game(tmp_path, mod, title):
    write(tmp_path, make.d1_files() | make.d2_files() | {"missions/OLD.MSN": make.mission(["level02.rdl"])})
    assert find(tmp_path, mod).title == f"Descent {title}"


@pytest.mark.parametrize(
    "place", ["mods/m", "mods/m/Missions", "mods/m/levels", "missions", "missions/single"]
)
def test_the_mods_mission_supplies_levels_art_and_lights(tmp_path, place):
    write(write(tmp_path, make.d2_files()) / place, MISSION)
    game = find(tmp_path)
    assert list(game.levels) == ["level01", "slevel01"]
    assert game.usage("level01").shown == {"rock001", "lava"}
    own = game.own_art("level01")
    assert {key: first_pixels(game, art) for key, art in own.items()} == {"rock001": [99], "lava": [41, 98]}
    assert (own["lava"].origin, own["lava"].key, game.own_art("slevel01")) == ("b.pog", "lava", {})
    assert [Path(path) for path in game.mission_files] == [tmp_path / place / n for n in ("m.mn2", "m.hog")]
    assert (game.generation, own["lava"].origin_path) == (2, game.mission_files[1])
    assert game.light(own["rock001"], None) == game.light(game.assets["rock001"], "level01") == Light(2)
    assert game.light(game.assets["lamp"], "level01") is None
    assert game.light(game.assets["lamp"], "slevel01") == Light(1)
    assert not game.problems and not game.findings()


def test_other_missions_of_the_game_are_not_the_mods(tmp_path):
    write(write(tmp_path, make.d2_files()) / "missions", MISSION | {"n.mn2": MISSION["m.mn2"]})
    for game in (find(tmp_path, "other"), descent.find_data(Disk(), str(tmp_path), str(tmp_path))):
        assert game.levels["level01"].title == "d2leva-1.rl2"


def test_a_choice_among_missions_is_reported(tmp_path):
    write(tmp_path / "mods/x", MISSION | {"n.mn2": MISSION["m.mn2"]})
    assert "only m.mn2 is read" in find(tmp_path, "x").problems[0].message


def test_a_mod_can_bring_a_pog_for_a_stock_level(tmp_path):
    write(tmp_path, make.demo_files() | {"mods/m/D2LEVA-1.POG": make.pog({2: Image("x", 7)})})
    assert list(find(tmp_path).own_art("level01")) == ["lamp"]


def test_a_mission_without_game_data_still_has_levels(tmp_path):
    write(tmp_path / "mods/m", MISSION)
    game = find(tmp_path)
    assert list(game.levels) == ["level01", "slevel01"] and not game.complete
    assert game.usage("level01") is None and game.own_art("level01") == {} and not game.problems


def test_a_mission_is_not_read_with_the_other_games_data(tmp_path):
    write(write(tmp_path, make.d1_files()) / "mods/m", MISSION)
    game = find(tmp_path)
    assert not game.assets and len(game.levels) == 2 and rules(game) == ["odd-data"]


def test_a_retail_level_over_the_demo_keeps_only_the_shared_numbers(tmp_path):
    files = make.demo_files() | {"D2DEMO.HAM": make.ham([(1, 0, -1)] * 348 + [(2, 0, -1)], version=2)}
    mod = {
        "m.mn2": make.mission(["a.rl2"]),
        "a.rl2": make.level([347, 348]),
        "a.pog": make.pog({1: Image("x")}),
    }
    write(write(tmp_path, files) / "mods/m", mod)
    game = find(tmp_path)
    assert game.usage("level01").shown == {"rock001"} and game.own_art("level01") == {}
    assert rules(game) == ["odd-data", "odd-data"]


def test_a_dtx_replaces_by_name(tmp_path):
    dtx = make.d1_pig([Image("DOOR01#1", 5), Image("nosuch")])
    write(tmp_path, make.d1_files() | {"mods/m/level02.dtx": dtx})
    game = find(tmp_path)
    assert {key: first_pixels(game, art) for key, art in game.own_art("level02").items()} == {
        "door01": [255, 5]
    }
    assert "nosuch" in game.problems[0].message


def test_a_true_colour_strip_supplies_all_frames(tmp_path):
    strip = Image("new", b"".join(bytes([n, 0, 0, 255]) * 512 * 512 for n in range(3)), 512, 1536, flags=128)
    game = find(write(tmp_path, make.d2_files() | {"d2leva-2.pog": make.pog({5: strip})}))
    lava = game.own_art("level02")["lava"]
    assert (lava.frames, lava.size(), lava.needs_palette) == (3, (512, 512), False)
    assert [(picture.mode, picture.pixels[0]) for picture in lava.pictures(b"")] == [
        ("RGBA", n) for n in range(3)
    ]


def test_one_bad_level_leaves_the_others_and_is_reported_once(tmp_path):
    listing = make.mission(["bad.rl2", "gone.rl2", "ok.rl2"]).replace(b"= 3", b"= 4")
    write(tmp_path / "mods/m", {"m.mn2": listing, "bad.rl2": b"LVLP", "ok.rl2": make.level([0, 6])})
    game = find(write(tmp_path, make.d2_files()))
    assert [game.usage(level) is None for level in [*game.levels] * 2] == [True, True, False] * 2
    assert [note.message[-2:] for note in game.findings()] == ["6."]
    assert rules(game) == ["odd-data", "damaged-data", "damaged-data"] and game.problems[0].line == 2


def test_a_hog_that_is_cut_short_keeps_its_first_entries(tmp_path):
    files = make.d2_files()
    game = find(write(tmp_path, files | {"descent2.hog": files["descent2.hog"][:-10]}))
    assert list(game.levels) == ["level01", "level02"] and "d2leva-s.rl2" in game.problems[0].message


def test_one_damaged_bitmap_fails_alone(tmp_path):
    game = find(write(tmp_path, make.d2_files() | {"groupa.pig": make.d2_pig(make.IMAGES)[:-1]}))
    assert first_pixels(game, game.assets["lamp"]) == [20]
    with pytest.raises(BadData):
        first_pixels(game, game.assets["panel"], "level01")


@pytest.mark.parametrize("name", ["", "descent2.hog", "groupa.pig"])
def test_a_game_as_a_source(tmp_path, name):
    game = source(write(tmp_path, make.d2_files()) / name)
    assert len(game.assets) == 9 and not any(asset.inherited for asset in game.assets.values())
    assert first_pixels(game, game.assets["rock001"]) == [10] and len(game.levels) == 3


def test_a_pig_has_only_its_own_palette(tmp_path):
    game = source(write(tmp_path, make.d2_files()) / "water.pig")
    assert game.palette(game.assets["rock001"], "level01").name == "water.256"
    assert first_pixels(game, game.assets["rock001"]) == [11]


def test_a_lone_pig_gets_a_palette_only_from_the_game_folder(tmp_path):
    files = make.d1_files(table="bitmaps.bin")
    pig = write(tmp_path / "lone", {"x.pig": files["descent.pig"]}) / "x.pig"
    game = source(pig)
    assert game.palette(game.assets["lamp"], None) is None and rules(game) == ["odd-data"]
    game = source(pig, write(tmp_path / "game", files))
    assert first_pixels(game, game.assets["lamp"]) == [20] and not game.problems


@pytest.mark.parametrize("name", ["m.mn2", "m.hog", "m.zip", ""])
def test_a_mission_as_a_source_inherits_the_game_around_it(tmp_path, name):
    folder = write(write(tmp_path, make.d2_files()) / "missions", MISSION)
    with zipfile.ZipFile(folder / "m.zip", "w") as archive:
        for member, data in MISSION.items():
            archive.writestr(f"inner/{member.upper()}", data)
    game = source(folder / name)
    own = [asset for asset in game.assets.values() if not asset.inherited]
    assert {asset.name: first_pixels(game, asset) for asset in own} == {"rock001": [99], "lava": [41, 98]}
    assert own == list(game.own_art("level01").values()) and game.assets["rock001"].inherited
    assert list(game.levels) == ["level01", "slevel01"] and not game.problems


def test_levels_without_a_mission_file_go_by_name(tmp_path):
    write(tmp_path, {"x.hog": make.hog({name: make.level([0]) for name in ("l10.rl2", "l2.rl2")})})
    assert [level.title for level in source(tmp_path / "x.hog").levels.values()] == ["l2.rl2", "l10.rl2"]


def test_a_lone_pog_takes_names_from_the_game_and_its_levels_palette(tmp_path):
    files = {"a.pog": make.pog({2: Image("new0000", 7)}), "a.rl2": make.level([0], palette="water.256")}
    path = write(tmp_path / "lone", files) / "a.pog"
    alone = source(path)
    assert list(alone.assets) == ["new0000"] and alone.palette(alone.assets["new0000"], None) is None
    game = source(path, write(tmp_path / "game", make.d2_files()))
    assert list(game.assets) == ["lamp"] and game.palette(game.assets["lamp"], None).name == "water.256"


def test_a_stray_frame_keeps_its_number(tmp_path):
    write(tmp_path, {"a.dtx": make.d1_pig([Image("door01#3")])})
    assert list(source(tmp_path / "a.dtx").assets) == ["door01#3"]


def test_other_games_files_are_declined(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.gob", b"GOB\n")
    write(tmp_path, {"b.zip": b"junk", "a.wad": b"PWAD"})
    assert [source(tmp_path / name) for name in ("a.zip", "b.zip", "a.wad", "absent.hog", "")] == [None] * 5
