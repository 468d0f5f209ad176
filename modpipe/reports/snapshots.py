"""One side of a comparison: what it says of each texture, and the pixels behind that."""

import os
from collections.abc import Callable, Collection, Mapping

from modpipe.files.text import fold
from modpipe.files.workers import each
from modpipe.games import GAME_IDS, game_package
from modpipe.images import read
from modpipe.images.channels import EMISSIVE, OTHER_CHANNELS, Encoding, emissive_encoding, split_suffix
from modpipe.images.picture import Picture, Rect
from modpipe.materials.library import Library
from modpipe.materials.loader import Loader
from modpipe.materials.material import FileMaterial
from modpipe.materials.unpainted import changes_nothing
from modpipe.packs.extra_files import Extra
from modpipe.packs.record import painted_glow_id, picture_id
from modpipe.packs.shipped_files import find_extra_files
from modpipe.problems.errors import BadData
from modpipe.project.mappings import MISSION
from modpipe.resolution.manifest import (
    Emissive,
    Frame,
    Manifest,
    OtherMap,
    source_id,
)

Load = Callable[[str], bytes]  # by the name in the manifest; raises BadData


class Snapshot:
    """This base class is a build, which has maps but no pictures. Asking for pixels may raise `BadData`."""

    has_pictures = False

    def __init__(self, manifest: Manifest, load: Load) -> None:
        self.manifest = manifest
        self.traits = game_package(manifest.game).TRAITS if manifest.game in GAME_IDS else None
        self.channels: Collection[str] = OTHER_CHANNELS  # of the other maps that it can hold
        self._load = load

    def file_id(self, frame: Frame | OtherMap) -> str:
        return source_id(self.manifest.files[frame.file].sha256, frame.rect)

    def picture_id(self, frame: Frame | OtherMap) -> str:
        """Frames with the same id show the same."""
        return frame.source or self.file_id(frame)

    def glow_id(self, frame: Frame, glow: Emissive) -> str | None:
        """What the glow was made from, if that is known."""
        return None if glow.method == "authored" else self.picture_id(frame)

    def picture(self, frame: Frame | OtherMap) -> Picture:
        raise BadData("a manifest has only hashes")

    def glow(self, frame: Frame, glow: Emissive) -> tuple[Picture, Encoding]:
        suffix = split_suffix(os.path.splitext(glow.file)[0])[1]
        encoding = emissive_encoding(suffix) if suffix in EMISSIVE.suffixes else self.manifest.encoding
        return read.decode(self._load(glow.file), glow.file), encoding

    def other_files(self, with_bases: bool) -> Mapping[str, str] | None:
        """The hash of each file besides the textures, if they are known."""
        return None

    def is_unseen(self, level: str, key: str, channels: Collection[str]) -> bool:
        """Whether it is known that the texture's replacement makes no difference to players."""
        return False


class ModSnapshot(Snapshot):
    has_pictures = True

    def __init__(self, manifest: Manifest, library: Library) -> None:
        files = {file.shown: file for file in library.resolution.files.values() if file.trusted}

        def load(name: str) -> bytes:
            if name not in files:
                raise BadData("it is not trusted")
            return self._loader.data(library.input(files[name]))

        super().__init__(manifest, load)
        self._library, self._loader = library, Loader(library.cache)
        self._places = {
            id(frame): (level, key, number)
            for level, scope in {MISSION: manifest.mission, **manifest.levels}.items()
            for key, entry in scope.textures.items()
            for number, frame in enumerate(entry.frames)
        }

    def picture_id(self, frame: Frame | OtherMap) -> str:
        found = self._material(frame)
        return picture_id(*found, self._loader.sha256) if found else super().picture_id(frame)

    def glow_id(self, frame: Frame, glow: Emissive) -> str | None:
        found = self._material(frame) if glow.method == "authored" else None
        return painted_glow_id(*found, self._loader.sha256) if found else super().glow_id(frame, glow)

    def picture(self, frame: Frame | OtherMap) -> Picture:
        if found := self._material(frame):
            return found[0].picture(found[1], self._loader)
        return cut_frame(read.decode(self._load(frame.file), frame.file), frame.rect)

    def glow(self, frame: Frame, glow: Emissive) -> tuple[Picture, Encoding]:
        found, encoding = self._material(frame), self.manifest.encoding
        if not found or not (made := found[0].glow(found[1], self._loader)):
            raise BadData("it has changed")
        return made.map(encoding, lambda: self.picture(frame)), encoding

    def other_files(self, with_bases: bool) -> Mapping[str, str]:
        resolution = self._library.resolution
        extras = find_extra_files(resolution, with_bases, resolution.files).shipped
        return dict(zip((extra.name for extra in extras), each(Extra.sha256, extras), strict=True))

    def is_unseen(self, level: str, key: str, channels: Collection[str]) -> bool:
        resolution = self._library.resolution
        level = level if level in resolution.scopes else MISSION
        if not (texture := resolution.texture(key, level)):
            return False
        is_patch = texture.asset and texture.asset.kind == "patches"
        walls = resolution.mod.game.made_with(fold(texture.asset.name)) if texture.asset and is_patch else []
        if walls and all(resolution.is_replaced(wall.key, level) for wall in walls):
            return True
        return changes_nothing(self._library, texture, level, channels)

    def _material(self, frame: Frame | OtherMap) -> tuple[FileMaterial, int] | None:
        """The material and the frame's number in it. None for another map, or if a file is broken."""
        if id(frame) not in self._places:
            return None
        level, key, number = self._places[id(frame)]
        texture = self._library.resolution.texture(key, level)
        material = self._library.whole_replacement(texture, level) if texture else None
        return (material, number) if material else None


def cut_frame(picture: Picture, rect: Rect | None) -> Picture:
    if rect and not 0 <= rect[1] < rect[1] + rect[3] <= picture.height:
        raise BadData("its frame lies outside it")
    return picture.frame(rect)
