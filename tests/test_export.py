"""What export writes for each kind of source."""

import os
import re
import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageSequence

import modpipe
from modpipe import Look, ModpipeError, export
from tests.games import dark_forces_files as df
from tests.games import descent_files as descent
from tests.games import doom_files as doom
from tests.games import quake_files as quake
from tests.support import (
    PALETTE,
    encoded,
    indexed,
    make_mod,
    manifest_in,
    picture,
    rules,
    run,
    snapshot,
    write,
)

ILLEGAL = re.compile(r'[<>:"\\|?*\x00-\x1f]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def iwad(tmp_path):
    return write(tmp_path / "doom", {"doom2.wad": doom.iwad()}) / "doom2.wad"


def wad_of(folder, *lumps):
    return write(folder, {"a.wad": doom.wad([*doom.palette(), *lumps], b"IWAD")}) / "a.wad"


def quake_game(folder, **maps):
    files = {**quake.GFX, **{f"maps/{name}.bsp": data for name, data in maps.items()}}
    return write(folder, {"id1/pak0.pak": quake.pak(files)})


def pixels(path, mode="RGBA"):
    with Image.open(path) as image:
        return image.convert(mode).tobytes()


def files(exported):
    return [image.file for image in exported.images]


def test_the_command_writes_images_maps_and_a_manifest(iwad, out):
    assert "2 emissive maps" in run("export", iwad, "-o", out).stdout
    manifest = manifest_in(out)
    assert list(manifest.items())[:2] == [("format", 1), ("game", "doom")]
    images = {image["file"]: image for image in manifest["images"]}
    assert images["textures/LAMP.png"] == {
        "name": "LAMP",
        "kind": "textures",
        "file": "textures/LAMP.png",
        "width": 4,
        "height": 4,
        "source": "doom2.wad",
        "palette": "playpal",
        "emissive": {"file": "textures/LAMP_mtl.png", "method": "index", "pixels": 4},
        "details": {"patches": [{"name": "PLAIN", "x": 0, "y": 0}, {"name": "BULB", "x": 1, "y": 1}]},
    }
    assert images["sprites/TROOA1.png"]["offset"] == [1, 2]
    assert set(snapshot(out)) == {*images, "manifest.json", "textures/LAMP_mtl.png", "patches/BULB_mtl.png"}
    assert pixels(out / "textures/LAMP_mtl.png", "L") == bytes(5) + b"\xff\xff\0\0\xff\xff" + bytes(5)


@pytest.mark.parametrize(("rgba", "mode"), [(False, "P"), (True, "RGBA")])
def test_sprites_keep_their_holes_and_offsets(iwad, out, rgba, mode):
    export(iwad, out, ["trooa1"], rgba=rgba)
    with Image.open(out / "sprites/TROOA1.png") as image:
        assert image.mode == mode
        assert image.convert("RGBA").tobytes()[3::4] == b"\0\xff\xff\xff"
        assert image.private_chunks[0][:2] == (b"grAb", struct.pack(">ii", 1, 2))


@pytest.mark.parametrize("rgba", [False, True])
def test_descents_key_colour_survives(tmp_path, out, rgba):
    exported = export(descent.write(tmp_path / "d1", descent.d1_files()), out, ["door01#1"], rgba=rgba)
    assert [(one.name, one.frame, one.frames) for one in exported.images] == [
        ("door01#0", 0, 2),
        ("door01#1", 1, 2),
    ]
    assert pixels(out / "textures/door01#0.png")[:8] == bytes([0, 0, 0, 0, 120, 88, 128, 0])


def test_black_is_a_colour_and_holes_are_holes(tmp_path, out):
    patches = {"A": [[0, None]], "B": [[None, 0, 5]], "C": [[*range(256), None]]}
    wad = wad_of(tmp_path, *doom.between("P", [(name, doom.patch(rows)) for name, rows in patches.items()]))
    export(wad, out)
    for name, (row,) in patches.items():
        found = pixels(out / f"patches/{name}.png")
        assert found[3::4] == bytes(0 if index is None else 255 for index in row)
        assert found[4 * row.index(0) :][:4] == b"\0\0\0\xff"
        export(wad, tmp_path / name, [name])
        assert snapshot(tmp_path / name)[f"patches/{name}.png"] == snapshot(out)[f"patches/{name}.png"]


def test_a_later_png_lump_wins_and_a_damaged_picture_is_named(tmp_path, out):
    sound = doom.patch(doom.solid(5))
    damaged = sound[:12] + struct.pack("<I", 9999) + sound[16:]
    wad = wad_of(tmp_path, ("TITLEPIC", sound), ("TITLEPIC", doom.png((1, 2, 3, 255))), ("BROKEN", damaged))
    run("export", wad, "-o", out, status=1)
    (problem,) = manifest_in(out)["diagnostics"]
    assert (problem["rule"], problem["file"], problem["message"][:6]) == ("damaged-data", "a.wad", "BROKEN")
    assert os.listdir(out / "graphics") == ["TITLEPIC.png"]
    assert pixels(out / "graphics/TITLEPIC.png") == bytes([1, 2, 3, 255]) * 64


def test_an_empty_texture_slot_is_passed_over(tmp_path, out):
    write(tmp_path, {**quake.GFX, "maps/e1m1.bsp": quake.bsp(["first", None, "third"], faces=[2])})
    run("export", tmp_path / "maps/e1m1.bsp", "-o", out)
    assert [image["name"] for image in manifest_in(out)["images"]] == ["first", "third"]
    assert files(export(tmp_path / "maps/e1m1.bsp", out, level="e1m1")) == ["textures/third.png"]


@pytest.mark.parametrize("names", [["VILE\\1", "VILE[1"], ["*water1", "{fence", "+0button", "con"]])
def test_awkward_names_become_files_that_replace_their_images(tmp_path, out, names):
    game = tmp_path / "game"
    if "con" in names:
        quake_game(game, e1m1=quake.bsp(names))
    else:
        wad_of(game, *doom.between("S", [(name, doom.patch(doom.solid(1))) for name in names]))
    images = export(game, out).images
    assert sorted(image.name for image in images) == sorted(names)
    textures = {image.file.partition("/")[2]: (out / image.file).read_bytes() for image in images}
    assert len(textures) == len(names) and not any(map(ILLEGAL.search, textures))
    resolved = modpipe.resolve(make_mod(game, textures=textures)).textures
    assert {key: entry.frames[0].file.rpartition("/")[2] for key, entry in resolved.items()} == {
        image.name.lower(): image.file.partition("/")[2] for image in images
    }


@settings(max_examples=25)
@given(st.lists(st.text("aA./\\:*#~_ \xe4\xc4\x01", min_size=1, max_size=4), min_size=1, max_size=8))
def test_any_names_stay_inside_the_folder_and_apart(tmp_path_factory, names):
    folder = tmp_path_factory.mktemp("names")
    images = [descent.Image(name, number) for number, name in enumerate(names) if "#" not in name]
    game = {
        "descent.pig": descent.d1_pig(images),
        "descent.hog": descent.hog({"palette.256": descent.palette()}),
    }
    written = files(export(descent.write(folder / "game", game), folder / "deep/out"))
    assert len({file.casefold() for file in written}) == len(images)
    assert not any(file.count("/") != 1 or ILLEGAL.search(file.partition("/")[2]) for file in written)
    assert set(snapshot(folder)) == {
        *(f"game/{name}" for name in game),
        *(f"deep/out/{file}" for file in (*written, "manifest.json")),
    }


def test_names_globs_and_kinds_select(iwad, out):
    assert files(export(iwad, out, ["step1"])) == ["flats/STEP1.png", "textures/STEP1.png"]
    assert files(export(iwad, out, ["flats/STEP1"])) == ["flats/STEP1.png"]
    assert files(export(iwad, out, ["s*1"], kinds=["textures"])) == [
        "textures/SKY1.png",
        "textures/STEP1.png",
    ]


def test_an_exact_name_beats_a_glob(tmp_path, out):
    game = quake_game(tmp_path, e1m1=quake.bsp(["*water1", "oldwater1"]))
    assert files(export(game, out, ["*WATER1"])) == ["textures/#water1.png"]
    assert len(export(game, out, ["*water?"]).images) == 2


def test_a_name_that_matches_nothing_gets_a_suggestion_and_the_rest_is_written(iwad, out):
    done = run("export", iwad, "-o", out, "titelpic", "lamp", status=1)
    assert "[no-match]" in done.stdout and "Did you mean titlepic?" in done.stdout
    assert (out / "textures/LAMP.png").exists()


def test_the_game_beneath_a_source_is_exported_only_on_request(iwad, out):
    lumps = [*doom.binary_map("MAP01", ["LAMP"], ["MINE"]), *doom.between("F", [("MINE", doom.flat(3))])]
    pwad = write(iwad.parent, {"add.wad": doom.wad(lumps)}) / "add.wad"
    assert files(export(pwad, out)) == ["flats/MINE.png"]
    assert files(export(pwad, out, level=1)) == ["flats/MINE.png", "textures/LAMP.png"]
    assert files(export(pwad, out, ["titlepic"])) == ["graphics/TITLEPIC.png"]
    assert rules(export(pwad, out, kinds=["sprites"]).diagnostics) == ["no-match"]


def test_a_maps_own_version_of_a_texture_goes_into_its_folder(tmp_path, out):
    game = quake_game(tmp_path, e1m1=quake.bsp(["wall"]), e1m2=quake.bsp([quake.miptex("wall", b"\2")]))
    assert files(export(game, out)) == ["textures/e1m2/wall.png", "textures/wall.png"]
    (image,) = export(game, out, level="e1m2").images
    assert (image.file, image.level) == ("textures/e1m2/wall.png", "e1m2")


def test_a_missions_pog_art_is_exported_once(tmp_path, out):
    inside = {"a.rl2": descent.level([0, 1]), "a.pog": descent.pog({1: descent.Image("new", 99)})}
    mission = {"missions/a.hog": descent.hog(inside), "missions/a.mn2": descent.mission(["a.rl2"])}
    source = descent.write(tmp_path / "d2", descent.d2_files() | mission) / "missions/a.mn2"
    assert files(export(source, out)) == ["textures/level01/rock001.png"]
    in_level = files(export(source, out, level=1))
    assert in_level == ["textures/blown.png", "textures/lamp.png", "textures/level01/rock001.png"]


def test_each_image_has_the_palette_of_its_first_level_unless_told_otherwise(tmp_path, out):
    game = df.write_game(tmp_path / "df")
    write(tmp_path, {"mine.pal": PALETTE})

    def palettes(**options):
        return [image.palette for image in export(game, out, ["lamp", "wall"], **options).images]

    assert palettes() == ["TALAY.PAL", "SECBASE.PAL"]
    assert palettes(level=2) == ["TALAY.PAL"] * 2
    assert palettes(palette=tmp_path / "mine.pal") == ["mine.pal"] * 2


def test_a_missing_palette_gets_one_message_and_no_guess(tmp_path, out):
    write(tmp_path, {"a.gob": df.gob({"A.BM": df.bm(), "B.BM": df.bm()}), "colours/mine.pal": PALETTE})
    exported = export(tmp_path / "a.gob", out)
    (problem,) = exported.diagnostics
    assert (problem.rule, exported.images) == ("no-palette", []) and "--palette" in problem.hint
    assert len(export(tmp_path / "a.gob", out, palette=tmp_path / "colours/mine.pal").images) == 2


def test_raw_adds_the_original_file(tmp_path, out):
    write(tmp_path, {"LAMP.BM": df.bm(), "ANY.PAL": df.pal()})
    (image,) = export(tmp_path / "LAMP.BM", out, raw=True).images
    assert (image.raw.file, (out / image.raw.file).read_bytes()) == ("raw/textures/LAMP.BM", df.bm())


def test_one_image_file_gets_its_map(tmp_path, out):
    source = write(tmp_path, {"lamp.tga": indexed([10, 240], kind="tga")}) / "lamp.tga"
    run("export", source, "-o", out, "--fullbright", "224-255", "--encoding", "colour")
    assert pixels(out / "textures/lamp_glow.png", "RGB") == bytes(3) + PALETTE[720:723]
    write(tmp_path, {"lamp_mtl.png": picture((255, 255, 255))})
    glow = export(source, out).images[0].emissive
    assert (glow.method, glow.pixels) == ("authored", 2)
    source.write_bytes(b"junk")
    assert rules(export(source, out).diagnostics) == ["broken-image"]


def test_a_mod_exports_its_replacements_under_their_texture_names(tmp_path, out):
    mod = make_mod(
        tmp_path,
        "[mission]\nmetl002: red plate\ndoor01: gate\nrock001: gone\n[level3]\nmetl002: blue plate",
        {
            "red plate.tga": picture((255, 0, 0), kind="tga"),
            "blue plate.png": picture((0, 0, 255)),
            "gate#0.png": picture(size=(4, 8)),
        },
        {"modpipe.toml": '[emissive]\nmetl002 = "all"'},
    )
    exported = export(mod, out)
    assert files(exported) == ["textures/door01#0.png", "textures/door01#1.png", "textures/metl002.png"]
    assert rules(exported.diagnostics) == ["missing-file"]
    assert (exported.images[2].emissive.method, exported.images[2].emissive.pixels) == ("rule", 16)
    assert pixels(out / "textures/metl002.png", "RGB")[:3] == b"\xff\0\0"
    export(mod, out, level=3)
    assert pixels(out / "textures/metl002.png", "RGB")[:3] == b"\0\0\xff"


def test_a_mods_files_outside_the_trusted_folders_stay_where_they_are(tmp_path, out):
    private = write(tmp_path / "private", {"photo.png": None})
    mod = make_mod(tmp_path / "game", f"[mission]\nmetl002: {private / 'photo'}")
    exported = export(mod, out)
    assert not exported.images and "untrusted-path" in rules(exported.diagnostics)
    assert files(export(mod, out, allow=[private])) == ["textures/metl002.png"]


def test_terrain_is_cut_into_tiles_with_its_properties(tmp_path, out):
    xml = "<t><tilesize>2</tilesize><terrain id='ROCK'><surface>s</surface><credits>5</credits></terrain></t>"
    write(tmp_path, {"t.xml": xml, "s.png": picture(size=(5, 2))})
    exported = export(tmp_path / "t.xml", out)
    assert files(exported) == ["tiles/ROCK_f0_v0.png", "tiles/ROCK_f1_v0.png"]
    assert [exported.images[1].details[key] for key in ("rect", "credits")] == [[2, 0, 2, 2], 5]
    assert [(found.rule, found.file) for found in exported.diagnostics] == [("leftover-pixels", "t.xml")]


def played(path):
    with Image.open(path) as image:
        return [(f.convert("RGBA").tobytes(), f.info["duration"]) for f in ImageSequence.Iterator(image)]


def test_an_animation_plays_its_frames_with_their_holes(tmp_path, out):
    game = descent.write(tmp_path / "d1", descent.d1_files())
    (door,) = export(game, out, ["door01"], animated=True).animations
    assert played(out / door.file) == [(pixels(out / f"textures/{name}.png"), 1000) for name in door.frames]


def test_one_frame_with_a_name_of_its_own_brings_its_whole_animation(iwad, out):
    (nukage,) = export(iwad, out, ["odd"], animated=True).animations
    assert (nukage.file, nukage.frames) == ("animated/flats/NUKAGE1.png", ("NUKAGE1", "ODD", "NUKAGE3"))
    assert [frame[0] for frame, _ in played(out / nukage.file)] == [2, 3, 4]


def test_sprites_play_with_their_anchors_in_one_place(tmp_path, out):
    wax = df.wax([[b"\5"], [b"\6"]], [[(0, 0, 0, 0), (1, -2, 0, 0)]])
    source = write(tmp_path, {"A.WAX": wax, "A.PAL": df.pal()}) / "A.WAX"
    (playable,) = export(source, out, animated=True).animations
    assert [frame[3::4] for frame, _ in played(out / playable.file)] == [b"\0\0\xff", b"\xff\0\0"]


def test_a_large_contact_sheet_is_paged(tmp_path, out):
    wad = wad_of(tmp_path, *doom.between("F", [(f"F{n:03}", doom.flat(n)) for n in range(121)]))
    assert export(wad, out, sheet=True).sheets == manifest_in(out)["sheets"] == ["sheet.png", "sheet-2.png"]
    with Image.open(out / "sheet-2.png") as page:
        assert page.getpixel((70, 70)) == tuple(doom.COLOURS[360:363])
        assert len(page.crop((0, 139, page.width, page.height)).getcolors()) > 2  # the label


def test_shading_darkens_all_but_the_fullbright_entries(tmp_path, out):
    game = quake_game(tmp_path, e1m1=quake.bsp([quake.miptex("lamp", b"\x10\xf0")]))
    run("export", game, "-o", out, "--look", "shade", "--light", "0")
    assert pixels(out / "textures/lamp.png", "RGB")[:6] == quake.PALETTE[:3] + quake.PALETTE[720:723]
    assert (
        "no light level 99" in run("export", game, "-o", out, "--look=shade", "--light=99", status=2).stderr
    )


def test_shading_without_a_colormap_says_what_to_give(tmp_path, out):
    (problem,) = export(write(tmp_path, {"a.png": None}) / "a.png", out, look=Look("shade")).diagnostics
    assert problem.rule == "no-palette" and "colormap" in problem.message


def test_bloom_changes_only_what_glows(iwad, tmp_path, out):
    export(iwad, tmp_path / "plain", kinds=["textures"])
    images = export(iwad, out, kinds=["textures"], look=Look("bloom")).images
    changed = [one.name for one in images if pixels(out / one.file) != pixels(tmp_path / "plain" / one.file)]
    assert changed == ["LAMP"] and images[0].look == "bloom"


@pytest.mark.parametrize(
    "options", [["--light", "3"], ["--look", "cartoon", "--spread", "1"], ["--level", "9"]]
)
def test_options_that_cannot_apply_stop_the_command_before_it_writes(iwad, out, options):
    run("export", iwad, "-o", out, *options, status=2)
    assert not out.exists()


@pytest.mark.parametrize("source", ["absent", "notes.txt", "."])
def test_what_is_no_source_is_refused(tmp_path, out, source):
    write(tmp_path, {"notes.txt": "Remember the milk."})
    with pytest.raises(ModpipeError, match=r"no file or folder|holds nothing"):
        export(tmp_path / source, out)


# For each game: its folder, a glowing texture of its first level, and a fullbright entry
GAMES = {
    "descent": (lambda folder: descent.write(folder, descent.d1_files()), 1, "lamp", None),
    "dark-forces": (df.write_game, 1, "WALL", 5),
    "doom": (lambda folder: wad_of(folder, *LAMP_LEVEL).parent, 1, "LAMP", 200),
    "quake": (lambda folder: quake_game(folder, e1m1=quake.bsp([LAMP_MIPTEX])), "e1m1", "lamp", 240),
}
LAMP_LEVEL = [*doom.iwad_lumps(maps=()), *doom.binary_map("MAP01", ["LAMP"])]
LAMP_MIPTEX = quake.miptex("lamp", b"\1\xf0")


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("copied_map", ["none", "untouched", "edited"])
def test_a_painted_export_builds_with_the_right_map(tmp_path, out, game, copied_map):
    make, level, name, entry = GAMES[game]
    folder = make(tmp_path / "game")
    if game == "descent":
        images = [one._replace(pixels=255) if one.name == "lamp" else one for one in descent.IMAGES]
        write(
            folder, {"descent.pig": descent.d1_pig(images, descent.d1_table(descent.SLOTS, **descent.CLIPS))}
        )
    (stock,) = [image for image in export(folder, out, level=level).images if image.name == name]
    textures = make_mod(folder) / "textures"
    textures.mkdir()
    with Image.open(out / stock.file) as image:
        image.paste(0, (0, 0, *image.size))
        image.putpixel((0, 0), entry or 255)
        image.save(textures / f"{name}.png")
    if copied_map != "none":
        write(textures, {f"{name}_mtl.png": (out / stock.emissive.file).read_bytes()})
    if copied_map == "edited":
        Image.new("L", image.size, 255).save(textures / f"{name}_mtl.png")

    built = modpipe.build(textures.parent, tmp_path / "built")
    glow = built.mission.textures[name.lower()].frames[0].emissive
    expected = (
        ("authored", stock.width * stock.height) if copied_map == "edited" else (stock.emissive.method, 1)
    )
    assert stock.emissive.pixels > 1 and (glow.method, glow.pixels) == expected


def test_a_level_that_the_source_lacks_is_refused_with_those_it_has(tmp_path, out):
    bsp = write(tmp_path, {**quake.GFX, "maps/e1m1.bsp": quake.bsp(["wall"])}) / "maps/e1m1.bsp"
    done = run("export", bsp, "-o", out, "--level", "e9m9", status=2)
    assert "no level e9m9" in done.stderr and "e1m1" in done.stderr and not out.exists()


def test_a_mod_may_be_given_by_its_mapping_file(tmp_path, out):
    mod = make_mod(tmp_path, "[mission]\nmetl002: hull plate", ["hull plate.png"])
    assert files(export(mod / "texture-mappings.txt", out)) == ["textures/metl002.png"]


def test_the_preview_shows_a_look_as_export_writes_it(iwad, out):
    art = Image.new("RGBA", (8, 8))
    art.paste((200, 90, 30, 255), (3, 3, 5, 5))
    mod = make_mod(iwad.parent, textures={"titlepic.png": encoded(art)})
    export(mod, out, look=Look("cartoon"))
    modpipe.save_preview(mod, out / "page")
    (shown,) = out.glob("page/*/art/*-cartoon.*")
    assert pixels(shown) == pixels(out / "graphics/TITLEPIC.png") != art.tobytes()
