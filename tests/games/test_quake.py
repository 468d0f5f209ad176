import struct

import pytest

from modpipe.files.disk import Disk
from modpipe.games import quake
from modpipe.games.protocol import Animation, Level, Usage
from tests.games import quake_files as make
from tests.games.doom_files import pk3
from tests.games.fuzzing import survives_damage
from tests.games.quake_files import GFX, PALETTE, bsp, miptex


def lay_out(root, files):
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
    return root


def export(path, game_folder=None):
    return quake.open_source(Disk(), str(path), game_folder and str(game_folder))


def first_index(asset):
    return asset.pictures(PALETTE)[0].pixels[0]


@pytest.fixture
def one_map(tmp_path):
    return lambda data: export(lay_out(tmp_path, {"m.bsp": data}) / "m.bsp")


@pytest.fixture
def stock(tmp_path):
    maps = {f"maps/{name}.bsp": bsp(["wall"]) for name in ("b_box", "end", "e1m10", "e1m2", "start")}
    return lay_out(tmp_path / "Quake", {"ID1/PAK0.PAK": make.pak(GFX | maps)})


@pytest.mark.parametrize("version", [b"\x1d\0\0\0", b"BSP2", b"2PSB"])
def test_slots_keep_their_numbers_past_an_empty_one(one_map, version):
    game = one_map(bsp(["first", None, "Third", miptex("flat", size=(0, 0))], [2], version))
    assert [asset.name for asset in game.assets.values()] == ["first", "Third"]
    assert (game.usage("m"), game.problems) == (Usage(frozenset({"third"})), [])


def test_a_shown_frame_brings_its_sequence_and_the_other_as_extras(one_map):
    game = one_map(bsp(["+1b", "+0b", "+Ab", "+bb", "+0unused", "+aoff", "+0off"], [1, 5]))
    assert game.usage("m") == Usage(frozenset({"+0b", "+1b", "+aoff"}), frozenset({"+ab", "+bb", "+0off"}))
    assert game.animations() == [Animation(("+0b", "+1b"), 0.2), Animation(("+ab", "+bb"), 0.2)]
    assert not game.findings()


def test_a_broken_sequence_is_a_finding(one_map):
    (found,) = one_map(bsp(["+0a", "+2a", "+xb"])).findings()
    assert "+xb has no frame number, +1a is missing" in found.message


def test_entry_255_is_a_hole_only_in_fences_and_pictures(tmp_path):
    lumps = [(name, 0x44, miptex(name, b"\xff\0")) for name in ("{fence", "*water")]
    lumps += [("FACE", 0x42, make.picture(2, 1, b"\xff\0")), ("CONCHARS", 0x44, b"\xff\0" * 8192)]
    game = export(lay_out(tmp_path, {"a.wad": make.wad([*lumps, ("PALETTE", 0x40, PALETTE)])}) / "a.wad")
    found = {
        key: (one.kind, (one.pictures(PALETTE)[0].alpha() or b"")[:2]) for key, one in game.assets.items()
    }
    assert found == {
        "{fence": ("textures", b"\0\xff"),
        "*water": ("textures", b""),
        "face": ("graphics", b"\0\xff"),
        "conchars": ("graphics", b"\xff\0"),
    }
    assert game.palettes()[0].colours == PALETTE


def test_other_pixels_under_one_name_are_that_maps_own_art(tmp_path):
    fills = {"a": b"\1", "b": b"\2", "c": b"\1"}
    game = export(
        lay_out(tmp_path, {f"maps/{name}.bsp": bsp([miptex("wall", fills[name])]) for name in fills})
    )
    assert [list(game.own_art(level)) for level in "abcd"] == [[], ["wall"], [], []]
    variant = game.own_art("b")["wall"]
    assert (first_index(game.assets["wall"]), first_index(variant), variant.key) == (1, 2, "wall")


def test_pixels_that_a_map_leaves_out_come_from_a_wad(tmp_path):
    wad = make.wad([("here", 0x44, miptex("here", b"\5"))])
    game = export(
        lay_out(tmp_path, {"m.bsp": bsp([miptex("here", None), miptex("gone", None)]), "wads/a.wad": wad})
    )
    assert (first_index(game.assets["here"]), game.own_art("m")) == (5, {})
    assert game.usage("m") == Usage(shown=frozenset({"here"}), unknown=frozenset({"gone"}))


def test_a_texture_that_lacks_its_name_or_its_last_pixels_is_still_read(one_map):
    game = one_map(bsp([miptex("", b"\3"), miptex("cut", b"\4")[: 40 + 250]]))
    assert first_index(game.assets["unnamed0"]) == 3
    assert game.assets["cut"].pictures(PALETTE)[0].pixels == b"\4" * 250 + bytes(6)


def test_each_maps_spelling_of_a_name_is_kept(tmp_path):
    maps = {"maps/MyMap.bsp": bsp(["METAL1", miptex("Gone", None)]), "maps/b.bsp": bsp(["metal1", "Metal1"])}
    game = export(lay_out(tmp_path, maps))
    assert game.levels["mymap"].spelling == "MyMap"
    assert game.spellings("metal1") == {"mymap": ["METAL1"], "b": ["metal1", "Metal1"]}
    assert game.spellings("gone") == {"mymap": ["Gone"]}


def test_a_later_pk3_beats_an_earlier_one_and_a_pak(stock):
    def maps(value, *names):
        return {f"Maps/{name}.BSP": bsp([miptex(name, bytes([value]))]) for name in names}

    archives = {"a.pk3": pk3(maps(2, "a", "b")), "Z.PK3": pk3(maps(3, "a"))}
    mod = lay_out(stock / "mymod", archives | {"pak0.pak": make.pak(maps(1, "a", "b", "c"))})
    game = quake.find_data(Disk(), str(mod), str(mod))
    assert [first_index(game.assets[name]) for name in "abc"] == [3, 2, 1]
    assert (game.usage("b").shown, game.problems) == ({"b"}, [])
    assert list(export(mod / "a.pk3").levels) == ["a", "b"]


def test_a_title_is_plain_text(one_map):
    assert one_map(bsp([], title=b"The \xc7old\\nRoom")).levels == {"m": Level("m", "The Gold Room", "m")}


@pytest.mark.parametrize(
    ("mod", "named"), [("mymod", "mymod"), ("mymod", ""), ("mods/m", ""), ("ID1", "ID1")]
)
def test_the_game_is_found_from_wherever_the_mod_lies(stock, mod, named):
    game = quake.find_data(Disk(), str(stock / named), str(stock / mod))
    assert game.complete and list(game.levels) == ["start", "e1m2", "e1m10", "end", "b_box"]
    (palette,) = game.palettes()
    assert (palette.colours, palette.fullbright) == (PALETTE, set(range(224, 256)))
    assert (len(palette.shades), palette.shades[0][5], palette.shades[63][5]) == (64, 0, 5)


def test_a_mod_beats_the_game_and_a_later_pak_an_earlier_one_and_loose_files(stock):
    def marked(value, *names):
        return {f"maps/{name}.bsp": bsp([miptex(name, bytes([value]))]) for name in names}

    paks = {"pak0.pak": make.pak(marked(2, "a", "b")), "pak1.pak": make.pak(marked(3, "a"))}
    mod = lay_out(stock / "mymod", paks | marked(1, "a", "b", "start"))
    for game in (quake.find_data(Disk(), str(mod), str(mod)), export(mod)):
        own = {key: first_index(asset) for key, asset in game.assets.items() if not asset.inherited}
        assert own == {"a": 3, "b": 2, "start": 1}
        assert game.assets["wall"].inherited and not game.findings()


def test_a_pak_that_engines_skip_is_a_finding(tmp_path):
    mod = lay_out(tmp_path / "m", {"pak1.pak": make.pak({"maps/a.bsp": bsp(["a"])})})
    game = quake.find_data(Disk(), str(mod), str(mod))
    assert not game.complete and [found.hint for found in game.findings()] == ["Rename it to pak0.pak."]


def test_a_whole_game_exports_as_its_own(stock):
    assert [asset.inherited for asset in export(stock).assets.values()] == [False]


@pytest.mark.parametrize("place", ["m.bsp", "ID1/maps/m.bsp", "mymod/maps/m.bsp", "mods/m/maps/m.bsp"])
def test_the_palette_is_found_around_a_map(stock, place):
    game = export(lay_out(stock, {place: bsp(["a"])}) / place)
    assert (list(game.assets), game.palettes()[0].colours) == (["a"], PALETTE)


def test_a_map_far_from_the_game_has_no_palette_until_it_is_named(stock, tmp_path):
    path = lay_out(tmp_path, {"a/b/c/m.bsp": bsp(["a"])}) / "a/b/c/m.bsp"
    assert (len(export(path).palettes()), len(export(path, stock).palettes())) == (0, 1)


def test_lmp_pictures_are_graphics_and_never_take_a_textures_key(tmp_path):
    sign = make.picture(1, 1, b"\3")
    game = export(
        lay_out(tmp_path, GFX | {"gfx/a.lmp": sign, "gfx/pop.lmp": bytes(256), "z.bsp": bsp(["a"])})
    )
    assert list(game.assets) == ["a", "graphics/a"]
    assert export(tmp_path / "gfx/a.lmp").assets["a"].raw() == ("lmp", sign)


def test_dooms_files_are_not_claimed(tmp_path):
    folder = lay_out(tmp_path / "doom", {"a.wad": b"PWAD" + bytes(8), "demo.lmp": b"\x6d\2\1\1" * 9})
    lay_out(folder, {"a.pk3": pk3({"maps/map01.wad": b"PWAD", "textures/a.lmp": b""}), "b.pk3": b"PK"})
    assert export(folder / "a.pk3") is None
    assert [export(folder), export(folder / "a.wad"), quake.find_data(Disk(), str(folder), str(folder))] == [
        None
    ] * 3


def test_a_half_life_map_is_refused_by_name(one_map):
    (problem,) = one_map(bsp(["a"], version=b"\x1e\0\0\0")).problems
    assert problem.rule == "damaged-data" and "Half-Life" in problem.message


def test_a_bad_slot_fails_alone(one_map):
    data = bytearray(bsp(["a", "b"]))
    struct.pack_into("<i", data, struct.unpack_from("<i", data, 20)[0] + 4, -7)
    game = one_map(data)
    assert (list(game.assets), game.usage("m").shown) == (["b"], {"b"})
    assert ["slot 0" in problem.message for problem in game.problems] == [True]


def test_a_cut_pak_keeps_what_it_still_lists(tmp_path):
    data = make.pak({"maps/a.bsp": bsp(["a"]), "maps/b.bsp": bsp(["b"])})[:-1]
    game = export(lay_out(tmp_path, {"pak0.pak": data}) / "pak0.pak")
    assert (list(game.levels), len(game.problems)) == (["a"], 1)


def test_a_levels_name_is_never_a_path(tmp_path):
    data = make.pak({f"maps/{name}.bsp": bsp(["a"]) for name in ("../../up", "..", "c:x", "ok")})
    assert list(export(lay_out(tmp_path, {"pak0.pak": data})).levels) == ["ok"]


SMALL = [miptex(name, size=(2, 2)) for name in ("+0a", "+1a", "{b")]
LMP = make.picture(2, 2, b"abcd")
SAMPLES = {
    "m.bsp": bsp([*SMALL, None]),
    "two.bsp": bsp(SMALL, version=b"BSP2"),
    "a.wad": make.wad([("a", 0x44, SMALL[0]), ("b", 0x42, LMP)]),
    "a.lmp": LMP,
    "pak0.pak": make.pak({"maps/m.bsp": bsp(SMALL), "maps/n.bsp": bsp(SMALL), "gfx/a.lmp": LMP}),
    "a.pk3": pk3({"maps/m.bsp": bsp(SMALL), "gfx/a.lmp": LMP}),
    **GFX,
}


@pytest.mark.parametrize("name", SAMPLES)
def test_mutated_files_give_only_problems(tmp_path, name):
    lay_out(tmp_path, GFX)
    survives_damage(tmp_path / name, SAMPLES[name], lambda: export(tmp_path / name))
