"""The preview as an artist meets it: the installed command, and a real Chromium."""

import shutil
import statistics
import subprocess
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from PIL.Image import Image

from benchmarks.harness import Row, Timing, forget, modpipe, timed, under, within
from benchmarks.inputs import PALETTE, Paint, encoded, mapped_mod, painted, palette_painter
from modpipe.images.picture import Format, Picture
from modpipe.images.write import encode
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


# Collects a pixel of each large picture that is drawn on a canvas. Reading it waits for the decoding.
_COUNT_DRAWINGS = """{
  const draw = CanvasRenderingContext2D.prototype.drawImage;
  window.drawn = [];
  CanvasRenderingContext2D.prototype.drawImage = function (image, ...place) {
    draw.call(this, image, ...place);
    if (image.width < 1024) return;
    const { width, height } = this.canvas;
    drawn.push(this.getImageData(width * 0.6, height / 2, 1, 1).data.slice(0, 3).join());
  };
}"""


def measure(workdir: Path) -> Iterator[Row]:
    yield from _saved_levels(workdir / "levels")
    yield from _saved_art(workdir / "art")
    if not (chromium := shutil.which("chromium")):
        return
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        for scenario in _ordinary_mod, _huge_mod, _large_art, _large_saves:
            forget()
            yield from scenario(workdir / scenario.__name__, browser)


@contextmanager
def serving(mod: Path, *options: object) -> Iterator[str]:
    command = modpipe("preview", mod, "--no-open", "--port", 0, *options)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.terminate()


def _open(page, url: str) -> None:
    page.goto(url, wait_until="commit")
    page.wait_for_function(_SCREEN_IS_FULL)


def new_page(browser):
    return browser.new_page(viewport={"width": 1440, "height": 900}, bypass_csp=True)


def _first_screen(browser, url: str, runs: int = 3) -> Timing:
    """Each time with nothing in the browser's cache."""
    seconds = []
    for _ in range(runs):
        with new_page(browser) as page:
            seconds.append(timed(lambda: _open(page, url), runs=1).seconds)
    return Timing(statistics.median(seconds))


def _ordinary_mod(folder: Path, browser) -> Iterator[Row]:
    mod = mapped_mod(folder, 2000, levels=10)
    options = "--palette", mod / "palette.lmp", "--fullbright", "224-255"
    with serving(mod, *options) as url:
        yield under("preview: first screen, 2,000 textures", _first_screen(browser, url), 1)
    save = saving(browser, mod, "t000000", palette_painter(mod / "textures/art 0.png"), *options)
    yield under("preview: save to new picture, 2,000 textures", save, 0.3)
    job = "preview: from the command to the first screen, 2,000 textures"
    yield under(job, from_command(browser, mod, *options), 1, "built before; the browser is running")


def saving(browser, mod: Path, key: str, paint: Paint, *options: object) -> Timing:
    """From a save until the texture's card shows the new picture."""
    picture, seconds = f"document.querySelector('[data-key={key}] .after .loaded')?.src", []
    with serving(mod, *options) as url, new_page(browser) as page:
        _open(page, f"{url}#search={key[:4]}")
        for _ in range(5):
            old, save = page.wait_for_function(picture).json_value(), paint()
            rest()
            started = time.perf_counter()
            save()
            page.wait_for_function(f"(old) => ({picture} ?? old) !== old", arg=old)
            seconds.append(time.perf_counter() - started)
    return Timing(statistics.median(seconds))


def from_command(browser, mod: Path, *options: object) -> Timing:
    seconds = []
    for _ in range(3):
        with new_page(browser) as page:
            rest()
            started = time.perf_counter()
            with serving(mod, *options) as url:
                _open(page, url)
                seconds.append(time.perf_counter() - started)
    return Timing(statistics.median(seconds))


def rest() -> None:
    time.sleep(0.4)


def _huge_mod(folder: Path, browser) -> Iterator[Row]:
    with serving(mapped_mod(folder, 20_000, size=16, levels=100)) as url:
        yield Row("preview: first screen, 20,000 textures", _first_screen(browser, url))
        for pane, view, part in ("grid", "textures", ".card"), ("matrix", "matrix", ".cell"):
            with new_page(browser) as page:
                _open(page, f"{url}#view={view}")
                frame = Timing(page.evaluate(_SCROLL, pane))
                job = f"preview: a frame of scrolling the {pane}, 20,000 textures in 100 levels"
                yield under(job, frame, 1 / 40, f"{page.locator(part).count()} tiles exist")


def _empty_mod(folder: Path) -> Path:
    (folder / "mods" / "m" / "textures").mkdir(parents=True)
    return folder / "mods" / "m"


def _quake_mod(folder: Path) -> Path:
    mod = _empty_mod(folder)
    (folder / "id1").mkdir()
    gfx = quake_files.GFX | {"gfx/palette.lmp": PALETTE, "maps/e1m1.bsp": quake_files.bsp(["lamp"])}
    (folder / "id1" / "pak0.pak").write_bytes(quake_files.pak(gfx))
    return mod


def _large_art(folder: Path, browser) -> Iterator[Row]:
    mod = _quake_mod(folder)
    (mod / "modpipe.toml").write_text("[emissive]\nlamp = { brightness = 200 }\n")
    (mod / "texture-mappings.txt").write_text("[mission]\nlamp: lamp\nwall: wall\n")
    for name, size in ("lamp", 1024), ("wall", 4096):
        (mod / "textures" / f"{name}.png").write_bytes(encoded(painted(size, size)))
    for state in "new", "cached":
        with serving(mod) as url:
            timing = _first_screen(browser, f"{url}#search=wall", runs=1)
            yield Row(f"preview: a page with a {state} thumbnail of 4096-pixel art", timing)
    with serving(mod) as url, new_page(browser) as page:
        for slider, look in ("strength", "bloom"), ("light", ""):
            _open(page, f"{url}#texture=lamp&look={look}")
            rest()
            seconds = [page.evaluate(_SLIDE, [slider, step / 8]) for step in range(1, 8)]
            job = f"preview: the {slider} slider to its picture, 1024 pixels"
            yield under(job, Timing(statistics.median(seconds)), 0.2)


def _large_saves(folder: Path, browser) -> Iterator[Row]:
    """Each save has a patch of another grey, and is timed until that grey is on the canvas."""
    arts = {grey: _with_patch(painted(4096, grey), grey) for grey in range(40, 240, 40)}
    for title, make, kind, rule in (
        ("Quake", _quake_mod, "png", ""),
        ("Quake", _quake_mod, "tga", ""),
        ("Quake, with glow", _quake_mod, "png", "lamp = { brightness = 200 }"),
        ("Descent", _empty_mod, "png", ""),
    ):
        mod = make(folder / f"{title}-{kind}")
        (mod / "modpipe.toml").write_text(f"[emissive]\n{rule}\n")
        file, saves = mod / "textures" / f"lamp.{kind}", {grey: _saved(arts[grey], kind) for grey in arts}
        file.write_bytes(saves.popitem()[1])
        with serving(mod) as url, new_page(browser) as page:
            page.add_init_script(_COUNT_DRAWINGS)
            _open(page, f"{url}#texture=lamp")
            seconds = []
            for grey, data in saves.items():
                time.sleep(5)
                file.write_bytes(data)
                is_drawn = f"drawn.includes('{grey},{grey},{grey}')"
                seconds.append(timed(partial(page.wait_for_function, is_drawn, polling=5), runs=1).seconds)
        job = f"preview: a save of a 4096-pixel {kind.upper()} to its picture, {title}"
        yield under(job, Timing(statistics.median(seconds)), 0.3, f"{len(data) / 1e6:.0f} MB")


def _saved(picture: Picture, kind: Format) -> bytes:
    return encoded(picture.image()) if kind == "png" else encode(picture, kind)


def _with_patch(image: Image, grey: int) -> Picture:
    image.paste((grey,) * 3, (2100, 1948, 3100, 2148))
    return Picture.of(image)


def _megabytes(paths: Iterable[Path]) -> float:
    return sum(path.stat().st_size for path in paths if path.is_file()) / 1e6


def _saved_twice(mod: Path, out: Path) -> tuple[Timing, Timing]:
    rest()
    command = modpipe("preview", mod, "--out", out)
    return timed(command, before=forget, runs=1), timed(command, runs=3)


def _saved_levels(folder: Path) -> Iterator[Row]:
    for levels in 10, 100:
        mod, out = mapped_mod(folder / str(levels), 500), folder / f"site{levels}"
        with open(mod / "texture-mappings.txt", "a") as file:
            for level in range(1, levels + 1):
                lines = (f"t{(level * 37 + n) % 500:06}: art {(level * 38 + n) % 500}\n" for n in range(200))
                file.writelines([f"[level{level}]\n", *lines])
        first, again = _saved_twice(mod, out)
        size = _megabytes([out / "index.html", *out.rglob("*.js")])
        job = f"preview --out: 500 textures, {levels} levels of 200 lines"
        yield Row(
            job, first, target="under 10 MB of script", met=size < 10, remark=f"{size:.2f} MB of script"
        )
    yield within("preview --out: the same again", again, "the first run", first, 0.1)


def _saved_art(folder: Path) -> Iterator[Row]:
    sizes = [512] * 60 + [1024] * 24 + [2048] * 6 + [4096]
    for kind in "png", "dds":
        mod, out = _empty_mod(folder / kind), folder / f"site-{kind}"
        for seed, size in enumerate(sizes):
            (mod / "textures" / f"t{seed}.{kind}").write_bytes(_saved(Picture.of(painted(size, seed)), kind))
        first, again = _saved_twice(mod, out)
        page, art = _megabytes(out.rglob("*")), _megabytes(mod.rglob("*"))
        job = f"preview --out: {len(sizes)} {kind.upper()} textures of 512 to 4096 pixels"
        yield Row(
            job, first, target="no larger than the mod", met=page <= art, remark=f"{page:.0f} of {art:.0f} MB"
        )
        yield within("preview --out: the same again", again, "the first run", first, 0.1)
