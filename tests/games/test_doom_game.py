import subprocess
import sys

import pytest

from modpipe.files.disk import Disk
from modpipe.games import doom
from tests.games import doom_files as f

NEW_MAP = f.wad(f.binary_map("MAP07"))


@pytest.fixture
def find(tmp_path):
    """Writes files below a game folder, and opens the mod `m`."""

    def find(files):
        (tmp_path / "m").mkdir(exist_ok=True)
        for name, data in files.items():
            (tmp_path / name).write_bytes(data)
        return doom.find_data(Disk(), str(tmp_path), str(tmp_path / "m"))

    return find


def usage(find, lumps, *more):
    return find({"doom2.wad": f.iwad(), "m/a.wad": f.wad([*lumps, *more])}).usage(lumps[0][0].lower())


def test_an_iwad_in_any_letter_case_is_the_game(find):
    game = find({"DOOM2.WAD": f.iwad(), "unrelated.wad": NEW_MAP})
    assert (game.complete, list(game.levels), game.problems) == (True, ["map01", "map02"], [])
    assert not game.findings()


def test_a_mods_maps_are_the_levels(find):
    game = find({"doom2.wad": f.iwad(), "m/a.wad": NEW_MAP})
    assert (list(game.levels), game.level_id("level7"), game.level_id("level1")) == (
        ["map07"],
        "map07",
        "map01",
    )
    assert [found.rule for found in game.findings()] == ["node-format"]
    assert not any(asset.inherited for asset in game.assets.values())


def test_the_iwad_is_chosen_by_the_mods_maps(find):
    episodes = f.iwad(("E2M1", "E1M2", "E1M1"))
    assert "doom2.wad" in find({"doom.wad": episodes, "doom2.wad": f.iwad()}).title
    assert "doom.wad" in find({"m/a.wad": f.wad(f.binary_map("E1M2"))}).title


def test_episodes_are_counted_in_order(find):
    game = find({"doom.wad": f.iwad(("E2M1", "E1M10", "E1M2"))})
    assert [game.numbered_level(number) for number in range(5)] == [None, "e1m2", "e1m10", "e2m1", None]


def test_without_an_iwad_nothing_is_guessed(find):
    game = find({"m/a.wad": f.wad([("A", f.patch(f.solid(1))), *f.binary_map("MAP01")])})
    assert (game.complete, game.palette(game.assets["a"], None)) == (False, None)
    assert game.usage("map01").shown == set()
    assert game.usage("map02") is None


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("quake.wad", b"WAD2" + bytes(8)),
        ("quake.pk3", f.pk3({"maps/e1m1.bsp": b"x", "sprites/a.tga": b"x"})),
        ("pack.pk3", f.pk3({"hires/a.png": b"x", "brightmaps/auto/a.png": b"x", "gldefs.txt": b"x"})),
    ],
    ids=["wad2", "bsp", "pack"],
)
def test_other_files_are_not_game_data(find, tmp_path, name, data):
    assert find({f"m/{name}": data}) is None
    assert doom.open_source(Disk(), str(tmp_path / "m" / name), None) is None
    assert find({"doom2.wad": f.iwad()}).complete


@pytest.mark.parametrize("name", ["a.wad", "a.pk3"])
@pytest.mark.parametrize("data", [b"", b"PWAD", NEW_MAP[:-5], b"PK\3\4 and no more"], ids=range(4))
def test_a_damaged_archive_is_a_game_with_a_problem(tmp_path, name, data):
    (problem,) = f.opened(tmp_path, data, name).problems
    assert (problem.rule, problem.file) == ("damaged-data", str(tmp_path / name))


def test_a_bare_name_means_wall_and_flat_and_a_patch_only_alone(find):
    game = find({"doom2.wad": f.iwad()})
    names = ("step1", "flats/step1", "plain", "patches/plain", "bulb", "nothing")
    assert [[asset.key for asset in game.find(name)] for name in names] == [
        ["step1", "flats/step1"],
        ["flats/step1"],
        ["plain"],
        ["patches/plain"],
        ["bulb"],
        [],
    ]


def test_a_pwad_owns_only_what_it_changes(tmp_path):
    (tmp_path / "doom2.wad").write_bytes(f.iwad())
    walls = {name: (4, 4, [("PLAIN", 0, 0)]) for name in ("PLAIN", "NEW")}
    game = f.opened(tmp_path, f.wad([*f.textures(walls), ("BULB", f.patch([[7]]))]))
    assert {key for key, asset in game.assets.items() if not asset.inherited} == {"new", "bulb", "lamp"}
    assert f.picture(game, "lamp").pixels[4:8] == bytes((1, 7, 1, 1))
    assert f.picture(game, "new").pixels == bytes([1]) * 16


def test_the_game_folder_gives_a_source_its_palette(tmp_path):
    (tmp_path / "game").mkdir()
    (tmp_path / "game" / "doom2.wad").write_bytes(f.iwad())
    assert not f.opened(tmp_path, NEW_MAP).palettes()
    game = doom.open_source(Disk(), str(tmp_path / "test.wad"), str(tmp_path / "game"))
    assert game.palettes()[0].fullbright == {200, 201}


def test_a_folder_is_a_source_with_all_its_archives(tmp_path):
    (tmp_path / "doom2.wad").write_bytes(f.iwad())
    (tmp_path / "a.wad").write_bytes(f.wad([("TITLEPIC", f.patch([[8]]))]))
    (tmp_path / "gzdoom.pk3").write_bytes(f.pk3({"graphics/logo.png": f.png("red")}))
    game = doom.open_source(Disk(), str(tmp_path), None)
    assert (f.picture(game, "titlepic").pixels, "logo" in game.assets) == (b"\x08", False)
    assert not any(asset.inherited for asset in game.assets.values())


def test_a_pk3_names_lumps_by_their_files(find):
    members = {
        "Sprites/vile/VILE^1.lmp": f.patch([[1]]),
        "sprites/VILE[1.png": f.png("red"),
        "sprites/Thumbs.db": b"x",
        "textures/stone/LongerThanEight.png": f.png("blue"),
        "flats/floor.lmp": f.flat(9),
        "maps/arena.wad": f.wad(f.udmf_map("MAP01", f.textmap(["LONGERTH"]))),
        "more.wad": NEW_MAP,
        "maps/broken.wad": b"PWAD",
    }
    game = find({"doom2.wad": f.iwad(), "m/a.PK3": f.pk3(members)})
    own = {asset.name: asset.kind for asset in game.assets.values() if asset.origin == "a.PK3"}
    assert own == {"VILE\\1": "sprites", "VILE[1": "sprites", "LONGERTH": "textures", "FLOOR": "flats"}
    assert (list(game.levels), game.usage("arena").shown) == (["arena", "map07"], {"longerth", "floor"})
    assert ["maps/broken.wad" in problem.message for problem in game.problems] == [True]


@pytest.mark.parametrize("form", ["doom", "hexen", "udmf"])
def test_a_map_shows_its_surfaces_their_frames_and_its_sky(find, form):
    names = ("sw1wood", "FLOOR", "GONE"), ("STEP1", "ODD", "F_SKY1")
    udmf = f.udmf_map("MAP12", f.textmap(*names))
    found = usage(find, udmf if form == "udmf" else f.binary_map("MAP12", *names, hexen=form == "hexen"))
    assert found.shown == {"sw1wood", "floor", "flats/step1", "nukage1", "odd", "nukage3", "f_sky1", "sky2"}
    assert found.extras == {"sw2wood"}


def test_unknown_names_in_a_map_are_a_warning(find):
    game = find({"doom2.wad": f.iwad(), "m/a.wad": f.wad(f.binary_map("MAP01", ["GONE"]))})
    assert [found.rule for found in game.findings() if "GONE" in found.message] == ["odd-data"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_udmf_is_read_however_it_was_saved(find, encoding):
    text = '// café\r\nsidedef /* x */ { comment = "// }; \\" /*"; texturetop\r\n= "lamp"; }\r\n'
    text += '/* sidedef { texturetop = "plain"; } */ thing { texturetop = "plain"; }'
    assert usage(find, f.udmf_map("MAP01", text.encode(encoding))).shown == {"lamp"}


@pytest.mark.parametrize(
    ("lumps", "cause"),
    [
        (f.udmf_map("MAP01", b"/*\n*/ thing {\n x = 1 }"), "line 3"),
        (f.udmf_map("MAP01", b"thing { x = 1;"), "middle of a block"),
        (f.binary_map("MAP01", SIDEDEFS=bytes(31)), "SIDEDEFS"),
    ],
)
def test_a_damaged_map_is_reported_once(tmp_path, lumps, cause):
    game = f.opened(tmp_path, f.wad(lumps))
    assert (game.usage("map01"), game.usage("map01"), game.findings()) == (None, None, [])
    assert [cause in problem.message for problem in game.problems] == [True]


def test_boom_tables_replace_the_built_in_ones(find):
    tables = [
        ("ANIMATED", f.animated((1, "PLAIN", "SKY1", 7), (0, "GONE", "ODD", 8))),
        ("SWITCHES", f.switches(("LAMP", "STEP1"))),
    ]
    game = find({"doom2.wad": f.iwad(), "m/a.wad": f.wad([*tables, *f.binary_map("MAP01", ["LAMP"])])})
    assert [(found.keys, found.frame_seconds) for found in game.animations()] == [
        (("plain", "step1", "sky1"), 0.2)
    ]
    assert game.usage("map01").extras == {"plain", "step1", "sky1"}


ANIMDEFS = b"""// Ranges, names and numbers
flat optional FLOOR range STEP1 tics 7
warp flat ODD
Texture "SKY1"
    pic 1 tics 35 ; as in Hexen
    pic 2 rand 5 9
    pic LAMP tics 1
switch doom 1 PLAIN on sound click pic STEP1 tics 0
"""


def test_animdefs_adds_animations_and_switches(find):
    game = find({"doom2.wad": f.iwad(), "m/a.wad": f.wad([("ANIMDEFS", ANIMDEFS)])})
    assert {found.keys: found.frame_seconds for found in game.animations()} == {
        ("nukage1", "odd", "nukage3"): 8 / 35,
        ("floor", "flats/step1"): 0.2,
        ("sky1", "sky2", "lamp"): 1,
    }
    assert game.usage("map01").extras == {"step1"}


def test_reading_pictures_imports_neither_pillow_nor_the_map_code(tmp_path):
    (tmp_path / "doom2.wad").write_bytes(f.iwad())
    script = """
import sys
from modpipe.files.disk import Disk
from modpipe.games import doom
assert not doom.find_data(Disk(), sys.argv[1] + "/none", sys.argv[1] + "/none")
assert "modpipe.games.doom.wad" not in sys.modules
game = doom.open_source(Disk(), sys.argv[1], None)
assert all(asset.pictures(game.palettes()[0].colours) for asset in game.assets.values())
assert not {"PIL", "numpy", "zipfile", "modpipe.games.doom.nodes", "modpipe.games.doom.maps"} & (
    set(sys.modules) - before
)
"""
    subprocess.run(
        [sys.executable, "-c", "import sys; before = set(sys.modules)" + script, tmp_path], check=True
    )
