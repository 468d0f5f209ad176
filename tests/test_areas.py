"""What to paint next: coverage by area."""

import json

import pytest

import modpipe
from modpipe.games.quake.game import Quake
from tests.games.quake_files import GFX, bsp, walls
from tests.support import eventually, make_mod, run, write

WALLS = ["small", "large", "large", "large", "middle", "middle", "+0blink", "+1blink", "+1blink", "sky1"]


@pytest.fixture
def mod(tmp_path):
    write(tmp_path / "id1", GFX | {"maps/m.bsp": walls([*WALLS, "+1blink"]), "maps/flat.bsp": bsp(["a"])})
    return make_mod(tmp_path, "", ["middle.png"])


def test_what_is_still_stock_is_listed_by_area(mod):
    area = json.loads(run("resolve", mod, "--level", "m", "--json").stdout)["area"]
    assert area["replaced"] == 0.2
    shares = [("large", 0.3), ("+0blink", 0.2), ("+1blink", 0.2), ("small", 0.1), ("sky1", 0)]
    assert list(area["still_stock"].items()) == shares
    assert run("resolve", mod, "--level", "m").stdout.splitlines()[-3:] == [
        "Still stock, the largest first: large 30%, +0blink 20%, +1blink 20%, small 10%, sky1 0%",
        "By area, 20% of the level is replaced.",
        "m: 1 of 6 replaced",
    ]


def test_a_level_without_geometry_has_only_its_count(mod):
    resolved = modpipe.resolve(mod, "flat")
    assert (resolved.area, resolved.coverage.used, resolved.diagnostics) == (None, 1, [])


def test_a_level_is_measured_again_only_when_it_changes(mod, tmp_path, monkeypatch):
    made, make = [], Quake.mesh
    monkeypatch.setattr(Quake, "mesh", lambda game, level: made.append(level) or make(game, level))

    def needs_no_mesh():
        made.clear()
        return modpipe.resolve(mod, "m") and not made

    eventually(needs_no_mesh)
    write(mod, {"textures/large.png": None})
    assert (modpipe.resolve(mod, "m").area.replaced, made) == (0.5, [])
    write(tmp_path, {"id1/maps/m.bsp": walls(["large", "new"])})
    assert modpipe.resolve(mod, "m").area.still_stock == {"new": 0.5}
    eventually(needs_no_mesh)
    write(mod, {"maps/m.bsp": walls(["own"])})
    assert modpipe.resolve(mod, "m").area.still_stock == {"own": 1}


def test_export_takes_only_what_is_still_stock(mod, tmp_path):
    write(tmp_path, {"id1/maps/other.bsp": walls(["middle", "elsewhere"])})
    in_level = modpipe.export(mod, tmp_path / "out", ["*l*"], level="m", still_stock=True)
    assert [image.name for image in in_level.images] == ["+0blink", "+1blink", "large", "small"]
    painted = (mod / "textures/middle.png").read_bytes()
    run("export", mod, "-o", mod, "--still-stock")
    assert {"elsewhere.png", "large.png"} < {path.name for path in (mod / "textures").iterdir()}
    assert (mod / "textures/middle.png").read_bytes() == painted


def test_it_is_no_error_that_nothing_is_still_stock(mod, tmp_path):
    write(mod, {"textures/a.png": None})
    assert (
        "0 pictures" in run("export", mod, "-o", tmp_path / "out", "--level", "flat", "--still-stock").stdout
    )


def test_what_is_still_stock_needs_a_mod_and_its_game(mod, tmp_path):
    alone = write(tmp_path / "far/away", {"textures/a.png": None})
    for source, cause in (tmp_path, "is no mod"), (alone, "--game-dir"):
        assert cause in run("export", source, "-o", tmp_path / "out", "--still-stock", status=2).stderr
