"""`pack` beside 7-Zip, ImageMagick and NVIDIA's texture tools, always with an empty cache."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import numpy as np
from PIL import Image

from benchmarks.harness import Row, Timing, faster, forget, modpipe, timed, under
from benchmarks.inputs import encoded, mapped_mod, painted
from modpipe.files.workers import worker_count
from modpipe.images.picture import KEY_COLOUR

RUNS = 3


def measure(workdir: Path) -> Iterator[Row]:
    with mock.patch.dict(os.environ, MODPIPE_CACHE=str(workdir / "scratch" / "cache")):
        for peer, rows in (
            ("7z", mixed),
            ("7z", many_small),
            ("mogrify", tga_to_png),
            ("nvcompress", png_to_dds),
        ):
            if shutil.which(peer):
                yield from rows(workdir)
        yield from largest_as_dds(workdir)
    yield diff_with_dds(workdir)


def mixed(workdir: Path) -> Iterator[Row]:
    mod, out = _mod(workdir / "mixed", ["png", "png", "tga", "dds"] * 60, 512), workdir / "scratch"
    random = np.random.default_rng(0)
    (mod / "music.ogg").write_bytes(random.bytes(8 << 20))
    (mod / "mission.hog").write_bytes(random.integers(0, 900, 1 << 20, np.int32).tobytes())
    ours = _fresh(modpipe("pack", mod, "-o", out / "ours.zip"), out)
    size = _size(out / "ours.zip")
    peer = _fresh(["7z", "a", "-tzip", "-mx1", out / "peer.zip", mod], out)
    job = f"Pack a mixed mod of 240 textures, {_size(mod) >> 20} MB"
    yield _with_size(faster(job, ours, "7z a -tzip -mx1", peer, 3), size / _size(out / "peer.zip"))


def many_small(workdir: Path) -> Iterator[Row]:
    mod, out = mapped_mod(workdir / "small", 20_000), workdir / "scratch"
    ours = _fresh(modpipe("pack", mod, "-o", out / "ours.zip"), out)
    peer = _fresh(["7z", "a", "-tzip", "-mx1", out / "peer.zip", mod], out)
    yield faster("Pack 20,000 PNGs of 64x64", ours, "7z a -tzip -mx1", peer, 2)
    ours = _fresh(modpipe("pack", mod, "-o", out / "ours.zip", threads=True), out)
    yield faster("The same with threads, as on Windows", ours, "7z a -tzip -mx1", peer, 2)


def tga_to_png(workdir: Path) -> Iterator[Row]:
    mod, out = _mod(workdir / "tga", ["tga"] * 100, 512), workdir / "scratch"
    command = modpipe("pack", mod, "-o", out / "ours", "--format", "png")
    ours = _fresh(command, out)
    size = _size(out / "ours")
    again = timed(command, runs=RUNS)
    sources = sorted(mod.glob("textures/*"))
    peer = _fresh(["mogrify", "-path", out, "-format", "png", "-quality", "11", *sources], out)
    row = faster("Pack 100 TGAs of 512x512 as PNG", ours, "mogrify -quality 11", peer, 2)
    yield _with_size(row, size / _size(out))
    yield Row("The same pack again, nothing changed", again)


def png_to_dds(workdir: Path) -> Iterator[Row]:
    mod, out = _mod(workdir / "png", ["png"] * 100, 512), workdir / "scratch"
    sources = sorted(mod.glob("textures/*"))
    ours = _fresh(modpipe("pack", mod, "-o", out / "ours", "--format", "dds"), out)
    our_psnr, size = _psnr(sources, out / "ours/mods/m/textures"), _size(out / "ours")
    script = out.with_name("nvcompress.sh")  # it takes one file a run
    with script.open("w") as file:
        for source in sources:
            kind = "-alpha -bc3" if _pixels(source)[..., 3].min() < 255 else "-bc1"
            print(f"nvcompress -fast -silent {kind} '{source}' '{out / source.stem}.dds'", file=file)
    peer = _fresh(["sh", "-e", script], out)
    peer_psnr = _psnr(sources, out)
    remark = f"PSNR {our_psnr:.2f} dB against {peer_psnr:.2f} dB; {size / _size(out):.1%} of its size"
    row = faster("Pack 100 PNGs of 512x512 as DDS", ours, "nvcompress -fast", peer, 2.5, remark)
    yield row._replace(target=f"{row.target}, within 0.5 dB", met=row.met and our_psnr >= peer_psnr - 0.5)


def largest_as_dds(workdir: Path) -> Iterator[Row]:
    mod, out = _mod(workdir / "largest", [], 0), workdir / "scratch"
    for kind in "opaque", "with alpha", "with the key colour":
        for number in range(4):
            image = painted(4096, number, alpha=kind == "with alpha")
            if kind == "with the key colour":
                image.paste(KEY_COLOUR, (100, 100, 2000, 2000))
            (mod / f"textures/t{number}.png").write_bytes(encoded(image))
        ours = timed(modpipe("pack", mod, "-o", out / "ours.zip", "--format", "dds"), before=forget, runs=1)
        each = ours.megabytes / min(4, worker_count())
        job = f"Pack four PNGs of 4096x4096 as DDS, {kind}"
        yield Row(job, ours, target="250 MB a worker", met=each <= 250, remark=f"{each:.0f} MB a worker")


def diff_with_dds(workdir: Path) -> Row:
    """Copies of a few pictures make the pack sooner, and save `diff` nothing: it reads each file."""
    mod, out = _mod(workdir / "diff", ["png"] * 20, 512), workdir / "dds.zip"
    for number in range(20, 2000):
        shutil.copy(mod / f"textures/art {number % 20}.png", mod / f"textures/t{number}.png")
    timed(modpipe("pack", mod, "-o", out, "--format", "dds"), runs=1)
    forget()
    before = os.times()
    printed = subprocess.run(modpipe("diff", mod, out), capture_output=True, text=True, check=True).stdout
    after = os.times()
    seconds = after.children_user + after.children_system - before.children_user - before.children_system
    job, remark = "diff of 2,000 PNGs of 512x512 and their DDS pack, CPU time", printed.splitlines()[-1]
    row = under(job, Timing(seconds), 5, remark)
    return row._replace(met=row.met and "no change" in remark)


def _mod(game_folder: Path, formats: list[str], size: int) -> Path:
    """One texture in five has alpha."""
    textures = game_folder / "mods" / "m" / "textures"
    textures.mkdir(parents=True)
    for number, kind in enumerate(formats):
        alpha = number % 5 == 0
        options = {"png": {"compress_level": 1}, "dds": {"pixel_format": "DXT5" if alpha else "DXT1"}}
        painted(size, number, alpha).save(textures / f"art {number}.{kind}", **options.get(kind, {}))
    lines = [f"t{number}: art {number}" for number in range(len(formats))]
    (textures.parent / "texture-mappings.txt").write_text("\n".join(["[mission]", *lines]))
    return textures.parent


def _fresh(command: list, scratch: Path) -> Timing:
    def empty() -> None:
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()

    return timed(command, runs=RUNS, before=empty)


def _size(path: Path) -> int:
    return sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file())


def _with_size(row: Row, ratio: float) -> Row:
    target = f"{row.target}, at most 10% larger"
    return row._replace(target=target, met=row.met and ratio <= 1.1, remark=f"{ratio:.1%} of its size")


def _pixels(path: Path) -> np.ndarray:
    with Image.open(path) as image:
        return np.asarray(image.convert("RGBA"), np.float32)


def _psnr(sources: list[Path], folder: Path) -> float:
    """Of red, green and blue at full size."""
    errors = [(_pixels(source) - _pixels(folder / f"{source.stem}.dds"))[..., :3] for source in sources[:25]]
    return float(10 * np.log10(255**2 / np.mean([np.mean(error**2) for error in errors])))
