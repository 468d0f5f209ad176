"""The page, in a real Chromium."""

import re
from itertools import product
from pathlib import Path

import pytest

import modpipe
from tests.browsers import BLUE, GREEN, RED, card, colour_at, expect, expect_cards, expect_colour, painting
from tests.support import SAMPLES, eventually, indexed, make_mod, picture, write
from tests.test_preview import REACTOR, serving

HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def reactor():
    with serving(REACTOR) as site:
        yield site.url


def test_filters_narrow_the_grid_and_back_undoes_each_step(page, reactor):
    page.goto(reactor)
    page.locator("#levels").get_by_text("Level 3").click()
    expect(page.locator("#summary")).to_contain_text("14 of 17")
    page.click("#differs")
    expect_cards(page, "ceil020", "misc11")
    page.click("#animated")
    expect_cards(page, "misc11")
    card(page, "misc11").click()
    expect(page.locator(".step.won")).to_contain_text("misc11: lava")
    page.reload()
    expect(page.locator(".step.won")).to_contain_text("textures/level03/lava#")
    page.go_back()
    expect(page.locator("#detail")).to_be_hidden()
    page.go_back()
    expect_cards(page, "ceil020", "misc11")
    page.go_back()
    expect(page.locator("#differs")).to_have_attribute("aria-pressed", "false")
    page.go_back()
    expect(page.locator("#summary b")).to_have_text("Mission")
    page.click("#glowing")
    page.fill("#search", "CEIL")
    expect_cards(page, "ceil020", "ceil024")
    page.select_option("#status", "missing")
    page.get_by_text("Clear the search").click()
    page.select_option("#source", "file")
    expect_cards(page, "metl031")


def test_the_keyboard_reaches_textures_levels_and_views(page, reactor):
    page.goto(reactor)
    expect(card(page, "ceil014")).to_be_visible()
    page.keyboard.type("/metl0")
    expect_cards(page, "metl002", "metl013", "metl031", "metl078")
    for key in "Enter", "ArrowRight", "Enter":
        page.keyboard.press(key)
    expect(page.locator("#name")).to_have_text("metl013")
    page.keyboard.press("ArrowLeft")
    page.keyboard.type("]]t")
    expect(page.locator("#facts dl")).to_contain_text("frosted plate")
    expect(page.locator("#tile")).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("Escape")
    expect(page.locator("#detail")).to_be_hidden()
    page.keyboard.press("2")
    expect(page.locator(".cell.own")).to_have_attribute("title", re.compile("metl002 in Level 2"))
    page.focus("#matrix")
    for key in "Home", "ArrowRight", "Enter":
        page.keyboard.press(key)
    expect(page).to_have_url(re.compile("view=matrix&level=level01&texture=metl002"))


def test_each_control_changes_the_picture(page, reactor):
    page.goto(f"{reactor}#level=level01&texture=ceil020")
    expect(page.locator("#zoom")).to_contain_text("%")
    seen = [painting(page)]
    for act in (
        lambda: page.press("#grip", "ArrowLeft"),
        lambda: page.click("#compare"),
        lambda: page.click("#tile"),
        lambda: page.click("#zoom-in"),
        lambda: page.get_by_role("button", name="Emissive").click(),
        lambda: page.get_by_role("button", name="Cartoon").click(),
        lambda: page.get_by_role("button", name="Bloom").click(),
        lambda: page.fill("#strength", "1"),
        lambda: page.fill("#spread", "0"),
        lambda: page.fill("#light", "0.33"),
        lambda: page.select_option("#shading", "shade-smooth"),
        lambda: page.select_option("#shading", "dim"),
    ):
        act()
        eventually(lambda: painting(page) not in seen)
        seen.append(painting(page))


def test_a_save_shows_without_losing_the_place_and_only_what_is_in_view_is_drawn(page, tmp_path):
    lines = ["[mission]", *(f"t{number:04}: wall" for number in range(3000))]
    lines += [f"[level{number}]\nt{number:04}: other" for number in range(1, 101)]
    mod = make_mod(tmp_path, "\n".join(lines), {"wall.png": picture(RED), "other.png": None})
    with serving(mod) as site:
        page.goto(f"{site.url}#texture=t2000")
        expect_colour(page, RED)
        expect(card(page, "t2000")).to_be_in_viewport()
        scrolled = page.evaluate("window.survives = true, document.getElementById('grid').scrollTop += 77")
        write(mod, {"textures/wall.png": picture(BLUE)})
        expect_colour(page, BLUE)
        eventually(lambda: colour_at(page, "[aria-selected=true] img") == BLUE)
        assert page.evaluate("[survives, document.getElementById('grid').scrollTop]") == [True, scrolled]
        assert page.locator(".card").count() < 60

        page.goto(f"{site.url}#view=matrix&level=level99&texture=t0099")
        expect(page.locator(".cell.own[aria-selected=true]")).to_be_in_viewport()
        assert page.locator(".cell").count() < 400
    expect(page.locator("#pulse")).to_have_text("Stopped")


def test_an_empty_or_broken_mod_says_what_to_do_and_recovers(page, tmp_path):
    write(tmp_path, {"modpipe.toml": "palette = ["})
    with serving(tmp_path) as site:
        page.goto(site.url)
        expect(page.locator("#failure")).to_contain_text("modpipe.toml")
        (tmp_path / "modpipe.toml").unlink()
        expect(page.locator("#empty")).to_contain_text("modpipe init")
        expect(page.locator("#failure")).to_be_hidden()
        write(tmp_path, {"textures/wall.png": None})
        expect_cards(page, "wall")


def test_a_problem_leads_to_its_texture_even_in_a_narrow_window(page):
    page.set_viewport_size({"width": 400, "height": 700})
    with serving(SAMPLES / "mods" / "mistakes") as site:
        page.goto(site.url)
        expect(card(page, "ceil020").locator(".badge.error")).to_have_text("broken")
        page.get_by_role("link", name="Problems").click()
        page.locator(".problem", has_text="rusty pannels").get_by_role("link").click()
        expect(page.locator(".step.won")).to_contain_text("metl013: rusty pannels")
        expect(page.locator("#close")).to_be_in_viewport()
        assert page.evaluate("document.documentElement.scrollWidth") == 400


def test_a_level_s_problem_marks_and_opens_that_level_only(page, tmp_path):
    mod = make_mod(tmp_path, "[mission]\nwall: good\n[level2]\nwall: absent", ["good.png"])
    with serving(mod) as site:
        page.goto(site.url)
        expect(card(page, "wall")).to_be_visible()
        assert page.locator(".card .badge").count() == 0
        page.keyboard.press("3")
        page.get_by_role("link", name="wall").click()
        expect(page.locator("#verdict")).to_have_text("missingin Level 2")


@pytest.fixture(params=["live", "static"])
def odd_mod(request, tmp_path):
    lines = f"[mission]\ndoor: gate\nrust: 100% rust & dust\n<b>&amp;: {HOSTILE}\n__proto__: lamp\n"
    files = {
        "gate#0.png": picture(RED),
        "gate#1.png": picture(GREEN),
        "100% rust & dust.png": picture(BLUE),
        "lamp.png": indexed([0, 1], palette=bytes([*RED, *GREEN]) * 128),
    }
    mod = make_mod(tmp_path, lines, files, {"modpipe.toml": 'fullbright = "1"'})
    if request.param == "live":
        with serving(mod) as site:
            yield site.url
    else:
        modpipe.save_preview(mod, tmp_path / "my site #1")
        yield (tmp_path / "my site #1" / "index.html").as_uri()


def test_odd_names_stay_text_and_their_pictures_load_play_and_glow(page, odd_mod):
    page.goto(odd_mod)
    expect(page.locator(".card img.loaded")).to_have_count(3)
    card(page, "<b>&amp;").filter(has_text=HOSTILE).click()
    expect(page.locator(".step .quoted")).to_contain_text(f"<b>&amp;: {HOSTILE}")
    assert page.locator("img[onerror]").count() == 0
    card(page, "100% rust & dust.png").click()
    expect_colour(page, BLUE)
    card(page, "gate#0.png").click()
    expect_colour(page, RED)
    page.click("#next")
    expect_colour(page, GREEN)
    page.click("#play")
    expect_colour(page, RED)

    card(page, "__proto__").click()
    expect_colour(page, RED, x=0.4)
    page.fill("#light", "0")
    expect_colour(page, (0, 0, 0), x=0.4)
    expect_colour(page, GREEN)
    page.keyboard.press("e")
    expect_colour(page, (255, 255, 255))


def test_the_static_page_has_every_level_and_look(page, tmp_path):
    modpipe.save_preview(REACTOR, tmp_path)
    failed = []
    page.on("requestfailed", lambda request: failed.append(request))
    page.goto((tmp_path / "index.html").as_uri() + "#level=level03&texture=ceil020")
    expect(page.locator("#facts dl")).to_contain_text("level03/cage lamp.png")
    expect(page.locator("#zoom")).to_contain_text("%")
    plain = colour_at(page, "#canvas", 0.3, 0.3)
    page.get_by_role("button", name="Bloom").click()
    eventually(lambda: colour_at(page, "#canvas", 0.3, 0.3) != plain)
    page.select_option("#status", "stock")
    page.locator(".card.stock").first.click()
    expect(page.locator("#stage-note")).to_contain_text("left out")
    assert [request.url for request in failed if "ABORTED" not in request.failure] == []


@pytest.mark.parametrize("saved", [False, True])
def test_dimming_in_true_colour_keeps_the_bloom_and_the_cartoon(page, tmp_path, saved):
    stripes = ([1, 2] * 8 + [0] * 48) * 64
    lamp = indexed(stripes, 64, palette=bytes([*RED, 0, 40, 0, 0, 120, 0]).ljust(768, b"\0"))
    mod = make_mod(tmp_path, "", {"lamp.png": lamp}, {"modpipe.toml": 'fullbright = "1-2"'})
    with serving(mod) as site:
        url = Path(modpipe.save_preview(mod, tmp_path / "site").index).as_uri() if saved else site.url
        page.goto(f"{url}#texture=lamp&look=bloom")
        page.fill("#light", "0")
        eventually(lambda: (unlit := colour_at(page, "#canvas", 0.4))[1] > unlit[0] + 10)
        page.get_by_role("button", name="Cartoon").click()
        expect_colour(page, (0, 0, 0), x=0.4)
        dark = colour_at(page, "#canvas", 0.26)
        assert 50 < dark[1] < 100  # the two greens are blurred into one
        page.fill("#light", "1")
        eventually(lambda: colour_at(page, "#canvas", 0.5)[0] > 100)
        assert colour_at(page, "#canvas", 0.26) == pytest.approx(dark, abs=5)


def test_the_saved_page_explains_every_texture_in_every_level_as_the_live_one_does(page, tmp_path):
    lines = (
        "[mission]\nwall: stone\nfloor: old\nfloor: slab\n[level1]\nwall: slab\n[level3]\nbad line\nsign: x"
    )
    files = ["stone.png", "slab.png", "door.png", "level01/door.png", "Level02/slab.png", "level04/sign.png"]
    mod = make_mod(tmp_path, lines, files, {"modpipe.toml": 'base = ["../under"]'})
    base = dict.fromkeys(["textures/rock.png", "textures/level02/a.png", "textures/level03/b.png"])
    write(
        mod.parent / "under", {"texture-mappings.txt": "[mission]\nwall: rock\n[level4]\nfloor: rock", **base}
    )
    saved = Path(modpipe.save_preview(mod, tmp_path / "site").index).as_uri()

    def panels(url):
        found = {}
        for level, key in product(
            ["mission", "level01", "level02", "level03", "level04"], ["wall", "floor", "door"]
        ):
            page.goto(f"{url}#level={level}&texture={key}")
            expect(page.locator("#name")).to_have_text(key)
            found[level, key] = page.inner_text("#facts")
        return found

    with serving(mod) as site:
        live = panels(site.url)
    assert "textures/Level02/stone" in live["level02", "wall"]
    assert panels(saved) == live
