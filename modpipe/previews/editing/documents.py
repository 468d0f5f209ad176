"""What the page asks to have done, and what it is told."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from modpipe.project.settings import GlowRule

MAX_FILES = 2048


class _Action(Struct, frozen=True, tag_field="action", tag=str.lower, forbid_unknown_fields=True):
    pass


class Undo(_Action, frozen=True):
    pass


class Redo(_Action, frozen=True):
    pass


class OnTexture(_Action, frozen=True):
    texture: str
    level: str


class Upload(Struct, frozen=True):
    name: Annotated[str, Meta(max_length=255)]
    size: Annotated[int, Meta(ge=0)]


class Drop(OnTexture, frozen=True):
    """The files' bytes follow it in the request."""

    files: Annotated[list[Upload], Meta(min_length=1, max_length=MAX_FILES)]
    only_check: bool = False


class PickFile(OnTexture, frozen=True, tag="pick"):
    file: str  # a `ModFile.name`


class Paint(OnTexture, frozen=True):
    scale: Literal[1, 2, 4, 8, 16] = 1
    frame: Annotated[int, Meta(ge=0)] = 0


class Stock(OnTexture, frozen=True):
    pass


class SetGlow(OnTexture, frozen=True, tag="glow"):
    rule: GlowRule | None


Action = Undo | Redo | Drop | PickFile | Paint | Stock | SetGlow


class Outcome(Struct, frozen=True):
    message: str
    notes: list[str] = []
    failed: bool = False
    can_undo: bool = False


class Choices(Struct, frozen=True):
    """What can be done with a texture. `rule` is its own, and `pattern` names another that holds for it."""

    own_files: int
    is_shared: bool  # whether files outside the mod replace it
    line_in: str | None
    rule: GlowRule | None
    pattern: str | None


class EditStatus(Struct, frozen=True):
    """`undo` and `redo` are the titles of the next steps."""

    undo: str
    redo: str
    choices: Choices | None


class ModFile(Struct, frozen=True):
    """A still or an animation of the mod. `name` is its first file's path, from the textures folder."""

    name: str
    frames: int
    version: str
