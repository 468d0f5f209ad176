import contextlib
import random
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modpipe.problems.errors import BadData
from tests.games import doom_files as f
from tests.games.doom_maps import Drawing, room
from tests.games.sight import faces_the_player, seen
from tests.games.test_doom_corpus import FREEDOOM, IWADS, source
from tests.games.test_doom_fuzz import mutated

FORMATS = ("doom", "hexen", "udmf")
WIDTH, HEIGHT = 64, 72
WALLS = {name: (WIDTH, HEIGHT, []) for name in ("NONE", "PLAIN", "UPPER", "LOWER", "GRATE", "SKY1", "SKY2")}
FLATS = [(name, f.flat(1)) for name in ("FLOOR", "STEP1", "INNER", "F_SKY1")]


@pytest.fixture(scope="module")
def mesh_of(tmp_path_factory):
    folder = tmp_path_factory.mktemp("maps")

    def mesh_of(drawing, form="udmf", *more):
        lumps = drawing.lumps(form) if isinstance(drawing, Drawing) else drawing
        art = [*f.palette(), *f.textures(WALLS), *f.between("F", FLATS), *more]
        return f.opened(folder, f.wad([*art, *lumps], b"IWAD")).mesh("map01")

    return mesh_of


def surface(mesh, texture):
    (found,) = [one for one in mesh.surfaces if one.texture == texture]
    return found


def texels(mesh, texture, size=(WIDTH, HEIGHT)):
    """The pixel of the texture at each corner, by Doom's x, y and height."""
    found = surface(mesh, texture)
    pixels = (found.uvs.astype(float) * size).round(2).tolist()
    return {(x, -z, y): tuple(uv) for (x, y, z), uv in zip(found.positions.tolist(), pixels, strict=True)}


def areas(mesh):
    return {texture: round(area * mesh.units_per_metre**2) for texture, area in mesh.areas().items()}


def stage(outside, floor=24, ceiling=100, sector=None, drawing=None, **line):
    """A room with a smaller sector in its middle. `outside` is the side of its east line that faces out."""
    drawing = drawing or room()
    inner = drawing.sector(floor, ceiling, **{"texturefloor": "INNER"} | (sector or {}))
    drawing.box(64, 64, 192, 192, {"sector": inner}, {"sector": 0}, **line)
    drawing.sides[drawing.lines[-2]["sideback"]] |= outside
    return drawing


@pytest.mark.parametrize("form", FORMATS)
def test_a_room_is_closed_and_faces_the_player(mesh_of, form):
    drawing = room(floor=8)
    drawing.start(100, 50, 90)
    mesh = mesh_of(drawing, form)
    assert areas(mesh) == {"plain": 4 * 256 * 120, "floor": 256**2, "step1": 256**2}
    assert (mesh.camera.position, mesh.camera.forward) == ((100, 49, -50), pytest.approx((0, 0, -1)))
    for one in mesh.surfaces:
        a, b, c = one.positions.reshape(-1, 3, 3).transpose(1, 0, 2)
        assert ((np.cross(b - a, c - a) * (mesh.camera.position - a)).sum(axis=1) > 0).all()
    assert texels(mesh, "floor", (64, 64))[256, 256, 8] == (256, -256)
    lights = {one.texture: set((one.light * 255).round().tolist()) for one in mesh.surfaces}
    assert lights == {"plain": {144, 176}, "floor": {160}, "step1": {160}}


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize(
    ("part", "flag", "top_row"),
    [
        ("texturetop", None, 100 + HEIGHT),
        ("texturetop", "dontpegtop", 128),
        ("texturebottom", None, 24),
        ("texturebottom", "dontpegbottom", 128),
        ("texturemiddle", None, 100),
        ("texturemiddle", "dontpegbottom", 24 + HEIGHT),
    ],
)
def test_each_part_of_a_side_is_pegged_and_offset(mesh_of, form, part, flag, top_row):
    drawing = stage({part: "UPPER", "offsetx": 5, "offsety": -3}, **{flag: True} if flag else {})
    found = texels(mesh_of(drawing, form), "upper")
    assert len(found) == 4
    assert found == {(x, y, z): (y - 64 + 5, top_row - 3 - z) for x, y, z in found}


@pytest.mark.parametrize(("from_bottom", "top_row"), [(False, 128), (True, HEIGHT)])
def test_a_solid_wall_hangs_from_the_ceiling_or_stands_on_the_floor(mesh_of, from_bottom, top_row):
    drawing = room()
    drawing.sides[0]["texturemiddle"], drawing.lines[0]["dontpegbottom"] = "UPPER", from_bottom
    assert texels(mesh_of(drawing), "upper")[0, 256, 0] == (256, top_row)


@pytest.mark.parametrize(
    ("side", "heights"),
    [
        ({}, {100, 28}),
        ({"offsety": -10}, {90, 24}),
        ({"offsety": 10}, {100, 38}),
        ({"wrapmidtex": True}, {100, 24}),
    ],
)
def test_a_see_through_middle_is_drawn_once_within_the_opening(mesh_of, side, heights):
    grate = surface(mesh_of(stage({"texturemiddle": "GRATE"} | side)), "grate")
    assert (grate.finish, set(grate.positions[:, 1].tolist())) == ("cutout", heights)


def test_udmf_shifts_and_scales_each_part_and_flat(mesh_of):
    side = {
        "texturebottom": "LOWER",
        "offsetx": 1,
        "offsetx_bottom": 2,
        "offsety_bottom": 4,
        "offsetx_top": 9,
    }
    flat = {"xpanningfloor": 8, "yscalefloor": 2, "rotationfloor": 90, "lightfloor": -60}
    mesh = mesh_of(stage(side | {"scalex_bottom": 2, "scaley_bottom": 0.5}, sector=flat))
    assert texels(mesh, "lower")[192, 192, 0] == (128 * 2 + 3, 24 * 0.5 + 4)
    assert texels(mesh, "inner", (64, 64))[192, 64, 24] == (-64 + 8, -192 * 2)
    assert surface(mesh, "inner").light.min() == pytest.approx(100 / 255)


@pytest.mark.parametrize(("panning", "left"), [(b"", 8), (b"worldpanning", 32)])
def test_a_scaled_texture_keeps_its_size_in_the_world(mesh_of, panning, left):
    script = ("TEXTURES", b"texture BIG, 256, 288 { xscale 4 yscale 4 %s }" % panning)
    mesh = mesh_of(stage({"texturetop": "BIG", "offsetx": 8}), "doom", script)
    assert texels(mesh, "big", (256, 288))[192, 192, 100] == (128 * 4 + left, 288)


def test_skies_that_adjoin_share_a_roof_and_have_no_wall_between_them(mesh_of):
    outdoors = room(textureceiling="F_SKY1")
    mesh = mesh_of(stage({"texturetop": "UPPER"}, 0, 200, {"textureceiling": "F_SKY1"}, outdoors))
    assert (surface(mesh, "sky1").finish, "upper" in areas(mesh)) == ("sky", False)
    looks = [seen(mesh, (24, 41, -120), direction) for direction in ((0, 1, 0), (-1, 5, 0), (-1, 1, 0))]
    assert [(hit.texture, hit.distance) for hit in looks] == [("sky1", 159), ("sky1", 24), ("plain", 24)]


@pytest.mark.parametrize(("height", "above"), [(0, "sky1"), (20, "plain")])
def test_the_sky_hides_what_is_beyond_a_sector_only_if_that_leaves_no_opening(mesh_of, height, above):
    mesh = mesh_of(stage({}, height, height, {"textureceiling": "F_SKY1"}, room(textureceiling="F_SKY1")))
    assert seen(mesh, (24, 41, -120), (1, 0, 0)).texture == above
    assert (mesh.panorama.horizon, mesh.panorama.repeats) == ((HEIGHT - 28) / HEIGHT, 1024 / WIDTH)


def test_a_line_may_give_its_texture_to_a_sectors_sky(mesh_of):
    drawing = stage({}, 0, 128, {"textureceiling": "F_SKY1", "id": 7})
    drawing.lines[0] |= {"special": 271, "id": 7}
    drawing.sides[0]["texturetop"] = "SKY2"
    assert [one.texture for one in mesh_of(drawing, "doom").surfaces if one.finish == "sky"] == ["sky2"]


def test_a_bare_step_takes_the_flat_and_a_missing_texture_keeps_its_name(mesh_of):
    found = areas(mesh_of(stage({"texturebottom": "Gone", "texturemiddle": "NONE"})))
    assert (found["gone"], found["inner"], "none" in found) == (128 * 24, 128**2 + 3 * 128 * 24, False)


def test_a_texture_that_only_starts_an_animation_shows_its_first_frame(mesh_of):
    mesh = mesh_of(room(), "doom", ("ANIMDEFS", b"texture PLAIN pic UPPER tics 1 pic LOWER tics 1"))
    assert areas(mesh).keys() == {"upper", "floor", "step1"}


@pytest.mark.parametrize("form", ["hexen", "udmf"])
def test_a_floor_slopes_to_meet_its_neighbour(mesh_of, form):
    drawing = stage({}, 32)
    drawing.lines[4] |= {"special": 181, "arg0": 1}
    assert {(x, z) for x, _, z in texels(mesh_of(drawing, form), "inner") if z} == {(192, 32)}


def test_a_map_without_a_start_is_seen_from_inside(mesh_of):
    drawing = room()
    drawing.things.clear()
    assert faces_the_player(mesh_of(drawing))


def test_a_pillar_has_no_floor(mesh_of):
    drawing = room()
    drawing.box(96, 64, 64, 96, {"sector": 0, "texturemiddle": "PLAIN"})
    assert areas(mesh_of(drawing))["floor"] == 256**2 - 32**2


@pytest.mark.parametrize("fault", ["gap", "wrong sector", "no such sector", "overlap", "crossing", "self"])
def test_a_sloppy_sector_still_has_its_whole_floor(mesh_of, fault):
    drawing = room()
    other = drawing.sector(texturefloor="INNER")
    match fault:
        case "gap":
            del drawing.lines[2]
        case "wrong sector" | "no such sector":
            drawing.sides[2]["sector"] = other if fault == "wrong sector" else 99
        case "overlap":
            drawing.line((0, 10), (0, 50), {"sector": 0})
        case "crossing":
            drawing.line((-10, 20), (20, 20), {"sector": 0})
        case "self":
            drawing.box(64, 64, 192, 192, {"sector": other}, {"sector": other})
    assert areas(mesh_of(drawing))["floor"] == 256**2


@pytest.mark.parametrize(
    ("things", "place"),
    [
        ([(10, 1, 0), (20, 1, 1)], 10),
        ([(10, 11, 0), (20, 3001, 0)], 10),
        ([(10, 11, 0), (20, 1, 0)], 20),
    ],
)
def test_the_camera_is_at_the_best_start_there_is(mesh_of, things, place):
    drawing = room()
    drawing.things.clear()
    for x, kind, argument in things:
        drawing.start(x, 128, type=kind, arg0=argument)
    assert mesh_of(drawing, "hexen").camera.position == (place, 41, -128)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda drawing: drawing.lines[1].update(v2=99), "linedef 1 ends at a vertex"),
        (lambda drawing: drawing.sectors[0].update(heightfloor="high"), "heightfloor"),
        (lambda drawing: drawing.sectors[0].update(heightfloor=1e99), "heightfloor"),
        (lambda drawing: drawing.sides.clear(), "no walls"),
        (lambda drawing: drawing.lines.__delitem__(slice(1, 4)), "enclose no sector"),
    ],
)
def test_a_damaged_map_is_refused_with_its_cause(mesh_of, damage, cause):
    drawing = room()
    damage(drawing)
    with pytest.raises(BadData, match=cause):
        mesh_of(drawing)


def assert_sound_or_refused(mesh_of, *arguments):
    with contextlib.suppress(BadData):
        mesh = mesh_of(*arguments)
        assert np.isfinite([*mesh.camera.position, mesh.panorama.slope, mesh.panorama.repeats]).all()
        assert all(len(one.positions) == len(one.uvs) == len(one.light) > 0 for one in mesh.surfaces)


@pytest.mark.parametrize("form", FORMATS)
def test_mutated_maps_are_meshed_or_refused(mesh_of, form):
    drawing = stage({"texturemiddle": "GRATE", "scaley_mid": 2}, special=181, arg0=1, arg1=2)
    chance = random.Random(3)
    for _ in range(100):
        lumps = drawing.lumps(form)
        at = chance.choice([at for at, (_, data) in enumerate(lumps) if data])
        lumps[at] = lumps[at][0], mutated(lumps[at][1], chance)
        assert_sound_or_refused(mesh_of, lumps)


POINTS = st.tuples(st.integers(0, 4), st.integers(0, 4))


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.tuples(POINTS, POINTS, st.integers(0, 2), st.sampled_from([None, 0, 1, 2])), max_size=12))
def test_any_scribble_is_meshed_or_refused(mesh_of, lines):
    drawing = Drawing()
    for height in range(3):
        drawing.sector(height, 9 - height, textureceiling="F_SKY1" if height else "STEP1")
    for start, end, front, back in lines:
        drawing.line(
            start, end, {"sector": front}, None if back is None else {"sector": back}, special=181, arg0=1
        )
    assert_sound_or_refused(mesh_of, drawing)


def test_a_build_does_not_pay_for_meshes(tmp_path):
    (tmp_path / "doom2.wad").write_bytes(f.iwad())
    (tmp_path / "m").mkdir()
    (tmp_path / "m" / "a.wad").write_bytes(f.wad(room().lumps()))
    script = """
import sys, modpipe
modpipe.build(sys.argv[1] + "/m", sys.argv[1] + "/out", game_dir=sys.argv[1])
assert "modpipe.games.doom.records" in sys.modules and "numpy" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)


@pytest.mark.parametrize("name", IWADS)
def test_every_freedoom_map_has_a_mesh_of_the_textures_that_it_lists(name):
    game = source(FREEDOOM / name)
    for level in game.levels:
        mesh, listed = game.mesh(level), game.usage(level).used
        drawn = {one.texture for one in mesh.surfaces}
        assert seen(mesh, mesh.camera.position, (0.001, -1, 0.002)).distance == pytest.approx(41), level
        assert drawn <= listed and len(drawn) > len(listed) / 2


def test_a_map_has_the_same_mesh_in_every_format(corpus):
    meshes = [source(path).mesh("map01") for path in sorted((corpus / "doom/nodes").glob("*.wad"))]
    assert len(meshes) > 10 and all(areas(mesh) == areas(meshes[0]) for mesh in meshes)
