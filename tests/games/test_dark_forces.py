import pytest

import modpipe
from modpipe.files.disk import Disk
from modpipe.games import dark_forces
from modpipe.games.protocol import Level, Usage
from modpipe.problems.errors import BadData
from tests.games import dark_forces_files as make
from tests.games.doom_files import pk3
from tests.support import make_mod, picture, run


def write(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (folder / name).write_bytes(data)
    return folder


def source(path, game_folder=None):
    return dark_forces.open_source(Disk(), str(path), game_folder and str(game_folder))


def find(game_folder, mod_folder):
    return dark_forces.find_data(Disk(), str(game_folder), str(mod_folder))


def palette_name(game, key, level=None):
    palette = game.palette(game.assets[key], level)
    return palette and palette.name


def rules(game):
    return [problem.rule for problem in game.problems]


@pytest.fixture
def stock(tmp_path):
    return make.write_game(tmp_path / "game")


def test_the_game_is_found_with_its_levels_and_what_they_use(stock):
    game = find(stock, stock / "Mods" / "m")
    assert game.complete and not game.problems
    assert list(game.levels.values()) == [Level("secbase", "The Secbase"), Level("talay", "The Talay")]
    assert (game.level_id("level2"), game.numbered_level(3)) == ("talay", None)
    assert game.usage("talay") == Usage(frozenset({"wall", "lamp"}), frozenset({"crate"}))
    assert game.usage("nowhere") is None
    assert (game.assets["wall"].origin, game.assets["crate"].kind) == ("Textures.gob", "sprites")
    assert game.assets["wall"].raw() == ("BM", make.bm())


def test_other_games_files_are_not_claimed(tmp_path):
    write(tmp_path, {"a.zip": pk3({"textures/a.png": b""}), "b.pk3": b"PK", "c.pal": make.pal()})
    assert find(tmp_path, tmp_path) is None
    assert [source(tmp_path / name) for name in ("", "a.zip", "b.pk3", "c.pal")] == [None] * 4


def test_an_image_gets_the_palette_of_the_first_level_to_use_it(stock):
    game = source(stock)
    found = [palette_name(game, key) for key in ("wall", "lamp", "crate", "default")]
    assert found == ["SECBASE.PAL", "TALAY.PAL", "TALAY.PAL", "SECBASE.PAL"]
    assert palette_name(game, "wall", "talay") == "TALAY.PAL"
    assert not any(asset.inherited for asset in game.assets.values())


def test_a_palette_has_eight_bits_and_its_levels_colormap(stock):
    secbase, talay, _ = source(stock).palettes()
    assert secbase.colours[63 * 3 : 64 * 3] == bytes([255, 0, 4])
    assert secbase.fullbright == set(range(1, 32))
    assert (len(secbase.shades), secbase.shades[0][5], secbase.shades[31][5], talay.shades[0][5]) == (
        32,
        7,
        5,
        9,
    )


def test_loose_files_beat_the_mods_gob_which_beats_its_zip_and_the_game(stock):
    def marked(value, *names):
        return {f"{name}.BM": make.bm([bytes([value])]) for name in names}

    inner = make.gob([*marked(2, "A", "B").items(), *marked(9, "B").items()])
    members = {
        "old.gob": b"",
        "x/m.gob": inner,
        "__MACOSX/x/._m.gob": b"",
        **marked(3, "B", "WALL", "x/DEEP"),
    }
    game = find(stock, write(stock / "Mods" / "m", {"m.zip": pk3(members), **marked(1, "a")}))
    own = {key: asset.pictures(b"")[0].pixels[0] for key, asset in game.assets.items() if not asset.inherited}
    assert own == {"a": 1, "b": 2, "wall": 3}
    assert not game.problems


def test_a_mods_level_list_replaces_the_games(stock):
    files = {
        "JEDI.LVL": make.level_list("MINE"),
        "MINE.LEV": make.lev("TALAY.PAL", "LAMP.BM", "TYPO", "<NoTexture>"),
    }
    game = find(stock, write(stock / "Mods" / "m", {"m.gob": make.gob(files)}))
    assert (list(game.levels), game.numbered_level(1)) == (["mine"], "mine")
    assert game.usage("mine").shown == {"lamp", "default"}
    assert [found.message for found in game.findings()] == [
        "MINE.LEV lists textures that do not exist: TYPO."
    ]


def test_a_mod_alone_is_incomplete_and_no_palette_is_guessed(tmp_path, stock):
    files = {
        "TALAY.LEV": make.lev("TALAY.PAL", "A.BM", "LAMP.BM"),
        "A.BM": make.bm(),
        "OTHER.PAL": make.pal(),
    }
    mod = write(tmp_path / "m", {"m.gob": make.gob({**files, "WAIT.BM": make.bm(), "WAIT.PAL": make.pal()})})
    game = find(mod, mod)
    assert not game.complete and not game.findings()
    assert (palette_name(game, "a"), palette_name(game, "wait")) == (None, "WAIT.PAL")
    assert (game.usage("talay").shown, game.numbered_level(2)) == ({"a"}, "talay")
    assert palette_name(source(mod / "m.gob", stock), "a") == "TALAY.PAL"


def test_an_absent_palette_has_a_stand_in_and_a_warning(tmp_path, stock):
    files = {"MINE.LEV": make.lev("GONE.PAL", "A.BM"), "MINE.PAL": make.pal(), "A.BM": make.bm()}
    path = write(tmp_path / "m", {"m.gob": make.gob(files)}) / "m.gob"
    for game, name in ((source(path), "MINE.PAL"), (source(path, stock), "DEFAULT.PAL")):
        assert palette_name(game, "a") == palette_name(game, "a", "mine") == name
        assert rules(game) == ["odd-data"]


@pytest.mark.parametrize(
    ("beside", "chosen"),
    [
        ([], None),
        (["X"], "X.PAL"),
        (["X", "WAIT"], "X.PAL"),
        (["WAIT"], None),
        (["X", "Y"], None),
        (["A", "X"], "A.PAL"),
    ],
)
def test_a_palette_beside_an_image_counts_only_if_there_is_no_choice(tmp_path, beside, chosen):
    write(tmp_path, {f"{stem}.PAL": make.pal(tint) for tint, stem in enumerate(beside)})
    game = source(write(tmp_path, {"A.BM": make.bm(), "B.BM": make.bm()}) / "A.BM")
    assert (list(game.assets), palette_name(game, "a")) == (["a"], chosen)


def test_the_game_is_found_around_a_source(stock):
    game = source(write(stock / "Mods" / "m", {"LAMP.BM": make.bm()}) / "LAMP.BM")
    assert [key for key, asset in game.assets.items() if not asset.inherited] == ["lamp"]
    assert palette_name(game, "lamp") == "TALAY.PAL"
    textures = source(stock / "Textures.gob")
    assert [key for key, asset in textures.assets.items() if asset.inherited] == ["crate"]


def test_namesakes_all_survive(tmp_path):
    wax = make.wax([make.ROWS], [[(0, 0, 0, 0)]])
    game = source(write(tmp_path, {"A.WAX": wax, "A.FME": make.fme(), "A.BM": make.bm()}))
    assert [(one.details()["format"], one.frames) for one in game.find("a")] == [
        ("BM", 0),
        ("FME", 0),
        ("WAX", 1),
    ]


def test_what_a_cut_directory_still_lists_is_saved(tmp_path):
    game = source(write(tmp_path, {"m.gob": make.gob({"A.BM": make.bm(), "B.BM": make.bm()})[:-5]}) / "m.gob")
    assert (list(game.assets), rules(game)) == (["a"], ["damaged-data"])


def test_a_damaged_entry_fails_alone(tmp_path):
    game = source(write(tmp_path, {"m.gob": make.gob({"A.BM": b"junk", "B.BM": make.bm()})}))
    with pytest.raises(BadData):
        game.assets["a"].size()
    assert (game.assets["a"].frames, game.assets["b"].size()) == (0, (3, 2))


@pytest.mark.parametrize("name", ["m.gob", "m.zip"])
def test_an_unreadable_archive_is_a_game_with_a_problem(tmp_path, name):
    game = source(write(tmp_path, {name: b"junk"}) / name)
    assert [(problem.rule, problem.file) for problem in game.problems] == [
        ("damaged-data", str(tmp_path / name))
    ]


def test_a_damaged_stock_gob_leaves_the_game_incomplete(stock):
    assert not find(write(stock, {"Textures.gob": b""}), stock).complete


def test_a_damaged_level_is_reported_once(stock):
    game = source(
        write(stock, {"talay.lev": make.lev("TALAY.PAL", "A.BM").replace(b"TEXTURES 1", b"TEXTURES 2")})
    )
    assert game.usage("talay") is None and palette_name(game, "lamp") == "SECBASE.PAL"
    assert ["announces 2 textures" in problem.message for problem in game.problems] == [True]


def test_a_levels_name_is_never_a_path(tmp_path):
    files = {"JEDI.LVL": make.level_list("../UP"), "../UP.LEV": make.lev("A.PAL")}
    game = source(write(tmp_path, {"m.gob": make.gob(files)}))
    assert (game.levels, rules(game)) == ({}, ["damaged-data"])


def test_several_archives_in_one_mod_earn_a_warning(tmp_path):
    game = source(write(tmp_path, {f"{stem}.gob": make.gob({f"{stem}.BM": make.bm()}) for stem in "AB"}))
    assert (list(game.assets), rules(game)) == (["a", "b"], ["odd-data"])


def test_textures_on_models_belong_to_the_levels_that_load_them(stock):
    files = {
        "SECBASE.O": make.objects("SHIP.3DO", "ABSENT.3DO"),
        "ship.3do": make.model("hull.bm", "<NoTexture>", "WALL.BM"),
        "WRBOLT.3DO": make.model("BOLT.BM"),
        "m.gob": make.gob({"HULL.BM": make.bm(), "BOLT.BM": make.bm()}),
    }
    mod = make_mod(stock, "[secbase]\nhull: steel", {"steel.png": picture(size=(6, 4))}, files)
    game = find(stock, mod)
    assert game.usage("secbase") == Usage(frozenset({"wall"}), frozenset({"hull", "bolt"}))
    assert game.usage("talay").extras == {"crate", "bolt"}
    resolved = modpipe.resolve(mod, "secbase")
    assert (resolved.textures["hull"].status, resolved.not_shown) == ("replaced", [])


def test_a_damaged_model_is_reported_once(stock):
    game = source(write(stock, {"WGBOLT.3DO": b"junk"}))
    assert all(map(game.usage, game.levels)) and rules(game) == ["damaged-data"]


def test_textures_of_the_absent_game_are_unknown_but_used(tmp_path):
    lev = make.lev("A.PAL", "OWN.BM", "STOCK.BM", "stock.bm", "CRATE.BM", "TYPO", "<NoTexture>")
    usage = source(write(tmp_path, {"A.LEV": lev, "OWN.BM": make.bm(), "CRATE.FME": make.fme()})).usage("a")
    assert (usage.shown, usage.unknown) == ({"own"}, {"stock", "textures/crate", "default"})


def test_coverage_counts_the_textures_of_the_absent_game(tmp_path):
    files = {"A.LEV": make.lev("A.PAL", "OWN.BM", "PAINTED.BM", "STOCK.BM"), "OWN.BM": make.bm()}
    mod = make_mod(tmp_path, "", ["own.png", "painted.png"], files)
    assert "2 of 3 replaced" in run("build", mod, "-o", tmp_path / "out").stdout
    assert "2 of 3 replaced" in run("resolve", mod, "--level", "a").stdout
