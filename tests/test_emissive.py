"""Emissive maps, through `build`."""

import hashlib
import json
import random

import pytest
from PIL import Image, PngImagePlugin

import modpipe
from modpipe.images.palette import widen
from tests.support import PALETTE, encoded, indexed, make_mod, manifest_in, picture, rules, run, write


def colour(index, palette=PALETTE):
    return tuple(palette[3 * index : 3 * index + 3])


def row(*colours, kind="png"):
    mode = "RGBA" if len(colours[0]) == 4 else "RGB"
    return encoded(Image.frombytes(mode, (len(colours), 1), bytes(v for c in colours for v in c)), kind)


def grey(*values, **options):
    return encoded(Image.frombytes("L", (len(values), 1), bytes(values)), **options)


@pytest.fixture
def glow(tmp_path):
    """Builds the texture `a`, and gives each frame's method and map."""

    def build(textures, settings="", palette=PALETTE, **options):
        mod = make_mod(tmp_path, "", textures, {"modpipe.toml": settings})
        if palette:
            options["palette"] = write(tmp_path, {"colours.pal": palette}) / "colours.pal"
        build.manifest = modpipe.build(mod, tmp_path / "out", **{"fullbright": "224-255", **options})
        found = []
        for frame in build.manifest.mission.textures["a"].frames:
            pixels = frame.emissive and list(Image.open(tmp_path / "out" / frame.emissive.file).tobytes())
            found.append(frame.emissive and (frame.emissive.method, pixels))
        return found[0] if len(found) == 1 else found

    return build


def test_transparent_pixels_do_not_glow_in_either_encoding(glow):
    art = {"a.png": indexed([10, 240, 255], transparency=255)}
    assert glow(art) == glow(art, palette=None) == ("index", [0, 255, 0])
    assert glow.manifest.mission.textures["a"].frames[0].emissive.pixels == 1
    assert glow(art, encoding="colour") == ("index", [0, 0, 0, *colour(240), 0, 0, 0])


def test_no_map_is_written_where_nothing_glows(glow, tmp_path):
    assert glow({"a.png": indexed([1, 2])}) is None
    assert glow.manifest.diagnostics == [] and not (tmp_path / "out/emissive").exists()


def test_palette_art_saved_as_rgb_glows_by_colour(glow):
    art = row((*colour(10), 255), (*colour(240), 128), (*colour(240), 0), (1, 2, 3, 0), kind="tga")
    assert glow({"a.tga": art}) == ("colour", [0, 255, 0, 0])


def test_a_reordered_palette_glows_by_colour(glow):
    reordered = bytes([*colour(240), *colour(10)]).ljust(768, b"\7")
    assert glow({"a.png": indexed([0, 1], palette=reordered)}) == ("colour", [255, 0])


def test_a_colour_that_is_also_plain_does_not_glow_and_is_reported(glow):
    palette = PALETTE[:-3] + bytes(colour(10))
    assert glow({"a.png": row(colour(10), colour(240))}, palette=palette) == ("colour", [0, 255])
    assert rules(glow.manifest.diagnostics, "info") == ["ambiguous-colour"]


@pytest.mark.parametrize(
    "art", [row(colour(240), (1, 2, 3)), indexed([240], palette=PALETTE[::-1])], ids=["rgb", "p"]
)
def test_other_art_gets_a_note_and_no_guess(glow, art):
    assert glow({"a.png": art}) is None
    assert rules(glow.manifest.diagnostics, "info") == ["no-emissive"]


@pytest.mark.parametrize("painted_row", [None, 0, 299])
def test_large_art_is_palette_art_only_if_all_of_it_is(glow, painted_row):
    art = Image.frombytes("P", (300, 300), random.Random(1).randbytes(300 * 300))
    art.putpalette(PALETTE)
    mask, art = [255 * (index >= 224) for index in art.tobytes()], art.convert("RGB")
    if painted_row is not None:
        art.putpixel((7, painted_row), (1, 2, 3))
    assert glow({"a.png": encoded(art)}) == (("colour", mask) if painted_row is None else None)


def test_nothing_glows_or_is_noted_without_fullbright_entries(glow):
    assert glow({"a.png": indexed([240]), "b.png": None}, fullbright=None) is None
    assert glow.manifest.diagnostics == []


@pytest.mark.parametrize(("game", "mask"), [("dark-forces", [0, 255, 0]), ("quake", [0, 0, 255])])
def test_the_game_supplies_its_entries(glow, game, mask):
    assert glow({"a.png": indexed([0, 31, 224])}, game=game, fullbright=None) == ("index", mask)


SIX_BIT = bytes(value for index in range(256) for value in (index % 64, index // 64 * 20, 63))
NUMBERS = "\n".join("{} {} {}".format(*colour(index)) for index in range(256))


@pytest.mark.parametrize(
    ("file", "colours"),
    [
        (SIX_BIT, widen(SIX_BIT)),
        (SIX_BIT, bytes(value * 4 for value in SIX_BIT)),
        (f"JASC-PAL\r\n0100\r\n256\r\n{NUMBERS}\r\n".encode(), PALETTE),
        (f"GIMP Palette\nName: 1 für\nColumns: 16\n#\n{NUMBERS}\tUntitled\n\n".encode("utf-16"), PALETTE),
    ],
    ids=["six-bit", "six-bit times four", "jasc", "gimp"],
)
def test_palette_files(glow, file, colours):
    assert glow({"a.png": row(colour(10, colours), colour(240, colours))}, palette=file) == (
        "colour",
        [0, 255],
    )


def test_an_indexed_image_serves_as_a_palette(glow):
    textures = {"a.png": row(colour(240)), "b.png": indexed([0])}
    assert glow(textures, 'palette = "Textures\\\\B.png"', palette=None) == ("colour", [255])


@pytest.mark.parametrize("file", [b"short", b"JASC-PAL\n0100\n2\n1 2 3\n1 2 300"])
def test_a_bad_palette_stops_the_build_before_it_writes(glow, tmp_path, file):
    with pytest.raises(modpipe.ModpipeError, match=r"colours\.pal cannot be used"):
        glow({"a.png": None}, palette=file)
    assert not (tmp_path / "out").exists()


def test_an_authored_mask_comes_first_and_is_scaled(glow):
    textures = {"a.png": indexed([240, 240, 10, 10]), "a_mtl.png": grey(0, 128)}
    assert glow(textures, '[emissive]\na = "off"') == ("authored", [0, 0, 128, 128])
    assert list(glow.manifest.mission.textures) == ["a"]
    assert glow(textures, encoding="colour")[1][6:9] == [round(value * 128 / 255) for value in colour(10)]


@pytest.mark.parametrize("name", ["a_glow.png", "A_LUMA.tga"])
def test_an_authored_colour_map_is_converted(glow, name):
    textures = {
        "a.png": picture(size=(3, 1)),
        name: row((40, 0, 0, 255), (0, 0, 0, 255), (9, 9, 9, 0), kind=name[-3:]),
    }
    assert glow(textures) == ("authored", [255, 0, 0])
    assert glow(textures, encoding="colour") == ("authored", [40, 0, 0, 0, 0, 0, 0, 0, 0])


def test_a_film_strip_gets_a_map_for_each_frame(glow):
    assert glow({"a#0.png": indexed([240, 10, 241], width=1)}) == [("index", [255]), None, ("index", [255])]
    assert glow({"a#0_mtl.png": indexed([0, 1, 0], 1, b"\0\0\0\xff\xff\xff")}) == [
        None,
        ("authored", [255]),
        None,
    ]


def test_an_exported_map_comes_last_until_it_is_edited(glow):
    tag = PngImagePlugin.PngInfo()
    tag.add_text("modpipe", hashlib.sha256(b"\xff\0").hexdigest())
    assert glow({"a.png": indexed([10, 240]), "a_mtl.png": grey(255, 0, pnginfo=tag)}) == ("index", [0, 255])
    assert glow({"a.png": row((1, 2, 3), (4, 5, 6))}) == ("authored", [255, 0])
    assert glow({"a.png": indexed([10, 240]), "a_mtl.png": grey(99, 0, pnginfo=tag)}) == ("authored", [99, 0])


def test_a_broken_authored_map_is_reported_and_passed_over(glow):
    assert glow({"a.png": indexed([240]), "a_mtl.png": b"junk"}) == ("index", [255])
    assert rules(glow.manifest.diagnostics) == ["broken-image"]


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ('A = "off"', None),
        ('"*" = "all"', ("rule", [255, 255, 255, 0])),
        ('a = { entries = "10" }\n"*" = "off"', ("rule", [255, 0, 0, 0])),
        ('"*" = "off"\n"?" = { brightness = 241 }', ("rule", [255, 0, 0, 0])),
    ],
)
def test_rules_add_and_remove_glow(glow, table, expected):
    assert glow({"a.png": indexed([10, 128, 240, 255], transparency=255)}, f"[emissive]\n{table}") == expected


def test_rules_that_do_nothing_are_reported(glow):
    assert glow({"a.png": indexed([240])}, '[emissive]\na = "stock"\nlamp = "all"') == ("index", [255])
    assert rules(glow.manifest.diagnostics) == ["rule-needs-data", "unused-rule"]


def test_damage_that_shows_when_decoding_makes_the_texture_broken(glow):
    damaged = bytearray(indexed([240] * 9))
    damaged[-20] ^= 1
    assert glow({"a.png": bytes(damaged)}) is None
    assert glow.manifest.mission.textures["a"].status == "broken"


def test_the_example_mod_gives_its_expected_manifest(corpus, tmp_path):
    expected = json.loads((corpus / "example-game/expected.json").read_bytes())
    palette = corpus / "quake/gfx/palette.lmp"
    run(
        "build",
        corpus / "example-game/mods/foundry",
        "-o",
        tmp_path,
        "--palette",
        palette,
        "--fullbright",
        "224-255",
    )
    manifest = manifest_in(tmp_path)
    for scope in manifest["mission"], *manifest["levels"].values():
        for emissive in filter(
            None, (f.get("emissive") for t in scope["textures"].values() for f in t["frames"])
        ):
            mask = Image.open(tmp_path / emissive.pop("file")).convert("L")
            emissive["mask_sha256"] = hashlib.sha256(mask.tobytes()).hexdigest()
    assert (manifest["mission"], manifest["levels"]) == (expected["mission"], expected["levels"])
    assert [(d["rule"], d["line"]) for d in manifest["diagnostics"] if d["severity"] != "info"] == [
        ("shadowed-file", None),
        ("case-mismatch", 11),
        ("shadowed-file", None),
    ]
