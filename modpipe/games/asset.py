"""One of a game's images."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Literal

from msgspec import Struct

from modpipe.images.palette import Palette
from modpipe.images.picture import Picture
from modpipe.problems.errors import BadData

Kind = Literal["textures", "flats", "patches", "sprites", "graphics", "tiles"]


class Scaling(Struct, frozen=True, gc=False):
    """How many of a texture's pixels make one unit of the world."""

    x: float = 1.0
    y: float = 1.0
    world_panning: bool = False  # whether a level shifts it by units of the world, and not by its pixels


class Part(Struct, frozen=True, gc=False):
    """A picture that is drawn into a texture, at a place counted in pixels from its top left."""

    name: str  # as the game spells it
    left: int
    top: int
    options: tuple[str, ...] = ()  # the words with which the game's own script flips, turns or tints it


class Asset(ABC):
    """One of a game's images, or an animation whose frames share a name. Methods may raise `BadData`."""

    key = ""  # its name in a resolution; `Game.add` sets it
    frames = 0  # 0 for a still
    frame_seconds = 0.1
    needs_palette = True
    inherited = False  # it belongs to the game beneath the source that is being exported
    origin_path = ""  # for a level's own art, the file on disk that is `origin` or holds it

    def __init__(self, name: str, kind: Kind, origin: str) -> None:
        self.name = name  # as the game spells it
        self.kind = kind
        self.origin = origin  # the file that holds it, without folders

    @property
    def stands_alone(self) -> bool:
        """Whether it is shown by itself, and not repeated across a surface."""
        return self.kind in ("sprites", "graphics")

    @abstractmethod
    def size(self) -> tuple[int, int]:
        """The first frame's width and height, cheaply."""

    @abstractmethod
    def pictures(self, colours: bytes) -> list[Picture]:
        """Each frame, indexed where it can be. `colours` is a `Palette`'s, or empty if none is needed."""

    @cached_property
    def sha256(self) -> str | None:
        """Of its pixels, whatever the palette. None if it is damaged."""
        import hashlib

        try:
            return hashlib.sha256(b"".join(frame.pixels for frame in self.pictures(bytes(768)))).hexdigest()
        except BadData:
            return None

    def sizes(self) -> list[tuple[int, int]]:
        """Each frame's width and height. Only a sprite's differ."""
        if self.kind == "sprites" and self.frames:
            return [picture.size for picture in self.pictures(bytes(768))]
        return [self.size()] * (self.frames or 1)

    def known_appearances(self, palette: Palette | None) -> Sequence[str] | None:
        """A hash of how each frame looks, if that is known without its pixels."""
        return None

    def scaling(self) -> Scaling:
        return Scaling()

    def parts(self) -> Sequence[Part]:
        """What it is put together from, in drawing order. Nothing if it is one picture."""
        return ()

    def raw(self) -> tuple[str, bytes] | None:
        """The extension and content of the original file, if there is such a thing."""
        return None

    def details(self) -> Mapping[str, object]:
        """Further facts for an export's manifest."""
        return {}
