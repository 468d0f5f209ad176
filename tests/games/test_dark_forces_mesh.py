import pytest

from modpipe.files.disk import Disk
from modpipe.games import dark_forces
from modpipe.games.dark_forces import lev, text
from modpipe.problems.errors import BadData
from tests.games import dark_forces_files as make
from tests.games.dark_forces_files import room, wall
from tests.games.sight import faces_the_player, seen
from tests.support import write

NORTH, UP, DOWN = (0, 0, -1), (0, 1, 0), (0, -1, 0)
TEXTURES = {
    "WALL.BM": make.bm([bytes(128)] * 256),  # 16 by 32 units
    "TOP.BM": make.bm([bytes(64)] * 64),
    "STEP.BM": make.bm([bytes(64)] * 64),
    "SWITCH.BM": make.multi_bm([[bytes(32)] * 16] * 2, rate=0),  # 4 by 2 units
    "FAN.BM": make.multi_bm([[bytes(8)] * 8] * 2),
}


def mesh_of(folder, *rooms, files=None):
    level = {"A.LEV": make.lev("A.PAL", *TEXTURES, "ABSENT.BM", rooms=rooms), "A.O": make.objects()}
    write(folder, TEXTURES | level | (files or {}))
    return dark_forces.open_source(Disk(), str(folder), None).mesh("a")


def north_wall(mesh, east, height):
    return seen(mesh, (east, height, -1), NORTH)


def two_rooms(folder, floor=4, ceiling=12, flags=(0, 0), files=None, **opening):
    """The first is 16 high, and looks north into the second."""
    ahead = wall(**{"top": "1 0 0", "bot": "2 0 0", "adjoin": (1, 2)} | opening)
    second = room(16, floor, ceiling, south_wall=wall(adjoin=(0, 0)), flags=flags[1], name="Lift")
    return mesh_of(folder, room(north_wall=ahead, flags=flags[0]), second, files=files)


def test_the_player_starts_where_the_objects_say(tmp_path):
    mesh = mesh_of(tmp_path, room())
    assert (*mesh.camera.position, *mesh.camera.forward) == pytest.approx((3, 7.8, -4, 1, 0, 0))
    assert faces_the_player(mesh) and mesh.areas() == {"wall": 6 * 16}
    assert mesh.still == {"switch"}


def test_without_a_player_the_view_starts_in_the_first_sector(tmp_path):
    assert mesh_of(tmp_path, room(), files={"A.O": b"O 1.1"}).camera.position == (8, 5.8, -8)


@pytest.mark.parametrize(
    ("settings", "uv"),
    [
        ({}, (0.25, 0.75)),
        ({"mid": "0 4 8"}, (0.5, 0.5)),
        ({"mid": "0 2 0", "flags": lev.FLIPPED}, (0.625, 0.75)),
    ],
)
def test_a_wall_starts_at_its_lower_left_corner(tmp_path, settings, uv):
    assert north_wall(mesh_of(tmp_path, room(floor=2, north_wall=wall(**settings))), 4, 10).uv == uv


def test_floors_and_ceilings_run_west_and_north_from_their_offset(tmp_path):
    mesh = mesh_of(tmp_path, room(flat="1 1 2"))
    assert [seen(mesh, (3, 8, -5), way).uv for way in (UP, DOWN)] == [(0.75, 0.625)] * 2


def test_an_adjoin_is_open_between_its_step_and_its_top(tmp_path):
    mesh = two_rooms(tmp_path)
    step, opening, top = (north_wall(mesh, 2, height) for height in (1, 8, 13))
    assert (step.texture, step.uv, top.texture, top.uv) == ("step", (0.25, 0.875), "top", (0.25, 0.875))
    assert (step.distance, opening.distance) == (15, 31)


def test_a_middle_texture_fills_the_opening(tmp_path):
    ahead = wall("1 0 0", adjoin=(1, 2), flags=lev.MIDDLE_ON_ADJOIN)
    grate = north_wall(mesh_of(tmp_path, room(north_wall=ahead), room(16, 4, 12)), 2, 6)
    assert (grate.texture, grate.finish, grate.uv) == ("top", "cutout", (0.25, 0.75))


def test_an_adjoin_without_a_twin_is_solid(tmp_path):
    assert north_wall(two_rooms(tmp_path, adjoin=(1, 9)), 2, 8).distance == 15


def test_a_sign_is_drawn_once_and_moves_with_its_wall(tmp_path):
    signed = wall("0 1 0", sign="3 7 -5", flags=lev.LIT_SIGN | lev.FLIPPED)
    mesh = mesh_of(tmp_path, room(north_wall=signed, light=0))
    sign = north_wall(mesh, 7, 5.5)
    assert (sign.texture, sign.uv, sign.light, mesh.areas()["switch"]) == ("switch", (0.25, 0.75), 1, 0.5)


@pytest.mark.parametrize(("floor", "height"), [(1, 0.5), (0, 12.5)])
def test_a_sign_goes_on_the_step_or_else_the_top_and_ends_with_it(tmp_path, floor, height):
    mesh = two_rooms(tmp_path, floor, sign="3 14 0")
    assert north_wall(mesh, 15, height).texture == "switch"
    assert mesh.areas()["switch"] * 16 == pytest.approx(2 if floor else 4)


@pytest.mark.parametrize(
    ("sector", "added", "light"), [(10, 5, 15), (10, 65535, 9), (3, -9, 0), (31, -9, 31)]
)
def test_a_wall_adds_its_light_to_its_sectors(tmp_path, sector, added, light):
    mesh = mesh_of(tmp_path, room(north_wall=wall(light=added), light=sector))
    lights = north_wall(mesh, 2, 8).light, seen(mesh, (3, 8, -5), DOWN).light
    assert lights == pytest.approx((light / 31, sector / 31), abs=0.001)


def test_skies_pits_and_sectors_without_walls(tmp_path):
    def finishes(flags):
        mesh = mesh_of(tmp_path, room(flags=flags))
        if flags & lev.EXTERIOR:
            sky = mesh.panorama_of(seen(mesh, (3, 8, -5), UP).texture)
            assert (sky.repeats, sky.horizon, sky.tiled_to) == (-8, 100 / 256, 1.4)
        return [seen(mesh, (3, 8, -5), way).finish for way in (UP, NORTH, DOWN)]

    assert finishes(lev.EXTERIOR) == ["sky", "solid", "solid"]
    assert finishes(lev.PIT) == ["solid", "solid", "sky"]
    assert finishes(lev.EXTERIOR | lev.NO_WALLS) == ["sky", "sky", "solid"]


def test_a_low_sky_does_not_hide_the_building_behind_it(tmp_path):
    outdoors = lev.EXTERIOR | lev.EXTERIOR_ADJOIN
    mesh = two_rooms(tmp_path, 0, 80, (outdoors, outdoors))
    tower, above_own_wall = (seen(mesh, (3, 6, -2), way) for way in ((0, 2, -1), (1, 2, 0)))
    assert (tower.finish, tower.distance, above_own_wall.finish) == ("solid", 30, "sky")
    assert faces_the_player(mesh)


@pytest.mark.parametrize(
    ("flags", "inf", "step", "top"),
    [
        (lev.DOOR, ("scroll_wall",), 0, 16),
        (0, ("door",), 0, 16),
        (0, ("door_inv",), 16, 0),
        (0, ("door_mid",), 8, 8),
        (0, ("move_floor", "stop: 1", "stop: 5 hold", "start: 1"), 5, 0),
        (0, ("inv", "stop: @3"), 0, 13),
        (0, ("move_fc", "stop: -2"), 0, 2),
    ],
)
def test_doors_and_lifts_stand_at_their_first_stop(tmp_path, flags, inf, step, top):
    areas = two_rooms(tmp_path, 0, 16, (0, flags), {"A.INF": make.elevator("lift", *inf)}).areas()
    assert (areas.get("step", 0), areas.get("top", 0)) == (step, top)


def test_an_anchored_texture_stays_where_it_is_when_the_floor_moves(tmp_path):
    lift = room(north_wall=wall(flags=lev.ANCHORED), name="b")
    inf = make.elevator("a", "basic", "stop: 4", "slave: b")
    mesh = mesh_of(tmp_path, lift, room(99, name="a"), files={"A.INF": inf})
    assert (north_wall(mesh, 4, 8).uv, seen(mesh, (3, 8, -5), DOWN).distance) == ((0.25, 0.75), 4)


def test_a_texture_that_is_absent_keeps_its_name(tmp_path):
    assert north_wall(mesh_of(tmp_path, room(north_wall=wall("5 0 0"))), 2, 8).texture == "absent"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"NUMSECTORS 1", b"NUMSECTORS 999999999", "ends where a SECTOR line should follow"),
        (b"NUMSECTORS 1", b"NUMSECTORS 0", "no sectors"),
        (b" LAYER 0", b"", "line 18 should start with LAYER"),
        (b"X: 16", b"X: 1e99", "line 20 lacks a number, or has one that is far too large"),
        (b"RIGHT: 3", b"RIGHT: 4", "wall in line 26 uses a vertex"),
    ],
)
def test_a_damaged_level_says_where(tmp_path, old, new, cause):
    with pytest.raises(BadData, match=cause):
        mesh_of(tmp_path, files={"A.LEV": make.lev("A.PAL", "WALL.BM", rooms=[room()]).replace(old, new)})


def test_a_huge_level_is_refused(tmp_path):
    with pytest.raises(BadData, match="limit of 32 MB"):
        mesh_of(tmp_path, files={"A.LEV": make.lev("A.PAL") + b" " * text.MAX_SIZE})
