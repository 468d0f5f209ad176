"""What QuakeSpasm shows of a pack."""

import pytest

import modpipe
from tests.engines import quakespasm
from tests.engines.paint import (
    BLACK,
    BLUE,
    FOUR_COLOURS,
    GREEN,
    HOLE,
    RED,
    WHITE,
    assert_alike,
    plain,
    quarters,
)
from tests.support import indexed, make_mod, write

pytestmark = pytest.mark.skipif(
    not (quakespasm.PROGRAM and quakespasm.NSS_WRAPPER),
    reason="quakespasm or libnss-wrapper is not installed",
)

GREY, FLAME = 8, 236  # palette indices; the second is fullbright
LAMP = bytes(([FLAME] * 32 + [GREY] * 32) * 32 + [GREY] * 2048)
AMBER = (100, 60, 20)
PANELS = {
    **dict.fromkeys(["wall", "untouched", "bylevel", "+0anim", "{fence", "solid"], bytes([GREY])),
    **dict.fromkeys(["MixedCase", "metal1", "*water1", "sky1"], bytes([GREY])),
    **dict.fromkeys(["stocklamp", "lamp", "masklamp", "glowlamp"], LAMP),
    **dict.fromkeys(["*lava1", "*lava2"], bytes([FLAME])),
}
LATER_FRAMES = dict.fromkeys(["+1anim", "+2anim"], bytes([GREY]))


@pytest.fixture(scope="module")
def palette(corpus):
    return (corpus / "quake/gfx/palette.lmp").read_bytes()


@pytest.fixture(scope="module")
def colour(palette):
    return lambda index: tuple(palette[3 * index : 3 * index + 3])


@pytest.fixture(scope="module")
def game(tmp_path_factory, corpus, palette):
    registration = corpus.parent / "engines/pop.lmp"
    if not registration.exists():
        pytest.skip("QuakeSpasm loads no loose files without pop.lmp")
    shouting = {name.replace("metal1", "METAL1"): pixels for name, pixels in PANELS.items()}
    files = {
        "gfx/pop.lmp": registration.read_bytes(),
        **{name: (corpus / "quake" / name).read_bytes() for name in ("gfx.wad", "gfx/colormap.lmp")},
        "gfx/palette.lmp": palette,
        "maps/lit.bsp": quakespasm.bsp(PANELS, LATER_FRAMES),
        "maps/dark.bsp": quakespasm.bsp(PANELS, LATER_FRAMES, light=0),
        "maps/MyMap.bsp": quakespasm.bsp(shouting, LATER_FRAMES),
    }
    return write(tmp_path_factory.mktemp("quake") / "id1", files).parent


@pytest.fixture(scope="module")
def screens(game, palette, display):
    """By map, the pictures of one pack that replaces nearly everything."""
    textures = {
        **dict.fromkeys(["wall.png", "mixedcase.png", "metal1.png"], quarters(FOUR_COLOURS)),
        "bylevel.png": plain(RED),
        "mymap/bylevel.png": plain(BLUE),
        **{f"+{number}anim.png": plain(frame) for number, frame in enumerate([RED, GREEN, BLUE])},
        "{fence.png": quarters([RED, HOLE, (*GREEN, 150), (*BLUE, 100)]),
        "solid.png": quarters([RED, (*GREEN, 0), (*BLUE, 100), RED]),
        "sky1.png": quarters([BLACK, GREEN, BLACK, GREEN], (256, 128)),
        "#water1.png": plain(BLUE),
        "lamp.png": indexed(LAMP.replace(bytes([GREY]), bytes([GREY + 2])), 64, palette),
        "masklamp.png": plain(AMBER),
        "masklamp_mtl.png": quarters([WHITE, BLACK, BLACK, BLACK]),
        "glowlamp.png": plain(AMBER),
        "glowlamp_glow.png": quarters([BLUE, BLACK, BLACK, BLACK]),
        "#lava1.png": indexed([FLAME + 1] * 16, 4, palette),
        "#lava2.png": plain(AMBER),
        "#lava2_glow.png": plain(BLUE),
    }
    assert modpipe.pack(make_mod(game, textures=textures), game / "m.zip").written
    return {
        level: quakespasm.screenshots(
            game, game / "m.zip", level, game / level, display, count, "sky modpipe/sky1_"
        )
        for level, count in (("lit", 3), ("dark", 1), ("MyMap", 1))
    }


@pytest.fixture
def shows(screens):
    def check(level, name, expected):
        assert_alike(quakespasm.panel(screens[level][0], list(PANELS).index(name)), expected, tolerance=3)

    return check


def test_a_replacement_fills_its_wall_the_right_way_up(shows, colour):
    shows("lit", "wall", FOUR_COLOURS)
    shows("lit", "untouched", [colour(GREY)] * 4)
    shows("dark", "wall", [BLACK] * 4)


def test_a_sky_shows_as_a_skybox(shows):
    shows("lit", "sky1", [GREEN] * 4)


def test_a_level_gets_its_own_replacement(shows):
    shows("lit", "bylevel", [RED] * 4)
    shows("MyMap", "bylevel", [BLUE] * 4)


def test_a_name_is_found_however_each_map_spells_it(shows):
    for level in "lit", "MyMap":
        shows(level, "MixedCase", FOUR_COLOURS)
        shows(level, "metal1", FOUR_COLOURS)


def test_an_animation_plays_its_frames_in_order(screens):
    frames = [quakespasm.panel(screen, list(PANELS).index("+0anim"))[0] for screen in screens["lit"]]
    first = [frame[0] > 100 for frame in frames].index(True)
    assert_alike(frames[first:] + frames[:first], [RED, GREEN, BLUE], tolerance=3)


def test_a_fence_is_open_where_it_is_less_than_half_opaque(shows, colour):
    behind = colour(quakespasm.BACKDROP)
    shows("lit", "{fence", [RED, behind, GREEN, behind])
    shows("lit", "solid", [RED, GREEN, BLUE, RED])


@pytest.mark.parametrize("level", ["lit", "dark"])
def test_fullbright_pixels_have_the_stock_colour_in_any_light(shows, colour, level):
    for name, rest in ("stocklamp", colour(GREY)), ("lamp", colour(GREY + 2)):
        shows(level, name, [colour(FLAME)] + [rest if level == "lit" else BLACK] * 3)


def test_a_painted_mask_keeps_the_painted_colour_in_any_light(shows):
    shows("lit", "masklamp", [AMBER] * 4)
    shows("dark", "masklamp", [AMBER, BLACK, BLACK, BLACK])


def test_a_painted_glow_is_added_to_the_lit_texture(shows):
    shows("lit", "glowlamp", [(100, 60, 223), AMBER, AMBER, AMBER])
    shows("dark", "glowlamp", [BLUE, BLACK, BLACK, BLACK])


@pytest.mark.parametrize("level", ["lit", "dark"])
def test_liquids_show_whole_although_the_engine_reads_no_glow_for_them(shows, colour, level):
    shows(level, "*water1", [BLUE] * 4)
    shows(level, "*lava1", [colour(FLAME + 1)] * 4)
    shows(level, "*lava2", [(100, 60, 223)] * 4)


def test_the_mods_own_level_gets_its_new_sky_without_a_command(game, tmp_path, display):
    level = {"maps/Mine.bsp": quakespasm.bsp({"sky1": bytes([GREY])})}
    mod = make_mod(tmp_path, "", {"sky1.png": quarters([BLACK, GREEN, BLACK, GREEN], (256, 128))}, level)
    assert modpipe.pack(mod, tmp_path / "m.zip", game_dir=game).written
    (screen,) = quakespasm.screenshots(game, tmp_path / "m.zip", "Mine", tmp_path / "player", display)
    assert_alike(quakespasm.panel(screen, 0), [GREEN] * 4, tolerance=3)
