"""`preview --out`: the same page, as files that open from disk."""

import os
import re
from collections.abc import Iterator
from typing import Unpack

import msgspec
from msgspec import Struct

from modpipe.builds.build import Builder
from modpipe.files.cache import Cache
from modpipe.files.disk import is_inside
from modpipe.files.output_folder import OutputFolder
from modpipe.files.ownership import PREVIEW_FOLDER, PREVIEW_PAGE
from modpipe.files.workers import Progress, each
from modpipe.files.writing import write_file
from modpipe.materials.loader import BadImage
from modpipe.previews import page_files
from modpipe.previews.catalog import Catalog
from modpipe.previews.documents import Detail, FrameInfo, LevelView
from modpipe.previews.render import Renderer, View
from modpipe.problems.diagnostics import Diagnostic, diagnose, tidy
from modpipe.problems.errors import BadData, ModpipeError, out_of_memory
from modpipe.project.mappings import MISSION
from modpipe.project.paths import mod_folder
from modpipe.project.settings import Options, StrPath
from modpipe.resolution.resolution import Resolution

_ART = f"{PREVIEW_FOLDER}/art"
_OWN_PICTURE = re.compile(r"[0-9a-f]{24}-[0-9]+-(thumb|full|glow|bloom|halo|cartoon|cartoon-glow)\.png")


class SavedPreview(Struct, frozen=True):
    """`index` is the file to open."""

    index: str
    pictures: int
    diagnostics: list[Diagnostic]


def save_preview(
    mod: StrPath,
    out: StrPath,
    *,
    game_art: bool = False,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> SavedPreview:
    """Writes `index.html` and the folder `modpipe-preview` into `out`. The game's art needs `game_art`."""
    folder, out = mod_folder(mod), os.path.abspath(out)
    site = OutputFolder(out, "preview")
    site.read_record()
    if is_inside(os.path.realpath(out).lower(), os.path.join(os.path.realpath(folder), "textures").lower()):
        message = f"In {out} the page's pictures would be taken for textures."
        raise ModpipeError(message, "Choose another folder with --out.")
    renderer = Renderer(Cache(folder))
    catalog = Catalog(Builder(folder, None, options).run(progress), renderer, game_art=game_art)
    levels = {level: catalog.level(level) for level in catalog.resolution.levels}
    details = _details(catalog, levels, progress)
    with site.held():
        art = site.subfolder(_ART)
        names, failures = _write_pictures(catalog, renderer, details, art, progress)
        diagnostics = tidy([*catalog.overview.diagnostics, *failures])
        overview = msgspec.structs.replace(catalog.overview, diagnostics=diagnostics)
        # As lists of pairs, since a texture may be called `__proto__`.
        saved = {"overview": overview, "levels": list(levels.items()), "details": details}
        data = _without_private_paths(msgspec.json.encode(saved).decode(), catalog.resolution)
        files = {name: page_files.read(name) for name in ("style.css", "icon.svg")}
        files |= {"page.js": page_files.joined_script(), "data.js": f"globalThis.savedPreview = {data};\n"}
        for name, text in files.items():
            site.write(f"{PREVIEW_FOLDER}/{name}", text.encode())
        site.write(site.record, _index().encode())
        site.prune(PREVIEW_FOLDER)
        if stuck := site.prune(_ART, _OWN_PICTURE.fullmatch, names):
            raise stuck[0]  # it may be the game's art, which must not be published
    return SavedPreview(site.path_of(site.record), len(names), diagnostics)


def _index() -> str:
    policy = page_files.policy("'self' file:")
    scripts = "".join(
        f'<script defer src="{PREVIEW_FOLDER}/{name}.js"></script>' for name in ("data", "page")
    )
    return (
        page_files.read(PREVIEW_PAGE)
        .replace("<title>", f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n<title>')
        .replace('href="./', f'href="{PREVIEW_FOLDER}/')
        .replace('<script type="module" src="./main.js"></script>', scripts)
    )


def _details(catalog: Catalog, levels: dict[str, LevelView], progress: Progress | None) -> list[Detail]:
    """The mission's, and a level's where it has something else to say. The page falls back on the former."""
    wanted = {(card.key, MISSION) for card in catalog.overview.mission}
    for summary in catalog.overview.levels:
        level = summary.id
        own = {card.key for card in summary.own}.union(catalog.resolution.sources.affected(level))
        animated = {key for group in catalog.game.animations() if own & {*group.keys} for key in group.keys}
        wanted.update((key, level) for key in own | animated if catalog.has(level, key))
        for card in levels[level].cards:
            is_alike = catalog.has(MISSION, card.key) and catalog.card(card.key, MISSION) == card
            wanted.add((card.key, MISSION if is_alike else level))
    details = []
    for key, level in sorted(wanted):  # not in workers: the catalog must learn of the art that they name
        details.append(catalog.detail(key, level))
        if progress:
            progress("Explaining textures", len(details), len(wanted))
    return details


def _write_pictures(
    catalog: Catalog, renderer: Renderer, details: list[Detail], folder: str, progress: Progress | None
) -> tuple[set[str], list[Diagnostic]]:
    """The names written, and what is wrong with the files whose damage showed only now."""

    def write(frame: FrameInfo) -> list[str] | Diagnostic:
        art, names = catalog.arts[frame.art], []
        try:
            for view in _views(frame):
                names.append(f"{frame.art}-{frame.frame}-{view}.png")
                write_file(os.path.join(folder, names[-1]), renderer.draw(art, frame.frame, view))
        except BadData as error:
            file = error.file.shown if isinstance(error, BadImage) else frame.name
            message = f"{file.rpartition('/')[2]} cannot be used: {error}."
            hint = "Save it again from your paint program, as dds, png or tga."
            return diagnose("broken-image", file, message, hint)
        except MemoryError:
            raise out_of_memory(frame.name) from None
        return names

    frames = {
        (frame.art, frame.frame): frame for detail in details for frame in (*detail.after, *detail.before)
    }
    outcomes = each(write, list(frames.values()), progress, "Writing pictures")
    names = {name for outcome in outcomes if isinstance(outcome, list) for name in outcome}
    return names, [outcome for outcome in outcomes if isinstance(outcome, Diagnostic)]


def _views(frame: FrameInfo) -> Iterator[View]:
    yield from ("full", "cartoon")
    if frame.frame == 0:
        yield "thumb"
    if frame.lit:
        yield from ("glow", "cartoon-glow", "halo")


def _without_private_paths(json: str, resolution: Resolution) -> str:
    """Of each folder of the author's that the page might name, only the last part stays."""
    mod = resolution.mod
    folders = {mod.folder, mod.game_folder, *resolution.sources.folders.by_path}
    folders.update(
        os.path.dirname(os.path.realpath(f.path)) for f in resolution.files.values() if not f.trusted
    )
    parents = {os.path.dirname(folder) for folder in folders if not folder.startswith(mod.folder + os.sep)}
    spellings = {
        msgspec.json.encode(spelling).decode()[1:-1]
        for parent in (*parents, os.path.expanduser("~"))
        if os.path.dirname(parent) != parent
        for spelling in (parent, parent.replace(os.sep, "/"))
    }
    pattern = "|".join(map(re.escape, sorted(spellings, key=lambda spelling: (-len(spelling), spelling))))
    return re.sub(rf"(?i)(?<![\w./-])(?:{pattern})(?=/|\\\\)", "\u2026", json) if spellings else json
