"""Exporting whole games, beside deutex and beside a plain Pillow script.

The script is handed every frame and emissive map already decoded, in one file, and only saves them.
Doom needs Freedoom and deutex; the other games need the real files under MODPIPE_CORPUS.
"""

import os
import pickle
import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import Row, faster, forget, modpipe, timed
from benchmarks.inputs import FREEDOOM
from modpipe import export
from modpipe.images import png

GAMES = {
    "all of Freedoom 2": FREEDOOM,
    "Descent 1 shareware": "descent/d1-shareware",
    "Descent 2 demo": "descent/d2-demo",
    "a Dark Forces mod": "dark-forces/mods/library_modern.zip",
    "LibreQuake's maps and WADs": "quake",
}
PILLOW = """
import os, pickle, sys
from PIL import Image

with open(sys.argv[1], "rb") as file:
    pictures = pickle.load(file)
for name, mode, size, pixels, palette in pictures:
    image = Image.frombytes(mode, size, pixels)
    if palette:
        image.putpalette(palette, "RGBA")
    path = os.path.join(sys.argv[2], name)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    image.save(path)
"""
# The same job for modpipe's writer alone: no game is read and no map worked out.
WRITER = """
import os, pickle, sys
from modpipe.exports.folder import SealedFolder
from modpipe.files.output_folder import OutputFolder
from modpipe.images import png
from modpipe.images.picture import Picture
from modpipe.files.workers import each

def save(entry):
    name, mode, size, pixels, palette = entry
    return folder.write_png(name, png.encode(Picture(mode, *size, pixels, palette)))

with open(sys.argv[1], "rb") as file:
    pictures = pickle.load(file)
folder = SealedFolder(OutputFolder(sys.argv[2], "export"), {})
folder.prepare(os.path.dirname(entry[0]) for entry in pictures)
each(save, pictures)
"""


def measure(workdir: Path) -> Iterator[Row]:
    out = workdir / "exported"

    def empty_out() -> None:
        forget(out)
        out.mkdir()

    deutex = shutil.which("deutex") or shutil.which("deutex", path="/usr/games")
    if deutex and FREEDOOM.exists():
        shutil.copyfile(FREEDOOM, workdir / "doom2.wad")  # deutex knows a game by this name
        kinds = "sprites", "patches", "flats", "graphics"
        whole = "export", "doom2.wad", "-o", out, *(f"--kind={kind}" for kind in kinds)
        theirs = [deutex, "-doom2", ".", "-dir", out.name, "-png", *(f"-{kind}" for kind in kinds)]
        peer = timed([*theirs, "-xtract", "doom2.wad"], before=empty_out, cwd=workdir)
        for job, threads in (
            ("export Freedoom 2's sprites, patches, flats and graphics", False),
            ("the same on threads, as on Windows", True),
        ):
            ours = timed(modpipe(*whole, threads=threads), before=empty_out, cwd=workdir)
            yield faster(job, ours, "deutex", peer, 3)

    corpus = os.environ.get("MODPIPE_CORPUS")
    for title, source in GAMES.items():
        if not (path := Path(corpus or "", source)).exists():
            continue
        empty_out()
        files = _decode(path, out, store := workdir / "pixels.pickle")
        ours = timed(modpipe("export", path, "-o", out), before=empty_out)
        pillow, writer = (
            timed([sys.executable, "-c", script, store, out], before=empty_out) for script in (PILLOW, WRITER)
        )
        remark = f"given the pixels too, modpipe's writer is {pillow.seconds / writer.seconds:.1f}x as fast"
        yield faster(f"export {title} ({files:,} files)", ours, "Pillow, given the pixels", pillow, 2, remark)
        yield Row("API: the same export", timed(partial(export, path, out), before=empty_out))


def _decode(source: Path, out: Path, store: Path) -> int:
    images = export(source, out).images
    files = [image.file for image in images] + [image.emissive.file for image in images if image.emissive]
    pictures = ((file, png.decode((out / file).read_bytes())) for file in files)
    store.write_bytes(pickle.dumps([(file, p.mode, p.size, p.pixels, p.palette) for file, p in pictures]))
    return len(files)
