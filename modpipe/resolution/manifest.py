"""The JSON that other programs read. `manifest.schema.json` is generated from these types."""

from collections.abc import Iterator
from typing import Literal

import msgspec
from msgspec import Struct

from modpipe.images.channels import Encoding
from modpipe.images.picture import Format, Rect
from modpipe.problems.diagnostics import Diagnostic

Status = Literal["replaced", "missing", "incomplete", "broken", "stock"]
Via = Literal["pog", "level", "mission", "level-file", "file", "game"]
Method = Literal["authored", "rule", "index", "colour", "stock", "light"]


class Emissive(Struct, frozen=True, gc=False, omit_defaults=True):
    """A map, relative to the manifest's folder. `intensity` is the light that the game gives the texture.

    In a pack's record, `source` identifies what it was made from, and `file` may be the frame's own.
    """

    file: str
    method: Method
    pixels: int
    intensity: float | None = None
    source: str | None = None


class OtherMap(Struct, frozen=True, gc=False, omit_defaults=True):
    """A normal, specular or other map. Its keys mean what they do in a frame."""

    file: str
    rect: Rect | None = None
    source: str | None = None


class Frame(Struct, frozen=True, gc=False, omit_defaults=True):
    """One image of a texture. `rect` is its x, y, width and height within a film strip.

    In a pack's record, `source` identifies the mod's pixels that it was converted from.
    """

    file: str
    rect: Rect | None = None
    emissive: Emissive | None = None
    source: str | None = None
    maps: dict[str, OtherMap] | None = None

    @property
    def files(self) -> list[str]:
        """Its image and other maps, which are all in the manifest's `files`."""
        return [self.file, *(one.file for one in (self.maps or {}).values())]


class Entry(Struct, frozen=True, gc=False, omit_defaults=True, kw_only=True):
    """What a texture gets. For a level's own art, `source` is its file and `sha256` a hash of its pixels."""

    status: Status
    via: Via
    layer: str | None = None  # in a mod with bases, the one that won
    line: int | None = None
    source: str | None = None
    sha256: str | None = None
    frames: tuple[Frame, ...]

    @property
    def is_replaced(self) -> bool:
        """A file in the game's hi-res folder does not count."""
        return self.status == "replaced" and self.via != "game"


class FileEntry(Struct, frozen=True, gc=False, omit_defaults=True):
    """An image or other map that a frame names. A broken one has only what could be learnt."""

    sha256: str | None = None
    bytes: int | None = None
    format: Format | None = None
    width: int | None = None
    height: int | None = None


class Scope(Struct, frozen=True, omit_defaults=True):
    """The mission, or what differs from it in one level. `used` comes with game data."""

    textures: dict[str, Entry]
    used: list[str] | None = None


class Manifest(Struct, frozen=True, omit_defaults=True):
    """What every texture of a mod gets in every level. A pack's record also hashes its `other_files`."""

    format: Literal[1]
    mod: str
    game: str
    encoding: Encoding
    files: dict[str, FileEntry]
    mission: Scope
    levels: dict[str, Scope]
    diagnostics: list[Diagnostic]
    other_files: dict[str, str] | None = None

    def entries(self) -> Iterator[Entry]:
        return (entry for scope in (self.mission, *self.levels.values()) for entry in scope.textures.values())


def source_id(sha256: str | None, rect: Rect | None) -> str:
    return f"{sha256}@{rect[1]}" if rect else f"{sha256}"


def to_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n"
