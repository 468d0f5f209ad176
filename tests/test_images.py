"""Reading and writing image files."""

import io
import random
import shutil
import struct
import subprocess
import sys
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import modpipe
from modpipe.images import png, read, write
from modpipe.images.names import file_stem, texture_name
from modpipe.images.picture import KEY_COLOUR, Picture
from modpipe.images.resize import resize
from modpipe.problems.errors import BadData
from tests.support import encoded, indexed, make_mod, picture, rules, run, snapshot

RED, BLUE = b"\xff\0\0\xff", b"\0\0\xff\xff"


def rgba(data, name):
    read.probe(data, name)
    return read.decode(data, name).rgba().pixels


def noise(mode, size=(8, 8)):
    return Image.frombytes(mode, size, random.Random(1).randbytes(size[0] * size[1] * len(mode)))


def tga(kind, bits, descriptor, pixels, size=(2, 2)):
    return struct.pack("<BBB9xHHBB", 0, 0, kind, *size, bits, descriptor) + pixels


def raw_png(width, depth, colour_type, row, *chunks, height=1):
    start = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0)
    parts = [(b"IHDR", start), *chunks, (b"IDAT", zlib.compress(b"\0" + row)), (b"IEND", b"")]
    return png.MAGIC + b"".join(len(c).to_bytes(4) + k + c + zlib.crc32(k + c).to_bytes(4) for k, c in parts)


def dds(fourcc, body, size=(4, 4), mipmaps=0):
    head = struct.pack(
        "<4sIIII8xI44xII4s20xI16x", b"DDS ", 124, 0x21007, *size[::-1], mipmaps, 32, 4, fourcc, 0
    )
    return head + body


SOUND = {
    "rgb.png": encoded(noise("RGB")),
    "rgba.png": encoded(noise("RGBA")),
    "grey.png": encoded(noise("LA")),
    "bits.png": encoded(noise("L").convert("1")),
    "indexed.png": indexed(range(64), 8, transparency=5),
    "four.png": indexed([0, 1, 2, 3], palette=bytes(range(12))),
    "rgb.tga": encoded(noise("RGB"), "tga"),
    "runs.tga": encoded(noise("RGBA"), "tga", rle=True, orientation=1),
    "grey.tga": encoded(noise("L"), "tga", rle=True),
    "indexed.tga": indexed(range(64), 8, kind="tga"),
    "rgba.dds": encoded(noise("RGBA"), "dds"),
    "grey.dds": encoded(noise("L"), "dds"),
    "bc1.dds": encoded(noise("RGB", (6, 10)), "dds", pixel_format="DXT1"),
    "bc3.dds": encoded(noise("RGBA"), "dds", pixel_format="BC3"),
}


@pytest.mark.parametrize("name", SOUND)
def test_ordinary_files_decode_as_pillow_decodes_them(name):
    expected = Image.open(io.BytesIO(SOUND[name])).convert("RGBA").tobytes()
    assert rgba(SOUND[name], name) == rgba(SOUND[name] + b"stray bytes", name) == expected


@pytest.mark.parametrize("name", SOUND)
def test_the_header_check_notices_every_truncation(name):
    end = len(SOUND[name]) - (26 if name.endswith(".tga") else 0)  # a TGA's footer is optional
    for length in range(end):
        with pytest.raises(BadData):
            read.probe(SOUND[name][:length], name)


@pytest.mark.parametrize("name", SOUND)
def test_damage_gives_a_clear_error_or_a_picture_of_the_stated_size(name):
    chance = random.Random(name)
    for _ in range(300):
        data = bytearray(SOUND[name])
        for _ in range(chance.randint(1, 4)):
            data[chance.randrange(min(len(data), chance.choice([20, 150, 9999])))] = chance.choice(
                [0, 1, 16, 255, 9]
            )
        try:
            header, decoded = read.probe(bytes(data), name), read.decode(bytes(data), name)
            read.verify(bytes(data), name)
        except BadData:
            continue
        assert len(decoded.rgba().pixels) == header.width * header.height * 4


@pytest.mark.parametrize(("descriptor", "blue_at"), [(0x30, 2), (0x20, 3), (0x10, 0), (0x00, 1)])
def test_tga_runs_may_cross_rows_from_any_origin(descriptor, blue_at):
    expected = b"".join(BLUE if index == blue_at else RED for index in range(4))
    assert rgba(tga(10, 24, descriptor, b"\x82\0\0\xff\0\xff\0\0"), "a.tga") == expected


def test_the_top_bit_of_a_16_bit_tga_is_not_alpha():
    assert rgba(tga(2, 16, 1, b"\x00\xfc", (1, 1)), "a.tga") == RED


@pytest.mark.parametrize("mode", ["RGBA", "LA"])
@pytest.mark.parametrize("rle", [False, True])
def test_a_painted_tga_whose_alpha_is_all_zero_is_opaque(mode, rle):
    image = noise(mode)
    image.putalpha(0)
    data = encoded(image, "tga", rle=rle)
    assert rgba(data, "a.tga") == image.convert(mode[:-1]).convert("RGBA").tobytes()
    assert (read.probe(data, "a.tga").alpha, read.probe(data, "a.tga").flaw) == (False, "empty-alpha")

    image.putpixel((7, 7), (9,) * len(mode))
    data = encoded(image, "tga", rle=rle)
    assert rgba(data, "a.tga") == image.convert("RGBA").tobytes() and not read.probe(data, "a.tga").flaw


@pytest.mark.parametrize("colour", [b"\0\0\0", b"\xff\xff\xff"])
def test_an_empty_layer_saved_as_tga_stays_invisible_if_it_declares_alpha(colour):
    assert rgba(tga(2, 32, 8, colour + b"\0", (1, 1)), "a.tga") == colour + b"\0"
    assert rgba(tga(2, 32, 0, colour + b"\0", (1, 1)), "a.tga") == colour + b"\xff"


@pytest.mark.parametrize(
    ("mode", "masks"), [("L", [0xFF000000] * 3 + [0]), ("LA", [0xFF] * 3 + [0xFF000000])]
)
def test_grey_dds_with_the_masks_of_older_pillows_is_read(mode, masks):
    sound = encoded(noise(mode), "dds")
    data = sound[:92] + struct.pack("<4I", *masks) + sound[108:]
    assert rgba(data, "a.dds") == noise(mode).convert("RGBA").tobytes()
    assert read.probe(data, "a.dds").flaw == "wrong-masks"


@pytest.mark.parametrize("name", [name for name in SOUND if name.endswith(".png")])
def test_verifying_a_png_notices_any_changed_byte(name):
    read.verify(SOUND[name], name)
    colour_key = SOUND[name].find(b"tRNS")  # under another name it is a chunk that readers skip
    for position in set(range(len(SOUND[name]) - 12)) - set(range(colour_key, colour_key + 4)):
        data = bytearray(SOUND[name])
        data[position] ^= 0x10
        with pytest.raises(BadData):
            read.verify(bytes(data), name)


def test_verifying_a_tga_notices_runs_that_fall_short():
    data = SOUND["runs.tga"][:-60] + SOUND["runs.tga"][-26:]
    assert read.probe(data, "a.tga")
    with pytest.raises(BadData, match="cut short"):
        read.verify(data, "a.tga")


def test_deep_finds_more_mipmaps_than_the_size_allows(tmp_path):
    files = {f"{levels}.dds": dds(b"DXT1", bytes(200), (16, 16), levels) for levels in (5, 6)}
    found = modpipe.check(make_mod(tmp_path, "", files), deep=True)
    assert [(one.file[-5:], "6 mipmap" in one.message) for one in found if one.severity == "error"] == [
        ("6.dds", True)
    ]


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA"])
@pytest.mark.parametrize("keyed", [False, True])
def test_working_in_bands_changes_no_byte(monkeypatch, mode, keyed):
    image = noise(mode, (22, 38))
    if mode != "L":
        image.paste(KEY_COLOUR, (3, 5, 12, 30))

    def results():
        whole = Picture.of(image)
        files = {f"a.{kind}": write.encode(whole, kind, keyed=keyed) for kind in ("png", "tga", "dds")}
        scaled = [resize(whole, size, keyed=keyed) for size in ((11, 19), (9, 17), (44, 76))]
        return files, [read.decode(data, name).rgba() for name, data in files.items()], scaled

    at_once = results()
    monkeypatch.setattr("modpipe.images.picture.BAND_PIXELS", 50)
    assert results() == at_once


def test_16_bit_grey_keeps_its_gradient():
    assert list(read.decode(raw_png(4, 16, 0, b"\0\0\x40\x40\x80\x80\xff\xff"), "a.png").pixels) == [
        0,
        64,
        128,
        255,
    ]


@pytest.mark.parametrize(
    ("depth", "colour_type", "row", "key"),
    [
        (2, 0, b"\x60", b"\0\1"),
        (16, 0, b"\1\2\1\3", b"\1\2"),
        (8, 2, b"\1\2\3\1\2\4", b"\0\1\0\2\0\3"),
        (16, 2, b"\1\2\3\4\5\6\1\2\3\4\5\7", b"\1\2\3\4\5\6"),
    ],
)
def test_a_transparent_colour_is_matched_at_full_depth(depth, colour_type, row, key):
    assert rgba(raw_png(2, depth, colour_type, row, (b"tRNS", key)), "a.png")[3::4] == b"\0\xff"


def test_srgb_dds_is_read():
    red_block = b"\0\xf8\0\0\0\0\0\0"
    assert rgba(dds(b"DX10", struct.pack("<5I", 72, 3, 0, 1, 0) + red_block), "a.dds") == RED * 16


@pytest.mark.skipif(not shutil.which("convert"), reason="needs ImageMagick")
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.png", "-interlace PNG"),
        ("a.png", "-depth 16"),
        ("a.tga", "-compress RLE -orient TopLeft"),
        ("a.dds", "-compress None"),
    ],
)
def test_files_from_another_program_decode(tmp_path, name, options):
    (tmp_path / "in.png").write_bytes(SOUND["rgba.png"])
    subprocess.run(["convert", "in.png", *options.split(), name], cwd=tmp_path, check=True)
    assert rgba((tmp_path / name).read_bytes(), name) == noise("RGBA").tobytes()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("x.dds", dds(b"ABCD", bytes(8)), "ABCD"),
        ("x.dds", dds(b"DXT1", bytes(8), mipmaps=3), "mipmap 1"),
        ("x.png", encoded(noise("RGB"), "jpeg"), "JPEG"),
        ("x.png", b"", "empty"),
        ("x.png", b"version https://git-lfs", "Git LFS"),
        ("x.png", raw_png(60000, 8, 2, b"", height=60000), "limit"),
        ("x.png", raw_png(1, 8, 0, b"", height=1 << 26), "a side"),
        ("x.dds", dds(b"DXT1", bytes(8), (1 << 16, 4)), "a side"),
        ("x.tga", tga(10, 32, 0, b"\xff1234", (11000, 11000)), "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_image_is_named_once_and_the_rest_is_built(tmp_path, name, content, cause):
    mod = make_mod(tmp_path, "[mission]\na: x\nb: x\nc: y", {name: content, "y.png": None})
    manifest = modpipe.build(mod, tmp_path / "out")
    (found,) = manifest.diagnostics
    assert (found.rule, found.file) == ("broken-image", f"mods/m/textures/{name}") and cause in found.message
    assert [entry.status for entry in manifest.mission.textures.values()] == ["broken", "broken", "replaced"]


def test_content_beats_the_extension(tmp_path):
    manifest = modpipe.build(make_mod(tmp_path, "", {"a.tga": picture()}), tmp_path / "out")
    assert manifest.files["mods/m/textures/a.tga"].format == "png"
    assert rules(manifest.diagnostics) == ["wrong-extension"]


def test_deep_finds_damage_inside_the_pixels(tmp_path):
    mod = make_mod(tmp_path, "", {"a.png": raw_png(4, 8, 2, b"short", height=4), "b.dds": SOUND["bc1.dds"]})
    assert (rules(modpipe.check(mod)), rules(modpipe.check(mod, deep=True))) == ([], ["broken-image"])


@given(st.sampled_from(["P", "L", "RGB", "RGBA"]), st.integers(1, 40), st.integers(1, 40), st.integers())
def test_a_written_png_is_read_back_by_us_and_by_pillow(mode, width, height, seed):
    chance = random.Random(seed)
    palette = chance.randbytes(1024) if mode == "P" else b""
    original = Picture(
        mode, width, height, chance.randbytes(width * height * len(mode)), palette, (-3, height)
    )
    data = png.encode(original)
    assert png.decode(data) == original
    assert Image.open(io.BytesIO(data)).convert("RGBA").tobytes() == original.rgba().pixels


@given(
    st.lists(st.sampled_from([0, 0, 0, 1, 2, 3, 4]), min_size=1, max_size=6), st.integers(1, 9), st.integers()
)
def test_indexed_rows_are_read_with_any_filter(filters, width, seed):
    chance = random.Random(seed)
    rows = b"".join(bytes([kind]) + chance.randbytes(width) for kind in filters)
    parts = {
        b"IHDR": struct.pack(">IIBBBBB", width, len(filters), 8, 3, 0, 0, 0),
        b"PLTE": chance.randbytes(768),
        b"IDAT": zlib.compress(rows),
    }
    data = png.MAGIC + b"".join(png.chunk(*part) for part in parts.items()) + png.END
    assert png.decode(data).pixels == Image.open(io.BytesIO(data)).tobytes()


@given(
    st.text(st.characters(max_codepoint=255) | st.sampled_from("*\\#^%. _"), min_size=1)
    | st.sampled_from(["con", "NUL.x", "a_mtl"])
)
def test_any_texture_name_has_a_legal_file_name_that_leads_back_to_it(name):
    stem = file_stem(name)
    assert texture_name(stem) == name
    assert not set(stem) & {*'<>:"/\\|?*', *map(chr, range(32))} and stem == stem.strip(". ")
    assert stem.lower().partition(".")[0] not in ("con", "nul") and not stem.endswith("_mtl")


def test_an_indexed_tga_with_an_empty_palette_is_refused():
    with pytest.raises(BadData, match="no palette"):
        read.probe(struct.pack("<BBBHHB4xHHBB", 0, 1, 1, 0, 0, 24, 1, 1, 8, 0) + b"\0", "a.tga")


def zeroed(data):
    return data[:100] + bytes(40) + data[140:]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("textures/b.png", zeroed(SOUND["rgb.png"]), "checksum"),
        ("textures/a_glow.png", zeroed(SOUND["rgb.png"]), "checksum"),
        ("screenshot.png", zeroed(SOUND["rgb.png"]), "checksum"),
        ("textures/b.tga", SOUND["runs.tga"][:-60] + SOUND["runs.tga"][-26:], "damaged"),
        ("textures/b.dds", dds(b"DXT1", bytes(200), (16, 16), 6), "6 mipmap"),
        ("textures/a_glow.dds", dds(b"DXT1", bytes(200), (16, 16), 6), "6 mipmap"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_pack_copies_no_damaged_image(tmp_path, name, content, cause):
    mod = make_mod(tmp_path, "", ["a.png"], {name: content, "modpipe.toml": '[pack]\ninclude = ["*.png"]'})
    done = run("pack", mod, "-o", tmp_path / "m.zip", status=1)
    assert name in done.stdout + done.stderr and cause in done.stdout + done.stderr
    assert not (tmp_path / "m.zip").exists()


@pytest.mark.parametrize("name", ["b", "a_glow"])
def test_pack_mends_a_tga_whose_alpha_is_all_zero(tmp_path, name):
    mod = make_mod(tmp_path, "", {"a.png": None, f"{name}.tga": picture((200, 0, 0, 0), kind="tga")})
    assert rules(modpipe.check(mod)) == ["flawed-image"]
    run("pack", mod, "-o", tmp_path / "out")
    (data,) = (data for file, data in snapshot(tmp_path / "out").items() if f"/{name}." in file)
    assert Image.open(io.BytesIO(data)).convert("RGBA").getpixel((0, 0)) == (200, 0, 0, 255)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak of memory from /proc")
@pytest.mark.parametrize("options", [{"format": "dds"}, {"max_size": 1000}])
def test_converting_a_huge_image_takes_a_few_bytes_a_pixel(tmp_path, options):
    mod = make_mod(tmp_path, "", {"a.png": encoded(Image.new("1", (7000, 7000)))})
    script = f"import modpipe; modpipe.pack('{mod}', 'm.zip', **{options})"
    script += "; print(open('/proc/self/status').read())"
    status = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert (tmp_path / "m.zip").exists()
    assert int(status.partition("VmHWM:")[2].split()[0]) * 1024 < 5 * 7000 * 7000
