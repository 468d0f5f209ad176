"""One image's files: a PNG for each frame, the maps beside them, and the original."""

import hashlib
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from modpipe.exports.folder import Folder
from modpipe.exports.listing import Image, RawFile
from modpipe.exports.subject import Frames, Subject
from modpipe.images import png
from modpipe.images.names import SUFFIX_OF_ENCODING, file_stem
from modpipe.images.picture import KEY_COLOUR, Picture
from modpipe.materials.emissive.methods import Glow, export_tag
from modpipe.materials.looks.look import Look, is_sprite
from modpipe.problems.diagnostics import Diagnostic
from modpipe.problems.errors import BadData
from modpipe.project.settings import Encoding
from modpipe.resolution.manifest import Emissive

RAW_FOLDER = "raw"  # apart, since an original may be a PNG too


class Writer(Struct, frozen=True):
    folder: Folder
    encoding: Encoding
    rgba: bool
    raw: bool
    look: Look | None

    def write(self, subject: Subject) -> tuple[list[Image], list[Diagnostic]]:
        """Nothing is written of an image that is damaged."""
        try:
            frames, details = subject.frames(), subject.details()
            original = subject.raw() if self.raw else None
        except BadData as error:
            return [], [subject.blame(error)]
        numbers, problems, images = subject.numbers(), list[Diagnostic](), list[Image]()
        palette = subject.palette() if subject.needs_palette() else None
        raw = self._write_raw(subject, *original, problems) if original else None
        for number, shown, (picture, glow) in zip(
            numbers or (None,), self.shown(subject, frames), frames, strict=False
        ):
            suffix = "" if number is None else f"#{number}"
            stem = f"{subject.folder}/{subject.stem}{suffix}"
            problems += self.folder.write_png(f"{stem}.png", png.encode(_rgba(shown) if self.rgba else shown))
            image = Image(
                subject.name + suffix,
                subject.kind,
                f"{stem}.png",
                shown.width,
                shown.height,
                subject.origin,
                level=subject.level,
                palette=palette.name if palette else None,
                offset=shown.offset,
                frame=number,
                frames=len(numbers) or None,
                frame_seconds=round(subject.frame_seconds, 4) if numbers else None,
                look=self.look.name if self.look else None,
                emissive=self._write_map(subject, stem, picture, glow, problems) if glow else None,
                raw=None if images else raw,
                details=None if images else details or None,
            )
            images.append(image)
        return images, problems

    def shown(self, subject: Subject, frames: Frames) -> list[Picture]:
        """The frames in the chosen look."""
        if not self.look:
            return [picture for picture, _ in frames]
        palette, sprite = subject.palette(), is_sprite(subject.kind)
        return [
            self.look.apply(picture, glow.mask if glow else None, palette, sprite=sprite)
            for picture, glow in frames
        ]

    def _write_map(
        self, subject: Subject, stem: str, picture: Picture, glow: Glow, problems: list[Diagnostic]
    ) -> Emissive | None:
        if not (pixels := glow.pixels):
            return None
        file = f"{stem}{SUFFIX_OF_ENCODING[self.encoding]}.png"
        drawn = glow.map(picture, self.encoding)
        problems += self.folder.write_png(file, png.encode(drawn, export_tag(drawn)))
        light = subject.light() if glow.method == "light" else None
        return Emissive(file, glow.method, pixels, round(light.intensity, 4) if light else None)

    def _write_raw(
        self, subject: Subject, extension: str, data: bytes, problems: list[Diagnostic]
    ) -> RawFile:
        file = f"{RAW_FOLDER}/{subject.folder}/{subject.stem}.{file_stem(extension.lstrip('.'))}"
        problems += self.folder.write(file, data)
        return RawFile(file, hashlib.sha256(data).hexdigest())


def _rgba(picture: Picture) -> Picture:
    return (
        replace(picture, palette=_clear_holes(picture.palette)) if picture.mode == "P" else picture
    ).rgba()


@lru_cache(maxsize=64)
def _clear_holes(entries: bytes) -> bytes:
    """A hole has whatever colour the palette holds there. Only the key colour has a meaning."""
    colours = (entries[start : start + 4] for start in range(0, len(entries), 4))
    return b"".join(one if one[3] or one[:3] == bytes(KEY_COLOUR) else bytes(4) for one in colours)
