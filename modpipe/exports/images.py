"""One image's files: a PNG for each frame, the maps beside them, and the original."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache, partial

from msgspec import Struct
from msgspec.structs import replace

from modpipe.exports.folder import SealedFolder
from modpipe.exports.items import Item
from modpipe.exports.listing import ExportedImage, RawFile
from modpipe.files.cache import Cache
from modpipe.files.workers import Progress, Stages, each
from modpipe.games.protocol import Game
from modpipe.images import png
from modpipe.images.channels import CHANNEL_OF_SUFFIX, SUFFIX_OF_ENCODING, Encoding
from modpipe.images.names import file_stem
from modpipe.images.picture import KEY_COLOUR, Picture
from modpipe.materials.emissive.methods import export_tag
from modpipe.materials.loader import Loader
from modpipe.materials.looks.look import Look
from modpipe.materials.material import FramePixels
from modpipe.materials.other_maps import other_map_files
from modpipe.materials.unpainted import origin_tag
from modpipe.problems.diagnostics import Diagnostic
from modpipe.problems.errors import BadData
from modpipe.resolution.manifest import Emissive, OtherMap

RAW_FOLDER = "raw"  # apart, since an original may be a PNG too


class _Decoded(Struct, frozen=True):
    """All that is needed to write an item. It has no frames if it is damaged."""

    item: Item
    problems: list[Diagnostic]
    frames: Sequence[FramePixels] = ()
    other_maps: Sequence[dict[str, bytes]] = ()
    details: Mapping[str, object] = {}
    original: tuple[str, bytes] | None = None


class ImageWriter(Struct, frozen=True):
    folder: SealedFolder
    cache: Cache
    encoding: Encoding
    rgba: bool
    raw: bool
    look: Look | None
    progress: Progress | None

    def write_all(
        self, items: list[Item], game: Game
    ) -> tuple[dict[Item, list[ExportedImage]], list[Diagnostic]]:
        folders = {item.folder for item in items}
        self.folder.prepare([*folders, *(f"{RAW_FOLDER}/{folder}" for folder in folders if self.raw)])
        work = Stages(partial(self._decode, game), self._write)
        outcomes = each(work, items, self.progress, "Exporting", lambda item: item.material.weight)
        exported = {item: images for item, (images, _) in zip(items, outcomes, strict=True) if images}
        return exported, [problem for _, found in outcomes for problem in found]

    def _decode(self, game: Game, item: Item) -> _Decoded:
        """The game's new problems are handed back, since a forked worker's copy of it is thrown away."""
        material, loader, known = item.material, Loader(self.cache), len(game.problems)
        try:
            frames, details = list(material.frames(loader)), item.details()
            others = [other_map_files(material, number, loader) for number in range(material.count)]
            original = material.original(loader) if self.raw else None
        except BadData as error:
            return _Decoded(item, [item.blame(error), *game.problems[known:]])
        return _Decoded(item, game.problems[known:], frames, others, details, original)

    def _write(self, decoded: _Decoded) -> tuple[list[ExportedImage], list[Diagnostic]]:
        item, frames, problems = decoded.item, decoded.frames, decoded.problems
        numbers, images = item.numbers, list[ExportedImage]()
        palette = item.palette if item.needs_palette else None
        raw = self._write_raw(item, *decoded.original, problems) if decoded.original else None
        for number, shown, frame, maps in zip(
            numbers or (None,), self._with_look(item, frames), frames, decoded.other_maps, strict=False
        ):
            suffix = "" if number is None else f"#{number}"
            stem = f"{item.folder}/{item.stem}{suffix}"
            tag = origin_tag(item.name + suffix if item.asset and not self.look else None)
            problems += self.folder.write_png(
                f"{stem}.png", png.encode(_rgba(shown) if self.rgba else shown, tag)
            )
            image = ExportedImage(
                item.name + suffix,
                item.kind,
                f"{stem}.png",
                shown.width,
                shown.height,
                item.origin,
                level=item.level,
                palette=palette.name if palette else None,
                offset=shown.offset,
                frame=number,
                frames=len(numbers) or None,
                frame_seconds=round(item.frame_seconds, 4) if numbers else None,
                look=self.look.name if self.look else None,
                emissive=self._write_map(item, stem, frame, problems),
                maps=self._write_other_maps(stem, maps, problems) if maps else None,
                raw=None if images else raw,
                details=None if images else decoded.details or None,
            )
            images.append(image)
        return images, problems

    def shown(self, item: Item) -> list[Picture]:
        """The frames as they are exported."""
        return self._with_look(item, item.material.frames(Loader(self.cache)))

    def _with_look(self, item: Item, frames: Iterable[FramePixels]) -> list[Picture]:
        if not self.look:
            return [frame.picture for frame in frames]
        sprite = item.material.sprite
        return [self.look.apply_to(frame.picture, frame.glow, item.palette, sprite) for frame in frames]

    def _write_map(
        self, item: Item, stem: str, frame: FramePixels, problems: list[Diagnostic]
    ) -> Emissive | None:
        if not (glow := frame.glow) or not (pixels := glow.pixels):
            return None
        file = f"{stem}{SUFFIX_OF_ENCODING[self.encoding]}.png"
        drawn = glow.map(self.encoding, lambda: frame.picture)
        problems += self.folder.write_png(file, png.encode(drawn, export_tag(drawn)))
        return Emissive(file, glow.method, pixels, item.material.intensity(glow.method))

    def _write_other_maps(
        self, stem: str, maps: dict[str, bytes], problems: list[Diagnostic]
    ) -> dict[str, OtherMap]:
        for suffix, data in maps.items():
            problems += self.folder.write_png(f"{stem}{suffix}.png", data)
        return {CHANNEL_OF_SUFFIX[suffix].name: OtherMap(f"{stem}{suffix}.png") for suffix in maps}

    def _write_raw(self, item: Item, extension: str, data: bytes, problems: list[Diagnostic]) -> RawFile:
        file = f"{RAW_FOLDER}/{item.folder}/{item.stem}.{file_stem(extension.lstrip('.'))}"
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
