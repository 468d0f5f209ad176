"""An export's `manifest.json`. Paths in it are relative to its folder."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import Struct

from modpipe.files.output_folder import OutputFolder
from modpipe.games.asset import Kind
from modpipe.problems.diagnostics import Diagnostic
from modpipe.resolution.manifest import Emissive, OtherMap


class RawFile(Struct, frozen=True, gc=False):
    file: str
    sha256: str


class ExportedImage(Struct, frozen=True, gc=False, omit_defaults=True):
    """A still, or one frame. `details` and `raw` describe a whole animation, so only frame 0 has them."""

    name: str
    kind: Kind
    file: str
    width: int
    height: int
    source: str
    level: str | None = None
    palette: str | None = None
    offset: tuple[int, int] | None = None
    frame: int | None = None
    frames: int | None = None
    frame_seconds: float | None = None
    look: str | None = None
    emissive: Emissive | None = None
    maps: dict[str, OtherMap] | None = None
    raw: RawFile | None = None
    details: Mapping[str, Any] | None = None


class Playable(Struct, frozen=True, gc=False):
    """An animation in one file. `frames` has the names of its images."""

    name: str
    kind: Kind
    file: str
    frames: tuple[str, ...]
    frame_seconds: float


class SceneFile(Struct, frozen=True, gc=False):
    level: str
    file: str


class Exported(Struct, frozen=True):
    """What one export wrote. The manifest on disk also lists what earlier exports left in the folder."""

    format: Literal[1]
    game: str
    diagnostics: list[Diagnostic]
    images: list[ExportedImage]
    animations: list[Playable]
    sheets: list[str]
    scenes: list[SceneFile] = []


Listed = TypeVar("Listed", bound=ExportedImage | Playable | SceneFile)


def read_earlier(out: OutputFolder) -> Exported | None:
    """Raises if the manifest there is not an export's. One that is damaged is simply written anew."""
    data = out.read_record()
    try:
        return msgspec.json.decode(data, type=Exported) if data else None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None


def merged(new: Exported, earlier: Exported | None, out: str) -> Exported:
    if not earlier or earlier.game != new.game:
        return new

    def exists(file: str) -> bool:
        return os.path.isfile(os.path.join(out, file))

    def both(now: list[Listed], before: list[Listed]) -> list[Listed]:
        files = {entry.file for entry in now}
        return sorted_by_file([*now, *(e for e in before if e.file not in files and exists(e.file))])

    return msgspec.structs.replace(
        new,
        images=both(new.images, earlier.images),
        animations=both(new.animations, earlier.animations),
        sheets=new.sheets or list(filter(exists, earlier.sheets)),
        scenes=both(new.scenes, earlier.scenes),
    )


def sorted_by_file(entries: Iterable[Listed]) -> list[Listed]:
    """By file, with frames in their order."""

    def place(entry: Listed) -> tuple[str, int]:
        frame = entry.frame if isinstance(entry, ExportedImage) else None
        return (entry.file, -1) if frame is None else (entry.file.rpartition("#")[0], frame)

    return sorted(entries, key=place)
