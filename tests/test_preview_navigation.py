"""Finding one's way in the page: scrolling, keys, clicks, Back, and what is left when modpipe stops."""

import pytest

from tests.browsers import BLUE, GREEN, RED, card, expect, expect_cards, expect_colour
from tests.support import eventually, indexed, make_mod, picture, write
from tests.test_preview import REACTOR, serving

LINES = "\n".join(
    [
        "[mission]",
        *(f"t{number:03}: wall" for number in range(400)),
        *(f"[level{number}]\nt{number:03}: other" for number in range(1, 41)),
    ]
)


def long_mod(folder):
    return make_mod(folder, LINES, {"wall.png": picture(RED), "other.png": picture(BLUE)})


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with serving(long_mod(tmp_path_factory.mktemp("long"))) as site:
        yield site.url


def scroll(page, top, pane="#grid"):
    expect(page.locator(f"{pane} img").first).to_be_visible()
    page.locator(pane).evaluate("(pane, top) => pane.scrollTop = top", top)


def expect_scrolled(page, top, pane="#grid"):
    expect(page.locator(pane)).to_have_js_property("scrollTop", top)


def expect_level(page, name):
    expect(page.locator("#summary b")).to_have_text(name)


def test_each_list_keeps_its_place_through_levels_views_filters_and_back(page, url):
    page.goto(url)
    scroll(page, 3000)
    page.keyboard.press("]")
    expect_level(page, "Level 1")
    expect_scrolled(page, 3000)
    scroll(page, 5000)
    page.keyboard.press("2")
    scroll(page, 700, "#matrix")
    page.go_back()
    expect_scrolled(page, 5000)
    page.fill("#search", "t1")
    expect_scrolled(page, 0)
    page.go_back()
    expect_scrolled(page, 5000)
    page.go_back()
    expect_level(page, "Mission")
    expect_scrolled(page, 3000)
    page.get_by_role("link", name="Matrix").click()
    expect_scrolled(page, 700, "#matrix")


@pytest.mark.parametrize("start", ["truncate", "rename"])
def test_a_save_so_slow_that_the_page_sees_the_gap_keeps_the_level_and_the_place(page, tmp_path, start):
    mappings = long_mod(tmp_path) / "texture-mappings.txt"
    with serving(mappings.parent) as site:
        page.goto(f"{site.url}#level=level07")
        scroll(page, 4000)
        mappings.write_text("") if start == "truncate" else mappings.rename(tmp_path / "backup")
        expect_cards(page, "other", "wall")
        mappings.write_text(LINES)
        expect_level(page, "Level 7")
        expect_scrolled(page, 4000)


def test_a_double_click_opens_the_card_that_it_began_on(page, url):
    for key in "t003", "t005":  # the second click lands on another card, or on the panel
        page.goto(url + "#")
        box = card(page, key).bounding_box()
        page.mouse.move(box["x"] + 20, box["y"] + 20)
        for clicks in 1, 2:
            page.mouse.down(click_count=clicks)
            page.mouse.up(click_count=clicks)
            expect_colour(page, RED)
        assert page.url.endswith(f"#texture={key}")


def test_keys_work_after_a_click_on_a_level_or_a_chip_and_in_a_menu(page, url):
    page.goto(url)
    page.locator("#levels").get_by_text("Level 2", exact=True).click()
    expect_level(page, "Level 2")
    page.keyboard.press("PageDown")
    assert page.locator(".card.cursor").get_attribute("data-key") > "t005"
    page.click("#differs")
    expect_cards(page, "t002")
    for key in "ArrowRight", "Enter":
        page.keyboard.press(key)
    expect(page.locator("#name")).to_have_text("t002")
    page.focus("#status")
    page.keyboard.press("]")
    expect_level(page, "Level 3")


def test_an_address_in_capitals_opens_its_texture_and_shows_its_level(page, url):
    page.goto(f"{url}#texture=T039&level=LEVEL39")
    expect_colour(page, BLUE)
    expect(page.locator("#levels [aria-current]")).to_be_in_viewport()


def test_a_search_for_textures_hides_no_problem(page, tmp_path):
    with serving(make_mod(tmp_path, "[mission]\nwall stone\n", ["floor.png"])) as site:
        page.goto(f"{site.url}#search=floor")
        page.get_by_role("link", name="Problems").click()
        expect(page.locator(".problem.error, .problem.warning")).to_have_count(1)
        page.fill("#problem", "nothing of the kind")
        page.get_by_role("link", name="Textures").click()
        expect_cards(page, "floor")


def test_an_unreadable_mapping_file_gets_a_banner(page, tmp_path):
    mod = make_mod(tmp_path, "[mission]\nwall: stone\n", ["stone.png"])
    with serving(mod) as site:
        page.goto(site.url)
        expect_cards(page, "wall")
        write(mod, {"texture-mappings.txt": picture()})
        expect(page.locator("#failure")).to_contain_text("none of its lines applies")


def test_a_filter_that_finds_nothing_for_the_mission_leads_to_a_level(page, tmp_path):
    with serving(REACTOR) as site:
        page.goto(f"{site.url}#status=stock")
        page.locator("#empty").get_by_text("Level 3").click()
        expect(page.locator(".card.stock").first).to_be_visible()
    with serving(make_mod(tmp_path, "[level2]\nwall: absent", ["floor.png"])) as site:
        page.goto(f"{site.url}#status=problems")
        page.locator("#empty").get_by_text("Level 2").click()
        expect_cards(page, "wall")


def test_when_modpipe_has_stopped_the_page_says_so_and_carries_on_later(page, tmp_path):
    mod = long_mod(tmp_path)
    with serving(mod) as site:
        page.goto(f"{site.url}#texture=t000")
        expect_colour(page, RED)
    expect(page.locator("#failure")).to_contain_text("has stopped")
    page.get_by_role("button", name="Cartoon").click()
    expect(page.locator("#stage-note")).to_contain_text("until modpipe runs again")
    page.get_by_role("button", name="Plain").click()
    page.keyboard.press("]")
    expect_level(page, "Level 1")
    card(page, "t001").click()
    expect(page.locator("#name")).to_have_text("t001")
    expect(page.locator("#facts")).to_contain_text("until modpipe runs again")
    with serving(mod, port=int(site.url.rpartition(":")[2][:-1])):
        expect_colour(page, BLUE)
        expect(page.locator("#failure")).to_be_hidden()
        expect(card(page, "t001").locator("img.loaded")).to_be_visible()


def test_the_next_texture_starts_at_the_top_with_both_sides_in_view(page):
    page.set_viewport_size({"width": 1300, "height": 500})
    with serving(REACTOR) as site:
        page.goto(f"{site.url}#texture=ceil020")
        expect(page.locator("#grip")).to_be_visible()
        page.press("#grip", "End")
        expect(page.locator("#grip")).to_have_attribute("aria-valuenow", "100")
        assert eventually(lambda: page.locator("#detail").evaluate("e => (e.scrollTop = 99, e.scrollTop)"))
        card(page, "ceil014").click()
        expect(page.locator("#grip")).to_have_attribute("aria-valuenow", "50")
        expect_scrolled(page, 0, "#detail")


def test_a_texture_with_no_glow_shows_plain_while_emissive_is_chosen(page, tmp_path):
    files = {"lamp.png": indexed([1], palette=bytes([*RED, *GREEN]) * 128), "wall.png": picture(BLUE)}
    with serving(make_mod(tmp_path, "", files, {"modpipe.toml": 'fullbright = "1"'})) as site:
        page.goto(f"{site.url}#texture=lamp&look=emissive")
        expect_colour(page, (255, 255, 255))
        card(page, "wall").click()
        expect_colour(page, BLUE)
        expect(page.get_by_role("button", name="Plain")).to_have_attribute("aria-pressed", "true")
