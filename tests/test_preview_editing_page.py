"""Retexturing in a real browser."""

import queue
import webbrowser
from base64 import b64decode, b64encode
from pathlib import Path

import pytest

import modpipe
from tests.browsers import GREEN, RED, card, colour_at, expect, expect_colour
from tests.editing import MAPPINGS, editing, paint_program, sample_mod
from tests.support import eventually, indexed, picture, snapshot, write
from tests.test_preview import serving

DROP = """([selector, files]) => {
  const box = document.querySelector(selector).getBoundingClientRect();
  const [clientX, clientY] = [box.x + box.width / 2, box.y + box.height / 2];
  const dataTransfer = new DataTransfer();
  for (const [name, text] of files) {
    dataTransfer.items.add(new File([Uint8Array.from(atob(text), (one) => one.charCodeAt(0))], name));
  }
  for (const type of ["dragover", "drop"]) {
    const event = new DragEvent(type, { dataTransfer, clientX, clientY, bubbles: true, cancelable: true });
    document.elementFromPoint(clientX, clientY).dispatchEvent(event);
  }
}"""


@pytest.fixture
def mod(tmp_path):
    return sample_mod(tmp_path)


def drop(page, selector, files):
    page.locator(selector).scroll_into_view_if_needed()
    page.evaluate(DROP, [selector, [(name, b64encode(data).decode()) for name, data in files.items()]])


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def expect_lines(mod, text):
    eventually(lambda: (mod / "texture-mappings.txt").read_bytes().decode() == text)


def test_a_drop_on_a_card_is_for_the_chosen_scope_and_keys_undo_it(page, mod):
    with editing(mod) as editor:
        page.goto(f"{editor.url}#level=level02")
        expect(page.locator("#undo")).to_be_visible()
        drop(page, ".card[data-key=metl002]", {"rust.png": picture(RED)})
        press(page, "Level 2 only")
        expect(card(page, "metl002")).to_contain_text("rust.png")
        expect_lines(mod, dropped := MAPPINGS + "\r\n[level02]\r\nmetl002: rust\r\n")
        page.keyboard.press("Control+z")
        expect_lines(mod, MAPPINGS)
        press(page, "Redo")
        expect_lines(mod, dropped)


def test_a_wrong_file_on_the_panel_gets_its_reason_at_once(page, mod):
    before = snapshot(mod)
    with editing(mod) as editor:
        page.goto(f"{editor.url}#level=level02&texture=metl002")
        expect(page.locator("#edit-bar")).to_be_visible()
        drop(page, "#stage", {"<b>photo.jpg": b"\xff\xd8\xff"})
        expect(page.locator("#edit-dialog .reason")).to_contain_text(
            "<b>photo.jpg cannot be used: it is a JPEG"
        )
        expect(page.get_by_role("button", name="Whole mission")).to_be_disabled()
    assert snapshot(mod) == before


def test_a_drop_on_a_wall_replaces_that_wall(page, mod):
    with editing(mod) as editor:
        page.goto(f"{editor.url}#view=level&level=level01")
        expect(page.locator("[data-view=level]")).to_have_attribute("aria-busy", "false")
        drop(page, "#level-canvas", {"green.png": picture(GREEN)})
        press(page, "Whole mission")
        eventually(lambda: (colour := colour_at(page, "#level-canvas"))[1] > 40 + colour[0] + colour[2])


def test_a_file_of_the_mod_is_picked_and_then_taken_back_to_stock(page, mod):
    write(mod, {"textures/green wall.tga": picture(GREEN, kind="tga")})
    with editing(mod) as editor:
        page.goto(f"{editor.url}#level=level02&texture=metl002")
        press(page, "Replace…")
        expect(page.locator("#edit-dialog [type=search]")).to_be_focused()
        page.keyboard.type("GREEN")
        page.locator("#edit-dialog .tile").click()
        eventually(lambda: colour_at(page, "#edit-dialog .slot") == GREEN)
        press(page, "Whole mission")
        expect_colour(page, GREEN)
        press(page, "Back to stock")
        expect(page.locator("#verdict")).to_contain_text("stock")
        expect_lines(mod, MAPPINGS)


def test_each_save_of_a_painted_file_shows(page, mod, tmp_path):
    program, opened = paint_program(tmp_path)
    with editing(mod, editor=program) as editor:
        page.goto(f"{editor.url}#level=level02&texture=metl002")
        press(page, "Paint this")
        page.get_by_role("button", name="2×").click()  # noqa: RUF001
        press(page, "Whole mission")
        Path(eventually(lambda: opened.exists() and opened.read_text("utf-8"))).write_bytes(picture(RED))
        expect_colour(page, RED)


def test_the_slider_shows_the_glow_before_it_saves_one_rule(page, tmp_path):
    greys = indexed([0, 1] * 2, 2, bytes([100] * 3 + [220] * 3))
    mod = sample_mod(tmp_path, textures={"old.png": greys}, files={"modpipe.toml": "# mine\n"})
    settings = (mod / "modpipe.toml").read_text
    with editing(mod) as editor:
        page.goto(f"{editor.url}#texture=metl031")
        press(page, "Brightness")
        expect(page.locator("#glow-from")).to_be_visible()
        box = page.locator("#glow-from").bounding_box()
        page.mouse.move(box["x"] + box["width"] * 0.7, box["y"] + box["height"] / 2)
        page.mouse.down()
        expect(page.locator("#glow .value")).to_contain_text("50%")
        page.mouse.move(box["x"], box["y"] + box["height"] / 2)
        expect(page.locator("#glow .value")).to_contain_text("100%")
        assert settings() == "# mine\n\n[emissive]\nmetl031 = { brightness = 200 }\n"
        page.mouse.up()
        eventually(lambda: settings() == "# mine\n\n[emissive]\nmetl031 = { brightness = 0 }\n")


def test_no_other_page_has_the_controls(page, mod, tmp_path):
    saved = Path(modpipe.save_preview(mod, tmp_path / "site").index)
    modules = [b64decode(part.partition('"')[0]) for part in saved.read_text("utf-8").split("base64,")[1:]]
    assert modules and not any(b"api/edit" in module for module in modules)
    with editing(mod) as editor, serving(mod, read_only=True) as read_only:
        for url in saved.as_uri(), editor.site.url, read_only.url, f"{editor.site.url}edit-0/":
            page.goto(f"{url}#texture=metl031")
            expect(page.locator("#name")).to_have_text("metl031")
            if "edit-0" in url:
                expect(page.get_by_text("To edit, open the new address")).to_be_visible()
            expect(page.get_by_role("button", name="Paint this")).to_have_count(0)


def test_the_page_that_modpipe_opens_can_edit(page, mod, tmp_path, monkeypatch):
    opened = queue.Queue()
    monkeypatch.setattr(webbrowser, "open", opened.put)
    monkeypatch.setenv("HOME", str(tmp_path))
    with editing(mod, open_browser=True):
        page.goto(opened.get(timeout=30), wait_until="commit")
        expect(page.locator("#undo")).to_be_visible()
