"""The images in a folder, indexed by the names that lines look for."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cached_property

from msgspec import Struct

from modpipe.files.disk import Disk
from modpipe.files.text import fold
from modpipe.images.channels import EMISSIVE, IMAGE_SUFFIXES, MAP_SUFFIXES, split_suffix
from modpipe.images.names import file_stem, is_built_map, split_frame, texture_name
from modpipe.images.read import EXTENSIONS
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.project.mappings import MappingLine
from modpipe.project.mod import Mod
from modpipe.project.mod_folder import ModFolder
from modpipe.project.trust import is_network_path

_RANKS = {extension: rank for rank, extension in enumerate(EXTENSIONS)}
_MAX_DEPTH = 16
_DRIVE = re.compile(r"[A-Za-z]:")


class ImageFile(Struct, frozen=True, gc=False):
    path: str
    shown: str
    stem: str  # as on disk
    rank: int  # of its extension
    trusted: bool


class ImageFolder:
    """One folder. Keys are folded stems, and each list has the best format first."""

    def __init__(self, mod: Mod, folder: str, is_texture: Callable[[str], bool]) -> None:
        self.path = folder
        self.shown = mod.shown(folder)
        self.images: dict[str, list[ImageFile]] = {}
        self.frames: dict[str, set[int]] = {}
        self.maps: dict[str, list[ImageFile]] = {}  # by their image's stem
        listing = mod.disk.listing(folder)
        trusted = mod.trust.may_read(folder)
        path_prefix = os.path.join(folder, "")
        shown_prefix = mod.shown(path_prefix + "x")[:-1]
        game_data = mod.game.data_files()
        for name in listing.files:
            rank = _RANKS.get(name[-4:].lower())
            if rank is not None and path_prefix + name not in game_data:
                path, stem = path_prefix + name, name[:-4]
                may_read = mod.trust.may_read(path) if name in listing.links else trusted
                file = ImageFile(path, shown_prefix + name, stem, rank, may_read)
                namesakes = self.images.setdefault(fold(stem), [file])
                if namesakes[0] is not file:
                    namesakes.append(file)
                    namesakes.sort(key=lambda other: other.rank)
        self._set_maps_aside(is_texture)
        for stem in self.images:
            if "#" in stem and (frame := split_frame(stem))[1] is not None:
                self.frames.setdefault(frame[0], set()).add(frame[1])

    def holds(self, stem: str) -> bool:
        return stem in self.images or stem in self.frames

    def first_file(self, stem: str) -> ImageFile:
        """Of a stem that it holds: the still, or else the first frame."""
        return (self.images.get(stem) or self.images[f"{stem}#{min(self.frames[stem])}"])[0]

    def names(self) -> list[str]:
        """Each still's stem, and each animation's without its frame number."""
        return list(dict.fromkeys(split_frame(stem)[0] if "#" in stem else stem for stem in self.images))

    def _set_maps_aside(self, is_texture: Callable[[str], bool]) -> None:
        parts = {stem: split_suffix(stem) for stem in self.images if stem.endswith(MAP_SUFFIXES)}
        # Longest first, so that `a_glow_mtl` finds `a_glow`; then in the order in which they win.
        for stem in sorted(parts, key=lambda s: (-len(parts[s][0]), MAP_SUFFIXES.index(parts[s][1]))):
            # `export` calls the texture `a_glow` `a%5Fglow`, which leaves its plain name to the map of `a`.
            escaped = fold(file_stem(texture_name(stem)))
            if is_texture(stem) and (escaped == stem or escaped not in self.images):
                continue
            names = (parts[stem][0] + ending for ending in IMAGE_SUFFIXES)
            if (image := next(filter(self.images.__contains__, names), None)) is not None:
                self.maps.setdefault(image, []).extend(self.images.pop(stem))
            elif is_built_map(f"{stem}.png"):
                del self.images[stem]


class TypedFolder(Struct, frozen=True):
    """Where a typed folder leads. `found` is None if it is absent or may not be touched."""

    found: ImageFolder | None
    text: str
    exact: bool = True  # whether it is spelled as on disk
    forbidden: bool = False


def emissive_map_beside(disk: Disk, folder: str, stem: str) -> str | None:
    """For a picture that is in no mod's index."""
    names = (stem + suffix + extension for suffix in EMISSIVE.suffixes for extension in EXTENSIONS)
    return next(filter(None, (disk.file(folder, name) for name in names)), None)


def is_absolute(typed: str) -> bool:
    return typed.startswith(("/", "\\")) or bool(_DRIVE.match(typed))


def same_spelling(typed: str, actual: str) -> bool:
    return typed == actual or unicodedata.normalize("NFC", typed) == unicodedata.normalize("NFC", actual)


class ImageFolders:
    """Every folder that a mod looks in, each indexed once."""

    def __init__(self, mod: Mod) -> None:
        self._mod = mod
        self.by_path: dict[str, ImageFolder] = {}
        self._typed: dict[str, TypedFolder] = {}

    def at(self, folder: str) -> ImageFolder:
        if folder not in self.by_path:
            self.by_path[folder] = ImageFolder(self._mod, folder, self._is_texture)
        return self.by_path[folder]

    def below(self, folder: str, depth: int = _MAX_DEPTH) -> Iterator[ImageFolder]:
        """A folder and all within it, apart from hidden ones and links."""
        yield self.at(folder)
        listing = self._mod.disk.listing(folder)
        for name in listing.folders if depth else ():
            if not name.startswith(".") and name not in listing.links:
                yield from self.below(os.path.join(folder, name), depth - 1)

    def typed(self, typed: str) -> TypedFolder:
        """A folder as a line spells it: with either slash, relative to the game folder or absolute."""
        if typed not in self._typed:
            self._typed[typed] = self._find(typed)
        return self._typed[typed]

    def _is_texture(self, stem: str) -> bool:
        """Whether the game or a line knows a file as a texture, though its name ends like a map's."""
        game, name = self._mod.game, fold(texture_name(stem))
        return bool(stem in self._named_stems or game.find(name) or game.spellings(name))

    @cached_property
    def _named_stems(self) -> set[str]:
        layers = self._mod, *self._mod.bases
        values = (line.value.replace("\\", "/") for layer in layers for line in layer.mappings.lines)
        return {fold(value.rpartition("/")[2].removeprefix("%")) for value in values}

    def _find(self, typed: str) -> TypedFolder:
        if not self._mod.trust.may_touch(typed):
            return TypedFolder(None, typed, forbidden=True)
        rest = typed.replace("\\", "/")
        starts = list(self._mod.places.starts(rest))
        if is_absolute(typed):
            drive, rest = os.path.splitdrive(rest)
            if not drive and _DRIVE.match(typed):
                return TypedFolder(None, typed)  # a Windows drive, on another system
            if not is_network_path(drive):
                drive = drive.upper() or os.path.splitdrive(self._mod.game_folder)[0]
            starts = [(os.path.normpath(drive + "/"), rest.split("/"))]
        for start, parts in starts:
            if folder := self._mod.disk.folder(start, *parts):
                exact = same_spelling(os.path.normpath(os.path.join(start, *parts)), folder)
                return TypedFolder(self.at(folder), typed, exact)
        return TypedFolder(None, typed)


def path_problems(mod: ModFolder, line: MappingLine, folder: TypedFolder) -> list[Diagnostic]:
    """What is wrong with the way a line spells its folder."""
    problems = []
    if is_absolute(line.value):
        message = f"{line.value} is an absolute path, which will not exist on a player's machine."
        problems.append(
            ("absolute-path", message, "Start the path at the game folder, as in mods/common/art.")
        )
    if folder.forbidden:
        message = f"{folder.text} is a network path, so it was not opened."
        problems.append(("untrusted-path", message, f'If you trust it, add --allow "{folder.text[:-1]}".'))
    if folder.found and not folder.exact:
        message = f"{folder.text[:-1]} is {folder.found.shown} on disk, so the game may miss it on Linux."
        problems.append(("case-mismatch", message, "Use the same letter case in both."))
    return [diagnose(rule, mod.mappings_file, message, hint, line.number) for rule, message, hint in problems]
