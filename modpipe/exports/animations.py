"""Animations as animated PNGs, which lose no colour and no transparency."""

from collections.abc import Iterator, Sequence

import imageio.v3 as imageio
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from modpipe.exports.images import ImageWriter
from modpipe.exports.items import Item, SourceContents
from modpipe.exports.listing import Playable
from modpipe.files.workers import each
from modpipe.images.picture import Picture
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.problems.errors import BadData

FOLDER = "animated"
MAX_PIXELS = 1 << 26  # of all frames together
_MAX_MILLISECONDS = 60_000


class _FrameSequence(Struct, frozen=True):
    """`parts` is one animation, or stills that play in turn. `folder` is that of the images."""

    parts: tuple[Item, ...]
    folder: str
    frame_seconds: float


def write_animations(
    contents: SourceContents, exported: Sequence[Item], writer: ImageWriter
) -> tuple[list[Playable], list[Diagnostic]]:
    sequences = list(_sequences(contents, exported))
    writer.folder.prepare(f"{FOLDER}/{sequence.folder}" for sequence in sequences)
    outcomes = each(
        lambda sequence: _write(sequence, writer), sequences, writer.progress, "Writing animations"
    )
    return [one for one, _ in outcomes if one], [problem for _, found in outcomes for problem in found]


def _sequences(contents: SourceContents, exported: Sequence[Item]) -> Iterator[_FrameSequence]:
    """Of stills that play in turn, one that is exported brings in the others."""
    for item in exported:
        if len(item.numbers) > 1:
            yield _FrameSequence((item,), item.folder, item.frame_seconds)
    known = {(item.level, item.key): item for item in contents.items}
    folders: dict[str, dict[str | None, str]] = {}
    for item in exported:
        folders.setdefault(item.key, {})[item.level] = item.folder
    for animation in contents.game.animations():
        for level, folder in dict(
            pair for key in animation.keys for pair in folders.get(key, {}).items()
        ).items():
            found = (known.get((level, key)) or known.get((None, key)) for key in animation.keys)
            if len(parts := tuple(filter(None, found))) > 1:
                yield _FrameSequence(parts, folder, animation.frame_seconds)


def _write(sequence: _FrameSequence, writer: ImageWriter) -> tuple[Playable | None, list[Diagnostic]]:
    first = sequence.parts[0]
    file = f"{FOLDER}/{sequence.folder}/{first.stem}.png"
    pictures, names = [], []
    for part in sequence.parts:
        try:
            pictures += writer.shown(part)
        except BadData as error:
            return None, [part.blame(error)]
        names += [f"{part.name}#{number}" for number in part.numbers] or [part.name]
    try:
        frames = _aligned(pictures)
    except BadData as error:
        message = f"{first.name} cannot be made playable: {error}."
        return None, [diagnose("cannot-write", file, message, "Its frames are exported one by one.")]
    milliseconds = min(max(1, round(sequence.frame_seconds * 1000)), _MAX_MILLISECONDS)
    data = imageio.imwrite(
        "<bytes>", frames, plugin="pillow", extension=".png", is_batch=True, duration=milliseconds, loop=0
    )
    playable = Playable(first.name, first.kind, file, tuple(names), round(sequence.frame_seconds, 4))
    return playable, writer.folder.write_png(file, data)


def _aligned(pictures: Sequence[Picture]) -> NDArray[np.uint8]:
    """On one canvas, with the sprites' anchors in one place."""
    anchors = np.array([picture.offset or (0, 0) for picture in pictures])
    corners = anchors.max(0) - anchors
    width, height = map(int, (corners + [picture.size for picture in pictures]).max(0))
    if len(pictures) * width * height > MAX_PIXELS:
        raise BadData(f"its frames add up to more than the limit of {MAX_PIXELS:,} pixels")
    frames = np.zeros((len(pictures), height, width, 4), np.uint8)
    for frame, picture, (left, top) in zip(frames, pictures, corners, strict=True):
        frame[top : top + picture.height, left : left + picture.width] = np.asarray(picture.image("RGBA"))
    return frames
