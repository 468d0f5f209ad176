"""Hi-res art gets the stock's glow and holes, and is checked for seams and fringes."""

import hashlib
import io
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import modpipe
from benchmarks import glow as benchmark
from modpipe.images import png, read
from modpipe.images.picture import KEY_COLOUR, Picture
from modpipe.materials.repaints.compare import compare
from modpipe.materials.repaints.holes import restore_holes
from tests import small_games as games
from tests.games import quake_files
from tests.small_games import disc, door, enlarged, lamp, rock, shown
from tests.support import encoded, make_mod, rules, run, snapshot, write

NEAREST = Image.Resampling.NEAREST


def in_game_palette(image):
    palette = Image.new("P", (1, 1))
    palette.putpalette(games.COLOURS.tobytes())
    return image.quantize(palette=palette, dither=Image.Dither.NONE)


def dxt1(image):
    return Image.open(io.BytesIO(encoded(image, "dds", pixel_format="DXT1"))).convert("RGB")


def on_white(image):
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")


def mod_of(game, images, settings=""):
    return make_mod(
        game, "", {name: encoded(image) for name, image in images.items()}, {"modpipe.toml": settings}
    )


def built_glows(mod, key):
    """Each frame's method and mask."""
    out = mod.parent.parent / "out"
    maps = [frame.emissive for frame in modpipe.build(mod, out).mission.textures[key].frames]
    return [one and (one.method, np.asarray(Image.open(out / one.file)) > 127) for one in maps]


def overlap(ours, theirs):
    return (ours & theirs).sum() / (ours | theirs).sum()


def packed(mod, name, **options):
    modpipe.pack(mod, out := mod.parent.parent / "pack", **options)
    return np.asarray(Image.open(next(out.rglob(name))).convert("RGBA"))


@pytest.mark.parametrize("make_game", [games.quake, games.descent])
@pytest.mark.parametrize("saved", [lambda image: image, Image.Image.quantize, in_game_palette, dxt1])
@pytest.mark.parametrize("scale", [2, 3.5, 8])
def test_an_enlargement_glows_where_the_stock_does(tmp_path, make_game, saved, scale):
    mod = mod_of(make_game(tmp_path), {"lamp.png": saved(enlarged(shown(lamp(2)), scale))})
    [(method, mask)] = built_glows(mod, "lamp")
    assert method == "stock" and overlap(mask, disc(12, 14, 6, len(mask) / games.SIDE)) > 0.88
    assert rules(modpipe.check(mod)) == []


def test_the_glow_follows_the_repaints_own_edges_and_colours(tmp_path):
    wanted = disc(12.5, 14, 7, scale=8)
    pixels = np.where(wanted[..., None], (255, 240, 90), enlarged(shown(rock(2)), 8)).astype(np.uint8)
    [(_, mask)] = built_glows(mod_of(games.quake(tmp_path), {"lamp.png": Image.fromarray(pixels)}), "lamp")
    assert overlap(mask, wanted) > 0.97


@pytest.mark.parametrize("as_strip", [False, True])
def test_each_frame_gets_its_own_glow(tmp_path, as_strip):
    frames = [enlarged(shown(lamp(3, x))) for x in (12, 20)]
    images = [Image.fromarray(np.vstack(frames))] if as_strip else frames
    mod = mod_of(games.descent(tmp_path), {f"blink#{n}.png": image for n, image in enumerate(images)})
    for (method, mask), x in zip(built_glows(mod, "blink"), (12, 20), strict=True):
        assert method == "stock" and overlap(mask, disc(x, 14, 6, 4)) > 0.88


def test_a_lamp_that_is_painted_dark_does_not_glow(tmp_path):
    stock = np.where(disc(12, 14, 1.5), 224, rock(2))
    dark = enlarged(shown(np.where(disc(12, 14, 1.5), 40, rock(2))))
    mask = Picture("L", 32, 32, bytes(255 * (stock == 224).astype(np.uint8).ravel()))
    found = compare(Picture.of(shown(stock)), mask, lambda: Picture.of(dark), keyed=False)
    assert found.resembles and not any(png.decode(found.glow).pixels)


def test_a_pattern_of_equally_bright_colours_is_recognised():
    sign = Image.fromarray(np.where(disc(12, 14, 6)[..., None], (255, 0, 0), (0, 255, 0)).astype(np.uint8))
    assert compare(
        Picture.of(sign), None, lambda: Picture.of(enlarged(sign)), keyed=False, always=True
    ).resembles


def test_lights_that_the_artist_adds_in_the_games_palette_are_kept(tmp_path):
    art = in_game_palette(enlarged(shown(rock(1))))
    art.paste(240, (40, 40, 42, 42))
    [(method, mask)] = built_glows(mod_of(games.quake(tmp_path), {"wall.png": art}), "wall")
    assert (method, mask.sum()) == ("index", 4)


def test_a_new_design_gets_no_glow_and_a_warning_with_the_line_that_settles_it(tmp_path):
    mod = mod_of(games.quake(tmp_path), {"lamp.png": enlarged(shown(rock(7)))})
    assert built_glows(mod, "lamp") == [None]
    [warning] = [found for found in modpipe.check(mod) if found.severity == "warning"]
    assert warning.rule == "lost-glow" and '"lamp" = "stock"' in warning.hint
    assert warning in modpipe.pack(mod, tmp_path / "pack").diagnostics
    assert warning in modpipe.build(mod, tmp_path / "out").diagnostics

    write(mod, {"modpipe.toml": '[emissive]\n"lamp" = "off"'})
    assert rules(modpipe.check(mod)) == []
    write(mod, {"modpipe.toml": '[emissive]\n"lamp" = "stock"'})
    [(method, mask)] = built_glows(mod, "lamp")
    assert method == "stock" and overlap(mask, disc(12, 14, 6, 4)) > 0.85
    assert rules(modpipe.check(mod)) == []


@pytest.mark.parametrize(("name", "warns"), [("sky1", False), ("*lava", False), ("sign", True)])
def test_what_the_game_never_darkens_has_no_glow_to_lose(tmp_path, name, warns):
    level = quake_files.bsp([quake_files.miptex(name, lamp(2).tobytes(), (games.SIDE, games.SIDE))])
    game = write(games.quake(tmp_path), {"id1/maps/outside.bsp": level})
    mod = make_mod(game, f"[mission]\n{name}: new", {"new.png": encoded(enlarged(shown(rock(7))))})
    assert ("lost-glow" in rules(modpipe.check(mod))) == warns


def test_an_exported_map_does_not_light_a_new_design(tmp_path):
    mod = make_mod(games.quake(tmp_path))
    modpipe.export(tmp_path / "id1", mod, ["lamp"])
    write(mod, {"textures/lamp.png": encoded(enlarged(shown(rock(7))))})
    assert built_glows(mod, "lamp") == [None] and "lost-glow" in rules(modpipe.check(mod))


def test_without_the_game_only_its_own_palette_is_trusted(tmp_path):
    gravel = Image.fromarray(np.random.default_rng(0).integers(60, 160, (32, 32, 3), np.uint8)).quantize()
    palette, quake_art = gravel.getpalette(), gravel.copy()
    palette[3 * 244 : 3 * 245], palette[3 * 251 : 3 * 252] = (127, 191, 255), (255, 0, 0)
    palette[3 * 254 : 3 * 255] = 255, 255, 255
    quake_art.putpalette(palette)
    mod = mod_of(tmp_path, {"gravel.png": gravel, "lamp.png": quake_art})
    modpipe.pack(mod, tmp_path / "pack", target="quake")
    assert sorted(snapshot(tmp_path / "pack/textures")) == ["gravel.tga", "lamp.tga", "lamp_glow.tga"]


LOSSES = {
    "premultiplied": enlarged,
    "smeared": lambda image: enlarged(image.convert("RGB")),
    "smeared with alpha": lambda image: Image.merge("RGBA", [enlarged(band) for band in image.split()]),
    "flattened": lambda image: enlarged(on_white(image)),
    "compressed": lambda image: dxt1(enlarged(image.convert("RGB"))),
    "blocks without alpha": lambda image: enlarged(image.convert("RGB"), 4, NEAREST),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_a_pack_restores_lost_holes_without_a_fringe(tmp_path, loss):
    frames = {f"door#{n}.png": LOSSES[loss](shown(door(gap), holes=True)) for n, gap in enumerate((2, 8))}
    mod = mod_of(games.descent(tmp_path), frames)
    before = snapshot(mod)
    [warning] = [found for found in modpipe.check(mod, deep=True) if found.rule != "seam"]
    assert warning.rule == "lost-transparency" and "put them back" in warning.hint
    pixels, wanted = packed(mod, "door#1.png"), door(8).repeat(4, 0).repeat(4, 1)
    key = (pixels[..., :3] == KEY_COLOUR).all(axis=2)
    assert overlap(key, wanted == games.KEY) > 0.97
    assert overlap((pixels[..., 3] < 128) & ~key, wanted == games.CLEAR) > 0.8
    _, green, blue, _ = pixels[pixels[..., 3] > 127].astype(int).T
    assert (blue < green + 8).mean() > 0.99 and blue.max() < 90  # neither purple nor white
    assert snapshot(mod) == before


def test_large_art_is_restored_from_top_to_bottom():
    stock = shown(door(8), holes=True)
    art = Picture.of(enlarged(stock.convert("RGB"), 35))
    found = compare(Picture.of(stock), None, lambda: art, keyed=True)
    pixels = np.asarray(restore_holes(art, png.decode(found.stencil)).image())
    assert (
        overlap((pixels == (*KEY_COLOUR, 0)).all(axis=2), door(8).repeat(35, 0).repeat(35, 1) == games.KEY)
        > 0.98
    )
    assert pixels[pixels[..., 3] > 0][:, 2].max() < 70  # no purple is left


def test_export_shows_the_restored_holes_too(tmp_path):
    frames = {f"door#{n}.png": LOSSES["flattened"](shown(door(gap), True)) for n, gap in enumerate((2, 8))}
    modpipe.export(mod := mod_of(games.descent(tmp_path), frames), tmp_path / "art")
    assert (np.asarray(Image.open(tmp_path / "art/textures/door#1.png")) == packed(mod, "door#1.png")).all()


def test_holes_that_the_artist_drew_are_left_alone(tmp_path):
    frames = {f"door#{n}.png": enlarged(shown(door(gap), True), 4, NEAREST) for n, gap in enumerate((1, 5))}
    mod = mod_of(games.descent(tmp_path), frames)
    assert rules(modpipe.check(mod, deep=True)) == []
    assert (packed(mod, "door#1.png") == np.asarray(frames["door#1.png"])).all()


def test_a_solid_new_design_gets_no_holes_but_a_warning(tmp_path):
    mod = mod_of(games.descent(tmp_path), {f"door#{n}.png": enlarged(shown(rock(n))) for n in range(2)})
    [warning] = modpipe.check(mod)
    assert warning.rule == "lost-transparency" and "solid" in warning.message
    assert packed(mod, "door#1.png")[..., 3].all()


def test_a_rebuild_decodes_only_what_was_edited(tmp_path, monkeypatch):
    frames = {f"door#{n}.png": enlarged(shown(door(gap), True)) for n, gap in enumerate((2, 8))}
    lights = {"lamp.png": enlarged(shown(lamp(2))), "rock.png": shown(rock(1))}
    mod = mod_of(games.descent(tmp_path), frames | lights)
    modpipe.build(mod, tmp_path / "out")
    decoded, decode = [], read.decode
    monkeypatch.setattr(read, "decode", lambda data, name: decoded.append(name) or decode(data, name))
    write(mod, {"textures/door#0.png": encoded(shown(door(3), True))})
    modpipe.build(mod, tmp_path / "out")
    assert decoded == [str(mod / "textures" / "door#0.png")]


def test_a_change_in_the_game_is_not_hidden_by_the_cache(tmp_path, monkeypatch):
    mod = mod_of(games.quake(tmp_path), {"lamp.png": enlarged(shown(lamp(2)))})
    assert built_glows(mod, "lamp")[0]
    monkeypatch.setattr(games, "lamp", lambda seed, x=0: rock(seed))
    games.quake(tmp_path)
    assert built_glows(mod, "lamp") == [None]


def test_the_carried_masks_are_the_same_on_every_machine():
    stock = np.where(disc(8, 14, 4), 240, door(3)).astype(np.uint8)
    glow = Picture("L", 32, 32, bytes(255 * (stock == 240).astype(np.uint8).ravel()))
    art = Picture.of(enlarged(shown(stock, True).convert("RGB"), 5.5, Image.Resampling.BICUBIC))
    found = compare(Picture.of(shown(stock, True)), glow, lambda: art, keyed=True)
    pixels = png.decode(found.glow).pixels + restore_holes(art, png.decode(found.stencil)).pixels
    assert hashlib.sha256(pixels).hexdigest()[:16] == "c9e57c7dae0e2507"


@given(st.integers(1, 9), st.integers(1, 9), st.integers(1, 40), st.integers(1, 40), st.integers(0, 99))
def test_any_two_sizes_can_be_compared(width, height, new_width, new_height, seed):
    indices = np.random.default_rng(seed).choice([0, 100, 240, games.KEY, games.CLEAR], (height, width))
    glow = Picture("L", width, height, bytes(255 * (indices == 240).astype(np.uint8).ravel()))
    art = Picture.of(shown(indices, True).convert("RGB").resize((new_width, new_height)))
    found = compare(Picture.of(shown(indices, True)), glow, lambda: art, keyed=True)
    if found.resembles and found.glow:
        assert png.decode(found.glow).size == art.size
    if found.stencil:
        assert restore_holes(art, png.decode(found.stencil)).size == art.size


def test_a_seam_is_reported_only_where_the_stock_tiles(tmp_path):
    tiled = Image.fromarray(np.tile(shown(rock(1)), (3, 3, 1)))
    mod = mod_of(games.descent(tmp_path), {"rock.png": enlarged(tiled, 8).crop((256, 256, 512, 512))})
    assert rules(modpipe.check(mod, deep=True)) == []
    write(mod, {"textures/rock.png": encoded(enlarged(shown(rock(1)), 8))})
    assert rules(modpipe.check(mod)) == [] and rules(modpipe.check(mod, deep=True)) == ["seam"]
    sprite = enlarged(shown(np.where(disc(0, 16, 12), rock(5), games.CLEAR), True), 8)
    assert (
        rules(modpipe.check(mod_of(games.descent(tmp_path / "b"), {"spark#0.png": sprite}), deep=True)) == []
    )


@pytest.mark.parametrize(("backdrop", "name"), [(KEY_COLOUR, "purple"), ((0, 255, 255), "cyan")])
def test_a_fringe_is_reported_even_without_the_game(tmp_path, backdrop, name):
    hole = disc(16, 16, 9)
    art = enlarged(
        Image.fromarray(
            np.where(hole[..., None], backdrop, shown(rock(1)).convert("L").convert("RGB")).astype(np.uint8)
        )
    )
    art.putalpha(enlarged(Image.fromarray(~hole).convert("L")))
    [warning] = modpipe.check(mod_of(tmp_path, {"grate.png": art}, 'game = "doom"'), deep=True)
    assert warning.rule == "fringe" and name in warning.message


@pytest.mark.parametrize(
    ("make_game", "file", "meant"),
    [
        (games.descent, "rokc.png", "rock.png"),
        (games.descent, "rock_out.png", "rock.png"),
        (games.descent, "Lamp_upscayl_4x_realesrgan-x4plus.png", "lamp.png"),
        (games.descent, "door#1(UpRGB)(scale)(x2.000000).tga", "door#1.tga"),
        (games.quake, "wall_out.png", "wall.png"),
        (games.quake, "lmap.png", "lamp.png"),
        (games.quake, "+0blink-4x-UltraSharp.png", "+0blink.png"),
    ],
)
def test_a_misnamed_file_gets_a_suggestion(tmp_path, make_game, file, meant):
    hints = [found.hint for found in modpipe.check(make_mod(make_game(tmp_path), "", [file]))]
    assert any(f"Did you mean {meant}?" in hint for hint in hints)


def test_repeats_of_a_warning_are_shown_once(tmp_path):
    names = ["lamp", "+0blink", "+1blink"]
    mod = mod_of(games.quake(tmp_path), {f"{name}.png": enlarged(shown(rock(7))) for name in names})
    said = run("check", mod).stdout
    assert said.count("[lost-glow]") == 1 and all(name in said for name in names) and "3 warnings" in said
    assert run("check", mod, "--all").stdout.count("[lost-glow]") == 3
    assert rules(modpipe.check(mod)) == ["lost-glow"] * 3


@pytest.fixture(scope="module")
def real(corpus):
    return benchmark.real_textures(corpus)


@pytest.mark.parametrize(("scale", "goal"), benchmark.GOALS.items())
def test_real_repaints_reach_the_overlap(real, scale, goal):
    assert benchmark.overlap(real[0], scale) >= goal
    assert benchmark.overlap(real[0], scale, "requantised") >= goal


@pytest.mark.parametrize("saved_as", benchmark.SAVED_AS)
def test_real_enlargements_reach_the_overlap(real, saved_as):
    for scale, goal in benchmark.GOALS.items():
        assert benchmark.overlap_when_enlarged(real[0][::4], scale, saved_as) >= goal


def test_unrelated_real_pictures_seldom_glow(real):
    assert benchmark.false_glow(*real, each=2) <= benchmark.MOST_FALSE_GLOW


def test_a_real_monitor_glows_on_its_screen_and_not_on_its_frame(corpus, tmp_path):
    modpipe.export(corpus / "descent/d1-shareware", tmp_path, ["misc060", "misc060b"])
    glow = Image.open(tmp_path / "textures/misc060#0_mtl.png").getbbox()
    outline = Image.open(tmp_path / "textures/misc060#0.png").convert("RGBA").getbbox()
    assert min(np.subtract(glow, outline) * (1, 1, -1, -1)) >= 4
    assert not list(tmp_path.glob("textures/misc060b*_mtl.png"))


def test_a_real_mission_keeps_its_glow_through_export_and_enlarging(corpus, tmp_path):
    mod = tmp_path / "mods/m"
    with zipfile.ZipFile(corpus / "dark-forces/mods/condred_modern.zip") as archive:
        archive.extractall(mod)
    exported = modpipe.export(
        corpus / "dark-forces/mods/condred_modern.zip", tmp_path / "art", kinds=["textures"]
    )
    for image in exported.images:
        larger = enlarged(Image.open(tmp_path / "art" / image.file).convert("RGB"), 2)
        write(mod, {image.file: encoded(larger, compress_level=0)})
    built = modpipe.build(mod, tmp_path / "out")
    glowing = {key for key, entry in built.mission.textures.items() if any(f.emissive for f in entry.frames)}
    assert glowing == {image.name.partition("#")[0].lower() for image in exported.images if image.emissive}
    assert len(glowing) == 53 and "lost-glow" not in rules(built.diagnostics)
