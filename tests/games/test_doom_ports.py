"""What the ports add to the original games' data: scripts, long names, and corrections."""

import struct

import pytest
from PIL import Image

import modpipe
from modpipe.files.disk import Disk
from modpipe.games import doom
from modpipe.games.asset import Part, Scaling
from modpipe.problems.errors import BadData
from tests.games import doom_files as f
from tests.support import encoded

TEXTURES = b"""// Made with SLADE
WallTexture "NewWall", 8, 4
{
    XScale 2.000
    WorldPanning
    Patch "PLAIN", 0, 0
    Patch BULB, 4, 1
}
flat optional NEWFLAT, 4, 4 { patch plain, 0, 0 }
remap wall PLAIN "hires/plain.png"
Sprite NEWA0, 4, 4 { Offset 2, 3 Patch PLAIN, 0, 0 }
"""
SKY_SCRIPTS = {
    "UMAPINFO": b'map MAP01\n{\n levelname = "Sky1 map"\n skytexture = "lamp"\n}\nmap MAP02 { }',
    "ZMAPINFO": b'episode MAP01 { name = "a" }\nmap MAP01 "A" { sky1 = "LAMP", 0.1 }\nmap MAP02 "B" { }',
    "MAPINFO": b'; Hexen\nmap 1 "Hall"\nsky1 LAMP 0\nnext 2\n\nmap 2 "Yard"\nsky1 SKY1 0',
    "EMAPINFO": b"[MAP01]\nskyname = lamp\n\n[MAP02]\nlevelname = skyname",
}
OUTDOORS = [lump for name in ("MAP01", "MAP02") for lump in f.binary_map(name, [], ["F_SKY1"])]


@pytest.fixture
def find(tmp_path):
    """Writes files into the mod `m`, and opens it over a small game."""

    def find(files, iwad=None):
        (tmp_path / "doom2.wad").write_bytes(iwad or f.iwad())
        for name, data in files.items():
            (tmp_path / "m" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "m" / name).write_bytes(data)
        return doom.find_data(Disk(), str(tmp_path), str(tmp_path / "m"))

    return find


def warnings(game):
    return [found.message for found in game.findings() if found.rule == "odd-data"]


def rows(game, key):
    found = f.picture(game, key)
    data = f.visible(found)
    return [
        [data[at] if data[at + 3] else None for at in range(start, start + 4 * found.width, 4)]
        for start in range(0, len(data), 4 * found.width)
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("holder", ["wad", "pk3", "folder"])
def test_a_textures_lump_defines_walls_flats_and_sprites(find, holder, encoding):
    text = TEXTURES.decode().replace("\n", "\r\n").encode(encoding)
    level = f.binary_map("MAP01", ["NEWWALL", "PLAIN"], ["NEWFLAT"])
    files = {"TEXTURES.walls.txt": text, "maps/map01.wad": f.wad(level)}
    packed = {"wad": {"a.wad": f.wad([("TEXTURES", text), *level])}, "pk3": {"a.pk3": f.pk3(files)}}
    game = find(packed.get(holder, files))
    assert (game.complete, game.usage("map01").shown) == (True, {"newwall", "plain", "newflat"})
    assert rows(game, "newwall")[1] == [1, 1, 1, 1, 200, 200, None, None]
    assert game.assets["newwall"].scaling() == Scaling(2, 1, world_panning=True)
    assert (game.assets["newflat"].kind, f.picture(game, "newa0").offset) == ("flats", (2, 3))


def test_a_typo_is_found_beside_a_textures_lump(find, tmp_path):
    files = {"a.wad": f.wad([("TEXTURES", TEXTURES)]), "textures/a.png": f.png("red")}
    find(files | {"texture-mappings.txt": b"[mission]\nnewwall: a\nnewwal: a\n"})
    found = modpipe.check(tmp_path / "m", game_dir=tmp_path)
    assert [one.line for one in found if one.rule == "unknown-texture"] == [3]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("FlipX", [[2, 1], [4, 3]]),
        ("FlipY", [[3, 4], [1, 2]]),
        ("Rotate 90", [[3, 1], [4, 2]]),
        ("Rotate 90 FlipX", [[4, 2], [3, 1]]),
        ("UseOffsets", [[2, None], [4, None]]),
    ],
)
def test_patches_are_flipped_turned_and_moved(find, options, expected):
    text = f"texture A, 2, 2 {{ patch P, 0, 0 {{ {options} }} }}".encode()
    game = find({"a.wad": f.wad([("P", f.patch([[1, 2], [3, 4]], (1, 0))), ("TEXTURES", text)])})
    assert rows(game, "a") == expected


def test_a_patch_may_be_a_file_another_texture_or_the_replaced_one(find):
    members = {
        "textures.txt": b'#include "defs/More.txt"\ntexture LAMP, 2, 1 { patch LAMP, 0, -1 }',
        "defs/more.txt": b'#include "defs/more.txt"\ntexture LongerThanEight, 2, 1 '
        b'{ patch "art/p.lmp", 0, 0 patch STEP1, 1, 0 }\ntexture A, 1, 1 { patch B, 0, 0 }\n'
        b"texture B, 1, 1 { patch A, 0, 0 }",
        "art/p.lmp": f.patch([[9]]),
    }
    game = find({"a.pk3": f.pk3(members)})
    assert (rows(game, "longerthaneight"), rows(game, "lamp")) == ([[9, 1]], [[1, 200]])
    with pytest.raises(BadData, match="loop"):
        f.picture(game, "a")


@pytest.mark.parametrize(
    ("text", "cause"),
    [(b"\ntexture B, x, 1", "line 2 has X"), (b"texture B, 1, 1 {", "middle"), (b'#include "gone"', "gone")],
)
def test_a_fault_in_a_textures_lump_keeps_what_came_before(find, text, cause):
    game = find({"a.wad": f.wad([("TEXTURES", b"texture A, 1, 1 { } " + text)])})
    assert [cause in problem.message for problem in game.problems] == [True]
    assert ("a" in game.assets, game.complete) == (True, False)


def test_an_artists_notes_are_no_textures_lump(find):
    game = find({"textures.txt": b"Texture list: to do", "textures.zip": b"PK{"})
    assert (game.problems, game.complete, game.data_files()) == ([], True, set())


def test_the_game_tells_which_walls_hold_a_patch(find):
    game = find({"a.wad": f.wad([("TEXTURES", TEXTURES)])})
    assert [asset.key for asset in game.made_with("bulb")] == ["lamp", "newwall"]
    assert game.assets["lamp"].parts() == (Part("PLAIN", 0, 0), Part("BULB", 1, 1))


def test_a_texture_table_may_scale_its_walls(find):
    names, (lump, table) = f.textures({"BIG": (4, 4, [("PLAIN", 0, 0)])})
    game = find({"a.wad": f.wad([names, (lump, table[:16] + b"\0\x80\x10\x20" + table[20:])])})
    assert game.assets["big"].scaling() == Scaling(2, 4, world_panning=True)


@pytest.mark.parametrize("lump", SKY_SCRIPTS)
def test_a_script_chooses_the_sky(find, lump):
    game = find({"a.wad": f.wad([(lump, SKY_SCRIPTS[lump]), *OUTDOORS])})
    assert [game.usage(level).shown - {"f_sky1"} for level in game.levels] == [{"lamp"}, {"sky1"}]


def test_mapinfo_has_defaults_includes_and_second_skies(find):
    files = {
        "zmapinfo.txt": b'defaultmap { sky1 = "PLAIN" sky2 = "LAMP" }\ninclude "info/maps.txt"',
        "info/maps.txt": b'map MAP01 "A" { doublesky } map MAP02 "B" { lightning }',
        "UMAPINFO": b'map MAP01 { skytexture = "SKY2" }',
    }
    game = find({"a.wad": f.wad(OUTDOORS)} | files)
    first, second = game.usage("map01"), game.usage("map02")
    assert (first.shown, second.shown, second.extras) == (
        {"f_sky1", "plain", "lamp"},
        {"f_sky1", "plain"},
        {"lamp"},
    )


def game_with(walls, *lumps):
    patches = [("TALL", f.patch(f.solid(1, 2, 128))), ("TALLER", f.patch(f.solid(2, 2, 200)))]
    return f.wad([*f.palette(), *f.textures(walls), *f.between("P", patches), *lumps], b"IWAD")


@pytest.mark.parametrize(
    ("heretic", "skies", "height"), [(True, ["sky1", "sky3"], 200), (False, ["sky4", "sky5"], 128)]
)
def test_heretics_skies_are_taller_and_serve_its_later_episodes(find, heretic, skies, height):
    walls = {f"SKY{number}": (2, 128, [("TALLER", 0, 0)]) for number in range(1, 6)}
    maps = [lump for name in ("E4M1", "E5M1") for lump in f.binary_map(name, [], ["F_SKY1"])]
    game = find({"readme": b""}, game_with(walls, ("MUS_E1M1" if heretic else "D_E1M1", b"MUS"), *maps))
    assert [game.usage(level).shown for level in game.levels] == [{sky} for sky in skies]
    assert f.picture(game, "sky1").size == (2, height)


def test_the_retail_games_stray_offsets_are_dropped_as_the_ports_drop_them(find):
    door = (4, 128, [("TALL", 0, -4), ("TALL", 2, -4)])
    game = find(
        {"readme": b""}, game_with({"SKY1": (2, 128, [("TALL", 0, -8)]), "BIGDOOR7": door, "OTHER": door})
    )
    assert [bool(f.picture(game, key).alpha()) for key in ("sky1", "bigdoor7", "other")] == [
        False,
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("flats", "frames"),
    [
        (["NUKAGE1", "NEW1", "NEW2", "NUKAGE3"], ("nukage1", "new1", "new2", "nukage3")),
        (["NUKAGE1", "NEW1"], ("nukage1", "odd", "nukage3")),
        (["ODD"], ("nukage1", "odd", "nukage3")),
    ],
)
def test_an_animation_runs_through_the_last_archive_with_both_its_ends(find, flats, frames):
    lumps = f.between("FF", [(name, f.flat(9)) for name in flats])
    game = find({"a.wad": f.wad([*lumps, *f.binary_map("MAP01", [], ["NUKAGE1"])])})
    assert ([found.keys for found in game.animations()], game.usage("map01").shown) == ([frames], set(frames))


def test_an_animation_need_not_hold_the_texture_that_starts_it(find):
    script = b"texture PLAIN pic LAMP tics 4 pic FLOOR tics 4\ntexture SKY1 pic SKY2 tics 1"
    maps = [*f.binary_map("MAP01", ["PLAIN", "SKY1"], []), *f.binary_map("MAP02", ["LAMP"], [])]
    game = find({"a.wad": f.wad([("ANIMDEFS", script), *maps])})
    assert game.usage("map01").shown == {"plain", "lamp", "floor", "sky1", "sky2"}
    assert game.usage("map02").shown == {"lamp"}


@pytest.mark.parametrize(
    ("name", "special", "lumps"),
    [
        ("WATERMAP", 0, []),
        ("REDMAP", 0, f.between("C", [("REDMAP", bytes(8704))])),
        ("80FF0000", 242, []),
        ("GLASS", 260, [("GLASS", bytes(65536))]),
        ("CAMERA", 0, [("ANIMDEFS", b"cameratexture CAMERA 64 64")]),
    ],
)
def test_a_colormap_or_a_camera_on_a_side_is_no_missing_texture(find, name, special, lumps):
    line = struct.pack("<7H", 0, 1, 0, special, 0, 0, 0xFFFF)
    game = find({"a.wad": f.wad([*lumps, *f.binary_map("MAP01", [name], LINEDEFS=line)])})
    assert (warnings(game), game.complete) == ([], True)


def test_names_are_not_all_known_where_art_may_be_missing(find):
    game = find({"a.wad": f.wad(f.binary_map("MAP01", ["GONE"]))})
    assert (game.installed, game.complete, len(warnings(game))) == (True, False, 1)
    assert game.usage("map01").unknown == {"gone"}
    game = find({"a.wad": f.wad([]), "a.pk3": f.pk3({"filter/doom.id/textures/new.png": f.png("red")})})
    assert (game.installed, game.complete) == (True, False)


def test_each_wad_in_a_mods_maps_folder_is_a_level(find, tmp_path):
    files = {"Maps/Arena.WAD": f.wad(f.binary_map("MAP01", ["LAMP"])), "Maps/bad.wad": b"PWAD"}
    game = find(files | {"Maps/quake.wad": b"WAD2" + bytes(8)})
    assert (list(game.levels), game.usage("arena").shown) == (["arena"], {"lamp", "floor"})
    assert [problem.file for problem in game.problems] == [str(tmp_path / "m" / "Maps" / "bad.wad")]
    (tmp_path / "doom2.wad").unlink()
    assert list(doom.find_data(Disk(), str(tmp_path), str(tmp_path / "m")).levels) == ["arena"]


@pytest.mark.parametrize("packed", [True, False])
def test_long_paths_stay_distinct_textures(find, packed):
    paths = ["textures/base/concrete01.png", "textures/base/Concrete02.png"]
    files = dict(zip(paths, [f.png((9, 0, 0, 255)), f.png((7, 0, 0, 255))], strict=True))
    files["maps/map01.wad"] = f.wad(f.udmf_map("MAP01", f.textmap(paths, [])))
    game = find({"a.pk3": f.pk3(files)} if packed else files)
    keys = [path.lower() for path in paths]
    assert (game.usage("map01").shown, game.complete) == (set(keys), True)
    assert [rows(game, key)[0][0] for key in keys] == [9, 7]
    for name in ("concrete02", "textures/base/concrete02", keys[1]):
        assert [asset.name for asset in game.find(name)] == [paths[1]]


def test_the_game_names_the_mods_files_that_it_needs(find, tmp_path):
    (tmp_path / "outside.png").write_bytes(f.png("red"))
    needed = {
        "maps/map01.wad": f.wad(f.udmf_map("MAP01", f.textmap(["art/a.png", "../outside.png"]))),
        "art/a.png": f.png("red"),
        "patches/wood/plank.png": f.png((9, 0, 0, 255)),
        "textures.txt": b"texture FENCE, 1, 1 { patch PLANK, 0, 0 patch BULB, 1, 1 }",
    }
    game = find(needed | {"patches/bulb.png": f.png("red"), "textures/lamp.png": f.png("red")})
    assert game.data_files() == {str(tmp_path / "m" / name) for name in needed}
    assert (rows(game, "fence"), game.usage("map01").shown) == ([[9]], {"art/a.png", "floor"})


def test_a_maps_own_images_are_not_taken_for_replacements(find, tmp_path):
    level = f.udmf_map("MAP01", f.textmap(["textures/base/concrete01.png", "LAMP"]))
    images = {"textures/base/concrete01.png": f.png("red"), "textures/lamp.png": f.png("blue")}
    find({"maps/map01.wad": f.wad(level)} | images)
    rules = {found.rule for found in modpipe.check(tmp_path / "m", game_dir=tmp_path)}
    assert rules == {"lost-glow", "missing-nodes", "node-format", "no-mappings"}


@pytest.mark.parametrize(
    "extra",
    [b"#region My walls\n#endregion", b"notrim TROOA1", "// Большой".encode("cp866")],
)
def test_a_textures_lump_may_hold_all_that_gzdoom_passes_over(find, extra):
    game = find({"a.wad": f.wad([("TEXTURES", extra + b"\ntexture A, 1, 1 { }")])})
    assert ("a" in game.assets, game.problems) == (True, [])


def test_a_maps_new_textures_ship_where_gzdoom_finds_them(find, tmp_path):
    art = ["textures/walls/NEW.png", "textures/skies/MYSKY.png", "flats/stone/NEWF.png", "textures/TOP.png"]
    files = {
        "maps/map01.wad": f.wad(f.binary_map("MAP01", ("NEW", "TOP", "PHOTO"), ("NEWF", "F_SKY1"))),
        "MAPINFO.txt": b'map MAP01 "Hall" { sky1 = "MYSKY" }',
        "textures/PHOTO.jpg": encoded(Image.new("RGB", (8, 8)), "jpeg"),
    }
    game = find(files | dict.fromkeys(art, f.png("red")))
    assert game.usage("map01").shown == {"new", "newf", "mysky", "photo", "f_sky1"}
    packed = modpipe.pack(tmp_path / "m", tmp_path / "m.pk3", game_dir=tmp_path)
    assert {*files, *art[:3], "hires/top.png"} <= {one.file for one in packed.files}
    assert {one.rule for one in packed.diagnostics} <= {"no-mappings", "node-format"}


def test_a_link_makes_no_private_picture_a_part_of_the_game(find, tmp_path):
    (tmp_path / "photo.png").write_bytes(f.png((9, 0, 0, 255)))
    (tmp_path / "m/art").mkdir(parents=True)
    (tmp_path / "m/art/a.png").symlink_to(tmp_path / "photo.png")
    game = find({"maps/map01.wad": f.wad(f.udmf_map("MAP01", f.textmap(["art/a.png"])))})
    assert "art/a.png" not in game.assets
