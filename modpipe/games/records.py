"""What a lock holds of a game. These are stored, so a field may be added but not changed."""

from collections.abc import Callable
from typing import Annotated, Any

from msgspec import Meta, Struct

from modpipe.games.asset import Asset, Kind, Scaling
from modpipe.games.protocol import Animation, Light
from modpipe.problems.diagnostics import Diagnostic

Rename = Callable[[str], str]  # between a path on this machine and one that holds on any
Side = Annotated[int, Meta(ge=1, le=65_535)]


class AssetRecord(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """`palette` is a place in the lock's list of them, and `looks` hashes each frame, by palette.

    If it has neither glow nor holes, `plain` has each frame's comparison with any replacement.
    """

    name: str
    kind: Kind
    origin: str
    sizes: list[tuple[Side, Side]] = []  # of its frames; one if they are alike, and none if it is damaged
    frames: Annotated[int, Meta(ge=0, le=1 << 16)] = 0
    frame_seconds: float = Asset.frame_seconds
    palette: int | None = 0
    needs_palette: bool = True
    light: Light | None = None
    scaling: Scaling = Scaling()
    parts: list[tuple[str, int, int, tuple[str, ...]]] = []
    spellings: dict[str, list[str]] = {}
    sha256: str | None = None
    origin_path: str = ""
    looks: dict[str, list[str]] = {}
    plain: list[dict[str, Any]] = []


class LevelRecord(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """`shown` is None for an unreadable level. `palettes` and `lights` have only the exceptions."""

    title: str = ""
    spelling: str = ""
    shown: list[str] | None = None
    extras: list[str] = []
    unknown: list[str] = []
    areas: dict[str, float] = {}
    own_art: dict[str, AssetRecord] = {}
    palette: int | None = 0
    palettes: dict[str, int | None] = {}
    lights: dict[str, Light | None] = {}


class PaletteRecord(Struct, frozen=True, omit_defaults=True):
    name: str
    colours: str  # hexadecimal
    fullbright: list[int] = []


class GameRecord(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """The first `declared` palettes are those that the game's art may have been drawn with."""

    title: str
    installed: bool
    complete: bool
    knows_all_levels: bool
    generation: int = 0
    mission_files: list[str] = []
    data_files: list[str] = []
    palettes: list[PaletteRecord] = []
    declared: int = 0
    numbered_levels: list[str | None] = []
    levels: dict[str, LevelRecord] = {}
    assets: dict[str, AssetRecord] = {}
    aliases: dict[str, list[str]] = {}  # names that the game looks up in a way of its own
    spellings: dict[str, dict[str, list[str]]] = {}  # of textures that levels name but have no pixels for
    animations: list[Animation] = []
    problems: list[Diagnostic] = []
    findings: list[Diagnostic] = []
