"""`python -m sample_mods.draw [FOLDER]` writes the drawn files into FOLDER, by default `sample_mods`."""

import sys
from itertools import chain
from pathlib import Path

from sample_mods.draw import game, mods


def draw(folder: Path) -> None:
    for name, content in chain(game.files(), mods.files()):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


if __name__ == "__main__":
    draw(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent.parent)
