"""`pack`: a mod in its engine's own layout, complete in itself and the same every time."""

import os
from collections.abc import Iterator
from contextlib import nullcontext
from typing import Unpack

from msgspec import Struct
from msgspec.structs import replace

from modpipe.checks.problems import full_report
from modpipe.files.cache import Cache
from modpipe.files.ownership import PACK_RECORD
from modpipe.files.text import fold
from modpipe.files.workers import Progress
from modpipe.images.info import ImageInfo
from modpipe.images.names import file_stem
from modpipe.images.picture import Format
from modpipe.materials.library import open_library
from modpipe.materials.loader import InputFile
from modpipe.materials.looks.look import Look
from modpipe.packs.destination import check_destination, open_sink
from modpipe.packs.extra_files import GAMES, ExtraFiles, LeftOut
from modpipe.packs.jobs import Job, Member
from modpipe.packs.layout import Layout
from modpipe.packs.names import composed, is_portable
from modpipe.packs.options import PackOptions, TargetName
from modpipe.packs.other_maps import lone_maps, report_unused_maps
from modpipe.packs.record import pack_manifest, video_memory
from modpipe.packs.sink import Sink
from modpipe.packs.stack import open_mod
from modpipe.packs.targets import Target, find_target, install_steps, last_jobs
from modpipe.packs.useful_files import FOR_PLAYER, is_document
from modpipe.packs.writer import PackWriter
from modpipe.problems.diagnostics import Diagnostic, diagnose, has_errors, tidy
from modpipe.problems.errors import ModpipeError
from modpipe.project.mappings import MISSION
from modpipe.project.mod import Mod
from modpipe.project.settings import Options, StrPath
from modpipe.resolution.manifest import to_json
from modpipe.resolution.sources import Sources


class PackedFile(Struct, frozen=True, gc=False):
    """`file` is a path from the pack's root, and `source` one from the game folder."""

    file: str
    bytes: int
    source: str | None
    why: str


class Packed(Struct, frozen=True, kw_only=True):
    """With errors nothing is `written`. `converted` counts the conversions that the cache did not have."""

    mod: str
    target: TargetName
    written: bool = False
    archive_bytes: int | None = None
    converted: int = 0
    files: list[PackedFile] = []
    other_files: list[str] = []  # what ships besides the textures, by its path in the mod
    left_out: list[LeftOut] = []
    install: list[str] = []
    video_memory: dict[str, int] = {}
    diagnostics: list[Diagnostic]


def pack(
    mod: StrPath,
    out: StrPath,
    *,
    target: TargetName | None = None,
    name: str | None = None,
    format: Format | None = None,
    max_size: int | None = None,
    level: str | int | None = None,
    look: Look | str | None = None,
    emissive: bool = False,
    bc7: bool = False,
    merge: bool = False,
    dry_run: bool = False,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Packed:
    """Writes a zip if `out` ends in .zip, .pk3 or .gobx, and otherwise a folder."""
    opened, engine = _open(mod, target, options)
    sources = Sources(opened, engine.reads_level_art)
    wanted = PackOptions(
        engine,
        composed(engine.default_name(opened) if name is None else name),
        name is not None,
        format or ("dds" if bc7 else engine.default_format),
        max_size,
        None if level is None else sources.level(level),
        _look(look),
        emissive or engine.map_encoding is not None,
        bc7,
        merge,
    )
    _validate(wanted)
    # Without game data, the level asked for may be one that the mod never mentions.
    levels = list(dict.fromkeys([*sources.levels, wanted.level or MISSION]))
    cache = Cache(opened.folder, writable=not dry_run)
    library = open_library(sources, levels, cache, progress)
    diagnostics = full_report(library)
    if not merge:  # a base's faults are no reason to hold back the mod's own files
        diagnostics = [problem for problem in diagnostics if not opened.is_in_base(problem.file)]
    for problem in diagnostics:
        if problem.rule == "not-a-mod":  # all that is in it would come along, be it a home folder
            raise ModpipeError(problem.message, problem.hint)
    if has_errors(diagnostics):
        return Packed(mod=opened.name, target=engine.name, diagnostics=diagnostics)

    layout, path = Layout(library, wanted), os.path.abspath(out)
    engine.lay_out(layout)
    check_destination(path, layout)
    extras = _add_extra_files(layout, path)
    engine.arrange(layout)
    extras.withdraw(layout.superseded)
    layout.jobs.sort(key=lambda job: job.members[0].name)
    layout.problems += _name_problems(layout)
    # Silencing an error would not make the pack whole.
    silenced = set(opened.settings.ignore) - {"cannot-pack"}
    diagnostics = tidy([*diagnostics, *layout.problems], silenced)
    result = Packed(
        mod=opened.name,
        target=engine.name,
        other_files=[extra.name for extra in extras.shipped],
        left_out=extras.left_out,
        diagnostics=diagnostics,
    )
    if has_errors(diagnostics):
        return result
    with nullcontext(Sink()) if dry_run else open_sink(path, layout) as sink:
        result = _write(
            layout, engine, extras, sink, progress, replace(result, install=install_steps(layout, engine))
        )
    return replace(result, written=not dry_run and not has_errors(result.diagnostics))


def _open(folder: StrPath, name: str | None, options: Options) -> tuple[Mod, Target]:
    mod = open_mod(folder, options)
    game = mod.game
    target = find_target(name or game.traits.pack_target)
    if target.game == game.traits.id:
        return mod, target
    if options.get("game") or mod.settings.game or game.assets:
        hint = f"Use --target {game.traits.pack_target}, or name the game with --game {target.game}."
        raise ModpipeError(f"The target {target.name} is not for {game.traits.title}.", hint)
    return open_mod(folder, {**options, "game": target.game}), target  # nothing else says which game it is


def _look(look: Look | str | None) -> Look | None:
    name = look.name if isinstance(look, Look) else look
    if name not in (None, "cartoon"):
        raise ModpipeError(f"The look {name} cannot be baked into a pack.", "Use cartoon.")
    return Look("cartoon") if name else None


def _validate(wanted: PackOptions) -> None:
    target = wanted.target
    if target.in_mods_folder and ("/" in wanted.name or not is_portable(wanted.name)):
        message = f"The mod's name, {wanted.name}, is not legal for a folder on Windows."
        raise ModpipeError(message, "Give the pack another with --name.")
    if not target.formats and (wanted.format or wanted.max_size):
        message = f"The target {target.name} has a format and sizes of its own."
        raise ModpipeError(message, "Leave out --format, --bc7 and --max-size.")
    if wanted.format and wanted.format not in target.formats:
        hint = f"Choose from {', '.join(target.formats)}."
        raise ModpipeError(f"The target {target.name} does not read {wanted.format}.", hint)
    if wanted.bc7 and wanted.format != "dds":
        raise ModpipeError("BC7 is a kind of DDS.", "Use --format dds, or leave out --bc7.")
    if wanted.bc7 and not target.reads_bc7:
        raise ModpipeError(f"The target {target.name} does not read BC7.", "Use --format dds without --bc7.")
    if wanted.max_size is not None and wanted.max_size < 1:
        raise ModpipeError(f"{wanted.max_size} is no size.", "Give the longest side in pixels, such as 256.")


def _add_extra_files(layout: Layout, out: str) -> ExtraFiles:
    mod, level = layout.mod, layout.options.level
    used = {file.path for job in layout.jobs for file in job.inputs}
    reasons = dict.fromkeys(
        layout.resolution.files, f"not used in {level}" if level else "shadowed or unused"
    )
    reasons |= dict.fromkeys(report_unused_maps(layout), "a map that the engine cannot use")
    reasons |= dict.fromkeys(lone_maps(layout), "a map without its image")
    reasons |= {file.path: GAMES for texture in layout.stock.values() for file in texture.files}
    reasons |= {base.path: "a base" for base in mod.bases}
    reasons[out] = "the pack itself"
    if mod.mappings_path and any(job.members[0].source == mod.mappings_file for job in layout.jobs):
        used.add(mod.mappings_path)
    extras = ExtraFiles(mod, used, reasons)
    if layout.options.merge:
        _merge_other_files(layout, extras, used, reasons)
    layout.problems += extras.problems
    for extra in extras.shipped:
        member, stamp = (
            Member(layout.root + extra.name, mod.shown(extra.path), extra.why),
            mod.disk.stamp(extra.path),
        )
        file = InputFile(extra.path, member.source, "", ImageInfo(None))
        layout.jobs.append(Job((member,), file, stamp[0] if stamp else 0))
    return extras


def _merge_other_files(layout: Layout, extras: ExtraFiles, used: set[str], reasons: dict[str, str]) -> None:
    """Each base's readme and licence get a folder. Of two files for the game, the higher layer's wins."""
    taken = {fold(extra.name) for extra in extras.shipped}
    for base in layout.mod.bases:
        found = ExtraFiles(base, used, reasons)
        extras.problems += [problem for problem in found.problems if problem.severity == "error"]
        for extra in found.shipped:
            if is_document(extra.name) or extra.why == FOR_PLAYER:
                extra = replace(extra, name=f"licences/{file_stem(base.name)}/{extra.name}")
            if fold(extra.name) not in taken:
                taken.add(fold(extra.name))
                extras.shipped.append(extra)


def _name_problems(layout: Layout) -> Iterator[Diagnostic]:
    members = [member for job in layout.jobs for member in job.members]
    paths = {name.rpartition("/")[0] for name in (fold(member.name) for member in members)}
    folders = {path[:end] for path in paths for end, sign in enumerate(path + "/") if sign == "/"}
    taken = {fold(layout.root + PACK_RECORD): "the pack's record", **dict.fromkeys(folders, "a folder")}
    for member in members:
        if not is_portable(member.name):
            message = f"{member.name} is not a legal path on Windows, or has an invisible character."
            yield diagnose("cannot-pack", member.source, message, "Rename or exclude it.")
        elif other := taken.get(fold(member.name)):
            message = f"{member.name} would have the same name as {other}, letter case aside."
            yield diagnose("cannot-pack", member.source, message, "Rename or exclude one of the two.")
        taken[fold(member.name)] = f"the file from {member.source}"


def _write(
    layout: Layout, target: Target, extras: ExtraFiles, sink: Sink, progress: Progress | None, result: Packed
) -> Packed:
    cache = layout.library.cache
    writer = PackWriter(layout.mod, sink, cache)
    writer.run(layout.jobs, progress)
    silenced = set(layout.mod.settings.ignore) - {"cannot-pack"}
    result = replace(result, diagnostics=tidy([*result.diagnostics, *writer.problems], silenced))
    if has_errors(result.diagnostics):
        return result
    writer.run(last_jobs(layout, target, writer.written), None)
    manifest = pack_manifest(layout, writer.written, extras.shipped)
    record = to_json(manifest)
    sink.prepare(layout.root + PACK_RECORD, record)()
    size = sink.commit(manifest.files)
    cache.save()
    files = [
        PackedFile(name, written.entry.bytes or 0, written.member.source, written.member.why)
        for name, written in sorted(writer.written.items())
    ]
    files.append(
        PackedFile(layout.root + PACK_RECORD, len(record), None, "the pack's record, for `modpipe diff`")
    )
    memory = video_memory(layout, manifest)
    return replace(result, archive_bytes=size, converted=writer.converted, files=files, video_memory=memory)
