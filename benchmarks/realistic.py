"""Every command on a realistic mod, and on a tenth of it. It needs Freedoom, and 12 GB of free space.

MODPIPE_BENCHMARK_TEXTURES=300 runs one size only. MODPIPE_BENCHMARK_KEEP names a folder in which the mods
are kept between runs.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import modpipe as api
from benchmarks import level, preview
from benchmarks.harness import Row, Timing, faster, forget, modpipe, timed, under, within
from benchmarks.inputs import FREEDOOM, Paint, encoded, painter, save
from benchmarks.realistic_mod import TEXTURES, realistic_mod, repainted
from benchmarks.watch import watching

LEVEL = "map12"
WALL = "STARTAN3"


def measure(workdir: Path) -> Iterator[Row]:
    if not FREEDOOM.exists():
        print("Skipped: Freedoom is not installed.", file=sys.stderr)
        return
    kept = Path(os.environ.get("MODPIPE_BENCHMARK_KEEP", workdir))
    only = os.environ.get("MODPIPE_BENCHMARK_TEXTURES")
    for textures in [int(only)] if only else [TEXTURES // 10, TEXTURES]:
        original = kept / str(textures)
        if not (original / "mods/base/modpipe.toml").exists():  # it is written last
            forget(original)
            realistic_mod(original, textures)
        with tempfile.TemporaryDirectory(dir=kept) as scratch:
            game = shutil.copytree(original, Path(scratch, "game"), copy_function=_link_or_copy)
            for part in _reading, _building, _packing, _viewing, _editing:
                out = Path(scratch, "out")
                for row in part(game / "mods/hd", out):
                    yield row._replace(job=f"{textures:,} textures: {row.job}")
                shutil.rmtree(out, ignore_errors=True)


def _link_or_copy(source: str, copy: str) -> None:
    """The mod's own pictures are never written to, but its text files are."""
    (os.link if source.endswith(".png") else shutil.copy)(source, copy)


def _first(command: list[str], *outputs: Path) -> Timing:
    return timed(command, before=partial(forget, *outputs), runs=1)


def _wall_painter(mod: Path) -> Paint:
    stock, file = mod.parents[1] / f"stock/textures/{WALL}.png", mod / "textures/edited.png"
    paint = painter(file, lambda seed: encoded(repainted(stock, 512, seed)))
    api.assign(mod, WALL, file)
    return paint


def _reading(mod: Path, out: Path) -> Iterator[Row]:
    resolve = modpipe("resolve", mod, "--level", LEVEL, "--json")
    yield Row("resolve a level, the first time", _first(resolve))
    yield Row("resolve a level", timed(resolve))
    yield Row("API: resolve a level", timed(partial(api.resolve, mod, LEVEL)))
    yield Row("explain", timed(modpipe("explain", mod, WALL, "--level", LEVEL)))
    yield Row("check, the first time", _first(modpipe("check", mod)))
    yield Row("check", timed(modpipe("check", mod), runs=3))
    yield Row("API: check", timed(partial(api.check, mod), runs=3))
    yield Row("check --deep", timed(modpipe("check", mod, "--deep"), runs=1))


def _building(mod: Path, out: Path) -> Iterator[Row]:
    paint, build = _wall_painter(mod), modpipe("build", mod, "-o", out)
    pictures = ["find", mod.parent, "-name", "*.png"]
    hashing = timed([*pictures, "-exec", "sha256sum", "{}", "+"], runs=1)
    gigabytes = sum(file.stat().st_size for file in mod.parent.rglob("*.png")) / 1e9
    yield Row("cold build", _first(build), "sha256sum", hashing, remark=f"{gigabytes:.2f} GB")
    yield Row(
        "build, nothing changed", timed(build), "find -printf", timed([*pictures, "-printf", "%s %T@ %p"])
    )
    yield Row("API: build, nothing changed", timed(partial(api.build, mod, out)))
    yield Row("build after one edit", timed(build, before=partial(save, paint)))
    yield under("watch: save to manifest", watching(mod, out, paint), 0.3)
    yield Row("diff, manifest against mod", timed(modpipe("diff", out, mod), runs=3))


def _packing(mod: Path, out: Path) -> Iterator[Row]:
    archive, imported = out / "hd.pk3", out / "imported"
    pack = modpipe("pack", mod, "-o", archive, "--level", LEVEL)
    out.mkdir()
    if shutil.which("7z"):
        peer = timed(["7z", "a", "-tzip", "-mx1", out / "peer.zip", mod], runs=1)
        (out / "peer.zip").unlink()
        yield faster("pack, after a build", timed(pack, runs=1), "7z a -tzip -mx1", peer, 2)
    yield Row("pack again", timed(pack, runs=1))
    yield Row("API: pack again", timed(partial(api.pack, mod, archive, level=LEVEL), runs=1))
    yield Row("diff, pack against mod", timed(modpipe("diff", archive, mod), runs=1, statuses=(0, 1)))
    ours = timed(modpipe("import", archive, "-o", imported, "--game-dir", mod.parents[1]), runs=1)
    shutil.rmtree(imported)
    yield within(
        "import that pack", ours, "unzip", timed(["unzip", "-q", archive, "-d", imported], runs=1), 1.5
    )
    shutil.rmtree(imported)
    yield Row("pack as DDS with its base", timed([*pack, "--format", "dds", "--merge"], runs=1))


def _viewing(mod: Path, out: Path) -> Iterator[Row]:
    scene = modpipe("export", mod, "-o", out / "scene", "--level", LEVEL, "--scene")
    yield Row("export a level as a scene", timed(scene, runs=1))
    site = modpipe("preview", mod, "--out", out / "site", "--merge")
    first = timed(site, runs=1)
    yield Row("preview --out with its base", first)
    yield within("preview --out again", timed(site, runs=3), "the first run", first, 0.1)
    if not (chromium := shutil.which("chromium")):
        return
    from playwright.sync_api import sync_playwright

    paint = _wall_painter(mod)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield Row("page: from the command to the first screen", preview.from_command(browser, mod))
        saving = preview.saving(browser, mod, WALL.lower(), paint)
        yield under("page: save to new picture", saving, 0.3)
        for state in "new", "cached":
            yield Row(
                f"page: entering a level with {state} textures", level.enter_once(browser, mod, LEVEL)[0]
            )


def _editing(mod: Path, out: Path) -> Iterator[Row]:
    stock = sorted(mod.parents[1].glob("stock/flats/*.png"))[:6]
    walls = iter(stock)

    def assignment() -> tuple[Path, str, Path]:
        return mod, f"flats/{(file := next(walls)).stem}", file

    yield Row("assign", timed(lambda: timed(modpipe("assign", *assignment()), runs=1), runs=3))
    yield Row("API: assign", timed(lambda: api.assign(*assignment()), runs=3))
    yield Row("lock", timed(modpipe("lock", mod), runs=1))
    yield Row("check with the game and the lock", timed(modpipe("check", mod), runs=3))
    game = mod.parents[1] / FREEDOOM.name
    hidden = game.rename(game.with_suffix(".hidden"))
    yield Row("check with only the lock, the first time", _first(modpipe("check", mod)))
    hidden.rename(game)
    (mod / "modpipe.lock").unlink()
    api.check(mod)
    yield Row("upscale what a level still lacks", timed(modpipe("upscale", mod, "--level", LEVEL), runs=1))
