"""What the page says of textures and their frames, and what its filters find."""

import pytest

import modpipe
from modpipe.images.picture import KEY_COLOUR
from tests.browsers import BLUE, GREEN, RED, card, expect, expect_cards, expect_colour
from tests.games import dark_forces_files, doom_files
from tests.support import eventually, make_mod, picture, write
from tests.test_preview import serving

# The width of what is drawn on the canvas, along its middle row.
DRAWN_WIDTH = """(canvas) => canvas.getContext("2d").getImageData(0, canvas.height / 2, canvas.width, 1)
  .data.filter((value, at) => at % 4 === 3 && value).length"""


def doom_mod(folder, lines, textures):
    return make_mod(write(folder, {"doom2.wad": doom_files.iwad()}), lines, textures)


def drawn_width(page):
    return page.locator("#canvas").evaluate(DRAWN_WIDTH)


def test_a_level_s_surfaces_come_first_and_can_be_told_from_sprites(page, tmp_path):
    with serving(doom_mod(tmp_path, "", ["trooa1.png", "titlepic.png", "plain.png"])) as site:
        page.goto(f"{site.url}#level=map01")
        expect(page.locator("#card-0")).to_have_attribute("data-key", "plain")
        expect(page.locator("#card-1")).to_contain_text("not replaced")
        page.select_option("#kind", "sprites")
        expect_cards(page, "trooa1")
        page.select_option("#kind", "surfaces")
        expect_cards(page, *site.api("overview")["levels"][0]["used"])


def test_only_cards_that_are_shown_count_as_unlike_the_mission(page, tmp_path):
    with serving(doom_mod(tmp_path, "[map01]\nplain: new\nlamp: new", ["new.png"])) as site:
        page.goto(f"{site.url}#level=map01&differs=1")
        expect_cards(page, "plain")
        expect(page.locator("#summary")).to_contain_text("1 unlike the mission")
        expect(page.locator("#summary")).to_contain_text("1 replacement that this level never shows")


def test_the_filters_know_every_frame_s_file_and_the_folder_that_a_line_found_it_in(page, tmp_path):
    files = ["gate#0.png", "gate#1.tga", "stone.png", "level02/stone.png", "level02/floor.png"]
    with serving(make_mod(tmp_path, "[mission]\ndoor: gate\nwall: stone", files)) as site:
        page.goto(f"{site.url}#search=GATE%231.tga")
        expect_cards(page, "door")
        page.goto(f"{site.url}#level=level02&source=level-file")
        expect_cards(page, "floor", "wall")


def test_a_problem_quotes_its_line_and_is_found_by_it(page, tmp_path):
    with serving(make_mod(tmp_path, "[mission]\nwall = stone\nno colon\n")) as site:
        page.goto(f"{site.url}#view=problems&problem=stone")
        expect(page.locator(".problem .quoted")).to_have_text("2wall = stone")
        expect(page.locator("#summary")).to_contain_text("hides")


def test_repeats_of_a_warning_are_folded_beneath_the_first(page, tmp_path):
    names = [f"a rough sketch {letter}.png" for letter in "abc"]
    with serving(make_mod(tmp_path, "[mission]", names)) as site:
        page.goto(f"{site.url}#view=problems")
        expect(page.locator(".problem.warning:visible")).to_have_count(1)
        page.get_by_text("The same goes for 2 more").click()
        expect(page.locator(".problem.warning:visible")).to_have_count(3)


def test_a_large_frame_among_stock_ones_keeps_their_size_and_they_are_not_called_replacements(page, tmp_path):
    with serving(doom_mod(tmp_path, "", {"nukage3.png": picture(RED, (256, 256))})) as site:
        page.goto(f"{site.url}#level=map01&texture=nukage3")
        expect_colour(page, RED)
        expect(page.locator("#after-tag")).to_have_text("Replacement")
        width = drawn_width(page)
        page.click("#next")
        expect(page.locator("#after-tag")).to_have_text("Not replaced")
        expect(page.locator("#frame-facts")).to_contain_text("NUKAGE1")
        assert drawn_width(page) == width


def test_a_sprite_s_cells_are_all_drawn_at_one_scale(page, tmp_path):
    cells = [[bytes([40] * side)] * side for side in (16, 4)]
    wax = dark_forces_files.wax(cells, [[(0, 0, 0, False), (1, 0, 0, False)]])
    write(dark_forces_files.write_game(tmp_path), {"sprites.gob": dark_forces_files.gob({"PUFF.WAX": wax})})
    files = {"new#0.png": picture(RED, (32, 32)), "new#1.png": picture(BLUE, (16, 16))}
    with serving(make_mod(tmp_path, "[mission]\npuff: new", files)) as site:
        page.goto(f"{site.url}#texture=puff")
        expect_colour(page, RED)
        width = drawn_width(page)
        page.click("#next")
        eventually(lambda: drawn_width(page) * 4 == width)


def test_the_label_and_the_facts_follow_the_frame(page, tmp_path):
    files = {"gate#0.png": picture(RED), "gate#10.png": picture(GREEN, (8, 8))}
    with serving(make_mod(tmp_path, "[mission]\ndoor: gate", files)) as site:
        page.goto(site.url)
        card(page, "door").click()
        page.click("#next")
        expect_colour(page, GREEN)
        expect(page.locator("#frame-value")).to_have_text("#10 \u00b7 2 of 2")
        expect(page.locator("#frame-facts")).to_contain_text("gate#10.png")
        expect(page.locator("#frame-facts")).to_contain_text("8 \u00d7 8")


@pytest.mark.parametrize("numbers", [range(3), range(12), range(1, 30)])
def test_frames_numbered_with_zeros_in_front_get_that_as_the_cause(tmp_path, numbers):
    mod = make_mod(tmp_path, "[mission]\ndoor: gate", [f"gate#{number:02}.png" for number in numbers])
    [error] = [found for found in modpipe.resolve(mod).diagnostics if found.severity == "error"]
    assert "no zero in front" in error.hint
    assert error.message.count("more") == (max(numbers) > 9)


@pytest.mark.parametrize("kind", ["png", "tga"])
def test_large_art_shows_as_a_draft_and_then_with_its_holes(page, tmp_path, kind):
    held = []
    page.route("**/*-full.png", lambda route: held.append(route))
    with serving(make_mod(tmp_path, "", {f"wall.{kind}": picture(KEY_COLOUR, (1100, 1100), kind)})) as site:
        page.goto(f"{site.url}#texture=wall")
        expect_colour(page, KEY_COLOUR)
        eventually(lambda: drawn_width(page) and held)[0].continue_()
        eventually(lambda: drawn_width(page) == 0)


def test_a_picture_that_a_save_has_just_retired_is_not_called_damaged(page, tmp_path):
    mod, held = make_mod(tmp_path, "", {"door#0.png": picture(RED), "door#1.png": picture(GREEN)}), []
    with serving(mod) as site:
        page.goto(f"{site.url}#texture=door")
        expect_colour(page, RED)
        page.route("**/api/detail*", lambda route: held.append(route))
        write(mod, {"textures/door#1.png": picture(BLUE)})
        eventually(lambda: drawn_width(page) and held)
        with page.expect_response(lambda response: response.status == 404):
            page.click("#next")
        expect_colour(page, RED)
        expect(page.locator("#stage-note")).to_be_hidden()
        page.unroute_all()
        page.keyboard.press("t")
        expect_colour(page, BLUE)
