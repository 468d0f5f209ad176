"""Real files against values from an independent reader, and against DeuTex."""

import hashlib
import json
import shutil
import struct
import subprocess
from pathlib import Path

import pytest
from PIL import Image

from modpipe.files.blob import Blob
from modpipe.files.disk import Disk
from modpipe.games import doom
from modpipe.games.doom import nodes
from modpipe.games.doom.archive import Archive
from modpipe.games.doom.maps import read_map
from modpipe.games.doom.wad import read_directory, read_wad
from tests.games import doom_files as f

FREEDOOM = Path("/usr/share/games/doom")
IWADS = ("freedoom1.wad", "freedoom2.wad")
DEUTEX = shutil.which("deutex") or shutil.which("deutex", path="/usr/games")


def digest(data, length=16):
    return hashlib.sha256(data).hexdigest()[:length]


def source(path):
    if not path.exists():
        pytest.skip(f"{path.name} is not installed")
    return doom.open_source(Disk(), str(path), None)


def archive_of(path, expected):
    blob, archive = Blob.of_file(Disk(), str(path)), Archive(path.name, str(path))
    read_wad(blob, archive)
    assert len(read_directory(blob)) == expected["lumps"]
    return archive


def node_sets(lumps, gl_lumps, level):
    for form, lump in nodes.find_formats(lumps, gl_lumps):
        tree = nodes.read_nodes(form, lump, lumps | gl_lumps, level)
        nodes.verify(tree, level)
        linedefs = [seg[-1] for seg in struct.iter_unpack(form.seg, tree.seg_data)]
        yield {
            "format": form.name,
            "lump": lump,
            "original_vertices": tree.vertices,
            "minisegs": linedefs.count(form.max_linedefs),
            **{name: getattr(tree, name) for name in ("new_vertices", "segs", "subsectors", "nodes")},
        }


def assert_map(lumps, gl_lumps, expected):
    level = read_map(lumps)
    assert (
        level.format.lower(),
        level.linedefs,
        level.vertices,
        sorted(level.walls),
        sorted(level.flats),
    ) == tuple(expected[key] for key in ("format", "linedefs", "vertices", "walls", "flats"))
    for found, wanted in zip(node_sets(lumps, gl_lumps, level), expected["node_sets"], strict=True):
        assert {key: value for key, value in wanted.items() if key != "payload"}.items() <= found.items()


def described(game, asset):
    found = f.picture(game, asset.key)
    assert found.size == asset.size()
    facts = {"name": asset.name, "width": found.width, "height": found.height}
    facts |= dict(zip(("left", "top"), found.offset or (0, 0), strict=True))
    if not asset.needs_palette:
        return facts | {"png": True, "rgba": digest(found.rgba().pixels)}
    glows = [index in game.palettes()[0].fullbright for index in range(256)]
    mask = found.pixels.translate(bytes(255 * glow for glow in glows))
    return facts | {
        "rgba": digest(f.visible(found)),
        "transparent": (found.alpha() or b"").count(0),
        "fullbright": mask.count(255),
        "mask": digest(mask),
        "patches": len(asset.details().get("patches", ())),
    }


def assert_art(game, expected):
    assert sorted(game.palettes()[0].fullbright) == expected["fullbright"]
    shades = game.palettes()[0].shades
    assert [i for i in range(256) if len({row[i] for row in shades}) == 1] == expected["constant_columns"]
    kinds = {}
    for kind, count in expected["counts"].items():
        facts = kinds[kind] = {a.name: described(game, a) for a in game.assets.values() if a.kind == kind}
        lines = "".join("{name} {width} {height} {rgba}\n".format(**one) for one in facts.values())
        assert (len(facts), digest(lines.encode(), 64)) == (count, expected["digests"][kind])
        for wanted in expected.get(kind) or expected[f"sample_{kind}"]:
            assert wanted.items() <= facts[wanted["name"]].items()
    assert sorted(kinds["textures"].keys() & kinds["flats"]) == expected["names_both_texture_and_flat"]
    assert len(kinds["textures"].keys() & kinds["patches"]) == expected["names_both_texture_and_patch"]
    played = [[game.assets[key] for key in animation.keys] for animation in game.animations()]
    found = [{"kind": frames[0].kind[:-1], "frames": [a.name for a in frames]} for frames in played]
    assert found == expected["animations"]


def assert_file(path, expected):
    game, archive = source(path), archive_of(path, expected)
    for name, wanted in expected["maps"].items():
        assert_map(archive.maps[name].lumps, {}, wanted)
    for name, (form, linedefs, _, *names) in expected.get("map_summary", {}).items():
        level = read_map(archive.maps[name].lumps)
        joined = f"{','.join(sorted(level.walls))};{','.join(sorted(level.flats))}".encode()
        assert [level.format.lower(), level.linedefs] == [form, linedefs]
        assert [len(level.walls), len(level.flats), digest(joined)] == names
    assert [level.upper() for level in game.levels] == list(expected.get("map_summary", expected["maps"]))
    if "counts" in expected:
        assert_art(game, expected)
    assert not game.problems


def test_sample_wads_match_the_expected_values(corpus):
    for name, expected in json.loads((corpus / "doom/expected.json").read_text())["files"].items():
        assert_file(corpus / "doom" / name, expected)


@pytest.mark.parametrize("name", IWADS)
def test_freedoom_matches_the_expected_values(corpus, name, monkeypatch):
    # The expected values have Freedoom 1's BIGDOOR7 as it is stored, without the ports' correction.
    monkeypatch.setattr("modpipe.games.doom.texturex._corrected", lambda name, height, parts: tuple(parts))
    expected = json.loads((corpus / "doom/expected.json").read_text())["debian_freedoom_0.12.1-2"][name]
    if not (FREEDOOM / name).exists() or digest((FREEDOOM / name).read_bytes(), 64) != expected["sha256"]:
        pytest.skip("Freedoom 0.12.1 is not installed")
    assert_file(FREEDOOM / name, expected)


def test_every_builders_nodes_match_the_expected_values(corpus):
    folder = corpus / "doom/nodes"
    everything = json.loads((folder / "expected.json").read_text())
    files = everything.pop("files")
    gwa = files.pop("gl_v2_separate.gwa")
    for name, expected in files.items():
        archive = archive_of(folder / name, expected)
        if name == "gl_v2_separate.wad":
            archive.gl_nodes = archive_of(folder / "gl_v2_separate.gwa", gwa).gl_nodes
            expected["node_sets"] += gwa["node_sets"]
        assert_map(archive.maps["MAP01"].lumps, archive.gl_nodes.get("MAP01", {}), everything | expected)
        *warnings, info = source(folder / name).findings()
        assert [found.rule for found in warnings] == ([] if expected["node_sets"] else ["missing-nodes"])
        for wanted in expected["node_sets"]:
            assert "{format} nodes in {lump} ({nodes} of".format(**wanted) in info.message


@pytest.mark.skipif(not DEUTEX, reason="deutex is not installed")
@pytest.mark.parametrize("name", IWADS)
def test_freedoom_looks_as_deutex_extracts_it(tmp_path, name):
    game = source(FREEDOOM / name)
    shutil.copyfile(FREEDOOM / name, tmp_path / "doom2.wad")
    (tmp_path / "out").mkdir()
    options = "-doom2 . -dir out -png -sprites -patches -flats -graphics -xtract doom2.wad"
    subprocess.run([DEUTEX, *options.split()], cwd=tmp_path, check=True, capture_output=True)
    files = {(path.parent.name, path.stem.replace("^", "\\")): path for path in tmp_path.glob("out/*/*.png")}
    ours = {(a.kind, a.name.lower()): a.key for a in game.assets.values() if a.kind != "textures"}
    assert files.keys() == ours.keys()
    del files["flats", "dummy2"]  # all index 247, which DeuTex takes for a hole even in a flat
    # Offsets are in a file's grAb chunk or in wadinfo.txt, and DeuTex leaves out those that are zero.
    rows = [line.lower().split() for line in (tmp_path / "out/wadinfo.txt").read_text().splitlines()]
    listed = {row[0]: (int(row[1]), int(row[2])) for row in rows if len(row) == 3 and row[0][0] != "#"}
    for (kind, lump), path in files.items():
        found = f.picture(game, ours[kind, lump])
        with Image.open(path) as image:
            assert (found.size, f.visible(found)) == (image.size, f.visible(image)), path
            grab = dict(chunk[:2] for chunk in image.private_chunks).get(b"grAb")
        offset = struct.unpack(">ii", grab) if grab else listed.get(lump, (0, 0))
        assert found.offset == (None if kind == "flats" else offset), path
