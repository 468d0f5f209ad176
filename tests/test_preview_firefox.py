"""The page's main uses, live and saved, in a real Firefox."""

import io
import shutil

import pytest
from PIL import Image

import modpipe
from tests.browsers import BLUE, GREEN, RED
from tests.editing import editing
from tests.support import eventually, indexed, make_mod, picture, write
from tests.test_preview import serving

webdriver = pytest.importorskip("selenium.webdriver")
Keys = webdriver.Keys
FIREFOX, GECKODRIVER = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
pytestmark = pytest.mark.skipif(not FIREFOX or not GECKODRIVER, reason="needs Firefox and geckodriver")


class Tab:
    def __init__(self, driver):
        self.driver = driver

    def open(self, url):
        self.driver.get("about:blank")
        self.driver.get(url)
        eventually(lambda: self.texts("#views a"))

    def find(self, selector):
        return eventually(lambda: self.driver.find_elements("css selector", selector))[0]

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((found) => found.textContent)"
        return self.driver.execute_script(script, selector)

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def expect(self, selector, *texts):
        eventually(lambda: sorted(self.texts(selector)) == list(texts))

    def expect_colour(self, colour, x=0.6):
        def seen():
            image = Image.open(io.BytesIO(self.find("#canvas").screenshot_as_png)).convert("RGB")
            return image.getpixel((int(image.width * x), int(image.height * 0.4)))

        eventually(lambda: self.find("#canvas").is_displayed() and seen() == colour)


@pytest.fixture(scope="module")
def tab():
    options = webdriver.FirefoxOptions()
    options.binary_location = FIREFOX
    options.add_argument("-headless")
    options.set_preference("ui.prefersReducedMotion", 1)
    with webdriver.Firefox(options, webdriver.FirefoxService(GECKODRIVER)) as driver:
        driver.set_window_size(1300, 850)
        yield Tab(driver)


def small_mod(folder):
    files = {
        "gate#0.png": picture(RED),
        "gate#1.png": picture(GREEN),
        "100% rust.png": picture(BLUE),
        "lamp.png": indexed([0, 1], palette=bytes([*RED, *GREEN]) * 128),
    }
    lines = "[mission]\ndoor: gate\nrust: 100% rust\n[level2]\nrust: absent\n"
    return make_mod(folder, lines, files, {"modpipe.toml": 'fullbright = "1"'})


@pytest.fixture(scope="module", params=["live", "saved"])
def url(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("firefox")
    if request.param == "live":
        with serving(small_mod(folder)) as site:
            yield site.url
    else:
        modpipe.save_preview(small_mod(folder), folder / "my site #1")
        yield (folder / "my site #1" / "index.html").as_uri()


def test_pictures_load_play_and_glow(tab, url):
    tab.open(url)
    tab.expect(".card:has(img.loaded) b", "door", "lamp", "rust")
    webdriver.ActionChains(tab.driver).double_click(tab.find("[data-key=rust]")).perform()
    tab.expect_colour(BLUE)
    tab.find("[data-key=door]").click()
    tab.expect_colour(RED)
    tab.press(".")
    tab.expect_colour(GREEN)
    tab.find("[data-key=lamp]").click()
    tab.expect_colour(RED, x=0.4)
    tab.find("#light").send_keys(Keys.HOME)
    tab.expect_colour((0, 0, 0), x=0.4)
    tab.expect_colour(GREEN)


def test_keys_reach_the_search_each_view_and_a_problem_s_texture(tab, url):
    tab.open(url)
    tab.press("/ru")
    tab.expect(".card b", "rust")
    tab.press(Keys.ENTER, "2")
    tab.expect(".line .name", "rust")
    tab.press("3")
    tab.find(".problem a").click()
    tab.expect("#verdict", "missingin Level 2")
    tab.driver.back()
    tab.expect("#detail:not([hidden])")


def test_a_save_shows_and_keeps_the_place_until_modpipe_stops(tab, tmp_path):
    lines = "\n".join(["[mission]", *(f"t{number:03}: wall" for number in range(300))])
    mod = make_mod(tmp_path, lines, {"wall.png": picture(RED)})
    with serving(mod) as site:
        tab.open(f"{site.url}#texture=t200")
        tab.expect_colour(RED)
        scrolled = tab.find("#grid").get_property("scrollTop")
        write(mod, {"textures/wall.png": picture(BLUE)})
        tab.expect_colour(BLUE)
        assert tab.find("#grid").get_property("scrollTop") == scrolled > 0
    tab.expect("#pulse", "Stopped")


def test_an_image_from_the_computer_is_used_and_undone(tab, tmp_path):
    mod = small_mod(write(tmp_path, {"new.png": picture(GREEN)}))
    with editing(mod) as editor:
        tab.open(f"{editor.url}#texture=rust")
        tab.find("#edit-bar:not([hidden], [inert]) .primary + button").click()
        tab.find("#edit-dialog [type=file]").send_keys(str(tmp_path / "new.png"))
        tab.find("#edit-dialog:not(:has(.many)) .primary").click()
        tab.expect_colour(GREEN)
        tab.find("#undo:enabled").click()
        tab.expect_colour(BLUE)
