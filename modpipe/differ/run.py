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
from modpipe.manifest import Entry, Frame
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
    # Most targets leave emissive maps out, which is not the mod losing them.
    with_maps = all(side.has_maps or not side.edition.is_pack for side in sides) or all(
        side.edition.is_pack for side in sides
    )

    def look_alike(was: Entry, now: Entry) -> bool:
        return (was.status, was.source, len(was.frames)) == (now.status, now.source, len(now.frames)) and all(
            _same_image(before, a, after, b) and (not with_maps or _same_map(before, a, after, b))
            for a, b in zip(was.frames, now.frames, strict=True)
        )

    changes = compare(before.edition.manifest, after.edition.manifest, look_alike)
    errors = [
        found for side in sides for found in side.edition.manifest.diagnostics if found.severity == "error"
    ]
    return Difference(changes, list(dict.fromkeys(errors)))


class _Side:
    def __init__(self, edition: Edition) -> None:
        self.edition = edition
        scopes = edition.manifest.mission, *edition.manifest.levels.values()
        self.has_maps = any(f.emissive for scope in scopes for e in scope.textures.values() for f in e.frames)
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


def _same_map(before: _Side, was: Frame, after: _Side, now: Frame) -> bool:
    if not was.emissive or not now.emissive:
        return was.emissive == now.emissive
    try:
        files = [
            (side.edition.load_map(e.file), e.file)
            for side, e in ((before, was.emissive), (after, now.emissive))
        ]
        if files[0][0] == files[1][0]:
            return True
        maps = [read.decode(*file).image("RGB") for file in files]
    except BadData:
        return False
    if before.edition.manifest.encoding != after.edition.manifest.encoding:  # then only the shape compares
        maps = [brightest_channel(image).point([0] + [255] * 255) for image in maps]
    return maps[0] == maps[1]
