"""O files, which place a level's objects, and the 3DO models that they name."""

from msgspec import Struct

from modpipe.files.blob import Blob
from modpipe.games.dark_forces.text import all_lines, head_lines, numbers, values
from modpipe.problems.errors import BadData


class Start(Struct, frozen=True):
    """Where the player's feet are. `yaw` is in degrees, clockwise from north."""

    east: float
    height: float
    north: float
    yaw: float


def read_object_files(objects: Blob) -> list[str]:
    """The sprites and models that an O file lists."""
    return values(head_lines(objects, rb"OBJECTS\s"), r"(?i)(?:SPR|FME|POD):\s*(\S+)")


def read_start(objects: Blob) -> Start | None:
    start = None
    for line in all_lines(objects):
        if line.startswith("CLASS:"):
            fields = numbers(line.partition("X:")[2])
            start = Start(fields[0], -fields[1], fields[2], fields[4]) if len(fields) > 4 else None
        elif line.split()[:2] in (["LOGIC:", "PLAYER"], ["TYPE:", "PLAYER"]) and start:
            return start
    return None


def read_model_textures(model: Blob) -> list[str]:
    lines = head_lines(model, rb"OBJECT\s")
    if not lines or not lines[0].upper().startswith("3DO"):
        raise BadData("it does not start with a line like `3DO 1.2`")
    return values(lines, r"(?i)TEXTURE:\s*(\S+)")
