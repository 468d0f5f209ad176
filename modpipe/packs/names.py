"""Names inside a pack."""

import re
import unicodedata

from modpipe.images.names import DEVICE, FORBIDDEN
from modpipe.project.mappings import MISSION

MAX_NAME = 255

_NAME = rf"(?!{DEVICE}(?:[./]|\Z))[^{FORBIDDEN}]++(?<![. ])"
_PATH = re.compile(f"{_NAME}(?:/{_NAME})*+")


def texture_folder(level: str) -> str:
    return "textures" if level == MISSION else f"textures/{level}"


def composed(name: str) -> str:
    """macOS may store an accent apart from its letter, which Windows takes for another name."""
    return unicodedata.normalize("NFC", name)


def is_portable(path: str) -> bool:
    """Whether a path with `/` stays below the place where it is unpacked, and is legal on Windows."""
    if not _PATH.fullmatch(path):
        return False
    return len(encoded := path.encode()) <= MAX_NAME or max(map(len, encoded.split(b"/"))) <= MAX_NAME
