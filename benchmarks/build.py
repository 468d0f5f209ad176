"""`resolve`, `explain`, `check`, `build` and `diff`, from a ten-file mod to 200,000 files."""

import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import modpipe as api
from benchmarks.harness import Row, Timing, faster, forget, modpipe, timed, under, within
from benchmarks.inputs import FREEDOOM, PALETTE, encoded, mapped_mod, painted, painter, palette_art, save
from benchmarks.realistic_mod import repainted
from benchmarks.watch import watching
from modpipe.images import png
from modpipe.images.picture import Picture

HERE = Path(__file__).parent


def measure(workdir: Path) -> Iterator[Row]:
    yield from _small(workdir / "small")
    yield from _maps(workdir / "maps")
    yield from _many_files(workdir / "many")
    yield from _large_base(workdir / "base")
    if FREEDOOM.exists():
        yield from _one_edit(workdir / "edit")
    yield from _large_pictures(workdir / "large")
    yield from _long_animations(workdir / "animations")


def _cold(mod: Path, *options: object, runs: int = 5) -> Timing:
    out = mod.parents[1] / "out"
    return timed(modpipe("build", mod, "-o", out, *options), before=partial(forget, out), runs=runs)


def _warm(mod: Path, *options: object, runs: int = 5) -> Timing:
    return timed(modpipe("build", mod, "-o", mod.parents[1] / "out", *options), runs=runs)


def _sha256sum(mod: Path, runs: int = 5) -> Timing:
    return timed(["find", mod / "textures", "-type", "f", "-exec", "sha256sum", "{}", "+"], runs=runs)


def _glowing(mod: Path) -> tuple[object, ...]:
    (mod / "palette.lmp").write_bytes(PALETTE)
    return "--palette", mod / "palette.lmp", "--fullbright", "224-255"


def _small(game: Path) -> Iterator[Row]:
    mod = mapped_mod(game, 10)
    python = timed([sys.executable, "-c", "pass"], runs=21)
    yield within(
        "resolve --json, 10 files",
        timed(modpipe("resolve", mod, "--json"), runs=21),
        "python -c pass",
        python,
        10,
    )
    yield Row("resolve as a table, 10 files", timed(modpipe("resolve", mod), runs=11))
    yield Row("build with maps, 10 files", _cold(mod, *_glowing(mod), runs=11))
    yield Row("API: resolve, 10 files", timed(partial(api.resolve, mod), runs=11))
    sample = shutil.copytree(HERE.parent / "sample_mods", game / "sample")
    command = modpipe("resolve", sample / "mods/reactor", "--level", 3, "--json")
    first, with_data = timed(command, before=forget, runs=11), timed(command, runs=21)
    for file in *sample.glob("descent.*"), *sample.glob("missions/*"):
        file.unlink()
    without = timed(command, runs=21)
    yield within("resolve --level, sample game", with_data, "without the game", without, 2)
    yield within("the same, the first time", first, "without the game", without, 2)


def _maps(game: Path) -> Iterator[Row]:
    for size in 256, 64:
        mod = mapped_mod(game / str(size), 2000, size)
        script = [sys.executable, HERE / "pillow_maps.py", mod / "textures", game / "pillow"]
        pillow = timed(script, before=partial(shutil.rmtree, game / "pillow", True))
        yield faster(
            f"cold build, 2,000 maps of {size}x{size}", _cold(mod, *_glowing(mod)), "Pillow script", pillow, 2
        )
    yield Row("the same, nothing changed", _warm(mod, *_glowing(mod)))
    mod = mapped_mod(game, 2000, levels=100)
    yield Row("cold build, 2,000 maps, 100 levels", _cold(mod, *_glowing(mod)))
    yield Row("check, 2,000 textures, 100 levels", timed(modpipe("check", mod)))
    yield Row("API: the same check", timed(partial(api.check, mod)))
    yield Row("API: pack, 2,000 textures", timed(partial(api.pack, mod, game / "m.zip")))
    yield Row("explain, 2,000 textures", timed(modpipe("explain", mod, "t000021", "--level", 1)))
    yield Row(
        "diff, manifest against mod, 2,000 textures",
        timed(modpipe("diff", game / "out", mod, *_glowing(mod))),
    )
    yield Row("API: build, 2,000 textures, nothing changed", timed(partial(api.build, mod, game / "api")))


def _many_files(folder: Path) -> Iterator[Row]:
    mod = mapped_mod(folder / "20k", 20_000)
    cold, warm = _cold(mod), _warm(mod)
    yield within("cold build, 20,000 files", cold, "sha256sum", _sha256sum(mod), 1.5)
    listing = timed(["find", mod / "textures", "-printf", "%s %T@ %p\n"], runs=11)
    yield within("the same, nothing changed", warm, "find -printf", listing, 8)
    mod = mapped_mod(folder / "200k", 200_000, size=16)
    yield within("cold build, 200,000 files", _cold(mod, runs=3), "20,000 files", cold, 12)
    yield within("the same, nothing changed", _warm(mod, runs=3), "20,000 files", warm, 12)
    shutil.rmtree(folder)


def _large_base(game: Path) -> Iterator[Row]:
    mapped_mod(game, 5000).rename(game / "mods/base")
    mod = mapped_mod(game, 10)
    alone = _warm(mod, runs=11)
    (mod / "modpipe.toml").write_text('base = ["../base"]\n')
    added = Timing(_warm(mod, runs=11).seconds - alone.seconds)
    yield under("what a base of 5,000 files adds to an unchanged build", added, 0.1)


def _one_edit(folder: Path) -> Iterator[Row]:
    """Both mods have the same game and the same edited file."""
    api.export(FREEDOOM, folder / "stock", kinds=["sprites"])
    sprites, rebuilds, saves = sorted(folder.glob("stock/sprites/*.png")), [], []
    for count in 200, 0:
        mod, out = folder / f"{count}/mods/m", folder / f"{count}/out"
        (mod / "textures").mkdir(parents=True)
        shutil.copy(FREEDOOM, mod.parents[1])
        for seed, sprite in enumerate(sprites[:count]):
            (mod / "textures" / sprite.name).write_bytes(encoded(repainted(sprite, 768, seed)))
        paint = painter(mod / "textures/FLAT1.png", lambda seed: encoded(painted(64, seed)))
        rebuilds.append(timed(modpipe("build", mod, "-o", out), before=partial(save, paint), runs=11))
        saves.append(watching(mod, out, paint))
    job = "rebuild after one small edit, Freedoom 2 and 200 sprites of 768 pixels"
    yield within(job, rebuilds[0], "that file alone", rebuilds[1], 1.5)
    yield within("the same under watch", saves[0], "that file alone", saves[1], 1.5)


def _large_pictures(game: Path) -> Iterator[Row]:
    mod = game / "mods/m"
    (mod / "textures").mkdir(parents=True)
    kinds = Picture.of(painted(4096, 1)), palette_art(4096, 2)
    files = [png.encode(picture, b"000") for picture in kinds]
    for number in range(200):  # the same pixels under another hash, since drawing 200 would take minutes
        (mod / f"textures/t{number}.png").write_bytes(
            files[number % 10 == 0].replace(b"\x00000", b"\0%03d" % number, 1)
        )
    yield within(
        "cold build, 200 textures of 4096 pixels", _cold(mod, runs=3), "sha256sum", _sha256sum(mod, 1), 1
    )
    yield Row("the same with maps (a tenth is palette art)", _cold(mod, *_glowing(mod), runs=1))
    yield under("the same, nothing changed", _warm(mod, *_glowing(mod)), 0.5)
    shutil.rmtree(game)


def _long_animations(game: Path) -> Iterator[Row]:
    mod = game / "mods/m"
    (mod / "textures").mkdir(parents=True)
    frames = [palette_art(64, number) for number in range(1000)]
    for number, frame in enumerate(frames):
        (mod / f"textures/loose#{number}.png").write_bytes(png.encode(frame))
    strip = Picture("P", 64, 64_000, b"".join(frame.pixels[::-1] for frame in frames), frames[0].palette)
    (mod / "textures/strip#0.png").write_bytes(png.encode(strip))
    yield Row("cold build with maps, two animations of 1,000 frames", _cold(mod, *_glowing(mod)))
