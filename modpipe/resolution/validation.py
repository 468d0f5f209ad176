"""From the files picked for a texture to its status, with what is wrong."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress

from modpipe.files.text import fold
from modpipe.games.asset import Asset
from modpipe.images.info import ImageInfo
from modpipe.images.picture import Header, Rect
from modpipe.images.read import EXTENSIONS
from modpipe.problems.diagnostics import Diagnostic, broken_image, diagnose
from modpipe.problems.errors import BadData
from modpipe.problems.wording import count, listed
from modpipe.project.mod import Mod
from modpipe.resolution.choice import Pick
from modpipe.resolution.image_folders import ImageFile, path_problems, same_spelling
from modpipe.resolution.layers import Source
from modpipe.resolution.manifest import Status
from modpipe.resolution.missing import MissingFiles, Problem, padded_frames
from modpipe.resolution.other_maps import frame_maps, hidden_maps
from modpipe.resolution.texture import Texture

MAX_STRIP_FRAMES = 4096

_FLAWS = {
    "empty-alpha": (
        "has an alpha channel that is all zero. It counts as opaque, but a game may show nothing",
        "Save it without alpha. To make a texture invisible, save it as PNG.",
    ),
    "wrong-masks": (
        "is grey, but its header describes other pixels, so a game may refuse it",
        "Save it again, as PNG or as a colour DDS.",
    ),
}


class Validator:
    """`infos` holds each picked file and its maps, by path."""

    def __init__(self, mod: Mod, infos: Mapping[str, ImageInfo]) -> None:
        self._mod = mod
        self._infos = infos
        self._missing = MissingFiles(mod)

    def texture(self, key: str, source: Source, picks: tuple[Pick, ...]) -> Texture:
        asset = self._mod.game.assets.get(key)
        if source.art:
            return Texture(key, "stock" if source.layer.owner == "game" else "replaced", source, (), asset)
        problems: list[Diagnostic] = []
        if source.line and source.typed_folder and source.line.value[0] != "%":
            problems += path_problems(source.mod, source.line, source.typed_folder)
        status: Status = "replaced"
        rects: tuple[Rect, ...] = ()
        if not picks:
            status = "missing"
            problems.append(self._at_source(key, source, *self._missing.problem(key, source, asset)))
        elif picks[0].number is not None:
            if rects := self._strip(source, picks[0], asset):
                picks = picks[:1]
            else:
                found = [self._at_source(key, source, *p) for p in self._frame_problems(source, picks, asset)]
                status = "incomplete" if any(problem.severity == "error" for problem in found) else status
                problems += found
        has_maps = False
        for pick in picks:
            header = self._infos[pick.file.path].header
            if not header:
                status = "broken"
            self._add_file_problems(problems, key, source, pick, header)
            if maps := pick.maps:
                has_maps = True
                problems += (found for file in maps for found in self._content_problems(key, file))
                problems += hidden_maps(key, pick)
        others = frame_maps(picks, len(rects), self._infos) if has_maps else ()
        return Texture(key, status, source, picks, asset, rects, tuple(problems), others)

    def _strip(self, source: Source, first: Pick, asset: Asset | None) -> tuple[Rect, ...]:
        header = self._infos[first.file.path].header
        if not header or first.number != 0 or 1 in first.folder.frames[fold(source.stem)]:
            return ()
        side = header.width
        if header.height % side or not 2 <= header.height // side <= MAX_STRIP_FRAMES:
            return ()
        with suppress(BadData):
            if asset and (size := asset.size())[0] * header.height == size[1] * side:
                return ()  # the game's own frames are that tall, so this is one of them
        return tuple((0, top, side, side) for top in range(0, header.height, side))

    def _frame_problems(
        self, source: Source, picks: tuple[Pick, ...], asset: Asset | None
    ) -> Iterator[Problem]:
        stem, numbers = source.stem, {pick.number or 0 for pick in picks}
        if len(numbers) <= max(numbers):
            absent = [f"{stem}#{n}" for n in range(min(max(numbers), len(numbers) + 9)) if n not in numbers]
            more = max(numbers) + 1 - len(numbers) - len(absent[:9])
            names = ", ".join(absent[:9]) + (f" and {more:,} more" if more else "")
            hint = padded_frames(stem, source.folders) or "Number the frames from #0 with none left out."
            yield "frame-gap", f"The frames of {stem} have a gap: there is no {names}.", hint
        elif asset and len(numbers) != asset.frames:
            message = (
                f"{stem} has {count(len(numbers), 'frame')}, but {asset.key} has {asset.frames} in the game."
            )
            hint = f"Supply {stem}#0 to {stem}#{asset.frames - 1}, or one film strip as {stem}#0."
            yield "too-few-frames" if len(numbers) < asset.frames else "extra-frames", message, hint
        headers = [(pick.file, header) for pick in picks if (header := self._infos[pick.file.path].header)]
        sizes = {f"{header.width}x{header.height}": file.stem for file, header in reversed(headers)}
        if len(sizes) > 1 and not (asset and asset.kind == "sprites"):  # a sprite's frames differ by nature
            examples = listed(
                [f"{name} is {size}" for size, name in sorted(sizes.items(), key=lambda s: s[1])]
            )
            yield "frame-size", f"The frames of {stem} differ in size: {examples}.", "Make them all one size."

    def _add_file_problems(
        self, problems: list[Diagnostic], key: str, source: Source, pick: Pick, header: Header | None
    ) -> None:
        file = pick.file
        if not header or header.flaw or not file.trusted or header.format != EXTENSIONS[file.rank][1:]:
            problems += self._content_problems(key, file)
        if source.line:
            typed = source.stem if pick.number is None else f"{source.stem}#{pick.number}"
            if not same_spelling(typed, file.stem) or not file.path.endswith(EXTENSIONS):
                expected = typed + EXTENSIONS[file.rank]
                message = (
                    f"{expected} is {os.path.basename(file.path)} on disk, so the game may miss it on Linux."
                )
                hint = "Use the same letter case in both, and a lower-case extension."
                problems.append(self._at_source(key, source, "case-mismatch", message, hint))
        for loser in pick.namesakes:
            message = f"{os.path.basename(loser.path)} is hidden by {os.path.basename(file.path)} beside it."
            hint = "dds beats png, and png beats tga. Delete the one that is out of date."
            problems.append(diagnose("shadowed-file", loser.shown, message, hint, texture=key))

    def _content_problems(self, key: str, file: ImageFile) -> Iterator[Diagnostic]:
        info, name = self._infos[file.path], os.path.basename(file.path)
        if not info.header:
            yield broken_image(file.shown, info.error, key)
        elif info.header.format != EXTENSIONS[file.rank][1:]:
            message = f"{name} is really a {info.header.format} file, which the game may refuse."
            hint = f"Rename it to {file.stem}.{info.header.format}."
            yield diagnose("wrong-extension", file.shown, message, hint, texture=key)
        elif info.header.flaw:
            message, hint = _FLAWS[info.header.flaw]
            yield diagnose("flawed-image", file.shown, f"{name} {message}.", hint, texture=key)
        if not file.trusted:
            folder = self._mod.shown(os.path.dirname(os.path.realpath(file.path)))
            message = (
                f"{name} lies outside the trusted folders, so it is not shown, packed or made into a map."
            )
            hint = f"If you trust it, add --allow with the path of the folder {folder}."
            yield diagnose("untrusted-path", file.shown, message, hint, texture=key)

    def _at_source(self, key: str, source: Source, rule: str, message: str, hint: str) -> Diagnostic:
        if source.line:
            return diagnose(rule, source.mod.mappings_file, message, hint, source.line.number, key)
        folder = next(folder for folder in source.folders if folder.holds(source.stem))
        return diagnose(rule, folder.first_file(source.stem).shown, message, hint, texture=key)
