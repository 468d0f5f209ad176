"""Names inside a pack."""

import re
import unicodedata
from functools import lru_cache

from modpipe.images.names import file_stem
from modpipe.project.mappings import MISSION

MAX_NAME = 255

_MERELY_MEANINGFUL = re.compile(r"[#%~^_]|^[. ](?=.)")  # legal, although `file_stem` escapes them


def texture_folder(level: str) -> str:
    return "textures" if level == MISSION else f"textures/{level}"


def composed(name: str) -> str:
    """macOS may store an accent apart from its letter, which Windows takes for another name."""
    return unicodedata.normalize("NFC", name)


def is_portable(path: str) -> bool:
    """Whether a path with `/` stays below the place where it is unpacked, and is legal on Windows."""
    return all(map(_is_legal, path.split("/")))


@lru_cache(maxsize=256)
def _is_legal(name: str) -> bool:
    plain = _MERELY_MEANINGFUL.sub("x", name)
    return file_stem(plain) == plain and len(name.encode()) <= MAX_NAME
