import subprocess
import sys

import pytest

from modpipe.files.disk import Disk
from modpipe.games import descent
from modpipe.problems.errors import BadData
from tests.games import descent_files as make
from tests.games.sight import seen

MIDDLE, UP, AHEAD = (0, 0, 0), (0.1, 1, 0.3), (0.5, 0.2, -1)


def mesh_of(folder, level, files=None, name="a.rl2"):
    mission = {"m.msn" if name.endswith("dl") else "m.mn2": make.mission([name]), name: level}
    make.write(folder, (make.d2_files() if files is None else files) | mission)
    return descent.find_data(Disk(), str(folder), str(folder)).mesh("level01")


@pytest.mark.parametrize(
    ("version", "name", "files"),
    [
        (1, "a.sdl", make.d1_files(shareware=True)),
        (1, "a.rdl", make.d1_files()),
        (5, "a.sl2", make.demo_files()),
        *((version, "a.rl2", None) for version in (7, 8, 13, 27)),
    ],
)
def test_every_layout_gives_the_same_room(tmp_path, version, name, files):
    mesh = mesh_of(tmp_path, make.level([(0, 1)], version, shareware=name == "a.sdl"), files, name)
    assert mesh.areas() == {"rock001": 5 * 25, "lamp": 25}
    ahead = seen(mesh, MIDDLE, AHEAD)
    assert (ahead.texture, ahead.finish, ahead.distance, ahead.uv) == ("rock001", "solid", 10, (0.75, 0.4))
    assert seen(mesh, MIDDLE, (-1, 0.1, 0.2)) is None
    camera = mesh.camera
    assert (camera.position, camera.forward, camera.up) == ((1, 2, -3), (1, 0, 0), (0, 1, 0))


def test_light_is_blended_between_corners(tmp_path):
    mesh = mesh_of(tmp_path, make.level([0]))
    corners = [(0.999, 0.998), (0.998, -0.999), (-0.999, -0.998), (-0.998, 0.999), (0.999, 0)]
    lights = [seen(mesh, MIDDLE, (x, y, -1)).light for x, y in corners]
    assert lights == pytest.approx([0, 0.5, 1, 1, 0.25], abs=0.01)


@pytest.mark.parametrize("turns", range(4))
def test_an_overlay_turns_on_its_wall(tmp_path, turns):
    level = make.level([(0, 1)]).replace(b"\x00\x80\x01\x40", bytes([0, 0x80, 1, turns << 6]))
    wall = seen(mesh_of(tmp_path, level), MIDDLE, UP)
    assert (wall.overlay, wall.finish, wall.uv) == ("lamp", "cutout", (0.55, 0.35))
    assert wall.overlay_uv == [(0.55, 0.35), (0.65, 0.55), (0.45, 0.65), (0.35, 0.45)][turns]


@pytest.mark.parametrize("version", [7, 27])
@pytest.mark.parametrize(
    ("wall", "is_drawn"), [((2, 0), 1), ((3, 0), 1), ((3, 32), 0), ((4, 0), 0), ((5, 0), 1)]
)
def test_open_walls_and_illusions_that_are_off_are_not_drawn(tmp_path, version, wall, is_drawn):
    assert bool(seen(mesh_of(tmp_path, make.level([0], version, wall=wall)), MIDDLE, UP)) == is_drawn


def test_doors_rest_while_lava_plays(tmp_path):
    still = mesh_of(tmp_path, make.level([3, 4])).still
    assert "door01" in still and "lava" not in still


@pytest.mark.parametrize("corner", range(4, 8))
def test_a_bent_side_is_cut_so_that_it_bulges_outwards(tmp_path, corner):
    vertices = [(x, y, z + 4 * (number == corner)) for number, (x, y, z) in enumerate(make.CUBE)]
    mesh = mesh_of(tmp_path, make.level([0], vertices=vertices))
    assert seen(mesh, MIDDLE, (0.001, 0.002, -1)).distance == pytest.approx(12, abs=0.02)


def test_a_side_with_three_corners_is_one_triangle(tmp_path):
    level = make.level([0], 27).replace(bytes([4, 5, 6, 7]), bytes([4, 5, 6, 255]))
    assert mesh_of(tmp_path, level).areas() == {"rock001": 4.5 * 25}


def test_without_a_player_the_view_starts_in_the_first_segment(tmp_path):
    assert mesh_of(tmp_path, make.level([0], player=False)).camera.position == pytest.approx(MIDDLE, abs=3)


def test_a_texture_that_the_game_lacks_goes_by_its_number(tmp_path):
    assert set(mesh_of(tmp_path, make.level([0, 6])).areas()) == {"rock001", "texture 6"}


@pytest.mark.parametrize(
    ("level", "files", "cause"),
    [
        (make.level([0])[:200], None, "middle of a segment"),
        (make.level([0])[:-3], None, "middle of its walls"),
        (make.level([0]).replace(b"\x05\x67", b"\0\0"), None, "not where its header says"),
        (make.level([0]).replace(b"\x06\0\x07\0", b"\x06\0\x08\0"), None, "vertex 8, but there are only 8"),
        (make.level([0]), {}, "unknown without the data of the game"),
    ],
    ids=range(5),
)
def test_a_level_without_a_mesh_says_why(tmp_path, level, files, cause):
    with pytest.raises(BadData, match=cause):
        mesh_of(tmp_path, level, files)


def test_a_list_of_textures_does_not_load_the_mesh(tmp_path):
    script = (
        "import sys; from modpipe.files.disk import Disk; from modpipe.games import descent\n"
        "assert descent.find_data(Disk(), sys.argv[1], sys.argv[1]).usage('level01').shown\n"
        "assert 'numpy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, make.write(tmp_path, make.d2_files())], check=True)
