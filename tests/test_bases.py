"""Mods and packs beneath a mod."""

import io
import json
import shutil

import pytest
from PIL import Image

import modpipe
from tests import small_games as games
from tests.browsers import card, expect, expect_cards, expect_colour
from tests.games import doom_files
from tests.small_games import enlarged, rock, shown
from tests.support import encoded, make_mod, picture, rules, run, snapshot, write
from tests.test_pack import opened, packed, refusal
from tests.test_preview import serving
from tests.test_watch import watching

RED, GREEN, BLUE = (picture(colour) for colour in [(255, 0, 0), (0, 255, 0), (0, 0, 255)])


def on(*bases):
    return {"modpipe.toml": f"base = {json.dumps(bases)}"}


@pytest.fixture
def stack(tmp_path):
    """`m` lies on `hires` and a pack; `hires` lies on `old`."""
    mods = tmp_path / "mods"
    lines = {"texture-mappings.txt": "[mission]\na: my wall\nb: my wall", "textures/my wall.png": GREEN}
    write(mods / "hires", {**lines, "LICENSE.txt": "Theirs", "music/a.ogg": "1", **on("../old")})
    write(mods / "old", {"textures/c.png": GREEN, "textures/never used.png": None})
    lights = write(
        tmp_path / "lights", {f"textures/{name}.png": BLUE for name in "abcd"} | {"readme.txt": "Hi"}
    )
    modpipe.pack(lights, mods / "lights.zip")
    return make_mod(tmp_path, "", {"a.png": RED}, on("../hires", "..\\Lights.zip"))


def test_the_highest_layer_wins_and_the_manifest_names_it(stack, tmp_path):
    manifest = modpipe.build(stack, tmp_path / "out")
    assert {key: (one.layer, one.frames[0].file) for key, one in manifest.mission.textures.items()} == {
        "a": ("m", "mods/m/textures/a.png"),
        "b": ("hires", "mods/hires/textures/my wall.png"),
        "c": ("old", "mods/old/textures/c.png"),
        "d": ("lights.zip", "mods/lights.zip/textures/d.png"),
    }
    assert manifest.diagnostics == []


def test_explain_shows_who_lost(stack):
    steps = [(step.layer, step.outcome) for step in modpipe.explain(stack, "a").steps]
    assert steps[:3] == [("m", "won"), ("hires", "lost"), ("lights.zip", "lost")]
    assert "lost  line 2 of hires: a: my wall" in run("explain", stack, "a").stdout


def test_a_pack_has_only_the_mods_own_files_and_says_what_comes_first(stack, tmp_path):
    assert sorted(packed(stack)) == ["texture-mappings.txt", "textures/a.png"]
    assert (
        "First install lights.zip, then old, then hires" in modpipe.pack(stack, tmp_path / "m.zip").install[0]
    )


def test_a_merged_pack_has_every_winner_and_each_licence(stack, tmp_path):
    files = packed(stack, merge=True)
    assert {name: files[name] for name in files if name.endswith(".png")} == {
        "textures/a.png": RED,
        "textures/my wall.png": GREEN,
        "textures/c.png": GREEN,
        "textures/d.png": BLUE,
    }
    assert (
        files["licences/hires/LICENSE.txt"] == b"Theirs" and files["licences/lights.zip/readme.txt"] == b"Hi"
    )
    assert "music/a.ogg" in files


def test_a_change_in_any_layer_is_built(stack, tmp_path):
    for _ in range(3):
        modpipe.build(stack, tmp_path / "out")
    write(tmp_path, {"lights/textures/e.png": None, "mods/old/textures/f.png": None})
    modpipe.pack(tmp_path / "lights", tmp_path / "mods/lights.zip")
    assert modpipe.build(stack, tmp_path / "out").mission.textures.keys() == set("abcdef")
    modpipe.build(stack, tmp_path / "clean")
    assert snapshot(tmp_path / "out") == snapshot(tmp_path / "clean")


def test_a_fault_in_a_base_is_told_at_its_own_line_and_stops_only_a_merged_pack(stack, tmp_path):
    write(tmp_path, {"mods/hires/texture-mappings.txt": "[mission]\nb: gone"})
    assert [(one.rule, one.file) for one in modpipe.check(stack)] == [
        ("missing-file", "mods/hires/texture-mappings.txt")
    ]
    assert [modpipe.pack(stack, tmp_path / "m.zip", merge=merge).written for merge in (False, True)] == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("base", "words"),
    [
        ("../m", "circle: m, hires, old, m"),
        (".", "circle"),
        ("../gone", "../gone does not exist"),
        ("..", "holds old itself"),
        ("..\textures", "single quotes"),
        ("//host/x", "network"),
    ],
)
def test_a_circle_or_a_missing_base_is_a_clear_error(stack, base, words):
    write(stack.parent / "old", on(base))
    assert words in run("check", stack, status=2).stderr


@pytest.mark.parametrize("way", ["path", "link"])
def test_a_base_reaches_no_private_file(tmp_path, way):
    private = write(tmp_path / "private", {"textures/a.png": None})
    mod = make_mod(tmp_path / "game", files=on("../../../private" if way == "path" else "link"))
    if way == "link":
        (mod / "link").symlink_to(private, target_is_directory=True)
    assert (
        "outside the trusted folders"
        in run("pack", mod, "-o", tmp_path / "m.zip", "--merge", status=2).stderr
    )
    assert "textures/a.png" in packed(mod, merge=True, allow=[private])


@pytest.fixture
def glowing_base(tmp_path):
    games.quake(tmp_path)
    art = {"wall.png": encoded(enlarged(shown(rock(7)))), "wall_glow.png": picture((0, 255, 0), (128, 128))}
    write(tmp_path / "mods/hires/textures", art | {"tower/wall.png": BLUE, "wall_norm.png": RED})
    return tmp_path


@pytest.mark.parametrize(("seed", "resembles"), [(7, True), (8, False)])
def test_a_texture_gets_a_lower_layers_maps_only_if_it_resembles_that_picture(glowing_base, seed, resembles):
    repaint = enlarged(shown(rock(seed)), 6).point(lambda value: value + 20)
    mod = make_mod(glowing_base, "", {"wall.png": encoded(repaint)}, on("../hires"))
    (frame,) = modpipe.build(mod, glowing_base / "out").mission.textures["wall"].frames
    assert bool(frame.emissive) == resembles
    glow = packed(mod, root="").get("textures/wall_glow.tga")
    normal = packed(mod, root="").get("textures/wall_norm.tga")
    assert normal is None if resembles else Image.open(io.BytesIO(normal)).getpixel((0, 0)) == (128, 128, 255)
    if resembles:  # the installed base supplies it
        assert glow is None and "textures/wall_glow.tga" in packed(mod, root="", merge=True)
    else:  # or the engine would find the base's
        assert Image.open(io.BytesIO(glow)).getbbox() is None


def test_a_saved_page_has_a_bases_pictures_and_maps_only_if_it_is_merged(glowing_base):
    write(glowing_base, {"mods/hires/textures/lamp.png": BLUE})
    repaint = enlarged(shown(rock(7)), 6).point(lambda value: value + 20)
    mod = make_mod(glowing_base, "", {"wall.png": encoded(repaint)}, on("../hires"))

    def views(*options):
        run("preview", mod, "--out", glowing_base / "site", *options)
        return sorted(path.stem.rpartition("-")[2] for path in glowing_base.glob("site/**/*.webp"))

    merged = views("--merge")
    assert merged.count("full") == 2 and {"glow", "normal"} <= set(merged)
    own = views()
    assert own.count("full") == 1 and not {"glow", "normal"} & set(own)


def test_a_pack_also_covers_the_levels_for_which_its_base_has_a_texture(glowing_base):
    files = packed(make_mod(glowing_base, "", {"wall.png": RED}, on("../hires")), root="")
    assert files["textures/tower/wall.tga"] == files["textures/wall.tga"]


def test_a_mod_that_holds_an_unpacked_pack_ships_the_winner_only(tmp_path):
    write(tmp_path, {"doom2.wad": doom_files.iwad()})
    theirs = {"hires/walls/PLAIN.png": BLUE, "brightmaps/auto/PLAIN.png": None, "hires/walls/LAMP.png": BLUE}
    mod = make_mod(tmp_path, "", {"PLAIN.png": picture((255, 0, 0), (64, 64))}, theirs)
    assert [name for name in sorted(packed(mod, root="")) if name.endswith(".png")] == [
        "hires-by-name/textures/plain.png",
        "hires/walls/LAMP.png",
    ]
    assert "mods/m/hires/walls/PLAIN.png" in [
        one.file for one in modpipe.pack(mod, tmp_path / "m.pk3").left_out
    ]


@pytest.mark.parametrize("zipped", [False, True])
def test_a_base_may_be_in_an_engines_layout(tmp_path, zipped):
    write(tmp_path, {"doom2.wad": doom_files.iwad(), "mods/theirs/hires/walls/PLAIN.png": BLUE})
    base = (
        shutil.make_archive(tmp_path / "mods/theirs", "zip", tmp_path / "mods/theirs")
        if zipped
        else "../theirs"
    )
    mod = make_mod(tmp_path, files=on(base))
    assert modpipe.resolve(mod).textures["plain"].layer == "theirs" + ".zip" * zipped
    assert rules(modpipe.check(mod)) == []


def zipped(folder):
    """Replaces a folder with a zip that holds it."""
    shutil.make_archive(folder, "zip", folder.parent, folder.name)
    shutil.rmtree(folder)


def test_a_base_folder_with_jpegs_is_read_as_a_pack(tmp_path):
    games.quake(tmp_path)
    (tmp_path / "mods/theirs/textures").mkdir(parents=True)
    Image.new("RGB", (64, 64)).save(tmp_path / "mods/theirs/textures/wall.jpg")
    assert modpipe.resolve(make_mod(tmp_path, files=on("../theirs"))).textures["wall"].layer == "theirs"


def test_the_lines_of_a_zipped_mod_find_its_own_files(tmp_path):
    lines = "[mission]\na: mods/theirs/art/x"
    zipped(write(tmp_path / "mods/theirs", {"texture-mappings.txt": lines, "art/x.png": None}))
    (tmp_path / "mods/theirs.zip").rename(tmp_path / "mods/theirs-1.2.zip")
    assert (
        modpipe.resolve(make_mod(tmp_path, files=on("../theirs-1.2.zip"))).textures["a"].status == "replaced"
    )


def test_a_damaged_file_in_a_zipped_base_is_named_and_stops_a_merged_pack(tmp_path):
    games.quake(tmp_path)
    zipped(write(tmp_path / "mods/theirs", {"textures/wall.png": None, "textures/lamp.png": b"junk"}))
    mod = make_mod(tmp_path, files=on("../theirs.zip"))
    assert [one.file for one in modpipe.check(mod)] == ["mods/theirs.zip/theirs/textures/lamp.png"]
    assert not modpipe.pack(mod, tmp_path / "m.zip", merge=True).written
    assert modpipe.pack(mod, tmp_path / "m.zip").written


@pytest.mark.parametrize("base", ["../theirs.zip", "../imported"])
def test_a_base_tells_the_game_unless_the_mod_is_for_another(tmp_path, base):
    zipped(write(tmp_path / "mods/theirs", {"hires/PLAIN.png": None}))
    modpipe.import_pack(tmp_path / "mods/theirs.zip", tmp_path / "mods/imported")
    mod = make_mod(tmp_path, "", ["lamp.png"], on(base))
    assert modpipe.pack(mod, tmp_path / "m.zip").target == "gzdoom"
    assert f"the base {base} cannot be used" in run("check", mod, "--game", "quake", status=2).stderr


@pytest.mark.parametrize("out", ["lights.zip", "hires/new"])
def test_a_pack_is_never_written_over_a_base(stack, out):
    before = snapshot(stack.parent)
    assert "bases" in run("pack", stack, "-o", stack.parent / out, status=2).stderr
    assert snapshot(stack.parent) == before


@pytest.mark.parametrize("poll", [False, True])
def test_watch_follows_every_layer(stack, tmp_path, poll):
    write(tmp_path, {"mods/loose/mods/descent/textures/e.tga": None})
    with watching(stack, tmp_path / "out", poll=poll) as caught_up:
        write(tmp_path, {"mods/old/textures/c.png": RED, "lights/textures/f.png": None})
        caught_up()
        modpipe.pack(tmp_path / "lights", tmp_path / "mods/lights.zip")
        assert "f" in caught_up().mission.textures
        write(stack.parent / "old", on("../loose"))
        assert caught_up().mission.textures["e"].layer == "loose"
        write(tmp_path, {"mods/loose/mods/descent/textures/g.tga": None})
        assert "g" in caught_up().mission.textures


def test_the_preview_filters_by_layer_and_outlasts_a_missing_base(page, stack, tmp_path):
    with serving(stack) as site:
        page.goto(site.url)
        page.select_option("#layer", "lights.zip")
        expect_cards(page, "d")
        card(page, "d").click()
        expect_colour(page, (0, 0, 255))
        (stack.parent / "lights.zip").rename(tmp_path / "away.zip")
        expect(page.locator("body")).to_contain_text("does not exist")
        (tmp_path / "away.zip").rename(stack.parent / "lights.zip")
        expect(page.locator("body")).not_to_contain_text("does not exist", use_inner_text=True)
        page.select_option("#layer", "hires")
        card(page, "b").click()
        expect(page.locator("#detail")).to_contain_text("lights.zip")


def installed(folder, *packs):
    for pack in packs:
        shutil.unpack_archive(pack, folder)
    return folder


def seen(game, name, level):
    """The bytes of each texture's first file."""
    textures = modpipe.resolve(game / "mods" / name, level).textures
    return {key: (game / one.frames[0].file).read_bytes() for key, one in textures.items() if one.frames}


def test_a_d2x_xl_pack_shows_its_bases_though_the_engine_reads_one_mapping_file(stack, tmp_path):
    write(tmp_path, {"mods/hires/textures/level02/my wall.png": BLUE})
    result = modpipe.pack(stack, tmp_path / "m.zip")
    assert rules(result.diagnostics) == [] and "mods/hires, mods/lights" in result.install[1]
    player = installed(tmp_path / "player", tmp_path / "mods/lights.zip", tmp_path / "m.zip")
    for name in "hires", "old":
        shutil.copytree(tmp_path / "mods" / name, player / "mods" / name)
    assert seen(player, "m", 1) == {"a": RED, "b": GREEN, "c": GREEN, "d": BLUE}
    assert seen(player, "m", 2) == {"a": RED, "b": BLUE, "c": GREEN, "d": BLUE}
    modpipe.import_pack(tmp_path / "m.zip", tmp_path / "again/mods/m")
    assert seen(tmp_path / "again", "m", 2) == {"a": RED} and not modpipe.check(tmp_path / "again/mods/m")


@pytest.mark.parametrize("target", ["d2x-xl", "d2x-xl-1"])
def test_a_d2x_xl_pack_and_its_base_can_share_the_missions_folder(tmp_path, target):
    games.descent(tmp_path)
    frames = {f"textures/door#{number}.png": GREEN for number in (0, 1)}
    theirs = {"texture-mappings.txt": "[mission]\nlamp: my wall", "textures/my wall.png": GREEN}
    modpipe.pack(write(tmp_path / "mods/a", theirs | frames), tmp_path / "mods/a.zip", target=target)
    mod = make_mod(tmp_path, "[mission]\nrock: my wall", {"my wall.png": RED}, on("../a.zip"))
    assert not any("rename" in line for line in modpipe.pack(mod, tmp_path / "m.zip").install)
    player = installed(tmp_path / "player", tmp_path / "mods/a.zip", tmp_path / "m.zip")
    colours = {key: opened(data).getpixel((0, 0))[:3] for key, data in seen(player, "descent", 1).items()}
    assert [colours[key] for key in ("rock", "lamp", "door")] == [(255, 0, 0), (0, 255, 0), (0, 255, 0)]


def test_a_bases_file_that_no_line_can_name_stops_an_unmerged_d2x_xl_pack(stack):
    write(
        stack.parent / "old", {"texture-mappings.txt": "[mission]\nc: t\u00fcr", "textures/t\u00fcr.png": RED}
    )
    assert "--merge" in refusal(stack).hint
    assert packed(stack, merge=True)["textures/tur 2.png"] == RED
