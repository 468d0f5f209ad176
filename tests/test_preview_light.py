"""In the dark, the page and `export --look shade` light exactly what the emissive map does."""

import shutil

import numpy as np
import pytest
from PIL import Image

import modpipe
from tests.support import encoded, indexed, make_mod, picture, write
from tests.test_preview import serving

DARK = 24  # no channel of an unlit pixel is brighter at light 0
LEFT_HALF = Image.frombytes("L", (4, 1), bytes([255, 255, 0, 0]))


def in_the_dark(mod, key, out):
    """A texture's pixels at light 0, on which the page and the export must agree."""
    modpipe.export(mod, out, look=modpipe.Look("shade", light=0))
    [file] = out.rglob(f"{key}.png")
    with serving(mod) as site, Image.open(file) as exported:
        looks = '[{"name": "shade", "light": 0}]'
        served = site.image(site.cards()[key]["art"], looks=looks, level="mission", texture=key)
        assert served.tobytes() == exported.convert("RGBA").tobytes()
    return np.array(served)[..., :3].reshape(-1, 3)


@pytest.mark.parametrize("game", ["d1-shareware", "d2-demo"])
def test_no_paint_stays_lit_in_descent(corpus, tmp_path, game):
    shutil.copytree(corpus / "descent" / game, tmp_path / "game")
    steps = [*range(1, 255, 15), 250, 252, 255]
    colours = np.array(np.meshgrid(steps, steps, steps), np.uint8).reshape(3, 100, -1).transpose(1, 2, 0)
    mod = make_mod(tmp_path / "game", "", {"rock021.png": encoded(Image.fromarray(colours))})
    write(mod, {"modpipe.toml": '[emissive]\nrock021 = "off"'})
    assert in_the_dark(mod, "rock021", tmp_path / "out").max() <= DARK


@pytest.fixture
def quake(corpus, tmp_path):
    """A mod whose `lamp` has four fullbright pixels, and their colours."""
    files = {name: (corpus / "quake" / name).read_bytes() for name in ("gfx/palette.lmp", "gfx/colormap.lmp")}
    write(tmp_path / "game" / "id1", files)
    palette, entries = files["gfx/palette.lmp"], [240, 251, 244, 254]
    textures = {"lamp.png": indexed(entries, palette=palette)}
    mod = make_mod(tmp_path / "game", "", textures, {"modpipe.toml": 'game = "quake"'})
    return mod, np.frombuffer(palette, np.uint8).reshape(256, 3)[entries]


@pytest.mark.parametrize(
    ("files", "lit"),
    [
        ({}, 4),
        ({"modpipe.toml": 'game = "quake"\n[emissive]\nlamp = "off"'}, 0),
        ({"modpipe.toml": 'game = "quake"\nfullbright = "240,251"'}, 2),
        ({"textures/lamp_mtl.png": encoded(LEFT_HALF)}, 2),
    ],
    ids=["plain", "rule", "entries", "mask"],
)
def test_quake_s_fullbright_colours_stay_lit_only_where_the_map_has_them(quake, tmp_path, files, lit):
    mod, colours = quake
    dark = in_the_dark(write(mod, files), "lamp", tmp_path / "out")
    assert dark[:lit].tolist() == colours[:lit].tolist()
    assert (dark[lit:] <= DARK).all()


def test_a_map_painted_in_green_shines_and_blooms_green(quake, tmp_path):
    green = Image.merge("RGB", [LEFT_HALF.point(lambda value, s=s: value * s // 255) for s in (0, 200, 0)])
    textures = {"lamp.png": picture((90, 10, 10), (4, 1)), "lamp_luma.png": encoded(green)}
    mod = write(quake[0] / "textures", textures).parent
    assert in_the_dark(mod, "lamp", tmp_path / "out").tolist() == [[0, 200, 0]] * 2 + [[0, 0, 0]] * 2
    modpipe.export(mod, tmp_path / "bloom", look=modpipe.Look("bloom"))
    with Image.open(next((tmp_path / "bloom").rglob("lamp.png"))) as bloomed:
        red, green, blue = bloomed.getpixel((2, 0))[:3]
    assert (red, blue) == (90, 10) and green > 100
