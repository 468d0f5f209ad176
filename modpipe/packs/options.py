"""What an engine reads, and what the user asked for."""

from typing import Literal, get_args

from msgspec import Struct

from modpipe.files.ownership import ARCHIVES
from modpipe.games import GameId
from modpipe.images.channels import Encoding
from modpipe.images.picture import Format
from modpipe.materials.looks.look import Look
from modpipe.resolution.texture import Texture

TargetName = Literal["d2x-xl", "d2x-xl-1", "tfe", "gzdoom", "quake"]
TARGET_NAMES: tuple[TargetName, ...] = get_args(TargetName)


class Engine(Struct, frozen=True, kw_only=True):
    name: TargetName
    game: GameId
    formats: tuple[Format, ...] = ("png", "tga", "dds")  # with none, the engine also fixes the size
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

    def ships(self, texture: Texture) -> bool:
        return texture.is_own or (self.merge and texture.source.layer.owner == "base")
