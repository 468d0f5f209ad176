"""The preview as an artist meets it: the installed command, and a real Chromium."""

import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.harness import Row, Timing, modpipe, timed, under
from benchmarks.inputs import PALETTE, mapped_mod, painted, palette_art
from modpipe.images import png
from modpipe.images.picture import Picture
from tests.games import quake_files

_SCREEN_IS_FULL = """() => {
  const images = [...document.querySelectorAll(".scroller:not([hidden]) img")];
  return images.length > 0 && images.every((image) => image.naturalWidth);
}"""

# The mean time between frames while scrolling by a row or so in each.
_SCROLL = """async (id) => {
  const [pane, frames, start] = [document.getElementById(id), 120, performance.now()];
  for (let frame = 0; frame < frames; frame++) {
    pane.scrollBy(10, 60);
    await new Promise(requestAnimationFrame);
  }
  return (performance.now() - start) / frames / 1000;
}"""

# From a slider's move until the canvas has been drawn again.
_SLIDE = """([id, value]) => new Promise((done) => {
  const [slider, start] = [document.getElementById(id), performance.now()];
  const drawn = () => done((performance.now() - start) / 1000);
  new MutationObserver(drawn).observe(document.getElementById("canvas"), { attributeFilter: ["width"] });
  slider.value = value;
  slider.dispatchEvent(new Event("input"));
})"""


def measure(workdir: Path) -> Iterator[Row]:
    if not (chromium := shutil.which("chromium")):
        return
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        for scenario in _ordinary_mod, _huge_mod, _large_art:
            yield from scenario(workdir / scenario.__name__, browser)


@contextmanager
def _serving(mod: Path, *options: object) -> Iterator[str]:
    command = modpipe("preview", mod, "--no-open", "--port", 0, *options)
    environment = os.environ | {"MODPIPE_CACHE": str(mod.parent.parent / "cache")}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.terminate()


def _open(page, url: str) -> None:
    page.goto(url, wait_until="commit")
    page.wait_for_function(_SCREEN_IS_FULL)


def _new_page(browser):
    return browser.new_page(viewport={"width": 1440, "height": 900}, bypass_csp=True)


def _first_screen(browser, url: str, runs: int = 3) -> Timing:
    """Each time with nothing in the browser's cache."""
    seconds = []
    for _ in range(runs):
        with _new_page(browser) as page:
            seconds.append(timed(lambda: _open(page, url), runs=1).seconds)
    return Timing(statistics.median(seconds))


def _ordinary_mod(folder: Path, browser) -> Iterator[Row]:
    mod = mapped_mod(folder, 2000, levels=10)
    options = "--palette", mod / "palette.lmp", "--fullbright", "224-255"
    with _serving(mod, *options) as url:
        yield under("preview: first screen, 2,000 textures", _first_screen(browser, url), 1)
        with _new_page(browser) as page:
            _open(page, url)
            picture, seeds = (
                "document.querySelector('[data-key=t000000] .loaded')?.src",
                iter(range(5000, 6000)),
            )

            def save() -> None:
                old = page.evaluate(picture)
                (mod / "textures" / "art 0.png").write_bytes(png.encode(palette_art(64, next(seeds))))
                page.wait_for_function(f"(old) => ({picture} ?? old) !== old", arg=old)

            yield under("preview: save to new picture, 2,000 textures", timed(save, before=_rest), 0.3)
    seconds = []
    for _ in range(3):
        with _new_page(browser) as page:
            _rest()
            started = time.perf_counter()
            with _serving(mod, *options) as url:
                _open(page, url)
                seconds.append(time.perf_counter() - started)
    job = "preview: from the command to the first screen, 2,000 textures"
    yield under(job, Timing(statistics.median(seconds)), 1, "built before; the browser is running")


def _rest() -> None:
    time.sleep(0.4)


def _huge_mod(folder: Path, browser) -> Iterator[Row]:
    with _serving(mapped_mod(folder, 20_000, size=16, levels=100)) as url:
        yield Row("preview: first screen, 20,000 textures", _first_screen(browser, url))
        for pane, view, part in ("grid", "textures", ".card"), ("matrix", "matrix", ".cell"):
            with _new_page(browser) as page:
                _open(page, f"{url}#view={view}")
                frame = Timing(page.evaluate(_SCROLL, pane))
                job = f"preview: a frame of scrolling the {pane}, 20,000 textures in 100 levels"
                yield under(job, frame, 1 / 40, f"{page.locator(part).count()} tiles exist")


def _large_art(folder: Path, browser) -> Iterator[Row]:
    mod = folder / "mods" / "m"
    (mod / "textures").mkdir(parents=True)
    (folder / "id1").mkdir()
    gfx = quake_files.GFX | {"gfx/palette.lmp": PALETTE, "maps/e1m1.bsp": quake_files.bsp(["lamp"])}
    (folder / "id1" / "pak0.pak").write_bytes(quake_files.pak(gfx))
    (mod / "modpipe.toml").write_text("[emissive]\nlamp = { brightness = 200 }\n")
    (mod / "texture-mappings.txt").write_text("[mission]\nlamp: lamp\nwall: wall\n")
    for name, size in ("lamp", 1024), ("wall", 4096):
        (mod / "textures" / f"{name}.png").write_bytes(png.encode(Picture.of(painted(size, size))))
    for state in "new", "cached":
        with _serving(mod) as url:
            timing = _first_screen(browser, f"{url}#search=wall", runs=1)
            yield Row(f"preview: a page with a {state} thumbnail of 4096-pixel art", timing)
    with _serving(mod) as url, _new_page(browser) as page:
        for slider, look in ("strength", "bloom"), ("light", ""):
            _open(page, f"{url}#texture=lamp&look={look}")
            _rest()
            seconds = [page.evaluate(_SLIDE, [slider, step / 8]) for step in range(1, 8)]
            job = f"preview: the {slider} slider to its picture, 1024 pixels"
            yield under(job, Timing(statistics.median(seconds)), 0.2)
