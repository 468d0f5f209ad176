"""The images in a folder, indexed by the names that lines look for."""

import os
import re
import unicodedata

from msgspec import Struct

from modpipe.files.text import fold
from modpipe.images.names import MAP_SUFFIXES, is_built_map, split_frame
from modpipe.images.read import EXTENSIONS
from modpipe.project.mod import Mod, is_network_path

_RANKS = {extension: rank for rank, extension in enumerate(EXTENSIONS)}
_DRIVE = re.compile(r"[A-Za-z]:")


class ImageFile(Struct, frozen=True, gc=False):
    path: str
    shown: str
    stem: str  # as on disk
    rank: int  # of its extension
    trusted: bool


class Shelf:
    """One folder. Keys are folded stems, and each list has the best format first."""

    def __init__(self, mod: Mod, folder: str) -> None:
        self.folder = folder
        self.shown = mod.shown(folder)
        self.images: dict[str, list[ImageFile]] = {}
        self.frames: dict[str, set[int]] = {}
        self.maps: dict[str, list[ImageFile]] = {}  # authored emissive maps, by their image's stem
        listing = mod.disk.listing(folder)
        trusted = mod.trusts(folder)
        path_prefix = os.path.join(folder, "")
        shown_prefix = mod.shown(path_prefix + "x")[:-1]
        for name in listing.files:
            rank = _RANKS.get(name[-4:].lower())
            if rank is not None:
                path, stem = path_prefix + name, name[:-4]
                file = ImageFile(
                    path,
                    shown_prefix + name,
                    stem,
                    rank,
                    mod.trusts(path) if name in listing.links else trusted,
                )
                namesakes = self.images.setdefault(fold(stem), [file])
                if namesakes[0] is not file:
                    namesakes.append(file)
                    namesakes.sort(key=lambda other: other.rank)
        self._set_maps_aside()
        for stem in self.images:
            if "#" in stem and (frame := split_frame(stem))[1] is not None:
                self.frames.setdefault(frame[0], set()).add(frame[1])

    def holds(self, stem: str) -> bool:
        return stem in self.images or stem in self.frames

    def names(self) -> list[str]:
        """Each still's stem, and each animation's without its frame number."""
        return list(dict.fromkeys(split_frame(stem)[0] if "#" in stem else stem for stem in self.images))

    def _set_maps_aside(self) -> None:
        candidates = [stem for stem in self.images if stem.endswith(MAP_SUFFIXES)]
        # Longest first, so that `a_glow_mtl` finds `a_glow`; then in the order in which they win.
        order = {stem: MAP_SUFFIXES.index(stem[stem.rindex("_") :]) for stem in candidates}
        for stem in sorted(candidates, key=lambda stem: (-stem.rindex("_"), order[stem])):
            image = stem[: stem.rindex("_")]
            if image in self.images:
                self.maps.setdefault(image, []).extend(self.images.pop(stem))
            elif is_built_map(f"{stem}.png"):
                del self.images[stem]


class Place(Struct, frozen=True):
    """Where a typed folder leads. `shelf` is None if it is absent or may not be touched."""

    shelf: Shelf | None
    typed: str
    exact: bool = True  # whether it is spelled as on disk
    forbidden: bool = False


def is_absolute(typed: str) -> bool:
    return typed.startswith(("/", "\\")) or bool(_DRIVE.match(typed))


def same_spelling(typed: str, actual: str) -> bool:
    return typed == actual or unicodedata.normalize("NFC", typed) == unicodedata.normalize("NFC", actual)


class Shelves:
    """Every folder that a mod looks in, each indexed once."""

    def __init__(self, mod: Mod) -> None:
        self._mod = mod
        self.by_folder: dict[str, Shelf] = {}
        self._places: dict[str, Place] = {}

    def at(self, folder: str) -> Shelf:
        if folder not in self.by_folder:
            self.by_folder[folder] = Shelf(self._mod, folder)
        return self.by_folder[folder]

    def place(self, typed: str) -> Place:
        """A folder as a line spells it: with either slash, relative to the game folder or absolute."""
        if typed not in self._places:
            self._places[typed] = self._find(typed)
        return self._places[typed]

    def _find(self, typed: str) -> Place:
        if not self._mod.may_touch(typed):
            return Place(None, typed, forbidden=True)
        start, rest = self._mod.game_folder, typed.replace("\\", "/")
        if is_absolute(typed):
            drive, rest = os.path.splitdrive(rest)
            if not drive and _DRIVE.match(typed):
                return Place(None, typed)  # a Windows drive, on another system
            if not is_network_path(drive):
                drive = drive.upper() or os.path.splitdrive(start)[0]
            start = os.path.normpath(drive + "/")
        parts = rest.split("/")
        folder = self._mod.disk.folder(start, *parts)
        if folder is None:
            return Place(None, typed)
        return Place(
            self.at(folder), typed, same_spelling(os.path.normpath(os.path.join(start, *parts)), folder)
        )
