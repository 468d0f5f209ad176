import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modpipe.games.doom.patch import Patch, paint
from modpipe.problems.errors import BadData
from tests.games import doom_files as f

PIXELS = st.sampled_from([None, None, 0, 1, 247, 254, 255])
ROWS = st.integers(1, 6).flatmap(
    lambda width: st.lists(st.lists(PIXELS, min_size=width, max_size=width), min_size=1, max_size=7)
)
EVERY_INDEX = [[*range(row * 16, row * 16 + 16), None] for row in range(16)]


def game_of(folder, *lumps, fullbright=()):
    return f.opened(folder, f.wad([*f.palette(fullbright), *lumps]))


@given(st.lists(st.tuples(ROWS, st.integers(-8, 8), st.integers(-8, 8)), max_size=4))
def test_patches_are_drawn_in_order_and_clipped(layers):
    expected = f.solid(None, 5, 6)
    for rows, left, top in layers:
        for y, row in enumerate(rows, top):
            for x, index in enumerate(row, left):
                if index is not None and 0 <= x < 5 and 0 <= y < 6:
                    expected[y][x] = index
    painted = paint([(Patch(f.patch(rows)), x, y) for rows, x, y in layers], (5, 6), f.COLOURS, frozenset())
    assert painted.mode == "P"
    assert f.visible(painted) == f.rgba(expected)


@given(st.lists(st.tuples(PIXELS, st.integers(1, 400)), min_size=1, max_size=6))
def test_tall_patches_keep_every_row(runs):
    rows = [[index] for index, length in runs for _ in range(length)]
    painted = paint([(Patch(f.patch(rows)), 0, 0)], (1, len(rows)), f.COLOURS, frozenset())
    assert f.visible(painted) == f.rgba(rows)


def test_black_is_opaque_and_holes_are_not_even_with_no_index_to_spare(tmp_path):
    pictures = {"A": [[0, None]], "B": [[None, 0, 247]], "C": EVERY_INDEX}
    game = game_of(tmp_path, *f.between("P", [(name, f.patch(rows)) for name, rows in pictures.items()]))
    found = [f.picture(game, key) for key in "abc"]
    assert [picture.mode for picture in found] == ["P", "P", "RGBA"]
    assert [f.visible(picture) for picture in found] == [f.rgba(rows) for rows in pictures.values()]
    assert f.picture(game_of(tmp_path, ("B", f.patch(pictures["B"]))), "b") == found[1]


def test_a_picture_without_holes_stays_indexed_with_all_256_indices(tmp_path):
    found = f.picture(game_of(tmp_path, ("A", f.patch([row[:16] for row in EVERY_INDEX]))), "a")
    assert (found.mode, found.pixels, found.alpha()) == ("P", bytes(range(256)), None)


def test_holes_avoid_fullbright_entries(tmp_path):
    game = game_of(tmp_path, ("A", f.patch([[None, 3]])), fullbright=range(224, 256))
    assert f.picture(game, "a").pixels[0] < 224


def test_the_later_of_two_lumps_wins_and_may_be_a_png(tmp_path):
    png = f.png((1, 2, 3, 255), offset=(4, -5))
    game = game_of(tmp_path, ("TITLEPIC", f.patch(f.solid(1))), ("TITLEPIC", png))
    found, asset = f.picture(game, "titlepic"), game.assets["titlepic"]
    assert (found.size, found.offset, f.visible(found)) == ((8, 8), (4, -5), b"\1\2\3\xff" * 64)
    assert (list(game.assets), asset.size(), asset.needs_palette) == (["titlepic"], (8, 8), False)
    assert asset.raw() == (".png", png)


@pytest.mark.parametrize("where", ["", "P"])
@pytest.mark.parametrize("columns", [(24, 9999, 33, 33), (9999,) * 4])
def test_column_offsets_past_the_end_fail_that_picture_alone(tmp_path, where, columns):
    good = f.patch(f.solid(1))
    lumps = [("BAD", good[:8] + struct.pack("<4I", *columns) + good[24:]), ("GOOD", good)]
    game = game_of(tmp_path, *(f.between(where, lumps) if where else lumps))
    with pytest.raises(BadData, match="past its end"):
        f.picture(game, "bad")
    assert game.assets["good"].raw() == (".lmp", good)


def test_columns_that_share_endless_posts_are_refused():
    width = 4096
    data = struct.pack(f"<4h{width}I", width, 4096, 0, 0, *[8 + 4 * width] * width) + bytes(4 << 16) + b"\xff"
    with pytest.raises(BadData, match="more posts"):
        paint([(Patch(data), 0, 0)], (width, 4096), f.COLOURS, frozenset())


def test_sounds_music_text_and_replacements_are_no_pictures(tmp_path):
    sound = struct.pack("<HHI", 3, 11025, 64) + b"\x80" * 64
    others = [("DSPISTOL", sound), ("SONG", b"MUS\x1a" * 9), ("README", b"Made in 1994.\r\n" * 900)]
    assert not game_of(tmp_path, *others, *f.between("HI", [("BIG", f.png("red"))])).assets


def test_flats_and_raw_screens_are_sized_by_their_length(tmp_path):
    flats = [("BIG", bytes(128 * 128)), ("ODD", bytes(4160)), ("SHORT", bytes(5))]
    game = game_of(tmp_path, ("FF_START", b""), *flats, ("F_END", b""), ("TITLE", bytes(64000)))
    sizes = {"big": (128, 128), "odd": (64, 64), "short": (64, 64), "title": (320, 200)}
    assert {key: f.picture(game, key).size for key in game.assets} == sizes
    assert {key: asset.size() for key, asset in game.assets.items()} == sizes


@pytest.mark.parametrize("strife", [False, True])
def test_walls_are_composed_from_lumps_of_any_kind(tmp_path, strife):
    walls = {"WALL": (3, 1, [("loose", 0, 0), ("TFOGA0", 1, 0)]), "OTHER": (1, 1, [("loose", 0, 0)])}
    sprites = f.between("S", [("TFOGA0", f.patch([[2]], (9, 9)))])
    game = game_of(tmp_path, *f.textures(walls, strife), ("LOOSE", f.patch([[1, 1]])), *sprites)
    assert f.visible(f.picture(game, "wall")) == f.rgba([[1, 2, None]])
    assert game.assets["loose"].kind == "patches"
    assert game.assets["wall"].details()["patches"][1] == {"name": "TFOGA0", "x": 1, "y": 0}


def test_a_png_patch_makes_its_wall_true_colour(tmp_path):
    walls = f.textures({"WALL": (3, 1, [("OLD", 0, 0), ("NEW", -1, -1)])})
    game = game_of(tmp_path, *walls, ("OLD", f.patch([[1, 1]])), ("NEW", f.png((9, 8, 7, 255), (2, 2))))
    assert f.visible(f.picture(game, "wall")) == b"\x09\x08\x07\xff" + f.rgba([[1, None]])


def test_a_wall_names_the_patch_that_it_lacks(tmp_path):
    with pytest.raises(BadData, match="patch GONE"):
        f.picture(game_of(tmp_path, *f.textures({"WALL": (1, 1, [("GONE", 0, 0)])})), "wall")


def test_fullbrights_come_from_the_colormap_and_shades_run_from_dark_to_bright(tmp_path):
    (palette,) = game_of(tmp_path, fullbright=(1, 200)).palettes()  # colour 1 is nearly black
    assert palette.fullbright == {200}
    assert [palette.shades[row][64] for row in (0, -1)] == [2, 64]
