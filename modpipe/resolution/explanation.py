"""Every line and file that was considered for one texture, and why each won or lost."""

import os
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from modpipe.files.text import fold
from modpipe.problems.diagnostics import Diagnostic, tidy
from modpipe.project.mappings import MISSION
from modpipe.resolution.image_folders import ImageFile, ImageFolder
from modpipe.resolution.layers import SectionLayer, Source
from modpipe.resolution.manifest import Entry, Via
from modpipe.resolution.resolution import Resolution
from modpipe.resolution.sources import Sources
from modpipe.resolution.texture import Texture


class Candidate(Struct, frozen=True):
    """A file that fits, or a folder in which none does."""

    file: str
    outcome: Literal["won", "lost", "absent"]
    reason: str


class SourceVerdict(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """One source. `text` is the line as typed, or says what the source is."""

    via: Via
    layer: str | None = None
    line: int | None = None
    text: str
    outcome: Literal["won", "lost", "other-level"]
    reason: str
    candidates: list[Candidate]


class Explanation(Struct, frozen=True):
    """`result` is None if nothing applies in this level and there is no game data."""

    texture: str
    level: str
    result: Entry | None
    steps: list[SourceVerdict]
    diagnostics: list[Diagnostic]


def explanation(resolution: Resolution, key: str, level: str) -> Explanation:
    sources, mod = resolution.sources, resolution.mod
    texture = resolution.texture(key, level)
    lines = sources.own.lines_for(key)
    steps = list(_verdicts(sources, texture, level)) if texture else []
    for line in lines:
        if line.section not in (level, MISSION):
            reason = f"it applies only in {line.section}"
            steps.append(
                SourceVerdict(
                    via="level",
                    line=line.number,
                    text=line.text,
                    outcome="other-level",
                    reason=reason,
                    candidates=[],
                )
            )
    numbers = {line.number for line in lines}
    about_lines = [d for d in mod.mappings.diagnostics if d.line in numbers or d.severity == "error"]
    diagnostics = tidy([*about_lines, *(texture.problems if texture else ())], mod.settings.ignore)
    return Explanation(key, level, texture.entry() if texture else None, steps, diagnostics)


def _verdicts(sources: Sources, texture: Texture, level: str) -> Iterator[SourceVerdict]:
    winner = texture.source
    for source in sources.ranked(texture.key, level):
        if source.layer.title == winner.layer.title:
            yield _verdict(source, texture, won=True, reason=_why_won(texture))
        else:
            yield _verdict(source, texture, won=False, reason=f"{winner.layer.title} comes first")
        if isinstance(layer := source.layer, SectionLayer) and layer.index and (own := source.line):
            for line in reversed(layer.index.lines_for(texture.key)):
                if line.section == own.section and line is not own:
                    reason = f"line {own.number} in the same section overrules it"
                    yield _verdict(layer.source_of(line), texture, won=False, reason=reason)


def _why_won(texture: Texture) -> str:
    if texture.status == "stock":
        return "nothing replaces it"
    if texture.status == "replaced":
        return f"{texture.source.layer.title} is the best source there is"
    return f"it comes first, although its replacement is {texture.status}; nothing falls back"


def _verdict(source: Source, texture: Texture, won: bool, reason: str) -> SourceVerdict:
    origin = f" ({source.art.origin})" if source.art else ""
    return SourceVerdict(
        via=source.layer.via,
        layer=source.layer_name,
        line=source.line.number if source.line else None,
        text=source.line.text if source.line else source.layer.title + origin,
        outcome="won" if won else "lost",
        reason=reason,
        candidates=list(_candidates(source, texture, won)),
    )


def _candidates(source: Source, texture: Texture, won: bool) -> Iterator[Candidate]:
    stem = fold(source.stem)
    if source.typed_folder and not source.typed_folder.found:
        yield Candidate(source.typed_folder.text + source.stem, "absent", "the folder was not found")
    for folder in source.folders:
        if not folder.holds(stem):
            yield Candidate(f"{folder.shown}/{source.stem}", "absent", "no dds, png or tga of that name")
        for number in None, *sorted(folder.frames.get(stem, ())):
            for file in folder.images.get(stem if number is None else f"{stem}#{number}", ()):
                lost = Candidate(file.shown, "lost", "its source lost")
                yield _candidate(file, number, folder, texture) if won else lost


def _candidate(file: ImageFile, number: int | None, folder: ImageFolder, texture: Texture) -> Candidate:
    pick = next((pick for pick in texture.picks if pick.number == number), None)
    if pick and pick.file is file:
        role = "the picture" if number is None else f"frame {number}"
        return Candidate(
            file.shown, "won", f"a film strip of {len(texture.rects)} frames" if texture.rects else role
        )
    if not pick and texture.rects and number is not None:
        reason = "the film strip supplies all frames"
    elif not pick:
        reason = "the texture is animated" if number is None else "the texture is a still"
    elif pick.folder is not folder:
        reason = f"an earlier folder, {pick.folder.shown}, has it"
    elif pick.file.rank < file.rank:
        reason = f"{pick.file.path[-3:].lower()} beats {file.path[-3:].lower()} in one folder"
    else:
        reason = f"{os.path.basename(pick.file.path)} is the better match in letter case"
    return Candidate(file.shown, "lost", reason)
