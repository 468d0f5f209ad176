"""A pack with modpipe's record, as one side of a comparison."""

import hashlib
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from typing import TypeVar

from msgspec.structs import replace

from modpipe.files.workers import each
from modpipe.images import read
from modpipe.images.channels import OTHER_CHANNELS, Encoding
from modpipe.images.picture import Picture, check_size
from modpipe.materials.emissive.masks import scaled
from modpipe.packs.targets import find_target
from modpipe.problems.errors import BadData
from modpipe.project import mappings
from modpipe.reports.snapshots import Load, Snapshot, cut_frame
from modpipe.resolution.manifest import (
    Emissive,
    FileEntry,
    Frame,
    Manifest,
    OtherMap,
    Scope,
)

Recorded = TypeVar("Recorded", Frame, Emissive, OtherMap)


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
        """True if the engine reads no emissive maps, and generated ones were not asked for."""
        if self._target and self._target.map_encoding and self._record.other_files is not None:
            return False
        glows = (frame.emissive for entry in self._record.entries() for frame in entry.frames)
        return all(glow.method == "authored" for glow in glows if glow)

    def glow_id(self, frame: Frame, glow: Emissive) -> str | None:
        return glow.source

    def picture(self, frame: Frame | OtherMap) -> Picture:
        return cut_frame(self._decoded(frame.file), frame.rect)

    def glow(self, frame: Frame, glow: Emissive) -> tuple[Picture, Encoding]:
        """A pack has one map for a whole film strip, and keeps a painted one at its own size."""
        (picture, encoding), info = super().glow(frame, glow), self.manifest.files[frame.file]
        if info.width and info.height:
            check_size(info.width, info.height)
            picture = cut_frame(
                Picture.of(scaled(picture.image("RGB"), (info.width, info.height))), frame.rect
            )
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

        def checked(part: Recorded) -> Recorded:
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
