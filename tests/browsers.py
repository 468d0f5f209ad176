"""A real Chromium for the tests of the page. conftest.py offers its fixtures to every test."""

import io
import shutil

import pytest
from PIL import Image

from tests.support import eventually

RED, GREEN, BLUE = (200, 0, 0), (0, 200, 0), (0, 0, 200)


def expect(subject):
    return pytest.importorskip("playwright.sync_api").expect(subject)


@pytest.fixture(scope="module")
def browser():
    sync_api = pytest.importorskip("playwright.sync_api")
    if not shutil.which("chromium"):
        pytest.skip("needs Chromium")
    sync_api.expect.set_options(timeout=30_000)
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    """It fails the test on a script error, a breach of the security policy or a dialog."""
    with browser.new_page(viewport={"width": 1300, "height": 800}, reduced_motion="reduce") as page:
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog))
        page.on("console", lambda message: "Security Policy" in message.text and faults.append(message))
        yield page
    assert faults == []


def card(page, key):
    return page.locator(".card").filter(has=page.get_by_text(key, exact=True))


def expect_cards(page, *keys):
    listed = "[...document.querySelectorAll('.card')].map(card => card.dataset.key).sort()"
    eventually(lambda: page.evaluate(listed) == list(keys))


def colour_at(page, selector, x=0.5, y=0.5):
    """As on the screen, which also works where a script may not read the pixels."""
    box = eventually(page.locator(selector).bounding_box)
    clip = {
        "x": int(box["x"] + box["width"] * x),
        "y": int(box["y"] + box["height"] * y),
        "width": 1,
        "height": 1,
    }
    return Image.open(io.BytesIO(page.screenshot(clip=clip))).convert("RGB").getpixel((0, 0))


def expect_colour(page, colour, x=0.6, y=0.4):
    eventually(lambda: colour_at(page, "#canvas", x, y) == colour)


def painting(page):
    return page.evaluate("document.getElementById('canvas').toDataURL()")
