"""What every game offers. No module outside `games/` asks which game it has."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

from modpipe.files.disk import Disk
from modpipe.files.text import fold
from modpipe.games.asset import Asset
from modpipe.images.palette import Palette
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.problems.errors import BadData

if TYPE_CHECKING:
    from modpipe.games.mesh import Mesh

Landmarks = tuple[tuple[int, tuple[int, int, int]], ...]  # palette entries with their colours

_NUMBERED = re.compile(r"(s?)level([0-9]{1,4})")


class GameTraits(Struct, frozen=True, kw_only=True):
    """What is known about a game without its data."""

    id: str
    title: str
    name_length: int = 8
    fullbright: frozenset[int] = frozenset()
    landmarks: Landmarks = ()  # by which its palette is told from another
    unlit: tuple[str, ...] = ()  # a texture whose name starts like one of these is never darkened
    key_colour: bool = False  # whether `KEY_COLOUR` cuts holes
    named_levels: bool = True  # else they are `level03` and `slevel01`
    numbered_levels: tuple[str, ...] = ()  # what `level1`, `level2`... mean among named levels
    open_names: bool = False  # whether levels that we never see may bring textures of any name
    open_levels: bool = False  # whether its engines read a folder of textures for such a level
    winning_level_art: str = ""  # what a level's own art is called, if it beats the mod's replacements
    keeps_case: bool = False  # whether its engines seek files as a level spells them, not in lower case
    reads_kind_folders: bool = False  # whether its engines themselves read all below `sprites` and the like
    pack_target: str = ""
    # Patterns, in `re.VERBOSE` form, for lower-case paths from a mod's folder
    mod_files: str = ""  # what the game's engines read there, besides textures
    game_files: str = ""  # the game's own data, which a mod must not ship
    game_signature: bytes = b""  # how such a file starts, if its name does not tell


class Level(Struct, frozen=True):
    id: str
    title: str = ""
    spelling: str = ""  # the id in the letter case of the level's file, in a game whose engines mind it


class Usage(Struct, frozen=True):
    """Asset keys: those on a level's surfaces, and those that play can bring in, such as a shot-out lamp."""

    shown: frozenset[str] = frozenset()
    extras: frozenset[str] = frozenset()
    unknown: frozenset[str] = frozenset()  # on its surfaces too, but from game data that is absent

    @property
    def used(self) -> frozenset[str]:
        """The textures that the level's coverage counts."""
        return self.shown | self.unknown

    @property
    def may_show(self) -> frozenset[str]:
        """The assets that a player can come to see there."""
        return self.shown | self.extras


class Light(Struct, frozen=True, gc=False):
    """A texture that shines as a whole, in a game with no fullbright entries."""

    intensity: float
    unlit: bool = False  # every pixel is drawn at full brightness
    screen: bool = False  # it is a monitor in a frame


class Animation(Struct, frozen=True):
    """Assets that play in turn although each is a texture with its own name."""

    keys: tuple[str, ...]
    frame_seconds: float


class Game:
    """A game's data. This base class is a game whose data is absent; readers override what they know.

    Opening is cheap: pixels and levels are read when asked for. Damage that is met on the way is added to
    `problems`, and only `mesh` raises for it. `level` is a level's id, or None for the whole mission.
    """

    complete = False  # whether a name that is not among the assets is surely no texture

    def __init__(self, traits: GameTraits) -> None:
        self.traits = traits
        self.title = traits.title
        self.assets: dict[str, Asset] = {}
        self.levels: dict[str, Level] = {}  # in playing order
        self.hires_folder: str | None = None
        self.generation = 0  # which game of a series it is, from 1; 0 if that is unknown
        self.mission_files: Sequence[str] = ()  # paths: a custom mission's list of levels, then its archive
        self.problems: list[Diagnostic] = []
        self._by_name: dict[str, list[Asset]] = {}

    @property
    def installed(self) -> bool:
        """Whether the game itself was found. It is quicker to tell than `complete`."""
        return self.complete

    @property
    def is_damaged(self) -> bool:
        """Once found, damage stays among the problems, even if the file can be read again later."""
        return any(problem.rule == "damaged-data" for problem in self.problems)

    @property
    def knows_all_levels(self) -> bool:
        """A mission file lists all its levels. Where levels have names, the game must be installed."""
        return bool(self.levels) and (self.installed or not self.traits.named_levels)

    def add(self, asset: Asset) -> None:
        """The first asset of a name has that name as its key; later ones have `kind/name`."""
        name = fold(asset.name)
        namesakes = self._by_name.setdefault(name, [])
        asset.key = f"{asset.kind}/{name}" if namesakes else name
        if asset.key in self.assets:
            asset.key += f"~{len(namesakes)}"
        namesakes.append(asset)
        self.assets[asset.key] = asset

    def report_damage(self, file: str, what: str, error: Exception) -> None:
        self.problems.append(damage(file, what, error))

    def find(self, name: str) -> Sequence[Asset]:
        """The assets that a folded name in a mapping file means: `step1` or `flats/step1`."""
        if name in self._by_name:
            return self._by_name[name]
        kind, _, rest = name.partition("/")
        return [asset for asset in self._by_name.get(rest, ()) if asset.kind == kind]

    def made_with(self, name: str) -> Sequence[Asset]:
        """The assets that have a part of this folded name."""
        return self._by_part.get(name, ())

    @cached_property
    def _by_part(self) -> dict[str, list[Asset]]:
        assets: dict[str, list[Asset]] = {}
        for asset in self.assets.values():
            with suppress(BadData):
                for name in {fold(part.name) for part in asset.parts()}:
                    assets.setdefault(name, []).append(asset)
        return assets

    def data_files(self) -> frozenset[str]:
        """The paths of loose files in the mod that its levels need, as they are and where they are."""
        return frozenset()

    def level_id(self, name: str) -> str | None:
        """The id for a folded section or folder name, or None if no level could be called that."""
        match = _NUMBERED.fullmatch(name)
        if not self.traits.named_levels:
            return f"{match[1]}level{int(match[2]):02}" if match else None
        if match and not match[1] and name not in self.levels:
            return self.numbered_level(int(match[2])) or name
        return name

    def numbered_level(self, number: int) -> str | None:
        numbered = self.traits.numbered_levels
        return numbered[number - 1] if 1 <= number <= len(numbered) else None

    def usage(self, level: str) -> Usage | None:
        """None if the level is unknown or unreadable."""
        return None

    def custom_level_file(self, level: str) -> str:
        """The file on disk that holds one of `levels`, or "" if that may be a level of the stock game."""
        return ""

    def mesh(self, level: str) -> "Mesh":
        """The level's geometry, made anew. Raises `BadData` for an unknown, damaged or huge level."""
        raise BadData("it is not among the game's levels")

    def areas(self, level: str) -> Mapping[str, float]:
        """The square metres that each texture covers in a level. Nothing if it has no mesh."""
        try:
            return {key: round(area, 3) for key, area in self.mesh(level).areas().items()}
        except BadData:
            return {}

    def own_art(self, level: str) -> Mapping[str, Asset]:
        """By key, the images that a level brings in place of the game's: a POG, or a Quake map's variant."""
        return {}

    def spellings(self, key: str) -> Mapping[str, Sequence[str]]:
        """For engines that mind letter case: by level, each way in which that level spells a texture's name.

        It has every level that names the texture, shown or not. It is empty in a game that ignores case.
        """
        return {}

    def palettes(self) -> Sequence[Palette]:
        """Every palette that the game's art may have been drawn with."""
        return ()

    def palette(self, asset: Asset, level: str | None) -> Palette | None:
        """The level's palette; with no level, that of the first to use the asset, else to have one."""
        return next(iter(self.palettes()), None)

    def light(self, asset: Asset, level: str | None) -> Light | None:
        return None

    def animations(self) -> Sequence[Animation]:
        return ()

    @cached_property
    def animation_by_key(self) -> Mapping[str, Animation]:
        """If a texture plays in several, the last of them."""
        return {key: animation for animation in self.animations() for key in animation.keys}

    def findings(self) -> Sequence[Diagnostic]:
        """What `check` has to say about the levels that the mod or source itself brings."""
        return ()


class GamePackage(Protocol):
    """A game's package. It imports its format modules only once it has seen files of its own."""

    TRAITS: GameTraits

    def find_data(self, disk: Disk, game_folder: str, mod_folder: str) -> Game | None:
        """The game in `game_folder` with the mod's own levels and art on top, or None if neither has any."""

    def open_source(self, disk: Disk, path: str, game_folder: str | None) -> Game | None:
        """A folder, archive or single file to export, or None if it is not this game's.

        What it lacks, such as a palette, is sought in `game_folder`, else around `path`.
        """


def damage(file: str, what: str, error: Exception) -> Diagnostic:
    hint = "Get a fresh copy of the file, or save it again from the editor that made it."
    return diagnose("damaged-data", file, f"{what} cannot be used: {error}.", hint)


@contextmanager
def reporting(problems: list[Diagnostic], file: str, what: str) -> Iterator[None]:
    """Adds the damage that ends the block to `problems`."""
    try:
        yield
    except BadData as error:
        problems.append(damage(file, what, error))
