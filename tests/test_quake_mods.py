"""Quake mods whose textures are not all in the maps at hand."""

import zipfile

import pytest

import modpipe
from tests.games.doom_files import pk3
from tests.games.quake_files import GFX, bsp, miptex, pak, walls
from tests.scenes import Glb
from tests.support import make_mod, picture, rules, write


@pytest.fixture
def game(tmp_path):
    return write(tmp_path / "Quake", {"id1/pak0.pak": pak(GFX | {"maps/e1m1.bsp": bsp(["wall"])})})


def packed(mod):
    result = modpipe.pack(mod, out := mod.parent / "out.zip")
    with zipfile.ZipFile(out) as archive:
        return [name for name in archive.namelist() if name.endswith(".tga")], rules(result.diagnostics)


@pytest.mark.parametrize(
    "slot",
    [
        miptex("mine", size=(0, 0)),
        miptex("mine", size=(16, 0)),
        miptex("mine", None),
        miptex("mine")[:24] + b"\xff" * 16,
        miptex("mine")[:40],
        miptex("mine")[:60],
        miptex("mine")[:280],
    ],
    ids=["no size", "no height", "offset 0", "offset -1", "only a header", "few pixels", "most pixels"],
)
@pytest.mark.parametrize(("line", "file"), [("", "mine.png"), ("[mission]\nmine: art", "art.png")])
def test_a_texture_without_its_pixels_is_replaced_and_packed(game, slot, line, file):
    mod = make_mod(game, line, [file], {"maps/m.bsp": bsp(["wall", None, slot])})
    resolved = modpipe.resolve(mod, "m")
    assert resolved.textures["mine"].status == "replaced"
    assert (resolved.coverage.replaced, resolved.coverage.used) == (1, 2)
    assert modpipe.check(mod) == []
    assert packed(mod) == (["textures/mine.tga"], [])


@pytest.mark.parametrize("installed", [True, False])
def test_maps_in_a_pk3_are_levels(game, tmp_path, installed):
    archive = pk3({"maps/m.bsp": bsp(["mine"]), "textures/other.png": picture()})
    mod = make_mod(game if installed else tmp_path, "[m]\nmine: art", ["art.png"], {"maps.pk3": archive})
    assert rules(modpipe.check(mod)) == []
    assert packed(mod) == (["textures/m/mine.tga"], [])


@pytest.mark.parametrize("replaced", [True, False])
def test_a_pk3s_map_is_a_scene_with_the_pk3s_textures(game, tmp_path, replaced):
    files = {"maps/m.bsp": walls(["mine"])} | ({"textures/mine.png": picture((9, 9, 9))} if replaced else {})
    write(tmp_path, {"maps.pk3": pk3(files)})
    modpipe.export(tmp_path / "maps.pk3", tmp_path / "out", level="m", scene=True, game_dir=game)
    shown = Glb(tmp_path / "out/scenes/m.glb").colour("mine").getpixel((0, 0))
    assert shown == ((9, 9, 9, 255) if replaced else (1, 254, 7, 255))


def test_textures_for_maps_that_the_artist_lacks_are_packed(game):
    mod = make_mod(game, "", ["wal.png", "#goo.png", "AD_Tears/brick.png", "an old sketch.png"])
    found = modpipe.check(mod)
    assert rules(found) == ["unknown-texture", "unused-file"]
    assert rules(found, "info") == ["for-other-maps"] * 2
    assert list(modpipe.resolve(mod, "e1m1").textures) == ["wall"]
    assert sorted(packed(mod)[0]) == ["textures/#goo.tga", "textures/AD_Tears/brick.tga", "textures/wal.tga"]


def test_a_typo_in_a_line_or_a_heading_still_gets_its_warning(game):
    found = modpipe.check(make_mod(game, "[mission]\nwal: art\n[e1n1]\nwall: art", ["art.png"]))
    assert [(one.rule, one.line) for one in found] == [("unknown-texture", 2), ("unknown-level", 3)]
