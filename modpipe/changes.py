"""What differs for players between two manifests, level by level."""

from collections.abc import Callable, Hashable
from typing import Literal

from msgspec import Struct

from modpipe.manifest import Entry, Frame, Manifest, Scope
from modpipe.mappings import MISSION

Appearance = Callable[[Manifest, Frame], Hashable]
_NO_SCOPE = Scope({})


class Change(Struct, frozen=True):
    """A level's change is listed only where it is not the mission's."""

    level: str
    texture: str
    change: Literal["added", "removed", "changed"]
    old: Entry | None
    new: Entry | None


def file_content(manifest: Manifest, frame: Frame) -> Hashable:
    """A frame by its bytes and its map's, so that a file that only moved is no change."""
    glow = frame.emissive and frame.emissive.file.rpartition("-")[2]
    return manifest.files[frame.file].sha256, frame.rect, glow


def compare(old: Manifest, new: Manifest, appearance: Appearance = file_content) -> list[Change]:
    def look(manifest: Manifest, entry: Entry | None) -> Hashable:
        return entry and (
            entry.status,
            entry.source,
            *(appearance(manifest, frame) for frame in entry.frames),
        )

    altered = {file for file, facts in new.files.items() if old.files.get(file) != facts}
    changes = []
    mission_wide: dict[str, tuple[Hashable, Hashable]] = {}
    for level in MISSION, *(new.levels | old.levels):
        was, now = _scope(old, level), _scope(new, level)
        for key in sorted(was.textures.keys() | now.textures.keys()):
            before = was.textures.get(key) or old.mission.textures.get(key)
            after = now.textures.get(key) or new.mission.textures.get(key)
            if after and before == after and altered.isdisjoint([frame.file for frame in after.frames]):
                continue
            looks = look(old, before), look(new, after)
            if looks[0] != looks[1] and looks != mission_wide.get(key):
                changes.append(
                    Change(
                        level,
                        key,
                        "changed" if before and after else "added" if after else "removed",
                        before,
                        after,
                    )
                )
                if level == MISSION:
                    mission_wide[key] = looks
    return changes


def _scope(manifest: Manifest, level: str) -> Scope:
    return manifest.mission if level == MISSION else manifest.levels.get(level, _NO_SCOPE)
