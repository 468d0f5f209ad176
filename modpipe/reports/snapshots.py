"""One side of a comparison: a mod, a build's manifest, or a pack."""

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping
from glob import escape, glob

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from modpipe.files.blob import Blob
from modpipe.files.disk import Disk, is_inside, list_folder, read_file
from modpipe.files.ownership import MANIFEST, MAX_RECORD_BYTES, PACK_RECORD, writers_of
from modpipe.files.workers import Progress, each
from modpipe.files.zips import zip_members
from modpipe.images import png, read
from modpipe.materials.loader import Loader
from modpipe.packs.extra_files import Extra, ExtraFiles
from modpipe.packs.names import is_portable
from modpipe.problems.errors import BadData, ModpipeError
from modpipe.project import mappings
from modpipe.project.mappings import MISSION
from modpipe.project.paths import mod_folder, names_mappings
from modpipe.project.settings import Options
from modpipe.resolution.manifest import Entry, FileEntry, Manifest, Scope

Load = Callable[[str], bytes]  # by the name in the manifest; raises BadData


class Snapshot(Struct, frozen=True):
    """`other_files` has the hash of each file besides the textures. A manifest does not know them."""

    manifest: Manifest
    load_image: Load
    load_map: Load
    other_files: Mapping[str, str] | None = None
    is_pack: bool = False


def open_snapshot(path: str, options: Options, progress: Progress | None) -> Snapshot:
    try:
        if os.path.isdir(path) or names_mappings(path):
            return _open_folder(mod_folder(path), options, progress)
        if not os.path.exists(path):
            raise BadData("it does not exist")
        blob = Blob.of_file(Disk(), path)
        if blob[:2] == b"PK" and any(
            member.name.rpartition("/")[2] == PACK_RECORD for member in zip_members(blob)
        ):
            return _open_archive(blob)
        is_archive = blob[:4].startswith((b"PK", b"PACK", b"GOB"))
        return _open_imported(path, options, progress) if is_archive else _open_build(path)
    except BadData as error:
        hint = "Give a mod's folder, a manifest.json from `modpipe build`, or a pack."
        raise ModpipeError(f"{path} cannot be compared: {error}.", hint) from None


def _open_folder(folder: str, options: Options, progress: Progress | None) -> Snapshot:
    disk = Disk()
    if not disk.file(folder, mappings.FILE_NAME):  # with one it is a mod, even if it is an unzipped pack
        records = [
            record for at in ("", "mods/*") for record in glob(os.path.join(escape(folder), at, PACK_RECORD))
        ]
        if len(records) == 1:
            record = _parse(read_file(records[0], MAX_RECORD_BYTES))
            return _open_pack(record, _files_in(folder), _names_among(record, folder))
        if not disk.folder(folder, "textures"):  # with one it is a mod, even if it was built into itself
            if "build" not in writers_of(folder):
                return _open_imported(folder, options, progress)
            return _open_build(os.path.join(folder, MANIFEST))
    return _open_mod(folder, options, progress)


def _open_mod(folder: str, options: Options, progress: Progress | None) -> Snapshot:
    from modpipe.builds.build import Builder

    built = Builder(folder, None, options).run(progress)
    library, loader = built.library, Loader(built.library.cache)
    trusted = {file.shown: file for file in built.resolution.files.values() if file.trusted}
    maps = {
        frame.emissive.file: (level, key, number)
        for level, scope in {MISSION: built.manifest.mission, **built.manifest.levels}.items()
        for key, entry in scope.textures.items()
        for number, frame in enumerate(entry.frames)
        if frame.emissive
    }

    def load_image(name: str) -> bytes:
        if name not in trusted:
            raise BadData("it is not trusted")
        return loader.data(library.input(trusted[name]))

    def load_map(name: str) -> bytes:
        level, key, number = maps[name]
        texture = built.resolution.texture(key, level)
        material = library.replacement(texture, level) if texture else None
        glow = material.glow(number, loader) if material else None
        assert material and glow  # the manifest names its map
        return png.encode(glow.map(built.manifest.encoding, lambda: material.picture(number, loader)))

    extras = ExtraFiles(built.resolution.mod, built.resolution.files).shipped
    hashes = each(Extra.sha256, extras)
    return Snapshot(
        built.manifest, load_image, load_map, {e.name: h for e, h in zip(extras, hashes, strict=True)}
    )


def _open_imported(pack: str, options: Options, progress: Progress | None) -> Snapshot:
    """A pack without our record is compared as the mod that it would become."""
    from modpipe.packs.imports.cached import cached_mod

    try:
        mod = cached_mod(pack, options)
    except ModpipeError as error:
        raise ModpipeError(f"{pack} cannot be compared. {error.message}", error.hint) from None
    snapshot = _open_mod(mod.folder, mod.options(options), progress)
    problems = [*mod.imported.diagnostics, *snapshot.manifest.diagnostics]
    return replace(snapshot, manifest=replace(snapshot.manifest, diagnostics=problems))


def _open_build(path: str) -> Snapshot:
    def no_image(name: str) -> bytes:
        raise BadData("a manifest has only hashes")

    return Snapshot(_parse(read_file(path, MAX_RECORD_BYTES)), no_image, _files_in(os.path.dirname(path)))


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


def _open_archive(archive: Blob) -> Snapshot:
    members = {member.name: member for member in zip_members(archive)}
    records = [name for name in members if name.rpartition("/")[2] == PACK_RECORD]

    def load(name: str) -> bytes:
        if name not in members:
            raise BadData("it is not in the pack")
        return members[name].read()

    return _open_pack(_parse(load(min(records, key=len))), load, members.keys() - records)


def _open_pack(recorded: Manifest, load: Load, present: Iterable[str]) -> Snapshot:
    """Goes by what the pack holds now, which may no longer be what its record says."""

    def look_at(name: str) -> FileEntry | None:
        try:
            data = load(name)
        except BadData:
            return None
        sha256, entry = hashlib.sha256(data).hexdigest(), recorded.files.get(name)
        return entry if entry and entry.sha256 == sha256 else FileEntry(sha256, len(data))

    names = sorted({*recorded.files, *present})
    files = {name: entry for name, entry in zip(names, each(look_at, names), strict=True) if entry}
    altered = {name for name in names if files.get(name) != recorded.files.get(name)}

    def as_it_is(entry: Entry) -> Entry:
        frames = tuple(
            replace(
                frame,
                source=None
                if altered & {frame.file, frame.emissive and frame.emissive.file}
                else frame.source,
                emissive=frame.emissive if frame.emissive and frame.emissive.file in files else None,
                maps={
                    name: replace(one, source=None) if one.file in altered else one
                    for name, one in (frame.maps or {}).items()
                    if one.file in files
                }
                or None,
            )
            for frame in entry.frames
            if frame.file in files
        )
        return replace(entry, frames=frames)

    def present_in(scope: Scope) -> Scope:
        entries = {key: as_it_is(entry) for key, entry in scope.textures.items()}
        return replace(scope, textures={key: one for key, one in entries.items() if one.frames or one.sha256})

    frames = [frame for entry in recorded.entries() for frame in entry.frames]
    textures = {file for frame in frames for file in frame.files}
    textures |= {frame.emissive.file for frame in frames if frame.emissive}
    root = f"mods/{recorded.mod}/"
    others = recorded.other_files
    if others is None:  # release 0.1 did not list them
        names = [
            name for name in recorded.files if name not in textures and name != root + mappings.FILE_NAME
        ]
        others = {name.removeprefix(root): recorded.files[name].sha256 or "" for name in names}
    for name in altered - textures:  # one that is gone counts as changed if the mod had no such file
        if others.pop(name.removeprefix(root), None) is None or name in files:
            others[name.removeprefix(root)] = files.get(name, FileEntry()).sha256 or ""
    levels = {level: present_in(scope) for level, scope in recorded.levels.items()}
    now = replace(recorded, files=files, mission=present_in(recorded.mission), levels=levels)
    return Snapshot(now, load, load, others, is_pack=True)


def _names_among(record: Manifest, folder: str) -> list[str]:
    """The files now in the pack's own subfolders. Its top folder may be the game's, which holds much else."""
    own = {name.rpartition("/")[0] for name in record.files if is_portable(name)} - {""}
    listings = {inner: list_folder(os.path.join(folder, inner)) for inner in own}
    return [
        f"{inner}/{name}" for inner, found in listings.items() for name in found.files if name != PACK_RECORD
    ]
