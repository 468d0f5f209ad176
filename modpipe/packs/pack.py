"""`pack`: a mod in its engine's own layout, complete in itself and the same every time."""

import os
from contextlib import nullcontext
from typing import Unpack

from msgspec import Struct
from msgspec.structs import replace

from modpipe.checks.report import full_report
from modpipe.files.cache import Cache
from modpipe.files.ownership import PACK_RECORD
from modpipe.files.workers import Progress
from modpipe.images.info import probe_and_keep_all
from modpipe.images.picture import Format
from modpipe.materials.library import open_library
from modpipe.materials.looks.look import Look
from modpipe.packs.destination import check_destination, open_sink
from modpipe.packs.extra_files import UNUSED, ExtraFiles, LeftOut
from modpipe.packs.layout import Layout
from modpipe.packs.names import composed
from modpipe.packs.options import PackOptions, TargetName
from modpipe.packs.record import pack_manifest, video_memory
from modpipe.packs.shipped_files import add_extra_files
from modpipe.packs.sink import Sink
from modpipe.packs.stack import open_mod
from modpipe.packs.targets import Target, find_target, install_steps, last_jobs
from modpipe.packs.writer import PackWriter
from modpipe.problems.diagnostics import Diagnostic, has_errors, tidy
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
    # Without game data, the level asked for may be one that the mod never mentions.
    levels = list(dict.fromkeys([*sources.levels, wanted.level or MISSION]))
    cache = Cache(opened.folder, writable=not dry_run)
    library = open_library(sources, levels, cache, progress, inspect=probe_and_keep_all)
    diagnostics = full_report(library)
    if not merge:  # a base's faults are no reason to hold back the mod's own files
        diagnostics = [problem for problem in diagnostics if not opened.is_in_base(problem.file)]
    for problem in diagnostics:
        if problem.rule == "not-a-mod":  # it might be the user's home folder, whose files must not ship
            raise ModpipeError(problem.message, problem.hint)
    result = Packed(mod=opened.name, target=engine.name, diagnostics=diagnostics)
    if has_errors(diagnostics):
        return result

    layout, path = Layout(library, wanted), os.path.abspath(out)
    engine.lay_out(layout)
    check_destination(path, layout)
    extras = add_extra_files(layout, path)
    engine.arrange(layout)
    layout.jobs.sort(key=lambda job: job.members[0].name)
    layout.check_names()
    result = replace(
        _with_problems(result, opened, layout.problems),
        other_files=[one.name for one in extras.shipped if opened.shown(one.path) not in layout.superseded],
        left_out=[*extras.left_out, *(LeftOut(source, UNUSED) for source in sorted(layout.superseded))],
    )
    if has_errors(result.diagnostics):
        return result
    with nullcontext(Sink()) if dry_run else open_sink(path, layout) as sink:
        result = _write(layout, engine, extras, sink, progress, result)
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


def _with_problems(result: Packed, mod: Mod, problems: list[Diagnostic]) -> Packed:
    silenced = set(mod.settings.ignore) - {"cannot-pack"}  # silencing that would not make the pack whole
    return replace(result, diagnostics=tidy([*result.diagnostics, *problems], silenced))


def _write(
    layout: Layout, target: Target, extras: ExtraFiles, sink: Sink, progress: Progress | None, result: Packed
) -> Packed:
    cache = layout.library.cache
    writer = PackWriter(layout.mod, sink, cache)
    writer.run(layout.jobs, progress)
    result = _with_problems(result, layout.mod, writer.problems)
    if has_errors(result.diagnostics):
        return result
    writer.run(last_jobs(layout, target, writer.written), None)
    manifest = pack_manifest(layout, writer, extras.shipped)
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
    return replace(
        result,
        archive_bytes=size,
        converted=writer.converted,
        files=files,
        install=install_steps(layout, target),
        video_memory=video_memory(layout, writer.written),
    )
