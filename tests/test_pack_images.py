"""The files that `pack` writes, read back by other programs."""

import random
import shutil
import struct
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from modpipe.images import dds
from modpipe.images.picture import KEY_COLOUR, Picture
from modpipe.images.resize import resize
from modpipe.images.write import encode
from modpipe.materials.looks.cartoon import cartoon
from tests.support import encoded, indexed, make_mod, picture
from tests.test_pack import opened, packed


def ramp(mode, size=(14, 10)):
    y, x = np.mgrid[: size[1], : size[0]]
    bands = [x * 3 + y * 2 + 40, x * 3 + y * 2 + 90, x * 3 + y * 2, 255 - x * 9]
    return Image.fromarray(np.dstack(bands[: len(mode)]).astype(np.uint8))


def keyed():
    image = ramp("RGB", (16, 16))
    image.paste(KEY_COLOUR, (0, 0, 7, 16))
    return image


def distance(one, other):
    return np.abs(np.asarray(one, int) - np.asarray(other, int)).max()


def converted(folder, data, format, **options):
    return packed(make_mod(folder, textures={"a.png": data}), format=format, **options)[
        f"textures/a.{format}"
    ]


@pytest.mark.skipif(not shutil.which("convert") or not shutil.which("mogrify"), reason="no ImageMagick")
@pytest.mark.parametrize("format", ["png", "tga", "dds"])
@pytest.mark.parametrize(
    "image", [ramp("RGB"), ramp("RGBA"), keyed(), ramp("RGB").convert("L"), ramp("RGB").quantize(200)]
)
def test_imagemagick_reads_each_kind_of_file(tmp_path, image, format):
    mod = make_mod(
        tmp_path,
        textures={
            "a.tga" if format == "png" else "a.png": encoded(image, "tga" if format == "png" else "png")
        },
    )
    data = packed(mod, format=format)[f"textures/a.{format}"]
    command = ["convert", f"{format}:-", "-auto-orient", "-depth", "8", "rgba:-"]
    pixels = subprocess.run(command, input=data, capture_output=True, check=True).stdout
    assert distance(Image.frombytes("RGBA", image.size, pixels), image.convert("RGBA")) <= 10 * (
        format == "dds"
    )


@given(st.integers(1, 21), st.integers(1, 21))
def test_dds_is_compressed_only_in_whole_blocks(width, height):
    data = encode(Picture.of(Image.new("RGB", (width, height), "red")), "dds")
    assert (data[84:88] == b"DXT1") == (width % 4 == height % 4 == 0)
    assert opened(data).tobytes() == b"\xff\0\0\xff" * width * height


@pytest.mark.parametrize(
    ("size", "limit", "fitted"), [((256, 288), 128, (112, 128)), ((300, 5), 50, (48, 4))]
)
def test_a_shrunk_dds_has_whole_blocks(tmp_path, size, limit, fitted):
    data = converted(tmp_path, picture(size=size), "dds", max_size=limit)
    assert (data[84:88], opened(data).size) == (b"DXT1", fitted)


SIDES = st.sampled_from(range(4, 29, 4))


@given(SIDES, SIDES, st.sampled_from(["RGB", "RGBA"]), st.booleans())
def test_dds_has_every_mipmap_and_nothing_more(width, height, mode, bc7):
    colour = (200, 40, 90, 130)[: len(mode)]
    data = encode(Picture.of(Image.new(mode, (width, height), colour)), "dds", bc7=bc7)
    assert data[84:88] == (b"DX10" if bc7 else b"DXT5" if mode == "RGBA" else b"DXT1")
    levels = list(dds.mipmaps(data))
    assert levels[-1].size == (1, 1) and len(levels) == max(width, height).bit_length()
    blocks = sum(-(-level.width // 4) * -(-level.height // 4) for level in levels)
    assert len(data) == 128 + 20 * bc7 + blocks * (16 if bc7 or mode == "RGBA" else 8)
    assert all(distance(level.image(mode), colour) <= 6 for level in levels)


def test_bc7_keeps_alpha_and_is_read_by_pillow(tmp_path):
    data = converted(tmp_path, encoded(ramp("RGBA")), "dds", bc7=True)
    assert distance(opened(data), ramp("RGBA")) <= 6


def test_an_unused_alpha_channel_costs_nothing(tmp_path):
    assert converted(tmp_path, picture((1, 2, 3, 255)), "dds")[84:88] == b"DXT1"


def test_sixteen_bit_grey_keeps_its_shades(tmp_path):
    grey = Image.frombytes("I;16", (4, 1), struct.pack("<4H", 0, 0x4040, 0x8080, 0xFFFF))
    assert list(opened(converted(tmp_path, encoded(grey), "tga")).tobytes()[::4]) == [0, 64, 128, 255]


def test_a_palettes_transparency_survives_as_tga(tmp_path):
    data = converted(tmp_path, indexed([1, 2], transparency=2), "tga")
    assert opened(data).getchannel("A").tobytes() == b"\xff\0"


def test_grain_that_hits_the_key_colour_does_not_make_a_hole(tmp_path):
    image = Image.new("RGB", (256, 256), (121, 88, 128))
    image.paste(KEY_COLOUR, (0, 0, 15, 1))
    assert converted(tmp_path, encoded(image), "dds")[84:88] == b"DXT1"
    assert converted(tmp_path, encoded(image), "tga")[16] == 24
    image.paste(KEY_COLOUR, (0, 0, 16, 1))
    assert converted(tmp_path, encoded(image), "tga")[16] == 32


def test_the_key_colour_makes_dds_lossless_and_tga_32_bits(tmp_path):
    data = converted(tmp_path, encoded(keyed()), "dds", bc7=True)
    assert distance(opened(data), keyed().convert("RGBA")) == 0
    assert all(level.pixels[:3] == bytes(KEY_COLOUR) for level in list(dds.mipmaps(data))[:-1])
    assert converted(tmp_path, encoded(keyed()), "tga")[16] == 32


@given(st.integers(0, 999), st.integers(1, 15), st.sampled_from([None, 0, 255]))
def test_resizing_never_blends_the_key_colour(seed, side, key_alpha):
    mode = "RGB" if key_alpha is None else "RGBA"
    key, paint = (*KEY_COLOUR, key_alpha)[: len(mode)], (255, 255, 0, 255)[: len(mode)]
    image = Image.new(mode, (16, 16))
    image.putdata(random.Random(seed).choices([key, paint], k=256))
    small = resize(Picture.of(image), (side, side), keyed=True).image(mode)
    assert {colour for _, colour in small.getcolors()} <= {key, paint}


def test_resizing_does_not_make_the_key_colour_by_chance():
    pair = Picture("RGB", 2, 1, bytes([110, 88, 128, 130, 88, 128]))
    assert resize(pair, (1, 1), keyed=True).pixels == bytes([121, 88, 128])


def test_invisible_pixels_neither_tint_their_neighbours_nor_turn_black():
    red, clear = (255, 0, 0, 255), (0, 200, 0, 0)
    row = Picture("RGBA", 4, 1, bytes([*red, *clear, *clear, *clear]), offset=(2, 1))
    assert resize(row, (2, 1)) == Picture("RGBA", 2, 1, bytes([255, 0, 0, 128, *clear]), offset=(1, 1))


def test_max_size_goes_by_the_frame_and_never_enlarges(tmp_path):
    strip = Image.new("RGB", (10, 30), "red")
    strip.paste("blue", (0, 10, 10, 20))
    textures = {"fan#0.png": encoded(strip), "wide.png": picture(size=(14, 4)), "tiny.png": picture()}
    files = packed(make_mod(tmp_path, textures=textures), max_size=7)
    for number, colour in enumerate(["red", "blue", "red"]):
        assert opened(files[f"textures/fan#{number}.png"]) == Image.new("RGBA", (7, 7), colour)
    assert opened(files["textures/wide.png"]).size == (7, 2)
    assert files["textures/tiny.png"] == picture()


def test_maps_come_from_the_source_before_it_is_shrunk_or_compressed(tmp_path):
    mod = make_mod(tmp_path, textures={"a.png": indexed([1, 1, 240, 240] * 4, 4)})
    files = packed(mod, format="dds", max_size=2, look="cartoon", emissive=True, fullbright="224-255")
    assert opened(files["textures/a_mtl.png"]).convert("L").tobytes() == b"\0\xff" * 2


@pytest.mark.parametrize("target", ["d2x-xl", "d2x-xl-1"])
def test_the_cartoon_look_is_baked_frame_by_frame(tmp_path, target):
    strip = Picture("RGB", 8, 16, random.Random(1).randbytes(384))
    mod = make_mod(tmp_path, textures={"fan#0.png": encoded(strip.image())})
    files = sorted(packed(mod, target=target, look="cartoon").items())
    baked = b"".join(opened(data).convert("RGB").tobytes() for name, data in files if "fan#" in name)
    assert baked == cartoon(strip.rows(0, 8)).pixels + cartoon(strip.rows(8, 8)).pixels
