"""`diff`: what players will see added, removed or changed."""

import os
from collections.abc import Mapping
from functools import lru_cache
from typing import Literal, Unpack

from msgspec import Struct

from modpipe.builds.changes import Change, compare
from modpipe.files.workers import Progress
from modpipe.games import GAME_IDS, reader
from modpipe.images import read
from modpipe.images.appearance import appearance
from modpipe.images.channels import (
    EMISSIVE,
    HEIGHT,
    OTHER_CHANNELS,
    Channel,
    Encoding,
    emissive_encoding,
    split_suffix,
)
from modpipe.images.picture import Format, Picture, Rect, check_size
from modpipe.materials.emissive.masks import brightest_channel, scaled
from modpipe.packs.targets import find_target
from modpipe.problems.diagnostics import Diagnostic
from modpipe.problems.errors import BadData, needing_memory
from modpipe.project.settings import Options, StrPath
from modpipe.reports.snapshots import Snapshot, open_snapshot
from modpipe.resolution.manifest import Emissive, Entry, Frame, OtherMap, source_id


class FileChange(Struct, frozen=True):
    """A file besides the textures, such as a mission or music."""

    file: str
    change: Literal["added", "removed", "changed"]


class Difference(Struct, frozen=True):
    """`diagnostics` are the errors of either side."""

    changes: list[Change]
    diagnostics: list[Diagnostic]
    files: list[FileChange] = []


def diff(
    old: StrPath, new: StrPath, *, progress: Progress | None = None, **options: Unpack[Options]
) -> Difference:
    """Compares two mods, manifests or packs. The same pixels in another place or format are no change."""
    with needing_memory("this comparison"):
        return _diff(*(_Side(open_snapshot(os.fspath(path), options, progress)) for path in (old, new)))


def _diff(before: "_Side", after: "_Side") -> Difference:
    sides = before, after
    # A pack for an engine that reads no maps holds only painted ones, which is not the mod losing the others.
    only_painted = before.snapshot.is_pack != after.snapshot.is_pack and any(s.omits_made_maps for s in sides)

    def same_glow(was: Frame, now: Frame) -> bool:
        painted = any(frame.emissive and frame.emissive.method == "authored" for frame in (was, now))
        return (only_painted and not painted) or _same_map(before, was, after, now)

    def difference(was: Entry, now: Entry) -> str | None:
        if (was.status, was.sha256, len(was.frames)) != (now.status, now.sha256, len(now.frames)):
            return "picture"
        pairs = list(zip(was.frames, now.frames, strict=True))
        found = [] if all(_same_image(before, old, after, new) for old, new in pairs) else ["picture"]
        if not all(same_glow(old, new) for old, new in pairs):
            glowed, glows = (any(frame.emissive for frame in entry.frames) for entry in (was, now))
            found.append("glow" if glowed == glows else "starts to glow" if glows else "no longer glows")
        for name, channel in OTHER_CHANNELS.items():
            if name in before.channels and name in after.channels:
                had, has = (any(name in (frame.maps or ()) for frame in one.frames) for one in (was, now))
                if not all(_same_other_map(before, old, after, new, channel) for old, new in pairs):
                    found.append(f"{name} map" + ("" if had == has else " added" if has else " removed"))
        return ", ".join(found) or None

    changes = compare(before.snapshot.manifest, after.snapshot.manifest, difference)
    errors = [
        found for side in sides for found in side.snapshot.manifest.diagnostics if found.severity == "error"
    ]
    files = _file_changes(before.snapshot.other_files, after.snapshot.other_files)
    return Difference(changes, list(dict.fromkeys(errors)), files)


def _file_changes(old: Mapping[str, str] | None, new: Mapping[str, str] | None) -> list[FileChange]:
    if old is None or new is None:
        return []
    return [
        FileChange(name, "added" if name not in old else "removed" if name not in new else "changed")
        for name in sorted(old.keys() | new.keys())
        if old.get(name) != new.get(name)
    ]


class _Side:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        manifest = snapshot.manifest
        traits = reader(manifest.game).TRAITS if manifest.game in GAME_IDS else None
        self.keyed = bool(traits and traits.key_colour)
        frames = (frame for entry in manifest.entries() for frame in entry.frames)
        self.omits_made_maps = (
            snapshot.is_pack
            and not any(frame.emissive and frame.emissive.method != "authored" for frame in frames)
            and not (
                traits and manifest.other_files is not None and find_target(traits.pack_target).map_encoding
            )
        )
        # A pack lacks the maps that its engine cannot use, which is not the mod losing them.
        self.channels = (
            find_target(traits.pack_target).map_paths if traits and snapshot.is_pack else OTHER_CHANNELS
        )
        self._decoded = lru_cache(maxsize=1)(self._decode)  # a film strip is asked for once a frame

    def hash(self, frame: Frame | OtherMap) -> str:
        return source_id(self.snapshot.manifest.files[frame.file].sha256, frame.rect)

    def format(self, frame: Frame | OtherMap) -> Format | None:
        return self.snapshot.manifest.files[frame.file].format

    def encoding(self, its_map: Emissive) -> Encoding:
        """A painted map is packed as it is, whatever encoding the pack has."""
        suffix = split_suffix(os.path.splitext(its_map.file)[0])[1]
        return emissive_encoding(suffix) if suffix in EMISSIVE.suffixes else self.snapshot.manifest.encoding

    def picture(self, frame: Frame | OtherMap) -> Picture:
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


def _same_source(before: _Side, was: Frame | OtherMap, after: _Side, now: Frame | OtherMap) -> bool:
    """Whether one is the other converted, or both are conversions of one picture."""
    both_packed_alike = was.source and now.source and before.format(was) == after.format(now)
    return not both_packed_alike and (was.source or before.hash(was)) == (now.source or after.hash(now))


def _same_image(before: _Side, was: Frame, after: _Side, now: Frame) -> bool:
    if before.hash(was) == after.hash(now) or _same_source(before, was, after, now):
        return True
    try:
        return appearance(before.picture(was), before.keyed) == appearance(after.picture(now), after.keyed)
    except BadData:
        return False


def _same_map(before: _Side, was: Frame, after: _Side, now: Frame) -> bool:
    if not was.emissive or not now.emissive:
        return was.emissive == now.emissive
    alike = (was.emissive.method, was.emissive.pixels) == (now.emissive.method, now.emissive.pixels)
    in_alpha = any(frame.emissive and frame.emissive.file == frame.file for frame in (was, now))
    converted = (was.source or now.source) and _same_source(before, was, after, now)
    if in_alpha or (alike and converted and was.emissive.method != "authored"):
        return alike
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
    if before.encoding(was.emissive) != after.encoding(now.emissive):  # then only the shape compares
        maps = [brightest_channel(image).point([0] + [255] * 255) for image in maps]
    return (maps[0].size, maps[0].tobytes()) == (maps[1].size, maps[1].tobytes())


def _same_other_map(before: _Side, was: Frame, after: _Side, now: Frame, channel: Channel) -> bool:
    old, new = ((frame.maps or {}).get(channel.name) for frame in (was, now))
    if not old or not new:
        return old == new
    if before.hash(old) == after.hash(new) or _same_source(before, old, after, new):
        return True
    from modpipe.images.other_maps import as_map

    # A pack may have put the height map into a normal map's alpha, and that is compared by itself.
    has_height = channel.holds == "direction" and HEIGHT.name in (was.maps or {}) | (now.maps or {})
    try:
        first, second = (
            as_map(side.picture(one), channel).image("RGB" if has_height else "RGBA")
            for side, one in ((before, old), (after, new))
        )
    except BadData:
        return False
    return (first.size, first.tobytes()) == (second.size, second.tobytes())
