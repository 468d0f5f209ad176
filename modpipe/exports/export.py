"""`export`: a game's or mod's images as PNG, with emissive maps."""

import os
from collections.abc import Collection, Sequence
from typing import Unpack, get_args

from modpipe.exports.folder import SealedFolder
from modpipe.exports.images import RAW_FOLDER, Writer
from modpipe.exports.items import Contents, Item
from modpipe.exports.listing import Exported as Exported
from modpipe.exports.listing import Image, Playable, in_order, merged, read_earlier
from modpipe.exports.selection import select
from modpipe.exports.sources import open_contents
from modpipe.files.cache import Cache
from modpipe.files.output_folder import OutputFolder
from modpipe.files.workers import Progress, each
from modpipe.games.protocol import Kind
from modpipe.materials.looks.look import Look
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.problems.errors import ModpipeError, needing_memory
from modpipe.problems.wording import count, listed
from modpipe.project.paths import folder_meant
from modpipe.project.settings import Options, StrPath
from modpipe.resolution.manifest import to_json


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
    cache = Cache(os.path.abspath(folder_meant(source)))
    contents = open_contents(source, out, level, options, cache)
    file = os.path.basename(os.path.abspath(source))
    items, problems = select(contents, [names] if isinstance(names, str) else names, kinds, level, file)
    items = _with_palettes(items, look, file, problems)
    folder = OutputFolder(out, "export")
    with folder.held(), needing_memory("this export"):
        earlier = read_earlier(folder)
        originals = (image.raw for image in earlier.images if image.raw) if earlier else ()
        sealed = SealedFolder(folder, {original.file: original.sha256 for original in originals})
        writer = Writer(sealed, cache, contents.encoding, rgba, raw, look)
        result = _write_all(contents, items, writer, progress, problems, animated=animated, sheet=sheet)
        folder.write(folder.record, to_json(merged(result, earlier, out)))
    cache.save()
    return result


def _with_palettes(items: list[Item], look: Look | None, file: str, problems: list[Diagnostic]) -> list[Item]:
    """Leaves out those that lack their colours, or the colormap for shading. Neither is ever guessed."""
    shading = look is not None and look.name.startswith("shade")
    lacking: dict[str, list[str]] = {"palette": [], "colormap": []}
    usable = []
    for item in items:
        palette = item.palette
        if not palette and item.needs_palette:
            lacking["palette"].append(item.name)
        elif shading and not (palette and palette.shades):
            lacking["colormap"].append(item.name)
        else:
            usable.append(item)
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
    items: list[Item],
    writer: Writer,
    progress: Progress | None,
    problems: list[Diagnostic],
    *,
    animated: bool,
    sheet: bool,
) -> Exported:
    exported = _write_images(contents, items, writer, progress, problems)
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
    items: list[Item],
    writer: Writer,
    progress: Progress | None,
    problems: list[Diagnostic],
) -> dict[Item, list[Image]]:
    folders = {item.folder for item in items}
    writer.folder.prepare([*folders, *(f"{RAW_FOLDER}/{folder}" for folder in folders if writer.raw)])
    met = contents.game.problems

    def write(item: Item) -> tuple[list[Image], list[Diagnostic]]:
        known = len(met)
        images, found = writer.write(item)
        return images, found + met[known:]  # what the game meets in a forked worker would be lost

    outcomes = each(write, items, progress, "Exporting", lambda item: item.material.weight)
    problems += [problem for _, found in outcomes for problem in found]
    return {item: images for item, (images, _) in zip(items, outcomes, strict=True) if images}
