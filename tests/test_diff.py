"""`diff` between mods, manifests and packs."""

import json
import os
import shutil
import struct
import tracemalloc
import zipfile

import pytest

import modpipe
from tests.games import descent_files
from tests.support import SAMPLES, indexed, make_mod, picture, run, write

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


def test_an_edit_inside_a_pog_is_a_change(tmp_path):
    def release(name, index):
        descent_files.write(tmp_path / name, descent_files.d2_files())
        art = {2: descent_files.Image("x", index), 1: descent_files.Image("y", 5)}
        return make_mod(tmp_path / name, files={"d2leva-1.pog": descent_files.pog(art)})

    found = changes(release("old", 7), release("new", 8))
    assert [(level, change) for level, _, change in found] == [("level01", "changed")]
