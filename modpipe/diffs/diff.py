"""`diff`: what players will see added, removed or changed."""

import os
from functools import lru_cache
from typing import Unpack

from msgspec import Struct

from modpipe.builds.changes import Change, compare
from modpipe.diffs.snapshots import Snapshot, open_snapshot
from modpipe.files.workers import Progress
from modpipe.images import read
from modpipe.images.picture import Picture, Rect, check_size
from modpipe.materials.emissive.masks import brightest_channel, scaled
from modpipe.problems.diagnostics import Diagnostic
from modpipe.problems.errors import BadData, needing_memory
from modpipe.project.settings import Options, StrPath
from modpipe.resolution.manifest import Entry, Frame


class Difference(Struct, frozen=True):
    """`diagnostics` are the errors of either side."""

    changes: list[Change]
    diagnostics: list[Diagnostic]


def diff(
    old: StrPath, new: StrPath, *, progress: Progress | None = None, **options: Unpack[Options]
) -> Difference:
    """Compares two mods, manifests or packs. The same pixels in another place or format are no change."""
    with needing_memory("this comparison"):
        return _diff(*(_Side(open_snapshot(os.fspath(path), options, progress)) for path in (old, new)))


def _diff(before: "_Side", after: "_Side") -> Difference:
    sides = before, after
    # Most packs hold only the maps that somebody painted, which is not the mod losing the others.
    only_painted = before.snapshot.is_pack != after.snapshot.is_pack and any(
        side.snapshot.is_pack and not side.has_made_maps for side in sides
    )

    def same_frame(was: Frame, now: Frame) -> bool:
        painted = any(frame.emissive and frame.emissive.method == "authored" for frame in (was, now))
        return _same_image(before, was, after, now) and (
            (only_painted and not painted) or _same_map(before, was, after, now)
        )

    def look_alike(was: Entry, now: Entry) -> bool:
        outlines = [(entry.status, entry.sha256, len(entry.frames)) for entry in (was, now)]
        return outlines[0] == outlines[1] and all(map(same_frame, was.frames, now.frames))

    changes = compare(before.snapshot.manifest, after.snapshot.manifest, look_alike)
    errors = [
        found for side in sides for found in side.snapshot.manifest.diagnostics if found.severity == "error"
    ]
    return Difference(changes, list(dict.fromkeys(errors)))


class _Side:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        scopes = snapshot.manifest.mission, *snapshot.manifest.levels.values()
        frames = (frame for scope in scopes for entry in scope.textures.values() for frame in entry.frames)
        self.has_made_maps = any(frame.emissive and frame.emissive.method != "authored" for frame in frames)
        self._decoded = lru_cache(maxsize=1)(self._decode)  # a film strip is asked for once a frame

    def hash(self, frame: Frame) -> object:
        return self.snapshot.manifest.files[frame.file].sha256, frame.rect

    def picture(self, frame: Frame) -> Picture:
        return _cut(self._decoded(frame.file), frame.rect)

    def map(self, frame: Frame, data: bytes, name: str) -> Picture:
        """A pack has one map for a whole film strip, and keeps a painted one at its own size."""
        picture, info = read.decode(data, name), self.snapshot.manifest.files[frame.file]
        if self.snapshot.is_pack and info.width and info.height:
            check_size(info.width, info.height)
            picture = _cut(Picture.of(scaled(picture.image("RGB"), (info.width, info.height))), frame.rect)
        return picture

    def _decode(self, file: str) -> Picture:
        data, info = self.snapshot.load_image(file), self.snapshot.manifest.files[file]
        if info.format or not info.width or not info.height or len(data) != info.width * info.height * 4:
            return read.decode(data, file)
        return Picture("RGBA", info.width, info.height, data)  # The Force Engine's bare pixels


def _cut(picture: Picture, rect: Rect | None) -> Picture:
    if rect and not 0 <= rect[1] < rect[1] + rect[3] <= picture.height:
        raise BadData("its frame lies outside it")
    return picture.frame(rect)


def _same_image(before: _Side, was: Frame, after: _Side, now: Frame) -> bool:
    if before.hash(was) == after.hash(now):
        return True
    try:
        return before.picture(was).appearance() == after.picture(now).appearance()
    except BadData:
        return False


def _same_map(before: _Side, was: Frame, after: _Side, now: Frame) -> bool:
    if not was.emissive or not now.emissive:
        return was.emissive == now.emissive
    try:
        old, new = before.snapshot.load_map(was.emissive.file), after.snapshot.load_map(now.emissive.file)
        if old == new and was.rect == now.rect:
            return True
        maps = [
            before.map(was, old, was.emissive.file).image("RGB"),
            after.map(now, new, now.emissive.file).image("RGB"),
        ]
    except BadData:
        return False
    if before.snapshot.manifest.encoding != after.snapshot.manifest.encoding:  # then only the shape compares
        maps = [brightest_channel(image).point([0] + [255] * 255) for image in maps]
    return (maps[0].size, maps[0].tobytes()) == (maps[1].size, maps[1].tobytes())
