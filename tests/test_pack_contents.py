"""A pack loses no work, and ships nothing that should not be shipped."""

import io
import shutil
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import modpipe
from modpipe.images.names import file_stem, texture_name
from modpipe.images.picture import KEY_COLOUR
from tests import small_games
from tests.games import doom_files
from tests.support import SAMPLES, make_mod, picture, rules, run, snapshot, write
from tests.test_pack import members, packed, refusal

ONLY_MAPPINGS = ["texture-mappings.txt"]


@pytest.fixture
def game(tmp_path):
    return shutil.copytree(SAMPLES, tmp_path / "game", ignore=shutil.ignore_patterns("mods", "draw"))


@pytest.fixture
def exported(game):
    """A mod that holds all of the game's art, unpainted."""
    modpipe.export(game, game / "mods/m")
    return game / "mods/m"


def paint(path):
    with Image.open(path) as image:
        painted = image.convert("RGBA")
    painted.putpixel((0, 0), (1, 2, 3, 255))
    painted.save(path)


def test_only_an_untouched_pack_is_replaced(tmp_path):
    mod, out = make_mod(tmp_path, textures=["a.png"]), tmp_path / "m.zip"
    for _ in range(2):
        assert modpipe.pack(mod, out).written
    with zipfile.ZipFile(out) as ours, zipfile.ZipFile(tmp_path / "added.zip", "w") as added:
        added.writestr("notes.txt", "mine")
        for member in ours.infolist():
            added.writestr(member, ours.read(member))
    shutil.make_archive(tmp_path / "sources", "zip", mod)
    write(tmp_path, {"junk.pk3": "no zip"})
    before = snapshot(tmp_path)
    for name in "added.zip", "sources.zip", "junk.pk3":
        assert "left alone" in run("pack", mod, "-o", tmp_path / name, status=2).stderr
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("step", ["init", "resave", "resave as tga", "move away from the game"])
def test_unpainted_game_art_stays_out_of_packs_and_pages(exported, tmp_path, step):
    mod = exported
    if step == "init":
        modpipe.init(mod)
    elif step.startswith("resave"):
        for path in list(mod.rglob("*.png")):
            if not path.stem.endswith("_mtl"):
                image = Image.open(io.BytesIO(path.read_bytes())).convert("RGBA")
                path.unlink()
                image.save(path.with_suffix(".tga" if "tga" in step else ".png"))
    else:
        mod = shutil.copytree(mod, tmp_path / "elsewhere/m", ignore=shutil.ignore_patterns("manifest.json"))
    assert sorted(packed(mod)) == ONLY_MAPPINGS
    assert modpipe.save_preview(mod, tmp_path / "site").pictures == 0
    paint(next(mod.glob("textures/metl002.*")))
    assert [name.rpartition(".")[0] for name in sorted(packed(mod))] == [
        "texture-mappings",
        "textures/metl002",
    ]
    assert modpipe.save_preview(mod, tmp_path / "site").pictures > 0


def test_an_export_of_a_mods_own_art_is_not_taken_for_the_games(tmp_path):
    modpipe.export(SAMPLES / "mods/reactor", tmp_path / "m", ["ceil020"])
    assert "textures/ceil020.png" in packed(tmp_path / "m")


@pytest.mark.parametrize("value", ["metl013", "textures/d1/fancy", "renamed"])
def test_game_art_that_another_texture_needs_ships_with_a_warning(exported, game, tmp_path, value):
    write(game, {"textures/d1/fancy.png": picture(size=(64, 64))})
    shutil.copy(exported / "textures/metl013.png", exported / "textures/renamed.png")
    write(exported, {"texture-mappings.txt": f"[mission]\nmetl002: {value}"})
    result = modpipe.pack(exported, tmp_path / "m.zip")
    assert [found.line for found in result.diagnostics if found.rule == "ships-game-art"] == [2]
    assert sum(name.endswith(".png") for name in members(tmp_path / "m.zip")) == 1
    assert modpipe.save_preview(exported, tmp_path / "site").pictures == 0


@pytest.mark.parametrize("with_game", [True, False])
def test_every_folder_that_export_writes_holds_replacements(tmp_path, with_game):
    write(tmp_path, {"game/doom2.wad": doom_files.iwad()})
    mod = tmp_path / ("game/mods/m" if with_game else "m")
    by_kind = {image.kind: image for image in modpipe.export(tmp_path / "game", mod).images}
    chosen = [by_kind[kind] for kind in ("textures", "flats", "sprites")]
    for image in chosen:
        paint(mod / image.file)
    files = packed(mod, root="", game="doom")
    pictures = {name for name in files if name.endswith(".png") and "hires" in name}
    assert {name.rpartition("/")[2] for name in pictures} == {
        f"{file_stem(i.name).lower()}.png" for i in chosen
    }
    assert not [name for name in files if name.startswith(("flats/", "sprites/", "textures/"))]


def test_a_new_sprite_ships_as_it_is(tmp_path):
    write(tmp_path, {"doom2.wad": doom_files.iwad()})
    mod = make_mod(tmp_path, files={"sprites/NEWWA0.png": None, "DECORATE.txt": "actor New {}"})
    assert packed(mod, root="").keys() >= {"sprites/NEWWA0.png", "DECORATE.txt"}


def test_only_what_has_a_use_ships_and_the_rest_gets_its_include_line(tmp_path):
    useful = ["LICENSE", "README.md", "docs/guide.html", "m.txt", "music/theme.ogg", "read me first.txt"]
    private = ["id_rsa", "invoice.pdf", "backup.7z", "passwords.txt", "sounds/keys [old].pem"]
    mod = make_mod(tmp_path, textures=["a.png"], files=dict.fromkeys(useful + private, "x"))
    result = modpipe.pack(mod, tmp_path / "m.zip")
    assert sorted(result.other_files) == useful
    assert not set(private) & members(tmp_path / "m.zip").keys()
    summary = run("pack", mod, "-o", tmp_path / "m.zip").stdout
    assert all(name in summary for name in useful)
    hints = [found.hint.split("`")[1] for found in result.diagnostics if found.rule == "left-out"]
    assert len(hints) == len(private)
    for line in hints:
        write(mod, {"modpipe.toml": f"[pack]\n{line}"})
        assert len(modpipe.pack(mod, tmp_path / "m.zip").other_files) == len(useful) + 1


def test_a_clones_lock_and_palette_stay_out_as_settings_without_a_warning(game, tmp_path):
    mod = make_mod(game, files={"modpipe.toml": 'palette = "own.pal"', "own.pal": bytes(range(256)) * 3})
    modpipe.lock(mod)
    result = modpipe.pack(shutil.copytree(mod, tmp_path / "server/clone"), tmp_path / "m.zip")
    names = [left.file for left in result.left_out if left.why == "modpipe's settings"]
    assert names == ["mods/m/modpipe.lock", "mods/m/modpipe.toml", "mods/m/own.pal"]
    assert result.diagnostics == []


def test_a_mod_in_the_games_own_folder_ships_nothing_of_the_game_or_its_player(game):
    theirs = ["descent.exe", "pilot.plr", "pilot.sg0", "descent.cfg", "README.TXT", "music/01.ogg"]
    shutil.rmtree(game / "missions")
    write(game, {"textures/metl002.png": None, **dict.fromkeys(theirs, "x")})
    assert sorted(packed(game)) == [*ONLY_MAPPINGS, "textures/metl002.png"]


@pytest.mark.parametrize("name", ["metl002.jpg", "level01/metl002.BMP", "metl002.webp"])
def test_an_image_in_a_format_that_is_not_read_is_reported(tmp_path, name):
    mod = make_mod(tmp_path, textures={name: b"\xff\xd8\xff"})
    assert "Save it as png" in run("check", mod, "--strict", status=1).stdout


@pytest.mark.parametrize("command", ["save_preview", "build", "export", "pack"])
def test_a_folder_that_modpipe_wrote_into_loses_only_modpipes_files(tmp_path, command):
    mod = make_mod(tmp_path, textures=["a.png"], files={"docs/more/LICENSE.txt": "Free"})
    before = packed(mod)
    getattr(modpipe, command)(mod, mod / "docs")
    assert packed(mod) == before and "docs/more/LICENSE.txt" in before


@pytest.mark.parametrize("folder", ["", "level02/"])
def test_a_frame_that_a_film_strip_hides_is_reported(tmp_path, folder):
    mod = make_mod(
        tmp_path, textures={"door01#0.tga": picture(size=(4, 20), kind="tga"), f"{folder}door01#3.png": None}
    )
    assert [found.file for found in modpipe.check(mod)] == [f"mods/m/textures/{folder}door01#3.png"]


def test_a_painted_map_beats_an_exported_one(exported, tmp_path):
    write(exported, {"textures/ceil020_glow.png": picture((0, 255, 0), (64, 64))})
    emissive = modpipe.build(exported, tmp_path / "out").mission.textures["ceil020"].frames[0].emissive
    assert (emissive.method, emissive.pixels) == ("authored", 64 * 64)
    assert "textures/ceil020_glow.png" in packed(exported)


def test_a_misnamed_mapping_file_stays_reported(tmp_path):
    mod = write(tmp_path, {"texture-mappings.txt.txt": "[mission]\na: b", "textures/b.png": None})
    assert "Rename it" in run("init", mod).stdout
    assert "misnamed-mappings" in rules(modpipe.check(mod))
    write(mod, {"texture-mappings.txt": ""})
    assert "misnamed-mappings" in rules(modpipe.check(mod))


@pytest.mark.parametrize("character", ["\u202e", "\x85", "\x9b", "\u2066", "\u200f", "\u2028"])
def test_no_name_in_a_pack_has_an_invisible_character(tmp_path, character):
    assert "invisible" in refusal(make_mod(tmp_path, files={f"readme {character}exe.txt": ""})).message


@given(st.text(min_size=1))
def test_file_names_are_reversible(name):
    assert texture_name(file_stem(name)) == name


def test_diff_reads_a_mod_that_was_once_built_into_itself(tmp_path):
    old, new = (write(tmp_path / name, {"textures/a.png": None}) for name in ("old", "new"))
    modpipe.build(new, new)
    write(new, {"textures/a.png": picture((1, 2, 3))})
    assert [change.texture for change in modpipe.diff(old, new).changes] == ["a"]


def test_diff_tells_the_key_colour_from_plain_transparency(tmp_path):
    old = make_mod(tmp_path / "old", textures={"door.png": picture((*KEY_COLOUR, 0))})
    new = make_mod(tmp_path / "new", textures={"door.png": picture((0, 0, 0, 0))})
    assert len(modpipe.diff(old, new).changes) == 1


@pytest.mark.parametrize("packing", [(), ("old",), ("old", "new")])
def test_diff_lists_the_other_files(tmp_path, packing):
    sides = {
        "old": make_mod(tmp_path / "old", files={"readme.txt": "1", "a.wav": "", "same.wav": ""}),
        "new": make_mod(
            tmp_path / "new", files={"readme.txt": "2", "b.ogg": "", "same.wav": "", "id_rsa": ""}
        ),
    }
    for side in packing:
        modpipe.pack(sides[side], tmp_path / f"{side}.zip")
        sides[side] = tmp_path / f"{side}.zip"
    assert run("diff", *sides.values(), "--format", "markdown").stdout == (
        "### Other files\n\n- Added: `b.ogg`\n- Changed: `readme.txt`\n- Removed: `a.wav`\n"
    )


@pytest.mark.parametrize("zipped", [False, True])
def test_diff_goes_by_what_a_pack_holds_now(tmp_path, zipped):
    mod, out = (
        make_mod(tmp_path, textures=["a.png", "b.png", "c.png"], files={"x.ogg": "1"}),
        tmp_path / "out",
    )
    modpipe.pack(mod, out, format="tga")
    write(
        out / "mods/m",
        {"textures/a.tga": picture((9, 9, 9), kind="tga"), "x.ogg": "2", "textures/d.png": None},
    )
    (out / "mods/m/textures/b.tga").unlink()
    difference = modpipe.diff(mod, shutil.make_archive(out, "zip", out) if zipped else out)
    assert [(one.texture, one.change) for one in difference.changes] == [("a", "changed"), ("b", "removed")]
    assert [(one.file, one.change) for one in difference.files] == [
        ("textures/d.png", "added"),
        ("x.ogg", "changed"),
    ]


def test_diff_names_the_loss_of_glow(tmp_path):
    old = make_mod(tmp_path / "old", textures=["a.png", "a_mtl.png"])
    new = make_mod(tmp_path / "new", textures=["a.png"])
    assert "changed a (no longer glows)" in run("diff", old, new).stdout


def test_conversion_alone_is_no_change_but_shrinking_is(tmp_path):
    mod = SAMPLES / "mods/reactor"
    modpipe.pack(mod, tmp_path / "dds.zip", format="dds")
    modpipe.pack(mod, tmp_path / "small.zip", max_size=16)
    assert modpipe.diff(mod, tmp_path / "dds.zip").changes == []
    assert modpipe.diff(mod, tmp_path / "small.zip").changes != []


def test_a_doom_texture_for_another_iwad_ships_but_a_typo_is_reported(tmp_path):
    write(tmp_path, {"doom2.wad": doom_files.iwad()})
    mod = make_mod(tmp_path, textures=["comptall.png", "plainn.png"])
    assert "hires/comptall.png" in packed(mod, root="")
    [warning] = [one for one in modpipe.check(mod) if one.severity == "warning"]
    assert "Did you mean PLAIN.png?" in warning.hint


def test_exported_pictures_count_as_replaced_only_once_they_are_painted(tmp_path):
    mod = make_mod(small_games.quake(tmp_path))
    modpipe.export(mod, mod, level="start", still_stock=True)
    write(mod, {"textures/lamp.png": picture()})
    assert (mod / "textures/wall.png").exists()
    assert modpipe.resolve(mod, "start").coverage.replaced == 1
    modpipe.export(mod, tmp_path / "left", level="start", still_stock=True)
    assert (tmp_path / "left/textures/wall.png").exists() and not (
        tmp_path / "left/textures/lamp.png"
    ).exists()


def test_a_texture_named_by_its_path_is_exported_under_a_name_that_replaces_it(tmp_path):
    paths = ["textures/base/concrete01.png", "textures/base/twin.png", "textures/cave/twin.png"]
    level = doom_files.wad(doom_files.udmf_map("MAP01", doom_files.textmap(paths)))
    write(tmp_path, {"doom2.wad": doom_files.iwad()})
    mod = make_mod(
        tmp_path,
        files={"own.pk3": doom_files.pk3({"maps/map01.wad": level, **dict.fromkeys(paths, picture())})},
    )
    modpipe.export(mod, mod, level="map01", still_stock=True)
    names = ["concrete01.png", "textures%2Fbase%2Ftwin.png", "textures%2Fcave%2Ftwin.png"]
    assert set(names) <= set(snapshot(mod / "textures"))
    assert not any(name.startswith("hires") for name in packed(mod, root=""))
    write(mod / "textures", dict.fromkeys(names, picture((1, 2, 3), (8, 8))))
    assert modpipe.resolve(mod, "map01").coverage.replaced == 3
    assert sum(name.startswith("hires-by-name/") for name in packed(mod, root="")) == 3
