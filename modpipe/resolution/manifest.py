"""The JSON that other programs read. `manifest.schema.json` is generated from these types."""

import os
from typing import Literal

import msgspec
from msgspec import Struct

from modpipe.files.disk import read_file
from modpipe.files.ownership import manifest_writer
from modpipe.images.picture import Format, Rect
from modpipe.problems.diagnostics import Diagnostic
from modpipe.problems.errors import BadData, ModpipeError
from modpipe.project.settings import Encoding

FILE_NAME = "manifest.json"
MAX_BYTES = 1 << 30

Status = Literal["replaced", "missing", "incomplete", "broken", "stock"]
Via = Literal["pog", "level", "mission", "level-file", "file", "game"]
Method = Literal["authored", "rule", "index", "colour", "light"]


class Emissive(Struct, frozen=True, gc=False, omit_defaults=True):
    """A map, relative to the manifest's folder. `intensity` is the light that the game gives the texture."""

    file: str
    method: Method
    pixels: int
    intensity: float | None = None


class Frame(Struct, frozen=True, gc=False, omit_defaults=True):
    """One image of a texture. `rect` is its x, y, width and height within a film strip."""

    file: str
    rect: Rect | None = None
    emissive: Emissive | None = None


class Entry(Struct, frozen=True, gc=False, omit_defaults=True, kw_only=True):
    """What a texture gets. For a level's own art, `source` is its file and `sha256` a hash of its pixels."""

    status: Status
    via: Via
    line: int | None = None
    source: str | None = None
    sha256: str | None = None
    frames: tuple[Frame, ...]


class FileEntry(Struct, frozen=True, gc=False, omit_defaults=True):
    """An image that a frame names. A broken one has only what could be learnt."""

    sha256: str | None = None
    bytes: int | None = None
    format: Format | None = None
    width: int | None = None
    height: int | None = None


class Scope(Struct, frozen=True, omit_defaults=True):
    """The mission, or what differs from it in one level. `used` comes with game data."""

    textures: dict[str, Entry]
    used: list[str] | None = None


class Manifest(Struct, frozen=True):
    """What every texture of a mod gets in every level."""

    format: Literal[1]
    mod: str
    game: str
    encoding: Encoding
    files: dict[str, FileEntry]
    mission: Scope
    levels: dict[str, Scope]
    diagnostics: list[Diagnostic]


def to_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n"


def read_own(out: str, command: Literal["build", "export"]) -> bytes:
    """The manifest that this command left in `out`, or nothing. Raises if the file is not ours."""
    path = os.path.join(out, FILE_NAME)
    if not os.path.lexists(path):
        return b""
    try:
        data = read_file(path, MAX_BYTES)
    except BadData as error:
        raise ModpipeError(f"{path} is in the way: {error}.", "Choose another folder with -o.") from None
    writer = manifest_writer(data)
    if writer != command and data.strip(b"\0"):  # a power cut can leave a file empty
        whose = f"was written by `modpipe {writer}`" if writer else "was not written by modpipe"
        raise ModpipeError(f"{path} {whose}, so it is left alone.", "Choose another folder with -o.")
    return data
