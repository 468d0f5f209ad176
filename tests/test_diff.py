"""`diff` between mods, manifests and packs."""

import json
import os
import shutil
import struct
import tempfile
import tracemalloc
import zipfile
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import modpipe
from tests import small_games as games
from tests.games import descent_files
from tests.support import SAMPLES, encoded, indexed, make_mod, picture, run, write
from tests.test_import import GAMES, repaints

RED, GREEN, BLUE = (picture(colour) for colour in [(255, 0, 0), (0, 255, 0), (0, 0, 255)])


def changes(old, new, **options):
    return [(c.level, c.texture, c.change) for c in modpipe.diff(old, new, **options).changes]


@pytest.fixture
def releases(tmp_path):
    old = make_mod(
        tmp_path / "old", "[mission]\nd: my wall", {"a.png": RED, "b.png": RED, "my wall.png": BLUE}
    )
    textures = {
        "a.png": GREEN,
        "c.png": RED,
        "moved here.png": BLUE,
        "level02/a.png": RED,
        "level03/d.png": RED,
    }
    return old, make_mod(tmp_path / "new", "[mission]\nd: moved here\n[level4]\nd: c", textures)


@pytest.mark.parametrize("old_as", ["mod", "manifest", "output", "zip", "folder"])
@pytest.mark.parametrize("new_as", ["mod", "manifest", "zip"])
def test_changes_are_the_same_whatever_is_compared(releases, old_as, new_as):
    def edition(mod, kind):
        place = mod.parents[1] / {"zip": "m.zip", "mod": "mods/m"}.get(kind, "out")
        if kind != "mod":
            (modpipe.pack if kind in ("zip", "folder") else modpipe.build)(mod, place)
        return place / "manifest.json" if kind == "manifest" else place

    assert changes(edition(releases[0], old_as), edition(releases[1], new_as)) == [
        ("mission", "a", "changed"),
        ("mission", "b", "removed"),
        ("level04", "d", "changed"),
    ]


def test_a_level_that_starts_or_stops_overriding_is_listed(tmp_path):
    old = make_mod(tmp_path / "old", "", {"a.png": RED, "level01/a.png": BLUE})
    new = make_mod(tmp_path / "new", "", {"a.png": RED, "slevel01/b.png": BLUE})
    assert changes(old, new) == [("slevel01", "b", "added"), ("level01", "a", "changed")]


def test_the_same_pixels_in_another_format_are_no_change(tmp_path):
    old = make_mod(tmp_path / "old", "", {"a.png": RED, "b.png": picture((1, 2, 3, 0))})
    new = make_mod(
        tmp_path / "new", "", {"a.tga": picture((255, 0, 0), kind="tga"), "b.png": picture((9, 9, 9, 0))}
    )
    assert run("diff", old, new).stdout == "Players will see no change.\n"


def test_a_change_of_glow_alone_is_a_change(tmp_path):
    art = {"a.png": indexed([10, 240])}
    old = make_mod(tmp_path / "old", "", art, {"modpipe.toml": 'fullbright = "240"'})
    new = make_mod(tmp_path / "new", "", art, {"modpipe.toml": 'fullbright = "10"'})
    assert changes(old, new) == [("mission", "a", "changed")]
    write(new, {"modpipe.toml": 'fullbright = "240"\nencoding = "colour"'})
    assert changes(old, new) == []


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"format": "tga"},
        {"emissive": True},
        {"target": "d2x-xl-1"},
        {"target": "d2x-xl-1", "emissive": True},
    ],
    ids=str,
)
def test_a_pack_does_not_differ_from_its_mod(tmp_path, options):
    modpipe.pack(SAMPLES / "mods/reactor", tmp_path / "reactor.zip", **options)
    assert changes(SAMPLES / "mods/reactor", tmp_path / "reactor.zip") == []


WITHOUT_OWN_FILE = {"quake": "sky1", "gzdoom": "../patches/bulb"}  # for its glow, or for its picture
FORMATS = {"tfe": [None], "d2x-xl-1": ["tga"]}


@pytest.mark.parametrize(
    ("target", "format"), [(one, kind) for one in GAMES for kind in FORMATS.get(one, ["png", "tga", "dds"])]
)
@settings(max_examples=6, phases=[Phase.generate])
@given(st.data(), st.sampled_from(["alone", "on a base", "merged"]))
def test_no_mod_differs_from_its_own_pack(target, format, data, stacking):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        textures = repaints(folder, target, data)
        first, files = next(iter(textures)), {"README.md": "Mine."}
        if data.draw(st.booleans()):
            textures[f"{first[:-4]}_norm.png"] = picture((128, 128, 255))
        if target in WITHOUT_OWN_FILE and data.draw(st.booleans()):
            textures[f"{WITHOUT_OWN_FILE[target]}.png"] = indexed([1, 200, 240, 255], 2)
        if stacking != "alone":
            # The same picture in both layers borrows the base's maps.
            beneath = repaints(folder, target, data) | {
                first: textures[first],
                f"{first[:-4]}_spec.png": BLUE,
            }
            lower = {f"textures/{file}": art for file, art in beneath.items()}
            write(folder / "mods/lower", {**lower, "texture-mappings.txt": "", "LICENSE": "Theirs."})
            files["modpipe.toml"] = 'base = ["../lower"]'
        mod = make_mod(folder, textures=textures, files=files)
        packed = modpipe.pack(mod, folder / "m.zip", target=target, format=format, merge=stacking == "merged")
        assert packed.written, packed.diagnostics
        for sides in (mod, folder / "m.zip"), (folder / "m.zip", mod):
            found = modpipe.diff(*sides)
            assert (found.changes, found.files) == ([], [])


@pytest.mark.parametrize(
    ("target", "stem"),
    [("quake", "sky1"), ("quake", "#lava1"), ("gzdoom", "../patches/bulb"), ("tfe", "sign")],
)
def test_what_has_no_file_of_its_own_in_a_pack_is_compared_all_the_same(tmp_path, target, stem):
    GAMES[target](tmp_path)
    mod = make_mod(tmp_path, "", {f"{stem}.png": RED, f"{stem}_glow.png": GREEN})
    assert modpipe.pack(mod, tmp_path / "m.zip").written
    assert changes(tmp_path / "m.zip", mod) == []
    for suffix, what in ("_glow", "glow"), ("", "picture, glow"):
        write(mod, {f"textures/{stem}{suffix}.png": BLUE})
        assert [change.what for change in modpipe.diff(tmp_path / "m.zip", mod).changes] == [what]


def test_unpainted_art_and_restored_holes_count_as_the_player_sees_them(tmp_path):
    games.descent(tmp_path)
    doors = [games.enlarged(games.shown(games.door(gap))) for gap in (2, 8)]
    mod = make_mod(tmp_path, "", {f"door#{number}.png": encoded(door) for number, door in enumerate(doors)})
    modpipe.export(tmp_path, tmp_path / "stock", names=["rock"])
    shutil.copy(tmp_path / "stock/textures/rock.png", mod / "textures")
    modpipe.build(mod, tmp_path / "built")
    assert modpipe.pack(mod, tmp_path / "m.zip").written
    modpipe.import_pack(tmp_path / "m.zip", tmp_path / "mods/new")
    assert all(changes(mod, tmp_path / other) == [] for other in ("built", "m.zip", "mods/new"))


def test_formats(releases):
    assert "  removed b\n" in run("diff", *releases).stdout
    assert json.loads(run("diff", *releases, "--json").stdout)["changes"][1]["new"] is None
    write(releases[1], {"texture-mappings.txt": "[mission]\nd: moved here\n`<b>: c"})
    notes = run("diff", *releases, "--format", "markdown").stdout
    assert notes == "### All levels\n\n- Added: `` `<b> ``\n- Changed: `a`\n- Removed: `b`\n"


@pytest.mark.parametrize("name", ["absent", "empty", "junk.json", "foreign.zip"])
def test_what_is_no_edition_is_refused(releases, tmp_path, name):
    (tmp_path / "empty").mkdir()
    write(tmp_path, {"junk.json": '{"format": 1}'})
    shutil.make_archive(tmp_path / "foreign", "zip", tmp_path / "empty")
    assert f"{name} cannot be compared" in run("diff", tmp_path / name, releases[1], status=2).stderr


@pytest.mark.skipif(os.name != "posix", reason="needs named pipes")
def test_a_named_pipe_is_refused(releases, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert "not a file" in run("diff", tmp_path / "pipe", releases[0], status=2).stderr


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_zip_member_unpacks_to_no_more_than_it_claims(releases, tmp_path, method):
    modpipe.build(releases[0], tmp_path / "out")
    record = (tmp_path / "out/manifest.json").read_bytes() + b" " * (24 << 20)
    with zipfile.ZipFile(tmp_path / "pack.zip", "w", method) as archive:
        for file in (releases[0] / "textures").iterdir():
            archive.write(file, f"mods/m/textures/{file.name}")
        archive.writestr(".modpipe-pack.json", record)
    assert changes(tmp_path / "pack.zip", releases[0]) == []

    data = bytearray((tmp_path / "pack.zip").read_bytes())
    struct.pack_into("<I", data, data.rindex(b"PK\1\2") + 24, 100)
    write(tmp_path, {"pack.zip": data})
    tracemalloc.start()
    try:
        with pytest.raises(modpipe.ModpipeError, match="cannot be unpacked"):
            modpipe.diff(tmp_path / "pack.zip", releases[0])
        assert tracemalloc.get_traced_memory()[1] < len(record) / 2
    finally:
        tracemalloc.stop()


def test_a_levels_art_that_the_engine_ignores_is_no_change(tmp_path):
    descent_files.write(tmp_path, descent_files.d2_files())
    art = descent_files.pog({2: descent_files.Image("x", 7), 1: descent_files.Image("y", 5)})
    mod = make_mod(tmp_path, "", ["lamp.png"], {"d2leva-1.pog": art})
    assert any(entry.via == "pog" for entry in modpipe.resolve(mod, 1).textures.values())
    assert modpipe.pack(mod, tmp_path / "m.zip", target="d2x-xl-1").written
    assert changes(mod, tmp_path / "m.zip") == []


def test_an_edit_inside_a_pog_is_a_change(tmp_path):
    def release(name, index):
        descent_files.write(tmp_path / name, descent_files.d2_files())
        art = {2: descent_files.Image("x", index), 1: descent_files.Image("y", 5)}
        return make_mod(tmp_path / name, files={"d2leva-1.pog": descent_files.pog(art)})

    found = changes(release("old", 7), release("new", 8))
    assert [(level, change) for level, _, change in found] == [("level01", "changed")]
