"""The Level view in a real Chromium, which without a GPU draws on the same cores as modpipe runs on.

Such a browser first draws each change with fewer pixels, and that is the frame that is timed.
Doom needs Freedoom, and Quake the real files under MODPIPE_CORPUS.
"""

import itertools
import os
import shutil
import statistics
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

from PIL import Image

from benchmarks.harness import Row, Timing, faster, forget, modpipe, timed, under
from benchmarks.inputs import FREEDOOM, painted
from benchmarks.preview import new_page, rest, serving
from modpipe import resolve
from tests.engines import quakespasm
from tests.engines.xvfb import hidden_screen
from tests.support import encoded

HI_RES_TEXTURES, HI_RES_SIDE = 100, 1024

# The view ends each frame with a fence. Reading a pixel there waits until the frame is really drawn.
_WATCH_FRAMES = """
const gl = WebGL2RenderingContext.prototype;
const { drawArrays, fenceSync } = gl;
let calls = 0;
gl.drawArrays = function (...args) {
  calls += this.getParameter(this.FRAMEBUFFER_BINDING) === null;
  return drawArrays.apply(this, args);
};
gl.fenceSync = function (...args) {
  const [pixel, { width, height }] = [new Uint8Array(4), this.canvas];
  if (calls) {
    this.readPixels(width >> 1, height >> 1, 1, 1, this.RGBA, this.UNSIGNED_BYTE, pixel);
    const complete = !document.getElementById("level-progress").textContent.startsWith("Loading");
    globalThis.frame = { calls, complete, lit: [0, 1, 2].filter((channel) => pixel[channel]).join() };
  }
  calls = 0;
  return fenceSync.apply(this, args);
};"""


def measure(workdir: Path) -> Iterator[Row]:
    if not (chromium := shutil.which("chromium")):
        return
    from playwright.sync_api import sync_playwright

    corpus = Path(os.environ.get("MODPIPE_CORPUS", "absent"))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        if FREEDOOM.exists():
            yield from _doom(workdir / "doom", browser)
        if corpus.exists():
            yield from _quake(workdir / "quake", browser, corpus)


def _doom(game: Path, browser) -> Iterator[Row]:
    mod = _empty_mod(game)
    shutil.copy(FREEDOOM, game)
    yield from _entering(browser, mod, "map12", "Freedoom 2's MAP12")
    yield under("level: a save on the wall, MAP12", _saving(browser, mod, "map12"), 0.3)
    for seed, key in enumerate(list(resolve(mod, "map12").area.still_stock)[:HI_RES_TEXTURES]):
        painted(HI_RES_SIDE, seed).save(mod / "textures" / f"{key.rpartition('/')[2]}.png", compress_level=1)
    for state in "new", "cached":
        job = f"level: MAP12 with {HI_RES_TEXTURES} {state} textures of {HI_RES_SIDE} px"
        yield Row(job, enter_once(browser, mod, "map12")[0])


def _quake(game: Path, browser, corpus: Path) -> Iterator[Row]:
    mod, id1 = _empty_mod(game), game / "id1"
    for name in "gfx.wad", "gfx/palette.lmp", "gfx/colormap.lmp", "maps/lq1m1.bsp":
        (id1 / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(corpus / "quake" / name, id1 / name)
    yield from _entering(browser, mod, "lq1m1", "LibreQuake's lq1m1")
    save = _saving(browser, mod, "lq1m1")
    yield under("level: a save on the wall, lq1m1", save, 0.3)
    if not (quakespasm.PROGRAM and quakespasm.NSS_WRAPPER and shutil.which("Xvfb")):
        return
    shutil.copyfile(corpus.parent / "engines/pop.lmp", id1 / "gfx/pop.lmp")
    with hidden_screen() as display:
        runs = itertools.count()

        def pack_and_play() -> None:
            folder = game / f"run {next(runs)}"
            folder.mkdir()
            subprocess.run(modpipe("pack", mod, "-o", folder / "m.zip"), check=True, capture_output=True)
            quakespasm.screenshots(game, folder / "m.zip", "lq1m1", folder, display)

        peer = timed(pack_and_play, runs=3)
    yield faster("level: the same save", save, "pack, and QuakeSpasm to a screenshot", peer, 5)


def _empty_mod(game: Path) -> Path:
    forget()
    (game / "mods" / "m" / "textures").mkdir(parents=True)
    return game / "mods" / "m"


def _choose(page, url: str, level: str) -> Callable[[], None]:
    """Opens the page, and returns what enters the level and waits for a frame that has all its textures."""
    page.add_init_script(_WATCH_FRAMES)
    page.goto(url)
    page.wait_for_selector("#levels a")
    rest()

    def enter() -> None:
        page.evaluate("(level) => (location.hash = `view=level&level=${level}`)", level)
        page.wait_for_function("globalThis.frame?.complete", polling=5)

    return enter


def enter_once(browser, mod: Path, level: str) -> tuple[Timing, int]:
    """With a new modpipe and a new page. Also returns the draw calls for the picture, without its bloom."""
    with serving(mod) as url, new_page(browser) as page:
        return timed(_choose(page, url, level), runs=1), page.evaluate("frame.calls")


def _entering(browser, mod: Path, level: str, title: str) -> Iterator[Row]:
    timings, calls = zip(*(enter_once(browser, mod, level) for _ in range(3)), strict=True)
    median = Timing(statistics.median(timing.seconds for timing in timings))
    remark = f"{calls[0]} draw calls for {resolve(mod, level).coverage.used} textures"
    yield under(f"level: from choosing {title} to a textured picture", median, 1, remark)


def _saving(browser, mod: Path, level: str) -> Timing:
    """Repaints the wall ahead in red, green and blue by turns."""
    with serving(mod) as url, new_page(browser) as page:
        _choose(page, url, level)()
        page.click("#level-canvas")
        file = mod / "textures" / f"{page.locator('#name:not(:empty)').inner_text().rpartition('/')[2]}.png"
        page.keyboard.press("Escape")
        pictures = itertools.cycle([(channel, _in_one_colour(channel)) for channel in range(3)])

        def save() -> None:
            channel, data = next(pictures)
            file.write_bytes(data)
            page.wait_for_function(f"frame.lit === '{channel}'", polling=5)

        def settle() -> None:
            page.wait_for_selector("[aria-busy=false]")
            rest()

        return timed(save, runs=7, before=settle)


def _in_one_colour(channel: int) -> bytes:
    art, black = painted(256, 1).convert("L").point(lambda grey: 128 + grey // 2), Image.new("L", (256, 256))
    return encoded(Image.merge("RGB", [art if n == channel else black for n in range(3)]))
