"""The units of work: each makes some members of the pack."""

from msgspec import Struct

from modpipe.images.picture import Format, Size
from modpipe.materials.loader import InputFile
from modpipe.materials.steps import Step


class Member(Struct, frozen=True, gc=False):
    """A file to be. `name` is its path from the pack's root, and `source` the file that messages name."""

    name: str
    source: str
    why: str
    format: Format | None = None
    size: Size | None = None


class Job(Struct, frozen=True, gc=False):
    """Its members come from a step, or the one member is a copy of a file or is the bytes given.

    `weight` is roughly the memory that it needs.
    """

    members: tuple[Member, ...]
    content: Step | InputFile | bytes
    weight: int = 0

    @property
    def inputs(self) -> list[InputFile]:
        if isinstance(self.content, Step):
            return self.content.material.files
        return [self.content] if isinstance(self.content, InputFile) else []
