"""What ViZDoom shows of a pack for GZDoom."""

import zipfile

import pytest
from PIL import Image

import modpipe
from tests.engines import zdoom
from tests.engines.paint import BLUE, FOUR_COLOURS, GREEN, HOLE, RED, YELLOW, assert_alike, plain, quarters
from tests.games import doom_files as doom
from tests.support import make_mod, manifest_in

WALL = 256, 512  # four times the game's size
CARD = quarters(FOUR_COLOURS, WALL)
WHITE_INDEX = 4


@pytest.fixture
def play(tmp_path, iwad):
    """Packs a mod for Freedoom, and returns a picture of its MAP01."""

    def picture(files, textures, mappings="", **options):
        packed = modpipe.pack(make_mod(tmp_path, mappings, textures, files), tmp_path / "m.pk3", **options)
        assert packed.written, packed.diagnostics
        return zdoom.screenshot(iwad, tmp_path / "m.pk3", tmp_path)

    return picture


def shows(screen, number, expected):
    assert_alike(zdoom.panel(screen, number), expected, tolerance=8)  # the engine draws in 256 colours


def own_walls(layers):
    """Lumps that define walls of 64 x 128 from white patches of half that height."""
    names = sorted({name for used in layers.values() for name, _, _ in used})
    patches = [(name, doom.patch(doom.solid(WHITE_INDEX, 64, 64))) for name in names]
    walls = {"UNUSED": (64, 128, [(names[0], 0, 0)])}  # the engine never draws the first
    walls |= {name: (64, 128, used) for name, used in layers.items()}
    return [*doom.textures(walls), *doom.between("P", patches)]


@pytest.mark.parametrize("format", ["png", "tga", "dds"])
def test_walls_and_floors_are_replaced_at_the_games_size(play, format):
    level = {"room.wad": doom.wad(zdoom.room(["GRAY1", "BRICK1"], floor="FLOOR4_8"))}
    textures = {"gray1.png": CARD, "brick1.png": CARD, "floor4_8.png": plain(BLUE, (126, 126))}
    screen = play(level, textures, format=format)
    shows(screen, 0, FOUR_COLOURS)
    shows(screen, 1, FOUR_COLOURS)
    assert_alike([zdoom.floor(screen)], [BLUE], tolerance=8)


def test_a_pack_for_one_level_shows_that_levels_replacement(play):
    level = {"room.wad": doom.wad(zdoom.room(["GRAY1"]))}
    textures = {"gray1.png": plain(RED), "map01/gray1.png": plain(BLUE)}
    shows(play(level, textures, level="map01"), 0, [BLUE] * 4)
    shows(play(level, textures, level="mission"), 0, [RED] * 4)


def test_each_frame_of_an_animation_is_replaced(play):
    """ViZDoom holds animations still, so each frame has a panel."""
    frames = {f"BFALL{number}": colour for number, colour in enumerate(FOUR_COLOURS, 1)}
    textures = {f"{name}.png": plain(colour) for name, colour in frames.items()}
    screen = play({"room.wad": doom.wad(zdoom.room(list(frames)))}, textures)
    assert_alike([zdoom.panel(screen, number)[0] for number in range(4)], FOUR_COLOURS, tolerance=8)


def test_the_wall_behind_a_fence_shows_through_its_holes(play):
    level = {"room.wad": doom.wad(zdoom.room(["GRAY1"], fence="MIDBARS3"))}
    screen = play(level, {"gray1.png": plain(BLUE), "midbars3.png": quarters([RED, HOLE, RED, HOLE])})
    shows(screen, 0, [RED, BLUE, BLUE, BLUE])


def test_a_wall_and_a_flat_of_one_name_each_get_their_own(play):
    level = {"room.wad": doom.wad(zdoom.room(["STEP1"], floor="STEP1"))}
    mappings = "[mission]\ntextures/step1: a b\nflats/step1: c d"
    screen = play(level, {"a b.png": plain(RED), "c d.png": plain(BLUE)}, mappings)
    shows(screen, 0, [RED] * 4)
    assert_alike([zdoom.floor(screen)], [BLUE], tolerance=8)


@pytest.mark.parametrize("archive", ["room.wad", "zzz.WAD", "room.pk3", "room.wad.pk3"])
def test_the_mods_own_walls_do_not_bring_the_originals_back(play, archive):
    walls = own_walls({name: [("SLAB", 0, 0), ("SLAB", 0, 64)] for name in ("GRAY1", "MINE", "BARE")})
    wad = doom.wad([*zdoom.room(["GRAY1", "MINE", "BARE"]), *walls])
    files = {archive: doom.pk3({"inner.wad": wad}) if archive.endswith(".pk3") else wad}
    screen = play(files, {"gray1.png": CARD, "mine.png": CARD})
    shows(screen, 0, FOUR_COLOURS)
    shows(screen, 1, FOUR_COLOURS)
    shows(screen, 2, [(255, 255, 255)] * 4)


def test_a_replaced_patch_shows_in_each_wall_that_is_made_of_it(play):
    walls = own_walls({"TWICE": [("SLAB", 0, 0), ("SLAB", 0, 64)], "ONCE": [("TOP", 0, 0), ("SLAB", 0, 64)]})
    level = {"room.wad": doom.wad([*zdoom.room(["TWICE", "ONCE"]), *walls])}
    screen = play(level, {"slab.png": quarters([RED, GREEN, RED, GREEN], (256, 256))})
    shows(screen, 0, [RED, GREEN, RED, GREEN])
    shows(screen, 1, [(255, 255, 255)] * 2 + [RED, GREEN])


@pytest.mark.parametrize("has_walls", [False, True])
def test_the_engine_draws_a_patch_of_the_stock_size_into_its_walls(play, iwad, tmp_path, has_walls):
    modpipe.export(iwad, tmp_path / "art", ["textures/gray1"])
    (wall,) = manifest_in(tmp_path / "art")["images"]
    modpipe.export(iwad, tmp_path / "art", [f"patches/{one['name']}" for one in wall["details"]["patches"]])
    patches = [one for one in manifest_in(tmp_path / "art")["images"] if one["kind"] == "patches"]
    files = {one["file"]: plain(BLUE, (one["width"], one["height"])) for one in patches}
    walls = own_walls({"MINE": [("SLAB", 0, 0)]}) if has_walls else []
    shows(play(files | {"room.wad": doom.wad([*zdoom.room(["GRAY1"]), *walls])}, {}), 0, [BLUE] * 4)
    with zipfile.ZipFile(tmp_path / "m.pk3") as pack:
        assert not any(name.startswith("hires") for name in pack.namelist())


@pytest.mark.parametrize("zipped", [True, False])
def test_textures_that_a_map_names_by_their_paths_are_replaced_each_on_its_own(play, zipped):
    paths = [f"textures/base/concrete0{number}.png" for number in (1, 2, 3)]
    members = dict.fromkeys(paths, plain(YELLOW, (64, 128)))
    members["maps/map01.wad"] = doom.wad(zdoom.room(paths))
    files = {"room.pk3": doom.pk3(members)} if zipped else members
    screen = play(files, {"a b.png": CARD, "concrete02.png": plain(BLUE)}, f"[mission]\n{paths[0]}: a b")
    shows(screen, 0, FOUR_COLOURS)
    shows(screen, 1, [BLUE] * 4)
    shows(screen, 2, [YELLOW] * 4)


def test_a_hires_sprite_in_a_subfolder_covers_what_the_stock_one_does(play, iwad, tmp_path):
    floor_lamp = 2028
    level = {"room.wad": doom.wad(zdoom.room(["GRAY1"], thing=floor_lamp))}
    modpipe.export(iwad, tmp_path / "art", ["colua0"])
    with Image.open(tmp_path / "art/sprites/COLUA0.png") as stock:
        width, height = stock.size
    screen = play(level | {"sprites/things/COLUA0.png": plain(BLUE, (4 * width, 4 * height))}, {})
    is_blue = screen.convert("RGB", (-1, -1, 1, 0) * 3).convert("L").point(lambda value: value > 60)
    left, top, right, bottom = is_blue.getbbox()
    assert (right - left, bottom - top) == pytest.approx((2.5 * width, 3 * height), abs=3)
