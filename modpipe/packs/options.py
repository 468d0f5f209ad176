"""What an engine reads, and what the user asked for."""

from typing import Literal, get_args

from msgspec import Struct

from modpipe.files.ownership import ARCHIVES
from modpipe.games import GameId
from modpipe.images.channels import Encoding
from modpipe.images.picture import Format
from modpipe.materials.looks.look import Look
from modpipe.packs.names import is_portable
from modpipe.problems.errors import ModpipeError
from modpipe.resolution.texture import Texture

TargetName = Literal["d2x-xl", "d2x-xl-1", "tfe", "gzdoom", "quake"]
TARGET_NAMES: tuple[TargetName, ...] = get_args(TargetName)


class Engine(Struct, frozen=True, kw_only=True):
    name: TargetName
    game: GameId
    formats: tuple[Format, ...] = ("png", "tga", "dds")  # empty if it has a format and sizes of its own
    default_format: Format | None = None  # None keeps each file's own
    reads_bc7: bool = True
    archives: tuple[str, ...] = ARCHIVES  # the endings under which it finds a pack
    plain_tga: bool = False  # it reads only some kinds of TGA, so none is copied as it is
    in_mods_folder: bool = False
    has_levels: bool = True
    has_frames: bool = True
    has_paths: bool = False  # a texture's name may have a slash
    map_encoding: Encoding | None = None  # set if the engine reads emissive maps, which are then always made
    maps_apart: bool = False  # they have a folder of their own, and no suffix
    map_paths: dict[str, str] = {}  # by channel, where it looks for the other maps of a texture `{}`
    map_sets: tuple[tuple[str, ...], ...] = ()  # if any, it uses only the first of these that is complete
    height_in_normal: bool = False  # it takes a height from the normal map's alpha


class PackOptions(Struct, frozen=True):
    """With a `level`, its textures are packed for the whole game."""

    target: Engine
    name: str
    is_named: bool  # the user gave the name
    format: Format | None
    max_size: int | None
    level: str | None
    look: Look | None
    emissive: bool
    bc7: bool
    merge: bool = False  # the bases' files ship too

    def __post_init__(self) -> None:
        target = self.target
        if target.in_mods_folder and ("/" in self.name or not is_portable(self.name)):
            message = f"The mod's name, {self.name}, is not legal for a folder on Windows."
            raise ModpipeError(message, "Give the pack another with --name.")
        if not target.formats and (self.format or self.max_size):
            message = f"The target {target.name} has a format and sizes of its own."
            raise ModpipeError(message, "Leave out --format, --bc7 and --max-size.")
        if self.format and self.format not in target.formats:
            hint = f"Choose from {', '.join(target.formats)}."
            raise ModpipeError(f"The target {target.name} does not read {self.format}.", hint)
        if self.bc7 and self.format != "dds":
            raise ModpipeError("BC7 is a kind of DDS.", "Use --format dds, or leave out --bc7.")
        if self.bc7 and not target.reads_bc7:
            hint = "Use --format dds without --bc7."
            raise ModpipeError(f"The target {target.name} does not read BC7.", hint)
        if self.max_size is not None and self.max_size < 1:
            hint = "Give the longest side in pixels, such as 256."
            raise ModpipeError(f"{self.max_size} is no size.", hint)

    def fitted(self, size: tuple[int, int], format: Format) -> tuple[int, int]:
        """Shrunk to `max_size`, and then to whole blocks of 4x4 pixels if it is to be a DDS."""
        limit = self.max_size
        if not limit or max(size) <= limit:
            return size
        block = 4 if format == "dds" and limit >= 4 else 1
        width, height = (max(1, round(side / max(size) * (limit // block))) * block for side in size)
        return width, height

    def map_format(self, image_format: Format | None = None) -> Format:
        """The format of emissive maps, which is never a lossy one."""
        return "tga" if (image_format or self.format) == "tga" else "png"

    def ships(self, texture: Texture) -> bool:
        return texture.is_own or (self.merge and texture.source.layer.owner == "base")
