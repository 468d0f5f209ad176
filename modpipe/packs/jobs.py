"""The units of work: each reads some files and makes some members of the pack."""

from collections.abc import Mapping
from typing import Protocol

from msgspec import Struct

from modpipe.images.picture import Format, Header
from modpipe.resolution.manifest import Method

Size = tuple[int, int]


class Member(Struct, frozen=True, gc=False):
    """A file to be. `name` is its path from the pack's root, and `source` the file that messages name."""

    name: str
    source: str
    why: str
    format: Format | None = None
    size: Size | None = None


class Made(Struct, frozen=True, gc=False, array_like=True):
    """A member's content. An emissive map has, for each frame, its method and how many pixels glow."""

    data: bytes
    glows: tuple[tuple[Method | None, int], ...] = ()


class Conversion(Protocol):
    def settings(self) -> object:
        """All that decides the result, apart from the content of the files."""

    def run(self, files: Mapping[str, bytes]) -> list[Made | None]:
        """For each member its content, or None to leave it out. Raises `BadData`."""


class Job(Struct, frozen=True, gc=False):
    """With no conversion, the one member is a copy of the one input, or else `text`.

    `inputs` has each path with the header that the layout relied on. `weight` is roughly the memory needed.
    """

    members: tuple[Member, ...]
    inputs: Mapping[str, Header | None]
    weight: int
    conversion: Conversion | None = None
    text: bytes = b""
