"""What users stored still opens. Release 0.1 wrote `released/` from the sample art, and 0.2 its lock."""

import shutil

import pytest

import modpipe
from tests.support import ROOT, SAMPLES, manifest_in, rules, snapshot
from tests.test_pack import packed


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(ROOT / "tests/released", tmp_path / "stored")


@pytest.fixture
def mod(stored, tmp_path):
    game = shutil.copytree(SAMPLES, tmp_path / "game", ignore=shutil.ignore_patterns("mods", "draw"))
    return shutil.copytree(stored / "mod", game / "mods/small")


def test_the_settings_give_the_same_maps_and_the_build_folder_is_taken_over(mod, stored):
    before, manifest = snapshot(stored / "build/emissive"), manifest_in(stored / "build")
    assert rules(modpipe.build(mod, stored / "build").diagnostics, "error") == []
    assert len(before) == 2 and snapshot(stored / "build/emissive") == before
    assert manifest_in(stored / "build")["mission"] == manifest["mission"]


@pytest.mark.parametrize("name", ["build", "build/manifest.json", "pack", "pack.zip"])
def test_a_manifest_or_pack_compares_as_equal_to_its_mod_until_that_changes(mod, stored, name):
    difference = modpipe.diff(stored / name, mod)
    assert (difference.changes, difference.files) == ([], [])
    (mod / "texture-mappings.txt").write_text("[mission]\nceil020: cage lamp")
    assert [change.texture for change in modpipe.diff(stored / name, mod).changes] == ["metl002"]


@pytest.mark.parametrize("name", ["pack", "pack.zip"])
def test_a_pack_is_replaced_by_a_new_one(mod, stored, name):
    assert modpipe.pack(mod, stored / name, name="small").written
    assert name != "pack" or not list((stored / name).rglob("*.tga"))


def test_exporting_again_keeps_the_painted_file_and_lists_the_earlier_ones(mod, stored):
    out = stored / "export"
    painted = (out / "textures/metl002.png").read_bytes()
    exported = modpipe.export(mod.parents[1], out, ["metl002", "ceil020"], rgba=True)
    assert [(found.rule, found.file) for found in exported.diagnostics] == [
        ("kept-edit", "textures/metl002.png")
    ]
    assert (out / "textures/metl002.png").read_bytes() == painted
    assert [image["name"] for image in manifest_in(out)["images"]] == ["ceil020", "metl002", "metl013"]


def test_an_export_packs_only_its_painted_file_even_without_the_game(stored):
    assert sorted(packed(stored / "export", "mods/export/")) == [
        "texture-mappings.txt",
        "textures/metl002.png",
    ]


def test_the_lock_fits_its_game_and_stands_in_for_it(mod, stored, tmp_path):
    for folder in mod, stored / "mod":
        shutil.copy(stored / "modpipe.lock", folder)
    assert "stale-lock" not in rules(modpipe.check(mod))
    with_game, alone = (modpipe.build(one, tmp_path / one.name) for one in (mod, stored / "mod"))
    assert alone == with_game and alone.levels
