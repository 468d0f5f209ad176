"""Real mods against the values of an independent reader."""

import json
from collections import Counter
from hashlib import sha256

import pytest

from modpipe.files.blob import Blob
from modpipe.files.disk import Disk
from modpipe.files.zips import zip_members
from modpipe.games import dark_forces
from modpipe.games.dark_forces.gob import gob_entries
from tests.games.sight import faces_the_player


@pytest.fixture(scope="module")
def mods(corpus):
    folder = corpus / "dark-forces"
    return {
        name: (dark_forces.open_source(Disk(), str(folder / expected["file"]), None), expected)
        for name, expected in json.loads((folder / "expected.json").read_text())["mods"].items()
    }


def called(game, name):
    return next(palette for palette in game.palettes() if palette.name.upper() == name)


def coloured(pixels, channels):
    result = bytearray(4 * len(pixels))
    for channel, table in enumerate(channels):
        result[channel::4] = pixels.translate(table)
    return result


def visible(picture):
    """RGBA with black in the holes."""
    alphas = picture.palette[3::4]
    tables = [bytes(map(min, picture.palette[channel::4], alphas)) for channel in range(4)]
    return coloured(picture.pixels, tables)


def facts(asset, palette):
    pictures = asset.pictures(palette.colours)
    indices = b"".join(picture.pixels for picture in pictures)
    glow = bytes(255 * (entry in palette.fullbright) for entry in range(256))
    sizes = [list(picture.size) for picture in pictures]
    return {
        "size": list(asset.size()),
        "frames": max(asset.frames, 1),
        **({"sizes": sizes} if sizes.count(sizes[0]) < len(sizes) else {}),
        **{
            key: value
            for key, value in asset.details().items()
            if key in ("compression", "transparent", "rate")
        },
        "emissive": indices.translate(glow).count(255),
        "index_sha256": sha256(indices).hexdigest(),
        "rgba_sha256": sha256(b"".join(map(visible, pictures))).hexdigest(),
        "mtl_sha256": sha256(coloured(indices, [glow, glow, glow, b"\xff" * 256])).hexdigest(),
    }


def test_every_image(mods):
    for game, expected in mods.values():
        used = called(mods[expected["palette_used"]["mod"]][0], expected["palette_used"]["file"])
        found = {}
        for asset in game.assets.values():
            name = f"{asset.name}.{asset.raw()[0]}".upper()
            if "palette" in expected["assets"][name]:
                own = game.palette(asset, None)
                found[name] = {**facts(asset, own), "palette": own.name.upper()}
            else:
                found[name] = facts(asset, used)
        assert found == expected["assets"]
        totals = Counter(asset.details()["format"] for asset in game.assets.values())
        assert totals + Counter(emissive=sum(one["emissive"] for one in found.values())) == Counter(
            expected["totals"]
        )


def test_levels_and_palettes(mods):
    for name, (game, expected) in mods.items():
        assert [level.upper() for level in game.levels] == list(expected["levels"])
        assert sorted(palette.name.upper() for palette in game.palettes()) == expected["palettes"]
        for stem, level in expected["levels"].items():
            lev, shown = game.lev(stem.lower()), game.usage(stem.lower()).shown
            assert (lev.palette, lev.textures) == (level["palette"], level["textures"])
            files = {f"{game.assets[key].name}.BM".upper() for key in shown}
            assert sum(texture in files for texture in lev.textures) == level["textures_in_mod"]
            assert bool(game.files.get(lev.palette.lower())) == level["palette_in_mod"]
            palette = game.palette(next(iter(game.assets.values())), stem.lower())
            assert bool(palette and palette.shades) == level["colormap_in_mod"]
            used = expected["palette_used"]
            assert (palette and palette.name.upper()) == (used["file"] if used["mod"] == name else None)
        assert [problem.rule for problem in game.problems] == (["odd-data"] if name == "condred" else [])


def test_archives(mods, corpus):
    for _, expected in mods.values():
        members = zip_members(Blob.of_file(Disk(), str(corpus / "dark-forces" / expected["file"])))
        assert [member.name for member in members] == expected["zip_members"]
        gobs = [member for member in members if member.name.lower().endswith(".gob")]
        assert {gob.name: {"entries": len(list(gob_entries(gob)))} for gob in gobs} == expected["archives"]


def test_the_player_starts_inside_each_level(mods):
    for game, _ in mods.values():
        for level in game.levels:
            mesh = game.mesh(level)
            assert faces_the_player(mesh) and mesh.areas().keys() <= game.usage(level).used
