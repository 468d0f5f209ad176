import io
import json
from hashlib import sha256

import pytest
from PIL import Image

from modpipe.files.disk import Disk
from modpipe.games import terrain
from modpipe.games.terrain import game as terrain_game
from tests.games.fuzzing import survives_damage


def sheet(size=(6, 4), mode="RGB", kind="BMP"):
    """Each pixel's red is its x and its green its y."""
    image = Image.new("RGB", size)
    image.putdata([(x, y, 9) for y in range(size[1]) for x in range(size[0])])
    buffer = io.BytesIO()
    (image.quantize(method=Image.Quantize.MEDIANCUT) if mode == "P" else image.convert(mode)).save(
        buffer, kind
    )
    return buffer.getvalue()


def element(name="ROCK", **values):
    inner = "".join(f"<{tag}> {text} </{tag}>" for tag, text in ({"surface": "STONE"} | values).items())
    return f'<terrain id="{name}">{inner}</terrain>'


def rules(*elements):
    return "\n".join(["<rules><tilesize>2</tilesize><group>", *elements, "</group></rules>"])


@pytest.fixture
def cut_up(tmp_path):
    (tmp_path / "stone.BMP").write_bytes(sheet())

    def open_text(text, encoding="utf-8"):
        (tmp_path / "t.xml").write_bytes(text.encode(encoding))
        return terrain.open_source(Disk(), str(tmp_path / "t.xml"), None)

    return open_text


def test_faces_run_across_and_varieties_down(cut_up):
    game = cut_up(rules(element(width=3, passable="True", credits=5)))
    assert [tile.name for tile in game.assets.values()] == [
        "ROCK_f0_v0",
        "ROCK_f1_v0",
        "ROCK_f0_v1",
        "ROCK_f1_v1",
    ]
    tile = game.assets["rock_f1_v1"]
    assert (tile.kind, tile.needs_palette, tile.size(), game.problems) == ("tiles", False, (3, 2), [])
    assert tile.details() == {
        "terrain": "ROCK",
        "face": 1,
        "variety": 1,
        "rect": [3, 2, 3, 2],
        "surface": "STONE",
        "passable": True,
        "credits": 5,
    }


@pytest.mark.parametrize(
    ("mode", "kind"), [("RGB", "BMP"), ("P", "BMP"), ("RGBA", "PNG"), ("P", "PNG"), ("RGB", "TGA")]
)
def test_any_kind_of_sheet_gives_the_same_tile(cut_up, tmp_path, mode, kind):
    (tmp_path / f"other.{kind}").write_bytes(sheet(mode=mode, kind=kind))
    (picture,) = cut_up(rules(element(surface="OTHER"))).assets["rock_f2_v1"].pictures(b"")
    assert picture.image("RGB").tobytes() == bytes([4, 2, 9, 5, 2, 9, 4, 3, 9, 5, 3, 9])


def test_a_shared_sheet_is_decoded_once(cut_up, monkeypatch):
    calls, read_sheet = [], terrain_game.read_sheet
    monkeypatch.setattr(
        terrain_game, "read_sheet", lambda *arguments: calls.append(1) or read_sheet(*arguments)
    )
    game = cut_up(rules(element("A"), element("B")))
    assert (len([tile.pictures(b"") for tile in game.assets.values()]), len(calls)) == (12, 1)


def test_leftover_pixels_and_odd_values_are_warnings(cut_up):
    game = cut_up(rules(element(width=4, height=3, passable="maybe")))
    assert [(problem.rule, problem.line) for problem in game.problems] == [
        ("leftover-pixels", 2),
        ("odd-data", 2),
    ]
    assert "2 columns" in game.problems[0].message and "1 row " in game.problems[0].message
    assert [tile.details()["passable"] for tile in game.assets.values()] == ["maybe"]


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        (element("good"), "good cannot be cut: the terrain on line 2 has the same id"),
        (element(""), "no id"),
        (element(surface="SAND"), "called SAND"),
        (element(surface=""), "no <surface>"),
        (element(surface="sub/../stone"), "called sub/../stone"),
        (element(width=0), "<width> is '0'"),
        (element(height="2.5"), "<height> is '2.5'"),
        (element(width=7), "too small"),
    ],
)
def test_a_bad_terrain_is_named_and_the_rest_are_cut(cut_up, bad, words):
    game = cut_up(rules(element("GOOD"), bad))
    (problem,) = game.problems
    assert (problem.rule, problem.line, len(game.assets)) == ("bad-terrain", 3, 6)
    assert words in problem.message


@pytest.mark.parametrize(
    ("text", "words", "line"),
    [
        (element(), "no <tilesize>", 1),
        ("<rules/>", "no <terrain>", None),
        ("\n\n<rules>\n</terrain>", "mismatched tag", 4),
        ('<!DOCTYPE r [<!ENTITY e SYSTEM "stone.BMP">]>' + rules(element(surface="&e;")), "entities", None),
        ('<!DOCTYPE r [<!ENTITY e "STONE">]>' + rules(element(surface="&e;")), "entities", None),
    ],
)
def test_an_unusable_file_says_why(cut_up, text, words, line):
    game = cut_up(text)
    assert [(problem.rule, problem.line, words in problem.message) for problem in game.problems] == [
        ("bad-terrain", line, True)
    ]
    assert not game.assets


def test_a_sheet_never_comes_from_another_folder(tmp_path):
    (tmp_path / "stone.bmp").write_bytes(sheet())
    (inner := tmp_path / "inner").mkdir()
    try:
        (inner / "link.bmp").symlink_to(tmp_path / "stone.bmp")
    except OSError:
        pytest.skip("links cannot be made here")
    surfaces = ["../stone", tmp_path / "stone", "link"]
    (inner / "t.xml").write_text(rules(*(element(f"T{n}", surface=one) for n, one in enumerate(surfaces))))
    game = terrain.open_source(Disk(), str(inner / "t.xml"), None)
    assert (game.assets, len(game.problems)) == ({}, 3)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_file_reads_alike_however_it_was_saved(cut_up, encoding):
    text = '\r\n<?xml version="1.0" encoding="UTF-8"?>\r\n' + rules(element("D\u00fcne")).replace(
        "terrain", "Terrain"
    )
    assert cut_up(text, encoding).assets["d\u00fcne_f0_v0"].size() == (2, 2)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("t.xml", rules(element(width=3, credits=1)).encode()),
        ("stone.BMP", sheet()),
        ("stone.BMP", sheet(mode="P")),
    ],
    ids=["xml", "bmp", "indexed bmp"],
)
def test_mutations_end_in_diagnostics(cut_up, tmp_path, name, data):
    cut_up(rules(element()))
    survives_damage(tmp_path / name, data, lambda: terrain.open_source(Disk(), str(tmp_path / "t.xml"), None))


def test_the_sample_sheets(corpus):
    expected = json.loads((corpus / "tiles" / "expected.json").read_text())
    for name, ids in expected["xml"].items():
        game = terrain.open_source(Disk(), str(corpus / "tiles" / name), None)
        wanted = [(one, tile) for one in ids for tile in expected["terrains"][one]["tiles"]]
        for asset, (one, tile) in zip(game.assets.values(), wanted, strict=True):
            facts = expected["terrains"][one]
            rgba = sha256(asset.pictures(b"")[0].rgba().pixels).hexdigest()[:16]
            keys = ("surface", "passable", "harvestable", "destroyable", "credits", "hitpoints")
            assert {**asset.details(), "rgba": rgba} == {
                "terrain": one,
                **tile,
                **{key: facts[key] for key in keys},
            }
            assert (asset.origin, asset.size()) == (facts["file"], (facts["width"], facts["height"]))
        leftovers = [left for one in ids if any(left := expected["terrains"][one]["leftover"])]
        for problem, (right, bottom) in zip(game.problems, leftovers, strict=True):
            assert f"{right} columns" in problem.message and f"{bottom} rows" in problem.message
