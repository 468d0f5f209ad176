"""The baseline for emissive maps: what a modder would write with Pillow, in one process."""

import sys
from pathlib import Path

from PIL import Image

source, out = map(Path, sys.argv[1:])
out.mkdir()
table = [0] * 224 + [255] * 32
for path in source.glob("*.png"):
    with Image.open(path) as image:
        mask = Image.frombytes("L", image.size, image.tobytes()).point(table)
    if mask.getbbox():
        mask.save(out / f"{path.stem}_mtl.png")
