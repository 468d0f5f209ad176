"""`preview --out`: the same page, as files that open from disk."""

import os
import time
from typing import Unpack

import msgspec
from msgspec import Struct

from modpipe.builds.builder import Builder
from modpipe.builds.up_to_date import UpToDate
from modpipe.files.cache import Cache, cache_folder, digest
from modpipe.files.disk import Stamp, is_inside, take_stamp
from modpipe.files.output_folder import OutputFolder
from modpipe.files.ownership import PREVIEW_FOLDER
from modpipe.files.workers import Progress
from modpipe.problems.diagnostics import Diagnostic, tidy
from modpipe.problems.errors import ModpipeError
from modpipe.problems.repeats import first_of_kind
from modpipe.project.paths import mod_folder
from modpipe.project.settings import Options, StrPath

_RETIRED_FILES = {"page.js"}  # which earlier versions wrote


class SavedPreview(Struct, frozen=True):
    """`index` is the file to open."""

    index: str
    pictures: int
    diagnostics: list[Diagnostic]


class _LastRun(Struct, frozen=True):
    """What it returned, and the stamp of each file that it left."""

    result: SavedPreview
    stamps: dict[str, Stamp | None]


def save_preview(
    mod: StrPath,
    out: StrPath,
    *,
    game_art: bool = False,
    merge: bool = False,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> SavedPreview:
    """Writes `index.html` and the folder `modpipe-preview` into `out`.

    The game's art needs `game_art`, and that of the mod's bases needs `merge`.
    """
    folder, site = mod_folder(mod), OutputFolder(os.fspath(out), "preview")
    site.read_record()
    textures = os.path.join(os.path.realpath(folder), "textures")
    if is_inside(os.path.realpath(site.path).lower(), textures.lower()):
        message = f"In {site.path} the page's pictures would be taken for textures."
        raise ModpipeError(message, "Choose another folder with --out.")
    # The page is handed on to other people, so the record of the author's files lies in the cache.
    record = os.path.join(cache_folder("content"), digest((os.fsencode(site.path), game_art, merge)).hex())
    up_to_date = UpToDate(mod, site, options, record)
    if unchanged := up_to_date.unchanged():
        last = msgspec.msgpack.decode(unchanged[1], type=_LastRun)
        if all(take_stamp(site.path_of(name)) == stamp for name, stamp in last.stamps.items()):
            return last.result
    return _save(Builder(folder, None, options), site, game_art, merge, up_to_date, progress)


def _save(
    builder: Builder,
    site: OutputFolder,
    game_art: bool,
    merge: bool,
    up_to_date: UpToDate,
    progress: Progress | None,
) -> SavedPreview:
    from modpipe.previews import page_files, saved_data, saved_pictures
    from modpipe.previews.catalog import Catalog
    from modpipe.previews.level import saved as saved_levels
    from modpipe.previews.render import Renderer

    started, cache = time.time_ns(), Cache(builder.mod_folder)
    built, renderer = builder.run(progress), Renderer(cache)
    catalog = Catalog(built, renderer, game_art=game_art, base_art=merge)
    data = saved_data.gather(catalog, progress)
    with site.held():
        pictures = saved_pictures.PictureWriter(site, catalog, renderer, cache)
        pictures.write(data.frames(), progress)
        levels = saved_levels.LevelWriter(site, catalog, renderer, game_art)
        levels.write(progress)
        data.levels = [msgspec.structs.replace(one, scene=levels.scenes[one.id]) for one in data.levels]
        diagnostics = tidy([*data.overview.diagnostics, *pictures.problems])
        data.overview = msgspec.structs.replace(
            data.overview, diagnostics=diagnostics, first_of_kind=first_of_kind(diagnostics)
        )
        data.thumbnails = pictures.thumbnails
        files = {page_files.DATA_SCRIPT: saved_data.script(data, catalog), **page_files.saved_files()}
        for name, text in files.items():
            site.write(name, text.encode())
        site.prune(PREVIEW_FOLDER, _RETIRED_FILES.__contains__)
        pictures.remove_others()
        levels.remove_others()
        cache.save()
        result = SavedPreview(site.path_of(site.record), len(pictures.stamps), diagnostics)
        if built.is_final and not pictures.problems:
            names = *files, *levels.files, saved_pictures.FOLDER, saved_levels.FOLDER
            others = {name: take_stamp(site.path_of(name)) for name in names}
            last = msgspec.msgpack.encode(_LastRun(result, others | pictures.stamps))
            up_to_date.note(files[site.record].encode(), builder.disks, started, last)
    return result
