"""Exports of real game data, against values that were worked out without modpipe."""

import hashlib
import json
import zipfile
from itertools import groupby
from pathlib import Path

import pytest
from PIL import Image

from modpipe import export
from modpipe.games.dark_forces.gob import gob_entries
from tests.support import blob_of, rules, write


def expected(corpus, game):
    return json.loads((corpus / game / "expected.json").read_bytes())


def digest(data, like="0" * 64):
    return hashlib.sha256(data).hexdigest()[: len(like)]


def pixels(out, image, mode="RGBA"):
    with Image.open(out / image.file) as found:
        return found.convert(mode).tobytes()


def glow(out, image, mode):
    black = Image.new("L", (image.width, image.height)).convert(mode).tobytes()
    return pixels(out, image.emissive, mode) if image.emissive else black


def glowing(image):
    return image.emissive.pixels if image.emissive else 0


@pytest.mark.parametrize("edition", ["d1_shareware", "d2_demo"])
def test_descent(corpus, tmp_path, edition):
    wanted, source = expected(corpus, "descent")[edition], corpus / "descent" / edition.replace("_", "-")
    exported = export(source, tmp_path, rgba=True, encoding="colour")
    assert not exported.diagnostics
    assert sorted(image.name for image in exported.images) == sorted(wanted["bitmap_names"])
    images = {image.name: image for image in exported.images}
    for name, sample in wanted["samples"].items():
        assert digest(pixels(tmp_path, images[name])) == sample["rgba_x4_sha256"], name

    first = {image.name.partition("#")[0]: image for image in exported.images if not image.frame}
    for name, light in wanted["emissive"].items():
        assert digest(glow(tmp_path, first[name], "RGB")) == light["frame0_rgb_sha256"], name
        assert glowing(first[name]) == light["frame0_nonblack_pixels"], name


@pytest.mark.parametrize("name", ["imprec", "yavin", "wplant", "stealth", "bglory", "condred", "library"])
def test_dark_forces(corpus, tmp_path, name):
    mods = expected(corpus, "dark-forces")["mods"]
    wanted, out, options = mods[name], tmp_path / "out", {}
    if (lender := wanted["palette_used"])["mod"] != name:
        assert "no-palette" in rules(export(corpus / "dark-forces" / wanted["file"], out).diagnostics)
        with zipfile.ZipFile(corpus / "dark-forces" / mods[lender["mod"]]["file"]) as archive:
            gob = archive.read(*mods[lender["mod"]]["archives"])
        palette = next(one for one in gob_entries(blob_of("", gob)) if one.name.upper() == lender["file"])
        options["palette"] = write(tmp_path, {"lent.pal": palette.read()}) / "lent.pal"
    exported = export(corpus / "dark-forces" / wanted["file"], out, rgba=True, **options)
    found = {}
    for stem, group in groupby(exported.images, lambda image: image.file[:-4].partition("#")[0]):
        frames = list(group)
        found[f"{stem.partition('/')[2].upper()}.{frames[0].details['format']}"] = (
            digest(b"".join(pixels(out, frame) for frame in frames)),
            digest(b"".join(glow(out, frame, "RGBA") for frame in frames)),
            sum(map(glowing, frames)),
        )
    assert found == {
        file: (asset["rgba_sha256"], asset["mtl_sha256"], asset["emissive"])
        for file, asset in wanted["assets"].items()
    }


def test_quake(corpus, tmp_path):
    for file, wanted in expected(corpus, "quake")["files"].items():
        if "textures" in wanted:
            exported = export(corpus / "quake" / file, tmp_path, rgba=True, encoding="colour")
            images = {image.name.lower(): image for image in exported.images if image.kind == "textures"}
            for name, texture in {one["name"].lower(): one for one in reversed(wanted["textures"])}.items():
                assert digest(pixels(tmp_path, images[name]), texture["rgba"]) == texture["rgba"], name
                assert glowing(images[name]) == texture["fullbright"], name
                assert digest(glow(tmp_path, images[name], "RGB")).startswith(texture.get("glow", "")), name


def test_doom(corpus, tmp_path):
    wanted = expected(corpus, "doom")["files"]["wads/graphics.wad"]
    images = {
        (one.kind, one.name): one
        for one in export(corpus / "doom/wads/graphics.wad", tmp_path, rgba=True).images
    }
    for kind in wanted["counts"]:
        for one in wanted[kind]:
            image = images[kind, one["name"]]
            assert digest(pixels(tmp_path, image), one["rgba"]) == one["rgba"], one
            assert image.offset == ((one["left"], one["top"]) if "left" in one else None), one
            assert glowing(image) == one.get("fullbright", 0), one
            assert digest(glow(tmp_path, image, "L")).startswith(one.get("mask", "")), one


@pytest.mark.parametrize("name", ["freedoom1.wad", "freedoom2.wad"])
def test_freedoom(corpus, tmp_path, name):
    wanted = expected(corpus, "doom")["debian_freedoom_0.12.1-2"][name]
    wad = Path("/usr/share/games/doom", name)
    if not wad.exists() or digest(wad.read_bytes()) != wanted["sha256"]:
        pytest.skip("Freedoom 0.12.1 is not installed")
    samples = {f"{kind}/{one['name']}": one for kind in wanted["counts"] for one in wanted[f"sample_{kind}"]}
    samples.pop("textures/BIGDOOR7", None)  # the ports move its patches, and the other reader does not
    images = export(wad, tmp_path, list(samples), rgba=True).images
    found = {f"{image.kind}/{image.name}": digest(pixels(tmp_path, image))[:16] for image in images}
    assert found == {key: one["rgba"] for key, one in samples.items()}


def test_terrain(corpus, tmp_path):
    terrains = expected(corpus, "tiles")["terrains"]
    images = export(corpus / "tiles/terrains.xml", tmp_path).images
    assert {one.name: (one.details["rect"], digest(pixels(tmp_path, one))[:16]) for one in images} == {
        f"{name}_f{tile['face']}_v{tile['variety']}": (tile["rect"], tile["rgba"])
        for name, terrain in terrains.items()
        for tile in terrain["tiles"]
    }
