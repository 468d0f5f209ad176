"""Telling what a path given to `diff` is, and reading it."""

import os
from collections.abc import Mapping
from glob import escape, glob

import msgspec
from msgspec.structs import replace

from modpipe.builds.builder import Builder
from modpipe.files.blob import Blob
from modpipe.files.disk import Disk, is_inside, list_folder, read_file
from modpipe.files.ownership import MANIFEST, MAX_RECORD_BYTES, PACK_RECORD, writers_of
from modpipe.files.workers import Progress
from modpipe.files.zips import zip_members
from modpipe.images import read
from modpipe.packs.names import is_portable
from modpipe.problems.errors import BadData, ModpipeError
from modpipe.project import mappings
from modpipe.project.paths import mod_folder, names_mappings
from modpipe.project.settings import Options
from modpipe.reports.pack_snapshot import PackSnapshot
from modpipe.reports.snapshots import Load, ModSnapshot, Snapshot
from modpipe.resolution.manifest import Manifest


def open_snapshot(path: str, options: Options, progress: Progress | None) -> Snapshot:
    try:
        if os.path.isdir(path) or names_mappings(path):
            return _open_folder(mod_folder(path), options, progress)
        if not os.path.exists(path):
            raise BadData("it does not exist")
        blob = Blob.of_file(Disk(), path)
        members = {member.name: member for member in zip_members(blob)} if blob[:2] == b"PK" else {}
        if records := [name for name in members if name.rpartition("/")[2] == PACK_RECORD]:
            return _open_archive(members, records)
        is_archive = blob[:4].startswith((b"PK", b"PACK", b"GOB"))
        return _open_imported(path, options, progress) if is_archive else _open_build(path)
    except BadData as error:
        hint = "Give a mod's folder, a manifest.json from `modpipe build`, or a pack."
        raise ModpipeError(f"{path} cannot be compared: {error}.", hint) from None


def _open_folder(folder: str, options: Options, progress: Progress | None) -> Snapshot:
    disk = Disk()
    if not disk.file(folder, mappings.FILE_NAME):  # a mapping file makes even an unzipped pack a mod
        records = [
            record for at in ("", "mods/*") for record in glob(os.path.join(escape(folder), at, PACK_RECORD))
        ]
        if len(records) == 1:
            record = _parse(read_file(records[0], MAX_RECORD_BYTES))
            return PackSnapshot(record, _files_in(folder), _names_among(record, folder))
        if not disk.folder(folder, "textures"):  # a mod may hold a stale build of itself
            if "build" not in writers_of(folder):
                return _open_imported(folder, options, progress)
            return _open_build(os.path.join(folder, MANIFEST))
    return _open_mod(folder, options, progress)


def _open_mod(folder: str, options: Options, progress: Progress | None) -> Snapshot:
    built = Builder(folder, None, options).run(progress)
    return ModSnapshot(built.manifest, built.library)


def _open_imported(pack: str, options: Options, progress: Progress | None) -> Snapshot:
    """A pack without our record is compared as the mod that it would become."""
    from modpipe.packs.imports.cached import cached_mod

    try:
        mod = cached_mod(pack, options)
    except ModpipeError as error:
        raise ModpipeError(f"{pack} cannot be compared. {error.message}", error.hint) from None
    snapshot = _open_mod(mod.folder, mod.options(options), progress)
    problems = [*mod.imported.diagnostics, *snapshot.manifest.diagnostics]
    snapshot.manifest = replace(snapshot.manifest, diagnostics=problems)
    return snapshot


def _open_build(path: str) -> Snapshot:
    return Snapshot(_parse(read_file(path, MAX_RECORD_BYTES)), _files_in(os.path.dirname(path)))


def _files_in(folder: str) -> Load:
    root = os.path.realpath(folder)

    def load(name: str) -> bytes:
        path = os.path.normpath(os.path.join(root, name.replace("\0", "")))
        if not is_inside(path, root) or not is_inside(os.path.realpath(path), root):
            raise BadData("it lies outside the folder")
        return read_file(path, read.MAX_FILE)

    return load


def _parse(data: bytes) -> Manifest:
    try:
        parsed = msgspec.json.decode(data, type=Manifest)
    except (ValueError, RecursionError) as error:
        raise BadData(f"it is no manifest of a mod ({error})") from None
    for file in (file for entry in parsed.entries() for frame in entry.frames for file in frame.files):
        if file not in parsed.files:
            raise BadData(f"{file} is missing from its list of files")
    return parsed


def _open_archive(members: Mapping[str, Blob], records: list[str]) -> Snapshot:
    def load(name: str) -> bytes:
        if name not in members:
            raise BadData("it is not in the pack")
        return members[name].read()

    return PackSnapshot(_parse(load(min(records, key=len))), load, members.keys() - records)


def _names_among(record: Manifest, folder: str) -> list[str]:
    """The files now in the pack's own subfolders. Its top folder may be the game's, which holds much else."""
    own = {name.rpartition("/")[0] for name in record.files if is_portable(name)} - {""}
    listings = {inner: list_folder(os.path.join(folder, inner)) for inner in own}
    return [
        f"{inner}/{name}" for inner, found in listings.items() for name in found.files if name != PACK_RECORD
    ]
