"""A Doom map's mesh against ViZDoom's picture of that map."""

import random
from functools import cache

import pytest

from tests.engines import zdoom
from tests.games import doom_files as doom
from tests.games.doom_maps import Drawing
from tests.games.sight import seen

COLOURS = (176, 112, 200, 231, 4, 250)  # red, green, blue, yellow, white and pink in Doom's palette
TEXTURES = b"""texture WALL, 64, 72 { patch CARD, 0, 0 }
texture SCALED, 64, 72 { xscale 2 yscale 2 patch CARD, 0, 0 }
texture TURNED, 72, 64 { xscale 0.5 worldpanning patch CARD, 0, 0 { flipx rotate 90 } }"""
SKY = {"textureceiling": "F_SKY1"}
SCENES = {
    "pegged": {"side": {"offsetx": 21, "offsety": -13}},
    "unpegged": {"side": {"offsety": 9}, "line": {"dontpegtop": True, "dontpegbottom": True}},
    "middle": {"side": {"texturemiddle": "WALL", "offsety": -30}, "floor": 0, "ceiling": 128},
    "scaled": {"side": {"texturetop": "SCALED", "texturebottom": "TURNED", "offsetx": 20, "offsety": 9}},
    "parts": {"side": {"scalex_top": 2.0, "offsetx_top": 13.0, "scaley_bottom": 1.5, "offsety_bottom": 11.0}},
    "flats": {"room": {"rotationfloor": 30.0, "xpanningfloor": 11.0, "yscaleceiling": 0.75}},
    "slopes": {"line": {"special": 181, "arg0": 1, "arg1": 1}},
    "skies": {"room": SKY, "inner": SKY, "line": {"dontpegbottom": True}},
}


def card(width, height):
    """Squares of 16 pixels in random colours, so that any shift, flip or turn shows."""
    chance = random.Random(height)
    squares = [[chance.choice(COLOURS) for _ in range(5)] for _ in range(5)]
    return [[squares[y // 16][x // 16] for x in range(width)] for y in range(height)]


def scene(side=None, line=None, room=None, inner=None, floor=30, ceiling=80):
    """A room with a stage in it, which the player faces."""
    drawing, bright = Drawing(), {"texturefloor": "TILE", "textureceiling": "TILE", "lightlevel": 255}
    drawing.box(
        -64, 0, 256, 256, {"sector": drawing.sector(**bright | (room or {})), "texturemiddle": "WALL"}
    )
    stage = {"sector": drawing.sector(floor, ceiling, **bright | (inner or {}))}
    front = {"sector": 0, "texturetop": "WALL", "texturebottom": "WALL"} | (side or {})
    drawing.box(64, 48, 192, 208, stage, front)
    drawing.lines[4] |= line or {}
    drawing.start(-30, 120)
    return drawing


@pytest.mark.parametrize("name", SCENES)
def test_the_mesh_shows_what_the_engine_shows(tmp_path, iwad, name):
    lumps = [
        ("TEXTURES", TEXTURES),
        *doom.between("P", [("CARD", doom.patch(card(64, 72)))]),
        *doom.between("FF", [("TILE", b"".join(map(bytes, card(64, 64))))]),
    ]
    game = doom.opened(tmp_path, doom.wad([*lumps, *scene(**SCENES[name]).lumps()]))
    mesh, screen = game.mesh("map01"), zdoom.screenshot(iwad, tmp_path / "test.wad", tmp_path)
    image_of = cache(lambda key: doom.picture(game, key).image("RGB"))
    alike, chance = [], random.Random(1)
    for _ in range(500):
        x, y = chance.randrange(640), chance.randrange(480)
        direction = 320, (240 - y - 0.5) / mesh.camera.stretch, x + 0.5 - 320
        hit = seen(mesh, mesh.camera.position, direction)
        if hit.finish != "sky":
            image = image_of(hit.texture)
            ours = image.getpixel(
                [int(at * side) % side for at, side in zip(hit.uv, image.size, strict=True)]
            )
            alike.append(all(abs(a - b) < 40 for a, b in zip(ours, screen.getpixel((x, y)), strict=True)))
    assert len(alike) > 300 and sum(alike) / len(alike) > 0.95
