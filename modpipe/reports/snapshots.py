"""One side of a comparison: a build's manifest, a mod, or a pack."""

import hashlib
import os
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property, lru_cache
from typing import TypeVar

from msgspec.structs import replace

from modpipe.files.text import fold
from modpipe.files.workers import each
from modpipe.games import GAME_IDS, reader
from modpipe.images import read
from modpipe.images.channels import EMISSIVE, OTHER_CHANNELS, Encoding, emissive_encoding, split_suffix
from modpipe.images.picture import Picture, Rect, check_size
from modpipe.materials.emissive.masks import scaled
from modpipe.materials.library import Library
from modpipe.materials.loader import Loader
from modpipe.materials.material import FileMaterial
from modpipe.materials.unpainted import changes_nothing
from modpipe.packs.extra_files import Extra
from modpipe.packs.record import painted_glow_id, picture_id
from modpipe.packs.shipped_files import find_extra_files
from modpipe.packs.targets import find_target
from modpipe.problems.errors import BadData
from modpipe.project import mappings
from modpipe.project.mappings import MISSION
from modpipe.resolution.manifest import (
    Emissive,
    FileEntry,
    Frame,
    Manifest,
    OtherMap,
    Scope,
    source_id,
)

Load = Callable[[str], bytes]  # by the name in the manifest; raises BadData
Part = TypeVar("Part", Frame, Emissive, OtherMap)


class Snapshot:
    """This base class is a build, which has maps but no pictures. Asking for pixels may raise `BadData`."""

    has_pictures = False

    def __init__(self, manifest: Manifest, load: Load) -> None:
        self.manifest = manifest
        self.traits = reader(manifest.game).TRAITS if manifest.game in GAME_IDS else None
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
        return _cut(read.decode(self._load(frame.file), frame.file), frame.rect)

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
        material = self._library.replacement(texture, level) if texture else None
        return (
            (material, number)
            if texture and material and len(material.images) == len(texture.picks)
            else None
        )


class PackSnapshot(Snapshot):
    """Goes by what the pack holds now, which may no longer be what its record says."""

    has_pictures = True

    def __init__(self, record: Manifest, load: Load, present: Iterable[str]) -> None:
        super().__init__(record, load)
        self._record = record
        names = sorted({*record.files, *present})
        files = {name: entry for name, entry in zip(names, each(self._look_at, names), strict=True) if entry}
        self._altered = {name for name in names if files.get(name) != record.files.get(name)}
        self.manifest = replace(record, files=files)
        if self._altered:
            levels = {level: self._as_it_is(scope) for level, scope in record.levels.items()}
            self.manifest = replace(self.manifest, mission=self._as_it_is(record.mission), levels=levels)
        self._target = find_target(self.traits.pack_target) if self.traits else None
        self.channels = self._target.map_paths if self._target else OTHER_CHANNELS
        self._decoded = lru_cache(maxsize=1)(self._decode)  # a film strip is asked for once a frame

    @cached_property
    def is_merged(self) -> bool:
        return any(entry.layer for entry in self._record.entries())

    @cached_property
    def has_only_painted_glow(self) -> bool:
        """So it is if the engine reads no emissive maps, and generated ones were not asked for."""
        if self._target and self._target.map_encoding and self._record.other_files is not None:
            return False
        glows = (frame.emissive for entry in self._record.entries() for frame in entry.frames)
        return all(glow.method == "authored" for glow in glows if glow)

    def glow_id(self, frame: Frame, glow: Emissive) -> str | None:
        return glow.source

    def picture(self, frame: Frame | OtherMap) -> Picture:
        return _cut(self._decoded(frame.file), frame.rect)

    def glow(self, frame: Frame, glow: Emissive) -> tuple[Picture, Encoding]:
        """A pack has one map for a whole film strip, and keeps a painted one at its own size."""
        (picture, encoding), info = super().glow(frame, glow), self.manifest.files[frame.file]
        if info.width and info.height:
            check_size(info.width, info.height)
            picture = _cut(Picture.of(scaled(picture.image("RGB"), (info.width, info.height))), frame.rect)
        return picture, encoding

    def other_files(self, with_bases: bool) -> Mapping[str, str]:
        record, files, root = self._record, self.manifest.files, f"mods/{self._record.mod}/"
        frames = [frame for entry in record.entries() for frame in entry.frames]
        textures = {file for frame in frames for file in frame.files}
        textures |= {frame.emissive.file for frame in frames if frame.emissive}
        if record.other_files is None:  # release 0.1 did not list them
            names = record.files.keys() - textures - {root + mappings.FILE_NAME}
            others = {name.removeprefix(root): record.files[name].sha256 or "" for name in names}
        else:
            others = dict(record.other_files)
        for name in self._altered - textures:
            was_listed = others.pop(name.removeprefix(root), None) is not None
            if name in files or not was_listed:  # the loss of a file that pack made is a change too
                others[name.removeprefix(root)] = files.get(name, FileEntry()).sha256 or ""
        return others

    def _look_at(self, name: str) -> FileEntry | None:
        try:
            data = self._load(name)
        except BadData:
            return None
        sha256, entry = hashlib.sha256(data).hexdigest(), self._record.files.get(name)
        return entry if entry and entry.sha256 == sha256 else FileEntry(sha256, len(data))

    def _as_it_is(self, scope: Scope) -> Scope:
        """Without the files that are gone. One that was altered no longer comes from its source."""
        files = self.manifest.files

        def checked(part: Part) -> Part:
            return replace(part, source=None) if part.file in self._altered else part

        def present(frame: Frame) -> Frame:
            glow = checked(frame.emissive) if frame.emissive and frame.emissive.file in files else None
            maps = {name: checked(one) for name, one in (frame.maps or {}).items() if one.file in files}
            return replace(checked(frame), emissive=glow, maps=maps or None)

        entries = {
            key: replace(entry, frames=tuple(present(frame) for frame in entry.frames if frame.file in files))
            for key, entry in scope.textures.items()
        }
        return replace(scope, textures={key: one for key, one in entries.items() if one.frames or one.sha256})

    def _decode(self, file: str) -> Picture:
        data, info = self._load(file), self.manifest.files[file]
        if info.format or not info.width or not info.height or len(data) != info.width * info.height * 4:
            return read.decode(data, file)
        return Picture("RGBA", info.width, info.height, data)  # The Force Engine's bare pixels


def _cut(picture: Picture, rect: Rect | None) -> Picture:
    if rect and not 0 <= rect[1] < rect[1] + rect[3] <= picture.height:
        raise BadData("its frame lies outside it")
    return picture.frame(rect)
