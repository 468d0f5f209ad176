"""The Level view, in a real Chromium."""

import io
import re
import zipfile
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from PIL import Image

import modpipe
from modpipe.games import mesh
from modpipe.images.picture import KEY_COLOUR
from tests.browsers import BLUE, GREEN, RED, card, colour_at, expect
from tests.engines.quakespasm import FULL_LIGHT
from tests.games import doom_files as doom
from tests.games import quake_files as quake
from tests.games.doom_maps import Drawing, room
from tests.support import encoded, eventually, make_mod, picture, write
from tests.test_preview import REACTOR, serving

LEFT, MIDDLE, RIGHT = 0.15, 0.5, 0.85  # where a Quake map's three walls are in the picture
START = {"classname": "info_player_start", "origin": "20 -16 -6"}
FULLBRIGHT = 240
WALL = "SW2WOOD"

COUNT_DRAW_CALLS = """
const draw = WebGL2RenderingContext.prototype.drawArrays;
WebGL2RenderingContext.prototype.drawArrays = function (...args) {
  globalThis.drawCalls = (globalThis.drawCalls ?? 0) + 1;
  return draw.apply(this, args);
};"""


def stock(entry):
    return tuple(quake.PALETTE[3 * entry : 3 * entry + 3])


def quake_map(*textures, light=FULL_LIGHT):
    return quake.walls(textures, [START], light=bytes([light]) * 9)


def quake_mod(folder, walls=("left", "middle", "right"), textures=(), mappings="", light=FULL_LIGHT):
    write(folder, {"id1/pak0.pak": quake.pak(quake.GFX | {"maps/start.bsp": quake_map(*walls, light=light)})})
    return make_mod(folder, mappings, textures)


def doom_mod(folder, drawing, textures=()):
    write(folder, {"doom2.wad": doom.wad([*doom.iwad_lumps(maps=()), *drawing.lumps()], b"IWAD")})
    return make_mod(folder, textures=textures)


def enter(page, url, more=""):
    page.set_viewport_size({"width": 980, "height": 520})
    page.goto(f"{url}#view=level{more}")
    settle(page)


def settle(page):
    expect(page.locator("[data-view=level]")).to_have_attribute("aria-busy", "false")


def expect_wall(page, x, colour, y=0.5):
    eventually(lambda: colour_at(page, "#level-canvas", x, y) == pytest.approx(colour, abs=3))


def click(page, x=0.5, y=0.5):
    box = page.locator("#level-canvas").bounding_box()
    page.mouse.click(box["x"] + x * box["width"], box["y"] + y * box["height"])


def camera(page):
    return [float(n) for n in parse_qs(urlsplit(page.url).fragment).get("camera", [""])[0].split()]


def wait_for_camera(page, condition):
    eventually(lambda: page.title() and condition(camera(page)))  # asking for the title updates `page.url`


def adjust(page, label, value):
    page.keyboard.press("l")
    control = page.locator("#level-menu").get_by_label(label)
    control.select_option(value) if isinstance(value, str) else control.fill(str(value))
    page.keyboard.press("l")
    settle(page)


def screenshot(page):
    settle(page)
    with page.expect_download() as saving:
        page.keyboard.press("f")
    return Image.open(saving.value.path()).convert("RGB")


def test_a_clicked_wall_opens_its_panel_and_a_save_repaints_it_while_the_camera_stays(page, tmp_path):
    mod = quake_mod(tmp_path, textures={"middle.png": picture(RED)})
    with serving(mod) as site:
        enter(page, site.url, "&level=start&camera=24 16 20 0 0")
        expect_wall(page, MIDDLE, RED)
        click(page)
        expect(page.locator("#name")).to_have_text("middle")
        expect(page.locator(".step.won")).to_contain_text("middle.png")
        with page.expect_download() as saving:
            page.get_by_text("Export stock").click()
        assert saving.value.suggested_filename == "middle.png"
        assert Image.open(saving.value.path()).convert("RGB").getcolors() == [(256, stock(1))]

        write(mod, {"textures/middle.png": picture(BLUE, (600, 600))})
        expect_wall(page, MIDDLE, BLUE)
        write(tmp_path, {"id1/pak1.pak": quake.pak({"maps/start.bsp": quake_map("a", "b", "middle")})})
        expect_wall(page, MIDDLE, stock(1))
        assert camera(page) == [24, 16, 20, 0, 0]


def test_keys_swap_to_stock_and_tint_what_is_stock_or_faulty(page, tmp_path):
    mod = quake_mod(tmp_path, textures={"middle.png": picture(RED)}, mappings="[mission]\nright: absent\n")
    with serving(mod) as site:
        enter(page, site.url)
        page.keyboard.press("x")
        expect_wall(page, MIDDLE, stock(1))
        page.keyboard.type("xv")
        expect_wall(page, MIDDLE, RED)
        left, right = (colour_at(page, "#level-canvas", x) for x in (LEFT, RIGHT))
        assert max(left) == left[2] and max(right) == right[0]


def test_only_what_glows_shines_in_the_dark_and_blooms(page, tmp_path):
    lamp = quake.miptex("lamp", bytes([FULLBRIGHT]))
    with serving(quake_mod(tmp_path, ("left", lamp, "right"), light=0)) as site:
        enter(page, site.url)
        adjust(page, "Ambient light", 0)
        halos = []
        for strength, spread in (0, 0), (0.5, 0), (0.5, 1):
            adjust(page, "Bloom strength", strength)
            adjust(page, "Bloom spread", spread)
            halos.append(colour_at(page, "#level-canvas", LEFT)[0])
        assert 0 == halos[0] < halos[1] < halos[2]
        adjust(page, "Bloom strength", 0)
        expect_wall(page, MIDDLE, stock(FULLBRIGHT))
        adjust(page, "Ambient light", 0.5)
        expect_wall(page, LEFT, [channel / 2 for channel in stock(1)])


@pytest.mark.parametrize(("cloud", "seen"), [((*RED, 0), BLUE), ((0, 0, 0, 255), BLUE), ((*RED, 255), RED)])
def test_a_sky_is_open_where_its_clouds_are_black_or_see_through(page, tmp_path, cloud, seen):
    sky = Image.new("RGBA", (32, 16), BLUE)
    sky.paste(cloud, (0, 0, 16, 16))
    walls = "left", quake.miptex("sky1", b"\1", (32, 16)), "right"
    with serving(quake_mod(tmp_path, walls, {"sky1.png": encoded(sky)})) as site:
        enter(page, site.url)
        expect_wall(page, MIDDLE, seen)


def test_an_animation_plays_its_replaced_and_its_stock_frames(page, tmp_path):
    with serving(quake_mod(tmp_path, ("left", "+0a", "+1a"), {"+1a.png": picture(BLUE)})) as site:
        enter(page, site.url)
        expect_wall(page, MIDDLE, stock(1))
        page.keyboard.press("p")
        expect_wall(page, MIDDLE, BLUE)
        expect_wall(page, MIDDLE, stock(1))


def test_flying_is_kept_in_the_address_and_the_overview_jumps(page, tmp_path):
    with serving(doom_mod(tmp_path, room(WALL), {"floor.png": picture(GREEN)})) as site:
        enter(page, site.url)
        page.keyboard.type("we")
        wait_for_camera(page, lambda at: at and at[0] > 24 and at[1] > 41)
        page.mouse.move(600, 300)
        page.mouse.down()
        page.mouse.move(700, 300)
        page.mouse.up()
        wait_for_camera(page, lambda at: at[3] < -10)
        expect(page.locator("#detail")).to_be_hidden()
        turned = screenshot(page)
        page.keyboard.press("r")
        wait_for_camera(page, lambda at: not at)
        assert screenshot(page) != turned

        page.keyboard.press("o")
        expect_wall(page, MIDDLE, (0, 250, 0))  # the floor and not the ceiling, in a brighter light
        click(page)
        wait_for_camera(page, lambda at: at[:3] == pytest.approx([128, 45, -128], abs=2))


def test_what_is_still_stock_is_sorted_by_area_and_a_card_flies_to_it(page, tmp_path):
    walls = "mine", "alone", "twice", "twice"
    with serving(quake_mod(tmp_path, walls, {"mine.png": None})) as site:
        page.goto(f"{site.url}#level=start")
        expect(page.locator("#summary")).to_contain_text("33% replaced (1 of 3)25% by area")
        expect(page.locator(".card b")).to_have_text(["mine", "twice", "alone"])
        expect(card(page, "twice")).to_contain_text("50% of area")
        card(page, "alone").get_by_text("Show me").click()
        wait_for_camera(page, lambda at: at and at[2] == pytest.approx(16, abs=3))
        settle(page)
        click(page)
        expect(page.locator("#name")).to_have_text("alone")


def test_filters_and_shadings_draw_as_their_names_say(page, tmp_path):
    stripes = Image.new("RGB", (2, 1), "white")
    stripes.putpixel((0, 0), (0, 0, 0))
    entry = tuple(doom.COLOURS[3 * 150 : 3 * 151])
    mod = doom_mod(tmp_path, room(WALL), {"sw2wood.png": encoded(stripes), "floor.png": picture(entry)})

    def colours(box):
        return {colour for _, colour in screenshot(page).crop(box).getcolors(1 << 20)}

    with serving(mod) as site:
        enter(page, site.url, "&level=map01&camera=250 41 -128 0 0")
        counts = []
        for name in "nearest", "sharp", "smooth":
            adjust(page, "Filtering", name)
            counts.append(len(colours((0, 200, 700, 201))))
        assert 2 == counts[0] < counts[1] < counts[2] / 4

        enter(page, site.url, "&level=map01&camera=24 41 -128 0 -30")
        palette, floor = set(zip(*[iter(doom.COLOURS)] * 3, strict=True)), (390, 150, 391, 420)
        adjust(page, "Shading", "stepped")
        eventually(lambda: colours(floor) <= palette)
        stepped = colours(floor)
        adjust(page, "Shading", "interpolated")
        assert 2 < len(stepped) < len(colours(floor)) / 2


def test_the_cartoon_style_has_flat_light_and_the_same_ink_each_time(page, tmp_path):
    white = dict.fromkeys(("sw2wood.png", "floor.png", "step1.png"), picture((255, 255, 255)))
    with serving(doom_mod(tmp_path, room(WALL), white)) as site:
        pictures = []
        for _ in range(2):
            page.goto("about:blank")
            enter(page, site.url)
            plain = screenshot(page).convert("L")
            page.keyboard.press("k")
            pictures.append(screenshot(page).convert("L"))
    floor = plain.width // 2, 330, plain.width // 2 + 1, plain.height
    assert pictures[0] == pictures[1]
    assert pictures[0].getextrema()[0] < 20 < plain.getextrema()[0]
    assert len(pictures[0].crop(floor).getcolors()) <= 3 < len(plain.crop(floor).getcolors())


@pytest.fixture
def call(page, tmp_path):
    """Calls a function of one of the view's modules."""
    with serving(make_mod(tmp_path)) as site:
        page.goto(site.url)
        script = """async ([module, name, args]) => JSON.parse(JSON.stringify(
            (await import(`page/level/${module}.js`))[name](...args),
            (_, value) => (value instanceof Map ? Object.fromEntries(value) : value)))"""
        yield lambda module, name, *args: page.evaluate(script, [module, name, args])


def test_strokes_grow_with_the_angle_and_give_way_to_stronger_ones(call):
    def strokes(*creases, level="one"):
        lines = [{"from": [0, y, 0], "to": end, "bend": bend} for y, end, bend in creases]
        return call("strokes", "planStrokes", lines, 1, level)

    bends = 1.57, 0.9, 0.4, -1.57, 0.05
    apart = [(y, [10, y, 0], bend) for y, bend in enumerate(bends)]
    right, blunt, slight, inner = strokes(*apart)
    assert right["width"] > blunt["width"] > slight["width"] and right["width"] > 1.4 * inner["width"]
    lengths = [stroke["to"][0] - stroke["from"][0] for stroke in (right, blunt, slight)]
    assert lengths[0] > 9.9 and lengths[0] > lengths[1] > lengths[2] > 0
    assert strokes(*apart) == strokes(*apart) != strokes(*apart, level="two")

    strong, weak = strokes((0, [10, 0, 0], 1.57), (0, [0, 0, 10], -1.57))
    assert strong["from"][0] < 0.01 and weak["from"][2] > 0.2 and weak["to"][2] > 9.99


def test_a_hi_res_pack_gets_small_sizes_first_and_stays_within_the_budget(call):
    def wish(number):
        need = "in view" if number < 3 else "elsewhere"
        return {
            "id": number,
            "width": 4096,
            "height": 4096,
            "glows": False,
            "seeThrough": False,
            "need": need,
        }

    sides = [32 << n for n in range(8)]
    for count, small, in_view in (3, 256, 4096), (200, 256, 4096), (5000, 64, 4096):
        plan = call("pictures", "planSides", [wish(number) for number in range(count)], sides)
        assert (plan["small"], plan["large"]["0"]) == (small, in_view)
        assert sum(side**2 for side in [small] * count + [*plan["large"].values()]) * 16 / 3 <= 512 << 20


def test_large_art_ends_up_with_all_its_detail(page, tmp_path):
    stripes = Image.frombytes("L", (2048, 2048), b"\0\0\xff\xff" * (1 << 20))
    with serving(quake_mod(tmp_path, textures={"middle.png": encoded(stripes)})) as site:
        enter(page, site.url, "&level=start&camera=60 16 16 0 0")
        adjust(page, "Filtering", "nearest")
        eventually(lambda: screenshot(page).convert("L").getextrema() == pytest.approx((0, 255), abs=3))


def test_draw_calls_follow_the_textures_and_not_the_surfaces(page, tmp_path):
    drawing = room(WALL)
    for x in range(40, 240, 10):
        for y in range(10, 240, 10):
            side = {"sector": 0, "texturebottom": WALL}
            drawing.box(x, y, x + 5, y + 5, {"sector": drawing.sector(floor=x // 20)}, side)
    page.add_init_script(COUNT_DRAW_CALLS)
    with serving(doom_mod(tmp_path, drawing)) as site:
        enter(page, site.url)
        calls = page.evaluate("""() => {
            drawCalls = 0;
            document.querySelector("[aria-keyshortcuts=F]").click();
            return drawCalls;
        }""")
    assert calls == 3 + 1  # three textures, and the depth of them all


def test_a_grate_can_be_seen_and_clicked_through(page, tmp_path):
    drawing = Drawing()
    drawing.box(0, 0, 256, 256, {"sector": drawing.sector(0, 4, lightlevel=255), "texturemiddle": WALL})
    grate = {"sector": 0, "texturemiddle": "SW1WOOD"}
    drawing.line((128, 0), (128, 256), grate, grate)
    half = Image.new("RGBA", (2, 1), BLUE)
    half.putpixel((0, 0), (0, 0, 0, 0))
    with serving(doom_mod(tmp_path, drawing, {"sw1wood.png": encoded(half)})) as site:
        for north, key in (129, "sw1wood"), (131, "sw2wood"):
            enter(page, site.url, f"&level=map01&camera=120 2 -{north} 0 0")
            click(page)
            expect(page.locator("#name")).to_have_text(key)


def test_the_saved_page_has_the_games_levels_only_with_its_art(page, tmp_path):
    mod, out = quake_mod(tmp_path, textures={"middle.png": picture(RED, (300, 300))}), tmp_path / "out"
    modpipe.save_preview(mod, out, game_art=True)
    enter(page, (out / "index.html").as_uri())
    expect_wall(page, MIDDLE, RED)
    expect_wall(page, LEFT, stock(1))
    assert screenshot(page).size > (600, 300)

    write(mod, {"maps/mine.bsp": quake_map("a", "middle", "b", light=FULL_LIGHT // 2)})
    modpipe.save_preview(mod, out)
    page.goto("about:blank")
    enter(page, (out / "index.html").as_uri(), "&level=start")
    expect(page.locator("#level-message")).to_contain_text("--game-art")
    enter(page, (out / "index.html").as_uri(), "&level=mine")
    expect_wall(page, MIDDLE, (100, 0, 0))
    names = [path.name for path in (out / "modpipe-preview" / "levels").iterdir()]
    assert sorted(re.sub(r"\w{24}-", "", name) for name in names) == [
        *(f"0-{look}-{side}.js" for look in ("cartoon", "plain") for side in (1024, 256)),
        *("geometry.js", "scene.js", "scene.js"),
    ]


def test_the_saved_page_exports_stock_as_png_and_is_no_larger_than_painted_art(page, tmp_path):
    art = Image.fromarray(
        np.random.default_rng(0).normal((198, 128, 58), 3, (1024, 1024, 3)).astype(np.uint8)
    )
    mod, out = quake_mod(tmp_path, textures={"middle.png": encoded(art)}), tmp_path / "out"
    modpipe.save_preview(mod, out, game_art=True)
    pictures = [*out.glob("*/levels/*"), *out.glob("*/art/*")]
    assert sum(path.stat().st_size for path in pictures) < (mod / "textures/middle.png").stat().st_size
    enter(page, (out / "index.html").as_uri())
    eventually(lambda: colour_at(page, "#level-canvas") == pytest.approx((198, 128, 58), abs=15))
    click(page, LEFT)
    with page.expect_download() as download:
        page.get_by_text("Export stock").click()
    assert download.value.suggested_filename == "left.png"
    with Image.open(download.value.path()) as image:
        assert (image.format, image.convert("RGB").getpixel((0, 0))) == ("PNG", stock(1))


def test_a_damaged_or_huge_level_gets_a_message_and_the_rest_works(page, tmp_path, monkeypatch):
    monkeypatch.setattr(mesh, "MAX_TRIANGLES", 6)
    mod = quake_mod(tmp_path, textures={"middle.png": picture(RED)})
    write(mod, {"maps/huge.bsp": quake_map(*"abcd"), "maps/torn.bsp": quake_map("a")[:200]})
    with serving(mod) as site:
        for level, words in ("huge", "limit of 6 triangles"), ("torn", "TORN cannot be shown"):
            enter(page, site.url, f"&level={level}")
            expect(page.locator("#level-message")).to_contain_text(words)
        page.locator("#levels").get_by_text("START").click()
        expect_wall(page, MIDDLE, RED)
        page.goto(f"{site.url}#level=huge")
        expect(card(page, "d")).to_be_visible()


def test_a_browser_without_webgl_2_is_told_so(page, tmp_path):
    page.add_init_script("""
        const usual = HTMLCanvasElement.prototype.getContext;
        HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
          return kind === "webgl2" ? null : usual.call(this, kind, ...rest);
        };""")
    with serving(quake_mod(tmp_path, textures=["middle.png"])) as site:
        page.goto(f"{site.url}#view=level")
        expect(page.locator("#level-message")).to_contain_text("no WebGL 2")
        page.keyboard.press("1")
        expect(card(page, "middle")).to_be_visible()


def test_an_animation_is_exported_as_frames_and_with_its_key_colour():
    with serving(REACTOR) as site:
        response = site.get("/api/stock?level=level01&texture=door01")
    assert response.getheader("content-disposition").endswith("door01.zip")
    with zipfile.ZipFile(io.BytesIO(response.body)) as archive:
        assert {member.date_time[0] for member in archive.infolist()} == {1980}
        assert archive.namelist() == [f"door01#{number}.png" for number in range(5)]
        colours = Image.open(archive.open("door01#4.png")).convert("RGBA").getcolors()
    assert (*KEY_COLOUR, 0) in [colour for _, colour in colours]


def test_a_packet_that_the_scene_does_not_name_is_refused(tmp_path):
    with serving(quake_mod(tmp_path)) as site:
        art = site.api("scene", level="start")["textures"][0]["before"][0]["art"]
        for name in "0" * 24 + "-0-plain-256", f"{art}-1-plain-256", f"{art}-0-plain-0", "modpipe.toml":
            assert b'{"failure":' in site.get(f"/api/packets?level=start&names={name}").body
        assert site.get("/api/packets?level=absent&names=a").status == 404
