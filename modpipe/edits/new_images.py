"""Images that come into a mod: which frame or map each is, and a name that is free and does no harm."""

import filecmp
import os
import re
import shutil
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from itertools import count

from msgspec import Struct

from modpipe.files.disk import read_file
from modpipe.files.text import fold
from modpipe.images import read
from modpipe.images.channels import MAP_SUFFIXES, UNAMBIGUOUS_SUFFIXES, split_suffix
from modpipe.images.names import FORBIDDEN, file_stem, texture_name
from modpipe.images.picture import Header
from modpipe.problems.errors import BadData, ModpipeError, needing_memory
from modpipe.problems.wording import listed
from modpipe.project.mappings import MISSION
from modpipe.resolution.mod_index import ModIndex

_MAX_STEM = 60
_NUMBERED = re.compile(r"(.*?)[ _#.(-]*([0-9]{1,6})\)?")
_ILLEGAL = re.compile(rf"[{FORBIDDEN}#%^~\s\ud800-\udfff]+")


class IncomingFile(Struct, frozen=True):
    """A file on disk. `name` is what the artist calls it, which an upload's path does not tell."""

    name: str
    path: str

    @classmethod
    def at(cls, path: str) -> "IncomingFile":
        return cls(os.path.basename(path), path)

    @property
    def stem(self) -> str:
        return os.path.splitext(self.name)[0]


class NewImage(Struct, frozen=True):
    """A sound image, with the maps that came along by their suffixes."""

    file: IncomingFile
    header: Header
    maps: dict[str, "NewImage"] = {}

    def endings(self, frame: str) -> dict[str, str]:
        """What follows the stem in each file's new name, with the file's present path."""
        files = {"": self, **self.maps}
        return {f"{frame}{suffix}.{one.header.format}": one.file.path for suffix, one in files.items()}


def read_images(files: Sequence[IncomingFile]) -> list[NewImage]:
    """In the order of their numbers, if there are several. Refuses what is no image or no animation."""
    images = {fold(file.stem): NewImage(file, _checked(file)) for file in files}
    if len(images) < len(files):
        raise ModpipeError("Two of the files have the same name.", "Choose one of them.")
    for stem in [stem for stem in images if stem.endswith(MAP_SUFFIXES)]:
        owner, suffix = split_suffix(stem)
        if owner in images:
            images[owner].maps[suffix] = images.pop(stem)
    if len(images) == 1:
        return list(images.values())
    matches = {stem: match for stem in images if (match := _NUMBERED.fullmatch(stem))}
    numbers = {int(match[2]): images[stem] for stem, match in matches.items()}
    if len(numbers) < len(images) or len({match[1] for match in matches.values()}) != 1:
        names = listed([image.file.name for image in images.values()], 4)
        raise ModpipeError(
            f"{names} are not the frames of one animation.",
            "Choose one picture, or files that differ only in their number, like lava1.png and lava2.png.",
        )
    if gap := next((n for n in range(min(numbers), max(numbers)) if n not in numbers), None):
        raise ModpipeError(
            f"The frames have a gap: there is no number {gap}.", "Choose all of them together."
        )
    return [numbers[number] for number in sorted(numbers)]


def _checked(file: IncomingFile) -> Header:
    try:
        with needing_memory(file.name):
            data = read_file(file.path, read.MAX_FILE)
            header = read.probe(data, file.name)
            read.verify(data, file.name)
            read.decode(data, file.name)
    except BadData as error:
        hint = "Save it from your paint program as png, tga or dds."
        raise ModpipeError(f"{file.name} cannot be used: {error}.", hint) from None
    return header


def without_number(stem: str) -> str:
    match = _NUMBERED.fullmatch(stem)
    return match[1] if match else stem


class StemChooser:
    """Chooses stems in the mod's textures folder. `can_hold` tells what the mapping file can spell."""

    def __init__(self, index: ModIndex, can_hold: Callable[[str], bool]) -> None:
        self._index = index
        self._can_hold = can_hold
        home = index.texture_folders.get(MISSION)
        self.folder = home.path if home else os.path.join(index.mod.folder, "textures")

    def stem_for(self, wish: str, texture: str, endings: dict[str, str]) -> tuple[str, bool]:
        """The stem, and whether the mod has these very files under it already."""
        choices = self._choices(wish, texture)
        while True:
            stem = next(choices)
            if present := self._files_of(stem):
                wanted = {os.path.join(self.folder, stem + end): path for end, path in endings.items()}
                if present == wanted.keys() and all(map(_is_copy, wanted, wanted.values())):
                    return stem, True
            elif self._is_harmless(stem, texture):
                return stem, False

    def _choices(self, wish: str, texture: str) -> Iterator[str]:
        stem = self._plain(wish) or self._plain(texture) or "texture"
        yield stem
        yield from (f"{stem.replace('.', ' ')} {number}" for number in count(2))

    def _plain(self, stem: str) -> str:
        stem = unicodedata.normalize("NFC", _ILLEGAL.sub(" ", stem))
        if not self._can_hold(stem):  # a wide slash, for one, becomes a real one
            stem = _ILLEGAL.sub(" ", unicodedata.normalize("NFKD", stem).encode("ascii", "ignore").decode())
        return stem[:_MAX_STEM].strip(" .")

    def _is_harmless(self, stem: str, texture: str) -> bool:
        """A file that is named like a texture would replace it everywhere, even without a line."""
        name, game = fold(texture_name(stem)), self._index.mod.game
        is_texture = name == texture or game.find(name) or game.spellings(name)
        return not is_texture and not name.endswith(UNAMBIGUOUS_SUFFIXES) and file_stem(stem) == stem

    def _files_of(self, stem: str) -> set[str]:
        """Whatever lies in a texture folder under this stem: a still, frames or maps, in any format."""
        suffixes = "|".join(MAP_SUFFIXES)
        belongs = re.compile(rf"{re.escape(fold(stem))}(#[0-9]+)?({suffixes})?\.(dds|png|tga)").fullmatch
        listings = {
            f.path: self._index.mod.disk.listing(f.path) for f in self._index.texture_folders.values()
        }
        return {
            os.path.join(folder, name)
            for folder, listing in listings.items()
            for name in {*listing.files, *listing.folders, *listing.links}
            if belongs(fold(name))
        }


def _is_copy(path: str, source: str) -> bool:
    return os.path.isfile(path) and filecmp.cmp(path, source, shallow=False)


def stage(stem: str, endings: dict[str, str], folder: str) -> None:
    """Copies files into a scratch folder under their new names."""
    for ending, source in endings.items():
        shutil.copyfile(source, os.path.join(folder, stem + ending))
