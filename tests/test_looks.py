"""Each look against its engine's recipe, worked one pixel at a time in plain Python."""

import math
import random
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from modpipe.images.palette import Palette, widen
from modpipe.images.picture import KEY_COLOUR, Picture, rgba_palette
from modpipe.materials.looks import canvas
from modpipe.materials.looks.bloom import bloom
from modpipe.materials.looks.cartoon import cartoon
from modpipe.materials.looks.shading import shade
from modpipe.problems.errors import ModpipeError

CLEAR, KEYED = (9, 200, 9, 0), (*KEY_COLOUR, 255)
DICE = random.Random(3)  # a seed that gives 256 different colours
PALETTE = Palette(
    "test", widen(DICE.randbytes(768)), frozenset(range(1, 32)), tuple(DICE.randbytes(256) for _ in range(32))
)


def picture_of(array):
    array = np.array(array, np.uint8)
    mode = "L" if array.ndim == 2 else "RGBA"[: array.shape[2]]
    return Picture(mode, array.shape[1], array.shape[0], array.tobytes())


def array_of(picture, mode="RGB"):
    return np.array(picture.image(mode), int)


def speckles(*shape, seed=0, top=256):
    return np.random.default_rng(seed).integers(top, size=shape)


def full_glow(picture):
    return Picture("L", *picture.size, b"\xff" * (picture.width * picture.height))


def every_entry(colours=PALETTE.colours, alphas=b""):
    return Picture("P", 256, 1, bytes(range(256)), rgba_palette(colours, alphas))


def colour(entry, palette=PALETTE):
    return list(palette.colours[3 * entry : 3 * entry + 3])


LOOKS = {
    "bloom": lambda picture: bloom(picture, full_glow(picture), strength=0.05),
    "shade": lambda picture: shade(picture, PALETTE, 7.5, interpolate=True),
    "cartoon": cartoon,
}


@pytest.fixture
def thin_bands(monkeypatch):
    """So that small pictures cross the borders between bands, as large ones do."""
    monkeypatch.setattr(canvas, "_BAND_PIXELS", 1)
    monkeypatch.setattr(canvas, "_MIN_BAND_ROWS", 5)


# All looks


@pytest.mark.parametrize("look", LOOKS)
@given(st.sampled_from(["P", "L", "RGB", "RGBA"]), st.integers(1, 21), st.integers(1, 21), st.integers(0, 99))
def test_size_offset_alpha_and_invisible_pixels_survive(look, mode, width, height, seed):
    colours = speckles(256, 4, seed=seed).astype(np.uint8)
    colours[::5], colours[1::7], colours[2::9] = CLEAR, KEYED, (*KEY_COLOUR, 0)
    indices = speckles(height, width, seed=seed).astype(np.uint8)
    source = Picture("P", width, height, indices.tobytes(), colours.tobytes(), (3, -4))
    source = source if mode == "P" else Picture.of(source.image(mode), source.offset)
    result = LOOKS[look](source)
    before, after = array_of(source, "RGBA"), array_of(result, "RGBA")
    hidden = (before[..., 3] == 0) | (before[..., :3] == KEY_COLOUR).all(-1)
    assert (result.size, result.offset) == ((width, height), (3, -4))
    assert (after[..., 3] == before[..., 3]).all()
    assert (after[hidden] == before[hidden]).all()


@pytest.mark.parametrize("look", LOOKS)
def test_a_tiling_texture_still_tiles(look):
    """Were the edges special, it would matter whether the picture is moved before or after."""
    pixels = speckles(64, 64, 3)
    moved_first = array_of(LOOKS[look](picture_of(np.roll(pixels, (24, 8), (0, 1)))))
    moved_after = np.roll(array_of(LOOKS[look](picture_of(pixels))), (24, 8), (0, 1))
    assert (moved_first == moved_after).all()


@pytest.mark.parametrize("look", ["bloom", "cartoon"])
def test_invisible_colours_do_not_bleed_into_their_neighbours(look):
    pixels = np.full((16, 16, 4), (0, 0, 0, 255))
    pixels[3:6], pixels[9:12] = CLEAR, KEYED
    assert (array_of(LOOKS[look](picture_of(pixels)), "RGBA") == pixels).all()


def test_no_pixel_becomes_the_key_colour_by_chance():
    pixels = [[(60, 44, 64, 255)]]
    doubled = bloom(picture_of(pixels), picture_of([[255]]), strength=1 / 8)
    assert tuple(doubled.pixels) == (121, 88, 128, 255)


# Bloom


def bloom_by_the_recipe(colours, mask, strength, spread, wrap):
    def sample(image, u, v, dx=0.0, dy=0.0):
        height, width = image.shape[:2]
        x, y = u * width + dx - 0.5, v * height + dy - 0.5
        total = 0
        for i, j in product((math.floor(x), math.floor(x) + 1), (math.floor(y), math.floor(y) + 1)):
            at = (j % height, i % width) if wrap else (min(max(j, 0), height - 1), min(max(i, 0), width - 1))
            total += (1 - abs(x - i)) * (1 - abs(y - j)) * image[at]
        return total

    def draw(shape, pixel):
        height, width = shape[:2]
        return np.array(
            [[pixel((x + 0.5) / width, (y + 0.5) / height) for x in range(width)] for y in range(height)]
        )

    def halve(*images):
        taps = [(1 / 8, at) for at in product((-1, 1), repeat=2)]
        taps += [(1 / 18, at) for at in product((-2, 0, 2), repeat=2)]
        return draw(
            [side // 2 for side in images[0].shape],
            lambda u, v: sum(w * math.prod(sample(image, u, v, *at) for image in images) for w, at in taps),
        )

    def tent(image, shape):
        taps = [
            ((2 - abs(i)) * (2 - abs(j)) / 16, 1.5 * i, 1.5 * j) for i, j in product((-1, 0, 1), repeat=2)
        ]
        return draw(shape, lambda u, v: sum(w * sample(image, u, v, dx, dy) for w, dx, dy in taps))

    levels = [8 * strength * halve(colours, mask / 255)]
    while min(levels[-1].shape[:2]) > 8:
        levels.append(halve(levels[-1]))
    merged, k = levels.pop(), 0.5 + 0.375 * spread
    for level in reversed(levels):
        merged = (1 - k) * level + k * tent(merged, level.shape)
    return np.minimum(colours + draw(colours.shape, lambda u, v: sample(merged, u, v)), 255)


@pytest.mark.parametrize(
    ("height", "width", "wrap", "options", "tolerance"),
    [
        (40, 48, True, {}, 0.501),
        (24, 20, False, {"strength": 0.9, "spread": 0.1}, 0.501),
        (37, 45, False, {}, 3),  # at odd sizes our taps lie a fraction of a pixel further out
    ],
)
def test_bloom_follows_the_engines_recipe(thin_bands, height, width, wrap, options, tolerance):
    colours, mask = speckles(height, width, 3, top=128), np.zeros((height, width))
    mask[:9, 2:11], mask[15:, -4:] = 255, 90
    expected = bloom_by_the_recipe(colours, mask, **{"strength": 0.4, "spread": 0.6, **options}, wrap=wrap)
    result = bloom(picture_of(colours), picture_of(mask), wrap=wrap, **options)
    assert abs(array_of(result) - expected).max() <= tolerance


def test_no_glow_in_no_bloom_out():
    picture = every_entry()
    assert bloom(picture, None) == picture
    assert bloom(picture, picture_of([[0] * 256])) == picture
    assert bloom(picture, full_glow(picture), strength=0) == picture


@given(st.integers(1, 70), st.integers(1, 70), st.booleans())
def test_an_even_glow_multiplies_the_colour_by_one_plus_the_gain(width, height, wrap):
    picture = picture_of(np.full((height, width, 3), (10, 50, 100)))
    assert (array_of(bloom(picture, full_glow(picture), wrap=wrap)) == (42, 210, 255)).all()


@pytest.mark.parametrize("options", [{"strength": -0.1}, {"strength": math.nan}, {"spread": 1.5}])
def test_bloom_settings_out_of_range_are_refused(options):
    with pytest.raises(ModpipeError, match=next(iter(options))):
        bloom(every_entry(), None, **options)


def test_a_mask_of_another_size_is_refused():
    with pytest.raises(ValueError, match="size"):
        bloom(every_entry(), picture_of([[255]]))


# Shading


def row_colours(light):
    return [colour(n if n in PALETTE.fullbright else PALETTE.shades[light][n]) for n in range(256)]


@pytest.mark.parametrize("interpolate", [False, True])
def test_shading_at_a_whole_level_is_the_colormaps_row_with_fullbrights_lit(interpolate):
    for light in range(32):
        result = shade(every_entry(), PALETTE, light, interpolate=interpolate)
        assert array_of(result)[0].tolist() == row_colours(light)


def test_between_levels_shading_steps_down_or_blends():
    assert array_of(shade(every_entry(), PALETTE, 9.75))[0].tolist() == row_colours(9)
    blend = 0.25 * np.array(row_colours(9)) + 0.75 * np.array(row_colours(10))
    assert abs(array_of(shade(every_entry(), PALETTE, 9.75, interpolate=True))[0] - blend).max() <= 0.5


def test_palette_art_shades_alike_however_it_was_saved():
    reordered = every_entry(b"".join(bytes(colour(255 - n)) for n in range(256)))
    for saved in (
        replace(reordered, pixels=reordered.pixels[::-1]),
        every_entry(bytes(value & 0xFC for value in PALETTE.colours)),
        Picture.of(every_entry().image("RGB")),
        every_entry().rgba(),
    ):
        assert array_of(shade(saved, PALETTE, 5))[0].tolist() == row_colours(5)


def test_true_colour_takes_the_nearest_entry_that_does_not_glow(thin_bands):
    pixels = list(widen(random.Random(2).randbytes(300)))
    expected = [
        row_colours(20)[
            min((0, *range(32, 256)), key=lambda n, at=at: math.dist(colour(n), pixels[at : at + 3]))
        ]
        for at in range(0, 300, 3)
    ]
    result = shade(Picture("RGB", 1, 100, bytes(pixels)), PALETTE, 20)
    assert array_of(result)[:, 0].tolist() == expected


def test_a_colour_that_is_both_fullbright_and_plain_stays_lit_only_by_its_index():
    twins = replace(PALETTE, colours=PALETTE.colours[:-3] + bytes(colour(1)))
    assert array_of(shade(every_entry(twins.colours), twins, 3))[0, 1].tolist() == colour(1)
    assert list(shade(picture_of([[colour(1)]]), twins, 3).pixels) == colour(twins.shades[3][255], twins)


@pytest.mark.parametrize("light", [-1, 31.5, math.nan, math.inf])
def test_a_light_level_that_the_colormap_lacks_is_refused_with_the_range(light):
    with pytest.raises(ModpipeError) as refusal:
        shade(every_entry(), PALETTE, light)
    assert "0 (darkest) to 31" in refusal.value.hint


def test_shading_without_a_colormap_is_refused():
    with pytest.raises(ModpipeError, match="without a colormap"):
        shade(every_entry(), replace(PALETTE, shades=()), 0)


# Cartoon


def blur_by_the_recipe(pixels, radius):
    pixels = pixels.tolist()
    for _ in ("across", "down"):
        blurred = [[list(pixel) for pixel in row] for row in pixels]
        for y, row in enumerate(pixels):
            for x in (x for x, pixel in enumerate(row) if pixel[3]):
                window = [row[(x + step) % len(row)] for step in range(-radius, radius + 1)]
                shown = [pixel for pixel in window if pixel[3]]
                blurred[y][x][:3] = [sum(pixel[c] for pixel in shown) // len(shown) for c in range(3)]
        pixels = list(zip(*blurred, strict=True))
    return np.array(pixels)


@pytest.mark.parametrize(
    ("width", "height", "radius"), [(3, 2, 6), (127, 17, 6), (128, 7, 5), (256, 7, 4), (512, 7, 3)]
)
def test_cartoon_blurs_visible_pixels_and_posterises_only_opaque_art(thin_bands, width, height, radius):
    pixels = speckles(height, width, 4)
    pixels[::2, ::3] = CLEAR
    assert (array_of(cartoon(picture_of(pixels)), "RGBA") == blur_by_the_recipe(pixels, radius)).all()
    pixels[..., 3] = 255
    expected = np.maximum(0, (blur_by_the_recipe(pixels, radius)[..., :3] + 7) // 15 * 15 - 15)
    assert (array_of(cartoon(picture_of(pixels))) == expected).all()


def test_posterising_gives_the_engines_levels():
    assert [cartoon(picture_of([[grey]])).pixels[0] for grey in (0, 22, 23, 128, 255)] == [0, 0, 15, 120, 240]


def test_indexed_art_is_also_reduced_before_the_blur():
    palette = rgba_palette(bytes([31, 143, 255]), b"\xff\0")
    assert list(cartoon(Picture("P", 1, 1, b"\0", palette)).pixels) == [0, 120, 225]  # by way of 16, 128, 240
    assert list(cartoon(Picture("P", 2, 1, b"\0\1", palette)).pixels[:4]) == [15, 135, 240, 255]


@pytest.mark.parametrize(
    ("width", "alphas"), [(9, [255]), (128, [255, 191]), (256, [255, 223, 191]), (512, [255, 239, 223, 207])]
)
def test_a_sprite_gets_fading_rings_that_spare_the_key_colour_and_do_not_wrap(thin_bands, width, alphas):
    pixels = np.full((12, width, 4), CLEAR)
    expected = pixels.copy()
    for y, x in product(range(12), range(9)):
        if 0 < (ring := max(abs(y - 5), x)) <= len(alphas):
            expected[y, x] = (2, 2, 2, alphas[ring - 1])
    for image in (pixels, expected):
        image[5, 0], image[5, 1] = (200, 100, 51, 128), (*KEY_COLOUR, 0)
    result = cartoon(replace(picture_of(pixels), offset=(4, 11)), sprite=True)
    assert (array_of(result, "RGBA") == expected).all()
    assert result.offset == (4, 11)


def test_an_opaque_sprite_has_no_room_for_an_outline():
    assert cartoon(every_entry(), sprite=True) == every_entry()
