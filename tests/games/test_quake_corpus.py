"""LibreQuake's files against the values of an independent reader."""

import json
from collections import Counter
from hashlib import sha256

import pytest

from modpipe.files.blob import Blob
from modpipe.files.disk import Disk
from modpipe.games import quake
from modpipe.games.mounts import GameFile
from modpipe.games.quake.archives import pak_entries, wad_entries
from modpipe.games.quake.bsp import Bsp
from modpipe.games.quake.palettes import read_colormap


@pytest.fixture(scope="module")
def folder(corpus):
    return corpus / "quake"


@pytest.fixture(scope="module")
def expected(folder):
    return json.loads((folder / "expected.json").read_text())["files"]


def opened(path):
    return quake.open_source(Disk(), str(path), None)


def blob(path):
    return Blob.of_file(Disk(), str(path))


def short(data):
    return sha256(data).hexdigest()[:16]


def describe(asset, palette):
    (picture,) = asset.pictures(palette.colours)
    entries = [
        picture.palette[at : at + 4] if picture.palette[at + 3] else bytes(4) for at in range(0, 1024, 4)
    ]
    lit = {index for index in palette.fullbright if entries[index][3]}
    glow = [entry[:3] if index in lit else bytes(3) for index, entry in enumerate(entries)]
    fullbright = sum(map(picture.pixels.count, lit))
    return {
        "name": asset.name,
        "width": picture.width,
        "height": picture.height,
        "fullbright": fullbright,
        "index255": picture.pixels.count(255),
        "indices": short(picture.pixels),
        "rgba": short(b"".join(map(entries.__getitem__, picture.pixels))),
        **({"glow": short(b"".join(map(glow.__getitem__, picture.pixels)))} if fullbright else {}),
    }


def test_every_texture(folder, expected):
    for name in (name for name in expected if "textures" in expected[name]):
        game = opened(folder / name)
        found = [describe(asset, game.palettes()[0]) for asset in game.assets.values()]
        assert (found, game.problems) == (expected[name]["textures"], [])


def test_empty_slots(folder, expected):
    for name in (name for name in expected if name.endswith(".bsp")):
        bsp = Bsp(GameFile.on_disk(Disk(), str(folder / name)))
        bsp.read_slots()
        assert (
            sorted(set(range(expected[name]["slots"])) ^ bsp.names.keys()) == expected[name]["missing_slots"]
        )


def test_pictures_and_font(folder, expected):
    game = opened(folder / "gfx.wad")
    font = game.assets.pop("conchars").pictures(b"")[0]
    assert sha256(font.pixels).hexdigest() == expected["gfx.wad"]["other"][0]["sha256"]
    found = [describe(asset, game.palettes()[0]) for asset in game.assets.values()]
    wanted = expected["gfx.wad"]["pictures"]
    assert [{key: one[key] for key in wanted[0]} for one in found] == wanted


def test_archive_directories(folder, expected):
    for name in (name for name in expected if name.endswith(".wad")):
        assert Counter(hex(kind) for kind, _ in wad_entries(blob(folder / name))) == expected[name]["types"]
    found = [
        (one.name, one.size, sha256(one.read()).hexdigest()) for one in pak_entries(blob(folder / "pak0.pak"))
    ]
    assert found == [(one["name"], one["size"], one["sha256"]) for one in expected["pak0.pak"]["members"]]


def test_palette_and_colormaps(folder, expected):
    colours = opened(folder / "pak0.pak").palettes()[0].colours
    for index, colour in expected["gfx/palette.lmp"]["entries"].items():
        assert list(colours[3 * int(index) :][:3]) == colour
    for name in ("gfx/colormap.lmp", "gfx/colormap-2023.lmp"):
        rows = read_colormap(blob(folder / name))
        constant = [index for index, column in enumerate(zip(*rows, strict=True)) if len(set(column)) == 1]
        assert (len(rows), constant) == (expected[name]["rows"], expected[name]["constant_columns"])
        assert {str(at): rows[0][at] for at in constant if rows[0][at] != at} == expected[name][
            "constant_but_remapped"
        ]
        assert colours[3 * rows[0][15]] < colours[3 * rows[-1][15]]


def test_as_a_game_folder_each_level_has_its_own_pixels(folder, expected, tmp_path):
    game = quake.find_data(Disk(), str(folder), str(tmp_path))
    assert game.complete and list(game.levels) == ["e3m1", "lq1m1", "b_bh100", "b_explob"]
    for level in game.levels:
        art = game.assets | game.own_art(level)
        textures = {one["name"].lower(): one["indices"] for one in expected[f"maps/{level}.bsp"]["textures"]}
        assert {key: short(art[key].pictures(b"")[0].pixels) for key in textures} == textures
        assert game.usage(level).shown <= textures.keys()
    assert game.usage("e3m1").extras == {f"+{frame}grk_but1" for frame in range(4)}  # its faces have +a
    assert not game.problems and opened(folder).assets.keys() == game.assets.keys()
