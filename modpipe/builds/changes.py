"""What differs for players between two manifests, level by level."""

from collections.abc import Callable, Hashable
from typing import Literal

from msgspec import Struct

from modpipe.images.names import is_built_map
from modpipe.project.mappings import MISSION
from modpipe.resolution.manifest import Entry, Manifest, Scope

_NO_SCOPE = Scope({})


class Change(Struct, frozen=True):
    """A level's change is listed only where it is not the mission's. `what` says what changed."""

    level: str
    texture: str
    change: Literal["added", "removed", "changed"]
    old: Entry | None
    new: Entry | None
    what: str | None = None


def compare(
    old: Manifest, new: Manifest, difference: Callable[[Entry, Entry], str | None] | None = None
) -> list[Change]:
    """Goes by content, so a file that only moved is no change. `difference` decides if it is given."""
    altered = {file for file, info in new.files.items() if old.files.get(file) != info}
    changes = []
    mission_wide: dict[str, tuple[Hashable, Hashable]] = {}
    for level in MISSION, *(new.levels | old.levels):
        was, now = _scope(old, level), _scope(new, level)
        for key in sorted(was.textures.keys() | now.textures.keys()):
            before = was.textures.get(key) or old.mission.textures.get(key)
            after = now.textures.get(key) or new.mission.textures.get(key)
            if (
                not difference
                and after
                and before == after
                and all(altered.isdisjoint(frame.files) for frame in after.frames)
            ):
                continue
            contents = _content(old, before), _content(new, after)
            if (contents[0] == contents[1] and not difference) or contents == mission_wide.get(key):
                continue
            if level == MISSION:
                mission_wide[key] = contents
            if not before or not after:
                changes.append(Change(level, key, "added" if after else "removed", before, after))
            elif what := difference(before, after) if difference else "picture, glow or map":
                changes.append(Change(level, key, "changed", before, after, what))
    return changes


def _scope(manifest: Manifest, level: str) -> Scope:
    return manifest.mission if level == MISSION else manifest.levels.get(level, _NO_SCOPE)


def _content(manifest: Manifest, entry: Entry | None) -> Hashable:
    if entry is None:
        return None
    frames = tuple(
        (
            manifest.files[frame.file].sha256,
            frame.rect,
            frame.emissive and _map_content(manifest, frame.emissive.file),
            tuple((name, manifest.files[m.file].sha256, m.rect) for name, m in (frame.maps or {}).items()),
        )
        for frame in entry.frames
    )
    return entry.status, entry.sha256, frames


def _map_content(manifest: Manifest, file: str) -> Hashable:
    """A build's map has its hash in its name. A pack's has not, so it must be looked at to be equal."""
    return file.rpartition("-")[2] if is_built_map(file.rpartition("/")[2]) else (id(manifest), file)
