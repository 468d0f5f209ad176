"""Names inside a pack."""

import re

from modpipe.mappings import MISSION
from modpipe.names import file_stem

RECORD = ".modpipe-pack.json"
MAX_NAME = 255


def texture_folder(level: str) -> str:
    return "textures" if level == MISSION else f"textures/{level}"


def is_portable(path: str) -> bool:
    """Whether a path with `/` stays below the place where it is unpacked, and is legal on Windows."""
    # `file_stem` also escapes what is legal but means something in a texture's name.
    parts = [re.sub(r"[#%~^_]|^[. ](?=.)", "x", part) for part in path.split("/")]
    return all(file_stem(part) == part and len(part.encode()) <= MAX_NAME for part in parts)
