"""`diff`: what players will see added, removed or changed."""

import os
from collections.abc import Mapping
from itertools import starmap
from typing import Literal, Unpack

from msgspec import Struct

from modpipe.builds.changes import Change, compare
from modpipe.files.workers import Progress
from modpipe.images.appearance import appearance
from modpipe.images.channels import (
    HEIGHT,
    OTHER_CHANNELS,
    Channel,
)
from modpipe.images.picture import ABOVE_ZERO
from modpipe.materials.emissive.masks import brightest_channel
from modpipe.packs.record import MENDED
from modpipe.problems.diagnostics import Diagnostic
from modpipe.problems.errors import BadData, needing_memory
from modpipe.project.settings import Options, StrPath
from modpipe.reports.open_snapshot import open_snapshot
from modpipe.reports.pack_snapshot import PackSnapshot
from modpipe.reports.snapshots import Snapshot
from modpipe.resolution.manifest import Entry, Frame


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
        before, after = (open_snapshot(os.fspath(path), options, progress) for path in (old, new))
        found = compare(before.manifest, after.manifest, _EntryComparer(before, after).difference)
        changes = [change for change in found if not _is_unseen(change, before, after)]
        packs = [side for side in (before, after) if isinstance(side, PackSnapshot)]
        old_files, new_files = (
            side.other_files(any(one.is_merged for one in packs)) for side in (before, after)
        )
    # Some engines ignore a level's own art. With the same files on both sides, it has not changed.
    if len(packs) == 1 and old_files == new_files:
        changes = [
            one for one in changes if not any(entry and entry.via == "pog" for entry in (one.old, one.new))
        ]
    files = _file_changes(old_files, new_files)
    problems = dict.fromkeys([*before.manifest.diagnostics, *after.manifest.diagnostics])
    return Difference(changes, [problem for problem in problems if problem.severity == "error"], files)


def _is_unseen(change: Change, before: Snapshot, after: Snapshot) -> bool:
    """Whether only one side has the texture, but players get the same from the game or a base."""
    entry = change.old or change.new
    if not entry or change.change == "changed":
        return False
    holder, other = (before, after) if change.old else (after, before)
    if isinstance(other, PackSnapshot) and not isinstance(holder, PackSnapshot):
        is_bases = entry.layer not in (None, holder.manifest.mod)
        if entry.via == "game" or (is_bases and not other.is_merged):
            return True
    return holder.is_unseen(change.level, change.texture, other.channels)


def _file_changes(old: Mapping[str, str] | None, new: Mapping[str, str] | None) -> list[FileChange]:
    if old is None or new is None:
        return []
    return [
        FileChange(name, "added" if name not in old else "removed" if name not in new else "changed")
        for name in sorted(old.keys() | new.keys())
        if old.get(name) != new.get(name)
    ]


class _EntryComparer:
    """Pixels are looked at only where the ids of two frames differ."""

    def __init__(self, before: Snapshot, after: Snapshot) -> None:
        self._before, self._after = before, after
        self._packs = [side for side in (before, after) if isinstance(side, PackSnapshot)]
        # What a pack's engine cannot use is not in it, which does not mean that the mod has lost it.
        self._only_painted = len(self._packs) == 1 and self._packs[0].has_only_painted_glow
        self._channels = [
            name for name in OTHER_CHANNELS if name in before.channels and name in after.channels
        ]

    def difference(self, was: Entry, now: Entry) -> str | None:
        if (was.status, was.sha256, len(was.frames)) != (now.status, now.sha256, len(now.frames)):
            return "picture"
        pairs = list(zip(was.frames, now.frames, strict=True))
        found = [] if all(starmap(self._same_picture, pairs)) else ["picture"]
        if not all(starmap(self._same_glow, pairs)):
            glowed, glows = (any(frame.emissive for frame in entry.frames) for entry in (was, now))
            found.append("glow" if glowed == glows else "starts to glow" if glows else "no longer glows")
        for name in self._channels:
            if not all(self._same_map(old, new, OTHER_CHANNELS[name]) for old, new in pairs):
                had, has = (any(name in (frame.maps or ()) for frame in one.frames) for one in (was, now))
                found.append(f"{name} map" + ("" if had == has else " added" if has else " removed"))
        return ", ".join(found) or None

    def _same_id(self, old: str | None, new: str | None) -> bool:
        if old and new and not (self._before.has_pictures and self._after.has_pictures):
            return old.partition(MENDED)[0] == new.partition(MENDED)[0]  # a manifest knows only the files
        return bool(old) and old == new

    def _same_picture(self, was: Frame, now: Frame) -> bool:
        before, after = self._before, self._after
        if self._same_id(before.picture_id(was), after.picture_id(now)):
            return True
        if len(self._packs) == 2 and before.file_id(was) == after.file_id(now):
            return True
        keyed = any(side.traits and side.traits.key_colour for side in (before, after))
        try:
            return appearance(before.picture(was), keyed) == appearance(after.picture(now), keyed)
        except BadData:
            return False

    def _same_glow(self, was: Frame, now: Frame) -> bool:
        old, new = was.emissive, now.emissive
        is_painted = any(glow and glow.method == "authored" for glow in (old, new))
        if self._only_painted and not is_painted:
            return True
        if not old or not new:
            return old == new
        if self._packs:
            alike = (old.method, old.pixels) == (new.method, new.pixels)
            old_id, new_id = self._before.glow_id(was, old), self._after.glow_id(now, new)
            if alike and self._same_id(old_id, new_id):
                return True
            if old.file == was.file or new.file == now.file:  # there is no map to look at
                return alike and not (is_painted and old_id and new_id)
        elif old.file.rpartition("-")[2] == new.file.rpartition("-")[2]:  # the names end in hashes
            return True
        try:
            glows = self._before.glow(was, old), self._after.glow(now, new)
        except BadData:
            return False
        maps = [picture.image("RGB") for picture, _ in glows]
        if glows[0][1] != glows[1][1]:  # a mask and a colour map have only their shape in common
            maps = [brightest_channel(image).point(ABOVE_ZERO) for image in maps]
        return (maps[0].size, maps[0].tobytes()) == (maps[1].size, maps[1].tobytes())

    def _same_map(self, was: Frame, now: Frame, channel: Channel) -> bool:
        old, new = ((frame.maps or {}).get(channel.name) for frame in (was, now))
        if not old or not new:
            return old == new
        if self._same_id(self._before.picture_id(old), self._after.picture_id(new)):
            return True
        from modpipe.images.other_maps import as_map

        # A pack may have put the height map into a normal map's alpha, and that is compared by itself.
        has_height = channel.holds == "direction" and HEIGHT.name in (was.maps or {}) | (now.maps or {})
        try:
            first, second = (
                as_map(side.picture(one), channel).image("RGB" if has_height else "RGBA")
                for side, one in ((self._before, old), (self._after, new))
            )
        except BadData:
            return False
        return (first.size, first.tobytes()) == (second.size, second.tobytes())
