"""`export`: a game's or mod's images as PNG, with emissive maps."""

import os
from collections.abc import Collection, Sequence
from typing import Unpack, get_args

from modpipe.exports.folder import Folder
from modpipe.exports.images import RAW_FOLDER, Writer
from modpipe.exports.listing import Exported as Exported
from modpipe.exports.listing import Image, Playable, in_order, merged, read_earlier
from modpipe.exports.selection import select
from modpipe.exports.sources import open_contents
from modpipe.exports.subject import Contents, Subject
from modpipe.files.workers import Progress, each, out_of_memory
from modpipe.files.writing import locked, make_subfolder, remove_temporary, write_file, writing_to
from modpipe.games.protocol import Kind
from modpipe.materials.looks.look import Look
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.problems.errors import ModpipeError
from modpipe.problems.wording import count, listed
from modpipe.project.settings import Options, StrPath
from modpipe.resolution import manifest


def export(
    source: StrPath,
    out: StrPath,
    names: Sequence[str] = (),
    *,
    kinds: Collection[Kind] = (),
    level: str | int | None = None,
    rgba: bool = False,
    raw: bool = False,
    sheet: bool = False,
    animated: bool = False,
    look: Look | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Exported:
    """Writes `KIND/NAME.png`, `NAME_mtl.png` beside it, and `manifest.json` into `out`.

    `names` may hold globs. A file in `out` that somebody has changed is kept and reported.
    """
    if unknown := set(kinds).difference(get_args(Kind)):
        raise ModpipeError(f"{min(unknown)} is no kind.", f"Choose from {listed(get_args(Kind))}.")
    out = os.path.abspath(out)
    contents = open_contents(source, out, level, options)
    file = os.path.basename(os.path.abspath(source))
    subjects, problems = select(contents, [names] if isinstance(names, str) else names, kinds, level, file)
    subjects = _with_palettes(subjects, look, file, problems)
    with writing_to(out):
        manifest.read_own(out, "export")
        os.makedirs(out, exist_ok=True)
        with locked(make_subfolder(out, ".modpipe")):
            remove_temporary(out)
            earlier = read_earlier(out)
            originals = (image.raw for image in earlier.images if image.raw) if earlier else ()
            folder = Folder(out, {original.file: original.sha256 for original in originals})
            writer = Writer(folder, contents.encoding, rgba, raw, look)
            try:
                result = _write_all(
                    contents, subjects, writer, progress, problems, animated=animated, sheet=sheet
                )
            except MemoryError:
                raise out_of_memory("this export") from None
            write_file(os.path.join(out, manifest.FILE_NAME), manifest.to_json(merged(result, earlier, out)))
    return result


def _with_palettes(
    subjects: list[Subject], look: Look | None, file: str, problems: list[Diagnostic]
) -> list[Subject]:
    """Leaves out those that lack their colours, or the colormap for shading. Neither is ever guessed."""
    shading = look is not None and look.name.startswith("shade")
    lacking: dict[str, list[str]] = {"palette": [], "colormap": []}
    usable = []
    for subject in subjects:
        palette = subject.palette()
        if not palette and subject.needs_palette():
            lacking["palette"].append(subject.name)
        elif shading and not (palette and palette.shades):
            lacking["colormap"].append(subject.name)
        else:
            usable.append(subject)
    hints = {
        "palette": "Give the game's folder with --game-dir, or a palette file with --palette.",
        "colormap": "Shading needs the game's own data: give its folder with --game-dir.",
    }
    for what, names in lacking.items():
        if names:
            message = f"There is no {what} for {count(len(names), 'image')}: {listed(names, 4)}."
            problems.append(diagnose("no-palette", file, message, hints[what]))
    return usable


def _write_all(
    contents: Contents,
    subjects: list[Subject],
    writer: Writer,
    progress: Progress | None,
    problems: list[Diagnostic],
    *,
    animated: bool,
    sheet: bool,
) -> Exported:
    exported = _write_images(contents, subjects, writer, progress, problems)
    playables: list[Playable] = []
    sheets: list[str] = []
    if animated:
        from modpipe.exports.animations import write_animations

        playables, found = write_animations(contents, list(exported), writer, progress)
        problems += found
    if sheet:
        from modpipe.exports.sheets import write_sheets

        sheets, found = write_sheets(list(exported.items()), writer, progress)
        problems += found
    images = in_order(image for frames in exported.values() for image in frames)
    game = contents.game.traits.id
    return Exported(1, game, contents.report(problems), images, in_order(playables), sheets)


def _write_images(
    contents: Contents,
    subjects: list[Subject],
    writer: Writer,
    progress: Progress | None,
    problems: list[Diagnostic],
) -> dict[Subject, list[Image]]:
    folders = {subject.folder for subject in subjects}
    writer.folder.prepare([*folders, *(f"{RAW_FOLDER}/{folder}" for folder in folders if writer.raw)])
    met = contents.game.problems

    def write(subject: Subject) -> tuple[list[Image], list[Diagnostic]]:
        known = len(met)
        images, found = writer.write(subject)
        return images, found + met[known:]  # what the game meets in a forked worker would be lost

    outcomes = each(write, subjects, progress, "Exporting")
    problems += [problem for _, found in outcomes for problem in found]
    return {subject: images for subject, (images, _) in zip(subjects, outcomes, strict=True) if images}
