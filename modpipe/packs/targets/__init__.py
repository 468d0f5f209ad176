"""The engines that a mod can be packed for. Each is a module with a `TARGET`."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import TYPE_CHECKING, Literal, get_args

from msgspec import Struct

from modpipe.problems.errors import ModpipeError

if TYPE_CHECKING:
    from modpipe.games import GameId
    from modpipe.images.picture import Format
    from modpipe.packs.layout import Layout
    from modpipe.problems.diagnostics import Diagnostic
    from modpipe.project.settings import Encoding

TargetName = Literal["d2x-xl", "d2x-xl-1", "tfe", "gzdoom", "quake"]
TARGET_NAMES: tuple[TargetName, ...] = get_args(TargetName)


class Target(Struct, frozen=True, kw_only=True):
    """What an engine reads. `lay_out` places or refuses each of `Layout.textures`."""

    name: TargetName
    game: GameId
    lay_out: Callable[[Layout], None]
    review: Callable[[Layout], Iterable[Diagnostic]] | None = None  # once the other files are in too
    formats: tuple[Format, ...] = ("png", "tga", "dds")  # with none, the engine also fixes the size
    default_format: Format | None = None  # None keeps each file's own
    plain_tga: bool = False  # it reads only some kinds of TGA, so none is copied as it is
    in_mods_folder: bool = False
    has_levels: bool = True
    has_frames: bool = True
    map_encoding: Encoding | None = None  # set if the engine reads emissive maps, which are then always made
    maps_apart: bool = False  # they have a folder of their own, and no suffix


def find_target(name: str) -> Target:
    if name not in TARGET_NAMES:
        raise ModpipeError(f"{name} is no target.", f"Choose from {', '.join(TARGET_NAMES)}.")
    target: Target = import_module(f"{__name__}.{name.replace('-', '_')}").TARGET
    return target
