"""A Quake map as a mesh."""

import struct
import subprocess
import sys

import numpy as np
import pytest

from modpipe.files.disk import Disk
from modpipe.games import quake
from modpipe.problems.errors import BadData
from tests.games.fuzzing import mutants
from tests.games.quake_files import miptex, walls
from tests.support import write

START = {"classname": "info_player_start", "origin": "8 16 -6", "angle": "90"}
RAMP = bytes(range(0, 90, 10))  # three rows of three samples, from the wall's top left


@pytest.fixture
def mesh_of(tmp_path):
    def mesh_of(data, **beside):
        write(tmp_path, {"m.bsp": data, **{f"M.{ending}": content for ending, content in beside.items()}})
        return quake.open_source(Disk(), str(tmp_path / "m.bsp"), None).mesh("m")

    return mesh_of


def at_corner(surface, values, position):
    return values[surface.positions.tolist().index(list(position))].tolist()


def light_at(mesh, position):
    (surface,) = mesh.surfaces
    place = np.multiply(at_corner(surface, surface.lightmap_uvs, position), mesh.lightmap.size)
    assert place % 1 == pytest.approx([0.5, 0.5], abs=1e-3)
    return mesh.lightmap.image().getpixel(tuple(map(int, place)))


@pytest.mark.parametrize("version", [b"\x1d\0\0\0", b"BSP2"])
def test_a_wall_faces_the_player_with_its_texture_placed(mesh_of, version):
    mesh = mesh_of(walls([miptex("Wall", size=(16, 64))], [START], version=version))
    (wall,) = mesh.surfaces
    a, b, c = wall.positions.reshape(-1, 3, 3).transpose(1, 0, 2)
    assert np.cross(b - a, c - a).tolist() == [[-1024, 0, 0]] * 2
    assert at_corner(wall, wall.uvs, (64, 32, -32)) == [-1, -0.5]
    assert at_corner(wall, wall.uvs, (64, 0, 0)) == [1, 0]
    assert (mesh.areas(), mesh.lightmap, set(wall.light)) == ({"wall": 1}, None, {1})
    assert (mesh.camera.position, mesh.camera.forward) == ((8, 16, -16), pytest.approx((0, 0, -1)))


def test_a_name_decides_how_a_wall_is_drawn(mesh_of):
    mesh = mesh_of(walls(["*lava", "SKY1", "{bars", miptex("file", None, (0, 0)), None], light=RAMP))
    assert [(one.texture, one.finish, one.lightmap_uvs is not None) for one in mesh.surfaces] == [
        ("*lava", "liquid", False),
        ("sky1", "sky", False),
        ("{bars", "cutout", True),
        ("file", "solid", True),
        ("notexture", "solid", True),
    ]
    lava = mesh.surfaces[0]
    assert at_corner(lava, lava.uvs, (64, 32, -32)) == [-0.5, -0.5]


def test_doors_are_drawn_where_they_stand_but_triggers_are_not(mesh_of):
    entities = [
        {"classname": "func_door", "model": "*1", "origin": "1 2 3"},
        {"classname": "trigger_once", "model": "*2"},
        {"classname": "func_wall", "model": "*3", "spawnflags": "1792"},
    ]
    _, door = mesh_of(walls(["wall", "door", "trigger", "deathmatch"], entities, in_world=1)).surfaces
    assert (door.texture, door.positions.min(axis=0).tolist()) == ("door", [65, 3, -2])


def test_styles_add_up_unless_their_light_starts_off(mesh_of):
    lights = [{"classname": "light", "style": "32", "spawnflags": "1"}, {"classname": "light", "style": "33"}]
    mesh = mesh_of(walls(["wall"], lights, RAMP + bytes([99] * 9 + [16] * 9), bytes([0, 32, 33, 255])))
    corners = [(64, 32, -32), (64, 32, 0), (64, 0, 0)]
    assert [light_at(mesh, corner) for corner in corners] == [16, 37, 99]


def test_a_lit_file_colours_the_light_if_it_fits(mesh_of):
    data, lit = walls(["wall"], light=RAMP), b"QLIT\1\0\0\0" + bytes([32, 64, 128]) * 9
    assert light_at(mesh_of(data, lit=lit), (64, 0, 0)) == (33, 66, 132)
    assert light_at(mesh_of(data, lit=lit[:-3]), (64, 0, 0)) == 82


def test_an_unknown_a_foreign_and_a_huge_map_each_give_their_cause(tmp_path, mesh_of):
    with pytest.raises(BadData, match="Half-Life"):
        mesh_of(b"\x1e" + walls(["wall"])[1:])
    with pytest.raises(BadData, match="not among"):
        quake.open_source(Disk(), str(tmp_path / "m.bsp"), None).mesh("other")
    huge = bytearray(walls(["wall"], version=b"BSP2"))
    struct.pack_into("<I", huge, struct.unpack_from("<i", huge, 4 + 8 * 7)[0] + 12, 0xFFFFFFFF)
    with pytest.raises(BadData, match="limit of 2,000,000 triangles"):
        mesh_of(bytes(huge))


@pytest.mark.parametrize("version", [b"\x1d\0\0\0", b"BSP2"])
def test_a_mutated_map_gives_a_sound_mesh_or_a_cause(mesh_of, version):
    entities = [START, {"classname": "func_door", "model": "*1"}]
    sound = walls([miptex(name, size=(2, 2)) for name in "ab"], entities, RAMP, in_world=1, version=version)
    refused = 0
    for mutant in mutants(sound, 300):
        try:
            mesh = mesh_of(mutant)
        except BadData:
            refused += 1
        else:
            assert np.isfinite([*mesh.camera.position, *mesh.areas().values()]).all()
    assert 0 < refused < 300


def test_listing_a_maps_textures_does_not_load_numpy(tmp_path):
    write(tmp_path, {"m.bsp": walls(["wall"])})
    script = (
        "import sys; from modpipe.files.disk import Disk; from modpipe.games import quake;"
        "print(*quake.open_source(Disk(), sys.argv[1], None).usage('m').shown, 'numpy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path / "m.bsp"]).split() == [
        b"wall",
        b"False",
    ]


@pytest.mark.parametrize("level", ["lq1m1", "e3m1", "b_explob"])
def test_a_real_maps_mesh_has_the_textures_that_its_list_has(corpus, level):
    game = quake.open_source(Disk(), str(corpus / "quake"), None)
    drawn, shown = {surface.texture for surface in game.mesh(level).surfaces}, game.usage(level).shown
    assert drawn - {"notexture"} <= shown
    assert all(name == "trigger" or name[0] == "+" for name in shown - drawn)
