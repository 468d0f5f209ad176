"""`export`: a game's or mod's images as PNG, with emissive maps."""

import os
from collections.abc import Collection, Sequence
from typing import Unpack, get_args

from msgspec.structs import replace

from modpipe.exports.folder import SealedFolder
from modpipe.exports.images import ImageWriter
from modpipe.exports.items import Item, SourceContents
from modpipe.exports.listing import Exported as Exported
from modpipe.exports.listing import Playable, SceneFile, merged, read_earlier, sorted_by_file
from modpipe.exports.selection import select, with_palettes
from modpipe.exports.sources import open_contents
from modpipe.files.cache import Cache
from modpipe.files.disk import leads_into
from modpipe.files.output_folder import OutputFolder
from modpipe.files.workers import Progress
from modpipe.games.asset import Kind
from modpipe.images.names import file_stem
from modpipe.materials.looks.look import Look
from modpipe.problems.diagnostics import Diagnostic
from modpipe.problems.errors import ModpipeError, needing_memory
from modpipe.problems.wording import listed
from modpipe.project.paths import folder_meant
from modpipe.project.settings import Options, StrPath
from modpipe.resolution.manifest import to_json

SCENE_FOLDER = "scenes"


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
    scene: bool = False,
    still_stock: bool = False,
    look: Look | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Exported:
    """Writes `KIND/NAME.png`, `NAME_mtl.png` beside it, and `manifest.json` into `out`.

    `names` may hold globs. A file in `out` that somebody has changed is kept and reported.
    `scene` writes `scenes/LEVEL.glb`, and then images only if another argument asks for them.
    `still_stock` takes the game's images for what a mod does not replace.
    """
    if unknown := set(kinds).difference(get_args(Kind)):
        raise ModpipeError(f"{min(unknown)} is no kind.", f"Choose from {listed(get_args(Kind))}.")
    if scene and level is None:
        raise ModpipeError("A scene shows one level.", "Choose it with --level.")
    out = os.path.abspath(out)
    cache = Cache(os.path.abspath(folder_meant(source)))
    contents = open_contents(source, level, options, cache, scene=scene, still_stock=still_stock)
    file = os.path.basename(os.path.abspath(source))
    items: list[Item] = []
    problems: list[Diagnostic] = []
    if not scene or any((names, kinds, rgba, raw, sheet, animated, still_stock, look)):
        _refuse_overlap(out, contents)
        if contents.items or names or not still_stock:  # it is no error that all is painted
            items, problems = select(
                contents, [names] if isinstance(names, str) else names, kinds, level, file
            )
        items = with_palettes(items, look, file, problems)
    scene_data = None
    if scene:
        from modpipe.exports.scenes.scene import scene_file

        scene_data = scene_file(contents, cache, progress, file, problems)
    folder = OutputFolder(out, "export")
    with folder.held(), needing_memory("this export"):
        earlier = read_earlier(folder)
        originals = (image.raw for image in earlier.images if image.raw) if earlier else ()
        sealed = SealedFolder(folder, {original.file: original.sha256 for original in originals})
        writer = ImageWriter(sealed, cache, contents.encoding, rgba, raw, look, progress)
        scenes = [_write_scene(sealed, *scene_data, problems)] if scene_data else []
        result = _write_all(contents, items, writer, animated=animated, sheet=sheet)
        result = replace(result, scenes=scenes, diagnostics=contents.report(problems + result.diagnostics))
        folder.write(folder.record, to_json(merged(result, earlier, out)))
    cache.save()
    return result


def _refuse_overlap(out: str, contents: SourceContents) -> None:
    """Exporting there would change the source's images or add to them."""
    sources = {os.path.normcase(os.path.realpath(folder)) for folder in contents.read_from}
    for kind in get_args(Kind):
        real = os.path.realpath(os.path.join(out, kind))
        if os.path.normcase(real) in sources or (contents.tree and leads_into(real, contents.tree)):
            raise ModpipeError(
                f"Exporting to {out} would write among the source's own pictures.",
                "Choose another folder with -o.",
            )


def _write_scene(folder: SealedFolder, level: str, data: bytearray, problems: list[Diagnostic]) -> SceneFile:
    folder.prepare([SCENE_FOLDER])
    file = f"{SCENE_FOLDER}/{file_stem(level)}.glb"
    problems += folder.write_scene(file, data)
    return SceneFile(level, file)


def _write_all(
    contents: SourceContents, items: list[Item], writer: ImageWriter, *, animated: bool, sheet: bool
) -> Exported:
    exported, problems = writer.write_all(items, contents.game)
    playables: list[Playable] = []
    sheets: list[str] = []
    if animated:
        from modpipe.exports.animations import write_animations

        playables, found = write_animations(contents, list(exported), writer)
        problems += found
    if sheet:
        from modpipe.exports.sheets import write_sheets

        sheets, found = write_sheets(list(exported.items()), writer)
        problems += found
    images = sorted_by_file(image for frames in exported.values() for image in frames)
    return Exported(1, contents.game.traits.id, problems, images, sorted_by_file(playables), sheets)
