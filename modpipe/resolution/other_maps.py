"""Which normal, specular and other maps an image gets, and what to say of those that none gets."""

import os
from collections.abc import Iterator, Mapping

from msgspec import Struct

from modpipe.files.text import fold
from modpipe.games.protocol import Game
from modpipe.images.channels import EMISSIVE, MAP_SUFFIXES, channel_of, split_suffix
from modpipe.images.info import ImageInfo
from modpipe.images.names import split_frame
from modpipe.images.picture import Rect
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.resolution.choice import Pick
from modpipe.resolution.image_folders import ImageFile, ImageFolder


class FrameMap(Struct, frozen=True, gc=False):
    """`rect` is the frame's part of a map that is a film strip."""

    file: ImageFile
    rect: Rect | None


def frame_maps(
    picks: tuple[Pick, ...], strip_frames: int, infos: Mapping[str, ImageInfo]
) -> tuple[dict[str, FrameMap], ...]:
    """For each frame, its sound and trusted maps by channel. Empty if no frame has any."""
    frames: list[dict[str, FrameMap]] = [{} for _ in range(strip_frames or len(picks))]
    for number, maps in enumerate(frames):
        for file in picks[0 if strip_frames else number].maps:
            channel, header = channel_of(file.stem), infos[file.path].header
            if channel is not EMISSIVE and header and file.trusted:
                rect = strip_part(header.size, number, strip_frames)
                maps.setdefault(channel.name, FrameMap(file, rect))
    return tuple(frames) if any(frames) else ()


def strip_part(size: tuple[int, int], number: int, strip_frames: int) -> Rect | None:
    """A film strip's map is a strip too, at any scale. One that is not tall serves every frame."""
    width, height = size
    if not strip_frames or height < 2 * width:
        return None
    return 0, number * height // strip_frames, width, max(1, height // strip_frames)


def hidden_maps(key: str, pick: Pick) -> Iterator[Diagnostic]:
    winners: dict[str, ImageFile] = {}
    for file in pick.maps:
        channel = channel_of(file.stem)
        if channel is not EMISSIVE and (winner := winners.setdefault(channel.name, file)) is not file:
            name, other = os.path.basename(file.path), os.path.basename(winner.path)
            message = f"{name} is hidden by {other}: a picture has one {channel.name} map."
            yield diagnose("shadowed-file", file.shown, message, "Keep only one of the two.", texture=key)


def is_lone_map(stem: str, game: Game) -> bool:
    """Whether an unused image is meant as a map for a game texture, and not as a new picture."""
    return stem.endswith(MAP_SUFFIXES) and (not game.installed or bool(game.find(split_suffix(stem)[0])))


def lone_map_hint(file: ImageFile, folder: ImageFolder) -> str | None:
    """For an unused file that is named like a map, what it lacks."""
    stem, frame = split_frame(file.stem)
    if not fold(stem).endswith(MAP_SUFFIXES):
        return None
    (image, suffix), extension = split_suffix(stem), file.path[-4:]
    kind = f"It is named like the {channel_of(stem).name} map of {image}"
    if frame is not None:
        return f"{kind}, but the frame's number comes first: {image}#{frame}{suffix}{extension}."
    if fold(image) in folder.frames:
        return f"{kind}, but each frame has a map of its own, as in {image}#0{suffix}{extension}."
    return f"{kind}, but no such picture is in its folder. Put the two side by side."
