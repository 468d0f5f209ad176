"""Normal, specular and other maps in the preview, in exports and under `watch`."""

import pytest
from PIL import Image

import modpipe
from tests.browsers import BLUE, GREEN, RED, expect, expect_colour
from tests.support import encoded, make_mod, picture, run, write
from tests.test_preview import serving
from tests.test_watch import watching

TEXTURES = {"wall.png": picture(RED), "wall_n.png": picture((*BLUE, 0)), "wall_gloss.png": picture(GREEN)}


def look_at_each_map(page, address):
    page.goto(f"{address}#texture=wall")
    expect(page.locator("#maps button")).to_have_text(["Normal", "Specular"])
    for button, colour in ("Normal", BLUE), ("Specular", GREEN), ("Plain", RED):
        page.get_by_role("button", name=button, exact=True).click()
        expect_colour(page, colour)
    page.goto(f"{address}#texture=bare&look=normal")
    expect(page.locator("#maps")).to_be_hidden()
    expect_colour(page, GREEN)


def test_the_panel_shows_each_map_live_and_on_the_saved_page(page, tmp_path):
    mod = make_mod(tmp_path, "", {**TEXTURES, "bare.png": picture(GREEN)})
    run("preview", mod, "--out", tmp_path / "site")
    look_at_each_map(page, (tmp_path / "site/index.html").as_uri())
    with serving(mod) as site:
        look_at_each_map(page, site.url)
        page.goto(f"{site.url}#texture=wall&look=specular")
        write(mod, {"textures/wall_gloss.png": picture((9, 9, 9))})
        expect_colour(page, (9, 9, 9))


def test_an_export_has_each_frame_s_maps_under_the_texture_s_name_and_without_the_look(tmp_path):
    strip = Image.new("RGB", (8, 16), (101, 102, 203))
    strip.paste((151, 152, 253), (0, 8, 8, 16))
    textures = {"hot#0.png": picture(size=(4, 8)), "hot#0_Normal.tga": encoded(strip, "tga")}
    exported = modpipe.export(
        make_mod(tmp_path, "[mission]\nlava: hot", textures), tmp_path / "out", look=modpipe.Look("cartoon")
    )
    files = [image.maps["normal"].file for image in exported.images]
    assert files == ["textures/lava#0_normal.png", "textures/lava#1_normal.png"]
    colours = [Image.open(tmp_path / "out" / file).getcolors() for file in files]
    assert colours == [[(64, (101, 102, 203))], [(64, (151, 152, 253))]]


def test_watch_follows_a_map_that_is_added_changed_and_removed(tmp_path):
    mod = make_mod(tmp_path, "", ["wall.png"])
    with watching(mod, tmp_path / "out") as caught_up:
        caught_up()
        for colour in BLUE, GREEN:
            write(mod, {"textures/wall_norm.png": picture(colour)})
            assert caught_up().mission.textures["wall"].frames[0].maps
        (mod / "textures/wall_norm.png").unlink()
        assert not caught_up().mission.textures["wall"].frames[0].maps
    assert [change.texture for update in caught_up.updates[1:] for change in update.changes] == ["wall"] * 3


@pytest.mark.parametrize(
    "command", ["check --deep", "build -o", "pack --target quake -o", "preview --out", "export -o"]
)
def test_damage_that_shows_only_on_decoding_is_blamed_on_the_map(tmp_path, command):
    damaged = bytearray(encoded(Image.effect_noise((32, 32), 50)))
    damaged[60:90] = bytes(30)
    mod = make_mod(tmp_path, "", {"wall.png": None, "wall_height.png": bytes(damaged)})
    name, *options = command.split()
    done = run(name, mod, *options, *[tmp_path / "out"] * (name != "check"), status=1)
    assert "wall_height.png cannot be" in done.stdout + done.stderr
