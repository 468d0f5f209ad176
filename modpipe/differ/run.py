"""`diff`: what players will see added, removed or changed."""

import os
from functools import lru_cache
from typing import Unpack

from msgspec import Struct

from modpipe.changes import Change, compare
from modpipe.diagnostics import Diagnostic
from modpipe.differ.editions import Edition, open_edition
from modpipe.errors import BadData
from modpipe.images import read
from modpipe.images.picture import Picture
from modpipe.looks.emissive import brightest_channel, lit_colours
from modpipe.manifest import Emissive, Entry, Frame
from modpipe.parallel import Progress
from modpipe.settings import Options, StrPath


class Difference(Struct, frozen=True):
    """`diagnostics` are the errors of either side."""

    changes: list[Change]
    diagnostics: list[Diagnostic]


def diff(
    old: StrPath, new: StrPath, *, progress: Progress | None = None, **options: Unpack[Options]
) -> Difference:
    """Compares two mods, manifests or packs. The same pixels in another place or format are no change."""
    sides = [_Side(open_edition(os.fspath(path), options, progress)) for path in (old, new)]
    before, after = sides
    # Most packs hold only the maps that somebody painted, which is not the mod losing the others.
    only_painted = before.edition.is_pack != after.edition.is_pack and any(
        side.edition.is_pack and not side.has_made_maps for side in sides
    )

    def same_frame(was: Frame, now: Frame) -> bool:
        maps = [frame.emissive for frame in (was, now)]
        if only_painted:
            maps = [glow if glow and glow.method == "authored" else None for glow in maps]
        return _same_image(before, was, after, now) and _same_map(before, maps[0], after, maps[1])

    def look_alike(was: Entry, now: Entry) -> bool:
        outlines = [(entry.status, entry.source, len(entry.frames)) for entry in (was, now)]
        return outlines[0] == outlines[1] and all(map(same_frame, was.frames, now.frames))

    changes = compare(before.edition.manifest, after.edition.manifest, look_alike)
    errors = [
        found for side in sides for found in side.edition.manifest.diagnostics if found.severity == "error"
    ]
    return Difference(changes, list(dict.fromkeys(errors)))


class _Side:
    def __init__(self, edition: Edition) -> None:
        self.edition = edition
        scopes = edition.manifest.mission, *edition.manifest.levels.values()
        frames = (frame for scope in scopes for entry in scope.textures.values() for frame in entry.frames)
        self.has_made_maps = any(frame.emissive and frame.emissive.method != "authored" for frame in frames)
        self._decoded = lru_cache(maxsize=1)(self._decode)  # a film strip is asked for once a frame

    def hash(self, frame: Frame) -> object:
        return self.edition.manifest.files[frame.file].sha256, frame.rect

    def pixels(self, frame: Frame) -> object:
        """What shows of a frame: the colour under transparent pixels does not."""
        picture = self._decoded(frame.file)
        if frame.rect and not 0 <= frame.rect[1] < frame.rect[1] + frame.rect[3] <= picture.height:
            raise BadData("its frame lies outside it")
        picture = picture.frame(frame.rect)
        alpha = picture.alpha()
        shown = lit_colours(picture, Picture("L", *picture.size, alpha)) if alpha else picture
        return picture.size, alpha, shown.image("RGB").tobytes()

    def _decode(self, file: str) -> Picture:
        data, facts = self.edition.load_image(file), self.edition.manifest.files[file]
        if facts.format or not facts.width or not facts.height or len(data) != facts.width * facts.height * 4:
            return read.decode(data, file)
        return Picture("RGBA", facts.width, facts.height, data)  # The Force Engine's bare pixels


def _same_image(before: _Side, was: Frame, after: _Side, now: Frame) -> bool:
    try:
        return before.hash(was) == after.hash(now) or before.pixels(was) == after.pixels(now)
    except BadData:
        return False


def _same_map(before: _Side, was: Emissive | None, after: _Side, now: Emissive | None) -> bool:
    if not was or not now:
        return was == now
    try:
        files = (before.edition.load_map(was.file), was.file), (after.edition.load_map(now.file), now.file)
        if files[0][0] == files[1][0]:
            return True
        maps = [read.decode(*file).image("RGB") for file in files]
    except BadData:
        return False
    if before.edition.manifest.encoding != after.edition.manifest.encoding:  # then only the shape compares
        maps = [brightest_channel(image).point([0] + [255] * 255) for image in maps]
    return maps[0] == maps[1]
